import pytest

from engramory_desktop.service.agents.calls import Caller
from engramory_desktop.upkeep.editing.saving import Fact
from tests.support import agent_week
from tests.support.agent_week import NEW_FACTS, store_of
from tests.support.losses import rich_store
from tests.support.sandbox import make_store, note, tree, write
from tests.ui.looking import Qt, entries, message_box, press, shown_dialog, texts

Key = Qt.Key


@pytest.fixture
def week(sandbox, service):
    agent_week.begin(sandbox, service)
    before = {name: tree(store_of(sandbox, name)) for name in agent_week.REPOSITORIES}
    agent_week.work(sandbox, service)
    return before


@pytest.fixture
def page(desktop, qtbot):
    """The page on which the window opens."""
    window = desktop.show_window()
    qtbot.waitUntil(window.isActiveWindow)
    return window.page("review")


@pytest.fixture
def recorded(store, service):
    service.history.record(service.place_named(str(store)))
    return store


def names(page):
    return [card.wording.name for card in page.changes.cards]


def focused(page):
    return page.window().focusWidget()


def marked(words):
    return [(span.mark, span.text) for span in words.spans if span.mark != "same"]


def test_a_week_is_reviewed_from_the_keyboard(week, desktop, page, qtbot, sandbox):
    window, cards = page.window(), lambda: page.changes.cards
    qtbot.waitUntil(lambda: len(cards()) == NEW_FACTS and focused(page) is cards()[0], timeout=20_000)
    assert window.new_count.text() == "8"
    assert "8 changes to review" in desktop.tray.icon.toolTip()
    assert "Open Engramory  ·  8 new" in entries(desktop.tray.menu)
    assert names(page) == [
        *("staging-db", "flaky-refund-test", "release-train", "search-index", "batch-size"),
        *["commit-style"] * 3,
    ]
    assert "shop · Claude Code · " in texts(cards()[0])
    assert "billing · Codex · " in texts(cards()[1])
    assert marked(cards()[0].description) == [("removed", "5432"), ("added", "6543")]

    qtbot.keyClick(focused(page), Key.Key_E)
    qtbot.waitUntil(lambda: shown_dialog("NoteEditor") is not None)
    shown_dialog("NoteEditor").description.setText("Staging Postgres listens on port 6432")
    press(shown_dialog("NoteEditor"), "Save")
    qtbot.waitUntil(lambda: names(page)[0] == "flaky-refund-test")
    assert [b"6432" in data for data in tree(store_of(sandbox, "shop")).values()] == [True, True]

    window.activateWindow()
    qtbot.waitUntil(lambda: window.isActiveWindow() and focused(page) is cards()[0])
    qtbot.keyClick(focused(page), Key.Key_K)
    for repository in ("mobile", "docs-site"):
        qtbot.keyClick(focused(page), Key.Key_U)
        qtbot.waitUntil(lambda name=repository: tree(store_of(sandbox, name)) == week[name])
    qtbot.waitUntil(lambda: "Undid the change to “search-index”." in texts(page) and window.new_count.text() == "4")
    qtbot.keyClick(focused(page), Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    qtbot.waitUntil(lambda: names(page)[0] == "search-index")
    assert not (store_of(sandbox, "docs-site") / "search-index.md").exists()

    press(page, "Keep all")
    qtbot.waitUntil(lambda: "You are up to date" in texts(page) and window.new_count.isHidden())
    assert "Nothing is new" in sandbox.run("engramory", "review").stdout

    with_copies = {name: tree(store_of(sandbox, name)) for name in ("billing", "auth", "mailer")}
    press(page, "Keep one, in Global")
    qtbot.waitUntil(lambda: "“commit-style” is now in Global" in texts(page))
    assert "in the imperative" in (sandbox.global_store / "MEMORY.md").read_text()
    assert not any((store_of(sandbox, name) / "commit-style.md").exists() for name in with_copies)
    press(page, "Take it back")
    qtbot.waitUntil(lambda: "The change was undone." in texts(page))
    assert {name: tree(store_of(sandbox, name)) for name in with_copies} == with_copies
    assert not (sandbox.global_store / "commit-style.md").exists()
    assert names(page) == []


def test_names_only_hides_what_the_cards_say(recorded, desktop, page, qtbot):
    write(recorded / "a.md", note("a", body="The door code is on the fridge."))
    qtbot.waitUntil(lambda: names(page) == ["a"])
    (card,) = page.changes.cards
    qtbot.keyClick(card, Key.Key_Space)
    assert card.body.isVisible()
    assert "The door code is on the fridge." in [row.text for row in card.whole.rows]
    press(page, "Names only")
    assert not (card.body.isVisible() or card.description.isVisible() or card.whole.isVisible())


def test_many_changes_come_a_few_at_a_time(recorded, page, qtbot):
    for number in range(30):
        write(recorded / f"n{number}.md", note(f"n{number}"))
    qtbot.waitUntil(lambda: "30 new changes" in texts(page) and len(names(page)) == 8)
    press(page, "Show more (22)")
    qtbot.waitUntil(lambda: len(names(page)) == 30)


def test_a_key_never_decides_on_a_text_that_has_just_changed(recorded, page, qtbot):
    write(recorded / "a.md", note("a", body="First."))
    qtbot.waitUntil(lambda: names(page) == ["a"] and focused(page) is page.changes.cards[0])
    write(recorded / "a.md", note("a", body="Second."))
    qtbot.waitUntil(lambda: any("Second." in card.wording.body[1] for card in page.changes.cards))
    qtbot.keyClick(focused(page), Key.Key_U)
    assert names(page) == ["a"]
    qtbot.keyClick(focused(page), Key.Key_Down)
    assert focused(page) is page.changes.cards[0]


def test_the_keys_go_on_after_editing_a_note_that_an_agent_changed_meanwhile(recorded, page, qtbot):
    write(recorded / "b.md", note("b", body="Older."))
    qtbot.waitUntil(lambda: names(page) == ["b"])
    write(recorded / "a.md", note("a", body="First."))
    qtbot.waitUntil(lambda: names(page) == ["a", "b"])
    page.changes.cards[0].setFocus()
    qtbot.keyClick(focused(page), Key.Key_E)
    qtbot.waitUntil(lambda: shown_dialog("NoteEditor") is not None)
    write(recorded / "a.md", note("a", body="Second."))
    qtbot.waitUntil(lambda: "Second." in page.changes.cards[0].wording.body[1])
    shown_dialog("NoteEditor").description.setText("Corrected")
    press(shown_dialog("NoteEditor"), "Save")
    qtbot.waitUntil(lambda: names(page) == ["b"] and focused(page) is page.changes.cards[0])


def test_a_card_says_what_changed_and_no_more(recorded, page, qtbot, service):
    body = "Port 3000.\n\n| a | b |\n|-|-|\n| 1 | 2 |"
    write(recorded / "a.md", note("a", body=body))
    qtbot.waitUntil(lambda: names(page) == ["a"])
    press(page, "Keep all")
    qtbot.waitUntil(lambda: "Kept 1 change." in texts(page))
    write(recorded / "a.md", note("a", body=body.replace("3000", "4100")))
    write(recorded / "MEMORY.md", (recorded / "MEMORY.md").read_text() + "- Builds run at night\n")
    qtbot.waitUntil(lambda: sorted(names(page)) == ["MEMORY.md", "a"])
    in_index, in_note = sorted(page.changes.cards, key=lambda card: card.wording.name)
    assert "Text in MEMORY.md" in texts(in_index)
    assert "".join(span.text for span in in_note.body.spans if span.mark != "removed").split() == ["Port", "4100."]


def test_a_card_comes_back_if_its_undo_fails(recorded, page, qtbot, sandbox):
    write(recorded / "a.md", note("a", body="New."))
    qtbot.waitUntil(lambda: names(page) == ["a"])
    write(sandbox.settings, "[history]\nenabled = false\n")
    press(page.changes.cards[0], "Undo")
    qtbot.waitUntil(lambda: message_box() is not None and names(page) == ["a"])
    assert "New." in (recorded / "a.md").read_text()


@pytest.fixture
def rich(sandbox, service):
    store = rich_store(sandbox.global_store)
    service.history.record(service.place_named(str(store)))
    return store


def test_what_needs_attention_comes_first(rich, page, qtbot, sandbox, service):
    before, full = tree(rich), make_store(sandbox.home / "full", padding=250)
    (sandbox.home / ".codex").mkdir()
    sandbox.configure(stores=[full])
    service.connections.carry_out(service.connections.plan("gemini-cli", connects=True), reader=False, shares=False)
    write(rich / "MEMORY.md", "")
    service.upkeep.look_for_losses(service.place_named(str(rich)))
    expected = [
        "Global: The index lost more than half",
        "full is over the cap: 251 / 200 lines.",
        "Codex is not connected yet",
    ]

    def all_are_shown():
        assert [text for text in expected if text not in texts(page)] == names(page) == [], texts(page)

    qtbot.waitUntil(all_are_shown)
    assert sorted(expected, key=texts(page).index) == expected
    press(page, "Undo")
    qtbot.waitUntil(lambda: tree(rich) == before and "The index lost" not in texts(page))
    qtbot.waitUntil(lambda: "not connected yet" in texts(page))  # The rows are shown a moment after they are rebuilt.
    offered = texts(page).count("not connected yet")

    def has_dismissed(count):
        ignored = service.settings_file.current().ignored_hosts
        return len(ignored) == count and texts(page).count("not connected yet") == offered - count

    for count in range(1, offered + 1):
        press(page, "Don't ask again")
        qtbot.waitUntil(lambda count=count: has_dismissed(count))
    assert "codex" in service.settings_file.current().ignored_hosts
    assert names(page) == []


def test_a_closed_window_opens_on_review_when_something_is_new(recorded, desktop, window, qtbot, sandbox, service):
    window.close()
    desktop.open_window()
    assert window.store_page.isVisible()
    window.close()
    service.notes.save(Caller("dsh", str(sandbox.project), {}), Fact("dinner", "Noodles", "user", "At the harbour."))
    qtbot.waitUntil(lambda: "1 change to review" in desktop.tray.icon.toolTip())
    desktop.open_window()
    qtbot.waitUntil(lambda: names(window.page("review")) == ["dinner"])
    assert window.page("review").isVisible()
