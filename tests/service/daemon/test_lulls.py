"""When background jobs may read a store on Windows. The clock is simulated; `tests/windows` has real refusals."""

import os
import threading
from types import SimpleNamespace

import pytest

from engramory_desktop.service.daemon import lulls
from tests.support.sandbox import make_store, wait_for


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=1000.0)
    clock.time = clock.monotonic = lambda: clock.now
    clock.sleep = lambda seconds: setattr(clock, "now", clock.now + seconds)
    monkeypatch.setattr(lulls, "time", clock)
    monkeypatch.setattr(lulls, "HANDLES_BLOCK", True)
    return clock


@pytest.fixture
def store(sandbox, service, clock):
    """A store whose `attempt` reads it if it may, and notes the time of that in `read_at`."""
    folder, gate, read_at = make_store(sandbox.global_store, ["a", "work/b"]), lulls.Lulls(), []
    place = service.place_named(str(folder))

    def attempt(job=lambda: read_at.append(clock.now)):
        return gate.attempt("scan", place, job)

    return SimpleNamespace(folder=folder, index=str(folder / "MEMORY.md"), gate=gate, attempt=attempt, read_at=read_at)


@pytest.mark.parametrize("below", ["", "work"])
def test_a_job_waits_until_no_folder_has_changed_for_a_second(store, clock, below):
    os.utime(store.folder / below, (999.75, 999.75))
    assert (store.attempt(), store.read_at) == (0.75, [])
    clock.sleep(0.75)
    assert (store.attempt(), store.read_at) == (0, [1000.75])


def test_a_job_waits_for_an_allowed_write_in_its_own_store_only(store):
    store.gate.make_way([f"{store.folder}-2/MEMORY.md"])
    assert store.attempt() == 0
    store.gate.make_way([store.index])
    assert store.attempt() == 1


def test_among_writes_without_end_a_job_reads_every_ten_seconds(store, clock, monkeypatch):
    monkeypatch.setattr(lulls, "WRITE_SECONDS", 0)
    while clock.now < 1025:
        store.gate.make_way([store.index])
        store.attempt()
        clock.sleep(0.25)
    assert store.read_at == pytest.approx([1010, 1020.25], abs=0.05)


def test_a_job_that_can_wait_no_longer_reads_just_after_an_editors_save(store, clock, monkeypatch):
    monkeypatch.setattr(lulls, "LONGEST_WAIT_SECONDS", 0)
    monkeypatch.setattr(lulls, "_since_changed", lambda _: (clock.now - 999.75) % 0.5)
    assert (store.attempt(), store.read_at) == (0, [pytest.approx(1000.27, abs=0.015)])


def test_a_job_that_can_wait_no_longer_reads_between_one_write_and_the_next(store, monkeypatch):
    monkeypatch.setattr(lulls, "LONGEST_WAIT_SECONDS", 0)
    monkeypatch.setattr(lulls, "WRITE_SECONDS", 10)
    store.gate.make_way([store.index])
    (job := threading.Thread(target=store.attempt)).start()
    wait_for(lambda: store.gate._readers)
    job.join(0.05)
    assert not store.read_at
    store.gate.make_way([store.index])
    assert store.read_at
    job.join()


def test_the_guards_answer_waits_for_a_job_that_is_reading(store):
    answering = threading.Thread(target=store.gate.make_way, args=[[store.index]])

    def job():
        answering.start()
        answering.join(0.05)
        assert answering.is_alive()

    assert store.attempt(job) == 0
    answering.join()
    assert store.attempt() == 1


def test_the_guard_still_answers_while_a_job_hangs(store, monkeypatch):
    monkeypatch.setattr(lulls, "_GUARD_SECONDS", 0.01)
    store.attempt(lambda: store.gate.make_way([store.index]))
    assert store.attempt() == 1


def test_nothing_waits_on_other_systems(store, monkeypatch):
    monkeypatch.setattr(lulls, "HANDLES_BLOCK", False)
    os.utime(store.folder, (1000, 1000))
    assert (store.attempt(), store.read_at) == (0, [1000])
