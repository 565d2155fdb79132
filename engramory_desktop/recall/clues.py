"""Picks from a message what is worth looking for in notes."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from engramory_desktop.recall.everyday_words import COMMONPLACE_IDENTIFIERS, EMPTY, EVERYDAY_CHINESE
from engramory_desktop.recall.terms import folded, is_unspaced, phrase, telling_terms

_START, _END = 1_500, 500  # A long message is mostly something pasted, with the request before or after it.
_MOST_CLUES = 160
_SHORT_CHINESE, _FAIRLY_SHORT_CHINESE = 2, 4  # In words of two characters.
_SHORTEST_IDENTIFIER = 5
_LONGEST_PIECE = 6
_NAME = re.compile(r"[A-Za-z0-9_]+(?:[.-][A-Za-z0-9_]+)*")
_LOOKS_LIKE_CODE = re.compile(
    r"""[A-Za-z0-9]_[A-Za-z0-9]         # retry_limit
      | [A-Za-z]-?\d\d | [A-Za-z]\d+[A-Za-z]   # PAY-4821, e3b0c44
      | ^[A-Z]{3,}-\d                    # PAY-7
      | ^[a-z]{2,}[A-Z]                 # parseLedger
      | [A-Z][a-z]{3,}[A-Z][a-z]{6,} | [a-z][A-Z][a-z]+[A-Z]   # LedgerImporter, NullPointerError
      | [A-Za-z0-9]{2}\.[a-z]{2}        # ledger.py
      | [A-Za-z]{3}-[a-z]+-\d           # ledger-db-2
    """,
    re.VERBOSE,
)
_CAPITALISED = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{3,}")
_HIRAGANA = re.compile("[\u3041-\u3096]+")  # Japanese spells its particles and endings in it.


class Clue(NamedTuple):
    """A word of a message, or a piece of a text that has no spaces. Clues that overlap count as one word."""

    term: str
    start: int
    end: int
    is_everyday: bool = False
    is_identifier: bool = False  # Such as a name in code or a ticket's number. Its `term` may be several words.
    is_short_chinese: bool = False  # It stands in a Chinese message that may well have only one telling word.
    may_be_name: bool = False  # It has a capital inside a sentence, or stands in a fairly short Chinese message.

    @property
    def query(self) -> str:
        return phrase(self.term)

    def is_name_of(self, name: str) -> bool:
        """Say whether this is a note's whole name. In Chinese a clue is only a piece, so a part of the name will do."""
        return self.term in name if _is_chinese(self.term) else self.term == name.lower()


def clues_in(message: str) -> list[Clue]:
    """Return a message's clues in their order, each once."""
    if len(message) > _START + _END:
        message = f"{message[:_START]} {message[-_END:]}"
    found: dict[str, Clue] = {}
    for clue in _clues(message):
        found.setdefault(clue.term, clue)
    clues = [*found.values()]
    if len(clues) > _MOST_CLUES:
        del clues[_MOST_CLUES * 3 // 4 : -_MOST_CLUES // 4]
    words, capitalised = count_words(clues), {word.lower() for word in _CAPITALISED.findall(message)}
    return [
        clue._replace(is_short_chinese=words <= _SHORT_CHINESE, may_be_name=words <= _FAIRLY_SHORT_CHINESE)
        if _is_chinese(clue.term)
        else clue._replace(may_be_name=clue.term in capitalised)
        for clue in clues
    ]


def apart(clues: Iterable[Clue]) -> Iterator[Clue]:
    """Yield those of the clues that overlap no earlier one."""
    taken: set[int] = set()
    for clue in clues:
        if taken.isdisjoint(span := range(clue.start, clue.end)):
            taken.update(span)
            yield clue


def count_words(clues: Iterable[Clue]) -> int:
    return sum(1 for _ in apart(clues))


def _clues(message: str) -> Iterator[Clue]:
    done = offset = 0
    for name in _NAME.finditer(message):
        is_quoted = message[name.start() - 1 : name.start()] == "`" == message[name.end() : name.end() + 1]
        if len(name[0]) >= _SHORTEST_IDENTIFIER and (is_quoted or _LOOKS_LIKE_CODE.search(name[0])):
            before = folded(message[done : name.start()])
            yield from _words(before, offset)
            offset += len(before) + _LONGEST_PIECE
            yield from _identifier(name[0], offset)
            done, offset = name.end(), offset + 1
    yield from _words(folded(message[done:]), offset)


def _identifier(name: str, at: int) -> Iterator[Clue]:
    """Yield the whole identifier and then its parts, all in one place, so that together they count as one word."""
    is_commonplace = name.lower() in COMMONPLACE_IDENTIFIERS
    if whole := " ".join(re.findall("[a-z0-9]+", name.lower())):
        yield Clue(whole, at, at + 1, is_everyday=is_commonplace, is_identifier=not is_commonplace)
    if not is_commonplace:
        yield from (Clue(part, at, at + 1) for part in telling_terms(name) if _tells(part))


def _words(text: str, offset: int) -> Iterator[Clue]:
    at = 0
    for term in telling_terms(text):
        at = max(text.find(term, at), at)
        if not is_unspaced(term):
            start, at = at, at + len(term)
            end = at
        else:  # A word of an alphabet such as Thai is about twice as long as a piece.
            start, end = at, at + (len(term) if len(term) < 3 else _LONGEST_PIECE)
        if _tells(term):
            is_everyday = term in EVERYDAY_CHINESE or bool(_HIRAGANA.fullmatch(term))
            yield Clue(term, offset + start, offset + end, is_everyday)


def _tells(term: str) -> bool:
    if term in EMPTY or (len(term) == 2 and term[0] in EMPTY and term[1] in EMPTY and _is_chinese(term)):
        return False
    return is_unspaced(term) or len(term) > (2 if term.isdigit() else 1)


def _is_chinese(term: str) -> bool:
    return all("\u3400" <= character <= "\u9fff" for character in term)
