"""The banner that brings back several stores at once, such as after an agent's whole folder was deleted."""

from collections.abc import Sequence

from PySide6.QtWidgets import QFrame

from engramory_desktop.store.model import Place
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.texts import store_name, tr
from engramory_desktop.ui.user_actions.store_actions import undo_all_losses
from engramory_desktop.ui.widgets.basics import banner, button

_MOST_NAMES = 5


def losses_banner(actions: Actions, places: Sequence[Place]) -> QFrame:
    """Name the stores that have an open loss alert, and offer to undo all those losses."""
    names = [store_name(place) for place in places[:_MOST_NAMES]]
    if len(places) > _MOST_NAMES:
        names.append("…")
    text = tr("{count:# store|# stores} lost memory: {names}", count=len(places), names=", ".join(names))
    undo = button(tr("Bring them all back"), lambda: undo_all_losses(actions, places), role="primary")
    return banner(text, "over", undo)
