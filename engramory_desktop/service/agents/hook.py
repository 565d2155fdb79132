"""Answering a host's hook call, in the running app or in the hook's own process."""

import contextlib
import json
import os
from collections.abc import Mapping

from engramory_desktop.audience.guest import UNJUDGED_REFUSAL
from engramory_desktop.hosts import hooks
from engramory_desktop.hosts.registry import TITLES, protocol_of
from engramory_desktop.messages import UserError, say
from engramory_desktop.service.agents.calls import Caller, directory, identifier
from engramory_desktop.service.agents.requests import Desk
from engramory_desktop.settings.file import SettingsFile
from engramory_desktop.settings.folders import as_wired


def answer_hook(desk: Desk, fields: list[str], data: bytes) -> bytes:
    """`fields` are the host's name, the hook's number, its directory, and its variables as NAME=value.

    No reply lets the call through.
    """
    host, part, host_cwd, *variables = fields
    if host not in TITLES:
        raise UserError(say("There is no host named {host}. Known: {known}.", host=host, known=", ".join(TITLES)))
    try:
        payload = json.loads(data.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        payload = None
    if not isinstance(payload, dict):
        reply = hooks.denial(UNJUDGED_REFUSAL) if desk.settings().social else None
    elif "jsonrpc" in payload:  # From a bridge that found no app on the socket.
        from engramory_desktop.ipc.jsonrpc import answer
        from engramory_desktop.service.agents.socket_methods import public_methods

        return answer(data, public_methods(desk)).strip()
    else:
        env = dict(variable.partition("=")[::2] for variable in variables)
        caller = Caller(
            host, directory(payload.get("cwd")) or directory(host_cwd), env, identifier(payload.get("session_id"))
        )
        reply = _reply(desk, caller, payload, int(part))
    return json.dumps(reply).encode() if reply else b""


def _reply(desk: Desk, caller: Caller, payload: hooks.Payload, part: int) -> dict[str, object] | None:
    protocol = protocol_of(caller.host)
    moment, call = protocol.moment(payload), (payload.get("tool_name"), payload.get("tool_input"))
    text = None
    if moment is None and desk.settings().social:  # It may be a tool call, and it cannot be judged.
        return hooks.denial(UNJUDGED_REFUSAL)
    if moment == "before tool":
        decision = desk.check(caller, *call)
        if decision.reason:
            return hooks.denial(decision.reason)
        text = decision.notice if protocol.notice_before_tool else None
    elif moment == "after tool":
        text = desk.gate.check(caller, *call, done=True).notice
    elif moment == "after shell":
        text = desk.overflow_notice(caller)
    elif moment not in (None, "other"):
        text = _in_conversation(desk, caller, payload, part)
    return hooks.addition(payload, text) if text else None


def _in_conversation(desk: Desk, caller: Caller, payload: hooks.Payload, part: int) -> str | None:
    from engramory_desktop.db.sessions import Session
    from engramory_desktop.service.agents.conversations import human_words

    protocol, text = protocol_of(caller.host), None
    moment = protocol.moment(payload)
    session = Session(caller.session_id, caller.host, caller.cwd) if caller.session_id else None
    if moment in ("start", "prompt"):
        with contextlib.suppress(OSError):  # Logged, and the conversation is closed for as long as this process runs.
            if session and hooks.has_past(payload):
                desk.conversations.resume(session)
            elif session and moment == "prompt":
                desk.conversations.hear(session, None, caller)
                desk.on_message()
            elif session and part == 1:
                desk.conversations.open(session)
        prompt = ""
        if part == 1 and "prompt" in payload and "agent_id" not in payload:  # Every part's hook reports the prompt.
            desk.listening.hear(caller, payload["prompt"], None)
            prompt = human_words(caller, payload["prompt"], None)
        text = desk.deliver(caller, part=part, limit=protocol.context_limit, starts=moment == "start", prompt=prompt)
    elif moment == "lost" and session:
        desk.forget_delivery(session.id)
    elif moment == "turn end" and session:
        desk.end_turn(session, was_machines=protocol.prompts_on_stop and payload.get("stop_hook_active") is True)
    return text


def answer_alone(options: Mapping[str, str], fields: list[str], data: bytes) -> bytes:
    """The app is not running."""
    folders, environ = as_wired(options, os.environ)
    settings = SettingsFile(folders)

    def known_stores() -> list[str]:
        from engramory_desktop.service.catalog import Catalog

        found = Catalog(folders, environ, log_error).find(settings.current())
        return [place.path for place in found.places if place.usable]

    def log_error() -> None:
        from engramory_desktop.service.log import log_call_failure, logging_to

        with logging_to(folders.logs):
            log_call_failure()

    return answer_hook(Desk(folders, settings, environ, known_stores, log_error), fields, data)
