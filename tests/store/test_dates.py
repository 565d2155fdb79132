from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engramory_desktop.store.dates import field_date
from tests.support.sandbox import write

DAY = "2026-03-05"
SPELLINGS = ["2026-3-5", "2026/3/5", "2026年3月5日", "２０２６ 年 ３ 月 ５ 号", "March 5th, 2026", "5 MAR 2026"]


@pytest.fixture
def read(sandbox, service):
    def read(fields, body="", kind="upcoming", file="a.md"):
        write(sandbox.global_store / file, f"\ufeff---\r\ntype: {kind}\r\n{fields}\r\n---\r\n{body}")
        (note,) = service.survey().stores[0].notes
        return note.day and note.day.isoformat(), note.problem and str(note.problem)

    return read


@pytest.mark.parametrize("spelt", [*SPELLINGS, '"2026-03-05T09:00+08:00"', "2026.3.5", "20260305"])
def test_a_field_in_any_spelling(read, spelt):
    assert read(f"Date: {spelt}", "2001-01-01") == (DAY, None)


@pytest.mark.parametrize("spelt", SPELLINGS)
def test_the_first_real_date_of_the_body(read, spelt):
    assert read("created: 2001-01-01", f"v2025.1.2, 2025-13-45, 在{spelt}见, 2027-01-01") == (DAY, None)


def test_name_then_description_then_body_and_only_a_moment_falls_back_on_created(read):
    assert read(f"name: trip {DAY}\ndescription: 2001-01-01")[0] == DAY
    assert read(f"description: on {DAY}", "2001-01-01")[0] == DAY
    assert [read(f"created: {DAY}", kind=kind)[0] for kind in ("moment", "upcoming", "self")] == [DAY, None, None]


@pytest.mark.parametrize("spelt", ["03/05/2026", "2026-02-30", "next spring"])
def test_a_doubtful_date_is_named_and_not_guessed(read, spelt):
    day, problem = read(f"date: {spelt}", "2001-01-01")
    assert (day, spelt in problem) == (None, True)


@given(st.dates(date(1000, 1, 1)))
def test_a_year_last_date_is_read_only_if_it_can_mean_one_day(day):
    certain = day.day > 12 or day.day == day.month
    for spelt in (f"{day.day}/{day.month}/{day.year}", f"{day.month}.{day.day}.{day.year}"):
        assert field_date(spelt) == (day if certain else None)
