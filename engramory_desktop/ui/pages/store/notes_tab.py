"""The Notes tab: a store's warnings, its list of notes and the reading pane."""

from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QApplication, QFrame, QPushButton, QSizePolicy, QSplitter, QWidget
from shiboken6 import isValid

from engramory_desktop.messages import UserError
from engramory_desktop.projects.strays import Stray
from engramory_desktop.service.stores.note_editing import can_edit
from engramory_desktop.store.cuts import describe_cut
from engramory_desktop.store.model import Note, Place, Store
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.dialogs.compaction import CompactionDialog
from engramory_desktop.ui.fetcher import Fetcher
from engramory_desktop.ui.pages.store.note_commands import NoteCommands
from engramory_desktop.ui.pages.store.note_list import NoteList
from engramory_desktop.ui.pages.store.note_toolbar import NoteToolbar
from engramory_desktop.ui.pages.store.preview import Preview
from engramory_desktop.ui.system.keys import StandardKey, bind
from engramory_desktop.ui.texts import tr, translated
from engramory_desktop.ui.view_state import FoldedGroups
from engramory_desktop.ui.widgets.basics import banner, button, clear, column, frame, label, row, slim
from engramory_desktop.ui.widgets.forms import scrolling
from engramory_desktop.ui.widgets.stray_banner import stray_banner
from engramory_desktop.upkeep.compaction.plan import StepName, first_useful_step, why_stuck


def _offer(step: StepName | None) -> str:
    """Return what the banner offers when this is the mildest step that would make the index smaller."""
    if step is None:
        return "edit"
    return step if step == "archive-personal" else "compact"


