"""Raises an alert when a store's latest changes lost memory, and undoes the loss on request.

Changes are judged only once the store has been quiet for `QUIET_SECONDS`, because an agent that reorganises its memory
takes text out of one file before it has written the next. Each store remembers the last change that was judged.
`upkeep.losses.loss` makes the judgement itself.

An alert stores only a range of changes. What is still missing is worked out again for every Undo and after every new
change, so an alert closes by itself once the text is back.
"""

import contextlib
import time
from collections.abc import Callable, Iterable
from functools import cache

from engramory_desktop.db.history import Change, RecordedStore
from engramory_desktop.db.losses import Loss, LossRecords
from engramory_desktop.hosts.config_files.marked_block import MarkedBlock
from engramory_desktop.messages import Message, say
from engramory_desktop.service.history.recording import History
from engramory_desktop.store.model import INSTRUCTIONS, Place
from engramory_desktop.upkeep.draft import Draft
from engramory_desktop.upkeep.history.undo import undo
from engramory_desktop.upkeep.history.whereabouts import whereabouts
from engramory_desktop.upkeep.losses.instruction_loss import find_lost_instructions
from engramory_desktop.upkeep.losses.loss import Damage, RecordedWrite, find_damage

QUIET_SECONDS = 10.0
_TOGETHER_SECONDS = 60  # Changes within this time are judged together.
_MOVE_SECONDS = 120  # An agent may write a text's new home this long before it clears the old.
_MOST_ELSEWHERE = 500  # How many versions from other stores are read, plus one for each in the judged store.
# Changes by other programs, by agents through the memory tools, and by hand in the sync repository.
_JUDGED = (None, "save", "remove", "commit")


def describe(loss: Loss, place: Place | None = None) -> Message:
    """Say in one sentence what an alert is about. Without `place`, it is taken to be about a store."""
    if place and place.kind == INSTRUCTIONS:
        if loss.rule == "notes":
            return say("{count:# instruction file was|# instruction files were} deleted.", count=loss.number)
        return say(
            "{count:# instruction file lost most of its|# instruction files lost most of their} text.",
            count=loss.number,
        )
    if place and place.own_format and loss.rule == "notes":
        return say("{count:# file was|# files were} deleted.", count=loss.number)
    if place and place.own_format and loss.rule == "note":
        return say("{count:# file lost most of its|# files lost most of their} text.", count=loss.number)
    return {
        "store": say("The store's folder was deleted."),
        "notes": say("{count:# note was|# notes were} deleted.", count=loss.number),
        "index": say("The index lost more than half of its text."),
        "note": say("{count:# note lost most of its|# notes lost most of their} text.", count=loss.number),
        "pointers": say("{count:# note|# notes} dropped out of the index.", count=loss.number),
    }[loss.rule]


