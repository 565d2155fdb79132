"""Sync in the running app and its window. The other machine is `desk`."""

import pytest

from engramory_desktop.service.daemon import sync_jobs
from engramory_desktop.service.history import losses
from tests.support.machines import World, files_of
from tests.support.repositories import clone
from tests.support.sandbox import make_store, note, write
from tests.ui.looking import message_box, press, shown_dialog, texts

WAIT = {"timeout": 30_000}


@pytest.fixture(autouse=True)
def _hurried(monkeypatch):
    for name in ("SOON_SECONDS", "REST_SECONDS", "QUIET_SECONDS"):
        monkeypatch.setattr(sync_jobs, name, 0.1)
    monkeypatch.setattr(losses, "QUIET_SECONDS", 0.1)


@pytest.fixture
def world(sandbox):
    return World(sandbox.root)


@pytest.fixture
def desk(world, service, store):
    make_store(store, "abcde")  # Fewer deleted notes raise no alert.
    service.sync.set_up(str(world.repository), machine="laptop")
    service.sync.run()
    (desk := world.machine("desk")).command("sync", "setup", str(world.repository), "--yes", "--machine", "desk")
    return desk


@pytest.fixture
def shows(window, qtbot):
    def has(words):
        assert words in texts(window)

    return lambda words: qtbot.waitUntil(lambda: has(words), **WAIT)


@pytest.fixture
def dialog(qtbot):
    def find(kind):
        qtbot.waitUntil(lambda: shown_dialog(kind) is not None, **WAIT)
        return shown_dialog(kind)

    return find


def test_setup_lists_the_stores_names_a_bad_target_and_then_the_app_syncs_by_itself(
    world, sandbox, store, window, service, shows, dialog, qtbot
):
    make_store(sandbox.project / ".engramory-memory", ["client"])
    service.catalog.add_project(str(sandbox.project))
    press(window, "Settings")
    press(window, "Set up…")
    setup = dialog("SetupDialog")
    assert all(words in texts(setup) for words in ("must be private", "quote", "4 files"))
    next(box for box in setup.boxes if box.text() == "shop").setChecked(False)
    setup.target.setText(str(store / "inside"))
    press(setup, "Start syncing")
    qtbot.waitUntil(lambda: "lies in a store" in setup.problem.text(), **WAIT)
    setup.target.setText(str(world.repository))
    press(setup, "Start syncing")
    shows("Last synced")
    write(store / "new.md", note("new"))
    write(store / "key.md", note("key", body="ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"))
    shows("key.md is held back")
    assert "global/new.md" in world.files() and "client" not in world.everything_ever()
    press(window, "Switch off…")
    press(message_box(), "Switch off")
    shows("Back up and sync")


def test_what_another_machine_saves_arrives_unasked(desk, monkeypatch, request, store, qtbot):
    monkeypatch.setattr(sync_jobs, "EVERY_SECONDS", 0.3)
    request.getfixturevalue("desktop")
    write(desk.global_store / "far.md", note("far"))
    desk.command("sync")
    qtbot.waitUntil((store / "far.md").exists, **WAIT)


def test_the_side_that_loses_a_conflict_is_retired(desk, store, request, dialog, qtbot):
    write(desk.global_store / "a.md", theirs := note("a", body="Black tea."))
    desk.command("sync")
    write(store / "a.md", ours := note("a", body="Green tea."))
    window, shows = request.getfixturevalue("window"), request.getfixturevalue("shows")  # The app starts only now.
    press(window, "Review")
    shows("a.md was changed both here and on desk")
    press(window, "Choose a side…")
    press(dialog("ConflictDialog"), "Keep the other")
    qtbot.waitUntil(lambda: "both texts" not in texts(window), **WAIT)
    assert (files_of(store)["a.md"], files_of(store)["archive/retired/a.md"]) == (theirs, ours)


def test_a_wipe_is_held_until_its_alert_is_dismissed(world, desk, store, window, shows, qtbot):
    press(window, "Review")
    for name in "abcde":
        (store / f"{name}.md").unlink()
    shows("your other machines lose it too")
    assert "global/a.md" in world.files()
    press(window, "Dismiss")
    qtbot.waitUntil(lambda: "global/a.md" not in world.files(), **WAIT)


def test_a_wipe_with_history_off_comes_back_from_the_repository(desk, service, store, window, shows, qtbot):
    service.settings_file.update({"history.enabled": False})
    before = files_of(store)
    press(window, "Review")
    shows("History is switched off")
    for name in "abcde":
        (store / f"{name}.md").unlink()
    shows("Sync holds this back from your other machines")
    press(window, "Bring it back")
    qtbot.waitUntil(lambda: files_of(store) == before, **WAIT)


def test_review_asks_before_erasing_and_about_an_unsure_project(world, desk, sandbox, service, request, qtbot):
    make_store(desk.check_out() / ".engramory-memory", ["far"])
    desk.command("forget", str(desk.global_store), "a.md", "--yes")
    desk.command("sync")
    fork = clone(world.upstream(), sandbox.home / "fork", "https://example.invalid/me/fork.git")
    service.catalog.add_project(str(fork))
    window, shows = request.getfixturevalue("window"), request.getfixturevalue("shows")
    press(window, "Review")
    shows("a.md was forgotten for good on desk")
    press(window, "Erase…")
    press(message_box(), "Erase")
    qtbot.waitUntil(lambda: "a.md" not in service.history.heads(service.place_named("global")), **WAIT)
    shows("It is not synced until you answer")
    press(window, "Same project")
    qtbot.waitUntil(lambda: "far.md" in service.owner_context(str(fork), "dsh"), **WAIT)


def test_forgetting_says_what_git_keeps(desk, desktop, service):
    from engramory_desktop.ui.dialogs.forget import ForgetDialog

    desktop.actions.show(asking := ForgetDialog(desktop.actions, service.place_named("global"), "a.md", []))
    assert "Git's history still has its text" in texts(asking)
