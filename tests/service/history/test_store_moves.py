import os
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engramory_desktop.messages import UserError
from engramory_desktop.projects.places import place_at
from engramory_desktop.service.history import store_moves
from engramory_desktop.service.stores.scans import scanned
from engramory_desktop.upkeep.editing.index_merging import new_passages, with_passages
from engramory_desktop.upkeep.index_text import IndexText
from tests.support.repositories import git, make_repository
from tests.support.sandbox import make_store, note, write


@pytest.fixture
def old(sandbox):
    return sandbox.root / "old"


@pytest.fixture
def new(sandbox):
    return sandbox.root / "new"


def tree(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def place(service, folder):
    return place_at(str(folder), "project", service.command_settings())


def move(service, source, target):
    return service.upkeep.move_store(place(service, source), place(service, target))


def remarks(service, folder):
    return " ".join(map(str, service.history.take_remarks(place(service, folder))))


def losses(service, *folders):
    for folder in folders:
        service.upkeep.look_for_losses(place(service, folder))
    return [loss for folder in folders for loss in service.upkeep.open_losses(place(service, folder))]


def fill_both(old, new):
    write(
        old / "MEMORY.md",
        "# Memory index\n\nAsk before deploying.\n\n## Project\n- [Tests](tests.md) — pytest\n- [Same](same.md)\n"
        "- [Topics](topics.md)\n\n## Links\nLogin: login.md\n- [Archived notes](archive/index.md)\n",
    )
    write(old / "tests.md", note("tests", "project", "Run pytest. ![plan](img/plan.png)"))
    write(old / "same.md", note("same").replace("\n", "\r\n").encode())
    write(old / "login.md", note("login", body="By password."))
    write(old / "topics.md", "- [Deep](sub/deep.md)\n")
    write(
        old / "sub/deep.md",
        note("deep", body=f"See [[tests]], [t](../tests.md#top) and [s]({old.as_posix()}/same.md)."),
    )
    write(old / "archive/index.md", "# Archive\n\n- [Gone](gone.md)\n")
    write(old / "archive/gone.md", note("gone"))
    write(old / "img/plan.png", b"\x89PNG old")
    write(
        new / "MEMORY.md",
        "# Memory\n\n## 项目\n- [Tests](tests.md) — tox\n- [Same](same.md)\n- [L](login.md)\n"
        "- [Archived notes](archive/index.md)\n",
    )
    write(new / "tests.md", note("tests", "project", "Run tox."))
    write(new / "same.md", note("same"))
    write(new / "login.md", note("login", body="By key."))
    write(new / "archive/index.md", "# Archive\n\n- [Past](past.md)\n")
    write(new / "archive/past.md", note("past"))
    write(new / "img/plan.png", b"\x89PNG new")


def test_a_store_arrives_in_a_new_folder_byte_for_byte_and_undo_takes_it_back(service, old, new, sandbox):
    fill_both(old, sandbox.root / "unused")
    write(old / "sub/deep.md", note("deep"))
    os.chmod(old / "tests.md", 0o600)
    os.utime(old / "tests.md", (1e9, 1e9))
    before, mode = tree(old), (old / "tests.md").stat().st_mode
    change = move(service, old, new)
    assert tree(new) == before and not old.exists()
    assert ((new / "tests.md").stat().st_mode, (new / "tests.md").stat().st_mtime) == (mode, 1e9)
    assert not losses(service, old, new)
    undone = service.upkeep.revert(place(service, new), change)
    assert tree(old) == before and not new.exists()
    assert ((old / "tests.md").stat().st_mode, (old / "tests.md").stat().st_mtime) == (mode, 1e9)
    assert not losses(service, old, new)
    service.upkeep.revert(place(service, new), undone)
    assert tree(new) == before and not old.exists()


def test_a_merge_keeps_both_of_what_differs_and_links_follow(service, old, new):
    fill_both(old, new)
    move(service, old, new)
    assert (new / "MEMORY.md").read_text("utf-8") == (
        "# Memory\n\nAsk before deploying.\n\n## 项目\n- [Tests](tests.md) — tox\n- [Same](same.md)\n- [L](login.md)\n"
        "- [Archived notes](archive/index.md)\n- [Tests](tests-2.md) — pytest\n- [Topics](topics.md)\n\n"
        "## Links\n\nLogin: login-2.md\n"
    )
    assert "See [[tests-2]], [t](../tests-2.md#top) and [s](../same.md)." in (new / "sub/deep.md").read_text()
    assert "![plan](img/plan-2.png)" in (new / "tests-2.md").read_text()
    assert (new / "img/plan-2.png").read_bytes() == b"\x89PNG old"
    assert (new / "archive/index.md").read_text() == "# Archive\n\n- [Past](past.md)\n- [Gone](gone.md)\n"
    assert all(one.visible for one in scanned(place(service, new)).notes) and not (new / "same-2.md").exists()
    assert "tests-2.md" in remarks(service, new) and not old.exists() and not losses(service, old, new)


@pytest.mark.parametrize("side", ["old", "new"])
@pytest.mark.parametrize("way", ["revert", "restore"])
def test_either_side_takes_back_both(service, old, new, sandbox, side, way):
    fill_both(old, new)
    before = tree(old), tree(new)
    move(service, old, new)
    shown = place(service, sandbox.root / side)
    assert getattr(service.upkeep, way)(shown, service.history.changes(shown)[0].id)
    assert (tree(old), tree(new)) == before


def test_undo_keeps_what_was_saved_since(service, old, new):
    make_store(old, ("a", "b"))
    before, change = tree(old), move(service, old, new)
    write(new / "c.md", note("c"))
    write(new / "MEMORY.md", (new / "MEMORY.md").read_text() + "- [c](c.md)\n")
    service.upkeep.revert(place(service, new), change)
    assert tree(old) == before and sorted(os.listdir(new)) == ["MEMORY.md", "c.md"]
    assert (new / "MEMORY.md").read_text().strip() == "- [c](c.md)"


def test_what_does_not_fit_goes_to_a_sub_index(service, old, new):
    make_store(old, [f"old{number}" for number in range(30)])
    make_store(new, [f"new{number}" for number in range(180)])
    move(service, old, new)
    store = scanned(place(service, new))
    assert store.gauge.state != "over" and len(store.notes) == 211 and all(one.visible for one in store.notes)
    assert "index-merged.md" in remarks(service, new)


def test_a_tracked_store_is_copied_and_takes_no_notes(service, old, sandbox, new):
    tracked = make_repository(sandbox.root / "repository") / ".engramory-memory"
    make_store(tracked)
    make_store(old, ("private",))
    git(tracked.parent, "add", ".")
    before = tree(tracked)
    with pytest.raises(UserError, match="everyone who clones"):
        move(service, old, tracked)
    move(service, tracked, new)
    assert tree(tracked) == tree(new) == before and "Git tracks" in remarks(service, new)


def test_an_agent_that_writes_meanwhile_loses_nothing(service, old, new, monkeypatch):
    fill_both(old, new)
    before, copy = tree(new), store_moves.copy_attachments

    def write_then_copy(*arguments):
        write(old / "tests.md", "Newer.")
        return copy(*arguments)

    monkeypatch.setattr(store_moves, "copy_attachments", write_then_copy)
    with pytest.raises(UserError, match="changed meanwhile"):
        move(service, old, new)
    assert tree(new) == before and (old / "tests.md").read_text() == "Newer." and (old / "img/plan.png").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="Links need a privilege there.")
