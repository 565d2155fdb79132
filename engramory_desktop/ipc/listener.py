"""Opens the server's end of the socket, so that only this user can reach it."""

import contextlib
import errno
import io
import os
import socket
import stat
import sys
from typing import Protocol

from engramory_desktop.files.paths import identity
from engramory_desktop.files.writing import make_private_folder

_BACKLOG = 1024
_DESCRIPTORS = 4096


class Listener(Protocol):
    def accept(self) -> io.RawIOBase:
        """Wait for a client and return its connection. Several threads may wait at once."""

    def is_reachable(self) -> bool: ...

    def close(self) -> None: ...


def listen(address: str) -> Listener:
    if sys.platform == "win32":
        from engramory_desktop.ipc.pipe_listener import PipeListener

        return PipeListener(address)
    else:  # noqa: RET505 (mypy skips only a branch)
        return UnixListener(address)


if sys.platform != "win32":
    import resource

    class UnixListener:
        def __init__(self, address: str) -> None:
            self._address = address
            _prepare_folder(os.path.dirname(address) or ".")
            _remove_stale(address)
            _allow_many_descriptors()
            self._socket = socket.socket(socket.AF_UNIX)
            try:
                self._socket.bind(address)
                os.chmod(address, 0o600)  # No one can connect before `listen`.
                self._socket.listen(_BACKLOG)
            except OSError:
                self._socket.close()
                raise
            self._identity = identity(address)

        def accept(self) -> io.RawIOBase:
            return io.FileIO(self._socket.accept()[0].detach(), "r+")

        def is_reachable(self) -> bool:
            """Say whether the socket's file is still ours, and has not been deleted or replaced."""
            return identity(self._address) == self._identity

        def close(self) -> None:
            with contextlib.suppress(OSError):
                if self.is_reachable():
                    os.unlink(self._address)
            with contextlib.suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)  # Wakes the threads that wait in `accept`.
            self._socket.close()

    def _prepare_folder(folder: str) -> None:
        make_private_folder(folder)
        if os.stat(folder).st_uid not in (os.geteuid(), 0):
            raise PermissionError(errno.EACCES, "its folder belongs to another user")

    def _remove_stale(address: str) -> None:
        """Remove a socket that a dead process left behind, or an empty file. Raises OSError for anything else."""
        try:
            info = os.lstat(address)
        except FileNotFoundError:
            return
        if stat.S_ISSOCK(info.st_mode):
            with socket.socket(socket.AF_UNIX) as probe:
                probe.setblocking(False)
                if probe.connect_ex(address) != errno.ECONNREFUSED:
                    raise OSError(errno.EADDRINUSE, "another program is listening there")
        elif info.st_size or not stat.S_ISREG(info.st_mode):
            raise OSError(errno.EEXIST, "a file that is not a socket is in the way")
        os.unlink(address)

    def _allow_many_descriptors() -> None:
        """Raise the limit on open files, since each client needs one."""
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)  # macOS starts with 256.
        if 0 <= soft < _DESCRIPTORS:
            resource.setrlimit(resource.RLIMIT_NOFILE, (_DESCRIPTORS if hard < 0 else min(_DESCRIPTORS, hard), hard))
