from datetime import date, timedelta

from engramory_desktop.service.facade import Service
from engramory_desktop.ui import connecting
from tests.service.agents.test_dsh_profiles import SOCIAL, profile
from tests.support.sandbox import write
from tests.ui.looking import Qt, entries, groups, message_box, press, select, shown_dialog, texts


def test_a_flip_in_the_tray_closes_memory_at_once_and_then_asks_about_hosts(sandbox, desktop, store, qtbot):
    def gets_memory():
        return "a.md" in sandbox.call("context.get", host="claude-code", sessionId="one")["text"]

    for host in ("dsh", "claude-code", "codex"):
        sandbox.run("engramory", "connect", host)
    sandbox.call("session.message", host="claude-code", sessionId="one", text="")
    entries(desktop.tray.menu)["Companion mode"].trigger()
    desktop.refresh()
    assert gets_memory()
    entries(entries(desktop.tray.menu)["Memory access"].menu())["Social"].trigger()
    assert not gets_memory()
    qtbot.waitUntil(lambda: bool(shown_dialog("SocialDialog")))
    dialog = shown_dialog("SocialDialog")
    assert list(dialog.boxes) == ["claude-code", "codex"]
    assert "loads it by itself. This applies to Claude Code." in texts(dialog)
    assert "keep what they were given" in texts(dialog)
    press(dialog, "Claude Code")
    press(dialog, "Done")
    assert gets_memory()


def test_conversations_show_whose_they_are_and_one_can_be_marked(sandbox, window, qtbot):
    sandbox.configure(companion=True, audience="social")
    window.go_to("agents")
    caller = {"host": "dsh", "sessionId": "one", "text": "private words"}
    sandbox.call("session.message", **caller, source={"kind": "plugin:onebot"})
    qtbot.waitUntil(lambda: "A message came from plugin:onebot." in texts(window))
    assert "A guest's" in texts(window)
    for answer, audience in (("Cancel", "guest"), ("Only I write here", "owner")):
        press(window, "Only I write here…")
        press(message_box(), answer)
        assert sandbox.call("session.message", **caller) == {"audience": audience}
    qtbot.waitUntil(lambda: "You marked it" in texts(window))
    press(window, "Remove the mark")
    assert sandbox.call("session.message", **caller) == {"audience": "guest"}


def test_a_profile_that_comes_later_is_linked_and_gets_each_flip(sandbox, window, qtbot):
    sandbox.run("engramory", "connect", "dsh")
    file = profile(sandbox)
    window.go_to("agents")
    qtbot.waitUntil(lambda: "not linked" in texts(window))
    press(window, "Link…")
    qtbot.waitUntil(lambda: bool(shown_dialog("PlanDialog")))
    drawn = [(row.kind, row.text) for row in shown_dialog("PlanDialog").diff.rows]
    assert ("added", 'pluginProfiles = ["web"]') in drawn
    press(shown_dialog("PlanDialog"), "Link")
    qtbot.waitUntil(lambda: "not linked" not in texts(window))
    press(window, "Companion mode")
    qtbot.waitUntil(lambda: "companion: true" in file.read_text())


def test_connecting_dsh_asks_which_profiles_and_in_which_others_write(sandbox, window, qtbot):
    profile(sandbox, "snow", SOCIAL)
    profile(sandbox, "bot", "[]", bundle="else")
    connections = Service(sandbox.env).connections
    connecting.offer(window.page("agents")._actions, connections.agents().host_with_profiles, connects=True)
    qtbot.waitUntil(lambda: bool(shown_dialog("PlanDialog")))
    dialog = shown_dialog("PlanDialog")
    assert (dialog.profiles.chosen(), dialog.profiles.warning.isVisible()) == (("snow",), False)
    assert "The character snow" in texts(dialog)
    dialog.profiles.boxes["snow"].click()
    assert "Tick at least one" in texts(dialog)
    dialog.profiles.boxes["bot"].click()
    dialog.profiles.chat_boxes["bot"].click()
    qtbot.waitUntil(lambda: "The other people in bot will get your memory" in texts(dialog))
    press(dialog, "Connect")
    qtbot.waitUntil(lambda: "Only these get the memory: bot." in texts(window))
    assert sandbox.settings.read_text() == 'chatProfiles = ["bot"]\n'


def test_plans_stand_soonest_first_and_those_due_are_marked(store, window, qtbot):
    for name, when in (("w", "someday"), ("x", 4), ("y", 2), ("z", -1)):
        day = when if name == "w" else date.today() + timedelta(when)
        write(store / f"{name}.md", f"---\ntype: upcoming\ndate: {day}\n---\n")
    qtbot.waitUntil(lambda: [*map(groups(window).get, ("Due", "Upcoming"))] == [["y", "z"], ["x", "w"]])
    marks = [select(window, name).data(Qt.ItemDataRole.AccessibleDescriptionRole) for name in "zyx"]
    assert marks == ["not in the index past due", "not in the index due in 2 days", "not in the index"]


def test_a_leak_stays_in_the_window_until_one_click_makes_its_character_social(sandbox, desktop, window, qtbot):
    write(sandbox.settings, '[characters."小雪"]\nprofiles = ["snow"]\n')
    caller = {"host": "dsh", "sessionId": "qq-10001", "profile": "snow"}
    sandbox.call("session.open", **caller, title="<b>同学群</b>")
    sandbox.call("session.message", **caller, source={"kind": "plugin:onebot", "speaker": {"role": "guest"}})
    sandbox.call("context.get", **caller)
    qtbot.waitUntil(lambda: "A guest's conversation was given the memory of 小雪" in texts(window))
    assert "Switch 小雪 to Social" in entries(desktop.tray.menu)
    window.go_to("agents")
    press(window, "Switch to Social")
    assert "Memory is closed" in sandbox.call("context.get", **caller)["text"]
    qtbot.waitUntil(lambda: "It was given memory before it was closed" in texts(window))
    qtbot.waitUntil(lambda: "1 closed conversation still holds memory" in texts(window))
    assert "was given the memory" not in texts(window)
    for detail in ("<b>同学群</b>", "qq-10001", "plugin:onebot", "Profile: snow", "Character: 小雪"):
        assert detail in texts(window)


def test_an_old_conversation_is_found_and_marked_as_a_group(sandbox, window, qtbot):
    for number in range(25):
        sandbox.call("session.message", host="dsh", sessionId=f"chat-{number:02}", source={"kind": "user"})
    window.go_to("agents")
    qtbot.waitUntil(lambda: "1 to 20 of 25" in texts(window))
    assert "A guest's" not in texts(window)
    press(window, "Older")
    qtbot.waitUntil(lambda: "chat-00" in texts(window))
    window.page("agents").conversations.field.setText("chat-03")
    qtbot.waitUntil(lambda: "chat-00" not in texts(window))
    press(window, "This is a group")
    qtbot.waitUntil(lambda: "You marked it as a group." in texts(window))
    press(window, "Not a group")
    qtbot.waitUntil(lambda: "A group's" not in texts(window))