class NotesTab(QWidget):
    def __init__(self, actions: Actions, folds: FoldedGroups) -> None:
        super().__init__()
        self._actions = actions
        self.store: Store | None = None
        self._awaited: str | None = None  # The file of a new note that is not listed yet.
        self._opening = QTimer(self, singleShot=True)
        self._summarised: object = None
        self._useful_step: StepName | None = "tidy"  # Compacting is taken to help until that has been checked.
        self._step_fetcher = Fetcher[tuple[Place, StepName | None]](self, actions, self._show_useful_step)
        self._stray: Stray | None = None
        self._stray_fetcher = Fetcher[tuple[Place, Stray | None]](self, actions, self._show_stray)
        self._banners = column()
        self.toolbar, self.toolbar_place = NoteToolbar(actions), row()  # The page decides where the toolbar stands.
        self._nothing = label(role="muted", wrap=True)
        self._nothing.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._recalls = True
        self.notes, self.preview = NoteList(folds), Preview(actions)
        self.commands = NoteCommands(actions, self.notes)
        self.menu = self.commands.menu
        self._split = QSplitter(childrenCollapsible=False, handleWidth=12)
        self._split.setMinimumHeight(100)
        self._split.addWidget(frame("card", column(self.notes, self._nothing, margins=(6, 3, 4, 3))))
        self._split.addWidget(self.preview)
        self._split.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.preview.hide()
        layout = column(self._banners, self.toolbar_place)
        layout.addWidget(self._split, 1)
        layout.addWidget(self.commands)
        self.setLayout(row(scrolling(layout)))

        self.notes.open_wanted.connect(self._open)
        self.notes.preview_toggled.connect(lambda: self.set_previewing(self.preview.isHidden()))
        self.notes.preview_wanted.connect(lambda: self.set_previewing(True))
        self.notes.current_changed.connect(self._update_preview)
        self.notes.clicked.connect(self._on_click)
        self.notes.typed.connect(self._type_into_filter)
        self._opening.timeout.connect(self._open_pane_for_click)
        self.preview.closed.connect(lambda: self.set_previewing(False))
        self.preview.link_followed.connect(self.reveal)
        self.toolbar.changed.connect(self._show_notes)
        self.toolbar.add.clicked.connect(self._add)
        self.toolbar.filter.returnPressed.connect(self._go_to_list)
        actions.names_only.changed.connect(self._follow_names_only)
        bind(self.toolbar.filter, self._go_to_list, "Down").setContext(Qt.ShortcutContext.WidgetShortcut)
        bind(self, self._back, "Esc")
        bind(self, self._add, StandardKey.New)

    def set_recalling(self, is_on: bool) -> None:
        """Follow the setting that lets connected agents recall the notes past the cap."""
        if is_on != self._recalls:
            self._recalls, self._summarised = is_on, None
            if self.store:
                self.show_store(self.store)

    def show_store(self, store: Store) -> None:
        if self.store and self.store.place.path != store.place.path:
            self.set_previewing(False)
            self._useful_step, self._stray, self._awaited = "tidy", None, None
            self.toolbar.filter.clear()
        self._stray_fetcher.fetch(lambda: (store.place, self._actions.service.relocation.stray(store)))
        if store.gauge.state not in ("warn", "over") or store.place.own_format:
            self._useful_step = "tidy"
        elif store != self.store:
            self._step_fetcher.fetch(lambda: (store.place, first_useful_step(store)))
        self.store, place, listed = store, store.place, store.first_names()
        gauge = store.gauge
        summary = place, gauge.state, gauge.size, gauge.cut_line, store.problem, listed.truncated, len(store.past_cap)
        if (summary, store.loaded) != self._summarised:
            self._summarised = summary, store.loaded
            self._show_summary(store, listed.truncated)
        self.commands.store = store
        self.toolbar.add.setEnabled(store.has_index and can_edit(place))
        self._show_notes()

    def reveal(self, note: Note) -> None:
        """Select a note, and clear the filter if that hides it."""
        if not self.toolbar.view().shows(note):
            self.toolbar.filter.clear()
        self.notes.reveal(note)

    def _show_notes(self) -> None:
        if (store := self.store) is None:
            return
        self.notes.show_store(store.first_names(), self.toolbar.view())
        has_rows = self.notes.model().rowCount() > 0
        self.notes.setVisible(has_rows)
        self._nothing.setVisible(not has_rows)
        if self.toolbar.filter.text():
            self._nothing.setText(tr("No note matches."))
        elif store.identity:
            self._nothing.setText(tr("No notes yet. They appear here as your agents save them."))
        else:
            self._nothing.setText(tr("Unavailable"))
        if self._awaited and (added := next((note for note in store.notes if note.file == self._awaited), None)):
            self._awaited = None
            self.reveal(added)
        self._update_preview()

    def set_previewing(self, on: bool) -> None:
        self._opening.stop()
        if self.preview.isAncestorOf(self.focusWidget()) and not on:
            self.notes.setFocus()
        self.preview.setVisible(on)
        if on:
            self._split.setSizes([1_000, 1_000])
            self._update_preview()
        else:
            self.preview.forget()

    def _show_useful_step(self, result: tuple[Place, StepName | None] | UserError) -> None:
        if isinstance(result, UserError) or not self.store or self.store.gauge.state not in ("warn", "over"):
            return
        place, step = result
        if place == self.store.place and _offer(step) != _offer(self._useful_step):
            self._useful_step = step
            self._show_summary(self.store, self.store.first_names().truncated)

    def _show_stray(self, result: tuple[Place, Stray | None] | UserError) -> None:
        if isinstance(result, UserError) or not self.store or result[0] != self.store.place:
            return
        # A shared folder still works, and no button mends it, so only the Health tab reports that.
        stray = result[1] if result[1] and result[1].code != "shared-folder" else None
        if stray != self._stray:
            self._stray = stray
            self._show_summary(self.store, self.store.first_names().truncated)

    def _show_summary(self, store: Store, truncated: bool) -> None:
        clear(self._banners)
        for widget in self._warnings(store, truncated):
            self._banners.addWidget(slim(widget))

    def _warnings(self, store: Store, truncated: bool) -> Iterator[QFrame]:
        place = store.place
        if store.problem:
            use = [] if place.usable else [button(tr("Use it anyway"), lambda: self._actions.add_store(place.real))]
            yield banner(translated(store.problem), "warn", *use)
        if place.own_format:
            yield from self._own_format_banners(store, place.own_format.agent)
        elif store.gauge.state in ("warn", "over"):
            yield from self._size_banners(store)
        if self._stray:
            yield stray_banner(self._actions, place, self._stray)
        if truncated:
            yield banner(tr("This store holds more than can be listed, so some notes are not shown."), "warn")
        if place.hidden:
            show = button(tr("Stop hiding"), lambda: self._actions.set_hidden(place, False))
            yield banner(
                tr("This store is hidden from the tray and from notifications, but it is still guarded."),
                "accent",
                show,
            )

    def _own_format_banners(self, store: Store, agent: str) -> Iterator[QFrame]:
        """Say what each file's size costs. The app cannot compact these files, so it only offers to show them."""
        for loaded in store.loaded:
            if cut := describe_cut(loaded, agent):
                yield banner(translated(cut), "over", button(tr("Show"), partial(self._read_file, loaded.file)))
            elif loaded.gauge.state == "warn":
                yield banner(tr("{file} is nearing its cap.", file=loaded.file), "warn")

    def _read_file(self, file: str) -> None:
        if self.store and (note := next((note for note in self.store.notes if note.file == file), None)):
            self.reveal(note)
            self.set_previewing(True)

    def _size_banners(self, store: Store) -> Iterator[QFrame]:
        """Say how full the index is, and offer only a step that would make it smaller."""
        line, count, offer = store.gauge.cut_line, len(store.past_cap), _offer(self._useful_step)
        buttons = list[QPushButton]()
        if count:
            text = _about_past_cap(count, line, self._recalls)
            buttons.append(button(tr("Show"), self._reveal_next_past_cap))
        elif line:
            text = tr("Agents do not see its index from line {line} on.", line=line)
        else:
            text = tr("The index is nearing its cap.")
        if offer == "compact":
            buttons.append(button(tr("Compact…"), self.compact, role="primary" if line else ""))
        yield banner(text, "over" if line else "warn", *buttons)
        if offer == "archive-personal":
            archive = button(tr("Archive old notes…"), self._archive_personal)
            yield banner(translated(why_stuck(can_archive_personal=True)), "accent", archive)
        elif offer == "edit" and not store.problem:
            edit = button(tr("Open the index"), lambda: self._actions.open_file(store, store.place.index_name))
            yield banner(translated(why_stuck(can_archive_personal=False)), "accent", edit)

    def _reveal_next_past_cap(self) -> None:
        if self.store and (notes := self.store.past_cap):
            current = self.notes.current_note()
            self.reveal(notes[(notes.index(current) + 1) % len(notes) if current in notes else 0])
            self.notes.setFocus()

    def _update_preview(self) -> None:
        if self.store and not self.preview.isHidden():
            self.preview.show_note(self.store, self.notes.current_note())

    def compact(self) -> None:
        if self.store and can_edit(self.store.place):
            self._actions.show(CompactionDialog(self._actions, self.store.place))

    def _archive_personal(self) -> None:
        if self.store:
            self._actions.show(CompactionDialog(self._actions, self.store.place, archive_personal=True))

    def _open(self, note: Note) -> None:
        self._opening.stop()
        if self.store:
            self._actions.open_file(self.store, note.file)

    def _add(self) -> None:
        from engramory_desktop.ui.dialogs.note_editor import add_note

        if self.store and self.toolbar.add.isEnabled():
            add_note(self._actions, self.store.place, self._await_note)

    def _await_note(self, file: str) -> None:
        """Select a new note as soon as a scan has found it."""
        self._awaited = file
        if isValid(self):
            self._show_notes()

    def _follow_names_only(self, on: bool) -> None:
        if on:
            self.set_previewing(False)

    def _type_into_filter(self, letters: str) -> None:
        self.toolbar.filter.setFocus()
        self.toolbar.filter.deselect()
        self.toolbar.filter.insert(letters)

    def _go_to_list(self) -> None:
        if not self.notes.selected_notes():
            self.notes.reveal_first()
        self.notes.setFocus()

    def _on_click(self) -> None:
        """Open the pane. If it would open under the pointer, first wait for the second half of a double click."""
        is_under_pointer = self.notes.mapFromGlobal(QCursor.pos()).x() > self.notes.width() * 0.4
        if self.preview.isHidden():
            self._opening.start(QApplication.doubleClickInterval() if is_under_pointer else 0)

    def _open_pane_for_click(self) -> None:
        if len(self.notes.selected_notes()) == 1 and not self._actions.names_only.is_on:
            self.set_previewing(True)

    def _back(self) -> None:
        """Handle Esc: close the pane if it is open, and otherwise clear the filter."""
        if self.preview.isHidden():
            self.toolbar.filter.clear()
            self.notes.setFocus()
        self.set_previewing(False)


def _about_past_cap(count: int, line: int | None, is_recalled: bool) -> str:
    if is_recalled:
        return tr(
            "{count:# note lies|# notes lie} past the cap (line {line}). "
            "Connected agents get {count:it|them} only when your message matches.",
            count=count,
            line=line,
        )
    return tr(
        "{count:# note lies|# notes lie} past the cap (line {line}), so agents do not see {count:it|them}.",
        count=count,
        line=line,
    )
