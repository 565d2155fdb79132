"""Makes sure that only one instance of the app runs for each data folder.

The lock is taken before the socket is opened, because a second server would take the socket away from the first.
A new start takes over from an instance that an upgrade has left outdated.
"""

import contextlib
import os
import shutil
import time
from collections.abc import Iterator

from filelock import FileLock, Timeout

from engramory_desktop.files.writing import make_private_folder
from engramory_desktop.ipc.jsonrpc import call
from engramory_desktop.messages import UserError, cause, say
from engramory_desktop.service.upgrading.running_app import ASKED_FOLDER, is_outdated
from engramory_desktop.service.upgrading.takeover import LAUNCH_METHOD, end_outdated_app
from engramory_desktop.settings.folders import AppFolders

ALREADY_RUNNING = "Engramory Desktop is already running."
_WAIT_SECONDS = 10
_ENDING_SECONDS = 30  # How long an outdated instance may take to finish its work.
_CANNOT_REPLACE = say(
    "An earlier version of Engramory Desktop is still running. To restart it, quit it from its tray menu, and start it"
    " again."
)


@contextlib.contextmanager
def sole_instance(folders: AppFolders, *, has_display: bool, wants_window: bool) -> Iterator[bool]:
    """Hold the instance lock and yield True. If another instance stays, tell it of this launch and yield False."""
    lock = FileLock(os.path.join(folders.locks, "instance.lock"), mode=0o600)
    try:
        make_private_folder(folders.data)
        make_private_folder(folders.locks)
        acquired = _acquire(lock, folders.socket, {"display": has_display, "window": wants_window})
    except OSError as error:
        raise UserError(say("Could not write {path}: {cause}.", path=folders.data, cause=cause(error))) from error
    if acquired:
        shutil.rmtree(os.path.join(folders.data, ASKED_FOLDER), ignore_errors=True)
    try:
        yield acquired
    finally:
        lock.release()


def _acquire(lock: FileLock, address: str, launch: dict[str, bool]) -> bool:
    deadline = time.monotonic() + _WAIT_SECONDS
    while time.monotonic() < deadline:
        with contextlib.suppress(Timeout):
            lock.acquire(blocking=False)
            return True
        with contextlib.suppress(OSError):  # The other instance is still starting, or is already ending.
            if is_outdated(address, 2):
                _take_over(lock, address, launch["display"])
                return True
            if not call(address, LAUNCH_METHOD, launch, 2)["leaving"]:
                return False
        time.sleep(0.05)
    raise UserError(say("Engramory Desktop is already running, but does not answer on {path}.", path=address))


def _take_over(lock: FileLock, address: str, has_display: bool) -> None:
    """End the outdated instance and take its lock. Raises UserError if it stays."""
    if not end_outdated_app(address, has_display=has_display):
        raise UserError(_CANNOT_REPLACE)
    print("An earlier version of Engramory Desktop was running. Restarting it; restart your agents too.", flush=True)
    try:
        lock.acquire(timeout=_ENDING_SECONDS)
    except Timeout as error:
        raise UserError(_CANNOT_REPLACE) from error
