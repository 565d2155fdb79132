import threading

from tests.support.sandbox import note, wait_for, write
from tests.ui.looking import Qt, press, texts, widgets


def names(window):
    return [entry.title for entry in window.search_page.results.entries]


def test_typing_finds_notes_and_the_results_follow_the_disk(window, store, qtbot, sandbox):
    page, opened = window.search_page, sandbox.fake_launcher()
    qtbot.keyClicks(page.field, "zebr")
    qtbot.waitUntil(lambda: "No note matches." in texts(page))
    write(store / "b.md", note("<i>b</i>", body="Zebras."))
    qtbot.waitUntil(lambda: names(window) == ["<i>b</i>"])
    assert page.preview.isHidden()
    qtbot.keyClick(page.results, Qt.Key.Key_Space)
    qtbot.waitUntil(lambda: "Zebras." in page.preview.text.toPlainText())
    qtbot.keyClick(page.field, Qt.Key.Key_Return)
    assert wait_for(opened)[0].endswith("b.md")
    press(page, "Show in its store")
    assert (page.field.text(), window.store_page.notes.current_note().file) == ("", "b.md")


def test_typing_goes_on_while_a_search_hangs_and_only_the_last_text_is_then_asked(window, service, qtbot, monkeypatch):
    asked, released, find = [], threading.Event(), service.search.find

    def slow(text, *arguments, **options):
        asked.append(text)
        released.wait(30)
        return find(text, *arguments, **options)

    monkeypatch.setattr(service.search, "find", slow)
    qtbot.keyClicks(window.search_page.field, "about body")
    released.set()
    qtbot.waitUntil(lambda: "about body" in asked and len(names(window)) == 3)
    assert set(asked) == {"a", "about body"}


def test_results_show_the_words_in_context_unless_names_only_is_on(window, store, qtbot):
    page = window.search_page
    write(
        store / "b.md",
        note("b", body="Filler. " * 80 + f"Two <b>Zebras</b> **crossed** src/**/a/** ghp_{'a1B2c3' * 6}"),
    )
    qtbot.keyClicks(page.field, "zebra")
    qtbot.waitUntil(lambda: names(window) == ["b"])
    spans = page.results.entries[0].excerpt
    assert [span.text for span in spans if span.mark == "match"] == ["Zebras"]
    assert "".join(span.text for span in spans).endswith("Filler. Two <b>Zebras</b> crossed src/**/a/** …")
    press(page, "Names only")
    assert (names(window), page.results.entries[0].excerpt) == (["b"], ())
    assert "Zebras" not in page.results.model().index(0, 0).data(Qt.ItemDataRole.AccessibleDescriptionRole)


def test_an_index_and_a_record_are_results_too(window, store, service, qtbot):
    page = window.search_page
    write(store / "MEMORY.md", "# Memory\n\n- Zebras cross on Fridays.\n- Nothing else.\n")
    service.dream_records.create("", {"title": "Zebra", "content": "Likes its stripes.", "kind": "preference"})
    qtbot.keyClicks(page.field, "zebra")
    qtbot.waitUntil(lambda: names(window) == ["Zebra", "MEMORY.md"])
    assert "".join(span.text for span in page.results.entries[1].excerpt) == "Zebras cross on Fridays."
    page.results.select_row(0)
    qtbot.keyClick(page.results, Qt.Key.Key_Space)
    qtbot.waitUntil(lambda: "Likes its stripes." in texts(page.record_view))
    page.results.select_row(1)
    qtbot.waitUntil(lambda: "Nothing else." in page.preview.text.toPlainText())
    assert page.record_view.isHidden()
    buttons = page.preview.findChildren(widgets.QAbstractButton)
    assert [one.isVisible() for one in buttons if one.text().strip() == "Edit"] == [False]
    page.results.select_row(0)
    press(page, "Revoke")
    qtbot.waitUntil(lambda: names(window) == ["MEMORY.md"])
