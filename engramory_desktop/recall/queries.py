"""From what was typed to FTS5 queries over the notes, and from a note to its columns."""

import re
from collections.abc import Iterator

from engramory_desktop.recall.terms import LONGEST_QUERY, any_of, indexed, is_unspaced, phrase, telling_terms, terms

MOST_TERMS = 32
_STEMMABLE = re.compile(r"[a-z]{6,}")


def columns(name: str, description: str, body: str) -> tuple[str, str, str, str]:
    """The last holds long words with a digit added, which keeps them unstemmed: `runn` begins no `run`."""
    spelt = set(_STEMMABLE.findall(f"{name} {description} {body}".lower()))
    return indexed(name), indexed(description), indexed(body), "0 ".join([*spelt, ""])


def queries(text: str, *, is_typing: bool) -> Iterator[str]:
    """From the strictest: every word, then with the last one unfinished, then any word."""
    text = text[:LONGEST_QUERY]
    if not (found := terms(text)[:MOST_TERMS]):
        return
    *before, last = map(phrase, found)
    is_open = text[-1].isalnum() and not is_unspaced(found[-1])
    if not (is_typing and is_open):
        yield " AND ".join([*before, last])
    if is_open:
        # One letter begins a word of nearly every note.
        yield " AND ".join([*before, f"({last} OR {'name:' * (len(found[-1]) == 1)}{last}*)"])
    if len(found) > 1 and (telling := telling_terms(text)[:MOST_TERMS]):
        yield any_of(telling)
