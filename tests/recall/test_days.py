"""Yearly plans, and the days of moments in index lines and in search."""

import json
from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engramory_desktop.messages import Refusal
from engramory_desktop.recall.calendar import calendar_section
from engramory_desktop.recall.phrases import CHINESE
from engramory_desktop.service.agents.calls import Caller
from engramory_desktop.service.tools.note_methods import note_methods
from engramory_desktop.store.model import DUE_DAYS, Note
from engramory_desktop.upkeep.editing.saving import Fact
from tests.support.calls import context_of
from tests.support.sandbox import make_store, note, write

TODAY = date.today()


@pytest.fixture
def caller(sandbox):
    sandbox.configure(companion=True)
    make_store(sandbox.global_store)
    return Caller("dsh", str(sandbox.project), {})


def yearly(first):
    return Note("a.md", "a", "", "upcoming", 0, stated=first, says_yearly=True)


@pytest.mark.parametrize(
    ("first", "today", "day", "is_due"),
    [
        ("1996-02-29", "2027-02-27", "2027-02-28", True),
        ("1996-02-29", "2028-02-27", "2028-02-29", True),
        ("1996-02-29", "2027-03-04", "2028-02-29", False),
        ("1990-12-31", "2027-01-02", "2026-12-31", True),
        ("1990-01-01", "2026-12-30", "2027-01-01", True),
        ("2030-05-01", "2027-05-01", "2030-05-01", False),
    ],
)
def test_the_day_of_a_yearly_plan(first, today, day, is_due):
    plan, today = yearly(date.fromisoformat(first)), date.fromisoformat(today)
    assert (str(plan.current_day(today)), plan.is_due(today)) == (day, is_due)


@given(st.dates(max_value=date(2100, 1, 1)), st.dates(date(2100, 1, 1), date(2200, 1, 1)))
def test_a_yearly_plan_is_never_long_past_or_more_than_a_year_ahead(first, today):
    day = yearly(first).current_day(today)
    assert -DUE_DAYS <= (day - today).days <= 366
    assert yearly(first).falls_on(day)


def test_a_yearly_plan_outlives_its_moments_until_it_is_told_not_to_repeat(sandbox, service, caller):
    first, save = TODAY.replace(year=TODAY.year - 28), note_methods(service.notes)["notes.save"]
    plan = {"host": "dsh", "cwd": caller.cwd, "name": "birthday", "description": "Hers", "body": "Cake."}
    save(plan | {"type": "upcoming", "date": str(first), "repeat": "yearly"})
    assert f"Due {TODAY}, today: birthday" in context_of(service, caller)[0]
    for day in (str(TODAY), str(first), ""):
        assert save(plan | {"type": "moment", "date": day})["file"] != "birthday.md"
    assert save(plan | {"type": "upcoming", "body": "Pie."})["file"] == "birthday.md"
    (listed,) = (one for one in sandbox.status()["stores"][0]["notes"] if one["file"] == "birthday.md")
    assert (listed["date"], listed["repeat"], listed["next"]) == (str(first), "yearly", str(TODAY))
    save(plan | {"type": "upcoming", "repeat": "never"})
    assert f"Past, {first}" in context_of(service, caller)[0]


@pytest.mark.parametrize(
    ("kind", "day", "repeat"),
    [("upcoming", "2026-01-01", "weekly"), ("moment", "2026-01-01", "yearly"), ("upcoming", "", "yearly")],
)
def test_a_repeat_that_cannot_work_is_refused(sandbox, service, caller, kind, day, repeat):
    with pytest.raises(Refusal, match=r"repeat|yearly"):
        service.notes.save(caller, Fact("x", "y", kind, "z", "", day, repeat))
    assert not (sandbox.global_store / "x.md").exists()


def test_a_chinese_calendar_does_not_speak_of_deadlines(sandbox, service, caller):
    for days in (-1, 0, 1, 2):
        write(sandbox.global_store / f"{days}.md", note("约", "upcoming", str(TODAY + timedelta(days))))
    write(sandbox.global_store / "b.md", f"---\ntype: 约定\ndate: {TODAY}\nRepeat: 每年\n---\n")
    text = calendar_section(service.survey().stores, TODAY, CHINESE).body
    assert all(word in text for word in ("已过，", "就在今天", "就在明天", "快到了", "每年一次"))
    assert "期" not in text


def test_a_moments_index_line_has_its_day_once(sandbox, service, caller):
    service.notes.save(caller, Fact("snow", "We saw it", "moment", "White.", date="2026年2月14日"))
    service.notes.save(caller, Fact("snow", "We saw it fall", "moment", "White.", date="2026-02-14"))
    service.notes.save(caller, Fact("tea", "We had some", "moment", "Green."))
    write(sandbox.global_store / "walk.md", note("walk", "moment", "On March 5, 2026."))
    sandbox.run("engramory", "doctor", "--fix", "Global")
    index = (sandbox.global_store / "MEMORY.md").read_text("utf-8")
    assert "- [snow](snow.md) — 2026-02-14: We saw it fall\n" in index
    assert f"- [tea](tea.md) — {TODAY}: We had some\n" in index
    assert "- [walk](walk.md) — 2026-03-05: About walk\n" in index


@pytest.mark.parametrize("query", ["2026-02-14", "2026年2月14日", "Feb 14, 2026", "２０２６/２/１４"])
def test_a_date_finds_its_notes_however_either_spells_it(sandbox, service, caller, query):
    store = sandbox.global_store
    write(store / "field.md", "\ufeff---\r\ntype: moment\r\ndate: 2026.2.14\r\n---\r\nRoses.\r\n")
    write(store / "archive/2026-02/old.md", "---\ntype: moment\ncreated: 14/02/2026\n---\nSnow.\n")
    write(store / "by-heading.md", "---\ndate: 20260214\n---\nTea.\n")
    write(store / "MEMORY.md", "## 经历\n- [Tea](by-heading.md)\n")
    write(store / "chinese.md", note("chinese", "project", "在2026年2月14日上线。"))
    write(store / "english.md", note("english", "user", "Moved on 14th February 2026."))
    write(store / "other.md", note("other", "moment", "2026-02-15, with 14 roses."))
    results = service.notes.search(caller, query)["results"]
    days = dict.fromkeys(["field", "old", "by-heading"], "2026-02-14") | {"chinese": None, "english": None}
    assert {one["name"]: one.get("date") for one in results} == days
    assert json.loads(sandbox.run("engramory", "search", query, "--json").stdout)["results"] == results
    assert [one["name"] for one in service.notes.search(caller, f"roses {query}")["results"]] == ["field"]
    assert service.notes.search(caller, "2026-02-16")["results"] == []
