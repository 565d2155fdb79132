"""Decides whether a record says the same as a text that is being forgotten. No model is called.

Nobody confirms this choice, so it is stricter than `dream.matching`, whose results the user ticks by hand.

A text is reduced to its wording: the stems of its words, and its runs of Chinese characters. Everyday verbs such as
"likes" or 吃 are set apart, because "likes tea" and "likes coffee" are different facts. They count a little when both
texts have them, and never count alone. Two texts say the same if most of one's wording is found in the other. Less is
needed if the forgotten text also names the record's topic, which is its key, its title or an alias.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from engramory_desktop.dream.records import Record
from engramory_desktop.recall.terms import QUESTION_WORDS, is_unspaced, terms

_MOST = 0.75
_HALF = 0.5
_SOME = 0.25
_CHARACTER = 0.5  # The weight of a Chinese character, where a word weighs 1.
_EVERYDAY_WORD = 0.5
_STEM = 6
_LONGEST_TEXT = 40_000  # Characters. The rest of a longer text is not compared.
_SENTENCE_END = re.compile(r"[。！？；!?;\n]|\.\s")
_MEANINGLESS = re.compile(
    r"\b(?:user(?:'s|s)?|every|daily|days?|mornings?|evenings?|nights?|always|usually|often|now|currently|recently"
    r"|said|says|project|really)\b"
    r"|用户|主人|我们|他们|自己|每[天日周晚]|早上|早晨|晚上|最近|目前|现在|正在|已经|一直|经常|通常|总是|因为|项目"
    r"|一[只个条位名种款台辆]|[我你他她的了吗呢吧啊是在和也都很最]"
)
# The everyday verbs, by what they mean.
_EVERYDAY = {
    "like": re.compile(r"\b(?:lik(?:e[sd]?|ing)|lov(?:e[sd]?|ing)|prefer\w*|favou?rite|enjoys?)\b|喜欢|喜爱|偏好|爱"),
    "hate": re.compile(r"\b(?:dislike[sd]?|hate[sd]?)\b|讨厌"),
    "want": re.compile(r"\b(?:wants?|needs?)\b|希望|想要|需要"),
    "take": re.compile(r"\b(?:tak(?:es?|ing)|eat(?:s|ing)?|drink(?:s|ing)?)\b|服用|[吃喝]"),
    "use": re.compile(r"\bus(?:e[sd]?|ing)\b|使用"),
    "call": re.compile(r"\b(?:called|named)\b|名字|名叫|叫"),
    "keep": re.compile(r"\b(?:owns|keeps)\b|养"),
}


class _Wording(NamedTuple):
    stems: frozenset[str]
    runs: tuple[str, ...]  # Of Chinese or Japanese characters.
    everyday: frozenset[str]

    @property
    def weight(self) -> float:
        return len(self.stems) + _CHARACTER * sum(map(len, self.runs))

    @property
    def is_one_word(self) -> bool:
        return self.weight < 2


class Forgotten:
    """What is being forgotten: a note's name, description and body, or a record's title and content."""

    def __init__(self, name: str, description: str, body: str = "") -> None:
        name, description, body = (text[:_LONGEST_TEXT] for text in (name, description, body))
        sentences = [one for one in dict.fromkeys(_SENTENCE_END.split(body)) if one.strip()]
        self._whole = _wording(f"{name}\n{description}\n{body}")
        self._headline = _wording(f"{name}\n{description}")
        self._claims = [_wording(text) for text in (description, *sentences[:1])]
        # A long note holds many words by chance, so each of its sentences is compared by itself.
        self._passages = [self._headline, *(_wording(f"{name}\n{sentence}") for sentence in sentences)]
        if len(sentences) <= 3:
            self._passages.append(self._whole)

    def is_said_by(self, record: Record) -> bool:
        subject = _wording(record.get("context", {}).get("subject", "user"))
        if subject.weight and not _share(subject, self._whole):  # It is about someone else.
            return False
        has_topic = self.names_topic_of(record)
        quotes = [one["excerpt"] for one in record["evidence"] if one.get("excerpt")]
        # One quote can back several records, so it speaks only for those whose topic is being forgotten.
        return any(self.is_said_in(text, has_topic) for text in [record["content"], *(quotes if has_topic else ())])

    def names_topic_of(self, record: Record) -> bool:
        return any(_share(topic, self._whole) == 1 for topic in map(_wording, names_of(record)))

    def shares_a_word_with(self, record: Record) -> bool:
        """Say whether the record holds a word of the name or description. That is too little to revoke it unasked."""
        said, headline = _wording(f"{record['title']}\n{record['content']}"), self._headline
        text = " ".join(headline.runs)
        has_chinese_word = any(_characters_found(run, text) for run in said.runs if len(run) > 1)
        return has_chinese_word or any(not stem.isdecimal() for stem in said.stems & headline.stems)

    def is_said_in(self, text: str, has_topic: bool = False) -> bool:
        """Say whether one of the text's sentences, or the text as a whole, states what is being forgotten."""
        if not _share(_wording(text), self._whole):
            return False
        return any(self._is_stated(_wording(part), has_topic) for part in {text, *_SENTENCE_END.split(text)})

    def _is_stated(self, said: _Wording, has_topic: bool) -> bool:
        could_be_in_a_passage = _share(said, self._whole) > _HALF
        for passage in self._passages if could_be_in_a_passage else ():
            share = _share(said, passage)
            is_in_passing = said.is_one_word and passage is not self._headline and _share(passage, said) < _SOME
            if (share >= _MOST or (has_topic and share > _HALF)) and not is_in_passing:
                return True
        # The text may also hold the whole fact, and more besides.
        return any(
            _share(claim, said) >= _MOST and (not claim.is_one_word or claim.everyday & said.everyday)
            for claim in self._claims
        )


