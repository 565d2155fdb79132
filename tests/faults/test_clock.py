"""The wall clock jumps, and comes back."""

import time

import pytest

from engramory_desktop.service.agents.calls import Caller
from engramory_desktop.service.tools.mcp_callers import McpCallers
from tests.faults.machine import DAY, ask, create, is_judged, kept, serving
from tests.support.dream_model import DreamModel
from tests.support.losses import index, rich_store
from tests.support.sandbox import lines, make_store, note, wait_for, write

YEAR = 365 * DAY
both_ways = pytest.mark.parametrize("jump", [YEAR, -YEAR])


def edit(service, folder, file, text):
    write(folder / file, text)
    wait_for(lambda: kept(service, folder, file) == text.encode())


def prunes_after_an_edit(app, service, folder, text):
    count = app.shown("prunes")
    edit(service, folder, "a.md", note("a", body=text))
    wait_for(lambda: app.shown("prunes") > count)


def versions(service):
    return len(service.history.records.changes(1))


@both_ways
def test_a_brief_jump_costs_no_history_and_silences_no_alert(sandbox, service, jump):
    folder = rich_store(sandbox.global_store)
    with serving(sandbox, clock=0) as app:
        wait_for(lambda: kept(service, folder, "MEMORY.md"))
        for step, clock in enumerate([0, jump, 0]):
            app.set(clock=clock)
            prunes_after_an_edit(app, service, folder, f"Version {step}.")
        assert versions(service) == 4
        app.set(clock=jump)
        edit(service, folder, "fact-3.md", "Updated.\n")
        app.set(clock=0)
        wait_for(lambda: app.shown("alerts") == ["Global seems to have lost memory"])
        for clock in (0, jump):
            app.set(clock=clock)
            for count in (1, 200):
                edit(service, folder, "MEMORY.md", index(range(30)) + lines(count))
        wait_for(lambda: "Global is over its cap" in app.shown("alerts"))
        assert app.shown("alerts").count("Global is over its cap") == 1


def test_history_ages_once_the_clock_has_stayed_ahead(sandbox, service):
    folder = make_store(sandbox.global_store)
    with serving(sandbox, {"daemon.history_jobs._TRUST_SECONDS": 0.3}, clock=0) as app:
        wait_for(lambda: kept(service, folder, "a.md"))
        edit(service, folder, "a.md", note("a", body="Old."))
        app.set(clock=YEAR)
        wait_for(lambda: versions(service) == 0)
        assert b"Old." in kept(service, folder, "a.md")


@both_ways
def test_a_change_with_a_wrong_date_neither_hastens_nor_stops_aging(sandbox, service, monkeypatch, jump):
    folder, now = make_store(sandbox.global_store), time.time()
    place = service.place_named(str(folder))
    for step, age in enumerate([100 * DAY, 100 * DAY - jump, 99 * DAY, 2 * DAY, DAY - jump, 0]):
        monkeypatch.setattr(time, "time", lambda age=age: now - age)
        write(folder / "a.md", note("a", body="x" * step))
        service.history.record(place)
    service.upkeep.losses.judge_now(place)
    service.history.prune()
    assert [change.id for change in service.history.changes(place)] == [6, 5, 4]


@both_ways
def test_a_move_across_a_jump_is_no_loss(sandbox, service, monkeypatch, jump):
    folder, now = rich_store(sandbox.global_store), time.time()
    service.history.record(place := service.place_named(str(folder)))
    for numbers, clock in ((range(15), now), (range(15, 30), now + jump)):
        monkeypatch.setattr(time, "time", lambda clock=clock: clock)
        for number in numbers:
            (folder / f"fact-{number}.md").rename(folder / f"topic-{number}.md")
        write(folder / "MEMORY.md", index(range(30)).replace("fact-", "topic-", numbers.stop))
        service.history.record(place)
    service.upkeep.losses.judge_now(place)
    assert is_judged(service)
    assert service.upkeep.losses.open_in(place) == []


def test_a_conversation_heard_while_the_clock_was_ahead_still_goes_idle(sandbox):
    with DreamModel() as model:
        sandbox.configure(**model.settings())
        with serving(sandbox, clock=YEAR) as app:
            ask(sandbox, "session.open")
            for title in "abc":
                create(sandbox, title)
            assert model.requests == []
            app.set(clock=0)
            assert len(model.wait_for_request().data["records"]) == 3


@both_ways
def test_an_announced_call_does_not_outlast_a_jump_and_the_next_one_counts(sandbox, monkeypatch, jump):
    word, caller, now = McpCallers(str(sandbox.app)), Caller("dsh", None, {}, "s"), time.time()
    word.leave(caller, "memory_search", {})
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: now + jump)
        assert word.claim("dsh", None, "memory_search", {}) is None
    word.leave(caller, "memory_search", {})
    assert word.claim("dsh", None, "memory_search", {}) == caller
