import pytest
from hypothesis import given
from hypothesis import strategies as st

from engramory_desktop.store.fields import read_fields


@pytest.mark.parametrize(
    ("body", "value"),
    [
        ("key: Rule: grep first", "Rule: grep first"),
        ("key: PR #52 broke it", "PR #52 broke it"),
        ("key: `code` first", "`code` first"),
        ("key: no", "no"),
        ("key: 2026-13-45", "2026-13-45"),
        ("KEY :value", "value"),
        ('key: "all \\"quoted\\""', 'all "quoted"'),
        ("key: 'it''s'", "it's"),
        ('key: "a" and "b"', '"a" and "b"'),
        ('key: "C:\\Users"', "C:\\Users"),
        ("key: >-\n  one: 1\n\n  two\nother: x", "one: 1 two"),
        ("key: |\n  one\n  two", "one\ntwo"),
        ("key: one\n  two", "one two"),
        ("metadata: \n  other: x\n  key: nested", "nested"),
        ("metadata:\n\tkey: nested", "nested"),
        ("key: top\nmetadata:\n  key: nested", "top"),
        ("other:\n  key: foreign\n", None),
        ("content: x\n\n# key: a comment\n  key: slipped", "slipped"),
    ],
)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_values(body, value, ending):
    fields = read_fields(f"---\n{body}\n---\nkey: in the body\n".replace("\n", ending))
    assert (fields.values.get("key"), fields.problem) == (value, None)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n---\nname: a\n---\n", "line 2"),
        ("# Title\n\n---\nname: a\n---\n", "line 3"),
        ("---\nname: a\n", "closing ---"),
    ],
)
def test_frontmatter_that_is_not_read_says_why(text, cause):
    values, problem = read_fields(text)
    assert values == {}
    assert cause in str(problem)


def test_a_rule_in_the_body_is_no_frontmatter():
    assert read_fields("Title\n---\nText\n---\n") == ({}, None)


@given(st.text(st.characters(exclude_categories=["Cc", "Cs", "Z"]) | st.sampled_from(" :#"), min_size=1))
def test_any_unquoted_line_comes_back_as_written(text):
    value = f"x{text}".strip()
    assert read_fields(f"---\ndescription: {value}\n---\n").values == {"description": value}


def test_lines_that_end_in_cr_alone_are_named_as_the_cause():
    assert "CR alone" in str(read_fields("---\rname: a\r---\rBody\r").problem)


@pytest.mark.parametrize(
    "typed", ["{}.", "{}。", "{}  # checked", '"{}" # or not', "{}\t# checked."], ids=lambda typed: typed.format("word")
)
def test_a_fixed_word_is_read_without_what_a_person_typed_after_it(typed):
    words = {"type": "upcoming", "scope": "repo", "repeat": "每年"}
    lines = "".join(f"{key}: {typed.format(word)}\n" for key, word in words.items())
    read = read_fields(f"---\ndescription: PR #52 broke it.\n{lines}---\n")
    assert read.values == {"description": "PR #52 broke it.", **words}


def test_a_fixed_word_may_be_typed_in_full_width_letters():
    assert read_fields("---\nmetadata:\n  type: ｕｓｅｒ\n---\n").values == {"type": "user"}
