"""The button that switches *Names only* on and off."""

from PySide6.QtWidgets import QPushButton

from engramory_desktop.ui import theme
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.texts import tooltip, tr
from engramory_desktop.ui.widgets.basics import button


def names_only_button(actions: Actions) -> QPushButton:
    """Make a button that shows the switch's state. Any number of them stay in step."""
    toggle = button(tr("Names only"), icon="hidden", role="flat")
    colours = theme.colours()
    toggle.setStyleSheet(f"QPushButton:checked {{ background: {colours.accent_soft}; color: {colours.accent}; }}")
    toggle.setToolTip(tooltip(tr("Names only"), tr("Hides what notes say, for a shared screen.")))
    toggle.setCheckable(True)
    toggle.setChecked(actions.names_only.is_on)
    toggle.clicked.connect(actions.names_only.set_on)
    actions.names_only.changed.connect(toggle.setChecked)
    return toggle
