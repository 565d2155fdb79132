"""The commands `engramory records` and `engramory dream`."""

import json
import os
import sys
from collections.abc import Callable
from typing import Annotated, Any, Literal

import typer

from engramory_desktop.cli.basics import AsJson, examples, open_service, warn
from engramory_desktop.cli.report import printable
from engramory_desktop.dream.export import as_json_text, as_markdown
from engramory_desktop.dream.ledger import Move, Query
from engramory_desktop.dream.plans import Plan
from engramory_desktop.dream.records import KINDS, STATUSES, Record, end_of, is_expired, now_ms, project_of
from engramory_desktop.files.paths import shorten
from engramory_desktop.messages import UserError, fill, say
from engramory_desktop.service.dream.user_plans import DreamPlans
from engramory_desktop.service.dream.user_records import DreamRecords
from engramory_desktop.settings.folders import absolute
from engramory_desktop.store.dates import field_date

records = typer.Typer(
    help="List and change Dream's records.", epilog=examples("records list", "records export --format markdown")
)
dream = typer.Typer(
    help="Merge records that say the same.", epilog=examples("dream preview --project .", "dream apply ID")
)

Project = Annotated[str | None, typer.Option("--project", metavar="DIR", help="The project that this folder is in.")]
Global = Annotated[bool, typer.Option("--global", help="The records that apply in every project.")]
CharacterName = Annotated[str | None, typer.Option("--character", metavar="NAME", help="This character's records.")]
Id = Annotated[str, typer.Argument(metavar="ID", help="The id, or its first characters.")]
Tags = Annotated[list[str] | None, typer.Option("--tag", metavar="TEXT", help="May be repeated.")]
Exceptions = Annotated[list[str] | None, typer.Option("--exception", metavar="TEXT", help="May be repeated.")]
Expires = Annotated[str | None, typer.Option(metavar="DAY", help="Its last day, such as 2026-03-05, or never.")]


