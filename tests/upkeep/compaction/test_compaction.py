import os
from datetime import date

import pytest

from engramory_desktop.hosts.claude_code.memory import ClaudeMemory
from engramory_desktop.settings.schema import Settings
from engramory_desktop.store.cap import Cap, Limit, cap_for
from engramory_desktop.store.edits import apply_edits
from engramory_desktop.store.model import Place
from engramory_desktop.store.scan import Scanner
from engramory_desktop.upkeep.archive_lists import reachable
from engramory_desktop.upkeep.compaction.plan import plan_compaction
from engramory_desktop.upkeep.draft import Draft
from tests.support.sandbox import note, tree, write

TODAY = date(2026, 6, 1)
LONG = "a hook that goes on " * 10 + "to its very end"
LIST = "- [Archived notes](archive/index.md) — older notes are listed here\n"


def cap(lines=(150, 200), size=(20_480, 25_600)):
    return Cap((Limit("lines", *lines), Limit("bytes", *size)), size[1])


def draft_of(folder, limits=None, chinese=False):
    place = Place(str(folder), str(folder), "folder", folder.name, "MEMORY.md", limits or cap())
    return Draft(Scanner(place).scan(), chinese)


def compact(folder, limits=None, chosen=None):
    draft = draft_of(folder, limits)
    plan = plan_compaction(draft, chosen or {}, TODAY)
    apply_edits(str(folder), draft.edits())
    return plan


def reached(folder):
    draft = draft_of(folder)
    return reachable(draft.index(), draft.read, [*draft.notes.values()], draft.place)


def fill(folder, index, **kinds):
    """Notes by type, each colder than the next."""
    names = [(name, kind) for kind, found in kinds.items() for name in found.split()]
    for age, (name, kind) in enumerate(names):
        os.utime(write(folder / f"{name}.md", note(name, kind)), (1e9 + age * 1e5,) * 2)
    write(folder / "MEMORY.md", index)


def pointers(names):
    return "".join(f"- [{name}]({name}.md)\n" for name in names.split())


def moment(folder, name, day):
    write(folder / f"{name}.md", f"---\nname: {name}\ntype: moment\ndate: {day}\n---\nWe talked.\n")
    return f"- [{name}]({name}.md) — on {day}\n"


def text(folder, file="MEMORY.md"):
    return (folder / file).read_bytes().decode()


def taken(plan):
    return [(step.name, step.ticked, step.count) for step in plan.steps]


@pytest.fixture
def store(sandbox):
    return sandbox.root / "store"


def test_a_store_below_its_warning_level_is_left_alone(store):
    fill(store, pointers("a a gone") + "\n\n\nProse.\n", project="a")
    before, plan = tree(store), compact(store)
    assert (plan.steps, plan.after, tree(store)) == ((), plan.before, before)


def test_planning_writes_nothing(store):
    fill(store, pointers("a b c d gone"), project="a b c d")
    before, draft = tree(store), draft_of(store, cap((1, 2)))
    plan = plan_compaction(draft, {})
    assert (plan.before, plan.after.state, tree(store)) == (draft.store.gauge, "ok", before)


def test_tidying_drops_repeats_archives_dead_lines_and_stops_there(store):
    fill(store, f"- [a](a.md) {LONG}\n\n\n\n- [a](a.md) {LONG}\n- [Gone](gone.md) — the port is 81\nProse.\n", user="a")
    assert taken(compact(store, cap((3, 4)))) == [("tidy", True, 4)]
    assert text(store) == f"- [a](a.md) {LONG}\n\nProse.\n"
    assert "- [Gone](../gone.md) — the port is 81\n" in text(store, "archive/dead-pointers.md")


def test_a_pointer_to_what_the_scan_does_not_list_is_not_dead(store):
    fill(store, index := "- [t](templates/t.md)\n- [up](../up.md)\n")
    write(store / "templates/t.md", "A template.")
    assert (compact(store, cap((1, 9))).steps, text(store)) == ((), index)


def test_only_the_longest_lines_are_shortened_into_their_notes(store):
    fill(store, f"- [a](a.md) — {LONG}\n- [b](b.md) — {LONG}. {LONG} and [[a]] too\n", project="a b")
    plan = compact(store, cap(size=(650, 9999)))
    assert (taken(plan), plan.after.state) == ([("shorten", True, 1)], "ok")
    assert text(store) == f"- [a](a.md) — {LONG}\n- [b](b.md) — {LONG}… [[a]] too\n"
    assert text(store, "b.md") == note("b", "project") + f"\nFrom the index: b — {LONG}. {LONG} and a too\n"
    assert text(store, "a.md") == note("a", "project")


