"""Decides which character a conversation belongs to.

A character claims conversations by their agent preset, their profile or their folder, in that order of rank. Among
folders, the deepest one that holds the conversation's wins. Two characters with the same claim both lose it: the
conversation then gets no memory, since either choice could give it the wrong one's.
"""

from collections.abc import Sequence
from typing import NamedTuple

from engramory_desktop.files.paths import is_within, resolve, segments
from engramory_desktop.messages import say
from engramory_desktop.settings.characters import Character


class Origin(NamedTuple):
    """Where a conversation began."""

    folder: str | None
    profile: str | None = None
    preset: str | None = None


def character_of(characters: Sequence[Character], origin: Origin) -> Character | None:
    """Return the character that claims a conversation, or None. It is marked as broken if another does too."""
    claimants = (
        [one for one in characters if origin.preset in one.presets]
        or [one for one in characters if origin.profile in one.profiles]
        or _nearest_by_folder(characters, origin.folder)
    )
    if len(claimants) < 2:
        return next(iter(claimants), None)
    first, second, *_ = claimants
    return first._replace(problem=first.problem or say("{other} claims the same conversations", other=second.name))


def _nearest_by_folder(characters: Sequence[Character], folder: str | None) -> list[Character]:
    if folder is None or not any(character.folders for character in characters):
        return []
    real = resolve(folder)
    depths = [_depth_of_claim(character, real) for character in characters]
    return [character for character, depth in zip(characters, depths, strict=True) if depth and depth == max(depths)]


def _depth_of_claim(character: Character, real: str) -> int:
    """Return the depth of the character's deepest folder that holds `real`, or 0 if none does."""
    claimed = (resolve(folder) for folder in character.folders)
    return max((len(segments(folder)) for folder in claimed if is_within(real, folder)), default=0)
