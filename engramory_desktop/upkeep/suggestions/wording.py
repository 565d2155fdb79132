"""Reduces a sentence to what it says: its terms, and which of them it rejects.

A term is the stem of an English word, a number, or a pair of Chinese characters, since Chinese has no spaces to split
at. Common synonyms become one term, in both languages. A term is rejected if it follows a word such as "not" or 不要
in its clause, which is how "npm, not pnpm" differs from "pnpm, not npm".
"""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from engramory_desktop.upkeep.suggestions import vocabulary

HAN = "\u3041-\u30ff\u3400-\u9fff"
_FILLERS = frozenset(vocabulary.FILLERS.split())
_COUNTED = frozenset(vocabulary.COUNTED.split())
_SYNONYMS = [line.split() for line in vocabulary.SYNONYMS.strip().splitlines()]
_NOT, _WITHOUT, _BEFORE, _AFTER = "not", "without", "before", "after"

_CHINESE_WORDS = (
    dict.fromkeys(vocabulary.CHINESE_FILLERS.split(), "")
    | {word: group[0] for group in _SYNONYMS for word in group if not word.isascii()}
    | dict.fromkeys(
        "而不是 而非 不要 不用 不能 不得 不许 不准 不可 不再 不应 禁止 严禁 避免 切勿 讨厌 勿 别 不".split(),  # noqa: SIM905
        _NOT,
    )
    | {"未经": _WITHOUT, "之前": "前", "以前": "前", "前": "前", "之后": "后", "以后": "后", "后": "后"}
    | {word: word for word in ("不同", "不错", "不过", "区别", "特别", "分别", "识别", "级别", "别名", "别人")}
    | dict.fromkeys(("当前", "然后", "最后"), "")
)
_CHINESE_WORD = re.compile("|".join(sorted(_CHINESE_WORDS, key=len, reverse=True)))
_NEGATION = re.compile(
    r"\b(?:instead of|rather than|no longer|cannot|can't|won't|never|avoid\w*|dislikes?|hates?|dont|no(?![.-]\w))\b"
    r"|n't\b"
)
_PREFERRED_OVER = re.compile(r"\b((?:prefer|favou?r|use|choose|pick)\w*\b[^.;,]{1,60}?)\bover\b")
_CLAUSE_END = re.compile(r"[,;:!?()\n。、—–]|\.(?!\w)| - |\bbut\b|而是|但是")
_COMMIT = r"\b(?=\d*[a-f])(?=[a-f]*\d)[0-9a-f]{7,40}\b"
_TOKEN = re.compile(rf"{_COMMIT}|\d{{4}}-\d\d-\d\d|\d+(?:\.\d+)*|[{HAN}]+|[^\W_{HAN}]+[+#]*")
_NUMBER_AS_NAME = re.compile(rf"(?:#|\b[A-Z]+-|第\s?|(?={_COMMIT}))({_COMMIT}|\d+)")
_PROPER_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+|\b[A-Z][a-z]+(?='s)")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|(?<!s)s)$")
_LAST_LETTER = re.compile(r"(?<=\w{3})e$|(?<=([b-df-hj-np-tv-z]))\1$")


class Wording(NamedTuple):
    """What a sentence or a short paragraph says."""

    order: tuple[str, ...]  # Its terms, each once, as they come.
    terms: frozenset[str]
    rejected: frozenset[str]
    topics: frozenset[str]  # The terms before a negation in its clause, such as "tests" in "tests must not sleep".
    later: frozenset[str]  # The terms that follow "before".
    earlier: frozenset[str]  # The terms that follow "after".
    labels: frozenset[str]  # Dates, commits, proper names, and numbers that name a thing.

    @property
    def numbers(self) -> set[str]:
        return {term for term in self.terms - self.labels if term[0].isdigit()}


_NONE = frozenset[str]()


def wording(text: str) -> Wording:
    text = unicodedata.normalize("NFKC", text).replace("’", "'")
    labels = {*_NUMBER_AS_NAME.findall(text), *(stem(name.lower()) for name in _PROPER_NAME.findall(text))}
    is_wanted: dict[str, bool] = {}
    topics = set[str]()
    timed: dict[str, set[str]] = {_BEFORE: set(), _AFTER: set()}
    for clause in _CLAUSE_END.split(_PREFERRED_OVER.sub(r"\1 not ", _NEGATION.sub(" not ", text.casefold()))):
        words, said = _words(clause), list[str]()
        # "Never push without asking" asks for both, so its two negations cancel.
        negations = () if _NOT in words and _WITHOUT in words else (_NOT, _WITHOUT)
        is_negated, time, previous, said_before = False, None, "", dict[str, int]()
        for word in words:
            if word in (_NOT, _WITHOUT):
                is_negated = word in negations
                said_before[word] = len(said)
            elif word in timed:
                time = word
            elif word in ("前", "后"):  # These follow what they are about.
                said_before[word] = len(said)
            elif term := stem(word):
                said.append(term)
                is_wanted[term] = is_wanted.get(term, False) or not is_negated
                if time:
                    timed[time].add(term)
                if word[0].isdigit() and (previous in _COUNTED or "-" in word):
                    labels.add(term)
            previous = word
        for word, terms in ((_NOT, topics), ("前", timed[_BEFORE]), ("后", timed[_AFTER])):
            terms.update(said[: said_before.get(word, 0)])
    rejected = (term for term, wanted in is_wanted.items() if not wanted)
    groups = is_wanted, rejected, topics, timed[_BEFORE], timed[_AFTER], labels
    return Wording(tuple(is_wanted), *(frozenset(group) or _NONE for group in groups))


def terms_of(text: str) -> frozenset[str]:
    """Return only the terms of a text, which is quicker than its whole wording."""
    words = set(_words(unicodedata.normalize("NFKC", text).casefold()))
    return frozenset(map(stem, words - {_NOT, _WITHOUT, "前", "后"})) - {""}


def is_commit(term: str) -> bool:
    """Say whether a term is the hash of a commit, which marks a record of one event."""
    return bool(re.fullmatch(_COMMIT, term))


def likeness(one: frozenset[str], other: frozenset[str]) -> float:
    """Return the share of their terms that two texts have in common, from 0 to 1."""
    return 2 * len(one & other) / (len(one) + len(other)) if one and other else 0


def _words(text: str) -> list[str]:
    if text.isascii():
        return _TOKEN.findall(text)
    words: list[str] = []
    for word in _TOKEN.findall(_CHINESE_WORD.sub(lambda found: f" {_CHINESE_WORDS[found[0]]} ", text)):
        is_run = len(word) > 2 and "\u3041" <= word[0] <= "\u9fff"
        words += [word[at : at + 2] for at in range(len(word) - 1)] if is_run else [word]
    return words


def _root(word: str) -> str:
    return _LAST_LETTER.sub("", _ENDING.sub("", re.sub(r"(?<=\w\w)ie[sd]$", "y", word)))


_SAME_AS = {_root(word): _root(group[0]) for group in _SYNONYMS for word in group if word.isascii()}
_FILLER_ROOTS = frozenset(_root(word) for word in _FILLERS if len(word) > 3)


@lru_cache(maxsize=65_536)
def stem(word: str) -> str:
    """Return the term for a word in lower case, or an empty text if the word says nothing."""
    if word in _FILLERS:
        return ""
    root = _root(word) if word.isascii() and word.isalpha() else word
    return "" if root in _FILLER_ROOTS else _SAME_AS.get(root, root)


def _groups(lines: str) -> dict[str, int]:
    return {stem(word): at for at, line in enumerate(lines.strip().splitlines()) for word in line.split()}


RIVALS, SUBJECTS = _groups(vocabulary.RIVALS), _groups(vocabulary.SUBJECTS)


def are_of_one_group(one: frozenset[str], other: frozenset[str], groups: dict[str, int]) -> bool:
    """Say whether a term of each set stands on the same line of `RIVALS`, or of `SUBJECTS`."""
    return not {groups[term] for term in one if term in groups}.isdisjoint(groups.get(term) for term in other)
