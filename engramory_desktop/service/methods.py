"""The socket's public methods: from JSON parameters to the gate, and back."""

from collections.abc import Callable
from typing import Any

from engramory_desktop import __version__
from engramory_desktop.service.calls import Caller, directory
from engramory_desktop.service.hook import Check
from engramory_desktop.wire.jsonrpc import INVALID_PARAMS, Method, RpcError

PROTOCOL = 1


def public_methods(check: Check, context: Callable[[Caller], tuple[str, bool]]) -> dict[str, Method]:
    def guard_check(params: dict[str, Any]) -> dict[str, str]:
        decision = check(_caller(params), params.get("tool"), params.get("arguments"))
        if decision.reason:
            return {"decision": "deny", "reason": decision.reason}
        return {"decision": "allow", "notice": decision.notice} if decision.notice else {"decision": "allow"}

    def context_get(params: dict[str, Any]) -> dict[str, object]:
        text, required = context(_caller(params))
        return {"text": text, "required": required, "recall": ""}

    return {
        "hello": lambda _: {"protocol": PROTOCOL, "version": __version__},
        "guard.check": guard_check,
        "context.get": context_get,
    }


def _caller(params: dict[str, Any]) -> Caller:
    host, env = params.get("host"), params.get("env")
    if not isinstance(host, str) or not host:
        raise RpcError(INVALID_PARAMS, "host must be the name of the agent's host, such as dsh.", "INVALID")
    variables = env.items() if isinstance(env, dict) else ()
    usable = {name: str(value) for name, value in variables if type(value) in (str, int) and "\0" not in str(value)}
    return Caller(host.lower(), directory(params.get("cwd")), usable)
