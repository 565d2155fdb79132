"""What the commands say of instruction files, and how `history` and `restore` tell them from a store."""

import contextlib
import os
from collections.abc import Sequence

import typer

from engramory_desktop.cli.report import printable
from engramory_desktop.db.losses import Loss
from engramory_desktop.files.paths import for_shell, is_within, shorten
from engramory_desktop.messages import UserError, fill
from engramory_desktop.service.facade import Service
from engramory_desktop.service.history.losses import describe
from engramory_desktop.service.instructions import NamedInstructions
from engramory_desktop.store.model import Place, Store


def instructions_meant(service: Service, argument: str, change: int | None) -> NamedInstructions | None:
    """Return the instruction files that a STORE argument means, or None if it means a store.

    A folder means its instruction files if it has no memory, or if `change` is one of theirs.
    """
    named = service.instructions.named(argument)
    if named is None or named.file:
        return named
    if change and 0 < change < 2**62:
        nearest = service.history.changes(named.place, last=change, limit=1)
        if nearest and nearest[0].id == change:
            return named
    return None if service.has_memory(argument) else named


def instructions_json(service: Service, scan: Store) -> dict[str, object]:
    files = [{"file": note.file} | ({"problem": str(note.problem)} if note.problem else {}) for note in scan.notes]
    return {"path": scan.place.path, "files": files, "lost": bool(_open_losses(service, scan.place))}


def print_instructions(service: Service, scans: Sequence[Store]) -> None:
    """Count the files, and name only those that the app cannot follow or that lost text."""
    if not scans:
        return
    summary = "{count:# instruction file is|# instruction files are} followed. `engramory history FILE` lists changes."
    print(fill(summary, {"count": sum(len(scan.notes) for scan in scans)}))
    for scan in scans:
        for note in scan.notes:
            if note.problem:
                print(printable(f"  {shorten(scan.place.path_of(note.file))}: {note.problem}"))
    for scan in scans:
        if losses := _open_losses(service, scan.place):
            what = " ".join(str(describe(loss, scan.place)) for loss in losses)
            print(printable(f"{shorten(scan.place.path)}: {what}"))
            print(printable(f"  To bring it back: engramory restore {for_shell(scan.place.path)} --loss"))


def file_meant(named: NamedInstructions, folder: str, file: str | None) -> str | None:
    """Return the one file that the arguments name. FILE is looked for in the folder that was given, then from here."""
    if not (named.file or file) and os.path.realpath(os.path.expanduser(folder)) != named.place.path:
        raise typer.BadParameter("give the FILE to restore, since files outside this folder share its history.")
    if named.file or file is None:
        return named.file
    paths = [os.path.join(os.path.realpath(os.path.expanduser(start)), file) for start in (folder, os.curdir)]
    inside = (path for path in paths if is_within(os.path.normpath(path), named.place.path))  # Not on another drive.
    names = [os.path.relpath(path, named.place.path).replace(os.sep, "/") for path in inside] or [file]
    return next((name for name in names if name in (named.place.files or ())), names[0])


def _open_losses(service: Service, place: Place) -> list[Loss]:
    with contextlib.suppress(UserError):  # The list is worth showing even if history cannot be read.
        return service.upkeep.open_losses(place)
    return []
