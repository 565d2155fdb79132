"""Erasing a note from `history.db`, under every name and in every store that it has had."""

import os
import re
import sqlite3
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache

from engramory_desktop.db.database import BusyDatabase, blob, unblob
from engramory_desktop.db.history import digest
from engramory_desktop.db.pruning import sweep
from engramory_desktop.files.probing import probed
from engramory_desktop.files.reading import as_text
from engramory_desktop.store.fields import body_of, read_fields
from engramory_desktop.store.listing import CONFLICT_COPY, list_folder
from engramory_desktop.upkeep.doctor.conflicts import original_of

_PATIENCE_SECONDS = 3
_TARGET = re.compile(r"(?<=\]\()(?!\w+://)[^)\n]{1,1000}|(?<=\]:)(?! *\w+://).{1,1000}|(?<=\[\[)[^\[\]\n]{1,300}/")


def forget(
    database: BusyDatabase, store: int, file: str, cleaners: Mapping[int, Callable[[str, bytes], bytes]]
) -> None:
    """Takes out a file under all its earlier names, and rewrites each version of the other files in its stores."""
    with database.writing() as db:
        for life in _lives_of(db, store, file):
            own = blob(life.file)
            if life.is_latest:
                db.execute("DELETE FROM heads WHERE store = ? AND file = ?", (life.store, own))
            db.executemany("DELETE FROM versions WHERE change = ? AND file = ?", ((one, own) for one in life.changes))
        for owner, cleaned in cleaners.items():
            for name, keys in _hashes(db, owner).items():
                for old in keys:
                    data = _content(db, old)
                    if (clean := cleaned(name, data)) != data:
                        _swap(db, owner, name, old, clean)
        db.execute("DELETE FROM versions WHERE before IS after")
        sweep(db)
    database.scrub()


def versions_of(database: BusyDatabase, store: int, file: str) -> dict[int, dict[str, list[bytes]]]:
    """All that is kept of a file, by each store that it has been in and each name that it has had there."""
    found: dict[int, dict[str, list[bytes]]] = {}
    with database.reading() as db:
        for life in _lives_of(db, store, file) if db else ():
            assert db
            contents = found.setdefault(life.store, {}).setdefault(life.file, [])
            contents += (_content(db, key) for key in set(life.keys))
    return {store: {}} | found


@dataclass(eq=False)
class _Life:
    """One note under one name, from its coming to its going. Another may have that name before or after it."""

    store: int
    file: str
    keys: list[bytes] = field(default_factory=list)  # Oldest first.
    changes: list[int] = field(default_factory=list)
    is_over: bool = False
    is_latest: bool = False


def _lives_of(db: sqlite3.Connection, store: int, file: str) -> list[_Life]:
    """The file's, and those that are over and were the same note: renamed, archived, moved, or a copy of it.

    One content in common is not enough, since two notes may start from one stub, or be wiped by one line.
    """
    gist, lives = cache(lambda key: _gist(_content(db, key))), _lives(db)
    found = [life for life in lives if (life.store, life.file) == (store, file)]
    rest = [life for life in lives if life.is_over and (life.store, life.file) != (store, file)]
    for own in found:
        gists = {gist(key) for key in own.keys}
        for life in [*rest]:
            first, last = gist(life.keys[0]), gist(life.keys[-1])
            is_same = last == gist(own.keys[0]) or (first in gists and last in gists)
            is_same |= own.is_over and first == gist(own.keys[-1])
            is_copy = life.store == own.store and CONFLICT_COPY.search(life.file) and original_of(life.file) == own.file
            if is_copy or (is_same and last):
                rest.remove(life)
                found.append(life)
    return found


def _lives(db: sqlite3.Connection) -> list[_Life]:
    lives: dict[tuple[int, bytes], list[_Life]] = {}
    query = "SELECT store, file, id, before, after FROM changes JOIN versions ON change = id ORDER BY id"
    for store, name, change, before, after in db.execute(query).fetchall():
        named = lives.setdefault((store, name), [])
        if not named or named[-1].is_over:
            named.append(_Life(store, unblob(name)))
        named[-1].keys += filter(None, (before, after))
        named[-1].changes.append(change)
        named[-1].is_over = after is None
    folders = [unblob(real) for (real,) in db.execute("SELECT real FROM stores")]
    answering = probed(list_folder, folders, _PATIENCE_SECONDS)
    query = "SELECT store, file, hash, present, real FROM heads JOIN stores ON id = store"
    for store, name, key, present, real in db.execute(query).fetchall():
        named = lives.setdefault((store, name), [])
        if not named or (present and named[-1].is_over):
            named.append(_Life(store, unblob(name)))
        named[-1].keys.append(key)
        # History records no deletion in a store whose folder was renamed.
        is_missing = (folder := unblob(real)) in answering and not os.path.lexists(os.path.join(folder, unblob(name)))
        named[-1].is_over = is_missing or not present
        named[-1].is_latest = True
    return [life for named in lives.values() for life in named]


def _gist(data: bytes) -> bytes:
    """What a move or a rename leaves as it was: not the note's name, nor where its links lead. Empty for no text."""
    text = as_text(data)
    words = _TARGET.sub("", f"{read_fields(text).values.get('description', '')} {body_of(text)}").split()
    return digest(" ".join(words).encode(errors="replace")) if words else b""


def _hashes(db: sqlite3.Connection, store: int) -> dict[str, set[bytes]]:
    found: dict[str, set[bytes]] = {}
    query = (
        "SELECT file, hash, NULL FROM heads WHERE store = ?1 UNION ALL"
        " SELECT file, before, after FROM changes JOIN versions ON change = id WHERE store = ?1"
    )
    for name, *keys in db.execute(query, (store,)).fetchall():
        found.setdefault(unblob(name), set()).update(filter(None, keys))
    return found


def _content(db: sqlite3.Connection, key: bytes) -> bytes:
    return bytes(db.execute("SELECT data FROM contents WHERE hash = ?", (key,)).fetchone()[0])


def _swap(db: sqlite3.Connection, store: int, file: str, old: bytes, data: bytes) -> None:
    values = digest(data), old, blob(file), store
    db.execute("INSERT OR IGNORE INTO contents VALUES (?, ?)", (digest(data), data))
    db.execute("UPDATE heads SET hash = ?, stamp = '' WHERE hash = ? AND file = ? AND store = ?", values)
    for side in ("before", "after"):
        mine = "SELECT id FROM changes WHERE store = ?"
        db.execute(f"UPDATE versions SET {side} = ? WHERE {side} = ? AND file = ? AND change IN ({mine})", values)
