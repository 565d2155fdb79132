"""Carries out suggestions. Each store is changed by the usual path, and a note that loses is retired, never deleted.

A suggestion may span several stores. The note that stays is made sure of first, so that a kill in between leaves a rule
twice and never nowhere. If one store cannot be changed, those before it are taken back.
"""

import os
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from engramory_desktop.db.history import Cause
from engramory_desktop.messages import UserError
from engramory_desktop.service.upkeep import Upkeep
from engramory_desktop.store.creating import new_index
from engramory_desktop.store.model import Place
from engramory_desktop.upkeep.draft import Draft
from engramory_desktop.upkeep.suggestions import edits
from engramory_desktop.upkeep.suggestions.model import NamedNote, Suggestion


class Step(NamedTuple):
    """One change in one store's history."""

    place: Place
    change: int


_Edit = tuple[Place, Callable[[Draft], object]]


def keep_in_global(upkeep: Upkeep, suggestion: Suggestion, position: int, target: Place) -> list[Step]:
    """Put one copy of a rule into the global store, and retire the copies in the projects."""
    kept = suggestion.notes[position]
    if kept.place.real == target.real:
        return keep_one(upkeep, suggestion, position)

    def arrive(draft: Draft) -> None:
        draft.most_open = os.stat(kept.place.path_of(kept.note.file)).st_mode & 0o666
        edits.copy_to_global(upkeep.draft(kept.place), draft, kept)

    _require_unchanged(upkeep, suggestion.notes)
    _begin_index(upkeep, target)
    return _apply(upkeep, [(target, arrive), *_retiring(suggestion.notes)], "move")


def keep_one(upkeep: Upkeep, suggestion: Suggestion, position: int) -> list[Step]:
    """Retire every note but one. If agents were shown any of them, they are shown the one that stays."""
    kept = suggestion.notes[position]
    others = [one for one in suggestion.notes if one is not kept]
    _require_unchanged(upkeep, suggestion.notes)
    keep = partial(
        edits.keep,
        kept=kept,
        retired=[one for one in others if one.place.real == kept.place.real],
        must_show=any(one.note.visible for one in others),
    )
    elsewhere = [one for one in others if one.place.real != kept.place.real]
    return _apply(upkeep, [(kept.place, keep), *_retiring(elsewhere)], "move")


def retire(upkeep: Upkeep, notes: Sequence[NamedNote]) -> list[Step]:
    return _apply(upkeep, _retiring(notes), "move")


def update_line(upkeep: Upkeep, suggestion: Suggestion) -> list[Step]:
    return _apply(upkeep, [(suggestion.notes[0].place, partial(edits.update_line, suggestion=suggestion))], "fix")


def undo(upkeep: Upkeep, steps: Sequence[Step]) -> None:
    """Take the changes back, the last first. So the projects have their copies again before the global one goes."""
    for step in reversed(steps):
        upkeep.revert(step.place, step.change)


def _begin_index(upkeep: Upkeep, place: Place) -> None:
    """Give a new store its empty index in a change of its own, so that Undo does not leave a store without one."""

    def begin(draft: Draft) -> None:
        if draft.read(place.index_name) is None:
            draft.write(place.index_name, new_index(draft.is_chinese(), upkeep.history.settings.companion))

    if place.usable and not os.path.lexists(place.index_path):
        upkeep.history.require_online(place)
        upkeep.change(place, begin, "init")


def _retiring(notes: Sequence[NamedNote]) -> list[_Edit]:
    places = dict.fromkeys(one.place for one in notes)
    return [(place, partial(edits.retire, notes=[one for one in notes if one.place == place])) for place in places]


def _require_unchanged(upkeep: Upkeep, notes: Sequence[NamedNote]) -> None:
    for one in notes:
        edits.require_unchanged(upkeep.draft(one.place), one)


def _apply(upkeep: Upkeep, changes: Sequence[_Edit], why: Cause) -> list[Step]:
    steps: list[Step] = []
    try:
        for place, edit in changes:
            if change := upkeep.change(place, edit, why):
                steps.append(Step(place, change))
    except UserError:
        undo(upkeep, steps)
        raise
    return steps
