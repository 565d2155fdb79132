"""The system libraries that Qt's wheel needs on Linux, and the command that installs the missing ones."""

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
# By the start of the library's name; the first that fits decides.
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
    """Those that Qt's widgets and this platform plugin cannot find."""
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
    """Without `sudo`. None where the package manager is not one that we know."""
    if shutil.which("apt-get"):
        return ["apt-get", "install", *dict.fromkeys(map(debian_package, libraries))]
    for manager in ("dnf", "zypper"):
        if shutil.which(manager):
            return [manager, "install", *(f"{library}()(64bit)" for library in libraries)]
    if shutil.which("pacman"):
        return ["pacman", "-S", *dict.fromkeys(map(_arch_package, libraries))]
    return None


def advice(libraries: Sequence[str]) -> str:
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
    """The loader stops at the first library that it misses; `ldd` names them all."""
    env = {**os.environ, "LC_ALL": "C"}
    if inside := bundle.libraries():
        env["LD_LIBRARY_PATH"] = inside
    try:
        listing = subprocess.run(["ldd", binary], capture_output=True, text=True, env=env)
    except OSError:
        return []
    return re.findall(r"(\S+) => not found", listing.stdout)
