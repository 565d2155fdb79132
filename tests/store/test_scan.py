import os

import pytest

from engramory_desktop.projects.places import place_at
from engramory_desktop.settings.schema import Settings
from engramory_desktop.store import scan
from engramory_desktop.store.scan import Scanner
from tests.support.sandbox import make_store, note, tree, write


@pytest.fixture
def folder(sandbox):
    return sandbox.root / "store"


def scanner(folder, **settings):
    return Scanner(place_at(str(folder), "folder", Settings(**settings)))


def test_which_files_are_notes(folder, sandbox):
    notes = ["UPPER.MD", "a.md", "one/two/three/deep.md", "sub/archive/kept.md"]
    others = ["1/2/3/4/deeper.md", "templates/t.md", ".git/g.md", "a.txt", "._a.md", "MEMORY.md", "Archive/2026/old.md"]
    conflicts = ["a.sync-conflict-20260101-120000-ABC.md", "a (laptop's conflicted copy 2026-01-01).md"]
    for file in notes + others + conflicts:
        write(folder / file, "text")
    (folder / "link.md").symlink_to(folder / "a.md")
    (folder / "linked").symlink_to(make_store(sandbox.root / "elsewhere"))
    os.mkfifo(folder / "pipe.md")
    store = scanner(folder).scan()
    assert [note.file for note in store.notes] == notes
    assert [note.file for note in store.archive] == ["Archive/2026/old.md"]


def test_type_comes_from_the_field_then_the_folder_then_the_heading(folder):
    write(folder / "user/field.md", note("field", "FeedBack"))
    for file in ("User/folder.md", "heading.md", "none.md"):
        write(folder / file, note(file, "unheard-of"))
    write(folder / "MEMORY.md", "[n](none.md)\n## 项目\n[a](user/field.md) [b](User/folder.md) [c](heading.md)\n")
    types = {note.file: note.type for note in scanner(folder).scan().notes}
    assert types == {
        "user/field.md": "feedback",
        "User/folder.md": "user",
        "heading.md": "project",
        "none.md": "untyped",
    }


def test_a_wikilink_matches_a_file_name_before_a_name(folder):
    for file, name in (("one.md", "x"), ("two.md", "one"), ("sub/three.md", "y"), ("four.md", "By Name")):
        write(folder / file, note(name))
    write(folder / "MEMORY.md", "[[one]] [[three]] [[by name]]")
    assert {note.file for note in scanner(folder).scan().notes if not note.indexed} == {"two.md"}


def test_a_note_is_visible_if_any_pointer_stands_above_the_cut(folder):
    make_store(folder, ["a", "b", "c", "a"])
    store = scanner(folder, max_lines=2).scan()
    assert (store.gauge.cut_line, [note.file for note in store.past_cap]) == (3, ["c.md"])


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (os.mkfifo, "not a regular file"),
        (os.mkdir, "not a regular file"),
        (lambda path: path.symlink_to("a.md"), "is a link"),
        (str, "There is no MEMORY.md"),
    ],
)
def test_an_unusable_index_is_explained_and_the_notes_stay_listed(folder, make, message):
    write(folder / "a.md", note("a"))
    make(folder / "MEMORY.md")
    before = tree(folder)
    store = scanner(folder).scan()
    assert (store.gauge.state, len(store.notes)) == ("missing", 1)
    assert message in str(store.problem)
    assert tree(folder) == before


def test_a_missing_or_unreadable_store_is_explained(folder):
    assert "does not exist" in str(scanner(folder).scan().problem)
    write(folder, "a file")
    assert "cannot be read" in str(scanner(folder).scan().problem)


@pytest.mark.parametrize("encoding", ["gbk", "utf-16"])
def test_a_note_in_another_encoding_is_listed_and_named(folder, encoding):
    write(folder / "a.md", note("a", body="中文内容").encode(encoding))
    (listed,) = scanner(folder).scan().notes
    assert listed.name == "a"
    assert "not UTF-8" in str(listed.problem)


def test_a_huge_folder_is_cut_but_its_index_is_still_gauged(folder):
    store = scanner(make_store(folder, [f"n{number}" for number in range(2100)])).scan()
    assert store.truncated
    assert len(store.notes) <= 2000
    assert store.gauge.size.lines == 2100


def test_a_rescan_reads_only_what_changed(folder, monkeypatch):
    make_store(folder, ["a", "b"])
    for file in folder.iterdir():
        os.utime(file, (1e9, 1e9))
    again, read, real = scanner(folder), [], scan.read_head
    again.scan()
    monkeypatch.setattr(scan, "read_head", lambda path, *a, **k: read.append(path) or real(path, *a, **k))
    os.utime(write(folder / "b.md", note("c")), (1e9, 1e9))
    assert [note.name for note in again.scan().notes] == ["a", "c"]
    assert read == [str(folder / "b.md")]
