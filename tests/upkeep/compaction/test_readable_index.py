"""What a compacted index says, read as a person would read it."""

import os
import re
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engramory_desktop.store.edits import apply_edits
from engramory_desktop.upkeep.compaction.cut_points import cut_at, cut_points
from engramory_desktop.upkeep.compaction.groups import Groups
from engramory_desktop.upkeep.compaction.plan import first_useful_step
from engramory_desktop.upkeep.doctor.examination import Doctor
from engramory_desktop.upkeep.editing.moves import bring_back
from engramory_desktop.upkeep.editing.saving import Fact, save
from engramory_desktop.upkeep.outline import Outline
from tests.support.sandbox import note, tree, write
from tests.upkeep.compaction.test_compaction import (
    LIST,
    LONG,
    TODAY,
    cap,
    compact,
    draft_of,
    fill,
    pointers,
    reached,
    text,
)


@pytest.fixture
def store(sandbox):
    return sandbox.root / "store"


def empty_headings(folder):
    groups = Groups(outline := Outline(draft_of(folder)))
    sections = (group for group in groups.all if outline.lines[group.head.start].startswith("##"))
    return [group.title for group in sections if not groups.has_text(group)]


def save_ten(folder, limits):
    for number in range(10):
        draft = draft_of(folder, limits)
        assert save(draft, Fact(f"a new fact {number}", "About it " * 11, "project", f"Body {number}"), TODAY).indexed
        apply_edits(str(folder), draft.edits())


def cuts_of(hook):
    points = cut_points(hook)
    return [cut_at(hook, at) for at in points.clauses or points.words]


@pytest.mark.parametrize(
    ("hook", "cuts"),
    [
        (
            "Backups run nightly. They go to the NAS, then to tape",
            ["Backups run nightly…", "Backups run nightly. They go to the NAS…"],
        ),
        ("always deploy on Friday, after lunch, but only if Ops agrees", []),
        ("always deploy on Friday. Unless Ops objects; see the rota", ["always deploy on Friday. Unless Ops objects…"]),
        ("mount the disk read-only, then copy it", ["mount the disk read-only…"]),
        (
            "run the command `make a, b. c` (first, always), then wait",
            ["run the command `make a, b. c` (first, always)…"],
        ),
        ("use a quick tool e.g. ripgrep v1.2 here", []),
        ("周五可以直接发布上线，但必须值班的人同意。之后通知大家", ["周五可以直接发布上线，但必须值班的人同意…"]),
    ],
)
def test_a_text_is_cut_at_a_clause_and_never_before_its_condition(hook, cuts):
    assert cuts_of(hook) == cuts


@pytest.mark.parametrize("indent", ["  ", ""])
def test_a_wrapped_pointer_is_joined_and_keeps_every_word(store, indent):
    wrapped = f"- [a](a.md) — always deploy on Friday\n{indent}only if the on-call engineer\n{indent}has agreed.\n"
    fill(store, wrapped + pointers("b"), project="a b")
    compact(store, cap((2, 9)))
    assert text(store) == " ".join(wrapped.split()) + "\n" + pointers("b")
    assert text(store, "a.md") == note("a", "project")


def test_a_pointer_wrapped_around_a_second_link_is_one_item(store):
    fill(
        store,
        "- [a](a.md) — deploy on Friday\n  only if [b](b.md) agrees\n" + pointers("c d b"),
        project="a c d",
        user="b",
    )
    compact(store, cap((2, 9)))
    assert text(store) == pointers("b") + LIST
    assert "- [a](a.md) — deploy on Friday only if [b](../b.md) agrees\n" in text(store, "archive/index.md")


def test_nested_details_move_to_the_note_but_a_nested_condition_stays(store):
    fill(
        store,
        "- [a](a.md) — ports\n  - web: 80\n    - tls: 443\n- [b](b.md) — deploy\n  - only on Friday\n",
        user="a b",
    )
    compact(store, cap((2, 9)))
    assert text(store) == "- [a](a.md) — ports …\n- [b](b.md) — deploy; only on Friday\n"
    assert text(store, "a.md").endswith("From the index: a — ports\n  - web: 80\n    - tls: 443\n")


