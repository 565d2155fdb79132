"""The commands `engramory doctor`, `compact`, `history`, `restore`, `move` and `forget`."""

import json
import os
import posixpath
from datetime import datetime
from typing import Annotated

import typer

from engramory_desktop.cli.basics import AsJson, examples, open_service, print_diff, warn
from engramory_desktop.cli.instructions import file_meant, instructions_meant
from engramory_desktop.cli.report import figures, printable
from engramory_desktop.db.forgotten import WHAT_GIT_KEEPS
from engramory_desktop.db.history import Change
from engramory_desktop.db.sync import is_set_up
from engramory_desktop.files.paths import for_shell, is_within, shorten
from engramory_desktop.messages import UserError, fill, say
from engramory_desktop.service.facade import Service
from engramory_desktop.service.history.losses import describe
from engramory_desktop.service.stores.scans import scanned
from engramory_desktop.settings.folders import absolute
from engramory_desktop.store.edits import Stale
from engramory_desktop.store.model import Place
from engramory_desktop.upkeep.compaction.plan import Compaction, StepName, plan_compaction
from engramory_desktop.upkeep.doctor.finding import Finding
from engramory_desktop.upkeep.doctor.fixes import safe_fix
from engramory_desktop.upkeep.history.diffs import diff_of

commands = typer.Typer()
StoreFolder = Annotated[str, typer.Argument(metavar="STORE", help="A store's folder or name, or a project's folder.")]
StoreOrFile = Annotated[
    str, typer.Argument(metavar="STORE", help="A store's folder or name, a project's folder, or an instruction file.")
]
_FILES_SHOWN = 10


@commands.command(epilog=examples("doctor .", "doctor .engramory-memory --fix"))
def doctor(
    store: StoreFolder,
    no_schema: Annotated[bool, typer.Option("--no-schema", help="Do not check the notes' fields.")] = False,
    fix: Annotated[bool, typer.Option("--fix", help="Make the fixes that need no choice.")] = False,
    as_json: AsJson = False,
) -> None:
    """Find what is wrong with a store. Exits 1 if a problem remains."""
    service = open_service()
    place, upkeep = _store_named(service, store, may_make_index=fix), service.upkeep
    if (found := scanned(place)).identity is None and found.problem:
        raise UserError(found.problem)
    if fix and place.own_format:
        warn(place.own_format.refusal)
    health, fixed = upkeep.examine(found, schema=not no_schema), list[Finding]()
    # Merging the two sides of a conflict can bring up a dead or repeated pointer, so fixing takes two rounds.
    for _ in range(2 if fix else 0):
        if chosen := [(finding, safe) for finding in health.findings if (safe := safe_fix(finding))]:
            upkeep.fix(place, chosen)
            fixed += (finding for finding, _ in chosen)
            health = upkeep.examine(scanned(place), schema=not no_schema)
    if as_json:
        print(json.dumps({"findings": [_finding_json(finding) for finding in health.findings]}, indent=2))
    else:
        for finding in fixed:
            if finding not in health.findings:
                print(printable(f"{_where(finding)}: fixed {finding.code}"))
        for finding in health.findings:
            print(printable(f"{_where(finding)}: {finding.severity} {finding.code}: {finding.message}"))
            if "move" in finding.fixes:
                project = for_shell(finding.target) if finding.target else "PROJECT"
                print(printable(f"    To move the notes: engramory move {for_shell(place.path)} {project}"))
        if not health.findings:
            print("Nothing is wrong.")
        if health.dismissed:
            print(
                fill("{count:# finding was|# findings were} dismissed in the window.", {"count": len(health.dismissed)})
            )
    raise typer.Exit(any(finding.severity == "problem" for finding in health.findings))


