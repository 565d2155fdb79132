"""Writes files so that each is replaced whole or not at all."""

import contextlib
import os
import stat
from collections.abc import Callable, Iterator
from functools import partial

from engramory_desktop.files.reading import CONFIG_LIMIT, read_whole
from engramory_desktop.files.sharing import allow_removal, retried
from engramory_desktop.messages import UserError, cause, say

LOCK_SECONDS = 5
STAGED = ".engramory-"  # The prefix of a temporary file that is about to replace another.
_ATTEMPTS = 5
REMOVE = b"\0remove"  # A `change` returns this very object to have `update_file` delete the file.


def make_private_folder(path: str) -> None:
    os.makedirs(path, mode=0o700, exist_ok=True)


def replace_file(path: str, data: bytes, mode: int = 0o600, *, only_if: Callable[[], bool] = lambda: True) -> bool:
    """Replace a file in one step. If `only_if` returns False at the last moment, return False and change nothing."""
    with staging(path, data, mode) as staged:
        return retried(partial(_replace_if, only_if, staged, path))


def _replace_if(is_wanted: Callable[[], bool], staged: str, path: str) -> bool:
    if not is_wanted():
        return False
    os.replace(staged, path)
    return True


@contextlib.contextmanager
def staging(path: str, data: bytes, mode: int) -> Iterator[str]:
    """Write the data to a temporary file beside `path`, and give its name. It is deleted unless it has been moved.

    It has the permissions of the file at `path`, or `mode` if there is no such file yet.
    """
    staged = os.path.join(os.path.dirname(path), f"{STAGED}{os.urandom(6).hex()}.tmp")
    try:
        with open(staged, "xb", opener=lambda file, flags: os.open(file, flags, mode)) as file:
            with contextlib.suppress(FileNotFoundError):
                os.chmod(staged, stat.S_IMODE(os.stat(path).st_mode))
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        yield staged
    finally:
        with contextlib.suppress(FileNotFoundError):
            allow_removal(staged)
            retried(partial(os.unlink, staged))


def locked(real: str, locks: str, seconds: float = LOCK_SECONDS) -> contextlib.AbstractContextManager[object]:
    """Return a lock that keeps the app's other threads and processes away from this real path.

    The lock file is kept in the folder `locks`. Entering raises TimeoutError after `seconds`.
    """
    import hashlib

    from filelock import FileLock

    make_private_folder(locks)
    name = hashlib.sha256(os.fsencode(os.path.normcase(real))).hexdigest()[:16]
    return FileLock(os.path.join(locks, f"{name}.lock"), timeout=seconds, mode=0o600, poll_interval=0.01)


def update_file(
    path: str, change: Callable[[bytes | None], bytes | None], locks: str, mode: int = 0o600, limit: int = CONFIG_LIMIT
) -> bool:
    """Replace a file with what `change` makes of its bytes, and return whether anything was written.

    `change` is given None if the file is missing, and returns None to leave it alone. If another program writes the
    file meanwhile, `change` is called again on the new bytes. A link stays a link, and its target is written.
    """
    target = os.path.realpath(path)
    try:
        with locked(target, locks):
            for _ in range(_ATTEMPTS):
                before = _current(target, limit)
                after = change(before)
                if after is None or after == before:
                    return False
                if after is REMOVE:
                    retried(partial(os.unlink, target))
                    return True
                if replace_file(target, after, mode, only_if=lambda: _current(target, limit) == before):  # noqa: B023
                    return True
    except OSError as error:
        raise UserError(say("Could not write {path}: {cause}.", path=path, cause=cause(error)), path) from error
    raise UserError(say("{path} keeps changing, so it was left as it is. Try again.", path=path), path)


def line_ending(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _current(path: str, limit: int) -> bytes | None:
    try:
        return read_whole(path, limit)
    except FileNotFoundError:
        return None
