import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engramory_desktop.messages import UserError
from engramory_desktop.store.creating import ignore_store
from engramory_desktop.store.edits import apply_edits
from engramory_desktop.upkeep.doctor.fixes import fix, safe_fix, sides
from engramory_desktop.upkeep.draft import Draft
from tests.support.sandbox import lines, tree, write
from tests.upkeep.doctor.test_doctor import (
    COPY,
    LABELS,
    POINTER,
    examine,
    full_note,
    git,
    make,
    markers,
    needs_links,
    scan,
)

B, C = "- [b](b.md)\n", "- [c](c.md)\n"
OURS, THEIRS = full_note(LABELS + "ours\n"), full_note(LABELS + "theirs\n")


def mend(store, choose=safe_fix, history=None):
    history, draft, before = history or {}, Draft(scan(store)), tree(store)
    fix(draft, [(one, kind) for one in examine(store, history) if (kind := choose(one))], history.get)
    assert tree(store) == before
    apply_edits(str(store), draft.edits())
    return {path.relative_to(store).as_posix(): data.decode() for path, data in tree(store).items()}


def archived_lines(files):
    return [line for line in files["archive/dead-pointers.md"].splitlines()[1:] if line]


def test_a_dead_pointers_line_goes_to_the_archive(sandbox):
    store = make(sandbox, {"MEMORY.md": "- [b](b.md) — a fact\n" + POINTER + "- [[c]] and [a](a.md)\n"})
    files = mend(store)
    assert files["MEMORY.md"] == POINTER + "-  and [a](a.md)\n"
    assert archived_lines(files) == ["- [b](../b.md) — a fact", "- [[c]]"]
    assert examine(store) == []


@pytest.mark.parametrize("pointer", ["- [b](./sub/b.md)\n", "- [[sub/b]]\n"])
def test_a_note_comes_back_from_history(sandbox, pointer):
    store = make(sandbox, {"MEMORY.md": POINTER + pointer})
    files = mend(store, history={"sub/b.md": OURS.encode()})
    assert (files["sub/b.md"], files["MEMORY.md"]) == (OURS, POINTER + pointer)


def test_restoring_what_history_has_lost_since_is_refused(sandbox):
    with pytest.raises(UserError, match=r"no longer has b\.md"):
        mend(make(sandbox, {"MEMORY.md": POINTER + B}), history={"b.md": None})


def test_a_pointer_is_added_under_its_type_in_the_indexs_own_form(sandbox):
    index = "\ufeff## feedback\r\n- [a](a.md)\r\n\r\n## user\r\n"
    files = mend(make(sandbox, {"MEMORY.md": index, "b b.md": full_note(name="b"), "c.md": full_note(name="c")}))
    added = "- [b](b%20b.md) — About it\r\n- [c](c.md) — About it\r\n"
    assert files["MEMORY.md"] == index.replace("md)\r\n", "md)\r\n" + added)


@pytest.mark.parametrize(
    "index", [None, lines(199), "```\ncode\n", "<!-- open\n"], ids=["none", "last line", "code", "comment"]
)
def test_a_pointer_can_be_added_to_any_index_with_room(sandbox, index):
    store = make(sandbox, {"MEMORY.md": index})
    assert (index or "") in mend(store)["MEMORY.md"]
    assert scan(store).notes[0].indexed


def test_a_pointer_below_a_dead_one_still_counts(sandbox):
    store = make(sandbox, {"MEMORY.md": f"{B}    {POINTER}"})
    mend(store)
    assert scan(store).notes[0].indexed


def test_several_fixes_leave_each_others_lines_alone(sandbox):
    store = make(sandbox, {"MEMORY.md": POINTER * 2 + B + "- prose\n" + B + POINTER + C, "d.md": full_note(name="d")})
    files = mend(store)
    assert files["MEMORY.md"] == POINTER + "- prose\n- [d](d.md) — About it\n"
    assert archived_lines(files) == ["- [b](../b.md)", "- [c](../c.md)"]


def test_markers_in_the_index_give_way_to_both_sides(sandbox):
    index = "# Index\n" + markers(POINTER + B, POINTER + C, base="- old fact\n" + POINTER) + "- end\n"
    store = make(sandbox, {"MEMORY.md": index, "b.md": OURS, "c.md": OURS})
    files = mend(store)
    assert files["MEMORY.md"] == "# Index\n" + POINTER + B + C + "- end\n"
    assert archived_lines(files) == ["- old fact"]
    assert examine(store) == []


@pytest.mark.parametrize("more", ["", "- [a](a.md) — another hook\n", "prose\n"])
def test_a_copy_of_the_index_gives_its_pointers_and_is_kept_if_it_says_more(sandbox, more):
    store = make(sandbox, {"MEMORY" + COPY: POINTER + B + more, "b.md": OURS})
    files = mend(store)
    assert files["MEMORY.md"] == POINTER + B
    assert files.get("archive/retired/MEMORY-other-side.md") == (POINTER + B + more if more else None)
    assert examine(store) == []


def test_nothing_is_merged_into_an_index_in_another_encoding(sandbox):
    found = examine(make(sandbox, {"MEMORY.md": POINTER.encode("utf-16"), "MEMORY" + COPY: B}))
    assert [(finding.code, finding.fixes) for finding in found] == [("unreadable", ()), ("conflict", ())]


