"""What the user can do to a character, from the window and the tray."""

from functools import partial

from engramory_desktop.files.paths import shorten
from engramory_desktop.service.characters import Claimable
from engramory_desktop.settings.characters import Character
from engramory_desktop.store.model import Place
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.dialogs.character import CharacterDialog
from engramory_desktop.ui.dialogs.message_boxes import question_box
from engramory_desktop.ui.texts import one_line, tr


def edit_character(actions: Actions, character: Character | None) -> None:
    """Open the dialog for a character, or with None for a new one."""
    service = actions.service

    def look() -> tuple[Claimable, tuple[Place, ...]]:
        return service.characters.claimable(), service.catalog.find(service.settings_file.current()).places

    actions.in_background(
        look, tr("Not opened"), lambda found: actions.show(CharacterDialog(actions, character, *found))
    )


def set_audience(actions: Actions, character: Character, audience: str) -> None:
    """Switch a character's audience. Leaving social mode opens its memory to guests, so that asks first."""
    change = partial(actions.service.settings_file.update_character, character.name, {"audience": audience})
    if character.social and audience != "social":
        question = tr(
            "Make {name} private?\n\nEveryone who writes to this character gets its memory again, guests too.",
            name=one_line(character.name),
        )
        actions.changed.emit()  # Puts the switch back while the question is open.
        actions.show(question_box(question, tr("Leave social mode"), tr("Stay social"), lambda: actions.write(change)))
        return
    actions.write(change)
    if audience == "social" and not character.social and character.folders:
        actions.choose_owner_hosts()  # A folder also claims the conversations of agents that name no speaker.


def remove_character(actions: Actions, character: Character) -> None:
    """Ask, and then take a character out of the settings. Its notes stay."""
    question = tr(
        "Remove {name}?\n\nIts notes stay in {path}. "
        "Its conversations become ordinary ones, and get your usual memory.",
        name=one_line(character.name),
        path=shorten(character.store),
    )
    if character.social:
        question += "\n\n" + tr(
            "Its guests may then get your usual memory too, unless you switch to Social at the top."
        )
    remove = partial(actions.service.settings_file.remove_character, character.name)
    actions.show(question_box(question, tr("Remove"), tr("Cancel"), lambda: actions.write(remove)))
