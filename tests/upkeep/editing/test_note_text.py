from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st
from ruamel.yaml import YAML

from engramory_desktop.store.fields import body_of, read_fields
from engramory_desktop.upkeep.editing.note_text import note_text

AWKWARD = [
    *("Rule: grep first", "PR #52 broke it", "no", "Off", "null", "~", "1e3", "0x1f", "12:30", "2026-03-05", ">", "|"),
    *("one\n---\ntype: self", "one\r\ntwo", " padded ", '"quoted"', "'single'", "C:\\new", "[a, b]", "- item", "*a"),
    *("\x85\u2028\ufeff\x7f\x00", "先搜索：再汇报", "🐟"),
]


def as_yaml(data):
    return YAML(typ="safe", pure=True).load(data.decode().split("\n---\n")[0])


def assert_reads_back(value):
    fields = {"name": value, "description": value, "type": "user"}
    data = note_text(fields, "Body.\n---\nMore.")
    assert read_fields(data.decode()) == (fields, None)
    assert as_yaml(data) == fields
    assert body_of(data.decode()) == "Body.\n---\nMore.\n"


@pytest.mark.parametrize("value", AWKWARD)
def test_an_awkward_value_reads_the_same_both_ways(value):
    assert_reads_back(value)


@given(st.text(min_size=1))
def test_any_value_reads_the_same_both_ways(value):
    assert_reads_back(value)


def test_plain_words_and_dates_stay_unquoted():
    data = note_text({"name": "check-first", "description": "", "created": "2026-03-02", "updated": "2026-13-09"}, "Hi")
    assert data == b'---\nname: check-first\ncreated: 2026-03-02\nupdated: "2026-13-09"\n---\nHi\n'
    assert as_yaml(data)["created"] == date(2026, 3, 2)


def test_half_a_surrogate_pair_still_gives_utf8():
    assert note_text({"name": "a\ud83d"}, "\udc00").decode() == '---\nname: "a\ufffd"\n---\n\ufffd\n'
