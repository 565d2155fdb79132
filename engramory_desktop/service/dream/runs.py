"""Runs Dream's two jobs that need a model: observing messages, and merging records.

No lock and no transaction is held while a model works. So each job checks afterwards that what it started from has not
changed, and sets the answer aside if it has.
"""

import contextlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from engramory_desktop.db.database import blob
from engramory_desktop.db.sessions import Session
from engramory_desktop.dream import consolidation, observation
from engramory_desktop.dream.inbox import Said, advance
from engramory_desktop.dream.ledger import Ledger
from engramory_desktop.dream.model.asking import Question
from engramory_desktop.dream.model.replies import listed_in
from engramory_desktop.dream.outcomes import ModelError, describe, note_run
from engramory_desktop.dream.plans import Plan, Plans
from engramory_desktop.dream.records import Record, now_ms
from engramory_desktop.dream.retries import Retries
from engramory_desktop.dream.storage import ensure_room
from engramory_desktop.messages import Refusal
from engramory_desktop.service.dream.controls import Controls, Model
from engramory_desktop.service.dream.intake import DreamIntake
from engramory_desktop.settings.file import SettingsFile

_SPARE_SECONDS = 60


class DreamRuns:
    def __init__(self, intake: DreamIntake, settings: SettingsFile, environ: Mapping[str, str]) -> None:
        self.intake, self.settings = intake, settings
        self.storage, self.inbox, self.projects = intake.storage, intake.inbox, intake.projects
        self.ledger = Ledger(self.storage)
        self.plans = Plans(self.ledger)
        self.retries = Retries(self.storage)
        self.controls = Controls(self.storage, settings, environ)

    def project_to_learn(self, session: Session | None) -> str:
        """Return the path of the conversation's project or character. It is empty if Dream may not learn there."""
        if session is None or session.parent:
            return ""
        call = self.intake.resolve(session)
        if not call.settings.dream.dream_idle_enabled or call.is_guest:
            return ""
        path, is_paused = self.intake.workplace(call, session)
        return "" if is_paused else path

    def observe(self, session_id: str) -> None:
        """Show the model a conversation's waiting messages, and store the records that they back.

        Run only one at a time for a project, because each would discard the other's result.
        """
        while self._observe_batch(session_id):
            pass
        if self.retries.is_holding() and not self.inbox.ripe():
            self.retries.clear()

    def _observe_batch(self, session_id: str) -> bool:
        """Observe as many waiting messages as one question holds, and say whether that was done."""
        session, settings, is_cancelled = self.intake.session(session_id), self.controls.settings, self.controls.watch()
        project, cursor = self.project_to_learn(session), self.inbox.cursor(session_id)
        model = session and settings.resolve(settings.observe_model, session.model)
        if not (project and model) or (cursor is None and self.inbox.is_full(settings.max_sessions)):
            self.inbox.drop(session_id)
            return False
        self.intake.screen(session_id, project)
        waiting = self.inbox.waiting(session_id)
        # Of a conversation that is new to Dream only the latest message is read, unless the others were held back.
        is_new = cursor is None and not self.retries.is_holding()
        messages = observation.next_batch(waiting[-1:] if is_new else waiting)
        if not messages or not self.retries.may_ask(model):
            return False
        owner = self.storage.owner(project)
        changes, found, outcome = self.storage.changes(project), list[Record](), ("", "")
        if not all(observation.is_acknowledgement(said.text) for said in messages):
            question = Question(
                observation.INSTRUCTIONS, observation.question(self.storage, project, messages), observation.TOKENS
            )
            try:
                found, outcome = _read(self.controls.ask(model, question, is_cancelled), messages, session_id)
            except ModelError as error:
                if error.outcome in ("limit", "cancelled"):
                    return False
                if error.is_worth_retrying:
                    self._hold_back(session_id, messages[0], model, error)
                    note_run(self.storage, "observe", project, error.outcome, error.detail)
                    return False
                outcome = error.outcome, error.detail
            self.retries.end_wait(model)
        if project != self.project_to_learn(session) or owner != self.storage.owner(project):
            self.inbox.drop(session_id)
            return False
        self.intake.screen(session_id, project)
        with self.storage.writing() as db:
            is_same = {*messages} <= {*self.inbox.waiting(session_id)}
            if is_cancelled() or not is_same or (cursor is None and self.inbox.is_full(settings.max_sessions)):
                return False
            times = self.inbox.times(session_id)
            advance(db, session_id, messages[-1].seq)
            if found and self.storage.changes(project) != changes:
                found, outcome = [], ("changed", "")
            try:
                ensure_room(db, len(found))
            except Refusal as refusal:
                found, outcome = [], ("failed", str(refusal))
            for record in found:
                said_at = max(times[quote["seq"]] for quote in record["evidence"])
                observation.keep(self.storage, db, project, record, said_at)
        if outcome[0]:
            note_run(self.storage, "observe", project, *outcome)
        self.storage.settle()
        return messages[-1] != waiting[-1]

    def _hold_back(self, session_id: str, first: Said, model: Model, error: ModelError) -> None:
        """Keep a conversation's messages, from the first that was sent, for a later try."""
        self.retries.note_failure(model, error.retry_after)
        with self.storage.writing() as db:
            advance(db, session_id, first.seq - 1)

    def preview(self, project: str, session: Session | None = None) -> Plan:
        """Ask the model for a plan, and leave it open."""
        plan, outcome = self._propose(project, session)
        note_run(self.storage, "dream", project, *outcome)
        return plan

    def run(self, project: str, session: Session | None = None) -> Plan:
        """Ask the model for a plan and apply it. However that ends, it counts as the project's latest attempt."""
        try:
            plan, outcome = self._propose(project, session)
            if plan["status"] == "preview":
                try:
                    plan = self.plans.apply(plan["id"], plan["revision"])
                except Refusal as refusal:
                    if refusal.code != "SAVE_FAILED":
                        note_run(self.storage, "dream", project, "failed", refusal)
                    raise
                outcome = ("merged", outcome[1]) if plan["proposals"] else outcome
            note_run(self.storage, "dream", project, *outcome)
            return plan
        finally:
            with contextlib.suppress(Refusal), self.storage.writing() as db:
                db.execute("INSERT OR IGNORE INTO projects (project) VALUES (?)", (blob(project),))
                db.execute(
                    f"UPDATE projects SET attempted = ?, changes_then = changes WHERE {self.storage.own(project)}",
                    (now_ms(),),
                )

    def _propose(self, project: str, session: Session | None) -> tuple[Plan, tuple[str, str]]:
        """Return a new plan with the model's proposals, and the outcome and detail for the list of runs."""
        settings, is_stopped = self.controls.settings, self.controls.watch()
        model = settings.resolve(settings.dream_model, session and session.model)
        seconds = _SPARE_SECONDS + min(model[0].timeout_seconds if model else 0, 86_400)
        plan, records = self.plans.begin(session.id if session else "", project, seconds)

        def is_cancelled() -> bool:
            is_paused = session is not None and self.projects.is_paused(project)  # The user's own request goes on.
            return is_stopped() or is_paused or self.plans.get(plan["id"])["status"] != "preview"

        try:
            if model is None:
                raise ModelError("no-model")
            batches = consolidation.batches(records, self.storage.paths(project))
            given = self._ask_for_merges(model, batches, is_cancelled, lambda: self.plans.extend(plan["id"], seconds))
            if is_cancelled():
                raise ModelError("cancelled")
        except ModelError as error:
            if error.outcome == "cancelled":
                return self.plans.end(plan["id"], "cancelled"), ("cancelled", "")
            plan = self.plans.end(plan["id"], "failed", str(error))
            if error.outcome in ("no-model", "limit"):
                note_run(self.storage, "dream", project, error.outcome, error.detail)
                raise Refusal("AI_UNAVAILABLE", describe(error.outcome, error.detail)) from None
            return plan, (error.outcome, error.detail)
        plan = self.plans.propose(plan["id"], given or [])
        count = len(plan["proposals"])
        if ended := {"stale": "changed", "cancelled": "cancelled"}.get(plan["status"]):
            return plan, (ended, str(count))
        if given is None:
            return plan, ("malformed", str(count))
        return plan, ("proposed" if count else "noop", str(count))

    def _ask_for_merges(
        self,
        model: Model,
        batches: Sequence[Sequence[Record]],
        is_cancelled: Callable[[], bool],
        on_answer: Callable[[], None],
    ) -> list[Any] | None:
        """Return the model's proposals for all batches, or None if none of its replies could be read."""
        replies: list[list[Any] | None] = []
        for batch in batches:
            if replies and self.controls.is_paused():  # The answers that the day's last calls gave are still used.
                break
            question = Question(consolidation.INSTRUCTIONS, consolidation.question(batch), consolidation.TOKENS)
            replies.append(listed_in(self.controls.ask(model, question, is_cancelled), "proposals"))
            on_answer()
        if replies and all(reply is None for reply in replies):
            return None
        return [proposal for reply in replies for proposal in (reply or [])[: consolidation.PROPOSALS_PER_REPLY]]


def _read(reply: str, messages: list[Said], session_id: str) -> tuple[list[Record], tuple[str, str]]:
    """Return the records that the observer's reply yields, and the outcome and detail for the list of runs."""
    if (items := listed_in(reply, "items")) is None:
        return [], ("malformed", "")
    found = observation.survivors(items, messages, session_id)
    if found:
        return found, ("learned", str(len(found)))
    return [], ("unbacked", str(len(items))) if items else ("nothing", "")
