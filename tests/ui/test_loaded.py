import pytest

from tests.support.repositories import make_repository
from tests.support.sandbox import lines, make_store, write


@pytest.fixture
def dialog(sandbox, service, desktop, window, qtbot, qapp):
    from engramory_desktop.ui.dialogs.loaded import LoadedDialog

    store = make_store(make_repository(sandbox.project) / ".engramory-memory")
    write(sandbox.home / ".claude/CLAUDE.md", "<b>Be brief.</b>")
    write(sandbox.project / "CLAUDE.md", "Use tabs.")
    write(sandbox.project / "AGENTS.md", lines(4000))
    (sandbox.home / ".codex").mkdir()
    service.catalog.add_project(str(sandbox.project))
    qtbot.waitUntil(lambda: len(desktop.daemon.snapshot.stores) == 2)
    page = window.store_page
    assert page.project_bar.agents_view.isHidden() or page.store.place.project  # The global store has no project.
    snapshot = desktop.daemon.snapshot
    page.show_store(next(one for one in snapshot.stores if one.place.path == str(store)), snapshot)
    page.project_bar.agents_view.click()
    (dialog,) = (widget for widget in qapp.topLevelWidgets() if isinstance(widget, LoadedDialog) and widget.isVisible())
    qtbot.waitUntil(lambda: bool(dialog.lines))
    return dialog


def states(dialog):
    return {line.name.text(): line.item.state for line in dialog.lines}


def test_it_opens_on_the_agent_that_loses_text(dialog):
    assert [(row.title, row.mark) for row in dialog.agents.entries] == [("Claude Code", ""), ("Codex", "1 cut")]
    assert dialog.agents.selected_row() == 1
    assert (states(dialog)["AGENTS.md"], states(dialog)["CLAUDE.md"]) == ("cut", "ignored")
    dialog.agents.select_row(0)
    assert (states(dialog)["AGENTS.md"], states(dialog)["CLAUDE.md"]) == ("ignored", "loaded")


def test_a_files_text_is_shown_only_on_request(dialog):
    dialog.agents.select_row(0)
    line = dialog.lines[0]
    assert line.text is None
    line.toggle.click()
    assert line.text.toPlainText() == "<b>Be brief.</b>"
    assert line.text.isVisibleTo(line)
    line.toggle.click()
    assert not line.text.isVisibleTo(line)


def test_a_folder_that_is_gone_is_explained_and_another_can_be_chosen(dialog, sandbox, qtbot):
    dialog.show_folder(str(sandbox.home / "gone"))
    qtbot.waitUntil(lambda: "is not a folder" in dialog.message.text())
    assert not dialog.lines
    dialog.show_folder(str(write(sandbox.home / "other/CLAUDE.local.md", "Mine.").parent))
    qtbot.waitUntil(lambda: "CLAUDE.local.md" in states(dialog))
