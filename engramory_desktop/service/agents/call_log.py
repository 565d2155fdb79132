"""Keeps a record of agents' calls: who called from where, what was denied, and which writes are about to happen.

If a record cannot be written, that is logged and the agent still gets its answer.
"""

import contextlib
import os
import time
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from engramory_desktop.files.paths import resolve
from engramory_desktop.files.reading import read_head
from engramory_desktop.files.shares import is_unknown_share
from engramory_desktop.service.agents.calls import Caller, Decision
from engramory_desktop.service.agents.databases import AgentDatabases
from engramory_desktop.service.agents.resolving import ResolvedCall
from engramory_desktop.service.events import Events
from engramory_desktop.service.history.authors import announce

if TYPE_CHECKING:
    from engramory_desktop.db.sessions import Session

T = TypeVar("T")
# Takes a key and a job. Of several waiting jobs with the same key, only one runs.
RunLater = Callable[[str, Callable[[], None]], None]
_MOST_CALLERS = 1000
_REPEAT_SECONDS = 30  # A host that calls again from the same folder within this time is not recorded again.


def run_now(key: str, job: Callable[[], None]) -> None:
    job()


def attempt(job: Callable[[], T], on_error: Callable[[], None]) -> T | None:
    """Run the job. If it fails, report that and return None."""
    try:
        return job()
    except Exception:
        on_error()
        return None


class CallLog:
    """Writes the records of calls. `run_later` decides whether that happens at once or in the background."""

    def __init__(
        self,
        data_folder: str,
        databases: AgentDatabases,
        events: Events,
        run_later: RunLater,
        on_error: Callable[[], None],
    ) -> None:
        self._data_folder = data_folder
        self._databases = databases
        self._events = events
        self._run_later = run_later
        self._on_error = on_error
        self._recorded: dict[tuple[str, str | None], float] = {}

    def add_call(self, caller: Caller) -> None:
        """Record that this host has called, and from which folder."""
        key, now = (caller.host, caller.cwd), time.monotonic()
        if key not in self._recorded or now - self._recorded[key] >= _REPEAT_SECONDS:
            if len(self._recorded) >= _MOST_CALLERS:
                self._recorded.clear()
            self._recorded[key] = now
            self._record_later(f"call {key}", partial(self._write_call, caller))

    def add_decision(self, call: ResolvedCall, decision: Decision) -> None:
        """Record a denial for the Agents page, or an allowed write so that history can name its author."""
        if decision.reason:
            attempt(partial(self._write_denial, call.caller, decision), self._on_error)
        elif decision.notes and call.settings.history_enabled:
            attempt(partial(announce, self._data_folder, call.caller.host, decision.notes), self._on_error)
        self._events.guard_decided.emit(decision)

    def add_turn_end(self, session: "Session") -> None:
        self._record_later(f"turn {session.id}", lambda: self._databases.sessions().end_turn(session))

    def _record_later(self, key: str, write: Callable[[], None]) -> None:
        def job() -> None:
            attempt(write, self._on_error)
            self._events.call_recorded.emit()

        self._run_later(key, job)

    def _write_call(self, caller: Caller) -> None:
        """Write a call to the database, unless the same caller was just recorded.

        A hook process lives for only one call, so a small file tells it whom the previous process recorded.
        """
        path, who = os.path.join(self._data_folder, "last-caller"), ascii((caller.host, caller.cwd)).encode()
        with contextlib.suppress(OSError):
            last, info = read_head(path, len(who) + 1)
            if last == who and abs(time.time() - info.st_mtime) < _REPEAT_SECONDS:
                return
        records = self._databases.records()
        records.add_call(caller.host)
        project = resolve(caller.cwd) if caller.cwd and not is_unknown_share(caller.cwd) else None
        if project and project not in records.projects():
            records.add_project(project)
        with open(path, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.write(who)

    def _write_denial(self, caller: Caller, decision: Decision) -> None:
        from engramory_desktop.db.agents import Denial

        first_sentence = (decision.reason or "").partition("\n")[0].partition(". ")[0].removesuffix(".") + "."
        denial = Denial(time.time(), caller.host, first_sentence, decision.path, decision.exemptible)
        self._databases.records().add_denial(denial)
