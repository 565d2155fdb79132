"""Erases a note from `history.db`: its own versions, and its traces in the versions of other files.

Every store shares this database, so the slow work of cleaning versions is done outside any transaction, and the results
are written in small batches. The note's own versions go last. If the work is interrupted, history therefore still knows
the note, and forgetting it again finishes the job.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from engramory_desktop.db.database import blob, unblob
from engramory_desktop.db.history import HistoryRecords, digest
from engramory_desktop.db.pruning import sweep
from engramory_desktop.files.reading import MIB
from engramory_desktop.upkeep.history.note_lives import Life, content_of

Cleaner = Callable[[str, bytes], bytes]  # Takes a file's name and one of its versions, and removes the note's traces.
_BATCH_BYTES = MIB


class _Rewrite(NamedTuple):
    """A stored content of one file, and the cleaned content that replaces it."""

    store: int
    file: bytes
    changes: set[int]  # Those that refer to the old content.
    old_key: bytes
    data: bytes


def versions_of(records: HistoryRecords, lives: Sequence[Life]) -> dict[int, dict[str, list[bytes]]]:
    """Return all that is kept of a note, by each store that it has been in and each name that it has had there."""
    found: dict[int, dict[str, list[bytes]]] = {}
    for life in lives:
        contents = found.setdefault(life.store, {}).setdefault(life.file, [])
        contents += (content_of(records, key) for key in set(life.keys))
    return found


def forget(records: HistoryRecords, lives: Sequence[Life], cleaners: Mapping[int, Cleaner]) -> None:
    """Remove these lives, clean every version in the stores of `cleaners`, and overwrite the space that they took."""
    batch, size = list[_Rewrite](), 0
    for store, cleaner in cleaners.items():
        for rewrite in _rewrites(records, store, cleaner):
            batch.append(rewrite)
            size += len(rewrite.data)
            if size >= _BATCH_BYTES:
                _write(records, batch)
                batch, size = [], 0
    _write(records, batch)
    with records.database.writing() as db:
        for life in lives:
            name = blob(life.file)
            if life.is_latest:
                db.execute("DELETE FROM heads WHERE store = ? AND file = ?", (life.store, name))
            db.executemany("DELETE FROM versions WHERE change = ? AND file = ?", ((one, name) for one in life.changes))
        db.execute("DELETE FROM versions WHERE before IS after")
        sweep(db)
    records.database.scrub()


def _rewrites(records: HistoryRecords, store: int, cleaner: Cleaner) -> Iterator[_Rewrite]:
    """Yield each content of this store that the cleaner changes."""
    uses = defaultdict[tuple[bytes, bytes], set[int]](set)
    query = (
        "SELECT 0, file, hash, NULL FROM heads WHERE store = ?1 UNION ALL"
        " SELECT id, file, before, after FROM changes JOIN versions ON change = id WHERE store = ?1"
    )
    for change, name, *keys in records.database.rows(query, store):
        for key in filter(None, keys):
            uses[name, key].add(change)
    for (name, key), changes in uses.items():
        data = content_of(records, key)
        if (clean := cleaner(unblob(name), data)) != data:
            yield _Rewrite(store, name, changes, key, clean)


def _write(records: HistoryRecords, batch: Sequence[_Rewrite]) -> None:
    with records.database.writing() as db:
        for store, name, changes, old, data in batch:
            new = digest(data)
            db.execute("INSERT OR IGNORE INTO contents VALUES (?, ?)", (new, data))
            update = "UPDATE heads SET hash = ?, stamp = '' WHERE hash = ? AND file = ? AND store = ?"
            db.execute(update, (new, old, name, store))
            for side in ("before", "after"):
                update = f"UPDATE versions SET {side} = ? WHERE {side} = ? AND file = ? AND change = ?"
                db.executemany(update, ((new, old, name, change) for change in changes))
