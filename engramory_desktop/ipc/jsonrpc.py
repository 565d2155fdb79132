"""JSON-RPC 2.0: from a line to the line that answers it."""

import json
from collections.abc import Callable, Mapping
from typing import Any

from engramory_desktop.ipc.client import exchange
from engramory_desktop.messages import Refusal, UserError

PARSE_ERROR, INVALID_REQUEST, NO_SUCH_METHOD, INVALID_PARAMS, INTERNAL_ERROR = -32700, -32600, -32601, -32602, -32603
SERVER_ERROR = -32000
MAX_BATCH = 100
MAX_VALUES = 2_000_000  # Parsed, `{},` takes twenty-five times its size.
_SLICE = 256 * 1024

Method = Callable[[dict[str, Any]], object]


class RpcError(Exception):
    def __init__(self, number: int, message: str, code: str | None = None) -> None:
        super().__init__(message)
        self.body = {"code": number, "message": message} | ({"data": {"code": code}} if code else {})


def error_line(error: RpcError) -> bytes:
    return _line({"jsonrpc": "2.0", "id": None, "error": error.body})


def answer(line: bytes | bytearray, methods: Mapping[str, Method]) -> bytes:
    """Empty if the line held only notifications."""
    if len(line) > MAX_VALUES and _values_in(line) > MAX_VALUES:
        return error_line(RpcError(INVALID_REQUEST, f"A message may hold at most {MAX_VALUES} values.", "TOO_LARGE"))
    try:
        request = json.loads(line.decode("utf-8-sig"))
    except RecursionError:
        return error_line(RpcError(PARSE_ERROR, "The message is nested too deeply.", "TOO_DEEP"))
    except ValueError as error:
        return error_line(RpcError(PARSE_ERROR, f"Expected one JSON message a line, in UTF-8: {error}"))
    if not isinstance(request, list):
        reply = _reply(request, methods)
        return _line(reply) if reply else b""
    if not 0 < len(request) <= MAX_BATCH:
        return error_line(RpcError(INVALID_REQUEST, f"A batch holds 1 to {MAX_BATCH} requests."))
    replies = [reply for item in request if (reply := _reply(item, methods))]
    return _line(replies) if replies else b""


def call(address: str, method: str, params: Mapping[str, object], seconds: float) -> Any:
    """The result of one call to the running app. Raises OSError if there is none."""
    line = exchange(address, _line({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}), seconds)
    try:
        return json.loads(line)["result"]
    except (ValueError, LookupError, TypeError) as error:
        raise ConnectionError(f"unexpected answer to {method}") from error


def _values_in(line: bytes | bytearray) -> int:
    """Counts the marks that a value follows, outside strings."""
    plain, count, is_in_string = line.replace(b"\\\\", b"").replace(b'\\"', b""), 0, False
    for start in range(0, len(plain), _SLICE):
        pieces = bytes(plain[start : start + _SLICE]).split(b'"')
        outside = b"".join(pieces[is_in_string::2])
        count += sum(map(outside.count, b",[{"))
        is_in_string ^= len(pieces) % 2 == 0
    return count


def _reply(request: object, methods: Mapping[str, Method]) -> dict[str, object] | None:
    fields = request if isinstance(request, dict) else {}
    name, params, number = fields.get("method"), fields.get("params"), fields.get("id")
    has_usable_id = number is None or type(number) in (str, int) or (type(number) is float and number - number == 0)
    if fields.get("jsonrpc") != "2.0" or not isinstance(name, str) or not has_usable_id:
        error = RpcError(INVALID_REQUEST, 'Expected {"jsonrpc": "2.0", "id": …, "method": …, "params": {…}}.')
        return {"jsonrpc": "2.0", "id": number if has_usable_id else None, "error": error.body}
    try:
        if name not in methods:
            raise RpcError(NO_SUCH_METHOD, f"There is no method {name[:80]!r}.")
        if params not in (None, []) and not isinstance(params, dict):
            raise RpcError(INVALID_PARAMS, "params must be an object.", "INVALID")
        outcome = {"result": methods[name](params or {})}
    except RpcError as error:
        outcome = {"error": error.body}
    except UserError as error:
        code = error.code if isinstance(error, Refusal) else "FAILED"
        outcome = {
            "error": RpcError(INVALID_PARAMS if code == "INVALID" else SERVER_ERROR, str(error), f"MEMORY_{code}").body
        }
    except Exception:
        import logging  # Slow to import, and the hook answers a bridge through here.

        logging.getLogger(__name__).exception("%s failed", name)
        outcome = {
            "error": RpcError(INTERNAL_ERROR, "The app failed on this request. Its log says why.", "MEMORY_FAILED").body
        }
    return {"jsonrpc": "2.0", "id": number, **outcome} if "id" in fields else None


def _line(message: object) -> bytes:
    return json.dumps(message).encode() + b"\n"