@pytest.mark.parametrize(
    "section",
    ["## Deprecated\n\n{}\n---\n\n", "**Deprecated**\n{}\n", "Deprecated:\n\n{}\n", "Deprecated\n---\n{}\n"],
)
def test_an_archived_pointer_takes_its_heading_along_and_comes_back_under_it(store, section):
    fill(store, "# Memory\n\n" + section.format(pointers("a b")) + "## Live\n" + pointers("u"), project="a b", user="u")
    compact(store, cap((5, 99)))
    assert text(store) == f"# Memory\n{LIST}## Live\n" + pointers("u")
    assert text(store, "archive/index.md") == "# Archived notes\n\n## Deprecated\n" + pointers("a b")
    bring_back(draft := draft_of(store), "archive/a.md")
    assert draft.index().data().decode().endswith(pointers("u") + "\n## Deprecated\n" + pointers("a"))


def test_an_emptied_table_and_headings_that_were_empty_leave_the_index(store):
    table = "## Ops\n| Note | What |\n|---|---|\n| [a](a.md) | one |\n| [b](b.md) | two |\n\n"
    fill(store, f"## Old plans\n\n## project\n\n{table}## user\n" + pointers("u"), project="a b", user="u")
    compact(store, cap((3, 99)))
    assert text(store) == f"{LIST}## user\n" + pointers("u")
    assert text(store, "archive/dead-pointers.md").endswith("- Old plans\n- Note | What\n")


def test_blank_lines_go_before_any_note_does_and_only_if_needed(store):
    fill(store, "".join(f"## {name}\n\n- [{name}]({name}.md)\n\n" for name in "abcdef"), project="a b c d e f")
    compact(store, cap((23, 99)))
    assert text(store) == "\n".join(f"## {name}\n- [{name}]({name}.md)\n" for name in "abcdef")
    compact(store, cap((16, 99)))
    assert text(store) == "".join(f"## {name}\n- [{name}]({name}.md)\n" for name in "abcdef")


def test_a_sub_index_is_not_archived(store):
    fill(store, pointers("topics a b"), user="u v w", project="a b")
    os.utime(write(store / "topics.md", pointers("u v w")), (1, 1))
    compact(store, cap((1, 9)))
    assert text(store) == pointers("topics") + LIST


def test_notes_keep_their_age_when_they_get_text_move_or_are_relinked(store):
    fill(store, f"- [a](a.md) — {LONG}\n" + pointers("b c u"), project="a b c", user="u")
    os.utime(write(store / "u.md", note("u", body="See [a](a.md).")), (5e8, 5e8))
    ages = {one.name: one.modified for one in draft_of(store).store.notes}
    compact(store, cap(size=(250, 9999)))
    assert LONG in text(store, "a.md")
    compact(store, cap((3, 99)))
    assert reached(store) == {"archive/index.md", "archive/a.md", "archive/b.md", "c.md", "u.md"}
    assert {one.name: one.modified for one in draft_of(store).notes.values() if one.name in ages} == ages


@pytest.mark.parametrize(
    ("kind", "step", "why"),
    [("user", "archive-personal", "only if you choose that"), ("self", None, "edit the index or merge notes")],
)
def test_where_only_protected_notes_remain_it_says_so(store, kind, step, why):
    fill(store, pointers("a b c d"), **{kind: "a b c d"})
    shortfall = str(compact(store, cap((2, 3))).shortfall)
    assert shortfall.startswith("Only protected notes")
    assert why in shortfall
    scanned = draft_of(store, cap((2, 3))).store
    assert first_useful_step(scanned) == step
    findings = Doctor().examine(scanned, schema=False, in_history=lambda _: False)
    assert [one.fixes for one in findings if one.code == "over-cap"] == [("compact",) if step else ()]


