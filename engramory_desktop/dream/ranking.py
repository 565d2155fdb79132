"""Finds the records that bear on a message, without calling a model.

Records are ranked by BM25 over SQLite's full-text index. Of a long message only the rarest terms count. The best
records are then taken in order for as long as they fit into the block that an agent is given; one that is too large is
passed over.
"""

import json
import re
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from engramory_desktop.db.search import TOKENIZER
from engramory_desktop.dream.block import MOST_ENTRIES, MOST_TOKENS, render, tokens_of
from engramory_desktop.dream.records import DESCRIPTIVE, Record, now_ms
from engramory_desktop.dream.storage import UNEXPIRED, RecordStorage, marks
from engramory_desktop.recall.terms import any_of, phrase, telling_terms

LONGEST_MESSAGE = 20_000
_MOST_TERMS = 16
_PAGE = 40
_CONTINUATION = re.compile(r"(?:continue|go on|继续|接着|接着做)\s*[.!。！]?", re.IGNORECASE)
_MATCHING = "words CROSS JOIN records ON n = words.rowid WHERE words MATCH ? AND"


class _Search(NamedTuple):
    """The parts of one SQL query for candidates."""

    source: str  # What follows FROM, including the conditions.
    order: str  # What follows ORDER BY.
    values: tuple[object, ...]


def recall(
    storage: RecordStorage,
    project: str,
    text: str | None,
    kinds: Sequence[str] = (),
    language: str = "en",
    without: Collection[str] = (),
) -> list[Record]:
    """Return the best records for a message that fit into one block, best first. With no text, return the newest.

    `without` names records that the agent already has, as `key_of` spells them. They are left out of the result, and
    no others take their place.
    """
    chosen: list[Record] = []
    storage.renew_words()
    with storage.database.reading() as db:
        if db is None:
            return []
        for search in _searches(db, storage.visible(project), text, kinds or DESCRIPTIVE):
            _add_what_fits(db, search, chosen, language)
    return [record for record in chosen if key_of(record) not in without]


def key_of(record: Record) -> str:
    """Return a name for this revision of the record."""
    return f"{record['id']}:{record['revision']}"


def _add_what_fits(db: sqlite3.Connection, search: _Search, chosen: list[Record], language: str) -> None:
    """Append the search's best records to `chosen` until the block is full or the candidates run out."""
    seen, limit = {record["id"] for record in chosen}, _PAGE
    # If a page of candidates does not fill the block, a larger one is fetched, without the records that cannot fit.
    while len(chosen) < MOST_ENTRIES:
        room = MOST_TOKENS - tokens_of(render(chosen, language))
        query = f"SELECT n, id, tokens FROM {search.source} AND tokens <= {room} ORDER BY {search.order} LIMIT {limit}"
        rows = db.execute(query, search.values).fetchall()
        for n, record_id, tokens in rows:
            if record_id not in seen and tokens <= room and len(chosen) < MOST_ENTRIES:
                seen.add(record_id)
                record = json.loads(db.execute("SELECT json FROM texts WHERE n = ?", (n,)).fetchone()[0])
                if (used := tokens_of(render([*chosen, record], language))) <= MOST_TOKENS:
                    chosen.append(record)
                    room = MOST_TOKENS - used
        if len(rows) < limit:
            return
        limit *= 10


def _searches(db: sqlite3.Connection, visible: str, text: str | None, kinds: Sequence[str]) -> Iterator[_Search]:
    """Yield the searches to run for a message. The records of an earlier one rank above those of a later one."""
    where = f"{visible} AND status = 'active' AND {UNEXPIRED} AND kind IN ({marks(kinds)})"
    values = now_ms(), *kinds
    newest_first = "updated DESC, id"
    if text is None:
        yield _Search(f"records WHERE {where}", newest_first, values)
        return
    if _CONTINUATION.fullmatch(text.strip()):
        yield _Search(f"records WHERE {where} AND kind = 'activity' AND project != x''", newest_first, values)
    terms = telling_terms(text[:LONGEST_MESSAGE])
    if len(terms) > _MOST_TERMS:
        probe = f"SELECT 1 FROM {_MATCHING} {where} LIMIT 1"
        occurring = (term for term in _rarest_first(db, terms) if db.execute(probe, (phrase(term), *values)).fetchone())
        terms = list(islice(occurring, _MOST_TERMS))
    if terms:
        yield _Search(f"{_MATCHING} {where}", f"bm25(words), {newest_first}", (any_of(terms), *values))


def _rarest_first(db: sqlite3.Connection, terms: list[str]) -> list[str]:
    """Sort the terms by how few records have them, keeping one term for each stem and none that no record has.

    Only FTS5 knows how it stems a word, so the terms are put through a temporary full-text table.
    """
    db.execute("PRAGMA temp_store = MEMORY")
    db.execute(
        f"CREATE VIRTUAL TABLE IF NOT EXISTS temp.asked USING fts5 (text, content = '', tokenize = '{TOKENIZER}')"
    )
    db.execute("CREATE VIRTUAL TABLE IF NOT EXISTS temp.stems USING fts5vocab (temp, asked, instance)")
    db.execute("SAVEPOINT asking")
    try:
        db.executemany("INSERT INTO asked (rowid, text) VALUES (?, ?)", enumerate(terms))
        counted = (
            "SELECT min(doc), (SELECT doc FROM vocabulary WHERE term = stems.term) AS count FROM stems GROUP BY term"
        )
        rows = db.execute(counted).fetchall()
    finally:
        db.execute("ROLLBACK TO asking")
        db.execute("RELEASE asking")
    return [terms[at] for _, at in sorted((count, at) for at, count in rows if count)]
