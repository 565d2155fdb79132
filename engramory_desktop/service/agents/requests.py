"""Puts together the parts that answer an agent. Both the running app and a hook on its own use this module."""

from collections.abc import Callable, Collection, Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING

from engramory_desktop.hosts.instruction_names import is_named_as_instructions
from engramory_desktop.hosts.memory_tools import READING, SERVER, own_tool
from engramory_desktop.hosts.registry import host_homes
from engramory_desktop.service import language
from engramory_desktop.service.agents.call_log import CallLog, RunLater, attempt, run_now
from engramory_desktop.service.agents.calls import Caller, Decision
from engramory_desktop.service.agents.databases import AgentDatabases
from engramory_desktop.service.agents.guard_check import GuardCheck
from engramory_desktop.service.agents.lazy import Lazy
from engramory_desktop.service.agents.resolving import CallResolver, ResolvedCall
from engramory_desktop.service.events import Events
from engramory_desktop.settings.file import SettingsFile
from engramory_desktop.settings.folders import AppFolders

if TYPE_CHECKING:
    from engramory_desktop.db.sessions import Session
    from engramory_desktop.service.agents.hook_delivery import HookDelivery
    from engramory_desktop.service.dream.intake import DreamIntake
    from engramory_desktop.service.instructions import Instructions
    from engramory_desktop.service.recalling.notes import NoteRecall
    from engramory_desktop.service.recalling.uses import UseLog


class AgentRequests:
    """The entry point for agents' calls. It holds the resolver, the guard, delivery and the log of calls."""

    def __init__(
        self,
        folders: AppFolders,
        settings: SettingsFile,
        environ: Mapping[str, str],
        known_stores: Callable[[], Iterable[str]],
        on_error: Callable[[], None],
        *,
        run_later: RunLater = run_now,
        is_watched: bool = False,
        system_language: Callable[[], str] | None = None,
    ) -> None:
        """Build the parts. `known_stores` returns the folders of all stores, and `on_error` logs the
        current exception. `is_watched` says that this process is the running app, which watches the stores.
        """

        def delivery() -> "HookDelivery":
            from engramory_desktop.service.agents.hook_delivery import HookDelivery

            return HookDelivery(self.databases, on_error)

        def intake() -> "DreamIntake":
            from engramory_desktop.service.dream.intake import DreamIntake

            return DreamIntake(folders.data, self.databases, self.resolver, self.events, on_error)

        def instructions() -> "Instructions":
            from engramory_desktop.service.history.recording import History
            from engramory_desktop.service.instructions import Instructions

            return Instructions(homes, environ, History(folders, settings))

        def uses() -> "UseLog":
            from engramory_desktop.service.recalling.uses import UseLog

            return UseLog(self.databases, run_later, on_error)

        def note_recall() -> "NoteRecall":
            from engramory_desktop.service.recalling.notes import NoteRecall

            return NoteRecall(folders.data, self.uses, is_watched, on_error)

        homes = host_homes(environ)
        self.events = Events()
        self.system_language = system_language or partial(language.system_language, environ)
        self.databases = AgentDatabases(folders, settings, homes, on_error)
        self.resolver = CallResolver(
            settings, homes, self.databases, self.system_language, on_error, self.events.memory_given.emit
        )
        self.guard = GuardCheck(folders, known_stores, on_error)
        self.delivery = Lazy(delivery)
        self.intake = Lazy(intake)
        self.uses = Lazy(uses)
        self._note_recall = Lazy(note_recall)
        self._instructions = Lazy(instructions)
        self._log = CallLog(folders.data, self.databases, self.events, run_later, on_error)
        self._data_folder = folders.data
        self._on_error = on_error

    def begin(self, caller: Caller) -> ResolvedCall:
        """Record that an agent has called, and resolve its call."""
        call = self.resolver.resolve(caller)
        if not call.is_background_agent:
            self._log.add_call(caller)
            if caller.cwd:
                self.events.agent_called.emit(caller.cwd)
        return call

    def check(self, call: ResolvedCall, tool: object, arguments: object) -> Decision:
        """Decide whether a tool call may run, and record the decision."""
        decision = self.guard.check(call, tool, arguments)
        if not decision.reason and (memory_tool := own_tool(tool)):
            decision = self._check_memory_tool(call, memory_tool, arguments, SERVER in str(tool)) or decision
        if not decision.reason and call.settings.history_enabled and any(map(is_named_as_instructions, decision.notes)):
            attempt(lambda: self._instructions().keep_versions(decision.notes, call.caller.cwd), self._on_error)
        self._log.add_decision(call, decision)
        return decision

    def recall(self, call: ResolvedCall, message: str, without: Collection[str]) -> tuple[str, list[str]]:
        """Return Dream's records and the unloaded notes that bear on a message, as one text, and their keys.

        `without` holds the keys of what the conversation has been given already.
        """
        if not message:
            return "", []
        records, record_keys = self.intake().recall(call, message, without)
        notes, note_keys = self._note_recall().recall(call, message, without)
        return "\n\n".join(filter(None, [records, notes])), record_keys + note_keys

    def end_turn(self, session: "Session", *, was_machines: bool = False) -> None:
        """Record that a turn has ended. `was_machines` says that its prompt came from the host and not
        from a person.
        """
        self.intake().end_turn(session.id, was_machines=was_machines)
        self._log.add_turn_end(session)

    def _check_memory_tool(
        self, call: ResolvedCall, tool: str, arguments: object, is_surely_ours: bool
    ) -> Decision | None:
        """Refuse a call of our own tools that may not be made, or tell the MCP server who is about to make it."""
        from engramory_desktop.service.tools.mcp_callers import McpCallers

        callers, refusal = McpCallers(self._data_folder), call.refusal(writes=tool not in READING)
        denial = Decision(str(refusal)) if refusal and is_surely_ours else None
        if refusal and refusal.code == "CLOSED":
            attempt(partial(callers.withdraw, tool, arguments), self._on_error)
        elif denial is None:
            pin = None
            if refusal is None and tool in ("memory_save", "memory_read", "memory_forget"):
                from engramory_desktop.service.upgrading.first_mcp_server import index_to_pin

                pin = attempt(partial(index_to_pin, call, tool, arguments), self._on_error)
            attempt(partial(callers.leave, call.caller, tool, arguments, pin), self._on_error)
        return denial
