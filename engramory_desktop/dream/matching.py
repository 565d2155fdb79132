"""Finds the records that say what a note says, so that they can be forgotten together with it."""

from engramory_desktop.dream.ledger import Ledger, Query
from engramory_desktop.dream.projects import is_character
from engramory_desktop.dream.records import Record, project_of
from engramory_desktop.recall.terms import telling_terms

MOST = 20
_SHARE = 0.5
_STEM = 5


def records_like(ledger: Ledger, character: str | None, name: str, text: str) -> list[Record]:
    """Return the records most like the note, whatever their status.

    `character` is the path of the character whose note it is, and only its records are searched. For any other note,
    the records of all projects are.

    A record matches if half of the words of its text, or of one of its quotes, are in the note. It also matches if it
    holds every word of the note's name.
    """
    named, noted, found = _words(name), _words(f"{name} {text}"), []
    for record in ledger.find(Query(character, limit=-1)):
        if character is None and is_character(project_of(record)):
            continue
        quotes = (one.get("excerpt", "") for one in record["evidence"])
        parts = [words for part in (f"{record['title']} {record['content']}", *quotes) if (words := _words(part))]
        share = max((len(words & noted) / len(words) for words in parts), default=0)
        if share >= _SHARE or (named and any(named <= words for words in parts)):
            found.append((share, record))
    return [record for _, record in sorted(found, key=lambda one: -one[0])[:MOST]]


def _words(text: str) -> set[str]:
    """Return the text's meaningful words, each cut to its first letters as a rough stem."""
    return {term[:_STEM] for term in telling_terms(text)} - {"user"}
