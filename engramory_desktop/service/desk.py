"""Everything that an agent can ask, with the record of it. The same in the running app and in the hook on its own."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

from engramory_desktop.audience.guest import CLOSED_NOTE
from engramory_desktop.db.agents import CALL_PRECISION_SECONDS, AgentRecords, Denial
from engramory_desktop.db.database import UNUSABLE
from engramory_desktop.db.sessions import Session, Sessions
from engramory_desktop.files.paths import is_network, resolve
from engramory_desktop.service.calls import Caller, Decision
from engramory_desktop.service.gate import Gate
from engramory_desktop.settings.file import SettingsFile
from engramory_desktop.settings.folders import AppFolders, HostHomes, host_homes
from engramory_desktop.settings.schema import Settings, with_overrides

_REMEMBERED = 1000


class Desk:
    def __init__(
        self,
        folders: AppFolders,
        settings: SettingsFile,
        environ: Mapping[str, str],
        known_stores: Callable[[], Iterable[str]],
        on_error: Callable[[], None],
    ) -> None:
        """`known_stores` gives the folders of all stores found so far; `on_error` logs the exception in flight."""
        self.gate = Gate(folders, settings, environ, known_stores, on_error)
        self.records = AgentRecords(folders.data)
        self.sessions = Sessions(self.records.database)
        # The running app replaces these two: it records in the background, and acts on what it sees.
        self.later: Callable[[str, Callable[[], None]], None] = lambda _, job: job()
        self.on_decision: Callable[[Decision], None] = lambda _: None
        self._settings = settings
        self._homes = host_homes(environ)
        self._on_error = on_error
        self._met: dict[tuple[str, str | None], float] = {}

    def is_social(self) -> bool:
        return self._settings.current().social

    def check(self, caller: Caller, tool: object, arguments: object) -> Decision:
        self.meet(caller)
        decision = self.gate.check(caller, tool, arguments)
        if decision.reason:
            summary = decision.reason.partition("\n")[0].partition(". ")[0].removesuffix(".") + "."
            denial = Denial(time.time(), caller.host, summary, decision.path, decision.exemptible)
            self._try(partial(self.records.add_denial, denial))
        self.on_decision(decision)
        return decision

    def context(self, caller: Caller, others: Sequence[tuple[str, str]] = ()) -> tuple[str, bool]:
        """The text for the agent, and whether the host must pass it on."""
        self.meet(caller)
        settings = self._settings.current()
        return (CLOSED_NOTE if settings.social else self.owner_context(caller, others)), settings.companion

    def owner_context(self, caller: Caller, others: Sequence[tuple[str, str]] = ()) -> str:
        from engramory_desktop.recall.context import render
        from engramory_desktop.service import memory

        return render(memory.without_given(memory.owner_sections(caller, *self._view_of(caller)), others))

    def skill(self, caller: Caller, others: Sequence[tuple[str, str]] = ()) -> dict[str, str] | None:
        from engramory_desktop.recall import skill
        from engramory_desktop.service import memory

        if any(skill.NAME in name.lower() and name != skill.NAME for name, _ in others):
            return None
        content = memory.skill_for(caller, *self._view_of(caller))
        return {"name": skill.NAME, "description": skill.DESCRIPTION, "content": content} if content else None

    def deliver(self, caller: Caller, session_id: str | None, *, part: int, limit: int, starts: bool) -> str:
        """What one hook adds to the conversation. `starts` says that it holds no memory yet, or no longer."""
        from engramory_desktop.recall import delivery
        from engramory_desktop.service import memory

        self.meet(caller)
        offer, now = memory.offer_for(caller, *self._view_of(caller)), time.time()

        def step(state: delivery.State) -> tuple[delivery.State, str]:
            return delivery.take(delivery.restart(state, part, now) if starts else state, offer, limit)

        if session_id:
            try:
                return self.sessions.deliver(session_id, step)
            except UNUSABLE:
                self._on_error()
        if not starts:
            return ""
        state, first = delivery.take({}, offer, limit)  # With no record, each hook works out its own part.
        return "".join([first, *state["queue"]][part - 1 : part])

    def forget_delivery(self, session_id: str) -> None:
        self._try(lambda: self.sessions.deliver(session_id, lambda _: ({}, "")))

    def end_turn(self, session: Session) -> None:
        self.later(f"turn {session.id}", partial(self._try, partial(self.sessions.end_turn, session)))

    def meet(self, caller: Caller) -> None:
        """Note that this host has called, and from where."""
        key, now = (caller.host, caller.cwd), time.monotonic()
        if key not in self._met or now - self._met[key] >= CALL_PRECISION_SECONDS:
            if len(self._met) >= _REMEMBERED:
                self._met.clear()
            self._met[key] = now
            self.later(f"meet {key}", partial(self._try, partial(self._record_call, caller)))

    def _record_call(self, caller: Caller) -> None:
        self.records.add_call(caller.host)
        if (
            caller.cwd
            and not is_network(caller.cwd)
            and (project := resolve(caller.cwd)) not in self.records.projects()
        ):
            self.records.add_project(project)

    def _view_of(self, caller: Caller) -> tuple[Settings, HostHomes]:
        return with_overrides(self._settings.current(), caller.env), host_homes(caller.env, self._homes)

    def _try(self, record: Callable[[], object]) -> None:
        """A record that cannot be written never costs an agent its answer."""
        try:
            record()
        except UNUSABLE:
            self._on_error()
