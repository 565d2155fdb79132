"""A note that the index only names, without a link, stays indexed wherever compaction moves the line with its name."""

import pytest

from engramory_desktop.store.edits import apply_edits
from engramory_desktop.store.note_types import UNTYPED
from engramory_desktop.upkeep.compaction.archiving import retire
from engramory_desktop.upkeep.compaction.plan import plan_compaction
from tests.support.sandbox import write
from tests.upkeep.compaction.test_compaction import LONG, TODAY, cap, compact, draft_of, fill, pointers, reached, text

PROSE = "One line.\nA second.\nA third.\nA fourth.\n"
INDEXES = {
    "an unclosed fence": "```\n- [c](c.md)\n\n[r]: auth.md\nMore.\n",
    "prose": f"## Login\n{PROSE}see auth.md\n",
    "brackets in prose": f"## Login\n{PROSE}(see auth.md)\n",
    "a comment in code": f"## Login\n{PROSE}```\n# auth.md\n```\n",
    "the details of a pointer": f"- [c](c.md) {LONG}\n  - one\n  - two\n  - three\n  - see auth.md\n",
    "a dead pointer": "- [gone](gone.md) — now in auth.md\n" * 5,
    "an empty heading": "## See auth.md\n\n\n\n\n",
    "a pointer that is archived": "- [c](c.md) — unlike auth.md\n" + pointers("d e f g"),
}


@pytest.fixture
def store(sandbox):
    return sandbox.root / "store"


@pytest.mark.parametrize("chinese", [False, True])
@pytest.mark.parametrize("named_in", INDEXES)
def test_a_named_note_stays_indexed(store, named_in, chinese):
    fill(store, pointers("u") + INDEXES[named_in], user="u auth", project="c d e f g")
    draft, before = draft_of(store, cap((4, 9)), chinese), text(store)
    assert draft.notes["auth.md"].indexed

    plan_compaction(draft, {}, TODAY)
    apply_edits(str(store), draft.edits())

    assert text(store) != before
    assert draft_of(store).notes["auth.md"].indexed
    assert "auth.md" in reached(store)


def test_a_note_whose_name_left_with_a_dead_pointer_gets_a_pointer(store):
    fill(store, pointers("u") + INDEXES["a dead pointer"], user="u auth")
    compact(store, cap((4, 9)))
    assert text(store) == "- [u](u.md)\n- [auth](auth.md) — About auth\n"


def test_moved_prose_that_names_a_note_is_not_archived(store):
    fill(store, pointers("u") + INDEXES["prose"], user="u auth")
    compact(store, cap((1, 9)))
    assert reached(store) == {"u.md", "index-login.md", "auth.md"}


def test_a_note_named_in_an_unclosed_fence_is_reached_through_the_moved_text(store):
    fill(store, "- [u](u.md) — one\n- [u](u.md) — two\n```\n- [text][r] more\n\n[r]: auth.md\n\n", user="u auth")
    compact(store, cap((2, 4), (100, 250)))
    assert [one.target for one in draft_of(store).index().pointers()] == ["u.md", "u.md", "index-general-notes.md"]
    assert text(store, "index-general-notes.md").endswith("```\n- [text][r] more\n\n[r]: auth.md\n")
    assert reached(store) == {"u.md", "index-general-notes.md", "auth.md"}


def test_a_new_pointer_gives_an_untyped_note_no_type(store):
    fill(store, "## user\n" + pointers("u") + INDEXES["a dead pointer"], user="u")
    write(store / "auth.md", "Log in with a key.\n")
    compact(store, cap((4, 9)))
    assert "(auth.md)" in text(store)
    assert draft_of(store).notes["auth.md"].type == UNTYPED


@pytest.mark.parametrize("link", ["[plain](plain.md)", "[[plain]]"])
@pytest.mark.parametrize("kind", ["moment", "project"])
def test_an_archived_line_gives_no_type_to_a_note_that_it_links_to(store, kind, link):
    fill(store, f"- [old](old.md) — unlike {link}\n" + pointers("plain"), **{kind: "old"})
    write(store / "plain.md", "Log in with a key.\n")
    draft = draft_of(store)
    retire(draft, [draft.notes["old.md"]])
    apply_edits(str(store), draft.edits())
    assert "old.md" not in draft_of(store).notes
    assert draft_of(store).notes["plain.md"].type == UNTYPED


def test_a_link_in_an_archived_note_does_not_stand_in_for_a_pointer(store):
    fill(store, "- [old](archive/old.md)\n" + INDEXES["a dead pointer"], user="auth")
    write(store / "archive/old.md", "We logged in by password before [the keys](../auth.md) came.\n")
    compact(store, cap((4, 9)))
    assert text(store) == "- [old](archive/old.md)\n- [auth](auth.md) — About auth\n"
