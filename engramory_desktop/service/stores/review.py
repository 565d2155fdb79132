"""Works out what agents changed in a store since the user last looked, and keeps or undoes it one fact at a time.

The user has looked at a change once they have kept or undone all its facts, or have opened the store's History tab.
"""

import time
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from engramory_desktop.db.history import Change
from engramory_desktop.db.history_tables.reviewed import Mark, ReviewRecords, Unseen, mark_of
from engramory_desktop.db.losses import Loss
from engramory_desktop.service.upkeep import Upkeep
from engramory_desktop.store.model import Place
from engramory_desktop.upkeep.draft import Draft
from engramory_desktop.upkeep.review.facts import ChangedFact, Step, corrected_by_user, facts_of, is_by_agent, steps_of
from engramory_desktop.upkeep.review.taking_back import take_back
from engramory_desktop.upkeep.review.wording import Wording, wording_of


class News(NamedTuple):
    """What agents did to one store, as history's changes and as facts. Both start with the newest."""

    changes: tuple[Change, ...] = ()
    facts: tuple[ChangedFact, ...] = ()
    newest: int = 0  # The last of the store's changes that was looked at for this, whoever made it.


class Verdict(NamedTuple):
    """What keeping or undoing facts of one store did. `Review.reconsider` takes it back."""

    place: Place
    marks: tuple[Mark, ...]
    seen_before: int
    change: int | None = None  # The change that an undo made.


class Review:
    """Lists, keeps and undoes the facts that agents changed."""

    def __init__(self, upkeep: Upkeep) -> None:
        self._upkeep, self._history, self._records = upkeep, upkeep.history, upkeep.history.records
        self._marks = ReviewRecords(self._records.database)
        self._steps: dict[str, dict[Change, list[Step]]] = {}  # Of each store's changes that were last asked for.

    def news(self, place: Place, days: int | None = None) -> News:
        """Return what history knows that is new to the user, or with `days`, all that agents did in so many days."""
        with self._history.explaining():
            if (known := self._records.store(place.real)) is None:
                return News()
            if days is None:
                recorded = self._records.changes(known.id, first=known.seen + 1)
                marks, corrected = self._marks.marks(known.id), corrected_by_user(recorded)
            else:
                start = time.time() - days * 86_400
                recorded = [change for change in self._records.changes(known.id) if change.time >= start]
                marks, corrected = set(), {}
            newest = recorded[0].id if recorded else 0
            if not (by_agents := [change for change in reversed(recorded) if is_by_agent(change)]):
                return News(newest=newest)
            heads, content = self._records.heads(known.id), cache(self._records.content)
            earlier = self._steps.get(place.real, {})
            cut = {change: earlier.get(change) or steps_of(change, place, heads, content) for change in by_agents}
            self._steps[place.real] = cut

            def is_open(step: Step) -> bool:
                return _mark(step) not in marks and step.change.id > corrected.get(step.note or "", 0)

            changes = [change for change, steps in cut.items() if not steps or any(map(is_open, steps))]
            facts = facts_of((step for steps in cut.values() for step in steps if is_open(step)), heads, content)
        return News(tuple(reversed(changes)), tuple(facts), newest)

    def unseen(self) -> dict[int, Unseen]:
        """Return which stores have changes that the user has not seen, by their ids. This is quicker than `news`."""
        with self._history.explaining():
            return self._marks.unseen()

    def release(self, place: Place) -> None:
        """Free the memory that makes the next `news` of this store quick."""
        self._steps.pop(place.real, None)

    def wording(self, fact: ChangedFact) -> Wording:
        """Return a fact's name, and its text before and after."""
        with self._history.explaining():
            return wording_of(fact, self._records.content)

    def keep(self, place: Place, facts: Sequence[ChangedFact]) -> Verdict:
        """Record that the user has seen these facts as they were. What agents wrote to them since is still new."""
        marks = tuple(_mark(step) for fact in facts for step in fact.steps)
        with self._history.explaining():
            if (known := self._records.store(place.real)) is None:
                return Verdict(place, (), 0)
            self._marks.add(marks, known.id)
            if not (news := self.news(place)).facts:
                self._records.advance(known.id, "seen", news.newest)
                self.release(place)
        return Verdict(place, marks, known.seen)

    def undo(self, place: Place, fact: ChangedFact) -> Verdict:
        """Take back one fact, and keep all that was written since. `history.take_remarks` says what had to stay."""

        def edit(draft: Draft) -> None:
            take_back(fact, draft, self._records.content)

        self._history.require_on()
        change = self._upkeep.change(place, edit, "undo")
        return self.keep(place, [fact])._replace(change=change)

    def reconsider(self, verdict: Verdict) -> None:
        """Take back a keep or an undo, so that its facts are in the store and new again."""
        if verdict.change:
            self._upkeep.revert(verdict.place, verdict.change)
        with self._history.explaining():
            if known := self._records.store(verdict.place.real):
                self._marks.remove(verdict.marks, known.id, verdict.seen_before)


def apart_from_losses(facts: Sequence[ChangedFact], losses: Sequence[Loss]) -> tuple[ChangedFact, ...]:
    """Leave out the removals that an open loss alert reports. It stands for them all, and has one Undo."""

    if not losses:
        return tuple(facts)

    def is_reported(fact: ChangedFact) -> bool:
        in_loss = any(loss.first <= fact.latest.id <= loss.last for loss in losses)
        return in_loss and fact.kind in ("removed", "unlisted")

    return tuple(fact for fact in facts if not is_reported(fact))


def _mark(step: Step) -> Mark:
    return mark_of(step.change.id, step.key)
