from datetime import date, timedelta

import pytest

from engramory_desktop.ui.pages.settings import SettingsPage
from engramory_desktop.ui.widgets.outlook_card import OutlookCard
from tests.support.sandbox import make_store, note, tree, write
from tests.ui.looking import entries, groups, message_box, press, shown_dialog, texts


@pytest.fixture
def dialog(qtbot):
    def shown():
        qtbot.waitUntil(lambda: shown_dialog("CharacterDialog") is not None)
        return shown_dialog("CharacterDialog")

    return shown


def sidebar(window):
    model = window.store_list.model()
    return [model.index(row, 0).data() for row in range(model.rowCount())]


def choose(window, name, qtbot):
    qtbot.waitUntil(lambda: name in sidebar(window))
    window.store_list.setCurrentIndex(window.store_list.model().index(sidebar(window).index(name), 0))


def test_a_character_is_added_renamed_and_removed_and_its_notes_stay(window, service, sandbox, qtbot, dialog):
    profile = write(sandbox.home / ".dsh/profiles/snow/package.json", "{}").parent
    preset = "- insert:\n  - {id: p, name: '@deepseek-ai/dsh-agent-preset', config: {id: maid, plugins: []}}\n"
    write(profile / "cordis.patch.yml", preset)
    sandbox.call("session.message", host="dsh", sessionId="s", preset="minimal", source={"kind": "user"})
    entries(window.add_menu)["Add a character…"].trigger()
    form = dialog()
    assert not form.save.isEnabled()
    assert [*form.presets.boxes] == ["maid", "minimal"]
    form.name.setText("Who? 小雪")
    press(form, "snow")
    press(form, "Social")
    press(form, "Add")
    qtbot.waitUntil(lambda: "Profile snow" in texts(window.store_page))
    assert sidebar(window) == ["Characters", "Who? 小雪", "Stores", "Global"]
    store = sandbox.home / ".engramory" / "characters" / "Who-小雪"
    assert "## moment" in (store / "MEMORY.md").read_text("utf-8")
    notes = tree(make_store(store))
    press(window.store_page, "Edit…")
    dialog().name.setText("Snow")
    press(dialog(), "Save")
    qtbot.waitUntil(lambda: sidebar(window) == ["Characters", "Snow", "Stores", "Global"])
    (character,) = service.settings_file.current().characters
    assert character[:5] == ("Snow", str(store), "social", (), ("snow",))
    assert sandbox.status("snow")["stores"][0]["kind"] == "character"
    entries(window.store_page.menu)["Remove the character (keeps its notes)…"].trigger()
    press(message_box(), "Remove")
    qtbot.waitUntil(lambda: sidebar(window) == ["Global"])
    assert tree(store) == notes


def test_clashes_are_explained_before_saving_and_an_existing_folder_is_kept(window, desktop, sandbox, qtbot, dialog):
    pond, old = make_store(sandbox.home / "pond"), make_store(sandbox.home / "old")
    write(sandbox.settings, '[characters.fish]\nstore = "~/pond"\nfolders = ["~/chat"]\n')
    entries(window.add_menu)["Add a character…"].trigger()
    form, before = dialog(), tree(old)

    def pick(button, folder):
        desktop.actions.pick_folder = lambda _: str(folder)
        press(form, button)

    def is_refused(words):
        qtbot.waitUntil(lambda: words in texts(form))
        return not form.save.isEnabled()

    form.name.setText("Fish")
    assert is_refused("already a character")
    form.name.setText("Cat")
    pick("Add a folder…", sandbox.home / "chat")
    assert is_refused("fish also claims the folder")
    form.folders.boxes[str(sandbox.home / "chat")].click()
    pick("Choose a folder…", pond)
    assert is_refused("the store of fish")
    pick("Choose a folder…", sandbox.home)
    assert is_refused("notes would mix")
    pick("Choose a folder…", old)
    press(form, "Add")
    qtbot.waitUntil(lambda: "No conversation is this character's yet" in texts(window.store_page))
    assert tree(old) == before


def test_a_broken_character_says_why_and_the_dialog_mends_it(window, service, sandbox, qtbot, dialog):
    write(
        sandbox.settings,
        '# Mine\n[characters.a]\nprofile = "p"\n[characters.b]\npresets = ["x"]\n[characters.c]\npresets = ["x"]\n',
    )
    choose(window, "b", qtbot)
    qtbot.waitUntil(lambda: "c also claims the preset x" in texts(window.store_page))
    assert "b: c also claims the preset x" in sandbox.run("engramory", "status").stderr
    choose(window, "a", qtbot)
    qtbot.waitUntil(lambda: "no setting named profile" in texts(window.character_page))
    press(window.character_page, "Edit…")
    press(dialog(), "Save")
    qtbot.waitUntil(lambda: "Profile p" in texts(window.store_page))
    assert not service.settings_file.current().complaints
    assert sandbox.settings.read_text().startswith("# Mine\n")


def test_due_plans_come_first_and_moments_form_a_timeline(window, desktop, service, sandbox, qtbot):
    store = make_store(sandbox.home / "pond")
    for name, days in (("past", -5), ("soon", 1), ("later", 30)):
        write(store / f"{name}.md", note(name, "upcoming", str(date.today() + timedelta(days))))
    write(store / "tea.md", note("tea", "moment", "2026-03-01"))
    write(store / "archive/2026-02/snow.md", note("snow", "moment", "2026-02-14"))
    write(sandbox.settings, '[characters.fish]\nstore = "~/pond"\nprofiles = ["fish"]\n')
    qtbot.waitUntil(lambda: "2 plans are due" in desktop.tray.icon.toolTip())
    choose(window, "fish", qtbot)
    timeline = ["March 2026", "tea", "February 2026", "snow"]
    assert [*groups(window).items()] == [
        ("Due", ["soon", "past"]),
        ("User", ["a"]),
        ("Upcoming", ["later"]),
        ("Moments", timeline),
    ]
    menu = desktop.tray.menu
    assert list(entries(menu))[1:3] == ["soon  ·  due tomorrow  ·  fish", "past  ·  past due  ·  fish"]
    entries(entries(menu)["fish  ·  Private"].menu())["Social"].trigger()
    qtbot.waitUntil(window.store_page.character_bar.audience.choices["social"].isChecked)
    press(window.store_page.character_bar, "Private")
    assert service.settings_file.current().characters[0].social
    press(message_box(), "Leave social mode")
    assert not service.settings_file.current().characters[0].social


def test_the_agents_that_only_you_type_in_can_be_chosen_while_only_a_character_is_social(window, sandbox, qtbot):
    press(window, "Settings")
    choice = window.findChild(SettingsPage).owner_hosts
    assert not choice.isEnabled()
    sandbox.configure(**{"characters.Snow.audience": "social", "characters.Snow.folders": ["~/snow"]})
    qtbot.waitUntil(choice.isEnabled)


def test_the_outlook_does_not_take_a_character_for_a_project(store, service, sandbox, qtbot):
    snow = make_store(sandbox.home / "snow", ("x", "y", "z"), padding=100)
    sandbox.configure(**{"characters.Snow.store": snow, "characters.Snow.folders": ["~/chat"]})
    qtbot.addWidget(card := OutlookCard())
    card.show_outlooks({"Codex": service.connections.outlook("codex")}, shares=True)
    assert "only its own notes, 3 in all" in card.gains.text()
    assert "Snow" not in card.cost.text()
