"""Answers a host's hook call, either in the running app or in the hook's own process."""

import contextlib
import json
import os
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

from engramory_desktop.audience.guest import UNJUDGED_REFUSAL
from engramory_desktop.hosts import hooks
from engramory_desktop.hosts.registry import HOST_VARIABLES, TITLES, as_wired
from engramory_desktop.messages import UserError, say
from engramory_desktop.service.agents.calls import Caller, directory, identifier
from engramory_desktop.service.agents.requests import AgentRequests
from engramory_desktop.service.agents.resolving import ResolvedCall
from engramory_desktop.service.upgrading.running_app import is_outdated
from engramory_desktop.settings.file import SettingsFile

if TYPE_CHECKING:
    from engramory_desktop.db.sessions import Session
    from engramory_desktop.service.upgrading.stand_in import StandIn

_HELLO_SECONDS = 0.5  # The hook may already have waited for an app that hangs.


def answer_hook(requests: AgentRequests, fields: list[str], data: bytes, stand_in: "StandIn | None" = None) -> bytes:
    """Return the reply to a hook's payload. An empty reply lets the agent's call through.

    `fields` are the host's name, the hook's number, its directory, and its variables as NAME=value. `stand_in` is given
    while an outdated app is running.
    """
    host, part, host_cwd, *variables = fields
    if host not in TITLES:
        raise UserError(say("There is no agent named {host}. Use one of: {known}.", host=host, known=", ".join(TITLES)))
    try:
        payload = json.loads(data.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        payload = None
    if not isinstance(payload, dict):
        reply = hooks.denial(UNJUDGED_REFUSAL) if requests.resolver.settings().is_social_anywhere else None
    elif "jsonrpc" in payload:  # From a bridge that found no app on the socket.
        from engramory_desktop.ipc.jsonrpc import answer
        from engramory_desktop.service.agents.socket_methods import public_methods

        methods = public_methods(requests)
        return answer(data, stand_in.around(methods, requests) if stand_in else methods).strip()
    else:
        passed_on = dict(variable.partition("=")[::2] for variable in variables)
        env = {name: passed_on[name] for name in passed_on if name.startswith("ENGRAMORY_") or name in HOST_VARIABLES}
        caller = Caller(
            host, directory(payload.get("cwd")) or directory(host_cwd), env, identifier(payload.get("session_id"))
        )
        call = requests.begin(caller)
        reply = _reply(requests, call, payload, int(part))
        if stand_in:
            reply = stand_in.after_hook(call, payload, int(part), reply)
    return json.dumps(reply).encode() if reply else b""


def _reply(requests: AgentRequests, call: ResolvedCall, payload: hooks.Payload, part: int) -> dict[str, object] | None:
    """Do what this moment of the conversation calls for, and return the reply if there is one."""
    protocol = call.host.protocol()
    moment, tool, arguments = protocol.moment(payload), payload.get("tool_name"), payload.get("tool_input")
    text = None
    if moment is None and (call.settings.social or call.is_guest):  # It may be a tool call that cannot be judged.
        return hooks.denial(UNJUDGED_REFUSAL)
    if call.is_background_agent and moment != "before tool":  # It is guarded like any agent, and given nothing.
        return None
    if moment == "before tool":
        decision = requests.check(call, tool, arguments)
        if decision.reason:
            return hooks.denial(decision.reason)
        text = decision.notice if protocol.notice_before_tool else None
    elif moment == "after tool":
        text = requests.guard.check(call, tool, arguments, done=True).notice
    elif moment == "after shell":
        text = requests.delivery().overflow_notice(call)
    elif moment in ("start", "prompt"):
        text = _give_memory(requests, call, payload, part, starts=moment == "start")
        if moment == "prompt" and part == 1:  # Only now, because the work that this sets off would delay the reply.
            requests.events.message_heard.emit()
    elif moment == "lost" and call.caller.session_id:
        requests.delivery().forget(call.caller.session_id)
    elif moment == "turn end" and (session := _session_of(call.caller)):
        requests.end_turn(session, was_machines=protocol.prompts_on_stop and payload.get("stop_hook_active") is True)
    return hooks.addition(payload, text) if text else None


def _give_memory(
    requests: AgentRequests, call: ResolvedCall, payload: hooks.Payload, part: int, *, starts: bool
) -> str:
    """Record who is writing, and return what this hook adds to the conversation."""
    from engramory_desktop.service.agents.conversations import human_words

    conversations, session = requests.databases.conversations(), _session_of(call.caller)
    with contextlib.suppress(OSError):  # Logged, and the conversation is closed for as long as this process runs.
        if session and hooks.has_past(payload):
            conversations.resume(session)
        elif session and not starts:
            conversations.hear(session, None, call.caller)
        elif session and part == 1:
            conversations.open(session)
    prompt = ""
    if part == 1 and "prompt" in payload and "agent_id" not in payload:  # Every part's hook reports the prompt.
        requests.intake().hear(call, payload["prompt"], None)
        prompt = human_words(call.caller, payload["prompt"], None)
    recall = partial(requests.recall, call, prompt)
    requests.resolver.note_memory_given(call)
    limit = call.host.protocol().context_limit
    is_first = payload.get("engramory_first_prompt") is True  # Set by the MCP server's carriers.
    return requests.delivery().next_part(call, recall, part=part, limit=limit, starts=starts, is_first_prompt=is_first)


def _session_of(caller: Caller) -> "Session | None":
    from engramory_desktop.db.sessions import Session

    return Session(caller.session_id, caller.host, caller.cwd) if caller.session_id else None


def answer_alone(options: Mapping[str, str], fields: list[str], data: bytes) -> bytes:
    """Answer in the hook's own process, because the app is not running or is outdated."""
    folders, environ = as_wired(options, os.environ)
    settings = SettingsFile(folders)

    def known_stores() -> list[str]:
        from engramory_desktop.service.catalog import Catalog

        return Catalog(folders, environ, log_error).store_folders(settings.current())

    def log_error() -> None:
        from engramory_desktop.service.log import log_call_failure, logging_to

        with logging_to(folders.logs):
            log_call_failure()

    stand_in, may_ask = None, options.get("--ask-app") != "no"  # A bridge has asked the app, and says what it found.
    if options.get("--app") == "outdated" or (may_ask and is_outdated(folders.socket, _HELLO_SECONDS)):
        from engramory_desktop.service.upgrading.stand_in import StandIn

        stand_in = StandIn(folders, settings, log_error)
    return answer_hook(AgentRequests(folders, settings, environ, known_stores, log_error), fields, data, stand_in)
