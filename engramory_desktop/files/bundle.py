"""Handles what differs in a PyInstaller bundle, which has programs of its own in place of a Python interpreter."""

import os
import sys
from collections.abc import MutableMapping

# The first argument of a wired command. It tells our entry in a host's file from one that the user wrote by hand.
MARK = "--wired-by=engramory_desktop"
_POINTED_INSIDE = ("LD_LIBRARY_PATH", "QT_PLUGIN_PATH", "QML2_IMPORT_PATH")


def libraries() -> str | None:
    """Return the folder of the bundle's own libraries, or None when the app is not running from a bundle."""
    return getattr(sys, "_MEIPASS", None)


def program(name: str) -> str:
    """Return the path of a program that lies beside the running one."""
    return os.path.join(os.path.dirname(sys.executable), name + (".exe" if sys.platform == "win32" else ""))


def restore_environment(environ: MutableMapping[str, str]) -> None:
    """Undo the bundle's changes to the environment, so that an editor or git does not load its libraries.

    This process has started, and no longer needs those variables.
    """
    for name in [name for name in environ if name in _POINTED_INSIDE or name.startswith("_PYI_")]:
        del environ[name]
    if original := environ.pop("LD_LIBRARY_PATH_ORIG", None):
        environ["LD_LIBRARY_PATH"] = original
