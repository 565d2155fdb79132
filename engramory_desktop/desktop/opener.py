"""Opens a file or a folder in the system's default program.

Qt has a call for this, but it reports success even when the launcher fails.
"""

import os
import subprocess
import sys
import threading
from pathlib import Path

from engramory_desktop.messages import UserError, cause, say

# Some launchers keep running for as long as the editor does, so only an early failure means that opening failed.
_FAILS_WITHIN_SECONDS = 5


def open_file(path: str) -> None:
    if sys.platform == "win32":
        try:
            os.startfile(path)
        except OSError as error:
            raise UserError(say("No program could open it: {cause}.", cause=cause(error)), path) from error
    elif sys.platform == "darwin":
        _launch(["open", path], path)
    else:
        _launch(["xdg-open", Path(path).as_uri()], path)


def reveal(path: str) -> None:
    """Show the file's folder, with the file highlighted where the file manager can do that."""
    if sys.platform == "win32":
        # Explorer wants the quotes after the comma, and exits 1 even when it worked.
        explorer = os.path.join(os.environ.get("SYSTEMROOT", "C:\\Windows"), "explorer.exe")
        _launch(f'"{explorer}" /select,"{path}"', path, any_status=True)
    elif sys.platform == "darwin":
        _launch(["open", "-R", path], path)
    else:
        open_file(os.path.dirname(path))


def _launch(command: list[str] | str, path: str, *, any_status: bool = False) -> None:
    """Start a launcher. Raises UserError if it cannot start, or if it fails within the first few seconds."""
    quiet = subprocess.DEVNULL
    try:
        # It gets a session of its own, so that Ctrl+C on the app does not close an editor with unsaved text.
        launcher = subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)
    except OSError as error:
        reason = f"{error.filename}: {cause(error)}" if error.filename else cause(error)
        raise UserError(say("No program could open it: {cause}.", cause=reason), path) from error
    waiting = threading.Thread(target=launcher.wait, name="launcher", daemon=True)
    waiting.start()
    waiting.join(_FAILS_WITHIN_SECONDS)
    if launcher.returncode and not any_status:
        failure = say("{program} ended with status {status}", program=command[0], status=launcher.returncode)
        raise UserError(say("No program could open it: {cause}.", cause=failure), path)
