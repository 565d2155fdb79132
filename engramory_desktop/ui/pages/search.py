"""The search results. Each shows the matching words in their context, unless *Names only* is on."""

from bisect import bisect_left
from collections.abc import Callable
from datetime import date
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QLineEdit, QSplitter, QWidget

from engramory_desktop.db.search import Hit, RecordHit
from engramory_desktop.dream.records import Record, project_of
from engramory_desktop.messages import UserError
from engramory_desktop.recall.excerpts import Excerpt
from engramory_desktop.service.daemon.running import Snapshot
from engramory_desktop.service.search import is_index
from engramory_desktop.service.stores.excerpts import excerpt_of_record, excerpts_for
from engramory_desktop.store.listing import is_archived
from engramory_desktop.store.model import INSTRUCTIONS, Note, Store
from engramory_desktop.store.note_types import UNTYPED
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.diffs.differences import Span
from engramory_desktop.ui.fetcher import Fetcher
from engramory_desktop.ui.pages.dream.record_view import RecordView
from engramory_desktop.ui.pages.dream.terms import kind_names, project_name
from engramory_desktop.ui.pages.store.preview import Preview
from engramory_desktop.ui.texts import day_name, store_name, tr, translated
from engramory_desktop.ui.widgets.basics import STRETCH, ElidedLabel, button, column, frame, label, row, search_field
from engramory_desktop.ui.widgets.names_only_button import names_only_button
from engramory_desktop.ui.widgets.two_line_list import TwoLineList, TwoLineRow

_SHOWN = 100


class _Found(NamedTuple):
    """One result: a store's note or index, or else one of Dream's records."""

    row: TwoLineRow
    excerpt: Excerpt
    note: tuple[Store, Note] | None = None
    record: Record | None = None


_Results = tuple[str, list[_Found]]  # The text that was sought comes first.


