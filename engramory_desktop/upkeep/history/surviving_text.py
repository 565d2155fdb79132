"""Measures whether a text still exists. Loss alerts, renames and forgetting all use this one measure.

Agents reword and rewrap what they move, so texts are compared by their terms and not by their lines. A term is a word
without its ending, or two neighbouring characters in a script that has no spaces. Filler words, the targets of links
and a note's frontmatter are left out, because they stay or change whatever happens to the facts.

A long text holds most common words somewhere, so it is not enough for a term to occur. The old text is cut into
passages of about a sentence, and a passage survives only as far as its terms stand close together in a new text. The
result is the share of the old text's terms that survive, from 0 to 1.

Nothing here reads a file, and the work grows in step with the length of the texts.
"""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from engramory_desktop.files.reading import as_text
from engramory_desktop.store.fields import body_of, read_fields

SAME_TEXT = 0.7  # From this share on, a text counts as moved or lightly edited.
REWORDED = 0.3  # From this share on, a text counts as retold in other words.

_PASSAGE_TERMS = 12
_STEP_TERMS = 20  # A window on a new text is two steps long, so every passage fits whole into some window.
_MOST_CANDIDATES = 40  # How many windows are tried for one passage. Those with its rarest terms come first.
_LEAST_OVERLAP = 1 / 3  # A window with fewer of a passage's terms has them by chance.
_STEM_LETTERS = 6

_UNSPACED = "\u0e00-\u0e7f\u3041-\u30ff\u3400-\u9fff\uac00-\ud7a3"
_WORD = re.compile(rf"([{_UNSPACED}]+)|([^\W_{_UNSPACED}]+)")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|ly|e|s)$")
_LINK_TARGET = re.compile(r"\]\((?!\w+://)[^()\n]{1,300}(?=\))")
_SENTENCE_END = re.compile(r"[.!?;]\s|[。！？；]|\n[ \t]*(?:[-*+|#]|\d+\.)|\n[ \t\r]*\n")
_CHINESE_FILLER = re.compile("[的了是在和与及或都也就把被]")
_FILLER = frozenset(
    """a about all also an and any are as at be been but by can do does for from had has have he her his how i if in
    into is it its md my new no not now of on or our s she should so t than that the their them then there
    these they this to was we were what when which who why will with would you your""".split()  # noqa: SIM905
)


class Texts:
    """Some texts, prepared once so that many old texts can be looked for in them."""

    def __init__(self, texts: Iterable[bytes]) -> None:
        self._windows: list[frozenset[str]] = []
        self._windows_with: dict[str, list[int]] = {}
        for data in texts:
            text = as_text(data)
            found = terms(f"{read_fields(text).values.get('description', '')}\n{body_of(text)}")
            for start in range(0, max(len(found) - _STEP_TERMS, 1), _STEP_TERMS):
                window = frozenset(found[start : start + 2 * _STEP_TERMS])
                for term in window:
                    self._windows_with.setdefault(term, []).append(len(self._windows))
                self._windows.append(window)

    def share_of(self, old: bytes, common: frozenset[str] = frozenset()) -> float:
        """Return how much of the old text is found in these texts. A text without any terms is never found.

        The `common` terms are not looked for, unless the text has no others.
        """
        whole = passages(old)
        wanted = [passage - common for passage in whole if not passage <= common] or whole
        total = sum(map(len, wanted))
        return sum(map(self._overlap, wanted)) / total if total else 0.0

    def count_found(self, wanted: frozenset[str]) -> int:
        """Count how many of these terms occur anywhere in the texts."""
        return len(wanted & self._windows_with.keys())

    def _overlap(self, passage: frozenset[str]) -> int:
        """Count the terms of a passage that stand together in the window that fits it best."""
        rarest_first = sorted((self._windows_with.get(term, []) for term in sorted(passage)), key=len)
        candidates = islice((number for numbers in rarest_first for number in numbers), _MOST_CANDIDATES)
        best = max((len(passage & self._windows[number]) for number in set(candidates)), default=0)
        return best if best == len(passage) or best >= max(2, _LEAST_OVERLAP * len(passage)) else 0


def surviving_share(old: bytes, *new: bytes) -> float:
    """Return how much of the old text is found in the new ones, from 0 to 1."""
    return Texts(new).share_of(old)


def still_exists(old: bytes, *new: bytes) -> bool:
    """Tell whether the new texts hold the old one, as they do after a move, a rename or a light edit."""
    return surviving_share(old, *new) >= SAME_TEXT


def common_terms(texts: Iterable[bytes]) -> frozenset[str]:
    """Find the terms that a third of these texts share. Such terms, like a template's, tell no text from another."""
    each = [set(terms(body_of(as_text(data)))) for data in texts]
    counts = Counter(term for found in each for term in found)
    return frozenset(term for term, count in counts.items() if count >= max(3, len(each) / 3))


def passages(data: bytes) -> list[frozenset[str]]:
    """Cut a note's body into the terms of each sentence. The description stands in for a body that says nothing."""
    text = as_text(data)
    return [*_passages(body_of(text))] or [*_passages(read_fields(text).values.get("description", ""))]


def terms(text: str) -> list[str]:
    """List the terms of a text in their order, with repeats."""
    text = _CHINESE_FILLER.sub(" ", unicodedata.normalize("NFKC", _LINK_TARGET.sub("](", text)).casefold())
    found: list[str] = []
    for run, word in _WORD.findall(text):
        if run:
            found += [run[at : at + 2] for at in range(max(len(run) - 1, 1))]
        elif word not in _FILLER:
            found.append(_ENDING.sub("", word)[:_STEM_LETTERS] if word.isalpha() else word)
    return found


def _passages(text: str) -> Iterator[frozenset[str]]:
    """Yield each sentence's terms. A long sentence is cut into parts of equal length."""
    for sentence in _SENTENCE_END.split(text):
        found = terms(sentence)
        parts = math.ceil(len(found) / _PASSAGE_TERMS)
        for part in range(parts):
            yield frozenset(found[part * len(found) // parts : (part + 1) * len(found) // parts])
