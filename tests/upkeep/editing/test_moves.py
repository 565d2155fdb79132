import pytest

from engramory_desktop.messages import UserError
from engramory_desktop.store.edits import apply_edits
from engramory_desktop.upkeep.editing.moves import archive_note, bring_back, move_above_cut, move_to_store
from tests.support.sandbox import note, tree, write
from tests.upkeep.compaction.test_compaction import cap, draft_of, fill, moment, pointers, reached, text

LIST = "- [Archived notes](archive/index.md) — older notes are listed here\n"


@pytest.fixture
def store(sandbox):
    return sandbox.root / "store"


@pytest.fixture
def other(sandbox):
    return sandbox.root / "other"


def do(move, folder, file, limits=None):
    move(draft := draft_of(folder, limits), file)
    apply_edits(str(folder), draft.edits())


def send(folder, other, file, limits=None):
    source, target = draft_of(folder), draft_of(other, limits)
    move_to_store(source, target, file)
    apply_edits(str(other), target.edits())
    apply_edits(str(folder), source.edits())


def test_archiving_and_bringing_back_leaves_the_store_as_it_was(store):
    fill(store, "## user\n- [u](u.md)\n## project\n- [A](sub/a.md) — the hook\n  and more\n")
    write(store / "sub/a.md", "It has no type of its own. [u](../u.md)\n")
    write(store / "u.md", note("u", body="[a](sub/a.md)"))
    before = tree(store)
    do(archive_note, store, "sub/a.md")
    assert reached(store) == {"u.md", "archive/index.md", "archive/sub/a.md"}
    assert text(store, "archive/index.md").endswith("## project\n- [A](sub/a.md) — the hook\n  and more\n")
    do(bring_back, store, "archive/sub/a.md")
    assert tree(store) == before


def test_a_moment_goes_to_its_month_and_comes_back_alone(store):
    fill(store, moment(store, "a", "2026-02-01") + moment(store, "b", "2026-02-02"))
    do(archive_note, store, "a.md")
    do(archive_note, store, "b.md")
    do(bring_back, store, "archive/2026-02/a.md")
    assert reached(store) == {"a.md", "archive/2026-02.md", "archive/2026-02/b.md"}
    assert "[a]" not in text(store, "archive/2026-02.md")


def test_a_line_that_another_note_needs_stays(store):
    fill(store, "- [a](a.md) and [b](b.md)\n", project="a b")
    do(archive_note, store, "a.md")
    assert text(store) == "- a and [b](b.md)\n" + LIST
    assert "archive/a.md" in reached(store)


def test_a_name_that_is_taken_gets_a_number_and_wikilinks_follow(store):
    fill(store, pointers("a u"))
    write(store / "a.md", "New.")
    write(store / "archive/A.md", "Old.")
    write(store / "u.md", "See [[a]].")
    do(archive_note, store, "a.md")
    assert [text(store, file) for file in ("archive/A.md", "archive/a-2.md")] == ["Old.", "New."]
    assert text(store, "u.md") == "See [[archive/a-2]]."


@pytest.mark.parametrize(
    ("move", "file", "left"), [(archive_note, "a.md", "archive/a.md"), (bring_back, "archive/a.md", "a.md")]
)
def test_an_identical_file_is_no_clash(store, move, file, left):
    fill(store, pointers("a"), project="a")
    write(store / "archive/a.md", text(store, "a.md"))
    do(move, store, file)
    assert [*store.rglob("a*.md")] == [store / left]
    assert left in reached(store)
    assert text(store).count("\n") == 1


def test_a_note_that_no_list_names_comes_back_with_a_new_pointer(store):
    fill(store, pointers("a"), project="a")
    write(store / "archive/a.md", note("older"))
    do(bring_back, store, "archive/a.md")
    assert text(store) == pointers("a") + "- [older](a-2.md) — About older\n"


def test_a_pointer_is_not_put_into_a_code_block_that_never_ends(store):
    fill(store, "# Memory\n- [a](a.md)\n```\ncode\n", project="a")
    do(archive_note, store, "a.md")
    assert text(store) == f"# Memory\n{LIST}\n```\ncode\n"


