import pytest
from hypothesis import given
from hypothesis import strategies as st

from engramory_desktop.hosts.claude_code.memory import ClaudeMemory
from engramory_desktop.settings.schema import Settings
from engramory_desktop.store.cap import Size, cap_for
from engramory_desktop.store.index import read_index
from tests.support.sandbox import write

ANY, CLAUDE = cap_for(Settings()), cap_for(Settings(), ClaudeMemory.cap)


@pytest.mark.parametrize(
    ("text", "lines"), [("", 0), ("\n", 1), ("a", 1), ("a\n", 1), ("a\nb", 2), ("a\u2028b\rc\x0b", 1)]
)
def test_lines_end_at_a_line_feed_only(text, lines):
    assert ANY.measure(text.encode()).lines == lines


@pytest.mark.parametrize(
    ("size", "level"),
    [
        ((150, 20480), "ok"),
        ((151, 0), "warn"),
        ((0, 20481), "warn"),
        ((200, 25600), "warn"),
        ((201, 0), "over"),
        ((1, 25601), "over"),
    ],
)
def test_levels(size, level):
    assert ANY.level(Size(*size)) == level


def test_claude_code_counts_characters_and_bytes_only_when_asked_to():
    chinese, english = ("中" * 199 + "\n").encode() * 100, b"x" * 25_300
    assert [cap.level(cap.measure(chinese)) for cap in (ANY, CLAUDE)] == ["over", "ok"]
    assert [cap.level(cap.measure(english)) for cap in (ANY, CLAUDE)] == ["warn", "over"]
    asked = cap_for(Settings(max_bytes=25_600, max_lines=500), ClaudeMemory.cap)
    assert asked.excess(asked.measure(chinese)) == "59800 bytes > 25600"
    assert asked.limits[0].most == 200


def test_claude_code_leaves_some_text_uncounted_and_the_cut_is_a_line_of_the_file():
    data = b"---\na: b\n---\n\n<!-- one\ntwo -->\n" + "😀\n".encode() * 201 + b"\n\n"
    assert CLAUDE.measure(data) == Size(201, len(data), 201 * 3 - 1)
    assert CLAUDE.cut_line(data) == 207


@given(
    st.lists(st.sampled_from(["a", "中", "\n", "\r\n", " ", "---\n", "<!--", "-->", "```\n"]), max_size=30).map(
        "".join
    ),
    st.booleans(),
)
def test_there_is_a_cut_exactly_when_the_index_is_over(text, by_claude):
    cap, data = cap_for(Settings(max_lines=4, max_bytes=30), ClaudeMemory.cap if by_claude else None), text.encode()
    cut = cap.cut_line(data)
    assert (cut is not None) == (cap.level(cap.measure(data)) == "over")
    if cut and not by_claude:
        rows = [row + b"\n" for row in data.split(b"\n")]
        assert cap.level(cap.measure(b"".join(rows[: cut - 1]))) != "over"
        assert cap.level(cap.measure(b"".join(rows[:cut]))) == "over"


@pytest.mark.parametrize("tail", [b"", b"x"])
def test_an_index_above_the_read_limit_is_measured_without_being_held(sandbox, tail):
    index = read_index(str(write(sandbox.root / "MEMORY.md", b"123456\n" * 400_000 + tail)), ANY)
    assert index.gauge[:3] == ("over", Size(400_000 + len(tail), 2_800_000 + len(tail)), 201)
    assert len(index.head) == ANY.read_limit
