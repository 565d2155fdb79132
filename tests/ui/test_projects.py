"""Projects in the window: one entry for several stores, merging them, pausing, and the question about a fork."""

import json
import os

import pytest

from engramory_desktop.service.agents.calls import Caller
from tests.support.calls import context_of
from tests.support.repositories import clone, commit, make_repository
from tests.support.sandbox import make_store, tree, write
from tests.ui.looking import entries, message_box, press, shown_dialog, texts


@pytest.fixture
def shop(sandbox):
    make_repository(sandbox.project, "git@example.invalid:team/shop.git")
    write(sandbox.home / ".claude.json", json.dumps({"projects": {str(sandbox.project): {}}}))
    make_store(sandbox.project / ".engramory-memory", ["ours"])
    return sandbox.project


def sidebar(window):
    model = window.store_list.model()
    return [model.item(row).accessibleText().split(", ")[:2] for row in range(model.rowCount())]


def open_project(qtbot, window, subtitle):
    qtbot.waitUntil(lambda: len(sidebar(window)) == 2 and ["shop", subtitle] in sidebar(window), timeout=20_000)
    window.store_list.setCurrentIndex(window.store_list.model().index(sidebar(window).index(["shop", subtitle]), 0))


def given(service, folder):
    return context_of(service, Caller("dsh", str(folder), {}))[0]


def test_one_entry_reaches_all_stores_and_merging_names_who_gains_and_loses(sandbox, shop, service, window, qtbot):
    claudes, own = make_store(sandbox.claude_memory(), ["claudes"]), shop / ".engramory-memory"
    third = make_store(
        sandbox.claude_memory(clone(shop, sandbox.home / "two", "git@example.invalid:team/shop.git")), ["third"]
    )
    service.projects.named(str(sandbox.home / "two"))
    (sandbox.home / ".codex").mkdir()
    assert sandbox.run("engramory", "connect", "codex").returncode == 0
    before = [tree(store) for store in (own, claudes, third)]
    open_project(qtbot, window, "3 stores")
    choice = window.store_page.project_bar.stores
    choice.setCurrentIndex(at := choice.findData(str(claudes)))
    choice.activated.emit(at)
    assert [note.name for note in window.store_page.store.notes] == ["claudes"]

    press(window, "Merge…")
    qtbot.waitUntil(lambda: shown_dialog("MergeDialog") is not None, timeout=20_000)
    dialog = shown_dialog("MergeDialog")
    assert "Codex will gain notes" in texts(dialog)
    assert "Claude Code will lose notes" in texts(dialog)  # It is not connected, and only loads its own folder.
    dialog.target.setCurrentIndex(1)
    assert "Claude Code will gain notes" in texts(dialog)
    assert "Codex" in next(line for line in texts(dialog).splitlines() if "will lose notes" in line)
    dialog.target.setCurrentIndex(0)
    press(dialog, "Merge")
    qtbot.waitUntil(lambda: "were merged into this one" in texts(window), timeout=20_000)
    assert {path.name for path in own.iterdir()} == {"MEMORY.md", "ours.md", "claudes.md", "third.md"}
    open_project(qtbot, window, "Project")
    press(window, "Undo")
    qtbot.waitUntil(lambda: "was undone" in texts(window), timeout=20_000)
    assert [tree(store) for store in (own, claudes, third)] == before


def test_a_store_that_git_tracks_is_not_merged(sandbox, shop, window, qtbot):
    commit(shop, ".engramory-memory/MEMORY.md", "- [ours](ours.md)\n")
    make_store(sandbox.claude_memory())
    open_project(qtbot, window, "2 stores")
    press(window, "Merge…")
    qtbot.waitUntil(lambda: message_box() is not None, timeout=20_000)
    assert "git tracks" in message_box().text()


def test_pausing_is_shown_and_can_be_ended_on_the_page_or_in_the_settings(shop, service, window, qtbot):
    for resume in ("Resume", "Remove ~/src/shop from this list"):
        open_project(qtbot, window, "Project")
        qtbot.waitUntil(lambda: "Pause this project" in entries(window.store_page.menu), timeout=20_000)
        entries(window.store_page.menu)["Pause this project"].trigger()
        open_project(qtbot, window, "Paused")
        assert ("own memory" in texts(window), given(service, shop)) == (True, "")
        if resume != "Resume":
            window.go_to("settings")
        press(window, resume.replace("/", os.sep))
        qtbot.waitUntil(lambda: "ours.md" in given(service, shop))


def test_a_fork_with_no_store_is_asked_about_and_a_join_can_be_undone(sandbox, shop, service, window, qtbot):
    open_project(qtbot, window, "Project")
    forks = [clone(shop, sandbox.home / name, f"git@example.invalid:{name}/shop.git") for name in ("one", "two")]
    assert not any("ours.md" in given(service, fork) for fork in forks)
    for name, answer in (("one", "Same project"), ("two", "Keep apart")):
        qtbot.waitUntil(lambda name=name: f"{name} the same project as" in texts(window), timeout=20_000)
        press(window, answer)
    qtbot.waitUntil(lambda: "the same project as" not in texts(window))
    assert ["ours.md" in given(service, fork) for fork in forks] == [True, False]
    (separate,) = (action for title, action in entries(window.store_page.menu).items() if "separate" in title)
    separate.trigger()
    qtbot.waitUntil(lambda: "ours.md" not in given(service, forks[0]))
