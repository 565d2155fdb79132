import json
import re

import pytest

from tests.support.losses import index, rich_store
from tests.support.sandbox import lines, tree, write


@pytest.fixture
def store(sandbox):
    return rich_store(sandbox.home / "my notes")


def test_doctor_exits_1_until_the_problem_is_fixed(sandbox, store):
    assert sandbox.run("engramory", "doctor", store).stdout == "Nothing is wrong.\n"
    write(store / "MEMORY.md", index([*range(1, 30), 77]))
    done = sandbox.run("engramory", "doctor", store, "--json")
    found = {(one["code"], one["file"], one.get("target")) for one in json.loads(done.stdout)["findings"]}
    assert (done.returncode, found) == (1, {("unindexed", "fact-0.md", None), ("dangling", "MEMORY.md", "fact-77.md")})
    done = sandbox.run("engramory", "doctor", store, "--fix")
    assert (done.returncode, done.stdout.count(": fixed ")) == (0, 2)


def test_compact_shows_a_plan_then_makes_one_change_that_restore_takes_back(sandbox, store):
    write(store / "MEMORY.md", index(range(30)) + "\r\n" + lines(220))
    before = tree(store)
    assert "-- entry 219" in sandbox.run("engramory", "compact", store).stdout
    assert tree(store) == before
    change = re.search(r"--before (\d+)", sandbox.run("engramory", "compact", store, "--apply").stdout)[1]
    assert sandbox.status(store)["stores"][0]["index"]["state"] == "ok"
    changes = json.loads(sandbox.run("engramory", "history", store, "--json").stdout)["changes"]
    assert [one["cause"] for one in changes] == ["compact", "first"]
    assert "+- entry 219" in sandbox.run("engramory", "history", store, "--show", change).stdout
    sandbox.run("engramory", "restore", store, "--before", change)
    assert tree(store) == before


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (["restore"], 64, "--before"),
        (["restore", "--before", "99"], 1, "no change 99"),
        (["restore", "--before", "9" * 30], 1, "no change"),
        (["history", "--show", "99"], 1, "no change 99"),
        (["forget", "fact-1.md"], 64, "--yes"),
        (["forget", "MEMORY.md", "--yes"], 1, "is the index"),
        (["forget", "../outside.md", "--yes"], 1, "not a markdown file of this store"),
    ],
)
def test_a_wrong_command_says_why_and_changes_nothing(sandbox, store, arguments, status, said):
    write(store.parent / "outside.md", "mine")
    before = tree(sandbox.home)
    done = sandbox.run("engramory", arguments[0], store, *arguments[1:])
    assert (done.returncode, done.stderr.count("\n"), tree(sandbox.home)) == (status, 1, before)
    assert said in done.stderr


def test_undoing_a_compaction_leaves_no_empty_archive(sandbox, store):
    write(store / "MEMORY.md", index([*range(30), *range(100, 300)]))
    before = set(store.rglob("*"))
    change = re.search(r"--before (\d+)", sandbox.run("engramory", "compact", store, "--apply").stdout)[1]
    assert (store / "archive").is_dir()
    sandbox.run("engramory", "restore", store, "--before", change)
    assert set(store.rglob("*")) == before


def test_compact_says_when_only_protected_notes_remain(sandbox):
    folder = sandbox.home / "full"
    for number in range(160):
        write(folder / f"{number}.md", "---\ntype: feedback\n---\nBody.\n")
    write(folder / "MEMORY.md", "".join(f"- [{number}]({number}.md)\n" for number in range(160)))
    said = sandbox.run("engramory", "compact", folder, "--apply").stdout
    assert "Only protected notes remain" in said
    assert "--archive-personal" in said
    assert "protected" not in sandbox.run("engramory", "compact", folder, "--apply", "--archive-personal").stdout
    assert (folder / "MEMORY.md").read_text().count("\n") == 138
