"""One store: its gauges, what is wrong with it, and its notes."""

from collections.abc import Callable, Iterator

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication, QKeySequence, QShortcut
from PySide6.QtWidgets import QFrame, QMenu, QSplitter, QWidget

from engramory_desktop.files.paths import shorten
from engramory_desktop.store.model import Note, Store
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.gauges import gauge_card
from engramory_desktop.ui.note_list import NoteList
from engramory_desktop.ui.position import Folds
from engramory_desktop.ui.preview import Preview
from engramory_desktop.ui.widgets import (
    STRETCH,
    ElidedLabel,
    banner,
    button,
    clear,
    column,
    frame,
    icon_button,
    label,
    row,
)
from engramory_desktop.ui.words import kind_name, store_name, tooltip, tr, words


class StorePage(QWidget):
    def __init__(self, actions: Actions, folds: Folds) -> None:
        super().__init__()
        self._actions = actions
        self.store: Store | None = None
        self._summarised: object = None
        self._name, self._kind, self._path = ElidedLabel(role="title"), label(role="chip"), ElidedLabel(role="muted")
        self.open_index = button(tr("Open the index"), lambda: self._on_store(actions.open_index), "index")
        self.open_folder = button(tr("Open the folder"), lambda: self._on_store(actions.open_folder), "folder")
        self.menu = QMenu(self)
        self.menu.aboutToShow.connect(self._build_store_menu)
        more = icon_button(tr("More for this store"), "more", role="square")
        more.setMenu(self.menu)
        self._gauges, self._banners = row(spacing=12), column()
        self._count, self._hint = label(role="heading"), ElidedLabel(tr("Enter opens · Space previews"), "muted")
        self._nothing = label(role="muted", wrap=True)
        self._nothing.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.notes, self.preview = NoteList(folds), Preview(actions)
        self._split = QSplitter(childrenCollapsible=False, handleWidth=12)
        self._split.addWidget(frame("card", column(self.notes, self._nothing, margins=(6, 6, 6, 6))))
        self._split.addWidget(self.preview)
        self.preview.hide()

        title = row(self._name, STRETCH, spacing=10)
        title.insertWidget(1, self._kind, 0, Qt.AlignmentFlag.AlignVCenter)
        header = row(self.open_index, self.open_folder, more)
        header.insertLayout(0, column(title, self._path, spacing=3), 1)
        heading = row(self._count, STRETCH, self._hint, margins=(2, 2, 2, 0))
        layout = column(header, self._gauges, self._banners, heading, spacing=12, margins=(22, 18, 22, 18))
        layout.addWidget(self._split, 1)
        self.setLayout(layout)

        self.notes.open_wanted.connect(self._open)
        self.notes.preview_toggled.connect(lambda: self.set_previewing(self.preview.isHidden()))
        self.notes.current_changed.connect(self._update_preview)
        self.notes.customContextMenuRequested.connect(self._show_note_menu)
        self.preview.closed.connect(lambda: self.set_previewing(False))
        QShortcut(QKeySequence(Qt.Key.Key_Escape), self, lambda: self.set_previewing(False))
        for keys, target in (("Ctrl+I", self.open_index), ("Ctrl+E", self.open_folder)):
            target.setShortcut(QKeySequence(keys))
            target.setToolTip(target.shortcut().toString(QKeySequence.SequenceFormat.NativeText))

    def show_store(self, store: Store) -> None:
        if store is self.store:
            return
        if self.store and self.store.place.path != store.place.path:
            self.set_previewing(False)
        self.store, place, listed = store, store.place, store.first_names()
        self._name.setText(store_name(place))
        self._kind.setText(kind_name(place))
        self._path.setText(shorten(place.path))
        self._path.setToolTip(tooltip(place.path))
        self.open_index.setEnabled(store.has_index)
        self.open_folder.setEnabled(store.has_index)
        count = len(store.notes)
        self._count.setText(tr("1 note") if count == 1 else tr("{count} notes", count=f"{count:,}"))
        has_names = bool(store.notes or store.archive)
        for widget in (self.notes, self._hint):
            widget.setVisible(has_names)
        self._nothing.setVisible(not has_names)
        self._nothing.setText(
            tr("No notes yet. They appear here as your agents save them.") if store.identity else tr("Unavailable")
        )
        summary = place, store.gauge[:3], store.problem, listed.truncated, len(store.past_cap)
        if summary != self._summarised:
            self._summarised = summary
            self._show_summary(store, listed.truncated)
        self.notes.show_store(listed)
        self._update_preview()

    def set_previewing(self, on: bool) -> None:
        if self.preview.isAncestorOf(self.focusWidget()) and not on:
            self.notes.setFocus()
        self.preview.setVisible(on)
        if on:
            self._split.setSizes([1_000, 1_000])
            self._update_preview()
        else:
            self.preview.forget()

    def _show_summary(self, store: Store, truncated: bool) -> None:
        clear(self._gauges)
        clear(self._banners)
        for limit in store.place.cap.limits if store.has_index else ():
            self._gauges.addWidget(gauge_card(store, limit), 1)
        for widget in self._warnings(store, truncated):
            self._banners.addWidget(widget)

    def _warnings(self, store: Store, truncated: bool) -> Iterator[QFrame]:
        place, line, count = store.place, store.gauge.cut_line, len(store.past_cap)
        if store.problem:
            use = [] if place.usable else [button(tr("Use it anyway"), lambda: self._actions.add_store(place.real))]
            yield banner(words(store.problem), "warn", *use)
        if count:
            text = tr("{count} notes lie past the cap, so agents do not see them.", count=count)
            if count == 1:
                text = tr("1 note lies past the cap, so agents do not see it.")
            cut = tr("The index is cut at line {line}.", line=line)
            yield banner(f"{text} {cut}", "over", button(tr("Show"), self._reveal_next_past_cap))
        elif line:
            yield banner(tr("Agents do not see its index from line {line} on.", line=line), "over")
        if place.stranded:
            yield banner(tr("Stranded: its project was moved or deleted, so Claude Code no longer loads it."), "warn")
        if truncated:
            yield banner(tr("This store holds more than can be listed, so some notes are not shown."), "warn")
        if place.hidden:
            show = button(tr("Stop hiding"), lambda: self._actions.set_hidden(place, False))
            yield banner(tr("Hidden: left out of the tray and of notifications, but still guarded."), "accent", show)

    def _reveal_next_past_cap(self) -> None:
        if self.store and (notes := self.store.past_cap):
            current = self.notes.current_note()
            self.notes.reveal(notes[(notes.index(current) + 1) % len(notes) if current in notes else 0])
            self.notes.setFocus()

    def _update_preview(self) -> None:
        if self.store and not self.preview.isHidden():
            self.preview.show_note(self.store, self.notes.current_note())

    def _open(self, note: Note) -> None:
        self._on_store(lambda store: self._actions.open_file(store, note.file))

    def _on_store(self, act: Callable[[Store], None]) -> None:
        if self.store:
            act(self.store)

    def _build_store_menu(self) -> None:
        self.menu.clear()
        if self.store is None:
            return
        place, actions = self.store.place, self._actions
        self.menu.addAction(tr("Copy the path"), lambda: QGuiApplication.clipboard().setText(place.path))
        hide = tr("Stop hiding") if place.hidden else tr("Hide this store")
        self.menu.addAction(hide, lambda: actions.set_hidden(place, not place.hidden))
        if place.kind == "folder":
            remove = tr("Remove from the list (keeps the files)")
            self.menu.addAction(remove, lambda: actions.set_member("stores", place.path, False))

    def _show_note_menu(self, position: QPoint) -> None:
        if self.store and (note := self.notes.current_note()):
            path = self.store.place.path_of(note.file)
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.addAction(tr("Open"), lambda: self._open(note))
            menu.addAction(tr("Preview"), lambda: self.set_previewing(True))
            menu.addAction(tr("Copy the path"), lambda: QGuiApplication.clipboard().setText(path))
            menu.popup(self.notes.viewport().mapToGlobal(position))
