"""The server's end of the named pipe on Windows.

The pipe is restricted to this user, because the default security descriptor would let everyone read it.
"""

import io
import sys
import threading

if sys.platform == "win32":
    import _winapi
    import ctypes
    import msvcrt
    from ctypes import wintypes

    _advapi = ctypes.WinDLL("advapi32", use_last_error=True)
    _REJECT_REMOTE_CLIENTS = 0x8
    _TOKEN_QUERY, _TOKEN_USER = 0x8, 1
    _BUFFER = 65536

    class _SecurityAttributes(ctypes.Structure):
        _fields_ = (("length", wintypes.DWORD), ("descriptor", wintypes.LPVOID), ("inherit", wintypes.BOOL))

    class PipeListener:
        def __init__(self, address: str) -> None:
            self._address = address
            self._security = _only_this_user()
            self._lock = threading.Lock()
            self._closed = False
            # One instance always waits, so a client never finds the name missing.
            self._spare = self._create(_winapi.FILE_FLAG_FIRST_PIPE_INSTANCE)

        def accept(self) -> io.RawIOBase:
            with self._lock:
                if self._closed:
                    raise OSError("the pipe is closed")
                handle, self._spare = self._spare, self._create(0)
            stream = io.FileIO(msvcrt.open_osfhandle(handle, 0), "r+")
            try:
                _winapi.ConnectNamedPipe(handle)
            except OSError as error:
                if error.winerror not in (_winapi.ERROR_PIPE_CONNECTED, _winapi.ERROR_NO_DATA):
                    stream.close()
                    raise
            return stream

        def is_reachable(self) -> bool:
            return not self._closed

        def close(self) -> None:
            with self._lock:
                self._closed = True
                _winapi.CloseHandle(self._spare)
            # Each waiting thread holds an instance, and only a client wakes it.
            for _ in range(_winapi.PIPE_UNLIMITED_INSTANCES):
                try:
                    open(self._address, "r+b", buffering=0).close()
                except OSError:
                    return

        def _create(self, flags: int) -> int:
            return _winapi.CreateNamedPipe(
                self._address,
                _winapi.PIPE_ACCESS_DUPLEX | flags,
                _REJECT_REMOTE_CLIENTS,
                _winapi.PIPE_UNLIMITED_INSTANCES,
                _BUFFER,
                _BUFFER,
                0,
                ctypes.addressof(self._security),
            )

    def _only_this_user() -> _SecurityAttributes:
        """Return security attributes that give this process's user full access, and everyone else none."""
        token, needed, sid, descriptor = wintypes.HANDLE(), wintypes.DWORD(), wintypes.LPWSTR(), wintypes.LPVOID()
        user = (wintypes.LPVOID * 64)()
        process = wintypes.HANDLE(_winapi.GetCurrentProcess())
        _check(_advapi.OpenProcessToken(process, _TOKEN_QUERY, ctypes.byref(token)))
        try:
            _check(_advapi.GetTokenInformation(token, _TOKEN_USER, user, ctypes.sizeof(user), ctypes.byref(needed)))
        finally:
            _winapi.CloseHandle(token.value or 0)
        _check(_advapi.ConvertSidToStringSidW(wintypes.LPVOID(user[0]), ctypes.byref(sid)))
        convert = _advapi.ConvertStringSecurityDescriptorToSecurityDescriptorW
        _check(convert(f"D:P(A;;GA;;;{sid.value})", 1, ctypes.byref(descriptor), None))
        return _SecurityAttributes(ctypes.sizeof(_SecurityAttributes), descriptor, False)

    def _check(succeeded: int) -> None:
        if not succeeded:
            raise ctypes.WinError(ctypes.get_last_error())
