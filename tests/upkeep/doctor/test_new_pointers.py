"""Where the pointers of a fix go, and that they never take an index past its cap."""

import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engramory_desktop.store.note_types import TYPES
from tests.support.sandbox import lines, write
from tests.upkeep.doctor.test_doctor import COPY, POINTER, examine, full_note, make, scan
from tests.upkeep.doctor.test_fixes import mend

NEW = "- [b](b.md) — About it\n"


def notes(count, kind="reference", prefix="n"):
    return {f"{prefix}{number}.md": full_note(name=f"{prefix}{number}", type=kind) for number in range(count)}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("# Memory\n\n{a}", "# Memory\n\n{a}{b}"),
        ("# Shop\n{a}", "# Shop\n{a}{b}"),
        ("## Memory index\n{a}", "## Memory index\n{a}{b}"),
        ("# Memory\n## Deprecated\n{a}", "# Memory\n## Deprecated\n{a}\n## feedback\n{b}"),
        ("{a}\n# Deprecated\n", "{a}\n# Deprecated\n\n# feedback\n{b}"),
        ("Deprecated\n---\n{a}", "Deprecated\n---\n{a}\n## feedback\n{b}"),
        ("**Do not use**\n{a}", "**Do not use**\n{a}\n## feedback\n{b}"),
        ("## Old\n### Feedback\n{a}", "## Old\n### Feedback\n{a}\n## feedback\n{b}"),
        ("## 💬 Feedback notes\n{a}\n## Old\n", "## 💬 Feedback notes\n{a}{b}\n## Old\n"),
        ("## Feedback\n### Deprecated\n{a}", "## Feedback\n{b}### Deprecated\n{a}"),
        ("## Feedback\n\nOutdated:\n{a}", "## Feedback\n{b}\nOutdated:\n{a}"),
        ("<!--\n## feedback\n-->\n## 用户\n{a}", "<!--\n## feedback\n-->\n## 用户\n{a}\n## 反馈\n{b}"),
        ("---\ntitle: x\n---\n{a}", "---\ntitle: x\n---\n{a}{b}"),
    ],
)
def test_a_pointer_never_goes_under_an_unrelated_heading(sandbox, before, after):
    store = make(sandbox, {"MEMORY.md": before.format(a=POINTER), "b.md": full_note(name="b")})
    assert mend(store)["MEMORY.md"] == after.format(a=POINTER, b=NEW)


def test_a_note_with_no_type_is_given_none_by_its_place(sandbox):
    store = make(sandbox, {"MEMORY.md": "## feedback\n" + POINTER, "b.md": "Text.\n"})
    mend(store)
    write(store / "c.md", "Text.\n")
    assert mend(store)["MEMORY.md"] == f"## feedback\n{POINTER}\n## Other notes\n- [b](b.md)\n- [c](c.md)\n"


def test_a_note_joins_the_section_of_its_folder(sandbox):
    index = "## API\n- [x](api/x.md)\n{}\n## Old\n" + POINTER
    store = make(sandbox, {"MEMORY.md": index.format(""), "api/x.md": full_note(), "api/b.md": full_note(name="b")})
    assert mend(store)["MEMORY.md"] == index.format("- [b](api/b.md) — About it\n")


def test_a_pointer_from_a_conflict_copy_keeps_its_heading(sandbox):
    index = "## Backups\n{}\n## Deprecated\n" + POINTER
    store = make(sandbox, {"MEMORY.md": index.format(""), "MEMORY" + COPY: index.format(NEW), "b.md": full_note()})
    assert mend(store)["MEMORY.md"] == index.format(NEW)


def test_what_does_not_fit_goes_into_a_sub_index_and_room_is_left_for_saves(sandbox):
    store = make(sandbox, {"MEMORY.md": POINTER + lines(180), **notes(32), **notes(2, "user", "z")})
    files = mend(store)
    assert len(files["MEMORY.md"].splitlines()) == 191
    assert "(z0.md)" in files["MEMORY.md"]
    assert files["more-notes.md"].count("](") == 25
    assert examine(store) == []

    write(store / "MEMORY.md", files["MEMORY.md"] + "\n" * 9)
    write(store / "late.md", full_note(name="late"))
    assert mend(store)["MEMORY.md"] == files["MEMORY.md"] + "\n" * 9
    assert examine(store) == []


@pytest.mark.parametrize("count", [200, 300])
def test_a_full_index_is_left_alone_and_the_finding_asks_for_a_compaction(sandbox, count):
    store = make(sandbox, {"MEMORY.md": lines(count)})
    assert mend(store)["MEMORY.md"] == lines(count)
    assert [one.fixes for one in examine(store) if one.code == "unindexed"] == [("compact",)]


def test_a_conflict_copy_that_does_not_fit_is_archived(sandbox):
    index = POINTER + lines(199)
    files = mend(make(sandbox, {"MEMORY.md": index, "MEMORY" + COPY: NEW, "b.md": full_note()}))
    assert (files["MEMORY.md"], files["archive/retired/MEMORY-other-side.md"]) == (index, NEW)


@settings(max_examples=25, deadline=None)
@given(st.integers(150, 200), st.sampled_from([8, 127]), st.lists(st.sampled_from(TYPES), max_size=40), st.booleans())
def test_no_fix_passes_the_cap_and_none_that_is_offered_does_nothing(sandbox, count, width, kinds, has_heading):
    shutil.rmtree(sandbox.project)
    index = ("## Topic\n" if has_heading else "Text\n") + POINTER + ("x" * width + "\n") * (count - 2)
    files = {f"n{at}.md": full_note(name=f"n{at}", type=kind) for at, kind in enumerate(kinds)}
    store = make(sandbox, {"MEMORY.md": index, **files})
    mend(store)
    assert scan(store).gauge.state != "over"
    assert [one for one in examine(store) if "add-pointer" in one.fixes] == []