def names_of(record: Record) -> Iterator[str]:
    """Yield the record's title, and the key and aliases of one that was observed."""
    yield record["title"]
    if context := record.get("context"):
        yield from (context["key"], *context["aliases"])


@lru_cache(maxsize=64)  # One record's texts are asked for several times in a row.
def _wording(text: str) -> _Wording:
    text = unicodedata.normalize("NFKC", text).casefold().replace("’", "'")
    everyday = frozenset(meaning for meaning, verbs in _EVERYDAY.items() if verbs.search(text))
    for pattern in (*_EVERYDAY.values(), _MEANINGLESS):
        text = pattern.sub(" ", text)
    text = re.sub(r"(?<=\d)(?=[a-z])", " ", text)  # 50mg is 50 mg.
    words = [term for term in terms(text) if not is_unspaced(term) and term not in QUESTION_WORDS]
    runs = "".join(char if is_unspaced(char) else " " for char in text).split()
    stems = frozenset(re.sub(r"(?<=\w{3})(?:ing|ed|es|e|s)$", "", word)[:_STEM] for word in words)
    return _Wording(stems, tuple(dict.fromkeys(runs)), everyday)


def _share(part: _Wording, whole: _Wording) -> float:
    """Return how much of one wording is found in another, from 0 to 1."""
    text = " ".join(whole.runs)
    found = len(part.stems & whole.stems) + _CHARACTER * sum(_characters_found(run, text) for run in part.runs)
    if not found:
        return 0
    bonus = _EVERYDAY_WORD if part.everyday & whole.everyday else 0
    return (found + bonus) / (part.weight + bonus)


def _characters_found(run: str, text: str) -> int:
    """Count the characters of a run that stand in the text next to the same neighbour."""
    if len(run) == 1:
        return int(run in text)
    starts = [at for at in range(len(run) - 1) if run[at : at + 2] in text]
    return len({*starts, *(at + 1 for at in starts)})
