"""Answers the JSON-RPC messages of an MCP client.

There are two generations of the protocol. Up to 2025-11-25, a client opens with `initialize` and agrees on a version
once. From 2026-07-28 there is no handshake: each request names its version in `_meta`, and each result has a few more
fields. So this module keeps no version, and answers each request in the form in which it came.

Calls of tools run on other threads, so that a ping or a cancellation is handled while one of them is at work.
"""

from __future__ import annotations

import json
from _thread import allocate_lock

from engramory_desktop import __version__
from engramory_desktop.mcp_server import carrying, schemas

TYPE_CHECKING = False  # Importing `typing` would slow the start.
if TYPE_CHECKING:
    from collections.abc import Callable
    from concurrent.futures import ThreadPoolExecutor
    from typing import Any

    Json = dict[str, Any]

HANDSHAKE_VERSIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
STATELESS_VERSIONS = ("2026-07-28",)
PARSE_ERROR, INVALID_REQUEST, NO_METHOD, INVALID_PARAMS, UNSUPPORTED_VERSION = -32700, -32600, -32601, -32602, -32022
_CALLS_AT_ONCE = 8
_META = "io.modelcontextprotocol/"
_SERVER_INFO = {"name": "engramory", "version": __version__}
_CAPABILITIES = {"tools": {"listChanged": False}}
# The server announces only tools, but some clients ask for the other lists all the same.
_LISTS: dict[str, Json] = {
    "tools/list": {"tools": schemas.listing()},
    "prompts/list": {"prompts": []},
    "resources/list": {"resources": []},
    "resources/templates/list": {"resourceTemplates": []},
}


