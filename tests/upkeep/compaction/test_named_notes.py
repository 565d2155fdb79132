"""A note that the index only names, without a link, stays indexed wherever compaction moves the line with its name."""

import pytest

from engramory_desktop.store.edits import apply_edits
from engramory_desktop.upkeep.compaction.plan import plan_compaction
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
