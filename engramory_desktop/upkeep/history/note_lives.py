"""Follows one note through history: under its earlier names, in the stores that it came from, and in its copies.

History records files, not notes. A *life* is one file from its creation to its deletion. A rename ends one life and
begins another, and nothing in the database connects the two. This module connects them by their text and their timing.

Starting from the lives of the name that was asked for, it adds each life that was the same note, and repeats that for
every life it adds. A life whose file still exists is another note and is never added, unless it is a sync tool's
conflict copy. One version in common is not enough, since two notes may start from one stub or be wiped by one line.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

from engramory_desktop.db.database import unblob
from engramory_desktop.db.history import HistoryRecords, RecordedStore, digest
from engramory_desktop.files.paths import resolve
from engramory_desktop.files.probing import probed
from engramory_desktop.files.reading import as_text
from engramory_desktop.store.fields import body_of, read_fields
from engramory_desktop.store.listing import CONFLICT_COPY
from engramory_desktop.store.model import holds_instructions
from engramory_desktop.upkeep.doctor.conflicts import original_of
from engramory_desktop.upkeep.history.surviving_text import SAME_TEXT, Texts

_PATIENCE_SECONDS = 3
_MOVE_SECONDS = 120  # An agent may write a note's new file this long before or after it deletes the old one.
_EDITED_TEXT = 0.4  # If one file went and another came in the very same change, this share of the text links them.
_LINK_TARGET = re.compile(r"(?<=\]\()(?!\w+://)[^)\n]{1,1000}|(?<=\]:)(?! *\w+://).{1,1000}|(?<=\[\[)[^\[\]\n]{1,300}/")


@dataclass(eq=False)
class Life:
    """One file from its creation to its deletion. Another note may have the same name before or after it."""

    store: int
    file: str
    keys: list[bytes] = field(default_factory=list)  # The hashes of its versions, oldest first.
    changes: list[int] = field(default_factory=list)
    times: list[float] = field(default_factory=list)  # One for each change.
    sides: list[tuple[bytes | None, bytes | None]] = field(default_factory=list)  # Before and after each change.
    is_over: bool = False
    is_latest: bool = False  # No later life has this name, so it holds the name's last known version.


def lives_of(records: HistoryRecords, store: RecordedStore, file: str) -> list[Life]:
    """Return every life of the note that has, or last had, this name in this store."""
    return _Tracer(records).trace(store.id, file)


def content_of(records: HistoryRecords, key: bytes) -> bytes:
    """Return a version's content, or nothing if it has been pruned since its hash was read."""
    rows = records.database.rows("SELECT data FROM contents WHERE hash = ?", key)
    return bytes(rows[0][0]) if rows else b""


