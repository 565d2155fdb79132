"""What history keeps when it is over its size limit."""

import time
from pathlib import Path

import pytest

from tests.faults.machine import DAY, serving
from tests.support.losses import rich_store
from tests.support.sandbox import make_store, note, tree, wait_for, write


@pytest.fixture
def places(sandbox, service):
    """A small store, and another whose last known versions alone are twice the limit."""
    small, bulky = rich_store(sandbox.global_store), make_store(sandbox.home / "bulky")
    for name in "xy":
        write(bulky / f"{name}.md", f"{name}-word".ljust(700) * 1_500)
    sandbox.configure(stores=[bulky], **{"history.maxMegabytes": 1})
    found = [service.place_named(str(folder)) for folder in (small, bulky)]
    for place in found:
        service.history.record(place)
    return found


def edit(service, place, text):
    write(Path(place.real, "extra.md"), text)
    service.history.record(place)
    service.upkeep.losses.judge_now(place)
    return service.history.changes(place)[0].id


def kept_changes(service, place):
    service.history.prune()
    return {change.id for change in service.history.changes(place)}


def test_a_wipe_stays_until_it_is_judged_and_while_its_alert_is_open(sandbox, service, places, monkeypatch):
    before = tree(sandbox.global_store)
    write(sandbox.global_store / "MEMORY.md", "")
    service.history.record(places[0])
    later = time.time() + 100 * DAY
    monkeypatch.setattr(time, "time", lambda: later)
    service.history.prune()
    service.upkeep.losses.judge_now(places[0])
    service.history.prune()
    (loss,) = service.upkeep.losses.open_in(places[0])
    service.upkeep.losses.undo(places[0], loss)
    assert tree(sandbox.global_store) == before


@pytest.mark.parametrize("which", [0, 1])
def test_only_changes_older_than_a_week_make_room_for_last_known_versions(service, places, monkeypatch, which):
    old, later = edit(service, places[which], note("extra", body="One.")), time.time() + 8 * DAY
    monkeypatch.setattr(time, "time", lambda: later)
    recent = {edit(service, places[which], note("extra", body=body)) for body in ("Two.", "Six.")}
    changes = kept_changes(service, places[which])
    assert (old in changes, recent <= changes) == (False, True)


def test_a_store_that_churns_gives_up_its_own_week_and_nobody_elses(service, places):
    small = {edit(service, places[0], note("extra", body=body)) for body in ("One.", "Two.")}
    churn = [edit(service, places[1], ("same words".ljust(1_099) + "\n") * 400 + str(step)) for step in range(6)]
    assert small <= kept_changes(service, places[0])
    assert sorted(kept_changes(service, places[1])) == churn[-2:]


def test_a_limit_that_cannot_be_met_is_reported_until_it_is_raised(sandbox, places):
    assert "over its limit of 1 MB" in sandbox.run("engramory", "status").stderr
    with serving(sandbox) as app:
        wait_for(lambda: any("over its limit of 1 MB" in notice for notice in app.shown("notices")))
        sandbox.configure(**{"history.maxMegabytes": 50})
        wait_for(lambda: not app.shown("notices"))
    assert sandbox.run("engramory", "status").stderr == ""
