"""Carries a corrected value from a note's text into the words of its index line.

An index line is often worded differently from its note, and the editor does not show it. If the user changes `5432` to
`5433` in the note, the line would keep giving agents the old port. So a few words that were replaced, and that the note
no longer has anywhere, are replaced in the line too. Unless they are a number, a word next to them must match as well.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from engramory_desktop.files.matching import differences

_CJK = "\u2e80-\u9fff\uac00-\ud7af"
_WORD = re.compile(rf"[{_CJK}]|[^\W{_CJK}]+(?:[./:@-][^\W{_CJK}]+)*")
_MOST_WORDS = 4


class Correction(NamedTuple):
    """Some words that were replaced, with the word on each side of them. Only `new` keeps its letter case."""

    old: list[str]
    new: str
    left: str
    right: str


def corrections(before: str, after: str) -> list[Correction]:
    """List the short replacements that turned one text into the other, if their old words are gone from it."""
    new_words = [*_WORD.finditer(after)]
    old, new = [word.casefold() for word in _WORD.findall(before)], [word[0].casefold() for word in new_words]
    everything, found = f" {' '.join(new)} ", []
    for start, end, new_start, new_end in differences(old, new):
        if 0 < end - start <= _MOST_WORDS and 0 < new_end - new_start <= _MOST_WORDS:
            text = after[new_words[new_start].start() : new_words[new_end - 1].end()]
            if f" {' '.join(old[start:end])} " not in everything and not re.search(r"[\n\[\]|`<*]", text):
                left, right = "".join(old[max(start - 1, 0) : start]), "".join(old[end : end + 1])
                found.append(Correction(old[start:end], text, left, right))
    return found


def corrected(text: str, wanted: Iterable[Correction]) -> str:
    """Return a short text with these corrections made where they clearly apply."""
    for correction in wanted:
        words, length = [*_WORD.finditer(text)], len(correction.old)
        plain = [word[0].casefold() for word in words]
        is_number = re.search(r"\d\S*\d", " ".join(correction.old))
        for at in range(len(words)):
            left, right = plain[max(at - 1, 0) : at], plain[at + length : at + length + 1]
            has_neighbour = correction.left in left or correction.right in right
            if plain[at : at + length] == correction.old and (is_number or has_neighbour):
                text = text[: words[at].start()] + correction.new + text[words[at + length - 1].end() :]
                break
    return text
