"""Prepares text for SQLite's full-text search, FTS5.

FTS5 reduces English words to their stems, and does little for other languages. So both notes and queries are prepared:

- Letters are folded to what people type on a plain keyboard: `Đường` to `duong`, `ß` to `ss`, `ё` to `е`.
- FTS5 ends a word at a vowel sign, such as those of Hindi or Thai. Each sign is therefore replaced by a character from
  Unicode's private use area, which FTS5 takes for a letter. Terms are for comparing, and not for showing.
- Text without spaces is cut into overlapping pieces: pairs of characters in Chinese, Japanese and Korean, and triples
  in alphabets such as Thai. A word then matches wherever its pieces stand.
"""

import re
import unicodedata
from collections.abc import Iterable

LONGEST_QUERY = 2_000
_STAND_INS = 0xF0000  # Added to a vowel sign's code point.
_IN_PAIRS = "\u3005\u3041-\u3096\u30a1-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3\U00020000-\U0003134f"
# Thai and Lao, Burmese, Khmer, the Tai scripts, Balinese and Javanese.
_UNSPACED_ALPHABETS = (
    (0x0E00, 0x0EFF),
    (0x1000, 0x109F),
    (0x1780, 0x17FF),
    (0x1950, 0x19DF),
    (0x1A20, 0x1AAF),
    (0x1B00, 0x1B7F),
    (0xA980, 0xA9FF),
    (0xAA60, 0xAADF),
)
_IN_TRIPLES = "".join(
    f"{chr(first + shift)}-{chr(last + shift)}" for first, last in _UNSPACED_ALPHABETS for shift in (0, _STAND_INS)
)
_RUN = re.compile(f"[{_IN_PAIRS}]+|[{_IN_TRIPLES}]+")
_WORD = re.compile(rf"{_RUN.pattern}|[^\s\0-/:-`{{-\x7f{_IN_PAIRS}{_IN_TRIPLES}]+")
_SURROGATE = re.compile("[\0\ud800-\udfff]")
# Marks that writers may leave out: accents, the vowel points of Hebrew and Arabic, and the choice of a glyph.
_OPTIONAL_MARK = re.compile("COMBINING|HEBREW|ARABIC|SYRIAC|.*VARIATION SELECTOR")
_LATIN_VARIANT = re.compile(r"LATIN SMALL LETTER (?:DOTLESS |OPEN )?([A-Z])(?: WITH .*| BAR)?")
_RESPELT = {"æ": "ae", "œ": "oe", "ð": "d", "þ": "th", "ŋ": "n", "ə": "e", "ى": "ي", "ی": "ي", "ک": "ك", "ـ": ""}
_OWN_LETTERS = "йїў"  # Unicode takes these for accented letters, but nobody types them without the accent.
_INVISIBLE = "\u00ad\u200d\u2060"  # They may stand inside a word.
_BREAK_IN_RUN = re.compile(f"\u200b(?<=[{_IN_PAIRS}{_IN_TRIPLES}].)")  # Some editors put it between Thai words.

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


class _Folding(dict[int, str]):
    """A table for `str.translate` that works out each character when it is first met."""

    def __missing__(self, code: int) -> str:
        letters = chr(code).casefold()
        if letters not in _OWN_LETTERS and not is_unspaced(letters):
            letters = unicodedata.normalize("NFD", letters)
        self[code] = "".join(map(_folded_character, letters))
        return self[code]


_FOLDING = _Folding()


def folded(text: str) -> str:
    """Return the text in the letters that terms are made of. Punctuation outside ASCII becomes spaces."""
    if text.isascii():
        return text.replace("\0", " ").lower()
    return unicodedata.normalize("NFKC", _BREAK_IN_RUN.sub("", _SURROGATE.sub(" ", text))).translate(_FOLDING)


def indexed(text: str) -> str:
    """Return the text as it is indexed. A run ends with shorter pieces, so that each character starts a token."""

    def pieces(run: re.Match[str]) -> str:
        text, size = run[0], _piece_size(run[0])
        return f" {' '.join(text[at : at + size] for at in range(len(text)))} "

    return text.replace("\0", " ") if text.isascii() else _RUN.sub(pieces, folded(text))


def terms(text: str) -> list[str]:
    """Return the words of a text, and the pieces of what has no spaces, in order and without repeats."""
    found: list[str] = []
    for word in _WORD.findall(folded(text)):
        size = _piece_size(word) if is_unspaced(word) else len(word)
        found += [word[at : at + size] for at in range(max(len(word) - size, 0) + 1)]
    return [*dict.fromkeys(found)]


def telling_terms(text: str) -> list[str]:
    """Return the terms of a text, leaving out the common words that any question has."""
    return [term for term in terms(_CHINESE_QUESTION_WORDS.sub(" ", text)) if term not in QUESTION_WORDS]


def is_unspaced(term: str) -> bool:
    return bool(_RUN.match(term))


def phrase(term: str) -> str:
    """Quote a term for a query. It holds only letters and digits, so in quotes it cannot act as an operator."""
    return f'"{term}"*' if is_unspaced(term) and len(term) < _piece_size(term) else f'"{term}"'


def any_of(found: Iterable[str]) -> str:
    return " OR ".join(map(phrase, found))


def _piece_size(run: str) -> int:
    return 3 if any(first <= ord(run[0]) % _STAND_INS <= last for first, last in _UNSPACED_ALPHABETS) else 2


def _folded_character(character: str) -> str:
    if character.isascii():
        return character
    if character in _RESPELT:
        return _RESPELT[character]
    name, category = unicodedata.name(character, ""), unicodedata.category(character)
    if category.startswith("M"):
        return "" if _OPTIONAL_MARK.match(name) else chr(_STAND_INS + ord(character) % 0x10000)
    if category == "Nd":
        return str(unicodedata.decimal(character))
    if latin := _LATIN_VARIANT.fullmatch(name):
        return latin[1].lower()
    if character.isalnum() or (category == "Cn" and is_unspaced(character)):  # Python may not know the newest Chinese.
        return character
    return "" if character in _INVISIBLE else " "
