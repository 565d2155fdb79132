"""Recall@5 on model-labelled questions: `python -m tests.benchmarks.recall_quality`.

The two baselines share no code with the product, except SQLite's Porter stemmer.
"""

import contextlib
import functools
import math
import re
import sqlite3
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from engramory_desktop.dream.ledger import add
from engramory_desktop.dream.ranking import recall
from engramory_desktop.dream.storage import RecordStorage

LANGUAGES = ("en", "zh")
FLOOR = "stemmed BM25"
_IGNORED = re.compile(
    r"\b(?:what|when|where|which|who|why|how|do|does|did|is|are|was|were|be|can|could|should|would|will|a|an|the|i|me"
    r"|my|we|our|you|your|it|this|that|to|of|in|on|for|with|and|or)\b|为什么|什么|怎么样|怎么|如何|哪里|哪个|多少|[吗呢]"
)


class Question(NamedTuple):
    text: str
    style: str
    title: str  # Of the record that answers it.
    is_held_out: bool


def load(language):
    """Contents by title, and the questions."""
    text = Path(__file__).with_name("recall_questions.txt").read_text("utf-8")
    rows = [line.split(" | ") for line in text.split(f"[{language}]\n")[1].split("\n\n")[0].splitlines()]
    asked = [row for row in rows if len(row) > 2]
    questions = [Question(text, style, title, bool(at % 2)) for at, (title, _, style, text) in enumerate(asked)]
    return {row[0]: row[1] for row in rows}, questions


def words(text):
    """Chinese by character pairs."""
    runs = re.findall(r"[a-z0-9]+|[\u4e00-\u9fff]+", text.lower())
    return [
        word
        for run in runs
        for word in ([run] if run.isascii() else [run[at : at + 2] for at in range(max(len(run) - 1, 1))])
    ]


@functools.cache
def stem(word):
    with contextlib.closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE VIRTUAL TABLE one USING fts5 (word, tokenize = porter)")
        db.execute("CREATE VIRTUAL TABLE stems USING fts5vocab (one, row)")
        db.execute("INSERT INTO one VALUES (?)", (word,))
        return db.execute("SELECT term FROM stems").fetchone()[0]


def best(scores):
    """Ties go to the later record, as they do in the product."""
    return sorted((title for title in reversed(scores) if scores[title]), key=scores.get, reverse=True)[:5]


def overlap(records):
    held = {title: {*words(f"{title} {content}")} for title, content in records.items()}
    return lambda text: best({title: len(own & {*words(text)}) for title, own in held.items()})


def bm25(records, k1=1.2, b=0.75):
    def stems(text):
        return [stem(word) if word.isascii() else word for word in words(_IGNORED.sub(" ", text.lower()))]

    held = {title: Counter(stems(f"{title} {content}")) for title, content in records.items()}
    spread = Counter(term for own in held.values() for term in own)
    mean = sum(own.total() for own in held.values()) / len(held)

    def score(own, term):
        rarity = math.log(1 + (len(held) - spread[term] + 0.5) / (spread[term] + 0.5))
        return rarity * own[term] * (k1 + 1) / (own[term] + k1 * (1 - b + b * own.total() / mean))

    def rank(text):
        asked = sorted({*stems(text)})
        return best({title: sum(score(own, term) for term in asked) for title, own in held.items()})

    return rank


def product(records, folder):
    book = RecordStorage(str(folder))
    with book.writing() as db:
        for title, content in records.items():
            add(db, "/shop", {"kind": "project-fact", "title": title, "content": content})
        db.execute("UPDATE records SET updated = n")  # Or random ids would break the ties.
    return lambda text: [record["title"] for record in recall(book, "/shop", text)]


def answered(language, folder):
    """The questions, and for each ranker those whose record is among its first five."""
    records, questions = load(language)
    rankers = {"product": product(records, folder), "word overlap": overlap(records), FLOOR: bm25(records)}
    return questions, {
        name: {one for one in questions if one.title in rank(one.text)} for name, rank in rankers.items()
    }


def main():
    print(f"| Questions (model-labelled) | Product | Word overlap | Floor: {FLOOR} |\n|---|---|---|---|")
    for language in LANGUAGES:
        with tempfile.TemporaryDirectory() as folder:
            questions, hits = answered(language, folder)
        parts = {"all": {*questions}, "held out": {one for one in questions if one.is_held_out}}
        parts |= {one.style: {other for other in questions if other.style == one.style} for one in questions}
        for name, part in parts.items():
            counts = (len(found & part) for found in hits.values())
            figures = " | ".join(f"{count / len(part):.2f} ({count}/{len(part)})" for count in counts)
            print(f"| {language}, {name} | {figures} |")


if __name__ == "__main__":
    main()
