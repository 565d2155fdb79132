"""Implements the socket's public methods, by translating JSON parameters into calls of the service and back."""

import re
from collections.abc import Callable
from typing import Any

from engramory_desktop import __version__
from engramory_desktop.audience.guest import UNJUDGED_REFUSAL
from engramory_desktop.db.sessions import Session
from engramory_desktop.ipc.jsonrpc import INVALID_PARAMS, SERVER_ERROR, Method, RpcError
from engramory_desktop.recall import skill
from engramory_desktop.service.agents.calls import Caller, directory, identifier
from engramory_desktop.service.agents.context import context_beside_skill, contexts_to_withhold, shared_skill, skill_for
from engramory_desktop.service.agents.requests import AgentRequests
from engramory_desktop.service.agents.resolving import ResolvedCall
from engramory_desktop.service.agents.unreported import caller_despite_missing_reports
from engramory_desktop.settings.kinds import as_text

PROTOCOL = 1
MAX_HISTORY = 100_000
_ODD = "a source of no known shape"
Params = dict[str, Any]


def public_methods(requests: AgentRequests) -> dict[str, Method]:
    """Return the methods by the names that callers use."""
    conversations, intake = requests.databases.conversations, requests.intake

    def begin_question(params: Params) -> ResolvedCall:
        """Resolve a question. A bridge whose reports did not arrive sends `unreported` in place of a session."""
        caller, missing = caller_of(params), params.get("unreported")
        return requests.begin(caller if missing is None else caller_despite_missing_reports(requests, caller, missing))

    def guard_check(params: Params) -> dict[str, str]:
        decision = requests.check(begin_question(params), params.get("tool"), params.get("arguments"))
        if decision.reason:
            return {"decision": "deny", "reason": decision.reason}
        return {"decision": "allow", "notice": decision.notice} if decision.notice else {"decision": "allow"}

    def context_get(params: Params) -> dict[str, object]:
        call, said = begin_question(params), params.get("text")
        withheld = contexts_to_withhold(call, _others(params))
        text = context_beside_skill(call, _others(params))
        requests.resolver.note_memory_given(call)
        recent = [(one.get("text"), one.get("source")) for one in _objects(params, "recent")]
        said = said if isinstance(said, str) else intake().latest_text(call.caller, recent)
        if_silent = {}
        if call.settings.social or call.is_guest:
            if_silent["refusalIfSilent"] = UNJUDGED_REFUSAL
        if call.app_settings.has_social_character or (call.character and call.app_settings.social):
            if_silent["refusalForStrangers"] = UNJUDGED_REFUSAL
        block, keys = requests.recall(call, said, _recalled(params))
        # Only a bridge that keeps track of what it was given is told the keys.
        tracking = {"recallKeys": keys} if params.get("recalled") is not None else {}
        return {
            "text": text,
            "required": call.settings.companion,
            "recall": block,
            **tracking,
            **if_silent,
            **({"withhold": withheld} if withheld else {}),
        }

    def skill_get(params: Params) -> dict[str, str] | None:
        call = requests.resolver.resolve(caller_of(params))
        if any(skill.NAME in name.lower() and name != skill.NAME for name, _ in _others(params)):
            return None  # A plugin gives the same rules under a name of its own.
        # The shared skill names no store, so it is also the one for a guest.
        is_shared = bool(call.settings.characters) and (call.caller.session_id is None or call.is_guest)
        content = shared_skill(call) if is_shared else skill_for(call)
        return {"name": skill.NAME, "description": call.phrases.description, "content": content} if content else None

    def session_open(params: Params) -> dict[str, object]:
        session = _session(params, requests.begin(caller_of(params)).caller)._replace(
            parent=identifier(params.get("parent")),
            fork_of=identifier(params.get("forkOf")),
            model=params.get("model"),
            title=as_text(params.get("title")),
        )
        history = params.get("history") or []
        is_usable = isinstance(history, list) and len(history) <= MAX_HISTORY
        # A malformed history or parent is recorded as an unknown speaker. If the call were refused instead, the
        # conversation would be judged without its past.
        sources = [one.get("source") if isinstance(one, dict) else _ODD for one in history] if is_usable else [_ODD]
        has_odd_kin = any(params.get(key) is not None and not identifier(params[key]) for key in ("parent", "forkOf"))
        if has_odd_kin:
            sources.append(_ODD)
        _record(lambda: conversations().open(session, sources))
        numbers = (_seq(one) or 0 for one in history if isinstance(one, dict)) if is_usable else ()
        intake().note(session.id, seq=max(numbers, default=0))
        return {}

    def session_message(params: Params) -> dict[str, str]:
        call = requests.begin(caller_of(params))
        session = _session(params, call.caller)
        _record(lambda: conversations().hear(session, params.get("source"), call.caller))
        intake().hear(call, params.get("text"), params.get("source"), _seq(params))
        requests.events.message_heard.emit()
        return {"audience": "guest" if call.is_guest else "owner"}

    def session_turn_end(params: Params) -> dict[str, object]:
        requests.end_turn(_session(params, requests.begin(caller_of(params)).caller))
        return {}

    return {
        "hello": lambda _: {"protocol": PROTOCOL, "version": __version__},
        "guard.check": guard_check,
        "context.get": context_get,
        "skill.get": skill_get,
        "session.open": session_open,
        "session.message": session_message,
        "session.turnEnd": session_turn_end,
    }