class McpSession:
    """One client's connection."""

    def __init__(
        self,
        write: Callable[[bytes], None],
        call_tool: Callable[[str, dict[str, str]], tuple[str, bool]],
        carriers: carrying.Carriers,
        is_paused: bool = False,
    ) -> None:
        """`write` sends one line. `call_tool` returns a tool's text, and whether that text reports a failure."""
        self._about: Json = {"capabilities": _CAPABILITIES}
        if not is_paused:
            self._about["instructions"] = schemas.INSTRUCTIONS
        self._write = write
        self._call_tool = call_tool
        self._carriers = carriers
        self._writing = allocate_lock()
        self._workers: ThreadPoolExecutor | None = None
        self._awaited: dict[object, object] = {}  # By request id, a mark for each call whose answer is still wanted.

    def receive(self, line: bytes) -> None:
        """Handle one line from the client. A line that makes no sense gets an error, and the session goes on."""
        try:
            message = json.loads(line.decode("utf-8-sig"))
        except (ValueError, RecursionError):
            self.refuse(None, PARSE_ERROR, "The line is not JSON in UTF-8.")
            return
        if not isinstance(message, dict):
            self.refuse(None, INVALID_REQUEST, "Send one JSON object on each line.")
            return
        request_id, method, params = _identifier(message.get("id")), message.get("method"), message.get("params")
        if method is None and ("result" in message or "error" in message):
            return  # An answer, though this server asks nothing.
        if not isinstance(method, str) or message.get("jsonrpc") != "2.0":
            self.refuse(request_id, INVALID_REQUEST, "This is not a JSON-RPC 2.0 request.")
        elif "id" not in message:
            self._notice(method, params)
        elif request_id is None:
            self.refuse(None, INVALID_REQUEST, "An id must be a string or a whole number.")
        elif params is None or isinstance(params, dict):
            self._request(request_id, method, params or {})
        else:
            self.refuse(request_id, INVALID_PARAMS, "The params must be an object.")

    def refuse(self, request_id: str | int | None, code: int, message: str, data: object = None) -> None:
        """Send a JSON-RPC error."""
        error: Json = {"code": code, "message": message}
        if data is not None:
            error["data"] = data
        self._send({"id": request_id, "error": error})

    def finish(self) -> None:
        """Wait for the calls that have been received, so that a client that hangs up does not cut a save short."""
        if self._workers:
            self._workers.shutdown()

    def _notice(self, method: str, params: object) -> None:
        if method == "notifications/cancelled" and isinstance(params, dict):
            self._awaited.pop(_identifier(params.get("requestId")), None)

    def _request(self, request_id: str | int, method: str, params: Json) -> None:
        meta = params.get("_meta")
        version = meta.get(_META + "protocolVersion") if isinstance(meta, dict) else None
        is_stateless = version is not None or method == "server/discover"

        def answer(result: Json) -> None:
            if is_stateless:
                result = {**result, "resultType": "complete", "_meta": {_META + "serverInfo": _SERVER_INFO}}
            self._send({"id": request_id, "result": result})

        caching = {"cacheScope": "private", "ttlMs": 0} if is_stateless else {}
        if method == "initialize":
            wanted = params.get("protocolVersion")
            agreed = wanted if wanted in HANDSHAKE_VERSIONS else HANDSHAKE_VERSIONS[-1]
            self._send(
                {"id": request_id, "result": {"protocolVersion": agreed, "serverInfo": _SERVER_INFO, **self._about}}
            )
        elif version is not None and version not in STATELESS_VERSIONS:
            data = {"supported": STATELESS_VERSIONS, "requested": version[:120] if isinstance(version, str) else ""}
            self.refuse(request_id, UNSUPPORTED_VERSION, "Unsupported protocol version", data)
        elif method == "server/discover":
            answer({"supportedVersions": STATELESS_VERSIONS, **self._about, **caching})
        elif method == "ping":
            answer({})
        elif method in _LISTS:
            answer(_LISTS[method] | caching)
        elif method == "tools/call":
            self._start_call(request_id, params, answer)
        else:
            self.refuse(request_id, NO_METHOD, "Method not found", method[:120])

    def _start_call(self, request_id: str | int, params: Json, answer: Callable[[Json], None]) -> None:
        name, given = params.get("name"), params.get("arguments")
        if not isinstance(name, str) or not (given is None or isinstance(given, dict)):
            self.refuse(request_id, INVALID_PARAMS, "A call needs the tool's name, and its arguments as an object.")
            return
        if name == carrying.TOOL and (reply := self._carriers.answer(given or {})) is not None:
            answer(_tool_result(reply, False))  # Carriers are answered on this thread, to keep them in order.
            return
        try:
            arguments = schemas.checked_arguments(name, given or {})
        except ValueError as error:  # Reported as the tool's failure, which the model sees and can correct.
            answer(_tool_result(str(error), True))
            return
        mark = self._awaited[request_id] = object()

        def run() -> None:
            # A cancelled call is not started. If it has started it runs to its end, and gets no answer.
            if self._awaited.get(request_id) is mark:
                text, failed = self._call_tool(name, arguments)
                if self._awaited.get(request_id) is mark:
                    self._awaited.pop(request_id, None)
                    answer(_tool_result(text, failed))

        try:
            from concurrent.futures import ThreadPoolExecutor
        except ImportError:  # Python itself has been removed meanwhile. The call will fail too, and say why.
            run()
            return
        self._workers = self._workers or ThreadPoolExecutor(_CALLS_AT_ONCE)
        self._workers.submit(run)

    def _send(self, message: Json) -> None:
        # A lone surrogate, as in a file name that is not UTF-8, would make a strict client drop the whole line.
        line = json.dumps({"jsonrpc": "2.0", **message}, ensure_ascii=False).encode(errors="replace")
        with self._writing:
            self._write(line + b"\n")


def _identifier(value: object) -> str | int | None:
    return value if isinstance(value, str | int) and not isinstance(value, bool) else None


def _tool_result(text: str, failed: bool) -> Json:
    return {"content": [{"type": "text", "text": text}], "isError": failed}
