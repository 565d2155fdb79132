import errno
import os
import random
import shutil
import threading
import time

import pytest
from watchdog.observers.api import BaseObserver

from engramory_desktop.service import facade
from engramory_desktop.service.agents.calls import Caller
from engramory_desktop.service.daemon import lulls, monitor, running, watches
from engramory_desktop.service.daemon.running import Daemon
from engramory_desktop.store import scan
from tests.support.calls import check_call
from tests.support.sandbox import lines, make_store, note, wait_for, write


class Watching:
    """A face that only keeps what it is shown, with a clock that the test turns."""

    def __init__(self, service):
        self.now, self.alerts = 0, []
        self.daemon = Daemon(service, self, lambda: self.now)

    def show_snapshot(self, snapshot):
        pass

    def show_alert(self, alert):
        self.alerts.append(str(alert.title))

    def store(self, folder):
        return next((store for store in self.daemon.snapshot.stores if store.place.path == str(folder)), None)

    def sees(self, folder, names):
        wait_for(lambda: (store := self.store(folder)) and sorted(note.name for note in store.notes) == sorted(names))

    def settle(self, folder):
        """Returns once everything before has been through the monitor."""
        for _ in range(2):
            name = os.urandom(4).hex()
            write(folder / "mark.md", note(name))
            wait_for(lambda name=name: name in [note.name for note in self.store(folder).notes])


@pytest.fixture
def folder(sandbox):
    folder = make_store(sandbox.home / "store")
    sandbox.configure(stores=[folder])
    return folder


@pytest.fixture(params=[0.1])
def app(request, service, folder, monkeypatch):
    monkeypatch.setattr(monitor, "RECONCILE_SECONDS", request.param)
    face = Watching(service)
    with face.daemon:
        face.sees(folder, ["a"])
        yield face


events_only = pytest.mark.parametrize("app", [3600], indirect=True)


@events_only
def test_events_alone_bring_every_kind_of_change(app, folder, sandbox):
    write(folder / "new/deep/b.md", note("b"))
    app.sees(folder, ["a", "b"])
    write(folder / "new/deep/b.md", note("edited"))
    app.sees(folder, ["a", "edited"])
    write(sandbox.home / "staged", note("swapped")).replace(folder / "a.md")
    app.sees(folder, ["edited", "swapped"])
    shutil.rmtree(folder / "new")
    app.sees(folder, ["swapped"])
    sandbox.configure(stores=[folder], maxLines=7)
    wait_for(lambda: app.store(folder).place.cap.limits[0].most == 7)


@pytest.mark.parametrize("remove", [shutil.rmtree, lambda folder: folder.rename(folder.with_name("renamed"))])
def test_a_store_that_is_replaced_is_watched_again(app, folder, remove, monkeypatch):
    remove(folder)
    make_store(folder, ["b"])
    app.sees(folder, ["b"])
    app.settle(folder)
    monkeypatch.setattr(monitor, "RECONCILE_SECONDS", 3600)
    app.daemon.look_again()
    app.settle(folder)
    assert len(app.store(folder).notes) == 2


def test_new_stores_appear_and_a_linked_one_is_watched(app, sandbox):
    sandbox.global_store.parent.mkdir()
    sandbox.global_store.symlink_to(make_store(sandbox.home / "synced"))
    app.sees(sandbox.global_store, ["a"])
    write(sandbox.home / "synced/a.md", note("b"))
    app.sees(sandbox.global_store, ["b"])
    own = make_store(sandbox.project / ".engramory-memory")
    sandbox.check_write("x", "")
    app.sees(own, ["a"])


def test_no_store_is_stale_after_random_changes(app, folder, service):
    chance = random.Random(1)
    for step in range(600):
        path = folder / chance.choice(["", "one", "one/two"]) / f"{chance.randrange(6)}.md"
        action = chance.choices(["save", "delete", "wipe", "rename"], [30, 10, 1, 1])[0]
        if action == "save":
            write(path, note(f"n{step}"))
        elif action == "delete":
            path.unlink(missing_ok=True)
        elif path.parent.exists():
            shutil.rmtree(path.parent) if action == "wipe" else path.parent.rename(folder.with_name(f"gone{step}"))
    app.sees(folder, [note.name for note in service.survey().stores[0].notes])


