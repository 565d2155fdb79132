"""Which records bear on a message. No model is called."""

import json
import math
import re
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from itertools import islice

from engramory_desktop.db.database import blob
from engramory_desktop.db.search import TOKENIZER
from engramory_desktop.dream.block import MOST_ENTRIES, MOST_TOKENS, render, tokens_of
from engramory_desktop.dream.records import DESCRIPTIVE, Record, now_ms
from engramory_desktop.dream.storage import UNEXPIRED, VISIBLE, RecordStorage, marks
from engramory_desktop.recall.terms import any_of, phrase, telling_terms

LONGEST_MESSAGE = 20_000
_MOST_TERMS = 16
_PAGE = 40
_SATURATION = 2.2  # In FTS5's BM25, a term adds less than this many times its rarity.
_CONTINUATION = re.compile(r"(?:continue|go on|继续|接着|接着做)\s*[.!。！]?", re.IGNORECASE)
_MATCHING = "words CROSS JOIN records ON n = words.rowid WHERE words MATCH ? AND"

Search = tuple[str, str, tuple[object, ...]]  # What follows FROM, up to a further AND; the order; the values.


def recall(
    book: RecordStorage,
    project: str,
    text: str | None,
    kinds: Sequence[str] = (),
    language: str = "en",
    without: Collection[str] = (),
) -> list[Record]:
    """Best first, within the budget. With no text, the newest. `without` holds keys, as `key_of` gives them."""
    chosen: list[Record] = []
    with book.database.reading() as db:
        for source, order, values in _searches(db, project, text, kinds or DESCRIPTIVE) if db else ():
            assert db
            seen, limit = {record["id"] for record in chosen}, _PAGE
            # A record that overflows is skipped, so the ranking is asked again for more, without what cannot fit.
            while len(chosen) < MOST_ENTRIES:
                room = MOST_TOKENS - tokens_of(render(chosen, language))
                ranked = f"{source} AND tokens <= {room} ORDER BY {order} updated DESC, id"
                query = f"SELECT n, id, tokens FROM {ranked} LIMIT {limit}"
                rows = db.execute(query, values).fetchall()
                for n, record_id, tokens in rows:
                    if record_id not in seen and tokens <= room and len(chosen) < MOST_ENTRIES:
                        seen.add(record_id)
                        record = json.loads(db.execute("SELECT json FROM texts WHERE n = ?", (n,)).fetchone()[0])
                        if (used := tokens_of(render([*chosen, record], language))) <= MOST_TOKENS:
                            chosen.append(record)
                            room = MOST_TOKENS - used
                if len(rows) < limit:
                    break
                limit *= 10
    return [record for record in chosen if key_of(record) not in without]


def key_of(record: Record) -> str:
    return f"{record['id']}:{record['revision']}"


def _searches(db: sqlite3.Connection, project: str, text: str | None, kinds: Sequence[str]) -> Iterator[Search]:
    where = f"{VISIBLE} AND status = 'active' AND {UNEXPIRED} AND kind IN ({marks(kinds)})"
    values = blob(project), now_ms(), *kinds
    if text is None:
        yield f"records WHERE {where}", "", values
        return
    if _CONTINUATION.fullmatch(text.strip()):
        yield f"records WHERE {where} AND kind = 'activity' AND project != x''", "", values
    found = telling_terms(text[:LONGEST_MESSAGE])
    if len(found) > _MOST_TERMS:
        probe = f"SELECT 1 FROM {_MATCHING} {where} LIMIT 1"
        occurring = (term for term in _rarest_first(db, found) if db.execute(probe, (phrase(term), *values)).fetchone())
        found = [*islice(occurring, _MOST_TERMS)]
    if not found:
        return
    # Scoring every record that has a common word is what takes time. Those that beat all that the common words can
    # give must have a rare one, so they come first in the whole ranking, and are usually enough.
    rare, ceiling = _without_common(db, found)
    if len(rare) < len(found):
        has_rare = "+words.rowid IN (SELECT rowid FROM words WHERE words MATCH ?)"
        # Without the CASE, SQLite would score each match before it looked for a rare word.
        ahead = f"{_MATCHING} CASE WHEN {has_rare} THEN -bm25(words) > ? END AND {where}"
        yield ahead, "bm25(words),", (any_of(found), any_of(rare), ceiling, *values)
    yield f"{_MATCHING} {where}", "bm25(words),", (any_of(found), *values)


def _without_common(db: sqlite3.Connection, found: list[str]) -> tuple[list[str], float]:
    """The rarer terms, and a score that no record reaches on the others alone."""
    total = db.execute("SELECT max(n) FROM records").fetchone()[0]  # Too many only makes the ceiling safer.
    rarities = {}
    for term in found:
        if count := db.execute("SELECT count(*) FROM words WHERE words MATCH ?", (phrase(term),)).fetchone()[0]:
            rarities[term] = math.log(max((total - count + 0.5) / (count + 0.5), 1.001))
    rare, ceiling = sorted(rarities, key=rarities.__getitem__, reverse=True), 0.0
    while rare and (higher := ceiling + _SATURATION * rarities[rare[-1]]) < rarities[rare[0]]:
        ceiling = higher
        rare.pop()
    return rare if ceiling else found, ceiling


def _rarest_first(db: sqlite3.Connection, found: list[str]) -> list[str]:
    """One for each stem that any record has. Only FTS5 knows the stems, so the terms go through a table of its own."""
    db.execute("PRAGMA temp_store = MEMORY")
    db.execute(
        f"CREATE VIRTUAL TABLE IF NOT EXISTS temp.asked USING fts5 (text, content = '', tokenize = '{TOKENIZER}')"
    )
    db.execute("CREATE VIRTUAL TABLE IF NOT EXISTS temp.stems USING fts5vocab (temp, asked, instance)")
    db.execute("SAVEPOINT asking")
    try:
        db.executemany("INSERT INTO asked (rowid, text) VALUES (?, ?)", enumerate(found))
        counted = (
            "SELECT min(doc), (SELECT doc FROM vocabulary WHERE term = stems.term) AS count FROM stems GROUP BY term"
        )
        rows = db.execute(counted).fetchall()
    finally:
        db.execute("ROLLBACK TO asking")
        db.execute("RELEASE asking")
    return [found[at] for _, at in sorted((count, at) for at, count in rows if count)]
