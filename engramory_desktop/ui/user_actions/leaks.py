"""Tells the user that Private mode gave memory to a guest's or a bridge's conversation, and offers Social mode."""

from functools import partial

from PySide6.QtWidgets import QFrame

from engramory_desktop.db.leaks import Leak
from engramory_desktop.service.audiences import describe_leak
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.texts import tr
from engramory_desktop.ui.widgets.basics import banner, button


def leak_banner(actions: Actions, leak: Leak) -> QFrame:
    """Make the banner that stays above every page until the user has answered."""
    if leak.character:
        text = tr("{what}. In Social mode, only your own conversations get it.", what=describe_leak(leak))
    else:
        text = tr(
            "{what}. In Social mode, only your own conversations get it. Switching also turns on companion mode.",
            what=describe_leak(leak),
        )
    switch = button(tr("Switch to Social"), partial(switch_to_social, actions, leak), role="primary")
    keep = partial(actions.write, partial(actions.service.audiences.keep_private, leak))
    return banner(text, "over", switch, button(tr("Keep Private"), keep))


def switch_to_social(actions: Actions, leak: Leak) -> None:
    """Close the memory to guests at once. Then, if it matters, ask which agents only the user types in."""
    actions.write(partial(actions.service.audiences.switch_to_social, leak))
    settings = actions.service.settings_file.current()
    # Only a character that claims folders can have conversations in agents other than dsh.
    if settings.social or any(one.social and one.folders for one in settings.characters):
        actions.choose_owner_hosts()