HOOKS = [
    "short",
    "First the gist of it. Then a detail that matters less, and one more detail; at last an aside that runs on a bit.",
    "always deploy on Friday after the weekly review has ended\n  only if the on-call engineer\n  has agreed.",
    "先把要点写在前面，再补充一个不太重要的细节。最后是一段比较长的题外话，可以不读。",
    LONG,
]
sections = st.lists(
    st.tuples(st.lists(st.sampled_from(HOOKS), max_size=7), st.integers(0, 4), st.booleans()), min_size=4, max_size=12
)


@settings(max_examples=25)
@given(sections, st.sampled_from([(30, 25_600), (200, 5_000), (40, 6_000)]), st.sampled_from(["\n", "\r\n"]))
def test_an_index_without_protected_notes_ends_readable_and_with_room(sandbox, parts, most, ending):
    shutil.rmtree(store := sandbox.root / "store", ignore_errors=True)
    index, hooks = "# Memory\n\n", {}
    for part, (texts, facts, is_spaced) in enumerate(parts):
        own = {f"p{part}n{number}": hook for number, hook in enumerate(texts)}
        index += f"## Part {part}\n" + ("\n" if is_spaced else "")
        index += "".join(f"- [{name}]({name}.md) — {hook}\n" for name, hook in own.items())
        index += "".join(f"- Fact {number} of this part is written out here.\n" for number in range(facts)) + "\n"
        hooks |= own
    fill(store, index.replace("\n", ending), project=" ".join(hooks))
    limits, before = cap((most[0] * 3 // 4, most[0]), (most[1] * 4 // 5, most[1])), tree(store)
    offered = first_useful_step(draft_of(store, limits).store)

    plan = compact(store, limits)

    assert (plan.after.state, offered is None) == ("ok", tree(store) == before)
    if plan.before.state == "ok":
        return
    assert empty_headings(store) == []
    for file in filter(lambda file: (store / file).exists(), ("MEMORY.md", "archive/index.md")):
        for section in text(store, file).split("## Part ")[1:]:
            for name, hook in re.findall(r"- \[(.*?)\]\(.*?\)(.*(?:\n  .*)*)", section):
                hook = " ".join(hook.split()).removeprefix("— ")
                assert re.search(r"\d+", name)[0] == section.split()[0]  # It is under its own heading.
                assert len(hook) >= 5
                whole = " ".join(hooks.get(name, hook).split())
                assert hook == whole or (hook.endswith("…") and whole.startswith(hook[:-1]))
                assert ("only if" in hook) == ("only if" in whole)
    save_ten(store, limits)


@pytest.mark.parametrize(
    ("statement", "limit"),
    [
        ("always deploy on Friday after the standup", ", when the on-call engineer has agreed"),
        ("Run the migrations on production", ", never during business hours"),
        ("Delete old branches freely", ", not the release ones"),
        ("Deploy straight to production", ", once the security team has signed off"),
        ("Use the cache for all reads", ", apart from billing"),
        ("Merge dependency bumps yourself", "; ask first if it is a major version"),
        ("Use the staging database for load tests", ". Not anymore, since March"),
        ("Release whenever the build is green", ". Never on Fridays"),
        ("Force-push to shared branches, rebase main, or amend published commits", ": never do these"),
        ("Committing generated protobuf files and vendored dependencies to the main repository", " is not allowed"),
        ("Restart the payment workers from the admin console on the primary cluster", " when the queue is empty"),
        ("The old advice was to disable TLS checks", ", which is wrong"),
        ("周五可以部署到生产环境", "，若值班工程师已经同意"),
        ("可以直接部署到生产环境", "，须经值班工程师同意"),
        ("直接推送到主分支，改写历史", "，是绝对不允许的"),
    ],
)
def test_no_cut_parts_a_statement_from_what_limits_or_denies_it(statement, limit):
    points = cut_points(statement + limit)
    assert [at for at in (*points.clauses, *points.words) if at <= len(statement)] == []
    assert cut_points(f"This is the rule of the team. Now {statement}{limit}").clauses[0] == 28