class LossAlerts:
    """Opens, extends, closes and undoes the loss alerts of all stores."""

    def __init__(self, history: History, draft_of: Callable[[Place], Draft]) -> None:
        self.alert_records = LossRecords(history.records.database)
        self._history = history
        self._records = history.records
        self._draft_of = draft_of

    def judge(self, place: Place) -> float:
        """Judge a store's new changes if it has been quiet for long enough. If not, return the seconds to wait."""
        with self._history.explaining():
            known = self._records.store(place.real)
            newest = self._records.changes(known.id, first=known.judged + 1, limit=1) if known else []
        if newest and 0 <= (quiet := time.time() - newest[0].time) < QUIET_SECONDS:
            return QUIET_SECONDS - quiet
        if newest:
            self.judge_now(place)
        return 0

    def judge_now(self, place: Place) -> None:
        """Raise an alert if the changes not yet judged lost memory, and close alerts whose text is back."""
        with self._history.holding(place):
            known = self._records.store(place.real)
            new = self._records.changes(known.id, first=known.judged + 1) if known else []
            if not (known and new) or whereabouts(known, self._records) == "offline":
                return
            draft = self._draft_of(place)
            for loss in self.open_in(place):
                if self._damage(known, loss.first, loss.last, draft) is None:
                    self.alert_records.close(loss.id)
            self._alert(known, new, draft)
            self._records.advance(known.id, "judged", new[0].id)

    def open_in(self, place: Place) -> list[Loss]:
        """Return a store's open alerts, oldest first."""
        with self._history.explaining():
            known = self._records.store(place.real)
            return [loss for loss in self.alert_records.open() if known and loss.store == known.id]

    def undo(self, place: Place, loss: Loss) -> int | None:
        """Bring back what an alert's changes lost, and close it. Return the change that this made, if any."""
        with self._history.holding(place):
            self._history.require_on()
            self._history.require_online(place)  # Otherwise it would look as if nothing were left to undo.
            known, draft, change = self._records.store(place.real), self._draft_of(place), None
            if known and (damage := self._damage(known, loss.first, loss.last, draft)):
                undo(damage, draft)
                change = self._history.apply_held(draft, "undo")
            self.alert_records.close(loss.id)
            return change

    def _alert(self, known: RecordedStore, new: list[Change], draft: Draft) -> None:
        """Judge the new changes, and with them those of the minute before, since harm may come a little at a time."""
        first, last = new[-1].id, new[0].id
        damage = self._damage(known, first, last, draft)
        minute = self._records.changes_between(new[-1].time - _TOGETHER_SECONDS, new[-1].time)
        recent = [change.id for change in minute if change.store == known.id]
        previous = self.alert_records.latest(known.id, before=first)
        if not damage and previous and previous.last in recent and previous in self.alert_records.open():
            # The harm may have gone on after its alert, and one Undo should then cover all of it.
            whole = self._damage(known, previous.first, last, draft)
            if whole and _goes_on(whole, first):
                self.alert_records.extend(previous.id, whole.rule, whole.number, last)
                return
        start = min((change for change in recent if not previous or change > previous.last), default=first)
        if start < first and (wider := self._damage(known, start, last, draft)) and (damage or _goes_on(wider, first)):
            first, damage = start, wider
        if damage:
            self.alert_records.add(known.id, damage.rule, damage.number, first, last)

    def _damage(self, known: RecordedStore, first: int, last: int, draft: Draft) -> Damage | None:
        """Work out what this range of changes lost that is still missing."""
        others = [one for one in self._records.changes(known.id, first=first, last=last) if one.cause in _JUDGED]
        if not any(version.before for change in others for version in change.versions):
            return None
        start, end, around = others[-1].time, others[0].time, set(others)
        # The clock may have been set back in between.
        for early, late in [(start, end)] if start <= end else [(start, start), (end, end)]:
            around.update(self._records.changes_between(early - _MOVE_SECONDS, late + _MOVE_SECONDS))
        around = {change for change in around if change.cause != "sync"}  # Text from another machine did not move here.
        content, nearby = cache(self._records.content), _within_reach(around, known)
        nearby += self._alerted_sources(known, others, {change.id for change in nearby})
        writes, all_writes = _writes(others, known, content), _writes(nearby, known, content)
        if draft.place.kind == INSTRUCTIONS:
            return find_lost_instructions(writes, all_writes, draft, _without_our_block)
        return find_damage(writes, all_writes, draft)

    def _alerted_sources(self, known: RecordedStore, changes: list[Change], apart_from: set[int]) -> list[Change]:
        """Find the writes of the previous alert whose text these changes replace. They may be a repair by hand."""
        if not (loss := self.alert_records.latest(known.id, before=changes[-1].id)):
            return []
        replaced = {(one.file, one.before) for change in changes for one in change.versions if one.before}
        return [
            change._replace(versions=tuple(one for one in change.versions if (one.file, one.after) in replaced))
            for change in self._records.changes(known.id, first=loss.first, last=loss.last)
            if change.id not in apart_from
        ]


def _without_our_block(data: bytes) -> bytes:
    """Return an instruction file without the block that `connect rules` keeps in it."""
    with contextlib.suppress(ValueError):  # Its marks do not pair up, or it is not UTF-8.
        return MarkedBlock("").removed(data.decode(), {}).encode()
    return data


def _goes_on(damage: Damage, first: int) -> bool:
    """Tell whether a change from `first` on took more text out of one of the damaged files."""
    later = (write for run in damage.files.values() for write in run if write.change >= first)
    return any(len(write.after or b"") < len(write.before or b"") for write in later)


def _within_reach(changes: set[Change], known: RecordedStore) -> list[Change]:
    """Keep all of this store's changes but only the newest of other stores, so that a busy day stays cheap."""
    kept = [change for change in changes if change.store == known.id]
    room = _MOST_ELSEWHERE + sum(len(change.versions) for change in kept)
    for change in sorted(changes, reverse=True):
        # Text that came back to another store did not move there from this one, even if both stores held it.
        if change.store != known.id and change.cause not in ("undo", "restore") and room > 0:
            kept.append(change)
            room -= len(change.versions)
    return kept


def _writes(
    changes: Iterable[Change], known: RecordedStore, content: Callable[[bytes | None], bytes | None]
) -> list[RecordedWrite]:
    """Turn changes into writes, oldest first. A file of another store is named `/STORE NUMBER/FILE`."""
    writes = []
    for change in sorted(changes):
        prefix = "" if change.store == known.id else f"/{change.store}/"
        for file, before, after in change.versions:
            writes.append(RecordedWrite(change.id, prefix + file, content(before), content(after)))
    return writes
