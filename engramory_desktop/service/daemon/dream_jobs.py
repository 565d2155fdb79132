"""Starts Dream's background jobs in the running app: observing after each turn, and merging in idle projects."""

import contextlib
import os
import threading
import time
from collections.abc import Callable
from functools import partial

from engramory_desktop.db.database import UNUSABLE, unblob
from engramory_desktop.db.sessions import Sessions
from engramory_desktop.dream.records import now_ms
from engramory_desktop.messages import UserError
from engramory_desktop.service.daemon.workers import Workers
from engramory_desktop.service.dream.runs import DreamRuns
from engramory_desktop.service.events import Events

REST_MS = 24 * 3_600_000
LEAST_CHANGES = 3
_MOST_AT_ONCE = 4
_RETRY_SECONDS = 600
# The paths of the projects that are due for merging. The counts of all the paths that one project owns are added up.
_DUE = """
WITH counts AS (
    SELECT projects.project AS path, coalesce(owners.project, projects.project) AS owner,
        changes, changes_then, attempted
    FROM projects LEFT JOIN owners ON owners.path = projects.project
), due AS (
    SELECT owner FROM counts GROUP BY owner HAVING sum(changes - changes_then) >= ?1 AND iif(
        max(attempted) ISNULL,
        sum((SELECT count(*) FROM records WHERE records.project = counts.path AND kind != 'lesson')) >= ?1,
        abs(?2 - max(attempted)) >= ?3
    )
)
SELECT path FROM counts WHERE owner IN due UNION SELECT path FROM owners WHERE project IN due
"""


class DreamJobs:
    """Starts Dream's background work at the right moments."""

    def __init__(self, runs: DreamRuns, sessions: Sessions, events: Events, on_change: Callable[[], None]) -> None:
        self.version = 0  # Counts up whenever the Dream page could show something else.
        self._runs, self._sessions, self._on_change = runs, sessions, on_change
        self._workers = Workers()  # Dream has its own, because a model can take minutes.
        self._turns: dict[str, threading.Lock] = {}
        self._room = threading.Semaphore(_MOST_AT_ONCE)
        self._projects: dict[str, str] = {}  # The path of each idle conversation's project.
        self._seen: object = None
        self._retried = -float("inf")
        self._data_version: object = None
        events.turn_ended.listen(self._observe_soon)
        events.dream_changed.listen(self._changed)

    def tick(self) -> None:
        """Start whatever work is due. The running app calls this every few seconds."""
        if os.path.exists(self._runs.storage.database.path):
            self._submit("tick", self._tick)

    def stop(self) -> None:
        self._runs.storage.is_closed = True

    def _tick(self) -> None:
        runs, settings = self._runs, self._runs.controls.settings
        if (version := runs.storage.value("PRAGMA data_version")) != self._data_version:  # Another process wrote.
            self._data_version = version
            self._submit("adopt", runs.projects.adopt_all)  # It may have been an older release.
            self._changed()
        if self._seen is None:
            for record in reversed(self._sessions.recent(200)):
                if record.session.id not in runs.intake.heard:
                    runs.intake.note(record.session.id, active=record.active)
        if settings != self._seen or time.monotonic() - self._retried > _RETRY_SECONDS:
            self._seen, self._retried, self._projects = settings, time.monotonic(), {}
            self._submit("adopt", runs.projects.adopt_all)
            runs.controls.follow()
            runs.intake.sweep()
            for session_id in runs.inbox.ripe():  # They came while the app was closed or at its limit.
                self._observe_soon(session_id)
        if runs.retries.is_any_due() and not runs.controls.is_paused():
            self._retry()
        if settings.dream_idle_enabled and settings.providers:
            self._dream_where_idle()

    def _retry(self) -> None:
        """Observe the messages that were held back because the model could not answer."""
        held_back = self._runs.inbox.ripe()
        for session_id in held_back:
            self._observe_soon(session_id)
        if not held_back:
            self._runs.retries.clear()

    def _dream_where_idle(self) -> None:
        """Start a run for each idle conversation whose project is due."""
        intake, due = self._runs.intake, self._due()
        now, idle, heard = time.time(), self._runs.controls.settings.idle_ms / 1000, intake.heard.copy()
        self._projects = {key: project for key, project in self._projects.copy().items() if key in heard}
        # A time in the future counts too, or a conversation heard while the clock was ahead would wait for it.
        for session_id in (key for key, one in heard.items() if due and abs(now - one.active) >= idle):
            if (project := self._projects.get(session_id)) is None:
                project = self._projects[session_id] = intake.path_of(intake.session(session_id))
            if project in due:
                self._submit(f"session {session_id}", partial(self._in_turn, session_id, self._dream))

    def _due(self) -> set[str]:
        """Return the projects that have enough changes to consolidate, and have rested since the last attempt."""
        rows = self._runs.storage.rows(_DUE, LEAST_CHANGES, now_ms(), REST_MS)
        return {unblob(path) for (path,) in rows if path}

    def _dream(self, session_id: str) -> None:
        runs, settings = self._runs, self._runs.controls.settings
        session = runs.intake.session(session_id)
        if any(runs.plans.get(plan_id)["sessionId"] == session_id for plan_id in runs.plans.running()):
            return
        project = runs.project_to_learn(session)
        model = session and settings.resolve(settings.dream_model, session.model)
        if model and runs.retries.may_ask(model) and project in self._due() and not runs.controls.is_paused():
            runs.run(project, session)
        else:
            self._projects[session_id] = ""  # Skip this session until its next turn.

    def _observe_soon(self, session_id: str) -> None:
        self._projects.pop(session_id, None)
        self._submit(f"observe {session_id}", partial(self._in_turn, session_id, self._runs.observe))

    def _in_turn(self, session_id: str, job: Callable[[str], None]) -> None:
        """Run a job once no other job of the conversation's project is running."""
        if os.path.exists(self._runs.storage.database.path):
            path = self._runs.intake.path_of(self._runs.intake.session(session_id))
            with self._turns.setdefault(self._runs.storage.owner(path) or path, threading.Lock()), self._room:
                job(session_id)

    def _submit(self, key: str, job: Callable[[], None]) -> None:
        def harmlessly() -> None:
            # The Dream page shows the failure, as a run or a failed save.
            with contextlib.suppress(UserError, *UNUSABLE):
                job()

        self._workers.submit(key, harmlessly)

    def _changed(self) -> None:
        self.version += 1
        self._on_change()