@pytest.mark.parametrize(
    ("move", "file", "why"),
    [
        (archive_note, "MEMORY.md", "not a markdown file"),
        (archive_note, "../a.md", "not a markdown file"),
        (archive_note, "archive/a.md", "Bring it back first"),
        (move_above_cut, "archive/a.md", "Bring it back first"),
        (bring_back, "b.md", "not in the archive"),
        (bring_back, "archive/index.md", "a list of archived notes"),
        (bring_back, "archive/a.md", r"no room for that \(3 lines > 2\)"),
        (move_above_cut, "unindexed.md", "no room"),
    ],
)
def test_what_cannot_be_done_says_why(store, move, file, why):
    fill(store, pointers("b") + LIST, project="archive/a archive/c b unindexed")
    write(store / "archive/index.md", pointers("a c"))
    with pytest.raises(UserError, match=why):
        do(move, store, file, cap((1, 2)))


@pytest.mark.parametrize(
    ("index", "start"),
    [
        ("# Memory\n" + pointers("a b c u"), "# Memory\n" + pointers("u a")),
        ("## user\n" + pointers("a b c u"), "## user\n" + pointers("u a")),
        ("## project\n" + pointers("a b c") + "## user\n" + pointers("u"), "## user\n- [u](u.md)\n\n## project\n"),
    ],
)
def test_a_note_moves_above_the_cut(store, index, start):
    fill(store, index, project="a b c", user="u")
    do(move_above_cut, store, "u.md", cap((2, 3)))
    assert text(store).startswith(start)
    assert text(store).count("u.md") == 1
    assert reached(store) == {"a.md", "b.md", "c.md", "u.md"}


def test_a_visible_note_stays_where_it_is(store):
    fill(store, index := pointers("a b c"), project="a b c")
    do(move_above_cut, store, "b.md", cap((1, 2)))
    assert text(store) == index


def test_a_pointer_longer_than_the_cap_cannot_be_made_visible(store):
    fill(store, f"- [a](a.md) {'x' * 99}\n", project="a")
    with pytest.raises(UserError, match="too long"):
        do(move_above_cut, store, "a.md", cap(size=(40, 50)))


def test_a_note_moves_to_another_store_with_its_pointer(store, other):
    fill(store, "- [A](a.md) — like [b](b.md)\n- [b](b.md)\n", project="a b")
    fill(other, "## project\n- [a](a.md)\n## user\n", user="a")
    send(store, other, "a.md")
    assert (text(store), (store / "a.md").exists()) == (pointers("b"), False)
    assert text(other) == "## project\n- [a](a.md)\n- [A](a-2.md) — like b\n## user\n"
    assert (text(other, "a.md"), text(other, "a-2.md")) == (note("a"), note("a", "project"))


DEPRECATED = "# Memory\n\n## Deprecated\n- [old](old.md)\n"


@pytest.mark.parametrize(("content", "heading"), [(note("a", "project"), "project"), ("No type.", "Other notes")])
def test_an_arriving_pointer_never_lands_under_an_unrelated_heading(store, other, content, heading):
    fill(store, "- [a](a.md)\n")
    write(store / "a.md", content)
    fill(other, DEPRECATED, project="old")
    send(store, other, "a.md")
    assert text(other) == f"{DEPRECATED}\n## {heading}\n- [a](a.md)\n"


def test_a_pointer_from_the_archive_never_lands_under_an_unrelated_heading(store):
    fill(store, "# Memory\n- [a](a.md)\n\n## Deprecated\n- [old](old.md)\n", project="a old")
    do(archive_note, store, "a.md")
    do(bring_back, store, "archive/a.md")
    assert text(store) == f"{DEPRECATED}\n## project\n- [a](a.md)\n"


def test_an_arriving_pointer_goes_above_the_sections_if_its_heading_would_not_fit(store, other):
    fill(store, "- [a](a.md)\n", project="a")
    fill(other, DEPRECATED, project="old")
    send(store, other, "a.md", cap((4, 5)))
    assert text(other) == "# Memory\n- [a](a.md)\n\n## Deprecated\n- [old](old.md)\n"


def test_a_note_that_the_other_store_has_already_only_leaves(store, other):
    fill(store, pointers("a"), project="a")
    fill(other, pointers("a"), project="a")
    before = tree(other)
    send(store, other, "a.md")
    assert (tree(other), tree(store)) == (before, {store / "MEMORY.md": b""})


def test_an_archived_note_arrives_live_in_a_store_without_an_index(store, other):
    fill(store, "- [A](a.md) — hook\n", project="a")
    other.mkdir()
    do(archive_note, store, "a.md")
    send(store, other, "archive/a.md")
    assert (text(other), tree(store)) == ("## project\n- [A](a.md) — hook\n", {store / "MEMORY.md": b""})


