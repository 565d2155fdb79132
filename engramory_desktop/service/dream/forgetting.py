"""Dream's part in `memory_forget`: revoking the records that say what an agent was asked to forget.

Only the records that the conversation itself sees are touched. They are revoked and not erased, so the user can bring
back one that was taken by mistake.
"""

import os
from collections.abc import Sequence
from itertools import islice

from engramory_desktop.db.database import UNUSABLE
from engramory_desktop.dream.ledger import revise
from engramory_desktop.dream.ranking import recall
from engramory_desktop.dream.records import Record, normal
from engramory_desktop.dream.sameness import Forgotten, names_of
from engramory_desktop.messages import Refusal, UserError, fill
from engramory_desktop.service.agents.resolving import ResolvedCall
from engramory_desktop.service.dream.intake import DreamIntake

Reply = dict[str, object]
_MOST_NAMED = 5  # Records that a notice names.


class DreamForgetting:
    """Forgets for one call. Each method returns the fields that it adds to the tool's reply."""

    def __init__(self, intake: DreamIntake, call: ResolvedCall) -> None:
        self._intake, self._storage, self._call = intake, intake.storage, call

    def after_note(self, note: Forgotten) -> Reply:
        """Revoke the records that say the same as a note. The note is already gone, so a failure is only reported."""
        try:
            path = self._path()
            return {} if path is None else self._revoke(path, note)
        except (UserError, *UNUSABLE) as error:
            return {"notice": f"The note is gone, but Dream's records may still say the same. Tell the user. {error}"}

    def by_name(self, name: str, no_note: Refusal) -> Reply:
        """Revoke the record with this title, id, text or key, and any that say the same.

        If there is none, `no_note` is raised, with the titles of the records that may have been meant.
        """
        if (path := self._path()) is None:
            raise no_note
        named = _named(self._current(path), normal(name))
        if not named:
            may_tell = self._call.settings.dream.inject_enabled
            if near := recall(self._storage, path, name) if may_tell else []:
                advice = f"To forget one of Dream's records, give its title: {_titles(near)}."
                raise Refusal("NOT_FOUND", f"{no_note} {advice}")
            raise no_note
        first, *others = named
        fact = Forgotten("", first["content"])
        if not all(other["content"] == first["content"] or fact.is_said_by(other) for other in others):
            choices = "; ".join(f"{one['id']} ({one['content'][:80]})" for one in named[:_MOST_NAMED])
            raise Refusal("INVALID", f"Several records have this name. Give the id of one: {choices}")
        return self._revoke(path, fact, [record["id"] for record in named])

    def _path(self) -> str | None:
        """Return where the conversation's records are filed, or None if it has none to forget."""
        if not os.path.exists(self._storage.database.path):
            return None
        path, is_paused = self._intake.workplace(self._call, self._intake.session(self._call.caller.session_id))
        return None if is_paused else path

    def _current(self, path: str) -> list[Record]:
        return self._storage.select(f"{self._storage.visible(path)} AND status IN ('active', 'candidate')")

    def _revoke(self, path: str, fact: Forgotten, named_ids: Sequence[str] = ()) -> Reply:
        self._drop_messages(path, fact)
        current = self._current(path)
        same_ids = {record["id"] for record in current if fact.is_said_by(record)} | {*named_ids}
        revoked = []
        if same_ids:
            with self._storage.writing() as db:
                for record_id in sorted(same_ids):  # Each is read again, in case it changed during the comparing.
                    for record in self._storage.select("id = ? AND status IN ('active', 'candidate')", record_id):
                        revoked.append(revise(db, record, {"status": "revoked"}))
        notices = [_about_revoked(revoked)] if revoked else []
        related = _related([one for one in current if one["id"] not in same_ids], fact)
        if related and self._call.settings.dream.inject_enabled:
            notices.append(f"Records on a like topic remain: {_titles(related)}. To forget one, give its title.")
        reply: Reply = {"revoked": [{"id": one["id"], "title": one["title"]} for one in revoked]} if revoked else {}
        return reply | {"notice": " ".join(notices)} if notices else reply

    def _drop_messages(self, path: str, fact: Forgotten) -> None:
        """Delete the waiting messages from which Dream would learn the fact again.

        That includes the present turn's, because a request to forget something usually repeats it.
        """
        intake, own_paths = self._intake, self._storage.paths(path)
        if session_id := self._call.caller.session_id:
            intake.inbox.drop_where(session_id, lambda message: not message.is_ripe)
        for session_id in intake.inbox.sessions():
            if intake.path_of(intake.session(session_id)) in own_paths:
                intake.inbox.drop_where(session_id, lambda message: fact.is_said_in(message.text, has_topic=True))


def _named(records: Sequence[Record], name: str) -> list[Record]:
    """Return the records with this id, title or text. If there are none, return those with this key or alias."""
    exact = [one for one in records if name in (one["id"], normal(one["title"]), normal(one["content"]))]
    return exact or [one for one in records if name in map(normal, names_of(one))]


def _related(records: Sequence[Record], fact: Forgotten) -> list[Record]:
    """Return the records that may state the fact in other words. Those whose topic it names come first."""
    on_topic = {one["id"]: one for one in records if fact.names_topic_of(one)}
    alike = (one for one in records if one["id"] not in on_topic and fact.shares_a_word_with(one))
    return [*on_topic.values(), *islice(alike, _MOST_NAMED)]


def _about_revoked(records: Sequence[Record]) -> str:
    return fill(
        "Dream revoked {count:# record|# records} of this: {titles}. Do not use {count:it|them} any more. "
        "The user can bring {count:it|them} back in Engramory.",
        {"count": len(records), "titles": _titles(records)},
    )


def _titles(records: Sequence[Record]) -> str:
    return ", ".join(f"“{record['title']}”" for record in records[:_MOST_NAMED])
