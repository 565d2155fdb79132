"""The user's changes to a store. Each runs in the background, and then shows a receipt that offers Undo."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from engramory_desktop.db.losses import Loss
from engramory_desktop.files.paths import shorten
from engramory_desktop.messages import UserError
from engramory_desktop.service.stores.relocation import Moved
from engramory_desktop.store.model import INSTRUCTIONS, Note, Place
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.texts import one_line, tr, translated
from engramory_desktop.upkeep.draft import Draft

_REMARKS_SHOWN = 3


class Receipt(NamedTuple):
    """What the store page says after the user has changed a store."""

    place: Place
    text: str
    change: int | None  # The change in the history that Undo reverts, if there is one.
    earlier: tuple[int, ...] = ()  # The changes before it that the same action made.
    undo: Callable[[], object] | None = None  # What Undo does instead, if the action changed another store too.


def change_store(actions: Actions, place: Place, job: Callable[[], int | None], text: str) -> None:
    """Run a job that changes a store and returns the id of its change. Then show a receipt that says `text`."""
    actions.in_background(job, tr("Not changed"), lambda change: show_receipt(actions, place, text, change))


def show_receipt(actions: Actions, place: Place, text: str, change: int | None) -> None:
    """Say what was done to a store, with any remarks that the change left."""
    remarks = _take_remarks(actions, place)
    lines = remarks if remarks and change is None else [text, *remarks]
    actions.changed.emit()
    actions.done.emit(Receipt(place, "\n".join(lines), change))


def _take_remarks(actions: Actions, place: Place) -> list[str]:
    """Return the lines that a receipt adds about single files, such as those in which two texts were kept."""
    remarks = [translated(remark) for remark in actions.service.history.take_remarks(place)]
    if (more := len(remarks) - _REMARKS_SHOWN) > 0:
        remarks[_REMARKS_SHOWN:] = [tr("The History tab shows {count:# more file|# more files} to check.", count=more)]
    return remarks


def move_note(actions: Actions, place: Place, note: Note, move: Callable[[Draft, str], object], text: str) -> None:
    upkeep = actions.service.upkeep
    change_store(actions, place, lambda: upkeep.change(place, lambda draft: move(draft, note.file), "move"), text)


def move_to_project(actions: Actions, place: Place, folder: str | None) -> None:
    """Move a whole store to the project in a folder. With None, the user is asked for the folder."""
    if not (project := folder or actions.pick_folder(tr("Choose the project that these notes belong to"))):
        return

    def done(moved: Moved) -> None:
        text = tr("The notes were moved here from {path}.", path=shorten(place.path))
        _go_to_receipt(actions, moved.target, text, moved.change)

    actions.in_background(lambda: actions.service.relocation.move_to_project(place, project), tr("Not moved"), done)


def _go_to_receipt(actions: Actions, place: Place, text: str, change: int | None) -> None:
    """Open the store to which notes have moved, and show the receipt there."""
    actions.changed.emit()
    actions.store_wanted.emit(place.path)
    actions.done.emit(Receipt(place, "\n".join([text, *_take_remarks(actions, place)]), change))


def merge_stores(actions: Actions, sources: Sequence[Place], target: Place) -> None:
    """Move stores into one, and show that one. If a store cannot be moved, those before it can still be undone."""

    def merge() -> None:
        changes, text = [], tr("Only some of the stores were merged into this one.")
        try:
            for source in sources:
                changes.append(actions.service.upkeep.move_store(source, target))
            text = tr("The stores were merged into this one.")
        finally:
            actions.changed.emit()
            if changes:
                text = "\n".join([text, *_take_remarks(actions, target)])
                actions.store_wanted.emit(target.path)
                actions.done.emit(Receipt(target, text, changes[-1], tuple(filter(None, changes[:-1]))))

    actions.in_background(merge, tr("Not merged"))


def undo_loss(actions: Actions, place: Place, loss: Loss) -> None:
    change_store(actions, place, lambda: actions.service.upkeep.undo_loss(place, loss), tr("What was lost is back."))


def undo_all_losses(actions: Actions, places: Sequence[Place]) -> None:
    """Undo every open loss of these stores. One store that fails does not keep the others from coming back."""

    def undo_all() -> None:
        failures = []
        for place in places:
            try:
                change = actions.service.upkeep.undo_open_losses(place)
                if remarks := _take_remarks(actions, place):
                    actions.done.emit(Receipt(place, "\n".join([tr("What was lost is back."), *remarks]), change))
            except UserError as error:
                failures.append(error)
        actions.changed.emit()
        if failures:
            raise failures[0]

    actions.in_background(undo_all, tr("Not everything is back"), lambda _: None)


def dismiss_loss(actions: Actions, loss: Loss) -> None:
    upkeep = actions.service.upkeep
    actions.in_background(lambda: upkeep.dismiss_loss(loss), tr("Not saved"), lambda _: actions.changed.emit())


def revert(actions: Actions, place: Place, change: int, earlier: Sequence[int] = ()) -> None:
    """Take back a change. If it was the move of a store, the window follows the notes back.

    `earlier` are the moves that came before it in a merge of several stores. They are taken back too.
    """
    upkeep, text = actions.service.upkeep, tr("The change was undone.")

    def follow(source: Place | None) -> None:
        if source is None:
            change_store(actions, place, lambda: upkeep.revert(place, change), text)
        else:
            actions.in_background(
                lambda: undo_move(source),
                tr("Not changed"),
                lambda back: _go_to_receipt(actions, back.target, text, back.change),
            )

    def undo_move(source: Place) -> Moved:
        undone = upkeep.revert(source, change)
        for one in reversed(earlier):
            upkeep.revert(source, one)
        return Moved(source, None if earlier else undone)  # Redoing only one of several moves would mislead.

    actions.in_background(lambda: upkeep.moved_from(change), tr("Not changed"), follow)


def restore(actions: Actions, place: Place, before: int, file: str | None) -> None:
    whole = tr("The files were restored.") if place.kind == INSTRUCTIONS else tr("The store was restored.")
    text = tr("{file} was restored.", file=one_line(file)) if file else whole
    change_store(actions, place, lambda: actions.service.upkeep.restore(place, before, file), text)
