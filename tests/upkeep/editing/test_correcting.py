from datetime import date

import pytest

from engramory_desktop.messages import UserError
from engramory_desktop.store.edits import apply_edits
from engramory_desktop.upkeep.editing.correcting import OpenedNote, add_note, correct_note
from engramory_desktop.upkeep.editing.note_form import NoteForm
from tests.support.sandbox import lines, tree, write
from tests.upkeep.compaction.test_compaction import draft_of, text

NOTE = (
    "---\nname: db\ndescription: Old words\nmetadata:\n  type: project\n  seen: 1\n---\n\nPort 5432.\n\nUse npm here.\n"
)


@pytest.fixture
def store(sandbox):
    folder = sandbox.root / "store"
    write(folder / "db.md", NOTE)
    write(folder / "b.md", "B")
    write(folder / "MEMORY.md", "- [db](db.md) — Old words\n")
    return folder


def edit(store, meanwhile=lambda: None, **changes):
    draft = draft_of(store)
    opened = OpenedNote(draft.notes["db.md"], draft.read("db.md"))
    meanwhile()
    correct_note(draft := draft_of(store), opened, opened.form._replace(**changes))
    apply_edits(str(store), draft.edits())
    return " ".join(map(str, draft.remarks))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("\ufeff* [DB](db.md#top): Old words (ask first)\r\n", "\ufeff* [DB](db.md#top): New (ask first)\r\n"),
        ("1. **[DB](db.md)** - another hook", "1. **[DB](db.md)** - New"),
        ("- [[db]]\n", "- [[db]] — New\n"),
        ("- [Old words](db.md)\n", "- [New](db.md)\n"),
        ("- [DB](db.md) — a hook\n  that wraps\n  - nested\n", "- [DB](db.md) — New\n  - nested\n"),
        ("|a|b|\n|-|-|\n| [DB](db.md) | hook |\n", "|a|b|\n|-|-|\n| [DB](db.md) | New |\n"),
        ("- [DB](db.md) — Old words; see [b](b.md)\n", "- [DB](db.md) — New; see [b](b.md)\n"),
        ("- [b](b.md) — Old words, like [DB](db.md)\n", "- [b](b.md) — Old words, like [DB](db.md)\n"),
    ],
)
def test_only_the_hook_of_the_index_line_follows(store, before, after):
    (store / "MEMORY.md").write_bytes(before.encode())
    assert edit(store, description="New") == ""
    assert (store / "MEMORY.md").read_bytes() == after.encode()
    assert text(store, "db.md") == NOTE.replace("Old words", "New")


def test_a_sentence_is_left_alone_and_named(store):
    write(store / "MEMORY.md", "Always read [this](db.md) before you deploy.\n")
    assert "Line 1 of MEMORY.md" in edit(store, description="New")
    assert text(store) == "Always read [this](db.md) before you deploy.\n"


def test_a_line_in_a_sub_index_follows(store):
    write(store / "MEMORY.md", "- [topics](topics.md)\n")
    write(store / "topics.md", "- [db](db.md) — Old words\n- [b](b.md)\n")
    edit(store, description="New")
    assert text(store, "topics.md") == "- [db](db.md) — New\n- [b](b.md)\n"


def test_a_value_that_is_corrected_in_the_body_is_corrected_in_the_line(store):
    write(store / "MEMORY.md", "- [Use npm](db.md) — listens on 5432; npm is slow\n- [b](b.md) — 5432\n")
    edit(store, body="Port 5433.\n\nUse pnpm here.")
    assert text(store) == "- [Use pnpm](db.md) — listens on 5433; npm is slow\n- [b](b.md) — 5432\n"


def test_a_new_type_moves_the_line_to_its_heading(store):
    write(store / "MEMORY.md", "## user\n- [b](b.md)\n\n## project\n- [DB](db.md) — hook\n")
    edit(store, type="user")
    assert text(store) == "## user\n- [b](b.md)\n- [DB](db.md) — hook\n\n## project\n"
    assert text(store, "db.md") == NOTE.replace("project", "user")


def test_a_full_index_does_not_grow(store):
    write(store / "MEMORY.md", "- [db](db.md) — another hook that fills some of a line\n" + "x" * 30_000)
    size = len(text(store).encode())
    edit(store, description="Longer " * 30)
    assert text(store).startswith("- [db](db.md) — Longer Longer")
    assert len(text(store).encode()) <= size


def test_what_an_agent_wrote_elsewhere_in_the_note_stays(store):
    theirs = NOTE.replace("seen: 1", "seen: 2") + "Added.\n"
    said = edit(store, lambda: write(store / "db.md", theirs), type="user", body="Port 1.\n\nUse npm here.")
    assert text(store, "db.md") == theirs.replace("project", "user").replace("5432", "1")
    assert "kept too" in said


def test_where_both_wrote_both_texts_stay(store):
    theirs = NOTE.replace("Old words", "Their words").replace("5432", "7")
    said = edit(store, lambda: write(store / "db.md", theirs), description="Mine", body="Port 1.\n\nUse npm here.")
    both = "description: Their words\n\nPort 7.\nPort 1."
    assert text(store, "db.md") == NOTE.replace("Old words", "Mine").replace("Port 5432.", both)
    assert (text(store), "Both texts" in said) == ("- [db](db.md) — Mine\n", True)


def test_a_note_that_was_deleted_meanwhile_is_saved_anew(store):
    def delete():
        (store / "db.md").unlink()
        write(store / "MEMORY.md", "- [b](b.md)\n")

    assert "saved anew" in edit(store, delete, description="New")
    assert text(store) == "- [b](b.md)\n- [db](db.md) — New\n"


def test_a_read_only_note_is_refused(store):
    (store / "db.md").chmod(0o444)
    before = tree(store)
    with pytest.raises(UserError, match="read-only"):
        edit(store, description="New")
    assert tree(store) == before


def add(store, description):
    file = add_note(draft := draft_of(store), NoteForm(description, "feedback"), date(2026, 3, 5))
    apply_edits(str(store), draft.edits())
    return file, " ".join(map(str, draft.remarks))


def test_a_new_note_never_replaces_another(store):
    files = [add(store, name)[0] for name in ("DB", "db", "../MEMORY", "!")]
    assert files == ["db-2.md", "db-3.md", "memory-note.md", "note.md"]
    assert text(store, "db.md") == NOTE
    assert "- [db-2](db-2.md) — DB\n" in text(store)


def test_a_new_note_in_a_full_store_is_kept_and_the_user_is_told(store):
    write(store / "MEMORY.md", lines(200))
    file, said = add(store, "One more")
    assert ((store / file).exists(), "index is full" in said, text(store)) == (True, True, lines(200))
