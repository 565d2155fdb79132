"""The client's end of the named pipe on Windows. It uses overlapped calls, because only those can time out."""

import sys
import time

if sys.platform == "win32":
    import _winapi

    _ANONYMOUS = 0x00100000  # SECURITY_SQOS_PRESENT alone: whoever serves the pipe cannot act as this user.

    def exchange_on_pipe(address: str, request: bytes, seconds: float) -> bytes:
        """Send a request and return the one line that answers it. Raises OSError if none comes in time."""
        deadline = time.monotonic() + seconds
        handle = _connect(address, deadline)
        try:
            _finish(_winapi.WriteFile(handle, request, overlapped=True)[0], deadline)
            chunks = [b""]
            while not chunks[-1].endswith(b"\n"):
                reading = _winapi.ReadFile(handle, 65536, overlapped=True)[0]
                _finish(reading, deadline)
                chunks.append(reading.getbuffer() or b"")
                if not chunks[-1]:
                    raise ConnectionResetError("the app hung up")
            return b"".join(chunks)
        finally:
            _winapi.CloseHandle(handle)

    def _connect(address: str, deadline: float) -> int:
        access, flags = _winapi.GENERIC_READ | _winapi.GENERIC_WRITE, _winapi.FILE_FLAG_OVERLAPPED | _ANONYMOUS
        while True:
            try:
                return _winapi.CreateFile(address, access, 0, _winapi.NULL, _winapi.OPEN_EXISTING, flags, _winapi.NULL)
            except OSError as error:
                if error.winerror != _winapi.ERROR_PIPE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.002)

    def _finish(operation: "_winapi.Overlapped", deadline: float) -> None:
        """Wait for a read or write to complete, and cancel it at the deadline."""
        milliseconds = max(int((deadline - time.monotonic()) * 1000), 0)
        if _winapi.WaitForSingleObject(operation.event, milliseconds) == _winapi.WAIT_TIMEOUT:
            operation.cancel()
            raise TimeoutError("the app did not answer")
        operation.GetOverlappedResult(True)
