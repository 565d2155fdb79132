"""Dream's runs. No lock and no transaction is held while a model works."""

import contextlib
from collections.abc import Mapping

from engramory_desktop.db.database import blob
from engramory_desktop.db.sessions import Session
from engramory_desktop.dream import consolidation, observation
from engramory_desktop.dream.inbox import Said, advance
from engramory_desktop.dream.ledger import Ledger
from engramory_desktop.dream.models import Question
from engramory_desktop.dream.outcomes import ModelError, describe, note_run
from engramory_desktop.dream.plans import Plan, Plans
from engramory_desktop.dream.projects import project_id
from engramory_desktop.dream.records import Record, now_ms
from engramory_desktop.dream.replies import listed_in
from engramory_desktop.dream.storage import ensure_room
from engramory_desktop.messages import Refusal
from engramory_desktop.service.agents.calls import Caller
from engramory_desktop.service.agents.resolving import CallResolver
from engramory_desktop.service.dream.controls import Controls
from engramory_desktop.service.dream.intake import DreamIntake
from engramory_desktop.settings.file import SettingsFile

_SPARE_SECONDS = 60


class DreamRuns:
    def __init__(
        self, resolver: CallResolver, intake: DreamIntake, settings: SettingsFile, environ: Mapping[str, str]
    ) -> None:
        self._resolver = resolver
        self.listening = intake
        self.book, self.inbox = self.listening.book, self.listening.inbox
        self.ledger = Ledger(self.book)
        self.plans = Plans(self.ledger)
        self.controls = Controls(self.book, settings, environ)

    def project_to_learn(self, session: Session | None) -> str:
        """Empty if Dream may do nothing by itself for this conversation."""
        if session is None or session.parent:
            return ""
        call = self._resolver.resolve(Caller(session.host, None, {}, session.id))
        return project_id(session.cwd) if call.settings.dream.dream_idle_enabled and not call.is_guest else ""

    def observe(self, session_id: str) -> None:
        """The caller runs one at a time for a project, as each would discard the other's result."""
        session, settings, is_cancelled = (
            self.listening.session(session_id),
            self.controls.settings,
            self.controls.watch(),
        )
        project, cursor = self.project_to_learn(session), self.inbox.cursor(session_id)
        model = session and settings.resolve(settings.observe_model, session.model)
        if not (project and model) or (cursor is None and self.inbox.is_full(settings.max_sessions)):
            self.inbox.drop(session_id)
            return
        messages = self.inbox.waiting(session_id)[-1 if cursor is None else 0 :]
        if not messages:
            return
        changes, found, outcome = self.book.changes(project), list[Record](), ("", "")
        if not all(observation.is_acknowledgement(said.text) for said in messages):
            question = Question(
                observation.INSTRUCTIONS, observation.question(self.book, project, messages), observation.TOKENS
            )
            try:
                found, outcome = _read(self.controls.ask(model, question, is_cancelled), messages, session_id)
            except ModelError as error:
                if error.outcome in ("limit", "cancelled"):
                    return
                outcome = error.outcome, error.detail
        with self.book.writing() as db:
            is_same = project == self.project_to_learn(session) and {*messages} <= {*self.inbox.waiting(session_id)}
            if is_cancelled() or not is_same or (cursor is None and self.inbox.is_full(settings.max_sessions)):
                return
            advance(db, session_id, messages[-1].seq)
            if found and self.book.changes(project) != changes:
                found, outcome = [], ("changed", "")
            try:
                ensure_room(db, len(found))
            except Refusal as refusal:
                found, outcome = [], ("failed", str(refusal))
            for record in found:
                observation.keep(self.book, db, project, record)
        if outcome[0]:
            note_run(self.book, "observe", project, *outcome)
        self.book.settle()

    def preview(self, project: str, session: Session | None = None) -> Plan:
        plan, outcome = self._propose(project, session)
        note_run(self.book, "dream", project, *outcome)
        return plan

    def run(self, project: str, session: Session | None = None) -> Plan:
        try:
            plan, outcome = self._propose(project, session)
            if plan["status"] == "preview":
                try:
                    plan = self.plans.apply(plan["id"], plan["revision"])
                except Refusal as refusal:
                    if refusal.code != "SAVE_FAILED":
                        note_run(self.book, "dream", project, "failed", refusal)
                    raise
                outcome = ("merged", outcome[1]) if plan["proposals"] else outcome
            note_run(self.book, "dream", project, *outcome)
            return plan
        finally:
            with contextlib.suppress(Refusal), self.book.writing() as db:
                db.execute("INSERT OR IGNORE INTO projects (project) VALUES (?)", (blob(project),))
                db.execute(
                    "UPDATE projects SET attempted = ?, changes_then = changes WHERE project = ?",
                    (now_ms(), blob(project)),
                )

    def _propose(self, project: str, session: Session | None) -> tuple[Plan, tuple[str, str]]:
        settings, is_stopped = self.controls.settings, self.controls.watch()
        model = settings.resolve(settings.dream_model, session and session.model)
        seconds = _SPARE_SECONDS + min(model[0].timeout_seconds if model else 0, 86_400)
        plan, records = self.plans.begin(session.id if session else "", project, seconds)

        def is_cancelled() -> bool:
            return is_stopped() or self.plans.get(plan["id"])["status"] != "preview"

        try:
            if model is None:
                raise ModelError("no-model")
            question = Question(consolidation.INSTRUCTIONS, consolidation.question(records), consolidation.TOKENS)
            given = listed_in(self.controls.ask(model, question, is_cancelled), "proposals") if records else []
            if is_cancelled():
                raise ModelError("cancelled")
        except ModelError as error:
            if error.outcome == "cancelled":
                return self.plans.end(plan["id"], "cancelled"), ("cancelled", "")
            plan = self.plans.end(plan["id"], "failed", str(error))
            if error.outcome in ("no-model", "limit"):
                note_run(self.book, "dream", project, error.outcome, error.detail)
                raise Refusal("AI_UNAVAILABLE", describe(error.outcome, error.detail)) from None
            return plan, (error.outcome, error.detail)
        plan = self.plans.propose(plan["id"], given or [])
        count = len(plan["proposals"])
        outcome = {"stale": "changed", "cancelled": "cancelled"}.get(plan["status"])
        return plan, (outcome or ("malformed" if given is None else "proposed" if count else "noop"), str(count))


def _read(reply: str, messages: list[Said], session_id: str) -> tuple[list[Record], tuple[str, str]]:
    if (items := listed_in(reply, "items")) is None:
        return [], ("malformed", "")
    found = observation.survivors(items, messages, session_id)
    return found, ("learned", str(len(found))) if found else ("unbacked", str(len(items))) if items else ("nothing", "")
