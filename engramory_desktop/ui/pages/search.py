"""The search results. Each shows the matching words in their context, unless *Names only* is on."""

from bisect import bisect_left
from collections.abc import Callable
from datetime import date
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QLineEdit, QSplitter, QWidget

from engramory_desktop.db.search import Hit
from engramory_desktop.messages import UserError
from engramory_desktop.recall.excerpts import Excerpt
from engramory_desktop.service.daemon.running import Snapshot
from engramory_desktop.service.excerpts import excerpts_for
from engramory_desktop.store.listing import is_archived
from engramory_desktop.store.model import INSTRUCTIONS, Note, Store
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.differences import Span
from engramory_desktop.ui.fetcher import Fetcher
from engramory_desktop.ui.pages.store.preview import Preview
from engramory_desktop.ui.texts import day_name, store_name, tr, translated
from engramory_desktop.ui.widgets.basics import STRETCH, ElidedLabel, button, column, frame, label, row, search_field
from engramory_desktop.ui.widgets.names_only_button import names_only_button
from engramory_desktop.ui.widgets.two_line_list import TwoLineList, TwoLineRow

_SHOWN = 100
_Results = tuple[str, list[tuple[Store, Note]], list[Excerpt]]  # The text that was sought comes first.


class SearchPage(QWidget):
    reveal_wanted = Signal(str, object)  # Carries a store's path and one of its notes.

    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self._actions = actions
        self._asked: object = None
        self._answered = ""
        self._found: list[tuple[Store, Note]] = []
        self._excerpts: list[Excerpt] = []
        self._fetcher = Fetcher[_Results](self, actions, self._show_results)
        self.field: QLineEdit = search_field(tr("Search all notes"))  # The window places it in the sidebar.
        self.results, self.preview = TwoLineList(tr("Search results")), Preview(actions)
        self._count, self._nothing = label(role="muted"), label(role="muted", wrap=True)
        self._nothing.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._reveal = button(tr("Show in its store"), self._show_in_store)
        self._split = QSplitter(childrenCollapsible=False, handleWidth=12)
        self._split.addWidget(frame("card", column(self.results, self._nothing, margins=(6, 6, 4, 6))))
        self._split.addWidget(self.preview)
        self.preview.hide()
        hint = row(self._count, STRETCH, ElidedLabel(tr("Enter opens · Space previews"), "muted"), margins=(2, 0, 2, 0))
        layout = column(
            row(label(tr("Search"), "title"), STRETCH, names_only_button(actions), self._reveal),
            hint,
            spacing=10,
            margins=(22, 18, 22, 18),
        )
        layout.addWidget(self._split, 1)
        self.setLayout(layout)
        self.results.chosen.connect(self._update_preview)
        actions.names_only.changed.connect(self._show_entries)
        self.results.doubleClicked.connect(self._open)
        self.preview.closed.connect(lambda: self.set_previewing(False))
        self.field.returnPressed.connect(self._open)
        for widget in (self.field, self.results):
            widget.installEventFilter(self)
        QShortcut(QKeySequence(Qt.Key.Key_Escape), self, self._back)

    def search(self, snapshot: Snapshot, stores: list[Store]) -> None:
        """Search again if the text, the stores or their notes have changed since the last search."""
        text, by_real = self.field.text(), {store.place.real: store for store in stores}
        if (text, snapshot.history.searchable, by_real) != self._asked:
            self._asked = text, snapshot.history.searchable, by_real
            self._fetcher.fetch(partial(self._find, text, by_real))

    def set_previewing(self, on: bool) -> None:
        self.preview.setVisible(on)
        self.preview.forget()
        self._split.setSizes([1_000, 1_000])
        self._update_preview()

    def hideEvent(self, event: QEvent) -> None:
        self.set_previewing(False)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress):
            return False
        keys = Qt.Key
        acts: dict[int, Callable[[], None]] = {keys.Key_Down: self.results.setFocus, keys.Key_Escape: self.field.clear}
        if watched is self.results:
            acts = {keys.Key_Return: self._open, keys.Key_Enter: self._open}
            acts[keys.Key_Space] = lambda: self.set_previewing(self.preview.isHidden())
        if act := acts.get(event.key()):
            act()
        return act is not None

    def _find(self, text: str, stores: dict[str, Store]) -> _Results:
        def note_of(hit: Hit) -> Note | None:
            store = stores[hit.store]
            listed = store.archive if store.archive and is_archived(hit.file) else store.notes
            at = bisect_left(listed, hit.file, key=lambda note: note.file)
            return listed[at] if at < len(listed) and listed[at].file == hit.file else None

        places = [store.place for store in stores.values()]
        hits = self._actions.service.search.find(text, places, _SHOWN, is_typing=True, scans=[*stores.values()])
        found = [(stores[hit.store], note) for hit in hits if (note := note_of(hit))]
        return text, found, excerpts_for(text, found)

    def _show_entries(self) -> None:
        entries = [_entry(store, note) for store, note in self._found]
        if not self._actions.names_only.is_on:
            pairs = zip(entries, self._excerpts, strict=True)
            entries = [entry._replace(excerpt=_spans(excerpt)) for entry, excerpt in pairs]
        self.results.show_entries(entries)

    def _show_results(self, result: _Results | UserError) -> None:
        text, self._found, self._excerpts = ("", [], []) if isinstance(result, UserError) else result
        self._show_entries()
        if self._found and (text != self._answered or self.results.selected_row() is None):
            self.results.select_row(0)
        self._answered, count = text, len(self._found)
        if count == _SHOWN:
            self._count.setText(tr("The best {count} matches", count=count))
        else:
            self._count.setText(tr("{count:# match|# matches}", count=count))
        self._nothing.setText(translated(result.message) if isinstance(result, UserError) else tr("No note matches."))
        self._nothing.setVisible(not count)
        self.results.setVisible(count > 0)
        self._reveal.setEnabled(count > 0)
        self._update_preview()

    def _current(self) -> tuple[Store, Note] | None:
        at = self.results.selected_row()
        return None if at is None or not self.isVisible() else self._found[at]

    def _open(self) -> None:
        if found := self._current():
            self._actions.open_file(found[0], found[1].file)

    def _show_in_store(self) -> None:
        if found := self._current():
            place = found[0].place
            self.reveal_wanted.emit(place.real if place.kind == INSTRUCTIONS else place.path, found[1])

    def _update_preview(self) -> None:
        if (found := self._current()) and not self.preview.isHidden():
            self.preview.show_note(*found)
        else:
            self.preview.forget()

    def _back(self) -> None:
        """Handle Esc: close the preview if it is open, and otherwise clear the search."""
        if self.preview.isHidden():
            self.field.clear()
            self.field.setFocus()
        self.set_previewing(False)


def _spans(excerpt: Excerpt) -> tuple[Span, ...]:
    spans, at = [], 0
    for start, end in excerpt.matches:
        spans += [Span(excerpt.text[at:start]), Span(excerpt.text[start:end], "match")]
        at = end
    return tuple(span for span in (*spans, Span(excerpt.text[at:])) if span.text)


def _entry(store: Store, note: Note) -> TwoLineRow:
    if is_archived(note.file):
        mark, tone = tr("Archive"), ""
    elif note.indexed and not note.visible:
        mark, tone = tr("past the cap"), "over"
    else:
        mark, tone = "", ""
    day = note.current_day(date.today())
    detail = f"{day_name(day)} · {store_name(store.place)}" if day else store_name(store.place)
    return TwoLineRow(store.place.path_of(note.file), note.name, detail, mark, tone, note.type)
