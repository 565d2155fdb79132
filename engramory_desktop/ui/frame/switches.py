"""The switches for companion mode and memory access. Both appear at the top of the window and in Settings."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame

from engramory_desktop.settings.schema import Settings
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.texts import tooltip, tr
from engramory_desktop.ui.widgets.basics import Switch, button, row


def audience_names() -> dict[str, str]:
    return {"private": tr("Private"), "social": tr("Social")}


def companion_switch(actions: Actions) -> Switch:
    switch = Switch(tr("Companion mode"))
    switch.clicked.connect(actions.set_companion)
    return switch


def audience_meaning(audience: str) -> str:
    if audience == "social":
        return tr("Other people write to it too. Only conversations that are yours alone get its memory.")
    return tr("Only you write to it. All its conversations get its memory.")


class AudienceSwitch(QFrame):
    """Chooses between private and social. A click calls `choose` with the audience."""

    def __init__(self, choose: Callable[[str], None]) -> None:
        super().__init__()
        self.setObjectName("segments")
        self.setAccessibleName(tr("Memory access"))
        self.choices = {audience: button(name, role="segment") for audience, name in audience_names().items()}
        for audience, choice in self.choices.items():
            # The buttons are not an exclusive group, in which an arrow key would change the mode by accident.
            choice.setCheckable(True)
            choice.clicked.connect(lambda _=False, audience=audience: choose(audience))
        self.setLayout(row(*self.choices.values(), spacing=0, margins=(2, 2, 2, 2)))

    def show_audience(self, audience: str) -> None:
        for name, choice in self.choices.items():
            choice.setChecked(name == audience)


class AccessSwitch(AudienceSwitch):
    """Chooses the audience of the conversations that are no character's. It applies only in companion mode."""

    def __init__(self, actions: Actions) -> None:
        super().__init__(actions.set_audience)

    def show_settings(self, settings: Settings) -> None:
        self.setToolTip(tooltip(tr("Each character has its own switch, on its page.")) if settings.characters else "")
        self.show_audience("social" if settings.social else "private")
