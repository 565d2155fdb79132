"""What a hook does, besides answering, while an outdated app is running.

That app may not know all the stores of a project, so the hook records their history. It may also be unable to show that
it needs a restart, so the hook asks each conversation's agent, once, to tell the user.
"""

import contextlib
import hashlib
import os
from collections.abc import Callable

from engramory_desktop.files.probing import probed
from engramory_desktop.files.writing import make_private_folder
from engramory_desktop.hosts import hooks
from engramory_desktop.ipc.jsonrpc import Method
from engramory_desktop.service.agents.call_log import attempt
from engramory_desktop.service.agents.requests import AgentRequests
from engramory_desktop.service.agents.resolving import ResolvedCall
from engramory_desktop.service.agents.socket_methods import Params, caller_of
from engramory_desktop.service.upgrading.running_app import ASKED_FOLDER
from engramory_desktop.settings.file import SettingsFile
from engramory_desktop.settings.folders import AppFolders

NOTICE = (
    "Engramory Desktop was upgraded, but the earlier version is still running. Tell the user once, in their language, "
    "to restart that app and then their agents. Do not restart anything yourself."
)
_RECORDING_SECONDS = 2  # A host gives up on a slow hook, and then lets the call through.


class StandIn:
    def __init__(self, folders: AppFolders, settings: SettingsFile, on_error: Callable[[], None]) -> None:
        self._folders = folders
        self._settings = settings
        self._on_error = on_error

    def after_hook(
        self, call: ResolvedCall, payload: hooks.Payload, part: int, reply: dict[str, object] | None
    ) -> dict[str, object] | None:
        """Record the project's stores, and return the hook's reply with the notice if that is due and fits."""
        if part != 1 or call.is_background_agent:
            return reply
        attempt(lambda: self._record(call), self._on_error)
        protocol, output = call.host.protocol(), (reply or {}).get("hookSpecificOutput")
        given = output.get("additionalContext") if isinstance(output, dict) else None
        text = f"{given}\n\n{NOTICE}" if given else NOTICE
        if protocol.moment(payload) == "prompt" and len(text) <= protocol.context_limit and self._is_news(call):
            return hooks.addition(payload, text)
        return reply

    def around(self, methods: dict[str, Method], requests: AgentRequests) -> dict[str, Method]:
        """Return a bridge's methods, extended in the same way. The notice comes with the first tool's result."""

        def guard_check(params: Params) -> object:
            verdict, call = methods["guard.check"](params), requests.resolver.resolve(caller_of(params))
            attempt(lambda: self._record(call), self._on_error)
            if verdict == {"decision": "allow"} and self._is_news(call):
                return {"decision": "allow", "notice": NOTICE}
            return verdict

        def turn_end(params: Params) -> object:
            attempt(lambda: self._record(requests.resolver.resolve(caller_of(params))), self._on_error)
            return methods["session.turnEnd"](params)

        return methods | {"guard.check": guard_check, "session.turnEnd": turn_end}

    def _record(self, call: ResolvedCall) -> None:
        if call.is_guest or not (places := {place.real: place for place in call.stores.project}):
            return
        from engramory_desktop.service.history.recording import History

        history = History(self._folders, self._settings)
        probed(lambda real: attempt(lambda: history.record(places[real]), self._on_error), places, _RECORDING_SECONDS)

    def _is_news(self, call: ResolvedCall) -> bool:
        """Return True the first time for each of the user's own conversations."""
        session_id, folder = call.caller.session_id, os.path.join(self._folders.data, ASKED_FOLDER)
        if session_id is None or call.is_guest or call.is_paused:
            return False
        with contextlib.suppress(OSError):
            make_private_folder(folder)
            name = hashlib.sha256(ascii(session_id).encode()).hexdigest()
            os.close(os.open(os.path.join(folder, name), os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
            return True
        return False
