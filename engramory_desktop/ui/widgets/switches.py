"""The switches for companion mode and memory access. Both appear at the top of the window and in Settings."""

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


class AccessSwitch(QFrame):
    """Chooses between private and social mode."""

    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self.setObjectName("segments")
        self.setAccessibleName(tr("Memory access"))
        self.choices = {audience: button(name, role="segment") for audience, name in audience_names().items()}
        for audience, choice in self.choices.items():
            # The buttons are not an exclusive group, in which an arrow key would change the mode by accident.
            choice.setCheckable(True)
            choice.clicked.connect(lambda _=False, audience=audience: actions.set_audience(audience))
        self.setLayout(row(*self.choices.values(), spacing=0, margins=(2, 2, 2, 2)))

    def show_settings(self, settings: Settings) -> None:
        self.setEnabled(settings.companion)
        self.setToolTip("" if settings.companion else tooltip(tr("Applies only while companion mode is on.")))
        for audience, choice in self.choices.items():
            choice.setChecked((audience == "social") == settings.social)
