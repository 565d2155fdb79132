"""The three-way merge, with `git merge-file` as its judge."""

import shutil
import subprocess
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engramory_desktop.files import matching
from engramory_desktop.files.markdown_file import MarkdownFile
from engramory_desktop.files.merging import Merged, merge

GIT = shutil.which("git")


def text(lines, ending="\n"):
    return "".join(line + ending for line in lines).encode()


@st.composite
def three_versions(draw):
    """A base and two edits of it. No line occurs twice in a text, so there is only one way to line them up."""
    base = [f"line {number}" for number in range(draw(st.integers(0, 14)))]
    sides = []
    for side in ("ours", "theirs"):
        steps = st.sampled_from(["remove", "replace", "insert", "insert the same"])
        chosen, lines = draw(st.dictionaries(st.integers(0, len(base)), steps, max_size=4)), []
        for at in range(len(base) + 1):
            step = chosen.get(at)
            if step not in (None, "remove"):
                lines.append(f"{'both' if step == 'insert the same' else side} {at}")
            if step not in ("remove", "replace"):
                lines += base[at : at + 1]
        sides.append(lines)
    return base, *sides


@pytest.mark.skipif(not GIT, reason="git is not installed")
@given(three_versions(), st.sampled_from(["\n", "\r\n"]))
def test_where_git_merges_cleanly_the_result_is_gits_and_elsewhere_no_new_line_is_lost(sandbox, versions, ending):
    base, ours, theirs = (text(lines, ending) for lines in versions)
    for name, data in (("base", base), ("ours", ours), ("theirs", theirs)):
        (sandbox.home / name).write_bytes(data)
    git = subprocess.run([GIT, "merge-file", "-p", "ours", "base", "theirs"], cwd=sandbox.home, capture_output=True)
    merged = merge(base, ours, theirs)
    if git.returncode == 0:
        assert merged == Merged(git.stdout, kept_both=False)
    old, mine, other = map(set, versions)
    result = merged.data.decode().splitlines()
    assert set(result) == (mine & other) | (mine - old) | (other - old)
    for side in versions[1:]:
        own = [line for line in side if line in result and not line.startswith("both")]
        assert [line for line in result if line in own] == own


LINES = st.lists(st.sampled_from(["", "a", "b", "- c", "```", "---", "name: x", "name: y", "# 标题"]), max_size=12)


@given(LINES, LINES, LINES)
def test_any_three_texts_merge_without_an_invented_line_or_a_lost_one(base, ours, theirs):
    result = set(merge(text(base), text(ours), text(theirs)).data.decode().splitlines())
    assert result <= {"", *ours, *theirs}
    assert {*ours, *theirs} - {*base, "", "---", "name: x", "name: y"} <= result


@given(LINES, st.sampled_from(["\n", "\r\n"]), st.sampled_from([b"", b"\xef\xbb\xbf"]), st.binary(max_size=1))
def test_a_file_that_is_taken_apart_and_put_together_is_the_same(lines, ending, bom, last):
    data = bom + text(lines, ending) + last
    assert MarkdownFile.parse(data).data() == data


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "result", "kept_both"),
    [
        ("a|b|", "A|b|", "a|B|", "A|B|", False),
        ("a|b|c|", "a|ours|c|", "a|theirs|c|", "a|theirs|ours|c|", True),
        ("a|b|c|", "a|B|c|", "a|c|", "a|B|c|", True),
        ("a|b|c|d|", "a|b|new|c|d|", "a|d|", "a|new|d|", False),
        ("a|", "a|```|x|```|", "a|```|y|```|", "a|```|y|```|```|x|```|", True),
        ("a|```|x|```|", "a|```|X|```|", "a|", "a|```|X|```|", True),
        ("", "one||two|", "uno||dos|", "uno||dos|one||two|", True),
        ("a|b", "A|b", "a|b|c", "A|b|c", False),
        ("a|b|", "\ufeffa\r|b\r|c\r|", "b|", "\ufeffb\r|c\r|", False),
        ("a\r|b\r|", "a\r|b\r|c|", "b\r|", "b\r|c|", False),
        ("a|", "---|name: x|---|a|", "---|type: user|---|a|", "---|type: user|name: x|---|a|", False),
        ("---|updated: 2|---|a|b|", "---|updated: 3|---|a|b|", "---|updated: 1|---|a|", "---|updated: 3|---|a|", False),
        (
            "",
            "---|description: new|---|b|",
            "---|description: old|---|a|",
            "---|description: new|---|description: old||a|b|",
            True,
        ),
        ("", "# T|---|name: x|---|b|", "# T|---|name: y|---|a|", "# T|---|name: x|---|a|b|", True),
    ],
)
def test_merging(base, ours, theirs, result, kept_both):
    *versions, expected = (one.replace("|", "\n").encode() for one in (base, ours, theirs, result))
    assert merge(*versions) == Merged(expected, kept_both)


def test_many_changes_all_over_a_large_file_are_merged_exactly():
    base = [f"fact {number}" for number in range(30_000)]
    ours = [line.upper() if at % 3 == 0 else line for at, line in enumerate(base)]
    theirs = [line for at, line in enumerate(base) if at % 3 != 1]
    assert merge(text(base), text(ours), text(theirs)) == (text(ours[at] for at in range(30_000) if at % 3 != 1), False)


def test_a_large_file_of_like_lines_is_not_compared_line_with_line(monkeypatch):
    monkeypatch.setattr(matching, "SequenceMatcher", None)
    base, ours = ["a", "b"] * 20_000, ["b", "b", "a"] * 10_000
    merged = merge(text(base), text(ours), text([*base, "new"]))
    assert Counter(merged.data.decode().splitlines()) == Counter([*ours, "new"])
