"""Serving the socket, with a thread for each client.

A request is answered on the thread that accepted it, so a slow disk holds up that client alone, and no time goes
into handing work to another thread. Requests on one connection are answered in order.
"""

import io
import logging
import re
import select
import sys
import threading
import time
from collections.abc import Callable, Mapping
from typing import BinaryIO

from engramory_desktop.files.reading import MIB
from engramory_desktop.ipc import jsonrpc
from engramory_desktop.ipc.client import HOOK_FRAME
from engramory_desktop.ipc.jsonrpc import Method, RpcError
from engramory_desktop.ipc.listener import Listener

MAX_LINE = 32 * MIB
MAX_CLIENTS = 1024
MAX_BUFFERED = 256 * MIB  # Over all clients, counting only messages longer than one chunk.
_CHUNK = 256 * 1024
_SPARE_THREADS = 4
_HOOK_HEADER = re.compile(re.escape(HOOK_FRAME) + rb"(\d{1,6}) (\d{1,12})\n")

_TOO_LARGE = RpcError(jsonrpc.INVALID_REQUEST, f"A message may be at most {MAX_LINE // MIB} MiB.", "TOO_LARGE")
_BUSY = RpcError(jsonrpc.SERVER_ERROR, "Too many clients, or too many large messages at once.", "BUSY")

Hook = Callable[[list[str], bytes], bytes]
log = logging.getLogger(__name__)


class Server:
    def __init__(self, listener: Listener, methods: Mapping[str, Method], hook: Hook) -> None:
        self.listener = listener
        self._methods = methods
        self._hook = hook
        self._lock = threading.Lock()
        self._waiting = self._clients = 0
        self._chunks = threading.Semaphore(MAX_BUFFERED // _CHUNK)
        self._closed = False
        for _ in range(2):
            self._add_thread()

    def close(self) -> None:
        self._closed = True
        self.listener.close()

    def _add_thread(self) -> None:
        with self._lock:
            self._waiting += 1
        try:
            threading.Thread(target=self._accept_clients, name="socket", daemon=True).start()
        except RuntimeError:  # The system is out of threads. Those that run go on serving.
            log.exception("A thread could not be started")
            with self._lock:
                self._waiting -= 1

    def _accept_clients(self) -> None:
        """Accept and serve one client after another.

        The last thread that was waiting starts a new one when it takes a client. A thread ends when enough others wait.
        """
        while not self._closed:
            try:
                stream = self.listener.accept()
            except OSError as error:
                if not self._closed:
                    log.warning("Could not accept a client: %s", error)
                    time.sleep(1)
                continue
            with self._lock:
                self._waiting -= 1
                self._clients += 1
                has_room, was_last = self._clients <= MAX_CLIENTS, self._waiting == 0
            if was_last and has_room:
                self._add_thread()
            try:
                with io.BufferedReader(stream) as reader:
                    if has_room:
                        self._converse(reader, stream)
                    else:
                        _send(stream, jsonrpc.error_line(_BUSY))
            except OSError:  # The client went away.
                pass
            except Exception:  # The client must still be counted out.
                log.exception("A client could not be served")
            with self._lock:
                self._clients -= 1
                if self._waiting >= _SPARE_THREADS:
                    return
                self._waiting += 1

    def _converse(self, reader: BinaryIO, stream: io.RawIOBase) -> None:
        """Answer one client's requests until it hangs up, or answer its single hook call."""
        while (start := reader.readline(_CHUNK)) and not self._closed:
            if framed := _HOOK_HEADER.fullmatch(start):
                # Hanging up without an answer makes the relay decide by itself, as it does for any large payload.
                header_size, payload_size = int(framed[1]), int(framed[2])
                if payload_size <= _CHUNK:
                    header, payload = reader.read(header_size), reader.read(payload_size)
                    if len(header) + len(payload) == header_size + payload_size and not _has_left(stream):
                        _send(stream, self._hook(header.decode("utf-8", "replace").split("\0"), payload) + b"\n")
                return
            if len(start) == _CHUNK and not start.endswith(b"\n"):
                self._answer_long_line(start, reader, stream)
            elif start.strip():
                _send(stream, jsonrpc.answer(start, self._methods))

    def _answer_long_line(self, chunk: bytes, reader: BinaryIO, stream: io.RawIOBase) -> None:
        """Read the rest of a line that is longer than one chunk, within the limits on memory, and answer it."""
        line, held, refusal = bytearray(chunk), 0, None
        try:
            while refusal is None and chunk and not chunk.endswith(b"\n"):
                line += (chunk := reader.readline(_CHUNK))
                length = len(line) - 1 if line.endswith(b"\n") else len(line)
                if length > MAX_LINE:
                    refusal = _TOO_LARGE
                elif self._chunks.acquire(blocking=False):
                    held += 1
                else:
                    refusal = _BUSY
            if not chunk and _has_left(stream):  # The client hung up in mid-line, so there is no one to answer.
                return
            reply = jsonrpc.error_line(refusal) if refusal else jsonrpc.answer(line, self._methods)
        finally:
            line.clear()
            if held:
                self._chunks.release(held)
        _send(stream, reply)
        while chunk and not chunk.endswith(b"\n"):  # Skip the rest of a refused line.
            chunk = reader.readline(_CHUNK)


def _has_left(stream: io.RawIOBase) -> bool:
    """Say whether the client has hung up.

    A hook that gave up waiting has decided by itself, so the server must not carry out its call a second time.
    """
    if sys.platform == "win32":
        return False
    else:  # noqa: RET505 (mypy skips only a branch)
        poll = select.poll()
        poll.register(stream, select.POLLHUP)
        return bool(poll.poll(0))


def _send(stream: io.RawIOBase, data: bytes) -> None:
    rest = memoryview(data)
    while rest:
        rest = rest[stream.write(rest) :]
