"""The note editor, in which the user corrects a note's description, type and body, or writes a new note."""

from collections.abc import Callable

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QLineEdit, QPlainTextEdit

from engramory_desktop.messages import UserError
from engramory_desktop.service.stores.note_editing import LARGEST_NOTE
from engramory_desktop.store.model import Place
from engramory_desktop.store.note_types import BASIC_TYPES, TYPES
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.dialogs.message_boxes import question_box
from engramory_desktop.ui.texts import group_name, one_line, store_name, tooltip, tr, translated
from engramory_desktop.ui.user_actions.store_actions import show_receipt
from engramory_desktop.ui.widgets.basics import STRETCH, ElidedLabel, button, column, label, row
from engramory_desktop.ui.widgets.inputs import Choice
from engramory_desktop.upkeep.editing.correcting import OpenedNote
from engramory_desktop.upkeep.editing.note_form import NoteForm


def edit_note(actions: Actions, place: Place, file: str, then: Callable[[], object] | None = None) -> None:
    """Open the editor on a note. `then` is called once an edit has been saved."""
    actions.in_background(
        lambda: actions.service.note_editing.open(place, file),
        tr("Not opened"),
        lambda opened: actions.show(NoteEditor(actions, place, opened, lambda _: then and then())),
    )


def add_note(actions: Actions, place: Place, then: Callable[[str], object]) -> None:
    """Open the editor on a new note. `then` is called with its file once it has been saved."""
    actions.show(NoteEditor(actions, place, None, then))


class NoteEditor(QDialog):
    """It stays open until the save has succeeded, so that a failure never costs what the user typed."""

    def __init__(
        self, actions: Actions, place: Place, opened: OpenedNote | None, then: Callable[[str], object]
    ) -> None:
        super().__init__()
        self._actions, self._place, self._opened, self._then = actions, place, opened, then
        self._is_saving = False
        self._start = form = opened.form if opened else NoteForm(type="user" if place.project is None else "project")
        self.description = QLineEdit(maxLength=LARGEST_NOTE, placeholderText=tr("The fact, in one line"))
        self.description.setAccessibleName(tr("Description"))
        self.description.setText(form.description)
        is_companion = actions.service.settings_file.current().companion or place.kind == "character"
        kinds = dict.fromkeys([*(TYPES if is_companion else BASIC_TYPES), form.type])
        self.type = Choice()
        self.type.setAccessibleName(tr("Type"))
        self.type.offer([(group_name(kind), kind) for kind in kinds], form.type)
        self.body = QPlainTextEdit(tabChangesFocus=True)
        self.body.setObjectName("input")
        self.body.setAccessibleName(tr("Body"))
        self.body.setPlaceholderText(tr("The details: why it is so, and how to apply it"))
        self.body.setPlainText(form.body)
        self._problem = label(role="over", wrap=True)
        self._problem.hide()
        self.save = button(tr("Save"), self._save, role="primary")
        self._lay_out()
        for keys in ("Ctrl+S", "Ctrl+Return"):
            QShortcut(QKeySequence(keys), self, self.save.click)
        self.save.setToolTip(tooltip(QKeySequence("Ctrl+S").toString(QKeySequence.SequenceFormat.NativeText)))
        self.save.setDefault(True)
        self.description.textChanged.connect(self._enable_save)
        self._enable_save()
        self.description.setFocus()

    def _lay_out(self) -> None:
        title = tr("Edit the note") if self._opened else tr("New note")
        where = [store_name(self._place), *([one_line(self._opened.note.file)] if self._opened else [])]
        fields = row(spacing=12)
        fields.addLayout(column(label(tr("Description"), "caption"), self.description, spacing=4), 1)
        fields.addLayout(column(label(tr("Type"), "caption"), self.type, spacing=4))
        hint = label(tr("The description goes into the index, which agents load in every conversation."), "muted")
        hint.setWordWrap(True)
        heading = row(label(title, "heading"), ElidedLabel(" / ".join(where), "muted"), STRETCH, spacing=10)
        layout = column(heading, 8, fields, hint, 8, label(tr("Body"), "caption"), spacing=4, margins=(20, 18, 20, 16))
        layout.addWidget(self.body, 1)
        layout.addWidget(self._problem)
        layout.addSpacing(8)
        layout.addLayout(row(STRETCH, button(tr("Cancel"), self.reject), self.save))
        self.setLayout(layout)
        self.setWindowTitle(title)
        self.resize(680, 480)

    def setVisible(self, visible: bool) -> None:
        super().setVisible(visible)
        self.description.setCursorPosition(0)  # Qt selects the whole line, which the first key would then wipe.

    def form(self) -> NoteForm:
        # `toPlainText` would turn every no-break space into a plain one.
        body = self.body.document().toRawText().replace("\u2029", "\n").replace("\u2028", "\n")
        return NoteForm(" ".join(self.description.text().split()), self.type.currentData(), body.rstrip("\n"))

    def reject(self) -> None:
        """Close the editor, after a question if that would drop an edit."""
        if self.form() == self._start:
            super().reject()
        elif not self._is_saving:
            question = tr("Discard what you have typed?")
            self._actions.show(question_box(question, tr("Discard"), tr("Keep editing"), lambda: self.done(0)))

    def _enable_save(self) -> None:
        self.save.setEnabled(not self._is_saving and bool(self._opened or self.description.text().strip()))

    def _set_saving(self, on: bool) -> None:
        self._is_saving = on
        self.description.setReadOnly(on)
        self.body.setReadOnly(on)
        self._enable_save()

    def _save(self) -> None:
        editing, place, opened, form = self._actions.service.note_editing, self._place, self._opened, self.form()
        if form == self._start:
            self.accept()
            return
        self._set_saving(True)
        self._actions.attempt(
            lambda: (opened.note.file, editing.correct(place, opened, form)) if opened else editing.add(place, form),
            self._finish,
        )

    def _finish(self, result: tuple[str, int | None] | UserError) -> None:
        self._set_saving(False)
        if isinstance(result, UserError):
            self._problem.setText(translated(result.message))
            self._problem.show()
            return
        file, change = result
        self.accept()
        show_receipt(self._actions, self._place, tr("{file} is saved.", file=one_line(file)), change)
        self._then(file)
