"""Decides which character a conversation belongs to.

A character claims conversations by their agent preset, their profile or their folder, in that order of rank. Among
folders, the deepest one that holds the conversation's wins. Two characters with the same claim both lose it: the
conversation then gets no memory, since either choice could give it the wrong one's.
"""

from collections.abc import Sequence
from typing import NamedTuple

from engramory_desktop.files.paths import is_within, resolve, segments, shorten
from engramory_desktop.messages import Message, say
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


def clashes(character: Character, others: Sequence[Character]) -> list[Message]:
    """Describe each claim that a character shares with another. A folder within another's folder is no clash."""
    found = []
    for other in others:
        folders = {resolve(folder) for folder in other.folders}
        shared = [
            *(say("the preset {name}", name=name) for name in character.presets if name in other.presets),
            *(say("the profile {name}", name=name) for name in character.profiles if name in other.profiles),
            *(say("the folder {path}", path=shorten(one)) for one in character.folders if resolve(one) in folders),
        ]
        found += [
            say(
                "{other} also claims {claim}. While both do, those conversations get no memory.",
                other=other.name,
                claim=one,
            )
            for one in shared
        ]
    return found


def troubles(character: Character, characters: Sequence[Character]) -> list[Message]:
    """Say why a character's memory reaches fewer conversations than its owner may think, or none."""
    if character.problem:
        return [
            say(
                "The character {name} gets no memory, because {problem}.",
                name=character.name,
                problem=character.problem,
            )
        ]
    if not (character.presets or character.profiles or character.folders):
        return [say("No conversation is this character's yet. Give it a profile, a preset or a folder.")]
    return clashes(character, [other for other in characters if other.name != character.name])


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
