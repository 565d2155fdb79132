"""Keeps the plans for merging records, from asking the model to applying its proposals.

A plan starts with a snapshot of the newest records. If one of those changes or expires before the plan
is applied, the plan goes stale and changes nothing, so a merge never overwrites a newer edit.
"""

import hashlib
import json
import sqlite3
import uuid
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from engramory_desktop.dream.consolidation import Proposal, merged, sound_proposals
from engramory_desktop.dream.ledger import Ledger, add, at_revision, supersede, was_edited
from engramory_desktop.dream.records import Record, now_ms, with_path
from engramory_desktop.dream.storage import UNEXPIRED
from engramory_desktop.messages import Refusal, say

Plan = dict[str, Any]
MOST_PLANS, SNAPSHOT = 256, 64
_PINNED = ("id", "revision", "status", "scope", "kind", "context", "expiresAt")


class Plans:
    """The stored plans. A `project` limits what a method sees, and None stands for the user, who sees all."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._storage = ledger, ledger.storage

    def listed(self, project: str | None) -> list[Plan]:
        """Return the plans that the project sees, newest first."""
        plans = (json.loads(text) for (text,) in self._storage.rows("SELECT json FROM plans ORDER BY n DESC"))
        if project is None:
            return [*plans]
        visible = self._storage.visible_paths(project)
        return [plan for plan in plans if plan.get("projectId", "") in visible]

    def get(self, plan_id: str, project: str | None = None) -> Plan:
        plan: Plan | None = json.loads(self._storage.value("SELECT json FROM plans WHERE id = ?", plan_id) or "null")
        visible = None if project is None else self._storage.visible_paths(project)
        if plan is None or (visible is not None and plan.get("projectId", "") not in visible):
            raise Refusal("NOT_FOUND", say("There is no such plan."))
        return plan

    def running(self) -> list[str]:
        """Return the ids of the plans that a model is still working on."""
        return [plan_id for (plan_id,) in self._storage.rows("SELECT id FROM plans WHERE running_until > ?", now_ms())]

    def begin(self, session: str, project: str, seconds: float) -> tuple[Plan, list[Record]]:
        """Start a plan, and return it with the records that may be shown to the model.

        It counts as running for at most `seconds`, so that it does not run for ever if its process dies.
        """
        where = f"{UNEXPIRED} AND kind != 'lesson' AND status IN ('active', 'candidate')"
        with self._storage.writing() as db:
            now = now_ms()
            self._make_room(db)
            records = self._storage.select(f"{self._storage.visible(project)} AND {where}", now, limit=SNAPSHOT)
            snapshot = [{key: record[key] for key in _PINNED if key in record} for record in records]
            plan: Plan = {"id": str(uuid.uuid4()), "revision": 1, "sessionId": session, "status": "preview"}
            if project:
                plan["projectId"] = project
            plan |= {"snapshot": snapshot, "sourceVersion": hashlib.sha256(json.dumps(snapshot).encode()).hexdigest()}
            plan |= {"proposals": [], "createdAt": now, "updatedAt": now}
            db.execute(
                "INSERT INTO plans VALUES (NULL, ?, 'preview', ?, ?)",
                (plan["id"], now + int(seconds * 1000), json.dumps(plan)),
            )
        return plan, records

    def extend(self, plan_id: str, seconds: float) -> None:
        """Let a running plan count as running for this much longer, because the model gets another question."""
        with self._storage.writing() as db:
            query = "UPDATE plans SET running_until = ? WHERE id = ? AND running_until NOTNULL"
            db.execute(query, (now_ms() + int(seconds * 1000), plan_id))

    def propose(self, plan_id: str, given: Sequence[Any]) -> Plan:
        """Add the model's sound proposals to the plan. A reply that comes after the plan was cancelled is ignored."""
        with self._storage.writing() as db:
            if (plan := self.get(plan_id))["status"] != "preview":
                return plan
            try:
                records = [*map(self._ledger.pinned, plan["snapshot"])]
            except Refusal as refusal:
                return _revise(db, plan, status="stale", error=str(refusal))
            project = plan.get("projectId", "")
            sound = sound_proposals(given, records, self._storage.paths(project))
            offers = self._storage.select(f"{self._storage.own(project)} AND status IN ('candidate', 'rejected')")
            edited = {record["id"]: record["revision"] for record in records if was_edited(db, record)}
            return _revise(db, plan, proposals=[one for one in sound if not _was_offered(one, edited, offers)])

    def end(self, plan_id: str, status: str, error: str | None = None) -> Plan:
        """Give an open plan its final status. A plan that has already ended stays as it is."""
        with self._storage.writing() as db:
            plan = self.get(plan_id)
            if plan["status"] != "preview":
                return plan
            if error:
                return _revise(db, plan, status=status, error=error)
            return _revise(db, plan, status=status)

    def cancel(self, plan_id: str, revision: int, project: str | None = None) -> Plan:
        with self._storage.writing() as db:
            return _revise(db, self._open(plan_id, revision, project), status="cancelled")

    def apply(self, plan_id: str, revision: int, project: str | None = None) -> Plan:
        """Carry out all of the plan's merges, or none.

        If they are refused, the plan ends as failed or stale. If only saving failed, it stays open for another try.
        """
        is_open = False
        try:
            with self._storage.writing() as db:
                plan = self._open(plan_id, revision, project)
                if plan_id in self.running():
                    raise Refusal("INVALID", say("The model is still working on that plan."))
                is_open = True
                return self._apply(db, plan)
        except Refusal as refusal:
            if is_open and refusal.code != "SAVE_FAILED":
                self.end(plan_id, "failed" if refusal.code in ("CAPACITY", "FAILED") else "stale", str(refusal))
            raise

    def _apply(self, db: sqlite3.Connection, plan: Plan) -> Plan:
        records, project = {pin["id"]: self._ledger.pinned(pin) for pin in plan["snapshot"]}, plan.get("projectId", "")
        if sound_proposals(plan["proposals"], [*records.values()], self._storage.paths(project)) != plan["proposals"]:
            raise Refusal("INVALID", say("A record that this rests on has changed or expired."))
        for proposal in plan["proposals"]:
            sources = [records[source] for source in proposal["sourceIds"]]
            record = merged(proposal, sources)
            if any(was_edited(db, source) for source in sources):
                record["status"] = "candidate"
            if record["status"] == "active":
                supersede(db, sources)
            add(db, project, record)
        return _revise(db, plan, status="applied" if plan["proposals"] else "noop")

    def _open(self, plan_id: str, revision: int, project: str | None) -> Plan:
        """Return the plan if it is at this revision and has not ended, and refuse otherwise."""
        plan = at_revision(self.get(plan_id, project), revision)
        if plan["status"] != "preview":
            raise Refusal("INVALID", say("That plan is already finished."))
        return plan

    def _make_room(self, db: sqlite3.Connection) -> None:
        """Fail the plans whose process has died, and delete the oldest finished plan if the limit is reached."""
        for (text,) in db.execute("SELECT json FROM plans WHERE running_until <= ?", (now_ms(),)).fetchall():
            _revise(db, json.loads(text), status="failed", error="The app ended while the model was working.")
        if db.execute("SELECT count(*) FROM plans").fetchone()[0] < MOST_PLANS:
            return
        if not db.execute("DELETE FROM plans WHERE n = (SELECT min(n) FROM plans WHERE status != 'preview')").rowcount:
            raise Refusal("CAPACITY", say("{count} plans are waiting. Apply or cancel some.", count=MOST_PLANS))


