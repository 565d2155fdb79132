"""The running app's side of Dream: it observes after each turn, and consolidates projects that have gone idle."""

import contextlib
import os
import threading
import time
from collections.abc import Callable
from functools import partial

from engramory_desktop.db.database import UNUSABLE, unblob
from engramory_desktop.db.sessions import Sessions
from engramory_desktop.dream.projects import project_id
from engramory_desktop.dream.records import now_ms
from engramory_desktop.messages import UserError
from engramory_desktop.service.daemon.workers import Workers
from engramory_desktop.service.dream.runs import DreamRuns
from engramory_desktop.service.events import Events

REST_MS = 24 * 3_600_000
LEAST_CHANGES = 3
_MOST_AT_ONCE = 4
_RETRY_SECONDS = 600
_DUE = (
    "SELECT project FROM projects WHERE changes - changes_then >= ?1 AND iif(attempted ISNULL, (SELECT count(*) FROM"
    " records WHERE records.project = projects.project AND kind != 'lesson') >= ?1, abs(?2 - attempted) >= ?3)"
)


class DreamJobs:
    def __init__(self, dreaming: DreamRuns, sessions: Sessions, events: Events, on_change: Callable[[], None]) -> None:
        self.version = 0  # Counts up whenever the Dream page could show something else.
        self._dreaming, self._sessions, self._on_change = dreaming, sessions, on_change
        self._workers = Workers()  # Of its own: a model can take minutes.
        self._turns: dict[str, threading.Lock] = {}
        self._room = threading.Semaphore(_MOST_AT_ONCE)
        self._projects: dict[str, str] = {}  # By session.
        self._seen: object = None
        self._retried = -float("inf")
        self._data_version: object = None
        events.turn_ended.listen(self._observe_soon)
        events.dream_changed.listen(self._changed)

    def tick(self) -> None:
        if os.path.exists(self._dreaming.book.database.path):
            self._submit("tick", self._tick)

    def stop(self) -> None:
        self._dreaming.book.is_closed = True

    def _tick(self) -> None:
        dreaming, settings = self._dreaming, self._dreaming.controls.settings
        if (version := dreaming.book.value("PRAGMA data_version")) != self._data_version:  # A command has written.
            self._data_version = version
            self._changed()
        if self._seen is None:
            for record in reversed(self._sessions.recent(200)):
                if record.session.id not in dreaming.listening.heard:
                    dreaming.listening.note(record.session.id, active=record.active)
        if settings != self._seen or time.monotonic() - self._retried > _RETRY_SECONDS:
            self._seen, self._retried, self._projects = settings, time.monotonic(), {}
            dreaming.controls.follow()
            dreaming.listening.sweep()
            for session_id in dreaming.inbox.ripe():  # From while the app was closed, or Dream was paused.
                self._observe_soon(session_id)
        if settings.dream_idle_enabled and settings.providers:
            self._dream_where_idle()

    def _dream_where_idle(self) -> None:
        listening, due = self._dreaming.listening, self._due()
        now, idle, heard = time.time(), self._dreaming.controls.settings.idle_ms / 1000, listening.heard.copy()
        self._projects = {key: project for key, project in self._projects.copy().items() if key in heard}
        # Either way, or a conversation that was heard while the clock was ahead would wait for that time to come.
        for session_id in (key for key, one in heard.items() if due and abs(now - one.active) >= idle):
            if (project := self._projects.get(session_id)) is None:
                session = listening.session(session_id)
                project = self._projects[session_id] = project_id(session.cwd if session else None)
            if project in due:
                self._submit(f"session {session_id}", partial(self._in_turn, session_id, self._dream))

    def _due(self) -> set[str]:
        return {unblob(project) for (project,) in self._dreaming.book.rows(_DUE, LEAST_CHANGES, now_ms(), REST_MS)} - {
            ""
        }

    def _dream(self, session_id: str) -> None:
        dreaming, settings = self._dreaming, self._dreaming.controls.settings
        session = dreaming.listening.session(session_id)
        if any(dreaming.plans.get(plan_id)["sessionId"] == session_id for plan_id in dreaming.plans.running()):
            return
        project = dreaming.project_to_learn(session)
        has_model = session and settings.resolve(settings.dream_model, session.model)
        if has_model and project in self._due() and not dreaming.controls.is_paused():
            dreaming.run(project, session)
        else:
            self._projects[session_id] = ""  # Until its next turn.

    def _observe_soon(self, session_id: str) -> None:
        self._projects.pop(session_id, None)
        self._submit(f"observe {session_id}", partial(self._in_turn, session_id, self._dreaming.observe))

    def _in_turn(self, session_id: str, job: Callable[[str], None]) -> None:
        if os.path.exists(self._dreaming.book.database.path):
            session = self._dreaming.listening.session(session_id)
            with self._turns.setdefault(project_id(session.cwd if session else None), threading.Lock()), self._room:
                job(session_id)

    def _submit(self, key: str, job: Callable[[], None]) -> None:
        def harmlessly() -> None:
            with contextlib.suppress(UserError, *UNUSABLE):  # The Dream page shows it, as a run or as a failed save.
                job()

        self._workers.submit(key, harmlessly)

    def _changed(self) -> None:
        self.version += 1
        self._on_change()
