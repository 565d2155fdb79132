"""Makes sure that only one instance of the app runs for each data folder.

The lock is taken before the socket is opened, because a second server would take the socket away from the first.
"""

import contextlib
import os
import time
from collections.abc import Iterator

from filelock import FileLock, Timeout

from engramory_desktop.files.writing import make_private_folder
from engramory_desktop.ipc.jsonrpc import call
from engramory_desktop.messages import UserError, cause, say
from engramory_desktop.settings.folders import AppFolders

LAUNCH_METHOD = "instance.launch"
ALREADY_RUNNING = "Engramory Desktop is already running."
_WAIT_SECONDS = 10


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
            if not call(address, LAUNCH_METHOD, launch, 2)["leaving"]:
                return False
        time.sleep(0.05)
    raise UserError(say("Engramory Desktop is already running, but does not answer on {path}.", path=address))
