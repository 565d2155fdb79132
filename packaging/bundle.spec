# PyInstaller's recipe: one folder, whose programs share one set of libraries. `bootstrap.py bundle` runs it.
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_submodules, copy_metadata

from engramory_desktop import __version__
from engramory_desktop.desktop.menu import PRIVACY_REASONS

ROOT = Path(SPECPATH).parent
RESOURCES = ROOT / "resources"
ICON = {"win32": str(RESOURCES / "icons/app.ico"), "darwin": str(RESOURCES / "icons/app.icns")}.get(sys.platform)

# Hosts, detectors and keyring backends are loaded by name. The HTTP client loads its transport, its
# asyncio backend and its SOCKS support only when they are needed.
ours = [
    ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for file in (ROOT / "engramory_desktop").rglob("*.py")
    if file.stem != "__main__"
]
by_name = [
    module
    for package in ("detect_secrets.plugins", "keyring.backends", "httpx2", "httpcore2", "anyio._backends", "socksio")
    for module in collect_submodules(package)
]
resources = [
    (str(file), str("engramory_desktop" / file.parent.relative_to(ROOT)))
    for file in RESOURCES.rglob("*")
    if file.is_file() and file.suffix not in (".ts", ".pyc")
]
# Keyring finds its backends in its metadata, and the diagnostics name these versions.
described = ["httpcore2", "httpx2", "keyring", "PySide6-Essentials", "watchdog"]

analysis = Analysis(
    [str(ROOT / "packaging/bundle_entry.py")],
    pathex=[str(ROOT)],
    hiddenimports=[*ours, *by_name],
    datas=[*resources, (str(ROOT / "LICENSE"), "."), *(entry for name in described for entry in copy_metadata(name))],
    # Development tools that a library would import if it found them.
    excludes=["_pytest", "hypothesis", "mcp", "mypy", "pytest", "setuptools", "pkg_resources", "tkinter"],
)
modules = PYZ(analysis.pure)


def program(name, *, console, scripts=analysis.scripts):
    return EXE(modules, scripts, exclude_binaries=True, name=name, console=console, icon=ICON, upx=False)


programs = [
    program("engramory-desktop", console=False),
    program("engramory", console=True),
    # Without PyInstaller's start-up scripts, which would load Qt for every tool call.
    program("engramory-hook", console=True, scripts=[entry for entry in analysis.scripts if entry[0] == "bundle_entry"]),
]
if sys.platform == "win32":
    programs.append(program("engramoryw", console=False))  # For the MCP server, which a host starts with no shell.

folder = COLLECT(*programs, analysis.binaries, analysis.datas, name="engramory-desktop", upx=False)
if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="Engramory Desktop.app",
        icon=ICON,
        version=__version__,
        bundle_identifier="engramory-desktop",
        info_plist={
            # Else these two are taken from whichever program comes first or last.
            "CFBundleExecutable": "engramory-desktop",
            "LSBackgroundOnly": False,
            "LSUIElement": True,  # The Dock icon appears with the window.
            **PRIVACY_REASONS,
        },
    )
