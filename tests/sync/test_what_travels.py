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
def store(world, laptop):
    world.prepare(lambda: (make_store(laptop.global_store), laptop.set_up()))
    return laptop.global_store


def test_a_secret_is_held_back_and_named(world, laptop, store):
    encodings = {"keys.md": "utf-8", "wide.md": "utf-16"}
    for file, encoding in encodings.items():
        write(store / file, f"The token is {TOKEN}\n".encode(encoding))
    write(store / "b.md", note("b"))
    for _ in range(2):
        done = laptop.command("sync")
        assert done.returncode == 0 and TOKEN not in done.stdout
        assert all(f"{file} is held back" in done.stdout for file in encodings)
    assert "global/b.md" in world.files() and not {"global/keys.md", "global/wide.md"} & set(world.files())
    for file in encodings:
        write(store / file, "The token is in the keyring.\n")
    assert not laptop.sync().notices and {"global/keys.md", "global/wide.md"} <= set(world.files())


def test_a_held_note_keeps_its_pointer_when_another_machine_takes_that_for_dead(world, laptop, store):
    write(store / "keys.md", TOKEN)
    write(store / "MEMORY.md", "- [a](a.md)\n- [keys](keys.md)\n")
    laptop.sync()
    assert laptop.sync().sent == 0
    world.commit_by_hand({"global/MEMORY.md": "# Memory\n- [a](a.md)\n"})
    laptop.sync()
    assert (store / "MEMORY.md").read_text() == "# Memory\n- [a](a.md)\n- [keys](keys.md)\n"
    world.commit_by_hand({"global/MEMORY.md": "# Memory\n- [a](a.md)\n- [keys](keys.md)\n- More\n"})
    assert laptop.sync().sent == 0
    assert (store / "MEMORY.md").read_text() == world.files()["global/MEMORY.md"]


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


REFUSED = [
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
]


def test_what_a_store_may_not_hold_is_refused_by_name(world, laptop, store):
    before = set(tree(laptop.home))
    world.commit_by_hand(
        {f"global/{path}": text for path, text, _ in REFUSED} | {"global/good.md": ("100755", "Good.\n")}
    )
    done = laptop.command("sync")
    assert done.returncode == 0 and all(why in done.stdout for *_, why in REFUSED) and "\x07" not in done.stdout
    assert set(tree(laptop.home)) - before == {store / "good.md"} and not os.access(store / "good.md", os.X_OK)
    notices = laptop.sync_status()["notices"]
    messages = {notice["file"]: notice["message"] for notice in notices}
    assert len(notices) == len(REFUSED)
    for path, _, why in REFUSED:
        assert why in messages[path]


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
