"""Prepares text for SQLite's full-text search, FTS5.

FTS5 reduces English words to their stems, but it cannot split Chinese or Japanese into words. So such text is indexed
as overlapping pairs of characters, and any word of two or more characters then matches its pairs.
"""

import re
import unicodedata
from collections.abc import Iterable

LONGEST_QUERY = 2_000
_UNSPACED = "\u3005\u3041-\u3096\u30a1-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3\U00020000-\U0003134f"
_RUN = re.compile(f"[{_UNSPACED}]+")
_WORD = re.compile(rf"[{_UNSPACED}]+|[^\W_{_UNSPACED}]+")
_SURROGATE = re.compile("[\0\ud800-\udfff]")

QUESTION_WORDS = frozenset(
    """a about again all also am an and any are as at be been both but by can could d did do does doing each else for
    from had has have he hello her here hey hi him his how i if in into is it its just let ll m may maybe me might more
    most must my of on or other our out own please re really s same shall she should so some such t tell than thanks
    that the their them then there these they this those to too us ve very was we were what when where which who whom
    whose why will with would you your""".split()  # noqa: SIM905
)
# These are removed before the pairs are made. Otherwise each would also form a pair with its neighbours.
_CHINESE_QUESTION_WORDS = re.compile(
    "为什么|什么|怎么样|怎么|怎样|如何|哪些|哪个|哪里|哪儿|多少|是不是|有没有|是否|可以|请问|帮我|一下|这个|那个|我们|你们"
    "|[我你的了吗呢吧啊是]"
)


def indexed(text: str) -> str:
    """Return the text as it is indexed. A run of pairs ends with a lone character, so that each one starts a token."""
    if text.isascii():
        return text.replace("\0", " ")
    return _RUN.sub(lambda run: f" {' '.join(run[0][at : at + 2] for at in range(len(run[0])))} ", _plain(text))


def terms(text: str) -> list[str]:
    """Return the words and character pairs of a text, in order and without repeats."""
    found: list[str] = []
    for word in _WORD.findall(_plain(text).lower()):
        found += [word[at : at + 2] for at in range(max(len(word) - 1, 1))] if is_unspaced(word) else [word]
    return [*dict.fromkeys(found)]


def telling_terms(text: str) -> list[str]:
    """Return the terms of a text, leaving out the common words that any question has."""
    return [term for term in terms(_CHINESE_QUESTION_WORDS.sub(" ", text)) if term not in QUESTION_WORDS]


def is_unspaced(term: str) -> bool:
    return bool(_RUN.match(term))


def phrase(term: str) -> str:
    """Quote a term for a query. It holds only letters and digits, so in quotes it cannot act as an operator."""
    return f'"{term}"*' if len(term) == 1 and is_unspaced(term) else f'"{term}"'


def any_of(found: Iterable[str]) -> str:
    return " OR ".join(map(phrase, found))


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", _SURROGATE.sub(" ", text))
