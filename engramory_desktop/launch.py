"""The `engramory-desktop` command. It starts the tray app, or the service alone where there is no display."""

import argparse
import gc
import os
import sys

from engramory_desktop import __version__
from engramory_desktop.desktop import display, qt_libraries
from engramory_desktop.messages import UserError
from engramory_desktop.service.daemon.instance import ALREADY_RUNNING, sole_instance
from engramory_desktop.service.log import logging_to, logging_uncaught
from engramory_desktop.settings.folders import app_folders


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="engramory-desktop",
        description="The tray app that gauges and guards the markdown memory of AI agents.",
        epilog="Example: engramory-desktop --hidden. For the other commands, see engramory --help.",
    )
    parser.add_argument("--hidden", action="store_true", help="start in the tray, without opening the window")
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    hidden = parser.parse_args().hidden
    try:
        return _launch(hidden)
    except UserError as error:
        print(f"engramory-desktop: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 0


def _launch(hidden: bool) -> int:
    """Run the app until it quits, and return the exit status. If it is running already, only say so."""
    folders = app_folders(os.environ)
    platforms = display.qt_platforms(os.environ)
    if not platforms:
        from engramory_desktop.cli.serving import serve

        print("There is no display, so there is no tray icon or window.", flush=True)
        if not serve(os.environ):
            print(ALREADY_RUNNING)
        return 0
    for platform in platforms:
        missing = qt_libraries.missing_libraries(platform)
        if not missing:
            break
    else:  # Qt can use none of them.
        print(qt_libraries.advice(missing), file=sys.stderr)
        return 1
    with sole_instance(folders, has_display=True, wants_window=not hidden) as alone:
        if not alone:
            print(ALREADY_RUNNING)
            return 0
        gc.disable()  # Importing makes many objects and no garbage. `start` resumes collecting once all is loaded.
        from engramory_desktop.ui.starting import start

        with logging_to(folders.logs), logging_uncaught():
            return start(os.environ, hidden)