def test_without_watches_a_store_is_polled(app, sandbox, monkeypatch):
    def exhausted(*_, **__):
        raise OSError(errno.ENOSPC, "inotify watch limit reached")

    monkeypatch.setattr(BaseObserver, "schedule", exhausted)
    app.sees(make_store(sandbox.global_store), ["a"])
    write(sandbox.global_store / "a.md", note("b"))
    app.sees(sandbox.global_store, ["b"])


@pytest.fixture
def idle(app, monkeypatch):
    """The app once it has stopped looking at the disk, with the next idle look out of reach."""
    monkeypatch.setattr(monitor, "_IDLE_TICKS", 10**6)
    wait_for(lambda: app.daemon._monitor._quiet_ticks > monitor._BUSY_TICKS + 3)
    return app


def pass_ticks(app, count):
    before = app.daemon._monitor._quiet_ticks
    wait_for(lambda: app.daemon._monitor._quiet_ticks >= before + count)


@pytest.mark.parametrize("cause", ["window", "agent", "time"])
def test_an_idle_app_finds_a_new_store_when_there_is_a_cause_to_look(idle, sandbox, monkeypatch, cause):
    make_store(sandbox.global_store)
    pass_ticks(idle, 3)
    assert idle.store(sandbox.global_store) is None
    if cause == "window":
        idle.daemon.follow_window(True)
    elif cause == "agent":
        sandbox.check_write("x", "")
    else:
        monkeypatch.setattr(monitor, "_IDLE_TICKS", 2)
    idle.sees(sandbox.global_store, ["a"])


def test_an_open_window_keeps_the_app_looking(idle, sandbox):
    idle.daemon.follow_window(True)
    pass_ticks(idle, monitor._BUSY_TICKS + 3)
    idle.sees(make_store(sandbox.global_store), ["a"])


def test_an_idle_app_still_polls_a_store_that_it_cannot_watch(idle, sandbox, monkeypatch):
    monkeypatch.setattr(watches.Watches, "_arm", lambda *_: False)
    make_store(sandbox.global_store)
    idle.daemon.look_again()
    idle.sees(sandbox.global_store, ["a"])
    pass_ticks(idle, monitor._BUSY_TICKS + 3)
    write(sandbox.global_store / "a.md", note("b"))
    idle.sees(sandbox.global_store, ["b"])


def test_a_drive_that_hangs_delays_no_other_store(app, folder, sandbox, monkeypatch):
    back, scans, real = threading.Event(), [], scan.list_store

    def hanging(root, *more):
        if root == str(sandbox.global_store):
            scans.append(root)
            back.wait()
        return real(root, *more)

    monkeypatch.setattr(scan, "list_store", hanging)
    monkeypatch.setattr(monitor, "TIMEOUT_SECONDS", 0.3)
    make_store(sandbox.global_store)
    wait_for(lambda: (store := app.store(sandbox.global_store)) and store.problem == monitor.TIMED_OUT)
    app.settle(folder)
    assert len(scans) == 1
    back.set()
    app.sees(sandbox.global_store, ["a"])


@pytest.fixture
def slow_drive(sandbox, monkeypatch):
    """Make every read slow, and return the names of enough notes that scanning them takes longer than the timeout."""
    real = scan.read_head
    monkeypatch.setattr(scan, "read_head", lambda *given, **named: time.sleep(0.05) or real(*given, **named))
    for module in (monitor, facade):
        monkeypatch.setattr(module, "TIMEOUT_SECONDS", 1)
    return [f"{number:02}" for number in range(30)]


def test_a_command_waits_for_a_scan_that_is_slow_but_goes_on(service, sandbox, slow_drive):
    make_store(sandbox.global_store, slow_drive)
    (store,) = service.survey().stores
    assert (store.problem, [note.name for note in store.notes]) == (None, slow_drive)


def test_the_app_does_not_show_a_slow_scan_as_timed_out(app, sandbox, slow_drive):
    make_store(sandbox.home / "made", slow_drive)
    sandbox.global_store.parent.mkdir(exist_ok=True)
    (sandbox.home / "made").rename(sandbox.global_store)
    assert wait_for(lambda: app.store(sandbox.global_store)).problem is None


