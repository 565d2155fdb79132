"""Nothing unwanted leaves a store or enters one."""

import json
import os
import subprocess

import pytest

from engramory_desktop.store.edits import FILE_LIMIT
from engramory_desktop.sync.names import name_problem
from tests.support.machines import files_of
from tests.support.repositories import git
from tests.support.sandbox import make_store, note, tree, write

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


@pytest.fixture
def store(laptop):
    make_store(laptop.global_store)
    laptop.set_up()
    return laptop.global_store


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_secret_is_held_back_and_named(world, laptop, store, encoding):
    write(store / "keys.md", f"The token is {TOKEN}\n".encode(encoding))
    write(store / "b.md", note("b"))
    for _ in range(2):
        done = laptop.command("sync")
        assert done.returncode == 0 and "keys.md is held back" in done.stdout and TOKEN not in done.stdout
    assert "global/b.md" in world.files() and "global/keys.md" not in world.files()
    write(store / "keys.md", "The token is in the keyring.\n")
    assert not laptop.sync().notices and "global/keys.md" in world.files()


def test_a_held_file_still_takes_in_changes(world, laptop, store):
    write(store / "a.md", note("a", body=f"Body.\n{TOKEN}"))
    world.commit_by_hand({"global/a.md": note("a", body="First.\nBody.")})
    laptop.sync()
    assert (store / "a.md").read_text() == note("a", body=f"First.\nBody.\n{TOKEN}")
    assert TOKEN not in world.everything_ever()


def test_only_markdown_leaves(world, laptop, store):
    (
        write(store / "photo.png", "x"),
        write(store / ".hidden" / "x.md", "x"),
        write(store / "huge.md", b"x" * (FILE_LIMIT + 1)),
    )
    (store / "link.md").symlink_to(write(laptop.home / "private.md", "private"))
    write(laptop.home / ".codex" / "memories" / "MEMORY.md", "Codex's own")
    assert [notice.file for notice in laptop.sync().notices] == ["huge.md"]
    assert set(world.files()) == {
        "README.md",
        "engramory-sync.json",
        "global/.store",
        "global/MEMORY.md",
        "global/a.md",
    }


@pytest.mark.parametrize(
    ("path", "content", "why"),
    [
        ("link.md", ("120000", "../../private.md"), "link"),
        ("run.sh", ("100755", "echo"), "not a markdown note"),
        (".git/config.md", "x", "not a markdown note"),
        ("../../escape.md", "x", "out of the store"),
        ("..\\escape.md", "x", "out of the store"),
        ("a/b/c/d/deep.md", "x", "not a markdown note"),
        ("A.md", "x", "only in case from a.md"),
        ("memory.md", "x", "only in case from MEMORY.md"),
        ("x" * 300 + ".md", "x", "cannot hold its name"),
        ("bell\x07.md", "x", "cannot hold its name"),
        (os.fsdecode(b"\xff.md"), "x", "cannot hold its name"),
        ("huge.md", "x" * (FILE_LIMIT + 1), "larger than 4 MiB"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_what_a_store_may_not_hold_is_refused_by_name(world, laptop, store, path, content, why):
    before = set(tree(laptop.home))
    world.commit_by_hand({f"global/{path}": content, "global/good.md": ("100755", "Good.\n")})
    done = laptop.command("sync")
    assert done.returncode == 0 and why in done.stdout and "\x07" not in done.stdout
    assert set(tree(laptop.home)) - before == {store / "good.md"} and not os.access(store / "good.md", os.X_OK)
    assert len(laptop.sync_status()["notices"]) == 1


def test_a_note_that_became_a_link_stays_as_it_was(world, laptop, store):
    world.commit_by_hand({"global/a.md": ("120000", "elsewhere")})
    laptop.sync()
    assert (store / "a.md").read_text() == note("a")


def test_nothing_is_written_through_a_link_in_the_store(world, laptop, store):
    (outside := laptop.home / "outside").mkdir()
    (store / "sub").symlink_to(outside)
    world.commit_by_hand({"global/sub/x.md": "x"})
    assert "is a link" in str(laptop.sync().notices[0].message) and not list(outside.iterdir())
    assert "global/sub/x.md" in world.files()


def test_a_file_never_takes_the_place_of_a_folder(world, laptop, store):
    world.commit_by_hand({"global/x.md/inner.md": "inner"})
    write(store / "x.md", "file")
    assert laptop.sync().notices
    assert world.files()["global/x.md/inner.md"] == "inner" and (store / "x.md").read_text() == "file"


@pytest.mark.parametrize(
    "card", ["[", "[]", json.dumps({"name": "../../x\n", "clones": [1, {"origin": []}], "apartFrom": 3})]
)
def test_odd_projects_stay_in_the_apps_own_folder(world, laptop, store, card):
    top = "projects/odd-0123456789ab"
    files = {f"{top}/{slot}/n.md": slot for slot in ("notes", "folder@..%2F..", "new-agent", "Not a slot", "..")}
    world.commit_by_hand(files | {f"{top}/project.json": card, "projects/../notes/n.md": "x", "elsewhere/n.md": "x"})
    assert len(laptop.sync().notices) == 3
    arrived = list(laptop.root.rglob("n.md"))
    assert len(arrived) == 3 and all(path.parent.parent == laptop.kept for path in arrived)


def test_a_submodule_is_refused(world, laptop, store):
    head = git(world.repository, "rev-parse", "main").strip()
    stream = "commit refs/heads/main\ncommitter W <w@example.invalid> 1 +0000\ndata 0\n"
    stream += f"from {head}\nM 160000 {head} global/s.md\n"
    subprocess.run(["git", "-C", world.repository, "fast-import", "--quiet"], input=stream.encode(), check=True)
    assert [notice.file for notice in laptop.sync().notices] == ["s.md"] and "s.md" not in files_of(store)


@pytest.mark.parametrize("name", ["aux.md", "COM1.txt.md", "what?.md", "a:b.md", "end./x.md", "end /x.md"])
def test_names_that_only_windows_cannot_hold(name):
    assert name_problem(name, "linux") is None and "cannot hold" in str(name_problem(name, "win32"))