@commands.command(epilog=examples("compact .engramory-memory", "compact .engramory-memory --apply"))
def compact(
    store: StoreFolder,
    apply: Annotated[bool, typer.Option("--apply", help="Carry the plan out.")] = False,
    personal: Annotated[bool, typer.Option("--archive-personal", help="Archive user and feedback notes too.")] = False,
) -> None:
    """Show how the index can be brought below its warning level, with no text lost."""
    service = open_service()
    place, chosen = _store_named(service, store), dict[StepName, bool]({"archive-personal": personal})
    draft, plan = service.upkeep.plan_compaction(place, chosen)
    has_work, change = any(edit.after != edit.before for edit in draft.edits()), None
    if has_work and apply:
        try:
            change = service.history.apply(draft, "compact")
        except Stale:
            plans: list[Compaction] = []
            change = service.upkeep.change(place, lambda fresh: plans.append(plan_compaction(fresh, chosen)), "compact")
            plan = plans[-1]
    else:
        print_diff(diff_of(draft.edits()))
    for step in plan.steps:
        print(f"[{'x' if step.ticked else ' '}] {step.summary}" + ("" if step.ticked else " (--archive-personal)"))
    if not has_work:
        print(f"There is nothing to compact: {figures(plan.before.size, place.cap)}.")
        if plan.shortfall:
            print(plan.shortfall)
        return
    print(f"Before: {figures(plan.before.size, place.cap)}\nAfter:  {figures(plan.after.size, place.cap)}")
    if plan.after.state == "over":
        print("That is still over the cap.")
    if plan.shortfall:
        print(plan.shortfall)
    print(f"Compacted.{_undo_hint(store, change)}" if apply else "Nothing was changed. --apply carries this out.")