def test_text_that_the_note_holds_is_not_added_again(store):
    fill(store, f"- [Title](a.md) — {LONG}\n")
    write(store / "a.md", held := note("a", body=f"{LONG}."))
    assert (compact(store, cap(size=(150, 999))).after.state, text(store, "a.md")) == ("ok", held)


def test_a_note_in_another_encoding_is_not_added_to(store):
    fill(store, index := f"- [a](a.md) — {LONG}\n")
    write(store / "a.md", data := note("a").encode("utf-16"))
    compact(store, cap(size=(150, 999)), {"archive": False})
    assert (text(store), (store / "a.md").read_bytes()) == (index, data)


def test_a_table_row_keeps_its_cells(store):
    fill(store, f"| Note | What | When |\n|---|---|---|\n| [a](a.md) | {LONG} | May |\n", project="a")
    compact(store, cap(size=(200, 999)))
    assert text(store).endswith("… | May |\n")
    assert f"a — {LONG} — May" in text(store, "a.md")


def test_prose_becomes_a_note_behind_a_described_pointer_under_its_own_heading(store):
    prose, kept = "Run make.\n\n```sh\n# twice\nmake\n```\n", f"# Memory\n<!-- kept -->\n## Deprecated\n{pointers('a')}"
    fill(store, f"{kept}## Build steps\n{prose}", user="a")
    compact(store, cap((8, 99)))
    assert text(store) == f"{kept}## Build steps\n- [Build steps](index-build-steps.md) — Run make. # twice make\n"
    assert text(store, "index-build-steps.md").endswith(f"updated: 2026-06-01\n---\n# Build steps\n\n{prose}")


def test_prose_under_feedback_stays_feedback_and_that_under_self_stays_put(store):
    own = "## self\n- Calls them Cap\n- Likes tea\n"
    fill(store, f"## feedback\n- Be brief\n- Ask first\n- Cite\n{own}")
    compact(store, cap((1, 2)))
    assert text(store) == f"## feedback\n- [Feedback notes](index-feedback-notes.md) — Be brief; Ask first; Cite\n{own}"
    assert [one.type for one in draft_of(store).store.notes] == ["feedback"]


def test_moments_fold_oldest_month_first_and_later_join_their_month(store):
    days = {"c": "2026-03-09", "a": "2026-02-01", "b": "2026-02-20"}
    fill(store, "## 经历\n" + "".join(moment(store, name, day) for name, day in days.items()))
    assert taken(compact(store, cap((3, 9)))) == [("fold", True, 2)]
    index = text(store)
    assert index == "## 经历\n- [c](c.md) — on 2026-03-09\n- [2026-02 的经历](archive/2026-02.md)\n"

    write(store / "MEMORY.md", index + moment(store, "e", "2026-02-25"))
    compact(store, cap((3, 9)))
    assert text(store) == index
    assert text(store, "archive/2026-02.md") == (
        "# 2026-02 的经历\n\n## 经历\n- [a](2026-02/a.md) — on 2026-02-01\n"
        "- [b](2026-02/b.md) — on 2026-02-20\n- [e](2026-02/e.md) — on 2026-02-25\n"
    )


def test_the_coldest_notes_go_until_the_index_is_below_its_warning_level(store):
    fill(store, pointers("d c b a u"), user="u", project="a b c d")
    assert taken(compact(store, cap((3, 9)))) == [("archive", True, 3)]
    assert text(store) == pointers("d u") + LIST

    compact(store, cap((2, 9)))
    assert text(store) == pointers("u") + LIST
    assert text(store, "archive/index.md") == "# Archived notes\n\n## project\n" + pointers("c b a d")


def test_a_stated_update_counts_before_the_time_of_the_file(store):
    fill(store, pointers("a b c"), project="a b c")
    write(store / "c.md", "---\ntype: project\nupdated: 1999-01-01\n---\n")
    compact(store, cap((2, 9)))
    assert reached(store) == {"archive/index.md", "archive/a.md", "b.md", "archive/c.md"}


