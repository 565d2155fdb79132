from hypothesis import example, given
from hypothesis import strategies as st

from engramory_desktop.store.edits import FileEdit
from engramory_desktop.ui.diffs.differences import changed_words, diff_rows
from engramory_desktop.upkeep.history.diffs import diff_of

LINES = st.lists(st.sampled_from(["-- a", "++ b", "@@ -1 +1 @@", "---", "", "use npm", "use pnpm", "中文"]), max_size=9)


def rows_of(*edits):
    return diff_rows(diff_of(FileEdit(*edit) for edit in edits).split("\n"))


def marked(spans):
    return [tuple(span) for span in spans if span.mark != "same"]


def test_only_the_words_that_changed_are_marked():
    rows = rows_of(("a.md", b"- Staging is on port 8080\n", b"- Staging is on port 9090\n"))
    assert [(row.kind, row.text, marked(row.spans)) for row in rows] == [
        ("file", "a.md", []),
        ("removed", "- Staging is on port 8080", [("8080", "removed")]),
        ("added", "- Staging is on port 9090", [("9090", "added")]),
    ]


def test_chinese_is_compared_by_character():
    assert marked(changed_words("每周二发布新版本", "每周四发布新版本")) == [("二", "removed"), ("四", "added")]


def test_a_card_shows_a_change_that_lies_deep_in_a_long_note():
    spans = changed_words("word " * 500 + "old" + " tail" * 500, "word " * 500 + "new" + " tail" * 500)
    assert marked(spans) == [("old", "removed"), ("new", "added")]
    assert len("".join(span.text for span in spans)) < 150


@given(LINES, LINES)
@example(["-- a"], ["++ b"])
def test_the_rows_are_the_lines_of_the_diff_whatever_they_look_like(old, new):
    before, after = ("".join(f"{line}\n" for line in lines).encode() for lines in (old, new))
    body = diff_of([FileEdit("a.md", before, after)]).split("\n")[2:]
    rows = rows_of(("a.md", before, after), ("b.md", None, b""))
    assert [row.text for row in rows if row.kind == "file"] == (["a.md", "b.md"] if old != new else ["b.md"])
    for kind, sign in (("removed", "-"), ("added", "+"), ("same", " ")):
        assert [row.text for row in rows if row.kind == kind] == [line[1:] for line in body if line[0] == sign]


def test_the_widgets_keep_markup_as_text_and_a_card_stays_short(qtbot):
    from engramory_desktop.ui.diffs.diff_view import DiffView
    from engramory_desktop.ui.diffs.marked_text import ChangedWords, line_height

    view = DiffView("The change", diff_of([FileEdit("a.md", b"<b>one</b>\n", b"<b>two</b>\n")]))
    assert view.toPlainText() == "a.md\n<b>one</b>\n<b>two</b>"
    card = ChangedWords("", "<img src=x> 😀 " * 300, most_lines=2)
    assert card.heightForWidth(300) == 2 * line_height(card.font())
    assert not card.grab().isNull()