@commands.command(
    epilog=examples("history .engramory-memory", "history .engramory-memory --show 12", "history CLAUDE.md")
)
def history(
    store: StoreOrFile,
    show: Annotated[int | None, typer.Option(metavar="ID", min=1, max=2**62, help="Print this change's diff.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the changes to a store or an instruction file, newest first."""
    service = open_service()
    named, recorded = instructions_meant(service, store, show), service.history
    place = named.place if named else _store_named(service, store)
    recorded.record(place)
    for notice in service.damage_notices():
        warn(notice)
    if not recorded.is_on:
        warn("History is switched off, so nothing new is recorded.")
    changes = recorded.changes(place, last=show, limit=1) if show else recorded.changes(place)
    if show and [change.id for change in changes] != [show]:
        raise UserError(say("This store's history has no change {number}.", number=show))
    if named and named.file and not show:
        changes = [change for change in changes if any(one.file == named.file for one in change.versions)]
    if as_json:
        print(json.dumps({"changes": [change_json(change) for change in changes]}, indent=2))
    elif show:
        print_diff(diff_of(map(recorded.edit_of, changes[0].versions)))
    else:
        for loss in service.upkeep.open_losses(place):
            print(f"{describe(loss, place)} `engramory restore {printable(store)} --loss` undoes that.")
        for change in changes:
            when = f"{datetime.fromtimestamp(change.time):%Y-%m-%d %H:%M:%S}"
            print(printable(f"{change.id}  {when}  {change.host or change.cause or ''}").rstrip())
            for version in change.versions[:_FILES_SHOWN]:
                print(printable(f"    {version.kind:<9}{version.file}"))
            if len(change.versions) > _FILES_SHOWN:
                print(fill("    and {count:# more file|# more files}", {"count": len(change.versions) - _FILES_SHOWN}))


@commands.command(
    epilog=examples("restore .engramory-memory --before 12 MEMORY.md", "restore .engramory-memory --loss")
)
def restore(
    store: StoreOrFile,
    file: Annotated[str | None, typer.Argument(metavar="[FILE]", help="Restore only this file of the store.")] = None,
    before: Annotated[int | None, typer.Option(metavar="ID", help="A change, as `history` lists it.")] = None,
    loss: Annotated[bool, typer.Option("--loss", help="Bring back everything that loss alerts report.")] = False,
) -> None:
    """Put a file, or the whole store, back as it was before a change."""
    if (loss and (before is not None or file)) or (not loss and before is None):
        raise typer.BadParameter("give either --before ID, with or without a FILE, or --loss.")
    service = open_service()
    named = instructions_meant(service, store, before)
    place = named.place if named else _store_named(service, store)
    if before is not None:
        file = file_meant(named, store, file) if named else file and _in_store(place, file)
        outcomes = [(place, service.upkeep.restore(place, before, file))]
    else:
        outcomes = [(place, _undo_losses(service, place))]
        if not named and (own := service.instructions.named(store)):  # A project's folder stands for both.
            outcomes.append((own.place, _undo_losses(service, own.place)))
    for restored, change in [outcome for outcome in outcomes if outcome[1]] or outcomes[:1]:
        remarks = service.history.take_remarks(restored)
        outcome = "Restored, but read the remarks below." if remarks else "Restored."
        argument = restored.path if named and named.file and before is None else store
        print(f"{outcome}{_undo_hint(argument, change)}" if change else "Nothing had to change.")
        for remark in remarks:
            print(printable(str(remark)))


def _undo_losses(service: Service, place: Place) -> int | None:
    service.upkeep.look_for_losses(place)  # The app may be closed, or still waiting for the store to be quiet.
    service.history.require_online(place)
    return service.upkeep.undo_open_losses(place)


@commands.command(epilog=examples("move ~/src/old-name ~/src/new-name", "move --undo 12"))
def move(
    store: Annotated[
        str | None, typer.Argument(metavar="STORE", help="A store's folder or name, or its project's old folder.")
    ] = None,
    project: Annotated[str | None, typer.Argument(metavar="PROJECT", help="A project's folder, name or id.")] = None,
    undo: Annotated[int | None, typer.Option(metavar="ID", help="Take back the move that printed this ID.")] = None,
) -> None:
    """Move a store to where a project's agents load it. If notes are there already, the two are merged."""
    service = open_service()
    if store and project and undo is None:
        source = service.place_named(store, may_make_index=True)
        target, change = service.relocation.move_to_project(source, project)
        print(printable(f"Moved {shorten(source.path)} to {shorten(target.path)}."))
    elif undo is not None and not store:
        if (source_before := service.upkeep.moved_from(undo)) is None:
            raise UserError(say("History knows no move with the ID {number}.", number=undo))
        target = source_before
        change = service.upkeep.revert(target, undo)
        print(printable(f"The notes are back in {shorten(target.path)}.") if change else "Nothing had to change.")
    else:
        raise typer.BadParameter("give either STORE and PROJECT, or --undo ID.")
    for remark in service.history.take_remarks(target):
        print(printable(str(remark)))
    if undo is None:
        print(f"To undo it: engramory move --undo {change}" if change else "History is off, so there is no undo.")


@commands.command(epilog=examples("forget .engramory-memory old-address.md --yes"))
def forget(
    store: StoreFolder,
    file: Annotated[str, typer.Argument(metavar="FILE", help="A note of the store.")],
    yes: Annotated[bool, typer.Option("--yes", help="Confirm. This cannot be undone.")] = False,
    with_records: Annotated[
        bool, typer.Option("--records", help="Also remove Dream's records that say the same.")
    ] = False,
) -> None:
    """Remove a note, its line in the index and all its history, for good."""
    service = open_service()
    about_git = f" {WHAT_GIT_KEEPS}" if is_set_up(service.folders.data) else ""
    if not yes:
        raise typer.BadParameter(f"this cannot be undone, so it needs --yes.{about_git}")
    place = _store_named(service, store)
    records = service.records_like(place, _in_store(place, file))
    for path in service.upkeep.forget(place, _in_store(place, file)):
        warn(f"{path} is a damaged database that could not be cleaned. Delete it, as it may hold the note's text.")
    print(printable(f"{file} is forgotten.{about_git}"))
    if with_records:
        service.dream_records.remove(records)
    for record in records:
        what = (
            "Removed too" if with_records else f"Dream may say the same (`engramory records remove {record['id'][:8]}`)"
        )
        print(printable(f"{what}: {record['title']}"))


def _store_named(service: Service, store: str, *, may_make_index: bool = False) -> Place:
    """Find the store that STORE means, and say which it is unless the user gave its own folder."""
    place = service.place_named(store, may_make_index=may_make_index)
    if place.real != os.path.realpath(absolute(store)):
        warn(f"The store is {shorten(place.path)}.")
    return place


def _in_store(place: Place, file: str) -> str:
    """Give a file's path inside the store. It may start with the store's folder, as the shell completes it."""
    for folder in (place.path, place.real):
        if is_within(absolute(file), folder) and (os.path.isabs(file) or not is_within(os.getcwd(), folder)):
            return os.path.relpath(absolute(file), folder).replace(os.sep, "/")
    return posixpath.normpath(file.replace(os.sep, "/"))


def _undo_hint(store: str, change: int | None) -> str:
    return printable(f" To undo it: engramory restore {for_shell(store)} --before {change}") if change else ""


def _where(finding: Finding) -> str:
    return f"{finding.file}:{finding.line}" if finding.line else finding.file


def _finding_json(finding: Finding) -> dict[str, object]:
    fields = {key: getattr(finding, key) for key in ("code", "severity", "file", "line", "target")}
    return {key: value for key, value in fields.items() if value is not None} | {"message": str(finding.message)}


def change_json(change: Change) -> dict[str, object]:
    """Describe a change as `history --json` and `review --json` do."""
    when = datetime.fromtimestamp(change.time).astimezone().isoformat(timespec="seconds")
    files = [{"file": version.file, "change": version.kind} for version in change.versions]
    fields = {"id": change.id, "time": when, "host": change.host, "cause": change.cause, "files": files}
    return {key: value for key, value in fields.items() if value is not None}
