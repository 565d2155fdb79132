"""Sends one request to the running app and reads the answer.

The hook loads this module on every tool call, so it imports almost nothing.
"""

import _socket
import sys

from engramory_desktop import __version__

HOOK_FRAME = b"HOOK "
VERSION_FIELD = "version "


def hook_frame(fields: list[str], payload: bytes) -> bytes:
    """Pack a hook call for the socket, without parsing its payload.

    The frame is `HOOK <n> <m>` and a newline, then n bytes of fields separated by NUL, then the m bytes of the payload.
    The first field is this code's version. An app of another version hangs up, so the hook decides by itself. That is
    also true of version 0.1.0, which takes the field for the name of an unknown host.
    """
    header = "\0".join([VERSION_FIELD + __version__, *fields]).encode("utf-8", "surrogatepass")
    return b"%s%d %d\n%s%s" % (HOOK_FRAME, len(header), len(payload), header, payload)


def exchange(address: str, request: bytes, seconds: float) -> bytes:
    """Send a request and return the one line that answers it. Raises OSError if none comes in time."""
    if sys.platform == "win32":
        from engramory_desktop.ipc.pipe_client import exchange_on_pipe

        return exchange_on_pipe(address, request, seconds)
    else:  # noqa: RET505 (mypy skips only a branch)
        import posix
        import time

        deadline = time.monotonic() + seconds
        if posix.stat(address).st_uid != posix.geteuid():
            raise PermissionError("the socket belongs to another user")
        connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
        try:
            connection.settimeout(seconds)
            connection.connect(address)
            connection.sendall(request)
            chunks = [b""]
            while not chunks[-1].endswith(b"\n"):
                connection.settimeout(max(deadline - time.monotonic(), 0))
                chunks.append(connection.recv(65536))
                if not chunks[-1]:
                    raise ConnectionResetError("the app hung up")
            return b"".join(chunks)
        finally:
            connection.close()