def test_personal_notes_need_a_tick_and_self_and_upcoming_never_go(store):
    fill(store, pointers("s n u f p q"), self="s", upcoming="n", user="u", feedback="f", project="p q")
    plan = compact(store, cap((1, 2)))
    assert (taken(plan), plan.after.state) == ([("archive", True, 2), ("archive-personal", False, 2)], "over")
    assert text(store).startswith(pointers("s n u f"))
    compact(store, cap((1, 2)), {"archive-personal": True})
    assert text(store) == pointers("s n") + LIST


def test_an_unticked_step_is_listed_and_not_taken(store):
    fill(store, pointers("a a b"), self="a b")
    before = tree(store)
    assert (taken(compact(store, cap((2, 9)), {"tidy": False})), tree(store)) == ([("tidy", False, 1)], before)


def test_links_to_and_from_an_archived_note_still_lead_there(store):
    fill(store, "- [a](sub/a%20b.md)\n- [c](c.md)\n- [u](u.md)\n", project="c")
    untouched = "`[x](c.md)` calls[0](event) [w](https://example.org/c.md) [[c]]\n```\n[x](c.md)\n```"
    write(store / "u.md", note("u", body=f'[a](<sub/a b.md#top>) [c](./c.md "C") [[sub/a b|A]] {untouched}\n[r]: c.md'))
    write(store / "sub/a b.md", note("a", "project", "[u](../u.md) [c](../c.md) ![p](p.png) calls[0](event)"))
    write(store / "sub/p.png", b"")
    compact(store, cap((1, 2)))
    links = '[a](<archive/sub/a%20b.md#top>) [c](archive/c.md "C") [[archive/sub/a b|A]]'
    assert text(store, "u.md") == note("u", body=f"{links} {untouched}\n[r]: archive/c.md")
    own = "[u](../../u.md) [c](../c.md) ![p](../../sub/p.png) calls[0](event)"
    assert text(store, "archive/sub/a b.md") == note("a", "project", own)


def test_pointers_nested_under_one_that_goes_stay_pointers(store):
    fill(store, "# Memory\n- [a](a.md)\n    - [u](u.md)\n- [b](b.md)\n", project="a b", user="u")
    compact(store, cap((1, 3)))
    assert text(store) == "# Memory\n- [u](u.md)\n" + LIST


def test_a_deep_note_and_one_named_like_a_list_are_still_found(store):
    fill(store, pointers("index x/y/z/deep c"), project="index x/y/z/deep c")
    compact(store, cap((1, 1)))
    assert reached(store) == {"archive/index.md", "archive/index-note.md", "archive/x/y/deep.md", "archive/c.md"}


def test_the_byte_order_mark_and_line_endings_are_kept(store):
    index = "\ufeff" + pointers("a b c gone") + f"- [u](u.md) {LONG}\n## More\nOne.\nTwo.\n"
    fill(store, index.replace("\n", "\r\n"), project="a b c")
    write(store / "u.md", note("u").replace("\n", "\r\n"))
    compact(store, cap((1, 3), (50, 999)))
    assert text(store).startswith("\ufeff- [u]")
    for file in ("MEMORY.md", "u.md", "archive/index-more.md", "archive/index.md", "archive/dead-pointers.md"):
        assert text(store, file).count("\n") == text(store, file).count("\r\n") > 0


def test_a_store_that_claude_loads_is_measured_in_characters(store):
    names = [f"n{number}" for number in range(100)]
    fill(store, index := "".join(f"- [{name}]({name}.md) {'字' * 150}\n" for name in names), project=" ".join(names))
    claude = cap_for(Settings(), ClaudeMemory.cap)
    assert compact(store, claude).steps == ()
    write(store / "MEMORY.md", index.replace("字", "ab"))
    plan = compact(store, claude)
    assert (plan.before.state, plan.after.state) == ("over", "ok")
    assert 17_700 < plan.after.size.characters <= 18_000


def test_only_one_list_counts_on_the_way_to_a_note(store):
    fill(store, pointers("a archive/old/list"), project="a b c archive/old/d archive/e")
    write(store / "a.md", note("a", "project", "A note that mentions [b](b.md) in passing."))
    write(store / "archive/old/list.md", pointers("d ../../c"))
    write(store / "archive/old/d.md", note("d", "project", "A note that mentions [e](../e.md) in passing."))
    assert reached(store) == {"a.md", "c.md", "archive/old/list.md", "archive/old/d.md"}
