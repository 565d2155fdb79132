import pytest
from hypothesis import given
from hypothesis import strategies as st

from engramory_desktop.store.pointers import find_pointers

POINTING = [
    "- [t](a.md) — x",
    "**[t](a.md)**",
    "See [t](./a.md#part).",
    "[t](<a.md>)",
    "[t](%61.md)",
    "> [[t]](a.md 'title')",
    "<b>[t](a.md)</b>",
]
SILENT = [
    "`[t](a.md)`",
    "x <!-- [t](a.md) -->",
    "[t](https://example.org/a.md)",
    "[t](a.txt)",
    "x ![t](a.md)",
    "plain",
    "",
    "`[[a]]`",
    "a\rb",
]


def found(text):
    return [
        (pointer.line, pointer.target if pointer.wiki else pointer.file_in("/store")) for pointer in find_pointers(text)
    ]


@given(st.lists(st.sampled_from(POINTING + SILENT), max_size=12), st.sampled_from(["\n", "\r\n"]))
def test_each_pointer_is_found_on_its_own_line(rows, ending):
    assert found(ending.join(rows)) == [(number, "a.md") for number, row in enumerate(rows, 1) if row in POINTING]


@pytest.mark.parametrize(
    ("text", "pointers"),
    [
        ("| a | b |\n|---|---|\n| x | [t](a.md) |\n| [[b\\|alias]] | |", [(3, "a.md"), (4, "b")]),
        ("```\n[t](a.md)\n```\n\n    [t](b.md)", []),
        ("<!--\n\n[t](a.md)\n\n--> [t](b.md)", [(5, "b.md")]),
        ("<details>\n- [t](a.md)\n</details>", [(2, "a.md")]),
        ("a `long\nspan` and\n[t](a.md)", [(3, "a.md")]),
        ("[t][r]\n\n[r]: a.md", [(1, "a.md")]),
        ("[t](my note.md) [t](%E4%B8%AD.md) [t](sub\\a.MD)", [(1, "my note.md"), (1, "中.md"), (1, "sub/a.MD")]),
        ("[[name|alias]] [[other#part]]", [(1, "name"), (1, "other")]),
        ("[t](../a.md) [t](sub/../../a.md) [t](/etc/a.md) [t](C:/a.md)", [(1, None)] * 4),
        ("[t](/store/sub/a.md)", [(1, "sub/a.md")]),
    ],
)
def test_forms(text, pointers):
    assert found(text) == pointers


def test_only_the_nearest_heading_gives_a_type():
    text = "## Feedback\n[a](a.md)\n### more feedback\n[b](b.md)\n\n**参考**\n---\n[c](c.md)"
    assert [pointer.heading_type for pointer in find_pointers(text)] == ["feedback", None, "reference"]


@given(
    st.lists(
        st.sampled_from(["[", "]", "(", ")", "[[", "]]", "a.md", "!", "`", "\n", "<!--", "-->", "|", "\\", "<", "# "]),
        max_size=40,
    )
)
def test_any_text_parses_and_its_pointers_lie_within_it(parts):
    text = "".join(parts)
    assert all(1 <= pointer.line <= text.count("\n") + 1 for pointer in find_pointers(text))
