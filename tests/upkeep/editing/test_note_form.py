import pytest
from hypothesis import given
from hypothesis import strategies as st

from engramory_desktop.upkeep.editing.note_form import NoteForm, form_of, with_body, with_field

LINES = st.sampled_from(
    [b"one", b"two  ", b"", b"\tthree", b"caf\xe9", b"a\xc2\xa0b", b"x\ry", b"\xe2\x80\xa9z", b"# h"]
)
ENDINGS = st.sampled_from([b"\n", b"\r\n"])
HEADS = st.sampled_from([b"", b"---\nname: a\ndescription: d\n---\n", b"\xef\xbb\xbf---\r\ntype: user\r\n---\r\n\r\n"])
NOTES = st.builds(
    lambda head, lines, last: head + b"".join(map(b"".join, lines)) + last,
    HEADS,
    st.lists(st.tuples(LINES, ENDINGS), max_size=8),
    LINES,
)


@given(NOTES)
def test_an_unedited_body_changes_no_byte(data):
    assert with_body(data, form_of(data).body) == data


@given(NOTES, st.data())
def test_typing_into_a_line_adds_only_what_was_typed(data, more):
    data += b"\nlast"
    lines = form_of(data).body.split("\n")
    lines[more.draw(st.sampled_from(range(len(lines))))] += "NEW"
    assert with_body(data, "\n".join(lines)).replace(b"NEW", b"") == data


@given(NOTES, st.lists(st.sampled_from(["one", "new", "中文", "# h"]), max_size=5))
def test_a_body_reads_back_as_it_was_typed(data, lines):
    assert form_of(with_body(data, "\n".join(lines))) == form_of(data)._replace(body="\n".join(lines))


@given(NOTES, st.text(st.characters(categories=["L", "P", "S"], exclude_characters="\ufffd"), min_size=1))
def test_a_description_reads_back_as_it_was_typed(data, description):
    assert form_of(with_field(data, "description", description)) == form_of(data)._replace(description=description)


@pytest.mark.parametrize(
    ("key", "old", "new"),
    [
        ("description", "Description:   'old'\r\n", "Description:   feedback\r\n"),
        ("description", "description: >-\n  folded\n  text\n", "description: feedback\n"),
        ("description", "description: old\n  created: 2026-01-01\n", "description: feedback\n  created: 2026-01-01\n"),
        ("description", "description:\n", "description: feedback\n"),
        ("type", "metadata:\n  type: user\n  id: 7\n", "metadata:\n  type: feedback\n  id: 7\n"),
        ("type", "source:\n  type: web\n", "source:\n  type: web\ntype: feedback\n"),
        ("type", "type: 用户\n", "type: 反馈\n"),
    ],
)
@pytest.mark.parametrize("top", ["", "\ufeff", "# Title\n"])
def test_a_field_changes_where_it_stands(key, old, new, top):
    def note(field):
        return f"{top}---\nname: a\n# why\n{field}---\nBody".encode()

    assert with_field(note(old), key, "feedback") == note(new)


def test_a_note_with_no_frontmatter_gets_one():
    assert with_field(b"Body\r\n", "type", "user") == b"---\r\ntype: user\r\n---\r\nBody\r\n"
    assert form_of(b"\nBody\n\n", "project") == NoteForm("", "project", "Body")


def test_a_body_is_added_below_a_fence_that_ends_the_file():
    assert with_body(b"---\nname: a\n---", "Body") == b"---\nname: a\n---\nBody"
