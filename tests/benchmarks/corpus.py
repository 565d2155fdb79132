"""Invented notes of about 630 bytes, whose words are as unevenly frequent as a language's."""

import os
import random
import time
from itertools import accumulate

from tests.support.sandbox import write

_chance = random.Random(0)
WORDS = [
    "".join(_chance.choices("bcdfghklmnprtvz", k=n)).replace("", "a", 3)[1:]
    for n in _chance.choices((3, 4, 5), k=20_000)
]
_WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


def prose(chance, count):
    return " ".join(chance.choices(WORDS, cum_weights=_WEIGHTS, k=count))


def make_stores(root, stores, notes):
    """Each with `notes` notes, in folders of 1,000."""
    chance, folders, old = random.Random(1), [], (time.time() - 3600,) * 2
    for number in range(stores):
        folder, pointers = root / f"project-{number}" / ".engramory-memory", []
        for at in range(notes):
            name, about = f"{prose(chance, 2).replace(' ', '-')}-{at}", prose(chance, 8)
            file = f"part-{at // 1000}/" * (notes > 1000) + f"{name}.md"
            fields = f"name: {name}\ndescription: {about}\ntype: user\ncreated: 2026-03-02\nupdated: 2026-03-09"
            os.utime(write(folder / file, f"---\n{fields}\n---\n{prose(chance, 72)}\n"), old)
            pointers.append(f"- [{name}]({file}) — {about}\n")
        os.utime(write(folder / "MEMORY.md", "## user\n" + "".join(pointers[:190])), old)
        folders.append(folder)
    return folders


def usual_home(sandbox, notes=25):
    """200 projects with a store each."""
    folders = make_stores(sandbox.home / "src", 200, notes)
    for folder in folders:
        (folder.parent / ".git").mkdir()
    sandbox.configure(projects=[folder.parent for folder in folders])
    return folders


def add_instructions(projects):
    """Three instruction files of about 2 KB in each project."""
    chance = random.Random(2)
    for project in projects:
        for name in ("CLAUDE.md", "AGENTS.md", ".claude/rules/style.md"):
            write(project / name, "".join(f"- {prose(chance, 12)}\n" for _ in range(25)))


def read_all(folders, then=len):
    for folder in folders:
        for parent, _, names in os.walk(folder):
            for name in names:
                with open(os.path.join(parent, name), "rb") as file:
                    then(file.read())
