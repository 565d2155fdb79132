import json

import pytest

from engramory_desktop.dream.block import tokens_of
from engramory_desktop.service.agents.hook import answer_hook
from tests.support.sandbox import make_store, tree, write
from tests.ui.looking import press, shown_dialog, texts


@pytest.fixture
def hosts(sandbox):
    write(sandbox.home / ".claude/settings.json", "{}")
    write(sandbox.home / ".claude.json", f'{{"projects": {{"{sandbox.project.as_posix()}": {{}}}}}}')
    (sandbox.home / ".gemini").mkdir()
    make_store(sandbox.claude_memory(), ["d", "e"], padding=150)


@pytest.fixture
def page(hosts, window, qtbot):
    window.go_to("review")
    qtbot.waitUntil(lambda: "tokens in each conversation" in texts(window))
    return window.page("review")


def connected(service):
    return [host.name for host in service.connections.agents().connected]


@pytest.mark.parametrize("shares", [True, False])
def test_first_launch_says_what_it_found_and_connects_it_in_one_step(page, service, qtbot, shares):
    assert "Found 5 notes in 2 stores, and 2 agents" in texts(page)
    if not shares:
        press(page, "Also give the others what Claude Code remembers of a project")
    assert ("That includes 2 notes of Claude Code's." in texts(page)) == shares
    press(page, "Connect 2 agents")
    qtbot.waitUntil(
        lambda: connected(service) == ["claude-code", "gemini-cli"] and "2 agents connected" in texts(page.window())
    )
    # A yes is recorded only after the wiring, so it can still be on its way.
    qtbot.waitUntil(lambda: service.settings_file.current().shares_memory_with("gemini-cli") == shares)
    page.window().go_to("review")
    assert "Found" not in texts(page)


def test_looking_changes_nothing_and_an_unticked_agent_is_left_alone(page, service, sandbox, qtbot):
    before = tree(sandbox.home)
    press(page, "Claude Code")
    press(page, "Show the changes")
    files = [row.text for row in shown_dialog("AgentChangesDialog").diff.rows if row.kind == "file"]
    assert (files, tree(sandbox.home)) == ([str(sandbox.home / ".gemini/settings.json")], before)
    press(page, "Connect 1 agent")
    qtbot.waitUntil(lambda: connected(service) == ["gemini-cli"])


def test_an_agent_with_broken_settings_does_not_hold_up_the_others(page, service, sandbox, qtbot):
    write(sandbox.home / ".codex/hooks.json", "{\n oops")
    qtbot.waitUntil(lambda: "Codex cannot be connected" in texts(page))
    press(page, "Connect 2 agents")
    qtbot.waitUntil(lambda: connected(service) == ["claude-code", "gemini-cli"])


def test_an_agent_with_profiles_is_not_connected_before_they_are_chosen(page, service, sandbox, qtbot):
    write(sandbox.home / ".dsh/profiles/web/package.json", "{}")
    press(page, "Connect 3 agents…")
    qtbot.waitUntil(lambda: shown_dialog("PlanDialog") is not None)
    assert connected(service) == ["claude-code", "gemini-cli"]


def test_not_now_is_remembered(page, desktop, qtbot):
    press(page, "Not now")
    desktop.discard_window()
    window = desktop.show_window()
    window.go_to("review")
    qtbot.waitUntil(lambda: "No agent is guarded yet." in texts(window))
    assert "Found" not in texts(window)
    press(window, "Connect…")
    qtbot.waitUntil(lambda: "tokens in each conversation" in texts(window))


def test_the_cost_is_that_of_what_the_hook_then_gives(hosts, store, service, sandbox):
    outlook = service.connections.outlook("gemini-cli")
    sandbox.run("engramory", "connect", "gemini-cli", "--share-claude-memory")
    payload = json.dumps({"hook_event_name": "SessionStart", "session_id": "s", "cwd": str(sandbox.project)})
    reply = answer_hook(service.requests, ["gemini-cli", "1", str(sandbox.project)], payload.encode())
    given = json.loads(reply)["hookSpecificOutput"]["additionalContext"]
    assert "entry 149" in given
    assert outlook.tokens + sum(store.tokens for store in outlook.stores) == pytest.approx(tokens_of(given), rel=0.03)


def test_agents_that_have_saved_nothing_yet_are_offered_too(desktop, sandbox, service, qtbot):
    (sandbox.home / ".gemini").mkdir()
    window = desktop.show_window()
    qtbot.waitUntil(lambda: "tokens in each conversation" in texts(window))
    assert "Found 1 agent, and no memory yet" in texts(window)
    press(window, "Connect 1 agent")
    qtbot.waitUntil(lambda: connected(service) == ["gemini-cli"])
