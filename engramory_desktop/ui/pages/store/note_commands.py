"""What can be done to the selected notes: their menu, their keys, and the bar that shows while several are selected."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu, QWidget

from engramory_desktop.service.stores.note_editing import MovedNotes, can_edit
from engramory_desktop.store.contents.retired import is_retired
from engramory_desktop.store.listing import is_archived
from engramory_desktop.store.model import Note, Place, Store
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.dialogs.forget import offer_forgetting
from engramory_desktop.ui.dialogs.message_boxes import question_box
from engramory_desktop.ui.pages.store.note_list import NoteList
from engramory_desktop.ui.system.keys import StandardKey, bind
from engramory_desktop.ui.texts import kind_name, menu_text, one_line, store_name, tr
from engramory_desktop.ui.user_actions import store_actions
from engramory_desktop.ui.widgets.basics import ElidedLabel, button, column, frame, row
from engramory_desktop.upkeep.editing import moves


class NoteCommands(QWidget):
    """The widget itself is the bar."""

    def __init__(self, actions: Actions, notes: NoteList) -> None:
        super().__init__()
        self._actions, self._list = actions, notes
        self.store: Store | None = None
        self.others: Sequence[Store] = ()  # The stores to which notes can be moved.
        self.menu, self._stores_menu = QMenu(self), QMenu(self)
        self.menu.aboutToShow.connect(self._build_menu)
        self._stores_menu.aboutToShow.connect(lambda: self._list_stores(self._stores_menu))
        self._count = ElidedLabel(role="strong")
        self._archive_button = button(tr("Move to the archive"), self.archive)
        self._back_button = button(tr("Bring back"), self.bring_back)
        self._move_button = button(tr("Move to another store"))
        self._move_button.setMenu(self._stores_menu)
        delete = button(tr("Delete"), self.delete, role="danger")
        line = row(self._archive_button, self._back_button, self._move_button, delete, margins=(14, 6, 6, 6))
        line.insertWidget(0, self._count, 1)
        self.setLayout(column(frame("card", line)))
        self.hide()
        notes.selection_changed.connect(self.follow_selection)
        notes.customContextMenuRequested.connect(self._show_menu)
        for act, keys in ((self.edit, ("F2",)), (self.delete, (StandardKey.Delete, "Ctrl+Backspace"))):
            shortcut = bind(notes, act, *keys)
            shortcut.setContext(Qt.ShortcutContext.WidgetShortcut)
            shortcut.setAutoRepeat(False)

    def follow_selection(self) -> None:
        notes = self._changeable()
        self._count.setText(tr("{count} selected", count=len(notes)))
        self._archive_button.setVisible(not all(is_retired(note.file) for note in notes))
        self._back_button.setVisible(any(is_archived(note.file) for note in notes))
        self._move_button.setEnabled(bool(self._targets()))
        self.setVisible(len(notes) > 1)

    def edit(self) -> None:
        from engramory_desktop.ui.dialogs.note_editor import edit_note

        if self.store and len(notes := self._changeable()) == 1:
            edit_note(self._actions, self.store.place, notes[0].file)

    def archive(self) -> None:
        notes = [note for note in self._changeable() if not is_retired(note.file)]
        text = tr("Archived {name}. Agents are not given what you archive.", name=_named(notes))
        self._change(self._actions.service.note_editing.retire, notes, text)

    def bring_back(self) -> None:
        notes = [note for note in self._changeable() if is_archived(note.file)]
        text = tr("{name} is back.", name=_named(notes))
        if len(notes) > 1:
            text = tr("{count} notes are back.", count=len(notes))
        self._change(self._actions.service.note_editing.bring_back, notes, text)

    def delete(self) -> None:
        """Delete the selected notes. It asks first only if history is off, because then there is no Undo."""
        actions, notes = self._actions, self._changeable()
        if not (self.store and notes):
            return
        job = partial(actions.service.note_editing.delete, self.store.place, [note.file for note in notes])
        text = tr("Deleted {file}", file=_named(notes))
        delete = partial(store_actions.change_store, actions, self.store.place, job, text)
        if actions.service.settings_file.current().history_enabled:
            delete()
        else:
            question = tr("Delete {name}? History is off, so this cannot be undone.", name=_named(notes))
            actions.show(question_box(question, tr("Delete"), tr("Cancel"), delete))

    def move_to(self, target: Place) -> None:
        actions, editing, notes = self._actions, self._actions.service.note_editing, self._changeable()
        if not (self.store and notes):
            return
        place, text = self.store.place, tr("{name} is now in {store}.", name=_named(notes), store=store_name(target))
        if len(notes) > 1:
            text = tr("{count} notes are now in {store}.", count=len(notes), store=store_name(target))

        def done(moved: MovedNotes) -> None:
            back = partial(editing.undo_move, place, target, moved)
            undo = partial(store_actions.change_store, actions, place, back, tr("The change was undone."))
            actions.changed.emit()
            actions.done.emit(store_actions.Receipt(place, text, None, undo=undo if moved.left else None))

        actions.in_background(lambda: editing.move(place, [note.file for note in notes], target), tr("Not moved"), done)

    def _changeable(self) -> list[Note]:
        return self._list.selected_notes() if self.store and can_edit(self.store.place) else []

    def _change(self, act: Callable[[Place, list[str]], int | None], notes: list[Note], text: str) -> None:
        if self.store and notes:
            job = partial(act, self.store.place, [note.file for note in notes])
            store_actions.change_store(self._actions, self.store.place, job, text)

    def _targets(self) -> list[Place]:
        here = self.store and self.store.place.real
        return [one.place for one in self.others if one.has_index and one.place.real != here and can_edit(one.place)]

    def _list_stores(self, menu: QMenu) -> None:
        menu.clear()
        for target in self._targets():
            menu.addAction(f"{menu_text(store_name(target))}\t{kind_name(target)}", partial(self.move_to, target))

    def _show_menu(self, position: QPoint) -> None:
        if self._list.selected_notes():
            self.menu.popup(self._list.viewport().mapToGlobal(position))

    def _build_menu(self) -> None:
        menu, actions, notes = self.menu, self._actions, self._list.selected_notes()
        for child in menu.findChildren(QMenu):
            child.deleteLater()
        menu.clear()
        if not (self.store and notes):
            return
        place, only = self.store.place, notes[0] if len(notes) == 1 else None
        if only:
            if can_edit(place):
                menu.addAction(tr("Edit…") + "\tF2", self.edit)
            menu.addAction(tr("Open") + "\tEnter", partial(actions.open_file, self.store, only.file))
            menu.addAction(tr("Preview") + "\tSpace", self._list.preview_wanted.emit)
            menu.addAction(tr("Copy the path"), lambda: QGuiApplication.clipboard().setText(place.path_of(only.file)))
        if not can_edit(place):
            return
        menu.addSeparator()
        if only and only.indexed and not only.visible:
            seen = tr("Agents see {name} again.", name=_named(notes))
            raise_it = partial(store_actions.move_note, actions, place, only, moves.move_above_cut, seen)
            menu.addAction(tr("Move above the cut"), raise_it)
        if any(is_archived(note.file) for note in notes):
            menu.addAction(tr("Bring back"), self.bring_back)
        if not all(is_retired(note.file) for note in notes):
            is_cold = all(is_archived(note.file) for note in notes)
            menu.addAction(tr("Never recall") if is_cold else tr("Move to the archive"), self.archive)
        stores = menu.addMenu(tr("Move to another store"))
        stores.setEnabled(bool(self._targets()))
        self._list_stores(stores)
        menu.addSeparator()
        menu.addAction(tr("Delete"), self.delete)
        if only:
            menu.addAction(tr("Forget for good…"), lambda: offer_forgetting(actions, place, only.file))


def _named(notes: Sequence[Note]) -> str:
    return one_line(notes[0].name) if len(notes) == 1 else tr("{count:# note|# notes}", count=len(notes))
