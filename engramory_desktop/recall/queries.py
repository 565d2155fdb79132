"""Turns a note into the columns of the search index, and what the user typed into FTS5 queries."""

import re
from collections.abc import Iterator
from datetime import date

from engramory_desktop.recall.terms import (
    LONGEST_QUERY,
    any_of,
    folded,
    indexed,
    is_unspaced,
    phrase,
    telling_terms,
    terms,
)
from engramory_desktop.store.dates import spellings

MOST_TERMS = 32
_STEMMABLE = re.compile(r"[a-z]{6,}")


def columns(name: str, description: str, body: str) -> tuple[str, str, str, str]:
    """Return a note's name, description and body as they are indexed, and a fourth column for unfinished words.

    FTS5 stores `running` as `run`, which the unfinished word `runn` would not find. So the fourth column repeats each
    long word with a digit added, which keeps FTS5 from shortening it.
    """
    spelt = set(_STEMMABLE.findall(folded(f"{name} {description} {body}")))
    return indexed(name), indexed(description), indexed(body), "0 ".join([*spelt, ""])


def query_for_day(day: date) -> str:
    """Return the query for notes whose text mentions a day, however they spell it."""
    return " OR ".join(f'"{spelt}"' for spelt in spellings(day))


def without_columns(query: str) -> str:
    """Return a query for a table that has only one column."""
    return query.replace("name:", "")


def queries(text: str, *, is_typing: bool) -> Iterator[str]:
    """Yield queries from strict to loose: all the words, then the last taken as unfinished, then any of them."""
    text = text[:LONGEST_QUERY]
    if not (found := terms(text)[:MOST_TERMS]):
        return
    *before, last = map(phrase, found)
    is_open = bool(terms(text[-1])) and not is_unspaced(found[-1])
    if not (is_typing and is_open):
        yield " AND ".join([*before, last])
    if is_open:
        # Nearly every note has a word that starts with any one letter, so a single letter is sought in names only.
        column = "name:" if len(found[-1]) == 1 else ""
        yield " AND ".join([*before, f"({last} OR {column}{last}*)"])
    if len(found) > 1 and (telling := telling_terms(text)[:MOST_TERMS]):
        yield any_of(telling)
