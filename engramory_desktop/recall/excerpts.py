"""Picks the passage of a note that shows why a search found it."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from engramory_desktop.recall.queries import MOST_TERMS
from engramory_desktop.recall.terms import LONGEST_QUERY, folded, is_unspaced, telling_terms, terms

_BEFORE, _LENGTH = 40, 240  # Characters that are shown before the first match, and in all.
_MOST_MATCHES = 200
_ENDING = re.compile(r"(?<=\w{3})(?:ations?|ments?|ings?|ies|ied|ed|es|ly|[sey])$")
_MARKUP = re.compile(r"`|^[ \t]*(?:#+|[-*>])[ \t]", re.MULTILINE)
_BOLD = re.compile(r"(?<![\w/*])\*\*(\w[^*\n]{0,200})\*\*")  # Not the stars of a pattern such as `src/**/*.py`.


class Excerpt(NamedTuple):
    """A short passage on one line. `matches` holds the start and end of each word that was sought."""

    text: str
    matches: tuple[tuple[int, int], ...] = ()


def excerpt(query: str, *passages: str) -> Excerpt:
    """Return the stretch with the most of the query's words. If none has any, return the start of the first passage."""
    composed = (unicodedata.normalize("NFC", passage) for passage in passages)
    texts = [text for passage in composed if (text := " ".join(_MARKUP.sub("", without_bold(passage)).split()))]
    sought = (telling_terms(query[:LONGEST_QUERY]) or terms(query[:LONGEST_QUERY]))[:MOST_TERMS]
    patterns = [re.compile(_pattern(term)) for term in sought]
    stretches = [stretch for text in texts for stretch in _stretches(text, patterns)]
    if not stretches:
        return Excerpt(texts[0][:_LENGTH] if texts else "")
    text = max(stretches, key=lambda stretch: _count_found(patterns, folded(stretch)))
    matches: list[tuple[int, int]] = []
    for start, end in sorted(_places(text, patterns, _LENGTH)):
        if matches and start <= matches[-1][1]:
            matches[-1] = matches[-1][0], max(end, matches[-1][1])
        else:
            matches.append((start, end))
    return Excerpt(text, tuple(matches))


def without_bold(text: str) -> str:
    """Take the stars off bold words, for a place that shows markdown as one plain paragraph."""
    return _BOLD.sub(r"\1", text)


def _pattern(term: str) -> str:
    """Match a term in its other forms too, as the search does: `running` finds `runs`."""
    if is_unspaced(term):
        return f"(?=({re.escape(term)}))"
    stem = _ENDING.sub("", term)
    if stem != term and len(stem) > 3 and stem[-1] == stem[-2]:
        stem = stem[:-1]
    return rf"(?<![a-z0-9])({re.escape(stem)}[a-z0-9]*)"


def _count_found(patterns: list[re.Pattern[str]], text: str) -> int:
    return sum(bool(pattern.search(text)) for pattern in patterns)


def _places(text: str, patterns: list[re.Pattern[str]], most: int) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each pattern's first matches. They are sought in the folded text."""
    letters = {ord(character): folded(character) for character in set(text)}
    plain = text.translate(letters)
    origins: Sequence[int] = range(len(text) + 1)
    if any(len(spelt) != 1 for spelt in letters.values()):
        origins = [*(at for at, character in enumerate(text) for _ in letters[ord(character)]), len(text)]
    for pattern in patterns:
        for found in islice(pattern.finditer(plain), most):
            start, end = found.span(1)
            yield origins[start], max(origins[end], origins[end - 1] + 1)


def _stretches(text: str, patterns: list[re.Pattern[str]]) -> list[str]:
    """Return the text around the first few matches of each pattern, in the order of the text."""
    each = _MOST_MATCHES // len(patterns) if patterns else 0
    starts = {start for start, _ in _places(text, patterns, each)}
    stretches = []
    for match_start in sorted(starts):
        start = max(0, match_start - _BEFORE)
        if start and (space := text.find(" ", start, match_start)) >= 0:
            start = space + 1
        end = start + _LENGTH
        stretches.append(f"{'…' if start else ''}{text[start:end]}{'…' if end < len(text) else ''}")
    return stretches
