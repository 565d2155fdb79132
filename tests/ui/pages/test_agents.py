import sys

import pytest

from tests.support.sandbox import write
from tests.ui.looking import message_box, press, texts, widgets


@pytest.fixture
def dialog(qtbot):
    def shown():
        windows = widgets.QApplication.topLevelWidgets()
        return [window for window in windows if window.isVisible() and type(window).__name__ == "PlanDialog"]

    return lambda: qtbot.waitUntil(lambda: bool(shown())) or shown()[0]


@pytest.fixture
def click(window, qtbot):
    def click(name):
        def names():
            return [
                button.accessibleName() for button in window.findChildren(widgets.QPushButton) if button.isVisible()
            ]

        qtbot.waitUntil(lambda: name in names())
        press(window, name)

    return click


def test_connecting_from_the_banner_shows_the_change_first(desktop, window, sandbox, qtbot, dialog, click):
    file = write(sandbox.home / ".claude/settings.json", "{}")
    (sandbox.home / ".codex").mkdir()
    click("Connect Claude Code")
    assert all(words in texts(dialog()) for words in ("3 notes", "vendor of Claude Code's model", "tokens in each"))
    assert not dialog().diff.isVisible()
    press(dialog(), "Show the changes")
    assert dialog().diff.isVisible()
    assert all(key in dialog().diff.toPlainText() for key in ('"PreToolUse"', '"allow"', '"mcpServers"'))
    assert "~/.claude/settings.json, ~/.claude.json" in texts(dialog())
    press(dialog(), "Cancel")
    assert file.read_text() == "{}"

    click("Connect Claude Code")
    press(dialog(), "Start Engramory at login")
    press(dialog(), "Connect")
    qtbot.waitUntil(lambda: "1 agent connected" in texts(window) and "Writer" in texts(window.page("agents")))
    assert desktop.actions.autostart.is_on()

    click("Connect… Codex")
    assert "Claude Code already writes to the memory" in texts(dialog())
    assert not dialog().login.isVisible()
    assert dialog().share.isChecked()
    assert "to the vendor of Codex's model" in texts(dialog())
    dialog().reader.click()
    press(dialog(), "Connect")
    qtbot.waitUntil(lambda: "/hooks" in texts(window) and "Reader" in texts(window))
    assert sandbox.settings.read_text() == 'readerHosts = ["codex"]\nshareClaudeMemoryWith = ["codex"]\n'
    click("Make a writer Codex")
    assert "readerHosts" not in sandbox.settings.read_text()

    sandbox.call("context.get", host="claude-code")
    qtbot.waitUntil(lambda: "Last call" in texts(window))
    click("Disconnect… Claude Code")
    assert all(text in texts(dialog()) for text in ("will stop seeing", "3 notes", "~/.dsh/.engramory-memory"))
    press(dialog(), "Disconnect")
    qtbot.waitUntil(lambda: file.read_text() == "{}")


@pytest.mark.parametrize(("answer", "shares"), [("Share", True), ("Do not share", False)])
def test_a_connected_agent_is_offered_sharing_once(sandbox, service, window, qtbot, click, answer, shares):
    write(sandbox.home / ".claude/settings.json", "{}")
    sandbox.run("engramory", "connect", "codex")
    qtbot.waitUntil(lambda: "Give Codex what Claude Code remembers" in texts(window))
    press(window, answer)
    qtbot.waitUntil(lambda: "Give Codex" not in texts(window))
    assert service.settings_file.current().shares_memory_with("codex") == shares
    click("Agents")
    press(window, "Share Claude Code's memory with Codex")
    assert service.settings_file.current().shares_memory_with("codex") != shares


def test_a_moved_app_offers_repair_and_keeps_the_role(sandbox, window, qtbot, dialog, click):
    sandbox.run("engramory", "connect", "gemini-cli", "--reader")
    file = sandbox.home / ".gemini/settings.json"
    right = file.read_text()
    write(file, right.replace(sys.prefix, "/old/place"))
    write(sandbox.home / ".claude/settings.json", "{}")
    click("Repair…")
    press(dialog(), "Repair")
    qtbot.waitUntil(lambda: file.read_text() == right and "Reader" in texts(window))
    assert "share" not in sandbox.settings.read_text()


def test_a_broken_configuration_is_explained(sandbox, window, qtbot, click):
    write(sandbox.home / ".codex/hooks.json", "{\n oops")
    click("Connect Codex")
    qtbot.waitUntil(lambda: bool(message_box()))
    assert "line 2" in message_box().text()


def test_a_rules_file(sandbox, window, qtbot, dialog, click, monkeypatch):
    file = write(sandbox.project / "AGENTS.md", "Mine\n")
    monkeypatch.setattr(widgets.QFileDialog, "getSaveFileName", lambda *_, **__: (str(file), ""))
    click("Agents")
    click("Choose a file…")
    press(dialog(), "Connect")
    click("Disconnect… AGENTS.md")
    assert "engramory:begin" in file.read_text()
    press(dialog(), "Disconnect")
    qtbot.waitUntil(lambda: file.read_text() == "Mine\n")
