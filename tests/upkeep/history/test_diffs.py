import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engramory_desktop.files import matching
from engramory_desktop.store.edits import FileEdit
from engramory_desktop.upkeep.history import diffs

LINES = st.lists(st.sampled_from("abc"), max_size=25) | st.lists(st.sampled_from("aaabbcdefghij"), max_size=25)


@pytest.mark.parametrize(("effort", "long"), [(0, 200), (10**6, 200), (10**6, 0)])
@given(LINES, LINES)
def test_a_diff_turns_the_old_text_into_the_new(monkeypatch, effort, long, old, new):
    monkeypatch.setattr(matching, "_BASE_EFFORT", effort)
    monkeypatch.setattr(matching, "_EFFORT_PER_LINE", 0)
    monkeypatch.setattr(matching, "_LONG_STRETCH", long)
    diff = diffs.diff_of([FileEdit("a.md", "\n".join(old).encode(), "\n".join(new).encode())])
    result, at = [], 0
    for line in diff.split("\n")[2:]:
        if hunk := re.match(r"@@ -(\d+)", line):
            start = max(int(hunk[1]) - 1, 0)
            result, at = result + old[at:start], start
            continue
        assert line[0] == "+" or old[at] == line[1:]
        result, at = result + [line[1:]] * (line[0] != "-"), at + (line[0] != "+")
    assert result + old[at:] == new


@given(LINES, st.lists(st.sampled_from("abc"), min_size=1, max_size=3), LINES)
def test_a_diff_of_an_insertion_among_like_lines_shows_that_insertion_alone(above, added, below):
    old, new = "\n".join(above + below), "\n".join(above + added + below)
    shown = diffs.diff_of([FileEdit("a.md", old.encode(), new.encode())]).split("\n")[3:]
    assert sorted(line for line in shown if line[0] != " ") == sorted("+" + line for line in added)
    assert {line[1:] for line in shown} <= {*above, *added, *below}


def test_changes_at_both_ends_of_a_large_file_are_shown_without_the_lines_between():
    middle = "".join(f"line {number}\n" for number in range(50_000))
    diff = diffs.diff_of([FileEdit("a.md", f"a\n{middle}b\n".encode(), f"A\n{middle}".encode())])
    assert diff.split("\n")[2:] == [
        *("@@ -1,3 +1,3 @@", "-a", "+A", " line 0", " line 1"),
        *("@@ -50000,3 +50000,2 @@", " line 49998", " line 49999", "-b"),
    ]
