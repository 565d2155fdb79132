"""What a prompt's hook costs beside a large archive."""

import json
import os
import random
import subprocess
import sys
import time

from engramory_desktop.service.facade import Service
from tests.benchmarks.corpus import WORDS, make_stores, prose
from tests.benchmarks.timing import Row, medians
from tests.benchmarks.tray import is_at_rest
from tests.support.sandbox import Sandbox, make_store, wait_for

EMPTY = "empty `python -I -S`"


def archive_of(sandbox, count):
    """Give the project a store with this many archived notes, and return rare words from some descriptions."""
    store = make_store(sandbox.project / ".engramory-memory", [f"fact-{number}" for number in range(30)])
    (store / "archive").mkdir()
    made = make_stores(sandbox.root / "made", 1, count)[0]
    notes = [path.rename(store / "archive" / path.name) for path in sorted(made.glob("part-*/*.md"))]
    descriptions = (path.read_text().split("\n")[2].split()[1:] for path in notes[:: count // 500])
    rarity = {word: rank for rank, word in reversed([*enumerate(WORDS)])}
    rarest = (sorted(set(words), key=rarity.get)[-3:] for words in descriptions)
    return [" ".join(words) for words in rarest if rarity[words[0]] > 1_000]


class Prompts:
    """Sends prompts through the hook that Connect writes, all in one conversation."""

    def __init__(self, sandbox):
        self._sandbox, self._chance = sandbox, random.Random(3)
        self._hook = Service(sandbox.env).connections.installation().hook_arguments("claude-code", quiet=True)

    def send(self, text):
        call = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": str(self._sandbox.project)}
        return self._spawn(self._hook, json.dumps(call | {"prompt": text}).encode())

    def any_words(self):
        self.send(prose(self._chance, 8))

    def empty(self):
        self._spawn([sys.executable, "-I", "-S", "-c", ""], b"")

    def _spawn(self, command, payload):
        done = subprocess.run(command, input=payload, env=self._sandbox.env, capture_output=True, check=True)
        assert not done.stderr, done
        return done.stdout


def wait_until_indexed(sandbox, app, count):
    index, store = Service(sandbox.env).search.index, os.fspath(sandbox.project / ".engramory-memory")
    wait_for(lambda: time.sleep(2) or len(index.stamps(store)) > count, 900)
    time.sleep(35)  # The pruning that follows a start is part of starting.
    wait_for(lambda: is_at_rest(app), 300)


def measure(sandbox):
    for count, home in ((5_000, sandbox), (50_000, Sandbox(sandbox.root / "large"))):
        telling, prompts = iter(archive_of(home, count)), Prompts(home)
        given = []

        def bearing(prompts=prompts, telling=telling, given=given):
            given.append(b"archive" in prompts.send(next(telling)))

        with home.running() as app:
            for _ in range(3):  # The index comes with the first prompts.
                prompts.send("Hello")
            wait_until_indexed(home, app, count)
            usual, recalling, empty = medians(60, usual=prompts.any_words, recalling=bearing, empty=prompts.empty)
            slowest = max(medians(1, usual=prompts.any_words)[0] for _ in range(40))
        assert sum(given) > 0.9 * len(given)
        if count == 5_000:
            yield Row("A prompt's hook with 5,000 archived notes, app running", EMPTY, 3, usual, empty)
            yield Row("The same, if each prompt brings a note", EMPTY, 3, recalling, empty)
        else:
            yield Row("A prompt's hook with 50,000 archived notes, slowest of 40", "2 seconds", 1, slowest, 2_000)
        yield Row("The same, app not running", EMPTY, None, *medians(5, usual=prompts.any_words, empty=prompts.empty))