def with_plan_paths(plan: Plan, new_path: Callable[[str], str]) -> Plan:
    """Return a copy of the plan in which each project's path has been put through `new_path`."""
    changed = plan | {"snapshot": [with_path(pin, new_path) for pin in plan["snapshot"]]}
    return changed | {"projectId": new_path(plan["projectId"])} if "projectId" in plan else changed


def _was_offered(proposal: Proposal, edited: Mapping[str, int], offers: Sequence[Record]) -> bool:
    """Say whether the user was already asked about this merge of an edited record, and declined or has yet to answer.

    `edited` gives the revision of each edited record by its id.
    """
    sources = {*proposal["sourceIds"]}
    for offer in offers:
        pins = offer.get("basis", ())
        if any(pin["id"] in sources and edited.get(pin["id"]) == pin["revision"] for pin in pins) and (
            sources <= {offer["id"], *offer["supersedes"]}
        ):
            return True
    return False


def _revise(db: sqlite3.Connection, plan: Plan, **changes: object) -> Plan:
    plan = {**plan, **changes, "revision": plan["revision"] + 1, "updatedAt": now_ms()}
    db.execute(
        "UPDATE plans SET status = ?, running_until = NULL, json = ? WHERE id = ?",
        (plan["status"], json.dumps(plan), plan["id"]),
    )
    return plan