def test_an_index_that_hovers_around_its_cap_is_announced_once(app, folder):
    for count in (201, 202, 199, 201):
        write(folder / "MEMORY.md", lines(count))
        app.settle(folder)
    assert app.alerts == ["store is over its cap"]


def test_no_alert_for_a_lowered_cap_or_with_notifications_off(app, folder, sandbox):
    sandbox.configure(stores=[folder], maxBytes=1)
    wait_for(lambda: app.store(folder).gauge.state == "over")
    sandbox.configure(stores=[folder], notifications=False)
    wait_for(lambda: app.store(folder).gauge.state == "ok")
    write(folder / "MEMORY.md", lines(201))
    app.settle(folder)
    assert app.alerts == []


@pytest.mark.parametrize(("recovers", "alerts"), [(True, []), (False, ["An agent could not save to store"])])
def test_a_denial_is_announced_only_if_no_write_passes_in_two_minutes(app, folder, sandbox, recovers, alerts):
    sandbox.check_write(folder / "MEMORY.md", lines(201))
    app.now = 119
    app.settle(folder)
    assert app.alerts == []
    sandbox.check_write(folder / "MEMORY.md", lines(5 if recovers else 202))
    for app.now in (121, 5000):
        app.settle(folder)
    assert app.alerts == alerts


def test_a_deleted_socket_file_is_made_again(app, sandbox):
    os.unlink(sandbox.socket)
    assert wait_for(sandbox.is_running)


@pytest.fixture
def as_on_windows(monkeypatch, sandbox):
    for module in (lulls, running, watches):
        monkeypatch.setattr(module, "HANDLES_BLOCK", True)
    monkeypatch.setattr(lulls, "LULL_SECONDS", 0.05)
    monkeypatch.setattr(lulls, "WRITE_SECONDS", 0.02)
    monkeypatch.chdir(sandbox.project)


def test_on_windows_nothing_in_a_project_is_held_and_its_store_is_polled(as_on_windows, sandbox, service, monkeypatch):
    worktree = sandbox.home / ".codex" / "worktrees" / "shop"
    polled = [make_store(project / ".engramory-memory") for project in (sandbox.project, worktree)]
    polled.append(make_store(sandbox.project / "notes"))
    make_store(sandbox.global_store)
    sandbox.configure(projects=[sandbox.project, worktree], stores=polled[2:])
    monkeypatch.setattr(monitor, "RECONCILE_SECONDS", 0.1)
    monkeypatch.setattr(monitor, "_BUSY_TICKS", 0)
    app = Watching(service)
    with app.daemon:
        for folder in (sandbox.global_store, *polled):
            app.sees(folder, ["a"])
            write(folder / "a.md", note("edited"))
            app.sees(folder, ["edited"])
        watched = {emitter.watch.path for emitter in app.daemon._monitor._observer.emitters}
        assert watched == {str(sandbox.global_store), str(sandbox.app)}
        assert os.getcwd() == str(sandbox.home)


@events_only
def test_on_windows_a_store_with_no_watch_is_read_in_the_lull_after_an_allowed_write(
    as_on_windows, app, folder, service, monkeypatch
):
    is_busy, put_off = True, set()
    attempt = lulls.Lulls.attempt

    def noting(self, key, place, job):
        if wait := attempt(self, key, place, job):
            put_off.add(key.split()[0])
        return wait

    place = app.store(folder).place
    wait_for(lambda: service.history.heads(place))
    monkeypatch.setattr(lulls, "_since_changed", lambda _: 0 if is_busy else 1)
    monkeypatch.setattr(lulls.Lulls, "attempt", noting)
    arguments = {"file_path": str(folder / "b.md"), "content": note("b")}
    assert check_call(service, Caller("dsh", None, {}), "write", arguments).reason is None
    wait_for(lambda: put_off >= {"scan", "record", "index"})
    write(folder / "b.md", note("b"))
    put_off.clear()
    wait_for(lambda: put_off >= {"scan", "record", "index"})
    assert "b.md" not in service.history.heads(place)
    app.sees(folder, ["a"])
    is_busy = False
    app.sees(folder, ["a", "b"])
    wait_for(lambda: "b.md" in service.history.heads(place))
