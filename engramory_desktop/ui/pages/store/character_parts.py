"""What the window shows of a character: its conversations, its audience, and what is wrong with it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from engramory_desktop.audience.characters import troubles
from engramory_desktop.files.paths import shorten
from engramory_desktop.settings.characters import Character
from engramory_desktop.settings.schema import Settings
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.frame.switches import AudienceSwitch, audience_meaning
from engramory_desktop.ui.texts import one_line, tooltip, tr, translated
from engramory_desktop.ui.user_actions.character_actions import edit_character, remove_character, set_audience
from engramory_desktop.ui.widgets.basics import STRETCH, ElidedLabel, banner, button, clear, column, label, row


class CharacterBar(QWidget):
    """Stands under a store's name. It is hidden unless the store is a character's."""

    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self._actions = actions
        self._character: Character | None = None
        self._shown: object = None
        self.audience = AudienceSwitch(lambda audience: self._act(partial(set_audience, audience=audience)))
        self._claims, self._banners = ElidedLabel(role="muted"), column()
        line = row(self.audience, 4, button(tr("Edit…"), partial(self._act, edit_character)))
        line.insertWidget(2, self._claims, 1)
        self.setLayout(column(line, self._banners, spacing=10))
        self.hide()

    def show_character(self, name: str | None, settings: Settings) -> None:
        self._character = character = next((one for one in settings.characters if one.name == name), None)
        self.setVisible(character is not None)
        if character is None:
            return
        self.audience.show_audience(character.audience)
        self.audience.setToolTip(tooltip(audience_meaning(character.audience)))
        if (character, settings.characters) == self._shown:
            return
        self._shown = character, settings.characters
        claims = [
            *(tr("Preset {name}", name=preset) for preset in character.presets),
            *(tr("Profile {name}", name=profile) for profile in character.profiles),
            *map(shorten, character.folders),
        ]
        self._claims.setText(one_line(" · ".join(claims)))
        self._claims.setToolTip(tooltip(*claims))
        clear(self._banners)
        if found := troubles(character, settings.characters):
            is_wrong = character.problem or claims
            self._banners.addWidget(banner("\n".join(map(translated, found)), "over" if is_wrong else "accent"))

    def add_menu_entries(self, menu: QMenu) -> None:
        if self._character:
            menu.addSeparator()
            menu.addAction(tr("Edit or rename the character…"), lambda: self._act(edit_character))
            menu.addAction(tr("Remove the character (keeps its notes)…"), self.remove)

    def remove(self) -> None:
        self._act(remove_character)

    def _act(self, act: Callable[[Actions, Character], None]) -> None:
        if self._character:
            act(self._actions, self._character)


class CharacterPage(QWidget):
    """The page of a character with no store of its own to show: it is broken, or uses another listed store."""

    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self._name, self._where, self.bar = (
            ElidedLabel(role="title"),
            label(role="muted", wrap=True),
            CharacterBar(actions),
        )
        header = row(self._name, STRETCH, button(tr("Remove…"), self.bar.remove))
        self.setLayout(column(header, self._where, self.bar, STRETCH, spacing=12, margins=(22, 18, 22, 18)))

    def show_character(self, character: Character, settings: Settings) -> None:
        self._name.setText(one_line(character.name))
        self._where.setText(shorten(character.store))
        self.bar.show_character(character.name, settings)
