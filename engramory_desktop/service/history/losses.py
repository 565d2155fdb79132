"""Judging a store's latest changes once it is quiet, and undoing what they lost."""

import time
from collections.abc import Callable, Iterable
from functools import cache

from engramory_desktop.db.history import Change, RecordedStore
from engramory_desktop.db.losses import Loss, Losses
from engramory_desktop.messages import Message, say
from engramory_desktop.service.history.recording import History
from engramory_desktop.store.model import Place
from engramory_desktop.upkeep.draft import Draft
from engramory_desktop.upkeep.history.loss import Damage, Write, find_damage
from engramory_desktop.upkeep.history.undo import undo
from engramory_desktop.upkeep.history.whereabouts import whereabouts

QUIET_SECONDS = 10.0
_TOGETHER_SECONDS = 60  # Notes that go within this time are counted together.
_MOVE_SECONDS = 120  # An agent may write a text's new home this long before it clears the old.
_MOST_ELSEWHERE = 500  # Versions from other stores, beyond one for each of the store that is judged.


def describe(loss: Loss) -> Message:
    return {
        "store": say("The store's folder was deleted."),
        "notes": say("{count} notes were deleted.", count=loss.number),
        "index": say("The index lost more than half of its text."),
        "note": say("Notes that lost nearly all their text: {count}.", count=loss.number),
        "pointers": say("Notes that dropped out of the index: {count}.", count=loss.number),
    }[loss.rule]


class LossWatch:
    def __init__(self, history: History, draft_of: Callable[[Place], Draft]) -> None:
        self.losses = Losses(history.records.database)
        self._history = history
        self._records = history.records
        self._draft_of = draft_of

    def judge(self, place: Place) -> float:
        """Returns how long to wait if the store is not yet quiet. An alert whose loss was made good is closed."""
        with self._history.explaining():
            known = self._records.store(place.real)
            newest = self._records.changes(known.id, first=known.judged + 1, limit=1) if known else []
        if newest and 0 <= (quiet := time.time() - newest[0].time) < QUIET_SECONDS:
            return QUIET_SECONDS - quiet
        if newest:
            self.judge_now(place)
        return 0

    def judge_now(self, place: Place) -> None:
        with self._history.holding(place):
            known = self._records.store(place.real)
            new = self._records.changes(known.id, first=known.judged + 1) if known else []
            if not (known and new) or whereabouts(known, self._records) == "offline":
                return
            draft = self._draft_of(place)
            for loss in self.open_in(place):
                if self._damage(known, loss.first, loss.last, draft) is None:
                    self.losses.close(loss.id)
            first, alerted = new[-1].id, self.losses.last_alerted(known.id)
            damage = self._damage(known, first, new[0].id, draft)
            before = self._records.changes_between(new[-1].time - _TOGETHER_SECONDS, new[-1].time)
            start = min(
                (change.id for change in before if change.store == known.id and change.id > alerted), default=first
            )
            if start < first and (wider := self._damage(known, start, new[0].id, draft)) and wider.rule == "notes":
                first, damage = start, wider
            if damage:
                self.losses.add(known.id, damage.rule, damage.number, first, new[0].id)
            self._records.advance(known.id, "judged", new[0].id)

    def open_in(self, place: Place) -> list[Loss]:
        with self._history.explaining():
            known = self._records.store(place.real)
            return [loss for loss in self.losses.open() if known and loss.store == known.id]

    def undo(self, place: Place, loss: Loss) -> int | None:
        with self._history.holding(place):
            self._history.require_on()
            self._history.require_online(place)  # Else it would look as if nothing were left to undo.
            known, draft, change = self._records.store(place.real), self._draft_of(place), None
            if known and (damage := self._damage(known, loss.first, loss.last, draft)):
                undo(damage, draft)
                change = self._history.apply_held(draft, "undo")
            self.losses.close(loss.id)
            return change

    def _damage(self, known: RecordedStore, first: int, last: int, draft: Draft) -> Damage | None:
        others = [change for change in self._records.changes(known.id, first=first, last=last) if change.cause is None]
        if not any(version.before for change in others for version in change.versions):
            return None
        start, end, around = others[-1].time, others[0].time, set(others)
        # The clock may have been set back in between.
        for early, late in [(start, end)] if start <= end else [(start, start), (end, end)]:
            around.update(self._records.changes_between(early - _MOVE_SECONDS, late + _MOVE_SECONDS))
        content, nearby = cache(self._records.content), _within_reach(around, known)
        return find_damage(_writes(others, known, content), _writes(nearby, known, content), draft)


def _within_reach(changes: set[Change], known: RecordedStore) -> list[Change]:
    """All of this store's and the newest of the others', or a busy day would be read again for each store."""
    kept = [change for change in changes if change.store == known.id]
    room = _MOST_ELSEWHERE + sum(len(change.versions) for change in kept)
    for change in sorted(changes, reverse=True):
        if change.store != known.id and room > 0:
            kept.append(change)
            room -= len(change.versions)
    return kept


def _writes(
    changes: Iterable[Change], known: RecordedStore, content: Callable[[bytes | None], bytes | None]
) -> list[Write]:
    """Oldest first. The files of another store are set apart by its number."""
    return [
        Write(change.id, f"/{change.store}/" * (change.store != known.id) + file, content(before), content(after))
        for change in sorted(changes)
        for file, before, after in change.versions
    ]