@records.command("list", epilog=examples("records list --project . --kind vocabulary", "records list deploy --json"))
def list_records(
    query: Annotated[str, typer.Argument(metavar="[TEXT]", help="List only records that contain this text.")] = "",
    project: Project = None,
    everywhere: Global = False,
    character: CharacterName = None,
    kinds: Annotated[list[str] | None, typer.Option("--kind", metavar="KIND", help=", ".join(KINDS))] = None,
    statuses: Annotated[
        list[str] | None, typer.Option("--status", metavar="STATUS", help=", ".join(STATUSES[:-1]))
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List records, newest first: all of them, or what a project or a character sees."""
    if unknown := ({*(kinds or ())} - {*KINDS}) | ({*(statuses or ())} - {*STATUSES}):
        raise typer.BadParameter(f"there is no kind or status {min(unknown)}.")
    dream_records = open_service().dream_records
    found = dream_records.find(Query(_scope(project, everywhere, character), query, kinds or (), statuses or (), -1))
    if as_json:
        print(json.dumps({"records": found}, indent=2))
    else:
        print("\n".join(_described(dream_records, record) for record in found) or "No records.")


@records.command(epilog=examples('records add --kind vocabulary --title Heron --content "The billing service."'))
def add(
    title: Annotated[str, typer.Option(metavar="TEXT")],
    content: Annotated[str, typer.Option(metavar="TEXT")],
    kind: Annotated[str, typer.Option("--kind", metavar="KIND", help=", ".join(KINDS))] = "project-fact",
    project: Project = None,
    everywhere: Global = False,
    character: CharacterName = None,
    tags: Tags = None,
    exceptions: Exceptions = None,
    expires: Expires = None,
    as_json: AsJson = False,
) -> None:
    """Add a record, by default to the project that the current folder is in."""
    given = {"kind": kind, **_fields(title, content, tags, exceptions, expires)}
    dream_records = open_service().dream_records
    _print(dream_records, dream_records.create(_one_project(project, everywhere, character), given), as_json)


@records.command(epilog=examples('records edit 3f2a --content "The invoicing service."'))
def edit(
    record_id: Id,
    title: Annotated[str | None, typer.Option(metavar="TEXT")] = None,
    content: Annotated[str | None, typer.Option(metavar="TEXT")] = None,
    project: Project = None,
    everywhere: Global = False,
    character: CharacterName = None,
    tags: Tags = None,
    exceptions: Exceptions = None,
    expires: Expires = None,
    as_json: AsJson = False,
) -> None:
    """Change a record's text, tags, exceptions or expiry."""
    if not (patch := _fields(title, content, tags, exceptions, expires)):
        raise typer.BadParameter("say what to change, such as --content.")
    dream_records, scope = open_service().dream_records, _scope(project, everywhere, character)
    record = dream_records.update(_record(dream_records, record_id, scope), patch)
    _print(dream_records, dream_records.as_seen_from(scope, record), as_json)


def _move_command(move: Move) -> Callable[..., None]:
    """Make the command that accepts, rejects, revokes, restores or promotes a record."""

    def command(
        record_id: Id,
        project: Project = None,
        everywhere: Global = False,
        character: CharacterName = None,
        as_json: AsJson = False,
    ) -> None:
        dream_records, scope = open_service().dream_records, _scope(project, everywhere, character)
        record = dream_records.move(_record(dream_records, record_id, scope), move)
        _print(dream_records, dream_records.as_seen_from(scope, record), as_json)

    return command


_MOVE_HELP: dict[Move, str] = {
    "accept": "Make a candidate active.",
    "reject": "Turn a candidate down.",
    "revoke": "Stop giving a record to agents.",
    "restore": "Bring back a record that was superseded or revoked.",
    "promote": "Make a record apply in every project.",
}
for _move, _help in _MOVE_HELP.items():
    records.command(_move, help=_help, epilog=examples(f"records {_move} 3f2a"))(_move_command(_move))


@records.command(epilog=examples("records remove 3f2a"))
def remove(record_id: Id, project: Project = None, everywhere: Global = False, character: CharacterName = None) -> None:
    """Erase a record for good."""
    dream_records = open_service().dream_records
    record = _record(dream_records, record_id, _scope(project, everywhere, character))
    dream_records.remove([record])
    print(f"Removed {record['id']}.")


@records.command(epilog=examples("records export > records.json", "records export --format markdown --global"))
def export(
    project: Project = None,
    everywhere: Global = False,
    character: CharacterName = None,
    form: Annotated[Literal["json", "markdown"], typer.Option("--format")] = "json",
) -> None:
    """Print every record in full, whatever its status."""
    found = open_service().dream_records.find(Query(_scope(project, everywhere, character), limit=-1))
    sys.stdout.buffer.write((as_markdown(found) if form == "markdown" else as_json_text(found)).encode())


@dream.command(epilog=examples("dream preview --project ."))
def preview(
    project: Project = None, everywhere: Global = False, character: CharacterName = None, as_json: AsJson = False
) -> None:
    """Ask the model for a plan, and change nothing yet."""
    service, scope = open_service(), _one_project(project, everywhere, character)
    _report(service.dream_plans.as_seen_from(scope, service.dreaming.preview(scope)), as_json)


@dream.command(epilog=examples("dream run --global"))
def run(
    project: Project = None, everywhere: Global = False, character: CharacterName = None, as_json: AsJson = False
) -> None:
    """Ask the model for a plan, and apply it."""
    service, scope = open_service(), _one_project(project, everywhere, character)
    _report(service.dream_plans.as_seen_from(scope, service.dreaming.run(scope)), as_json)


@dream.command(epilog=examples("dream apply 9c1e"))
def apply(
    plan_id: Id,
    project: Project = None,
    everywhere: Global = False,
    character: CharacterName = None,
    as_json: AsJson = False,
) -> None:
    """Apply a plan, unless its records have changed since."""
    plans, scope = open_service().dream_plans, _scope(project, everywhere, character)
    _report(plans.as_seen_from(scope, plans.apply(_plan(plans, plan_id, scope))), as_json)


@dream.command(epilog=examples("dream cancel 9c1e"))
def cancel(
    plan_id: Id,
    project: Project = None,
    everywhere: Global = False,
    character: CharacterName = None,
    as_json: AsJson = False,
) -> None:
    """Drop a plan."""
    plans, scope = open_service().dream_plans, _scope(project, everywhere, character)
    _report(plans.as_seen_from(scope, plans.cancel(_plan(plans, plan_id, scope))), as_json)


def _scope(project: str | None, everywhere: bool, character: str | None) -> str | None:
    """Turn the options into a project's or a character's path, an empty text for global, or None if none is given."""
    if character is not None:
        if project is not None or everywhere:
            raise typer.BadParameter("give --character without --project and --global.")
        return open_service().dream_records.character_named(character)
    if project is not None and everywhere:
        raise typer.BadParameter("give --project or --global, not both.")
    if project is None:
        return "" if everywhere else None
    dream_records = open_service().dream_records
    found = dream_records.project_in(absolute(project))
    if not os.path.isdir(absolute(project)) and not dream_records.has_records(found):
        raise UserError(say("{path} is not a folder.", path=project))
    return found


def _one_project(project: str | None, everywhere: bool, character: str | None) -> str:
    """Like `_scope`, but if no option is given, use the project that the current folder is in."""
    if not project:
        project = None if everywhere or character is not None else "."
    return _scope(project, everywhere, character) or ""


def _fields(
    title: str | None, content: str | None, tags: list[str] | None, exceptions: list[str] | None, expires: str | None
) -> dict[str, Any]:
    """Collect the fields of a record that were given on the command line."""
    given: dict[str, Any] = {
        "title": title,
        "content": content,
        "tags": tags and [*filter(None, tags)],
        "exceptions": exceptions and [*filter(None, exceptions)],
    }
    given = {key: value for key, value in given.items() if value is not None}
    if expires is None:
        return given
    if (day := field_date(expires)) is None and expires.lower() != "never":
        raise typer.BadParameter("--expires takes one exact day, such as 2026-03-05, or never.")
    return given | {"expiresAt": day and end_of(day)}


def _record(dream_records: DreamRecords, start: str, project: str | None) -> Record:
    """Find the record whose id starts with `start`."""
    start = printable(start)
    found = _only_match(dream_records.starting_with(start, limit=2), start)
    return dream_records.get(found["id"] if found else start, project)


def _plan(plans: DreamPlans, start: str, project: str | None) -> Plan:
    """Find the plan whose id starts with `start`."""
    # No plan has the empty id, so asking for it raises the usual "not found" refusal.
    return _only_match(plans.listed(project), start) or plans.get("")


def _only_match(things: list[Record], start: str) -> Record | None:
    matching = [thing for thing in things if start and thing["id"].startswith(start)]
    if len(matching) > 1:
        raise typer.BadParameter(f"several ids start with {start}.")
    return next(iter(matching), None)


def _described(dream_records: DreamRecords, record: Record) -> str:
    status = "expired" if record["status"] == "active" and is_expired(record, now_ms()) else record["status"]
    character = dream_records.name_of_character(project_of(record))
    where = f"character {character}" if character else shorten(project_of(record) or "global")
    return printable(f"{record['id']}  {record['kind']}, {status}, {where}") + "".join(
        f"\n    {printable(record[key])}" for key in ("title", "content")
    )


def _print(dream_records: DreamRecords, record: Record, as_json: bool) -> None:
    print(json.dumps(record, indent=2) if as_json else _described(dream_records, record))


def _report(plan: Plan, as_json: bool) -> None:
    if as_json:
        print(json.dumps(plan, indent=2))
    else:
        merges = fill("{count:# merge|# merges}", {"count": len(plan["proposals"])})
        print(f"Plan {plan['id']}: {plan['status']}, with {merges}.")
        for proposal in plan["proposals"]:
            print(printable(f"    {proposal['title']} (from {len(proposal['sourceIds'])}): {proposal['content']}"))
        if plan["status"] == "preview":
            print(f"`engramory dream apply {plan['id'][:8]}` carries it out, and `cancel` drops it.")
    if "error" in plan:
        warn(plan["error"])
        raise typer.Exit(1)
