"""The dialog that adds or edits a character. It checks every change at once, so a clash is explained before saving."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QLocale, Signal
from PySide6.QtWidgets import QCheckBox, QDialog, QFrame, QGridLayout, QLineEdit, QWidget

from engramory_desktop.files.paths import shorten
from engramory_desktop.messages import UserError
from engramory_desktop.service.characters import Claimable
from engramory_desktop.settings.characters import Character
from engramory_desktop.store.model import Place
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.frame.switches import AudienceSwitch, audience_meaning
from engramory_desktop.ui.texts import menu_text, tooltip, tr, translated
from engramory_desktop.ui.widgets.basics import STRETCH, ElidedLabel, banner, button, clear, column, frame, label, row
from engramory_desktop.ui.widgets.forms import form_line, scrolling


class CharacterDialog(QDialog):
    """`old` is the character to edit, or None to add one. `places` are the stores that are listed."""

    def __init__(self, actions: Actions, old: Character | None, claimable: Claimable, places: Sequence[Place]) -> None:
        super().__init__()
        self._actions, self._characters, self._places = actions, actions.service.characters, places
        self._old = start = old or Character("", "")
        self._former = old.name if old else None
        self._audience, self._chosen_store = start.audience, start.store
        self.name = QLineEdit(start.name, maxLength=200)
        self.name.setFixedWidth(260)
        self.audience = AudienceSwitch(self._choose_audience)
        self.profiles = _Ticks(tr("dsh profiles"), claimable.profiles, start.profiles, columns=3)
        self.presets = _Ticks(tr("dsh agent presets"), claimable.presets, start.presets, columns=3)
        self.folders = _Ticks(tr("Folders, in any agent"), (), start.folders, columns=1)
        self._meaning, self._store = label(role="muted", wrap=True), ElidedLabel(role="muted")
        self._messages = column()
        self.save = button(tr("Save") if old else tr("Add"), self._save, role="primary")
        title = tr("Edit the character") if old else tr("Add a character")
        who = _card(
            form_line(tr("Name"), "", self.name),
            form_line(tr("Memory access"), "", self.audience, self._meaning),
            form_line(tr("Its store"), "", button(tr("Choose a folder…"), self._pick_store), self._store),
        )
        ticks = self.profiles, self.presets, self.folders
        claims = column(*ticks, row(button(tr("Add a folder…"), self._pick_folder), STRETCH), spacing=10)
        claims.setContentsMargins(16, 12, 14, 12)
        how = tr(
            "Conversations with any of these use its memory alone. A preset outranks a profile, and a profile a folder."
        )
        heading = column(label(tr("Its conversations"), "strong"), label(how, "muted", wrap=True), spacing=3)
        layout = column(label(title, "heading"), spacing=12, margins=(20, 18, 20, 16))
        layout.addWidget(scrolling(column(who, 4, heading, frame("card", claims), STRETCH)), 1)
        layout.addLayout(self._messages)
        layout.addLayout(row(STRETCH, button(tr("Cancel"), self.reject), self.save))
        self.setLayout(layout)
        self.setWindowTitle(title)
        self.resize(600, min(690, self.screen().availableGeometry().height() - 60))
        self.save.setDefault(True)
        self.name.textChanged.connect(self._check)
        for group in ticks:
            group.changed.connect(self._check)
        self._check()
        self.name.setFocus()

    def _character(self) -> Character:
        name = " ".join(self.name.text().split())
        store = self._chosen_store or self._characters.store_for(name)
        index_name = self._old.index_name if store == self._old.store else None
        claims = self.folders.ticked(), self.profiles.ticked(), self.presets.ticked()
        return Character(name, store, self._audience, *claims, index_name)

    def _check(self) -> None:
        character = self._character()
        self.audience.show_audience(character.audience)
        self._meaning.setText(audience_meaning(character.audience))
        has_store = character.name or self._chosen_store
        self._store.setText(shorten(character.store) if has_store else tr("A new folder, named after the character"))
        obstacles = self._characters.obstacles(character, self._former, self._places)
        self.save.setEnabled(not obstacles)
        clear(self._messages)
        if not character.name:
            return
        remarks = [*self._characters.remarks(character, self._former, self._places)]
        if obstacles or remarks:
            text = "\n".join(translated(message) for message in (obstacles or remarks)[:3])
            self._messages.addWidget(banner(text, "over" if obstacles else "accent"))

    def _choose_audience(self, audience: str) -> None:
        self._audience = audience
        self._check()

    def _pick_store(self) -> None:
        if folder := self._actions.pick_folder(tr("Choose the folder for this character's notes")):
            self._chosen_store = folder
            self._check()

    def _pick_folder(self) -> None:
        if folder := self._actions.pick_folder(tr("Choose a folder in which you talk with this character")):
            self.folders.add(folder, is_ticked=True)

    def _save(self) -> None:
        actions, character = self._actions, self._character()
        chinese = actions.service.language(QLocale.system().name()) == "zh"

        def done(result: Place | UserError) -> None:
            if isinstance(result, UserError):  # The dialog stays open, so nothing has to be entered again.
                self._check()
                actions.report(tr("Not saved"), result)
                return
            self.accept()
            actions.changed.emit()
            actions.store_wanted.emit(result.path)
            if character.social and character.folders and not (self._old.social and self._old.folders):
                actions.choose_owner_hosts()

        self.save.setEnabled(False)
        actions.attempt(partial(self._characters.save, character, self._former, self._places, chinese=chinese), done)


class _Ticks(QWidget):
    """A titled grid of check boxes, one for each profile, preset or folder."""

    changed = Signal()

    def __init__(self, title: str, offered: Sequence[str], ticked: Sequence[str], columns: int) -> None:
        super().__init__()
        self.boxes: dict[str, QCheckBox] = {}
        self._grid, self._columns, self._none = QGridLayout(), columns, label(tr("None yet"), "muted")
        for at in range(columns):
            self._grid.setColumnStretch(at, 1)
        self.setLayout(column(row(label(title), STRETCH, self._none), self._grid, spacing=4))
        for value in dict.fromkeys([*ticked, *offered]):
            self.add(value, is_ticked=value in ticked)

    def add(self, value: str, *, is_ticked: bool) -> None:
        if value not in self.boxes:
            box = QCheckBox(menu_text(shorten(value), 56 // self._columns))
            box.setToolTip(tooltip(value))
            box.toggled.connect(lambda _: self.changed.emit())
            self._grid.addWidget(box, *divmod(len(self.boxes), self._columns))
            self.boxes[value] = box
        self.boxes[value].setChecked(is_ticked)
        self._none.hide()

    def ticked(self) -> tuple[str, ...]:
        return tuple(value for value, box in self.boxes.items() if box.isChecked())


def _card(first: QWidget, *others: QWidget) -> QFrame:
    return frame("card", column(first, *(part for line in others for part in (frame("rule"), line)), spacing=0))
