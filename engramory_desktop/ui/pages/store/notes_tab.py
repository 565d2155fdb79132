"""The Notes tab: a store's gauges, its warnings, its list of notes and their preview."""

from collections.abc import Iterator, Sequence
from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication, QKeySequence, QShortcut
from PySide6.QtWidgets import QFrame, QMenu, QPushButton, QSizePolicy, QSplitter, QWidget

from engramory_desktop.messages import UserError
from engramory_desktop.projects.strays import Stray
from engramory_desktop.store.listing import is_archived
from engramory_desktop.store.model import Note, Place, Store
from engramory_desktop.ui import store_actions
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.dialogs.compaction import CompactionDialog
from engramory_desktop.ui.dialogs.forget import offer_forgetting
from engramory_desktop.ui.fetcher import Fetcher
from engramory_desktop.ui.pages.store.note_list import NoteList
from engramory_desktop.ui.pages.store.preview import Preview
from engramory_desktop.ui.texts import kind_name, menu_text, one_line, store_name, tr, translated
from engramory_desktop.ui.view_state import FoldedGroups
from engramory_desktop.ui.widgets.basics import banner, button, clear, column, frame, label, row
from engramory_desktop.ui.widgets.forms import scrolling
from engramory_desktop.ui.widgets.gauges import gauge_card
from engramory_desktop.ui.widgets.stray_banner import stray_banner
from engramory_desktop.upkeep.compaction.plan import StepName, first_useful_step, why_stuck
from engramory_desktop.upkeep.editing import moves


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
        self.others: Sequence[Store] = ()  # The stores to which a note can be moved.
        self._summarised: object = None
        self._useful_step: StepName | None = "tidy"  # Compacting is taken to help until that has been checked.
        self._step_fetcher = Fetcher[tuple[Place, StepName | None]](self, actions, self._show_useful_step)
        self._stray: Stray | None = None
        self._stray_fetcher = Fetcher[tuple[Place, Stray | None]](self, actions, self._show_stray)
        self._gauges, self._banners = row(spacing=12), column()
        self._nothing = label(role="muted", wrap=True)
        self._nothing.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.notes, self.preview = NoteList(folds), Preview(actions)
        self._split = QSplitter(childrenCollapsible=False, handleWidth=12)
        self._split.setMinimumHeight(130)
        self._split.addWidget(frame("card", column(self.notes, self._nothing, margins=(6, 6, 6, 6))))
        self._split.addWidget(self.preview)
        self._split.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.preview.hide()
        layout = column(self._gauges, self._banners, spacing=12)
        layout.addWidget(self._split, 1)
        self.setLayout(row(scrolling(layout)))
        self.menu = QMenu(self)
        self.menu.aboutToShow.connect(self._build_menu)

        self.notes.open_wanted.connect(self._open)
        self.notes.preview_toggled.connect(lambda: self.set_previewing(self.preview.isHidden()))
        self.notes.current_changed.connect(self._update_preview)
        self.notes.customContextMenuRequested.connect(self._show_menu)
        self.preview.closed.connect(lambda: self.set_previewing(False))
        QShortcut(QKeySequence(Qt.Key.Key_Escape), self, lambda: self.set_previewing(False))

    def show_store(self, store: Store) -> None:
        if self.store and self.store.place.path != store.place.path:
            self.set_previewing(False)
            self._useful_step, self._stray = "tidy", None
        self._stray_fetcher.fetch(lambda: (store.place, self._actions.service.relocation.stray(store)))
        if store.gauge.state not in ("warn", "over"):
            self._useful_step = "tidy"
        elif store != self.store:
            self._step_fetcher.fetch(lambda: (store.place, first_useful_step(store)))
        self.store, place, listed = store, store.place, store.first_names()
        has_names = bool(store.notes or store.archive)
        self.notes.setVisible(has_names)
        self._nothing.setVisible(not has_names)
        self._nothing.setText(
            tr("No notes yet. They appear here as your agents save them.") if store.identity else tr("Unavailable")
        )
        gauge = store.gauge
        summary = place, gauge.state, gauge.size, gauge.cut_line, store.problem, listed.truncated, len(store.past_cap)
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
        clear(self._gauges)
        clear(self._banners)
        for limit in store.place.cap.limits if store.has_index else ():
            self._gauges.addWidget(gauge_card(store, limit), 1)
        for widget in self._warnings(store, truncated):
            self._banners.addWidget(widget)

    def _warnings(self, store: Store, truncated: bool) -> Iterator[QFrame]:
        place = store.place
        if store.problem:
            use = [] if place.usable else [button(tr("Use it anyway"), lambda: self._actions.add_store(place.real))]
            yield banner(translated(store.problem), "warn", *use)
        if store.gauge.state in ("warn", "over"):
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

    def _size_banners(self, store: Store) -> Iterator[QFrame]:
        """Say how full the index is, and offer only a step that would make it smaller."""
        line, count, offer = store.gauge.cut_line, len(store.past_cap), _offer(self._useful_step)
        texts, buttons = list[str](), list[QPushButton]()
        if count:
            texts.append(
                tr("{count:# note lies|# notes lie} past the cap, so agents do not see {count:it|them}.", count=count)
            )
            texts.append(tr("The index is cut at line {line}.", line=line))
            buttons.append(button(tr("Show"), self._reveal_next_past_cap))
        elif line:
            texts.append(tr("Agents do not see its index from line {line} on.", line=line))
        else:
            texts.append(tr("The index is nearing its cap."))
        if offer == "compact":
            buttons.append(button(tr("Compact…"), self.compact, role="primary" if line else ""))
        yield banner("\n".join(texts), "over" if line else "warn", *buttons)
        if offer == "archive-personal":
            archive = button(tr("Archive the coldest…"), self._archive_personal)
            yield banner(translated(why_stuck(can_archive_personal=True)), "accent", archive)
        elif offer == "edit" and not store.problem:
            edit = button(tr("Open the index"), lambda: self._actions.open_file(store, store.place.index_name))
            yield banner(translated(why_stuck(can_archive_personal=False)), "accent", edit)

    def _reveal_next_past_cap(self) -> None:
        if self.store and (notes := self.store.past_cap):
            current = self.notes.current_note()
            self.notes.reveal(notes[(notes.index(current) + 1) % len(notes) if current in notes else 0])
            self.notes.setFocus()

    def _update_preview(self) -> None:
        if self.store and not self.preview.isHidden():
            self.preview.show_note(self.store, self.notes.current_note())

    def compact(self) -> None:
        if self.store:
            self._actions.show(CompactionDialog(self._actions, self.store.place))

    def _archive_personal(self) -> None:
        if self.store:
            self._actions.show(CompactionDialog(self._actions, self.store.place, archive_personal=True))

    def _open(self, note: Note) -> None:
        if self.store:
            self._actions.open_file(self.store, note.file)

    def _show_menu(self, position: QPoint) -> None:
        if self.notes.current_note():
            self.menu.popup(self.notes.viewport().mapToGlobal(position))

    def _build_menu(self) -> None:
        menu, actions, note = self.menu, self._actions, self.notes.current_note()
        for child in menu.findChildren(QMenu):
            child.deleteLater()
        menu.clear()
        if not (self.store and note):
            return
        place, name = self.store.place, one_line(note.name)
        move = partial(store_actions.move_note, actions, place, note)
        menu.addAction(tr("Open") + "\tEnter", lambda: self._open(note))
        menu.addAction(tr("Preview") + "\tSpace", lambda: self.set_previewing(True))
        menu.addAction(tr("Copy the path"), lambda: QGuiApplication.clipboard().setText(place.path_of(note.file)))
        menu.addSeparator()
        if is_archived(note.file):
            menu.addAction(tr("Bring back"), lambda: move(moves.bring_back, tr("{name} is back.", name=name)))
        else:
            if note.indexed and not note.visible:
                seen = tr("Agents see {name} again.", name=name)
                menu.addAction(tr("Move above the cut"), lambda: move(moves.move_above_cut, seen))
            archived = tr("{name} is in the archive.", name=name)
            menu.addAction(tr("Move to the archive"), lambda: move(moves.archive_note, archived))
        targets = [one.place for one in self.others if one.has_index and one.place.real != place.real]
        stores = menu.addMenu(tr("Move to another store"))
        stores.setEnabled(bool(targets))
        for target in targets:
            text = f"{menu_text(store_name(target))}\t{kind_name(target)}"
            stores.addAction(text, partial(store_actions.move_to_store, actions, place, note, target))
        menu.addSeparator()
        menu.addAction(tr("Forget for good…"), lambda: offer_forgetting(actions, place, note.file))
