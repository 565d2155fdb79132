import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engramory_desktop.store.edits import FileEdit
from engramory_desktop.upkeep.history import diffs

LINES = st.lists(st.sampled_from("abc"), max_size=25)


@pytest.mark.parametrize("most", [0, 2000])
@given(LINES, LINES)
def test_a_diff_turns_the_old_text_into_the_new(monkeypatch, most, old, new):
    monkeypatch.setattr(diffs, "_MOST_COMPARED", most)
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
