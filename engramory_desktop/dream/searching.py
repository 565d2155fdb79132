"""Finds the records that match a query of the search, so that they can be ranked among the notes."""

import json
import os

from engramory_desktop.db.database import UNUSABLE
from engramory_desktop.db.search import Columns, RecordHit
from engramory_desktop.dream.records import DESCRIPTIVE, Record, now_ms
from engramory_desktop.dream.storage import UNEXPIRED, RecordStorage, marks, searched_texts
from engramory_desktop.recall.queries import columns, without_columns


def records_matching(
    storage: RecordStorage, project: str | None, query: str, limit: int
) -> list[tuple[RecordHit, Columns]]:
    """Return the active records that match an FTS5 query, best first, each with the texts that it is ranked by.

    With a `project`, only those that its agents may be given count. If the records cannot be read there are none, so
    that notes are still found.
    """
    if not os.path.exists(storage.database.path):
        return []
    storage.renew_words()
    where, values = UNEXPIRED, [without_columns(query), now_ms()]
    if project is not None:
        where += f" AND {storage.visible(project)} AND kind IN ({marks(DESCRIPTIVE)})"
        values += DESCRIPTIVE
    best = (
        "SELECT n, rank FROM words CROSS JOIN records ON n = words.rowid"
        f" WHERE words MATCH ? AND status = 'active' AND {where} ORDER BY rank LIMIT ?"
    )
    try:
        rows = storage.database.rows(f"SELECT json FROM ({best}) JOIN texts USING (n) ORDER BY rank", *values, limit)
    except UNUSABLE:
        return []
    return [_as_hit(json.loads(text)) for (text,) in rows]


def _as_hit(record: Record) -> tuple[RecordHit, Columns]:
    title, content = record["title"], record["content"]
    others = "\n".join(text for text in searched_texts(record) if text not in (title, content))
    return RecordHit("", "", title, content, record["id"]), columns(title, content, others)