def test_links_and_hidden_files_stay_behind(service, old, new, sandbox):
    make_store(old)
    write(old / ".obsidian/app.json", "{}")
    (old / "linked.md").symlink_to(write(sandbox.root / "elsewhere.md", "Text."))
    move(service, old, new)
    assert sorted(os.listdir(old)) == [".obsidian", "linked.md"] and "linked.md" in remarks(service, new)


def test_a_store_that_is_missing_or_around_the_other_is_refused(service, old, new):
    with pytest.raises(UserError, match="does not exist"):
        move(service, old, new)
    make_store(old)
    with pytest.raises(UserError, match="inside the other"):
        move(service, old, old / "inner")
    assert not new.exists()


LINES = ["# Memory", "# Billing", "## user", "## Setup", "### Linux", "", "Prose.", "- [a](a.md)", "- [b](b.md) — b"]
LINES += ["  more", "| x | [c](c.md) |", "```\ncode\n```", "1. first"]
indexes = st.lists(st.sampled_from(LINES), max_size=12).map(lambda lines: IndexText("\n".join(lines).encode()))


@settings(max_examples=150)
@given(indexes, indexes)
def test_merged_indexes_keep_every_line_and_pointer(arriving, own):
    merged = with_passages(own, new_passages(arriving, own))
    rest = iter(line.rstrip("\n") for line in merged.lines)
    assert all(line.rstrip("\n") in rest for line in own.lines)
    text = "".join(merged.lines)
    assert all(line.strip("# \n") in text for line in arriving.lines if line.strip() not in ("# Memory", "## user"))
    assert {one.target for one in merged.pointers()} >= {one.target for one in (*own.pointers(), *arriving.pointers())}
