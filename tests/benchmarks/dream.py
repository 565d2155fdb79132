import itertools
import random
import subprocess
import sys

from engramory_desktop.dream.ranking import recall
from engramory_desktop.dream.records import scope_for
from engramory_desktop.dream.storage import MOST_RECORDS, RecordStorage, put
from tests.benchmarks.corpus import prose
from tests.benchmarks.timing import Row, medians

PROJECT = "/shop"
MESSAGES = 40


def fill(book):
    """Past the ledger, which would count the records before adding each."""
    chance = random.Random(3)
    same = {"revision": 1, "scope": scope_for(PROJECT), "kind": "project-fact", "status": "active", "source": "user"}
    same |= {"tags": [], "exceptions": [], "evidence": []}
    with book.writing() as db:
        for number in range(MOST_RECORDS):
            texts = {"title": prose(chance, 4), "content": prose(chance, chance.randint(8, 44))}
            put(db, {**same, **texts, "id": f"{number:036}", "createdAt": number, "updatedAt": number})
    book.settle()


def measure(sandbox):
    """The messages' words are as frequent as the records', and none is a question word that recall could ignore."""
    book, chance = RecordStorage(str(sandbox.app)), random.Random(4)
    fill(book)

    def empty():
        subprocess.run([sys.executable, "-I", "-S", "-c", ""], env=sandbox.env, check=True)

    def recalling(messages):
        turns = itertools.cycle(messages)

        def job():
            assert len(recall(book, PROJECT, next(turns))) == 5

        return job

    for what, words in (("an eight-word", 8), ("a 2,000-character", 500)):
        messages = [prose(chance, words)[:2_000] for _ in range(MESSAGES)]
        times = medians(2 * MESSAGES, ours=recalling(messages), empty=empty)
        yield Row(f"Recall among 50,000 records, {what} message", "empty `python -I -S`", 10, *times)
