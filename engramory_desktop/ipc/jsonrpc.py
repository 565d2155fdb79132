"""Speaks JSON-RPC 2.0, with one message on each line."""

import json
import math
from collections.abc import Callable, Mapping
from typing import Any

from engramory_desktop.ipc.client import exchange
from engramory_desktop.messages import Refusal, UserError

PARSE_ERROR, INVALID_REQUEST, NO_SUCH_METHOD, INVALID_PARAMS, INTERNAL_ERROR = -32700, -32600, -32601, -32602, -32603
SERVER_ERROR = -32000
MAX_BATCH = 100
MAX_VALUES = 2_000_000  # This limits memory: once parsed, `{},` takes twenty-five times its size.
_SLICE = 256 * 1024

Method = Callable[[dict[str, Any]], object]


class RpcError(Exception):
    """An error to answer with. `number` is JSON-RPC's error code, and `code` is the app's own name for the error."""

    def __init__(self, number: int, message: str, code: str | None = None) -> None:
        super().__init__(message)
        self.body: dict[str, object] = {"code": number, "message": message}
        if code:
            self.body["data"] = {"code": code}


def error_line(error: RpcError) -> bytes:
    return _line({"jsonrpc": "2.0", "id": None, "error": error.body})


def answer(line: bytes | bytearray, methods: Mapping[str, Method]) -> bytes:
    """Run the request or batch in a line, and return the line that answers it. Notifications get an empty answer."""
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
    """Call a method of the running app and return its result. Raises OSError if there is no app or no result."""
    line = exchange(address, _line({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}), seconds)
    try:
        return json.loads(line)["result"]
    except (ValueError, LookupError, TypeError) as error:
        raise ConnectionError(f"unexpected answer to {method}") from error


def _values_in(line: bytes | bytearray) -> int:
    """Estimate how many values a JSON message holds, without parsing it.

    It counts the commas and opening brackets outside strings. Once escaped quotes are removed, splitting at the quotes
    gives pieces that lie outside and inside strings by turns. Working in slices keeps the list of pieces small.
    """
    plain, count, is_in_string = line.replace(b"\\\\", b"").replace(b'\\"', b""), 0, False
    for start in range(0, len(plain), _SLICE):
        pieces = bytes(plain[start : start + _SLICE]).split(b'"')
        outside = b"".join(pieces[1::2] if is_in_string else pieces[::2])
        count += sum(map(outside.count, b",[{"))
        if len(pieces) % 2 == 0:  # An odd number of quotes.
            is_in_string = not is_in_string
    return count


def _reply(request: object, methods: Mapping[str, Method]) -> dict[str, object] | None:
    """Run one request and return its reply, or None if it is a notification."""
    fields = request if isinstance(request, dict) else {}
    name, params, number = fields.get("method"), fields.get("params"), fields.get("id")
    has_usable_id = number is None or type(number) in (str, int) or (type(number) is float and math.isfinite(number))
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
        import logging  # Imported late, because it is slow and the hook loads this module too.

        logging.getLogger(__name__).exception("%s failed", name)
        outcome = {
            "error": RpcError(INTERNAL_ERROR, "The app failed on this request. Its log says why.", "MEMORY_FAILED").body
        }
    return {"jsonrpc": "2.0", "id": number, **outcome} if "id" in fields else None


def _line(message: object) -> bytes:
    return json.dumps(message).encode() + b"\n"