@pytest.mark.parametrize(("kind", "kept", "other"), [("keep-original", OURS, THEIRS), ("keep-copy", THEIRS, OURS)])
@pytest.mark.parametrize(
    "files",
    [
        {"a.md": OURS, "a" + COPY: THEIRS},
        {"a.md": OURS, "a (Kim's conflicted copy 2026-03-05).md": THEIRS},
        {"a.md": OURS, "a_conflict-20260305-101010.md": THEIRS},
        {"a.md": OURS, "a-NSConflict-kim-20260305.md": THEIRS},
        {"a.md": full_note(LABELS + markers("ours\n", "theirs\n"))},
    ],
    ids=["syncthing", "dropbox", "owncloud", "nutstore", "git"],
)
def test_the_user_picks_a_side_and_the_other_is_archived(sandbox, files, kind, kept, other):
    store = make(sandbox, files | {"archive/retired/a-other-side.md": "earlier"})
    (finding,) = examine(store)
    assert safe_fix(finding) is None
    assert sides(Draft(scan(store)), finding) == (OURS, THEIRS)
    archive = {"archive/retired/a-other-side.md": "earlier", "archive/retired/a-other-side-2.md": other}
    assert mend(store, lambda _: kind) == {"MEMORY.md": POINTER, "a.md": kept} | archive
    assert examine(store) == []


def test_a_heading_in_a_side_is_not_taken_for_the_divider_and_the_base_is_kept(sandbox):
    ours = "Summary\n=======\nours\n"
    store = make(sandbox, {"a.md": markers(ours, "theirs\n") + markers("1\n", "2\n", base="0\n")})
    files = mend(store, lambda _: "keep-original")
    assert [
        files[file] for file in ("a.md", "archive/retired/a-other-side.md", "archive/retired/a-other-side-2.md")
    ] == [
        ours + "1\n",
        "theirs\n2\n",
        "0\n",
    ]


def test_a_copy_takes_the_place_of_an_original_that_is_gone(sandbox):
    store = make(sandbox, {"a.md": None, "a" + COPY: THEIRS})
    assert mend(store, lambda finding: finding.fixes[0]) == {"MEMORY.md": POINTER, "a.md": THEIRS}


def test_compacting_is_not_done_unasked_but_ignoring_is(sandbox):
    git(sandbox.project, "init")
    found = examine(make(sandbox, {"MEMORY.md": POINTER + lines(200)}))
    assert {finding.code: safe_fix(finding) for finding in found} == {"over-cap": None, "not-ignored": "ignore"}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", ".engramory-memory/\n"),
        ("a\r\nb", "\r\n.engramory-memory/\r\n"),
        (".engramory-memory/\n!.e*\n", ".engramory-memory/\n"),
    ],
)
def test_ignoring_adds_one_rule_that_works(sandbox, before, after):
    store = make(sandbox, {})
    git(sandbox.project, "init")
    rules = write(sandbox.project / ".gitignore", before)
    for _ in range(2):
        ignore_store(scan(store).place, str(sandbox.root / "locks"))
    assert rules.read_bytes().decode() == before + after
    assert store.name not in git(sandbox.project, "status", "--porcelain")


@needs_links
def test_a_store_that_is_a_link_is_ignored_too(sandbox):
    store = sandbox.project / ".engramory-memory"
    store.symlink_to(make(sandbox, {}, "notes"))
    git(sandbox.project, "init")
    ignore_store(scan(store).place, str(sandbox.root / "locks"))
    assert store.name not in git(sandbox.project, "status", "--porcelain")


@needs_links
def test_ignoring_writes_through_no_link(sandbox):
    store, elsewhere = make(sandbox, {}), write(sandbox.root / "rules", "")
    git(sandbox.project, "init")
    (sandbox.project / ".gitignore").symlink_to(elsewhere)
    with pytest.raises(UserError, match="is a link"):
        ignore_store(scan(store).place, str(sandbox.root / "locks"))
    assert elsewhere.read_text() == ""


LINES = st.lists(st.sampled_from([POINTER, B, C, "- [[gone]] — fact\n", "- prose\n", "\n", "## user\n"]), max_size=6)


@settings(max_examples=60)
@given(LINES, LINES, LINES, LINES)
def test_safe_fixes_heal_a_store_and_lose_no_line(sandbox, plain, ours, theirs, copy):
    shutil.rmtree(sandbox.project)
    index = "".join(plain) + (markers("".join(ours), "".join(theirs)) if ours else "")
    store = make(sandbox, {"MEMORY.md": index, "b.md": OURS, "MEMORY" + COPY: "".join(copy) or None})
    mend(store)
    files = mend(store)  # A merge can bring to light a dead pointer or a repeated line.
    text = "".join(files.values()).replace("](../", "](")  # In the archive a link is spelt from there.
    assert examine(store) == []
    assert [line for line in (*plain, *copy, *ours, *(theirs if ours else ())) if line not in text] == []


def test_a_description_with_half_a_character_still_gives_a_pointer(sandbox):
    store = make(sandbox, {"b.md": '---\nname: b\ndescription: "half \\ud83d"\n---\nBody.\n'})
    assert "- [b](b.md) — half ?" in mend(store)["MEMORY.md"]
