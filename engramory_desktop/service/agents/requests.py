"""Everything that an agent can ask, with the record of it. The same in the running app and in the hook on its own."""

import contextlib
import os
import time
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, Any, TypeVar

from engramory_desktop.files.reading import read_head
from engramory_desktop.hosts.memory_tools import READING, SERVER, own_tool
from engramory_desktop.messages import Refusal
from engramory_desktop.service.agents.calls import Caller, Decision
from engramory_desktop.service.agents.guard_check import READER_REFUSAL, GuardCheck
from engramory_desktop.service.history.authors import announce
from engramory_desktop.settings.file import SettingsFile
from engramory_desktop.settings.folders import AppFolders, host_homes
from engramory_desktop.settings.schema import Settings, with_overrides

if TYPE_CHECKING:
    from engramory_desktop.db.agents import AgentRecords
    from engramory_desktop.db.sessions import Session, Sessions
    from engramory_desktop.service.agents.context import Memory
    from engramory_desktop.service.agents.conversations import Conversations
    from engramory_desktop.service.agents.databases import AgentDatabases
    from engramory_desktop.service.agents.dsh_profiles import LinkedProfiles
    from engramory_desktop.service.dream.intake import DreamIntake

T = TypeVar("T")
_REMEMBERED = 1000
_MEET_SECONDS = 30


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
        self.gate = GuardCheck(folders, settings, environ, known_stores, on_error, self.is_guest)
        self.system_language: str | None = None  # The tray app knows it better than the environment does.
        # The running app replaces these three: it records in the background, and acts on what it sees.
        self.later: Callable[[str, Callable[[], None]], None] = lambda _, job: job()
        self.on_decision: Callable[[Decision], None] = lambda _: None
        self.on_message: Callable[[], None] = lambda: None
        self._folders = folders
        self._settings = settings
        self._environ = environ
        self._homes = host_homes(environ)
        self._on_error = on_error
        self._made: dict[str, Any] = {}  # Of two threads that make the same part, both get the first.
        self._met: dict[tuple[str, str | None], float] = {}

    @cached_property
    def links(self) -> "LinkedProfiles":
        from engramory_desktop.service.agents.dsh_profiles import LinkedProfiles

        return LinkedProfiles(self._settings, self.records, self._homes.dsh, self._folders.locks)

    @cached_property
    def register(self) -> "AgentDatabases":
        from engramory_desktop.service.agents.databases import AgentDatabases

        made: AgentDatabases = self._made.setdefault("register", AgentDatabases(self._folders.data, self._on_error))
        return made

    @cached_property
    def listening(self) -> "DreamIntake":
        from engramory_desktop.service.dream.intake import DreamIntake

        new = DreamIntake(self._folders.data, self.sessions, self.settings, self.is_guest, self._on_error)
        made: DreamIntake = self._made.setdefault("listening", new)
        return made

    @property
    def records(self) -> "AgentRecords":
        return self.register.records

    @property
    def sessions(self) -> "Sessions":
        return self.register.sessions

    @property
    def conversations(self) -> "Conversations":
        return self.register.conversations

    def settings(self) -> Settings:
        """Those in force, after following a linked dsh profile into social mode."""
        if self._settings.current().linked_profiles:
            self.links.keep_in_step()
        return self._settings.current()

    def is_guest(self, caller: Caller, settings: Settings) -> bool:
        return settings.social and not self.conversations.is_owners(caller, settings.owner_hosts)

    def check(self, caller: Caller, tool: object, arguments: object) -> Decision:
        self.meet(caller)
        settings = self.settings()
        decision = self.gate.check(caller, tool, arguments)
        if not decision.reason and (own := own_tool(tool)):
            decision = self._announce(caller, own, arguments, SERVER in str(tool)) or decision
        if decision.reason:
            self._try(partial(self.register.add_denial, caller, decision))
        elif decision.notes and settings.history_enabled:
            self._try(partial(announce, self._folders.data, caller.host, decision.notes))
        self.on_decision(decision)
        return decision

    def context(self, caller: Caller, others: Sequence[tuple[str, str]] = ()) -> tuple[str, bool]:
        """The text for the agent, and whether the host must pass it on."""
        self.meet(caller)
        memory = self.memory(caller)
        text = memory.phrases.closed if self.is_guest(caller, memory.settings) else memory.context(others)
        return text, memory.settings.companion

    def recall(self, caller: Caller, text: str, without: Collection[str] = ()) -> tuple[str, list[str]]:
        """Dream's block for this message, and the keys of its records."""
        if not text or self.is_guest(caller, self.settings()):
            return "", []
        return self.listening.block(caller, text, "zh" if self.memory(caller).phrases.suffix else "en", without)

    def skill(self, caller: Caller, others: Sequence[tuple[str, str]] = ()) -> dict[str, str] | None:
        from engramory_desktop.recall.skill import NAME

        if any(NAME in name.lower() and name != NAME for name, _ in others):
            return None
        memory = self.memory(caller)
        content = memory.skill()
        return {"name": NAME, "description": memory.phrases.description, "content": content} if content else None

    def memory(self, caller: Caller) -> "Memory":
        from engramory_desktop.recall.phrases import PHRASES
        from engramory_desktop.service.agents.context import Memory
        from engramory_desktop.service.language import language, system_language

        settings, homes = with_overrides(self.settings(), caller.env), host_homes(caller.env, self._homes)
        spoken = language(settings, homes, self.system_language or system_language(self._environ))
        return Memory(caller, settings, homes, PHRASES[spoken])

    def deliver(self, caller: Caller, *, part: int, limit: int, starts: bool, prompt: str = "") -> str:
        """What one hook adds to the conversation. `starts` says that it holds no memory yet, or no longer."""
        from engramory_desktop.audience.standing import UNKNOWN
        from engramory_desktop.recall import delivery

        self.meet(caller)
        memory, session_id, now = self.memory(caller), caller.session_id, time.time()
        offer = memory.offer(self.is_guest(caller, memory.settings))
        if starts and offer.closed and session_id and self.conversations.standing(session_id, ()) == UNKNOWN:
            self.forget_delivery(session_id)
            return ""  # The first prompt decides, and an owner's agent should not first be told the opposite.

        recalled = cache(partial(self.recall, caller, prompt))

        def step(state: delivery.State) -> tuple[delivery.State, str]:
            state, text = delivery.take(delivery.restart(state, part, now) if starts else state, offer, limit)
            return delivery.with_recall(state, text, *recalled(frozenset(state.get("recalled", ()))), limit)

        if session_id and (text := self._try(partial(self.sessions.deliver, session_id, step))) is not None:
            return text
        if not starts:
            return ""
        state, first = delivery.take({}, offer, limit)  # With no record, each hook works out its own part.
        return "".join([first, *state["queue"]][part - 1 : part])

    def overflow_notice(self, caller: Caller) -> str:
        """After a shell command, which the guard cannot judge. Each crossing of the cap is told once."""
        memory = self.memory(caller)
        if caller.session_id is None or self.is_guest(caller, memory.settings):
            return ""
        over = memory.overflows()

        def step(state: dict[str, Any]) -> tuple[dict[str, Any], str]:
            told = state.get("over", [])
            news = "\n".join(text for index, text in over.items() if index not in told)
            return state if told == [*over] else {**state, "over": [*over]}, news

        return self._try(partial(self.sessions.deliver, caller.session_id, step)) or ""

    def forget_delivery(self, session_id: str) -> None:
        self._try(lambda: self.sessions.deliver(session_id, lambda _: ({}, "")))

    def end_turn(self, session: "Session", *, was_machines: bool = False) -> None:
        self.listening.end_turn(session.id, was_machines=was_machines)
        self.later(f"turn {session.id}", partial(self._try, partial(self.sessions.end_turn, session)))

    def meet(self, caller: Caller) -> None:
        """Note that this host has called, and from where."""
        key, now = (caller.host, caller.cwd), time.monotonic()
        if key not in self._met or now - self._met[key] >= _MEET_SECONDS:
            if len(self._met) >= _REMEMBERED:
                self._met.clear()
            self._met[key] = now
            self.later(f"meet {key}", partial(self._try, partial(self._record_call, caller)))

    def refusal(self, caller: Caller, *, writes: bool) -> Refusal | None:
        """Of the app's own tools and records."""
        settings = self.settings()
        if self.is_guest(caller, settings):
            return Refusal("CLOSED", self.memory(caller).phrases.closed)
        return Refusal("READER", READER_REFUSAL) if writes and caller.host in settings.reader_hosts else None

    def _announce(self, caller: Caller, tool: str, arguments: object, is_surely_ours: bool) -> Decision | None:
        from engramory_desktop.service.agents.mcp_callers import McpCallers

        word, refusal = McpCallers(self._folders.data), self.refusal(caller, writes=tool not in READING)
        if refusal and refusal.code == "CLOSED":
            self._try(partial(word.withdraw, tool, arguments))
        elif not (refusal and is_surely_ours):
            self._try(partial(word.leave, caller, tool, arguments))
        return Decision(str(refusal)) if refusal and is_surely_ours else None

    def _record_call(self, caller: Caller) -> None:
        """A file holds the latest caller that was recorded, for a process that lives for one call."""
        path, who = os.path.join(self._folders.data, "last-caller"), ascii(caller[:2]).encode()
        with contextlib.suppress(OSError):
            last, info = read_head(path, len(who) + 1)
            if last == who and abs(time.time() - info.st_mtime) < _MEET_SECONDS:
                return
        self.register.add_call(caller)
        with open(path, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.write(who)

    def _try(self, job: Callable[[], T]) -> T | None:
        """A record that cannot be written never costs an agent its answer."""
        try:
            return job()
        except Exception:
            self._on_error()
            return None
