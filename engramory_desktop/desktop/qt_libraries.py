"""Finds the system libraries that Qt lacks on Linux, and says how to install them."""

import ctypes
import importlib.util
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from engramory_desktop.files import bundle

# Debian names a package after its library; these are the exceptions.
_DEBIAN = {
    "libglib-2.0.so.0": "libglib2.0-0",
    "libgthread-2.0.so.0": "libglib2.0-0",
    "libz.so.1": "zlib1g",
}
# Arch's packages, by how the library's name starts. The first match counts.
_ARCH = {
    "libxcb-cursor": "xcb-util-cursor",
    "libxcb-icccm": "xcb-util-wm",
    "libxcb-image": "xcb-util-image",
    "libxcb-keysyms": "xcb-util-keysyms",
    "libxcb-render-util": "xcb-util-renderutil",
    "libxcb-util": "xcb-util",
    "libxcb": "libxcb",
    "libX11": "libx11",
    "libEGL": "libglvnd",
    "libGL": "libglvnd",
    "libOpenGL": "libglvnd",
    "libfontconfig": "fontconfig",
    "libfreetype": "freetype2",
    "libdbus": "dbus",
    "libglib": "glib2",
    "libgthread": "glib2",
    "libwayland": "wayland",
}


def missing_libraries(platform: str) -> list[str]:
    """Return the system libraries that Qt's widgets and this platform plugin need and cannot find."""
    wheel = importlib.util.find_spec("PySide6")
    if sys.platform != "linux" or wheel is None or wheel.origin is None:
        return []
    qt = Path(wheel.origin).parent / "Qt"
    missing: dict[str, None] = {}
    for binary in (qt / "lib" / "libQt6Widgets.so.6", *sorted(qt.glob(f"plugins/platforms/libq{platform}*.so"))[:1]):
        try:
            if binary.exists():
                ctypes.CDLL(str(binary))  # Qt is about to load it anyway, so the usual case costs nothing.
        except OSError as error:
            missing |= dict.fromkeys(_not_found(binary) or re.findall(r"(lib[\w.+-]+\.so[\d.]*): ", str(error))[:1])
    return list(missing)


def install_command(libraries: Sequence[str]) -> list[str] | None:
    """Return the command that installs these libraries, without `sudo`, or None for an unknown package manager."""
    if shutil.which("apt-get"):
        return ["apt-get", "install", *dict.fromkeys(map(debian_package, libraries))]
    for manager in ("dnf", "zypper"):
        if shutil.which(manager):
            return [manager, "install", *(f"{library}()(64bit)" for library in libraries)]
    if shutil.which("pacman"):
        return ["pacman", "-S", *dict.fromkeys(map(_arch_package, libraries))]
    return None


def advice(libraries: Sequence[str]) -> str:
    """Return the message that names the missing libraries and says how to install them."""
    problem = f"Qt needs system libraries that are missing here: {', '.join(libraries)}."
    command = install_command(libraries)
    if command is None:
        return f"{problem}\nInstall the packages that provide them, then start again."
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    return f"{problem}\nInstall them with: {'' if is_root else 'sudo '}{shlex.join(command)}"


def debian_package(library: str) -> str:
    name, _, version = library.lower().partition(".so.")
    return _DEBIAN.get(library) or f"{name}{'-' if name[-1].isdigit() else ''}{version}"


def _arch_package(library: str) -> str:
    return next((package for start, package in _ARCH.items() if library.startswith(start)), library.split(".so")[0])


def _not_found(binary: Path) -> list[str]:
    """Ask `ldd` for all the libraries that a binary lacks. Loading the binary reports only the first."""
    env = {**os.environ, "LC_ALL": "C"}
    if inside := bundle.libraries():
        env["LD_LIBRARY_PATH"] = inside
    try:
        listing = subprocess.run(["ldd", binary], capture_output=True, text=True, env=env)
    except OSError:
        return []
    return re.findall(r"(\S+) => not found", listing.stdout)