def _invalid(message: str) -> RpcError:
    return RpcError(INVALID_PARAMS, message, "INVALID")


def caller_of(params: Params) -> Caller:
    """Read the caller from a request's parameters. Only `host` is required."""
    host, env = identifier(params.get("host")), params.get("env")
    if host is None:
        raise _invalid("host must be the name of the agent's host, such as dsh.")
    variables = env.items() if isinstance(env, dict) else ()
    usable = {name: str(value) for name, value in variables if type(value) in (str, int) and "\0" not in str(value)}
    session_id, profile, preset = (identifier(params.get(key)) for key in ("sessionId", "profile", "preset"))
    cwd = directory(params.get("cwd"))
    return Caller(host.lower(), cwd, usable, session_id, profile, preset, None if cwd else _spelt_directory(params))


def _spelt_directory(params: Params) -> str | None:
    """Return `cwd` if it is an absolute path on any operating system. A bridge may run on another one than the app."""
    spelt = params["cwd"].strip() if isinstance(params.get("cwd"), str) else ""
    return spelt if re.fullmatch(r"(?:[A-Za-z]:)?[\\/][^\0]{0,4000}", spelt) else None


def _session(params: Params, caller: Caller) -> Session:
    if caller.session_id is None:
        raise _invalid("sessionId must be a text of 1 to 256 characters.")
    return Session(
        caller.session_id,
        caller.host,
        _spelt_directory(params) or caller.cwd,
        profile=caller.profile,
        preset=caller.preset,
    )


def _seq(params: Params) -> int | None:
    return seq if type(seq := params.get("seq")) is int and 0 <= seq < 2**52 else None


def _objects(params: Params, key: str) -> list[Params]:
    listed = params.get(key) or []
    if not isinstance(listed, list) or len(listed) > MAX_HISTORY or not all(isinstance(one, dict) for one in listed):
        raise _invalid(f"{key} must be a list of at most {MAX_HISTORY} objects.")
    return listed


def _recalled(params: Params) -> frozenset[str]:
    keys = params.get("recalled") or []
    if not isinstance(keys, list) or len(keys) > MAX_HISTORY or not all(isinstance(key, str) for key in keys):
        raise _invalid(f"recalled must be a list of at most {MAX_HISTORY} texts.")
    return frozenset(keys)


def _others(params: Params) -> list[tuple[str, str]]:
    return [(str(other.get("name")), str(other.get("text") or "")) for other in _objects(params, "others")]


def _record(write: Callable[[], None]) -> None:
    try:
        write()
    except OSError as error:
        raise RpcError(SERVER_ERROR, f"The session could not be recorded: {error}", "STORAGE_FAILED") from error