def test_a_full_or_missing_store_takes_no_note(store, other):
    fill(store, pointers("a"), project="a")
    with pytest.raises(UserError, match="does not exist"):
        send(store, other, "a.md")
    fill(other, pointers("b c"), project="b c")
    with pytest.raises(UserError, match="The index of other has no room"):
        send(store, other, "a.md", cap((1, 2)))


def test_a_pointer_that_would_be_left_dangling_stops_the_move(store, other):
    fill(store, "- [a][r]\n\n[r]: a.md\n", project="a")
    other.mkdir()
    with pytest.raises(UserError, match="line 1 cannot be moved"):
        send(store, other, "a.md")


@pytest.mark.parametrize(
    "link", ['[A](a.md#ports "The (old) ports")', "[A](<a.md#ports>  'Ports')", "[A](a.md (Ports))", '[A](a.md  "x")']
)
def test_a_link_keeps_its_anchor_and_title_through_every_move(store, other, link):
    fill(store, f"{pointers('b c d')}- {link} — hook\n", project="a c d")
    write(store / "b.md", note("b", body=f"See {link}."))
    fill(other, pointers("a"), user="a")
    age = (store / "a.md").stat().st_mtime
    do(move_above_cut, store, "a.md", cap((2, 3)))
    assert text(store).startswith(f"- {link} — hook\n")
    do(archive_note, store, "a.md")
    assert f"- {link} — hook\n" in text(store, "archive/index.md")
    assert link.replace("a.md", "archive/a.md") in text(store, "b.md")
    do(bring_back, store, "archive/a.md")
    assert (text(store).endswith(f"- {link} — hook\n"), link in text(store, "b.md")) == (True, True)
    send(store, other, "a.md")
    assert text(other).endswith(f"- {link.replace('a.md', 'a-2.md')} — hook\n")
    assert (other / "a-2.md").stat().st_mtime == age


def test_a_wikilink_keeps_its_alias_and_anchor(store):
    fill(store, "- [[a#Open ports|Ports]] — hook\n", project="a")
    do(archive_note, store, "a.md")
    assert text(store, "archive/index.md").endswith("- [Ports](a.md#Open%20ports) — hook\n")


@pytest.mark.parametrize("index", ["## Old\n{a}\n## New\n{b}", "- Old:\n  {c}  {a}- New:\n  {b}"])
def test_a_note_comes_back_under_its_own_heading_or_label(store, index):
    fill(store, index := index.format(a=pointers("a"), b=pointers("b"), c=pointers("c")), project="a b c")
    do(archive_note, store, "a.md")
    do(bring_back, store, "archive/a.md")
    assert text(store) == index


def test_several_notes_move_together_each_with_its_own_line(store, other):
    index = "- [a](a.md) — first\n- [b](b.md) — with [c](c.md)\n- [d](d.md) — stays\n- [e](e.md) — old\n"
    fill(store, index, user="a c d", project="b e")
    fill(other, "## user\n- [u](u.md)\n## project\n- [p](p.md)\n", user="u", project="p")
    do(archive_note, store, "e.md")
    source, target = draft_of(store), draft_of(other)
    move_to_store(source, target, "a.md", "b.md", "c.md", "archive/e.md")
    for folder, draft in ((other, target), (store, source)):
        apply_edits(str(folder), draft.edits())
    assert text(other) == (
        "## user\n- [u](u.md)\n- [a](a.md) — first\n- [c](c.md)\n"
        "## project\n- [p](p.md)\n- [b](b.md) — with c\n- [e](e.md) — old\n"
    )
    assert tree(store) == {store / "MEMORY.md": "- [d](d.md) — stays\n".encode(), store / "d.md": note("d").encode()}


def test_several_notes_come_back_together_under_their_headings(store):
    index = "## Deploying\n- [k](k.md)\n- [a](a.md) — one\n- [b](b.md)\n## user\n- [u](u.md)\n- [c](c.md) — three\n"
    fill(store, index, project="k a b", user="u c")
    before = tree(store)
    for name in "abc":
        do(archive_note, store, f"{name}.md")
    bring_back(draft := draft_of(store), "archive/a.md", "archive/c.md", "archive/b.md")
    apply_edits(str(store), draft.edits())
    assert tree(store) == before
