import pytest

from engramory_desktop.store.edits import apply_edits
from engramory_desktop.upkeep.editing.moves import archive_note, bring_back
from engramory_desktop.upkeep.editing.putting_away import delete_notes, retire_notes
from tests.support.sandbox import note, tree, write
from tests.upkeep.compaction.test_compaction import draft_of, fill, moment, pointers, reached, text


@pytest.fixture
def store(sandbox):
    return sandbox.root / "store"


def do(edit, folder, files):
    edit(draft := draft_of(folder), files)
    apply_edits(str(folder), draft.edits())
    return [str(remark) for remark in draft.remarks]


def test_nothing_leads_to_a_retired_note_and_it_comes_back_as_it_was(store):
    fill(store, "## user\r\n- [u](u.md)\r\n## Deploys\r\n- [A](sub/a.md) — the hook\r\n  and more\r\n")
    write(store / "sub/a.md", "It has no type of its own. [u](../u.md)\n")
    write(store / "u.md", note("u"))
    before = tree(store)
    do(retire_notes, store, ["sub/a.md"])
    assert reached(store) == {"u.md"}
    assert text(store, "archive/retired/sub/a.md") == "It has no type of its own. [u](../../../u.md)\n"
    do(bring_back, store, "archive/retired/sub/a.md")
    assert tree(store) == before


def test_archived_notes_and_moments_are_retired_too(store):
    fill(store, pointers("a b") + moment(store, "m", "2026-02-01"), project="a b")
    do(archive_note, store, "a.md")
    do(retire_notes, store, ["archive/a.md", "m.md"])
    assert text(store) == pointers("b")
    assert {path.name for path in (store / "archive").rglob("*.md")} == {"a.md", "m.md", "index.md"}
    assert {path.name for path in (store / "archive/retired").iterdir()} == {"a.md", "m.md", "index.md"}


@pytest.mark.parametrize("put_away", [retire_notes, delete_notes])
def test_a_sub_index_lets_go_and_a_sentence_is_pointed_out(store, put_away):
    fill(store, "- [topics](topics.md)\nLogin: see b.md first.\n", project="a b c")
    write(store / "topics.md", pointers("a c"))
    assert do(put_away, store, ["a.md", "b.md"]) == ["Line 2 of MEMORY.md could not follow. Check it."]
    assert (text(store, "topics.md"), reached(store)) == (pointers("c"), {"topics.md", "c.md"})


def test_deleting_the_last_retired_note_leaves_no_list(store):
    fill(store, pointers("a b"), project="a b")
    do(retire_notes, store, ["a.md"])
    do(delete_notes, store, ["archive/retired/a.md"])
    assert sorted(path.name for path in store.rglob("*.md")) == ["MEMORY.md", "b.md"]


def test_a_note_named_like_the_list_does_not_replace_it(store):
    fill(store, pointers("index"), project="index")
    body = text(store, "index.md")
    do(retire_notes, store, ["index.md"])
    assert text(store, "archive/retired/index-note.md") == body


def test_notes_of_one_name_come_back_together_and_both_stay(store):
    fill(store, "- [old](a.md)\n")
    write(store / "a.md", "Old.")
    do(archive_note, store, "a.md")
    write(store / "a.md", "New.")
    write(store / "MEMORY.md", text(store) + "- [new](a.md)\n")
    do(retire_notes, store, ["a.md"])
    do(lambda draft, files: bring_back(draft, *files), store, ["archive/a.md", "archive/retired/a.md"])
    assert text(store) == "- [old](a.md)\n- [new](a-2.md)\n"
    assert [text(store, "a.md"), text(store, "a-2.md")] == ["Old.", "New."]