class _Tracer:
    """Connects the lives that were the same note."""

    def __init__(self, records: HistoryRecords) -> None:
        self._records = records
        self._stores = {known.id: known for known in records.stores() if not holds_instructions(known.real)}
        self._notes = [
            life for life in _all_lives(records, self._stores) if life.file != self._stores[life.store].index_name
        ]
        self._names = {(life.store, life.file) for life in self._notes}
        self._gist = cache(lambda key: _gist(self._content(key)))
        self._texts = cache(lambda key: Texts([self._content(key)]))
        self._fields = cache(lambda key: read_fields(as_text(self._content(key))).values)
        self._former_stores = cache(self._find_former_stores)

    def trace(self, store: int, file: str) -> list[Life]:
        former = self._former_stores(store)
        found = [
            life
            for life in self._notes
            if life.file == file and (life.store == store or (life.is_over and life.store in former))
        ]
        rest = [life for life in self._notes if life not in found]
        for own in found:  # The list grows while it is read.
            gists = {self._gist(key) for key in own.keys}
            same = [life for life in rest if _is_conflict_copy(life, own) or self._was_same_note(life, own, gists)]
            same += (life for life in self._edited_renames(own, rest) if life not in same)
            found += same
            rest = [life for life in rest if life not in same]
        return found

    def _was_same_note(self, life: Life, own: Life, gists: set[bytes]) -> bool:
        if not life.is_over:
            return False
        first, last = self._gist(life.keys[0]), self._gist(life.keys[-1])
        if last and first in gists and last in gists:  # It was a copy.
            return True
        if life.file == own.file and life.store in self._former_stores(own.store):
            return True
        came_unchanged = bool(last) and last == self._gist(own.keys[0])
        went_unchanged = own.is_over and bool(first) and first == self._gist(own.keys[-1])
        return came_unchanged or went_unchanged or self._was_merged(life, own)

    def _edited_renames(self, own: Life, others: list[Life]) -> Iterator[Life]:
        """Yield the life before this one and the life after it, if the note was edited while it was renamed.

        When several similar notes are renamed together, two lives belong together only if each fits the other best.
        """
        over = [life for life in others if life.is_over]
        if (earlier := self._best_source(own, over)) and self._best_sequel(earlier, own.store) is own:
            yield earlier
        if own.is_over and (later := self._best_sequel(own, own.store)) in over:
            sources = [life for life in self._notes if life.is_over and life is not later]
            if later and self._best_source(later, sources) is own:
                yield later

    def _best_source(self, later: Life, candidates: list[Life]) -> Life | None:
        return _best({life: self._fit(life, later) for life in candidates})

    def _best_sequel(self, earlier: Life, store: int) -> Life | None:
        return _best({life: self._fit(earlier, life) for life in self._notes if life.store == store})

    def _fit(self, earlier: Life, later: Life) -> float:
        """Measure how well one life continues another. It is 0 if their timing or their text rules that out."""
        if (
            earlier is later
            or CONFLICT_COPY.search(earlier.file + later.file)
            or not self._could_follow(earlier, later)
        ):
            return 0
        is_one_step = bool(earlier.changes) and earlier.changes[-1:] == later.changes[:1]
        likeness = self._likeness(earlier, later)
        return likeness if likeness >= (_EDITED_TEXT if is_one_step else SAME_TEXT) else 0

    def _could_follow(self, earlier: Life, later: Life) -> bool:
        if earlier.store in self._former_stores(later.store):
            # The new path may have been found much later. A note that kept its name there was not renamed.
            return earlier.is_latest and (later.store, earlier.file) not in self._names
        if not (earlier.changes and later.changes) or later.changes[0] <= earlier.changes[0]:
            return False
        return abs(later.times[0] - earlier.times[-1]) <= _MOVE_SECONDS

    def _likeness(self, earlier: Life, later: Life) -> float:
        """Measure how much one life's start is like another's end. The same name or description also links them."""
        old, new = self._content(earlier.keys[-1]), self._content(later.keys[0])
        kept, inherited = self._texts(later.keys[0]).share_of(old), self._texts(earlier.keys[-1]).share_of(new)
        old_fields, new_fields = self._fields(earlier.keys[-1]), self._fields(later.keys[0])
        if any(old_fields.get(key) and old_fields[key] == new_fields.get(key) for key in ("name", "description")):
            return max(kept, inherited) + SAME_TEXT
        return max(kept, inherited)

    def _was_merged(self, life: Life, own: Life) -> bool:
        """Say whether this life's text arrived in the note at about the time when its own file was deleted."""
        if not life.times or life.store != own.store:
            return False
        near = [
            sides for sides, at in zip(own.sides, own.times, strict=True) if abs(at - life.times[-1]) <= _MOVE_SECONDS
        ]
        before = next((before for before, _ in near if before), None)
        after = next((after for _, after in reversed(near) if after), None)
        if before is None or after is None:
            return False
        fullest = max((self._content(key) for key in set(life.keys)), key=len)
        return self._texts(before).share_of(fullest) < SAME_TEXT <= self._texts(after).share_of(fullest)

    def _find_former_stores(self, store: int) -> set[int]:
        """Return the stores that were this one under another path: they share its inode, or half of their notes."""
        here = self._stores[store]
        keys = {key for life in self._notes if life.store == store for key in life.keys}
        names = {life.file for life in self._notes if life.store == store}
        by_store = defaultdict[int, list[Life]](list)
        for life in self._notes:
            if life.is_latest and life.store != store:
                by_store[life.store].append(life)
        former = set()
        for other, lives in by_store.items():
            there, gone = self._stores[other], [life for life in lives if life.is_over]
            has_same_inode = there.folder_identity == here.folder_identity
            came_here = sum(life.file in names and life.keys[-1] in keys for life in gone)
            if 2 * came_here >= len(lives) or (has_same_inode and any(life.file in names for life in gone)):
                former.add(other)
        return former

    def _content(self, key: bytes) -> bytes:
        return content_of(self._records, key)


def _best(fits: dict[Life, float]) -> Life | None:
    return max((life for life in fits if fits[life]), key=fits.__getitem__, default=None)


def _is_conflict_copy(life: Life, own: Life) -> bool:
    if life.store != own.store or life.file == own.file or original_of(life.file) != own.file:
        return False
    # If another note has taken the name since, a copy that came later is a copy of that note.
    return own.is_latest or life.changes[:1] <= own.changes[-1:]


def _all_lives(records: HistoryRecords, stores: dict[int, RecordedStore]) -> list[Life]:
    lives = defaultdict[tuple[int, bytes], list[Life]](list)
    query = "SELECT store, file, id, time, before, after FROM changes JOIN versions ON change = id ORDER BY id"
    for store, name, change, moment, before, after in records.database.rows(query):
        named = lives[store, name]
        if not named or named[-1].is_over:
            named.append(Life(store, unblob(name)))
        named[-1].keys += filter(None, (before, after))
        named[-1].changes.append(change)
        named[-1].times.append(moment)
        named[-1].sides.append((before, after))
        named[-1].is_over = after is None
    leads_to = probed(resolve, (known.real for known in stores.values()), _PATIENCE_SECONDS)
    for store, name, key, present in records.database.rows("SELECT store, file, hash, present FROM heads"):
        named = lives[store, name]
        if not named or (present and named[-1].is_over):
            named.append(Life(store, unblob(name)))
        named[-1].keys.append(key)
        named[-1].is_latest = True
        named[-1].is_over = not present
        # History records no deletions in a store that was moved, whether or not a link was left in its place.
        if store in stores and (real := stores[store].real) in leads_to:
            named[-1].is_over |= leads_to[real] != real or not os.path.lexists(os.path.join(real, unblob(name)))
    return [life for named in lives.values() for life in named if life.store in stores]


def _gist(data: bytes) -> bytes:
    """Hash what a move or a rename leaves unchanged: not the note's name, nor its links' targets. Empty for no text."""
    text = as_text(data)
    words = _LINK_TARGET.sub("", f"{read_fields(text).values.get('description', '')} {body_of(text)}").split()
    return digest(" ".join(words).encode(errors="replace")) if words else b""
