"""A store worth keeping, and the ways in which people have lost one."""

import shutil
import subprocess

from tests.support.sandbox import note, write


def body(number):
    return "\n".join(" ".join(f"word{number}x{line}x{at}" for at in range(9)) for line in range(8))


def pointer(number):
    return f"- [Fact {number}](fact-{number}.md) — about thing{number}\r\n"


def index(numbers):
    return "\ufeff# Memory\r\n\r\n## user\r\n" + "".join(map(pointer, numbers))


def rich_store(folder, count=30, seed=""):
    for number in range(count):
        write(
            folder / f"fact-{number}.md",
            note(f"fact-{number}", body=body(number).replace("word", "word" + "".join(filter(str.isalnum, seed)))),
        )
    write(folder / "MEMORY.md", index(range(count)))
    return folder


LOSSES = {
    "index emptied": ("index", lambda store: write(store / "MEMORY.md", "")),
    "23 notes deleted": ("notes", lambda store: [(store / f"fact-{number}.md").unlink() for number in range(23)]),
    "stale index": ("pointers", lambda store: write(store / "MEMORY.md", index(range(27)))),
    "note overwritten": ("note", lambda store: write(store / "fact-3.md", "Updated.\n")),
    "folder removed": ("store", shutil.rmtree),
}


def merge_twins(store):
    write(
        store / "merged.md",
        note("merged", body="".join((store / f"fact-{number}.md").read_text() for number in range(20))),
    )
    for number in range(20):
        (store / f"fact-{number}.md").unlink()
    write(store / "MEMORY.md", index(range(20, 30)) + "- [Merged](merged.md)\n")


def archive_behind_a_list(store):
    write(store / "archive" / "cold.md", "".join(map(pointer, range(25))))
    for number in range(25):
        (store / f"fact-{number}.md").rename(store / "archive" / f"fact-{number}.md")
    write(store / "MEMORY.md", index(range(25, 30)) + "- [Cold](archive/cold.md)\n")


def rename_notes(store):
    for number in range(30):
        (store / f"fact-{number}.md").rename(store / f"topic-{number}.md")
    write(store / "MEMORY.md", index(range(30)).replace("fact-", "topic-"))


def shorten_lines(store):
    write(store / "MEMORY.md", "".join(f"[{number}](fact-{number}.md)\n" for number in range(30)))


def remove_a_wrong_note(store):
    (store / "fact-0.md").unlink()
    write(store / "MEMORY.md", index(range(1, 30)))


def rename_the_store(store):
    store.rename(store.with_name("elsewhere"))


def _git(store, *arguments):
    who = ["-c", "user.name=t", "-c", "user.email=t@example.invalid"]
    subprocess.run(["git", *who, *arguments], cwd=store.parent, check=True, capture_output=True)


def with_a_small_branch(store):
    _git(store, "init", "-b", "main")
    _git(store, "add", ".")
    _git(store, "commit", "-m", "all")
    _git(store, "switch", "-c", "few")
    _git(store, "rm", *(f"{store.name}/fact-{number}.md" for number in range(2, 30)))
    write(store / "MEMORY.md", index(range(2)))
    _git(store, "commit", "-am", "few")
    _git(store, "switch", "main")


def switch_to_a_small_branch(store):
    _git(store, "switch", "few")