class SearchPage(QWidget):
    reveal_wanted = Signal(str, object)  # Carries a store's path and one of its notes.

    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self._actions = actions
        self._asked: object = None
        self._answered = ""
        self._found: list[_Found] = []
        self._is_previewing = False
        self._fetcher = Fetcher[_Results](self, actions, self._show_results)
        self.field: QLineEdit = search_field(tr("Search all notes"))  # The window places it in the sidebar.
        self.results, self.preview = TwoLineList(tr("Search results")), Preview(actions)
        self._count, self._nothing = label(role="muted"), label(role="muted", wrap=True)
        self._nothing.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._reveal = button(tr("Show in its store"), self._show_in_store)
        self._split = QSplitter(childrenCollapsible=False, handleWidth=12)
        self._split.addWidget(frame("card", column(self.results, self._nothing, margins=(6, 6, 4, 6))))
        self._split.addWidget(self.preview)
        self.record_view = RecordView(actions)
        self.record_view.edit_wanted.connect(self._edit_record)
        self._split.addWidget(self.record_view)
        self.preview.hide()
        self.record_view.hide()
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
        if (asked := (text, snapshot.history.searchable, snapshot.dream_version, by_real)) != self._asked:
            self._asked = asked
            self._fetcher.fetch(partial(self._find, text, by_real))

    def set_previewing(self, on: bool) -> None:
        self._is_previewing = on
        self.preview.forget()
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
            acts[keys.Key_Space] = lambda: self.set_previewing(not self._is_previewing)
        if act := acts.get(event.key()):
            act()
        return act is not None

    def _find(self, text: str, stores: dict[str, Store]) -> _Results:
        service, places = self._actions.service, [store.place for store in stores.values()]
        records = service.dream_records
        hits = service.search.find(
            text, places, _SHOWN, is_typing=True, scans=[*stores.values()], records=records.matching
        )
        notes = {
            hit: (stores[hit.store], note)
            for hit in hits
            if isinstance(hit, Hit) and (note := _note_of(stores[hit.store], hit))
        }
        found: dict[Hit | RecordHit, _Found] = {
            hit: _Found(_entry(*notes[hit]), excerpt, note=notes[hit])
            for hit, excerpt in zip(notes, excerpts_for(text, [*notes.values()]), strict=True)
        }
        by_id = {hit.record: hit for hit in hits if isinstance(hit, RecordHit)}
        for record in records.with_ids(by_id):
            detail = f"{kind_names()[record['kind']]} · {project_name(records, project_of(record))}"
            entry = TwoLineRow(record["id"], record["title"], detail, "Dream", icon="dream")
            found[by_id[record["id"]]] = _Found(entry, excerpt_of_record(text, record), record=record)
        return text, [found[hit] for hit in hits if hit in found]

    def _show_entries(self) -> None:
        if self._actions.names_only.is_on:
            self.results.show_entries([found.row for found in self._found])
        else:
            self.results.show_entries([found.row._replace(excerpt=_spans(found.excerpt)) for found in self._found])

    def _show_results(self, result: _Results | UserError) -> None:
        text, self._found = ("", []) if isinstance(result, UserError) else result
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
        self._update_preview()

    def _current(self) -> tuple[tuple[Store, Note] | None, Record | None]:
        """Return the selected note and the selected record, of which at least one is None."""
        at = self.results.selected_row()
        return (None, None) if at is None or not self.isVisible() else (self._found[at].note, self._found[at].record)

    def _open(self) -> None:
        found, record = self._current()
        if found:
            self._actions.open_file(found[0], found[1].file)
        elif record:
            self._edit_record(record)

    def _edit_record(self, record: Record) -> None:
        from engramory_desktop.ui.dialogs.record import RecordDialog

        self._actions.in_background(
            self._actions.service.dream_records.possible_projects,
            tr("Not opened"),
            lambda projects: self._actions.show(RecordDialog(self._actions, projects, "", record)),
        )

    def _show_in_store(self) -> None:
        if found := self._current()[0]:
            place = found[0].place
            self.reveal_wanted.emit(place.real if place.kind == INSTRUCTIONS else place.path, found[1])

    def _update_preview(self) -> None:
        found, record = self._current()
        self._reveal.setEnabled(found is not None)
        pane = (self.record_view if record else self.preview) if self._is_previewing else None
        if pane is None or pane.isHidden():
            sizes = self._split.sizes()
            for one in (self.preview, self.record_view):
                one.setVisible(one is pane)
            width = sum(sizes[1:]) or sizes[0]
            self._split.setSizes([sizes[0], width, width])
        self.record_view.show_record(record if self._is_previewing else None)
        if found and self._is_previewing:
            self.preview.show_note(*found)
        else:
            self.preview.forget()

    def _back(self) -> None:
        """Handle Esc: close the preview if it is open, and otherwise clear the search."""
        if not self._is_previewing:
            self.field.clear()
            self.field.setFocus()
        self.set_previewing(False)


def _note_of(store: Store, hit: Hit) -> Note | None:
    """Return the scanned note that a hit is. An index, or a note that is not listed, is made from the hit."""
    listed = store.archive if store.archive and is_archived(hit.file) else store.notes
    at = bisect_left(listed, hit.file, key=lambda note: note.file)
    if at < len(listed) and listed[at].file == hit.file:
        return listed[at]
    if store.truncated or is_index(store.place, hit.file):
        return Note(hit.file, hit.name, hit.description, UNTYPED, store.gauge.modified)
    return None


def _spans(excerpt: Excerpt) -> tuple[Span, ...]:
    spans, at = [], 0
    for start, end in excerpt.matches:
        spans += [Span(excerpt.text[at:start]), Span(excerpt.text[start:end], "match")]
        at = end
    return tuple(span for span in (*spans, Span(excerpt.text[at:])) if span.text)


def _entry(store: Store, note: Note) -> TwoLineRow:
    if is_index(store.place, note.file):
        return TwoLineRow(store.place.path_of(note.file), note.name, store_name(store.place), tr("Index"), icon="index")
    if is_archived(note.file):
        mark, tone = tr("Archive"), ""
    elif note.indexed and not note.visible:
        mark, tone = tr("past the cap"), "over"
    else:
        mark, tone = "", ""
    day = note.current_day(date.today())
    detail = f"{day_name(day)} · {store_name(store.place)}" if day else store_name(store.place)
    return TwoLineRow(store.place.path_of(note.file), note.name, detail, mark, tone, note.type)
