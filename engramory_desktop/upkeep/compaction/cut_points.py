"""Finds where a text can be cut short without changing what it says.

The end of a sentence or clause is the best place, and the gap between two words is the second best. A text is never
cut inside code, brackets, quotes or an address. Nor is it cut before a condition that limits what was said: "deploy
on Friday, but only if Ops agrees" must not become "deploy on Friday…".

The words that can limit a statement are of two strengths. After a condition such as "unless", or a verdict such as "is
not allowed", nothing earlier in the sentence may stand alone. A qualifier such as "when" or "never" is far more common,
and limits only its own clause and the one before. The words are English and Chinese.
"""

import re
from bisect import bisect_left
from typing import NamedTuple

ELLIPSIS = "…"
CJK = "\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef"
_LEAST_CLAUSE, _LEAST_WORDS = 16, 64  # How many bytes must stay before a cut of each kind.
_SEARCHED = 2_000  # A text is always cut within this many characters.
_UNBREAKABLE = re.compile(
    r"(`+).+?\1|\*\*.+?\*\*|~~.+?~~|\[[^\[\]]*\](?:\([^()]*\))?|\([^()]*\)|（[^（）]*）|<[^<>\s][^<>]*>"
    r'|"[^"]*"|“[^“”]*”|「[^「」]*」|\w{1,20}://\S+'
)
_SENTENCE_END = re.compile(r"(?<!\b[a-z])(?<!\bvs)(?<!\bcf)(?<!\betc)[.!?](?=\s)|;(?=\s)|[。！？；]")
_CLAUSE_END = re.compile(r",(?=\s)|，|(?<=\S)\s(?=[—–] |-- )|——")
_WORD_END = re.compile(rf"(?<=[^\s,;:\\—–-])(?=\s)|(?<=[{CJK}])(?=[{CJK}])(?<=\w)")
_CONDITIONS = (
    r"\b(?:only|unless|except|but|if|until|provided|however|as long as|no longer|not (?:when|on|in|for|before))\b"
    r"|除非|除了|但|只有|只在|只要|仅|如果|前提|不过|否则"
)
CONDITION = re.compile(rf"(?<![\w-](?=[a-z]))(?<!-)(?:{_CONDITIONS})(?!-)", re.IGNORECASE)
_VERDICT = re.compile(
    r"\b(?:(?:is|are|was|were) (?:\w+ )?(?:forbidden|banned|prohibited|wrong|obsolete|outdated|deprecated|a mistake)"
    r"|(?:not|never|n['’]t) (?:allowed|permitted|ok|okay|safe|any ?more)|must (?:not|never)"
    r"|(?:never|not|n['’]t|avoid) (?:do |use )?(?:any of |all of )?(?:these|those|this|that|it|so)(?=\W*$|[.;,]))\b"
    r"|不允许|不可以|不行|禁止|严禁|千万|已废弃|已过时|是错",
    re.IGNORECASE,
)
_DENIAL = re.compile(r"[\s*_]*(?:not|never)\b", re.IGNORECASE)
_QUALIFIER = re.compile(
    r"(?<![a-z-])(?:not|never|no|nor|cannot|[a-z]+n['’]t|without|avoid|when|whenever|once|after|before|while|assuming"
    r"|providing|although|though|yet|otherwise|excluding|(?:apart|aside) from|other than|subject to|depending on"
    r"|pending|so long as|in case|on condition|(?:ask|check|confirm) (?:\w+ ){0,2}first)(?![a-z-])"
    r"|[不勿别没未若须需]|除外|以外|之外|之[前后]|[时后才]|假如|一旦|而非",
    re.IGNORECASE,
)


class CutPoints(NamedTuple):
    """Positions in a text, in rising order. The text before a position stays."""

    clauses: list[int]
    words: list[int]  # Only those before the first of `clauses`.


def cut_points(text: str, following: str = "") -> CutPoints:
    """Return the places where `text` may be cut. `following` is the rest of its line, which may hold a condition."""
    whole = (text + following)[: 2 * _SEARCHED]
    barred = {at for found in _UNBREAKABLE.finditer(whole) for at in range(found.start() + 1, found.end())}
    sentence_ends = [found.start() for found in _SENTENCE_END.finditer(whole) if found.start() not in barred]
    clause_ends = [found.start() for found in _CLAUSE_END.finditer(whole) if found.start() not in barred]
    barred |= _limited(whole, sentence_ends, clause_ends)

    def allowed(points: list[int], least: int) -> list[int]:
        inside = (at for at in points if at < min(len(text.rstrip()) - 1, _SEARCHED) and at not in barred)
        return sorted(at for at in inside if len(text[:at].strip(" —–-:").encode(errors="replace")) >= least)

    clauses = allowed([*sentence_ends, *clause_ends], _LEAST_CLAUSE)
    words = allowed([found.start() for found in _WORD_END.finditer(whole)], _LEAST_WORDS)
    if not clauses and not words and len(text[_LEAST_WORDS:].split()) == 1:
        words = allowed([_LEAST_WORDS + 16], _LEAST_WORDS)  # One endless word.
    return CutPoints(clauses, [at for at in words if not clauses or at < clauses[0]])


def _limited(text: str, sentence_ends: list[int], clause_ends: list[int]) -> set[int]:
    """Return the positions at which a cut would part a statement from the words that limit it."""
    barred, all_ends = set[int](), sorted([*sentence_ends, *clause_ends])
    for found in (*CONDITION.finditer(text), *_VERDICT.finditer(text)):
        # It limits its own sentence, and also the one before if it is the first word of its own.
        earlier = [end for end in sentence_ends if end < found.start() and text[end + 1 : found.start()].strip()]
        start = earlier[-1] if earlier else -1
        barred.update(range(start + 1, found.end() + 1))
        if earlier and text[start] in ";；":
            barred.add(start)
    for found in _QUALIFIER.finditer(text):
        place = bisect_left(all_ends, found.start())
        start = all_ends[place - 1] if place else 0
        if text[start] in ".!?。！？" and not _DENIAL.match(text, start + 1):
            start += 1  # A new sentence limits the last one only if it begins like "Never on Fridays".
        barred.update(range(start, found.end() + 1))
    return barred


def cut_at(text: str, point: int) -> str:
    """Return the text up to a cut point, marked as cut. A question or an exclamation keeps its mark."""
    return text[: point + 1 if text[point] in "!?！？" else point] + ELLIPSIS


def opening_of(text: str, length: int) -> str:
    """Return the start of a text in about `length` characters, or nothing if it cannot be cut near there."""
    if len(text) <= length:
        return text
    clauses, words = cut_points(text)
    for points in (clauses, words):
        if fitting := [at for at in points if at <= length]:
            return cut_at(text, fitting[-1])
    first = min([*clauses, *words], default=len(text))
    if first > 2 * length:
        return ""
    return cut_at(text, first) if first < len(text) else text
