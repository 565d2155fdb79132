"""The basic commands of `engramory`, the parser for all of them, and the exit status for each kind of error."""

import contextlib
import json
import os
from typing import Annotated

import typer
from rich.console import Console

from engramory_desktop import __version__
from engramory_desktop.cli import (
    agents,
    dreaming,
    installing,
    instructions,
    loaded,
    projects,
    report,
    review,
    searching,
    serving,
    syncing,
    upkeep,
)
from engramory_desktop.cli.basics import AsJson, examples, open_service, warn
from engramory_desktop.cli.report import prepare_output
from engramory_desktop.files.paths import for_shell
from engramory_desktop.hosts.registry import DEFAULT_HOST, TITLES, host_named
from engramory_desktop.messages import UserError, cause, fill, say
from engramory_desktop.service.connections.connecting import RULES
from engramory_desktop.service.connections.sharing import could_get_gemini_memory
from engramory_desktop.service.daemon.instance import ALREADY_RUNNING
from engramory_desktop.service.facade import Service
from engramory_desktop.service.history.absent_stores import LOST
from engramory_desktop.service.history.losses import describe
from engramory_desktop.service.language import system_language
from engramory_desktop.service.upgrading.running_app import RESTART_NEEDED, is_outdated
from engramory_desktop.settings.folders import absolute, app_folders
from engramory_desktop.store.cuts import describe_cut
from engramory_desktop.store.model import LoadedFile, Store

USAGE, UNREADABLE = 64, 66
_HELLO_SECONDS = 1
_CHECK_STATUS = {"ok": 0, "warn": 1, "over": 2}


app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog=examples("status", "connect claude-code", "check .engramory-memory/MEMORY.md", "init ."),
)


@app.callback(invoke_without_command=True)
def overview(
    context: typer.Context, version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False
) -> None:
    """Gauge and guard the markdown memory of AI agents. `engramory-desktop` starts the tray app."""
    if version or context.invoked_subcommand is None:
        print(f"engramory {__version__}" if version else context.get_help())
        raise typer.Exit
    if context.invoked_subcommand != "serve" and is_outdated(app_folders(os.environ).socket, _HELLO_SECONDS):
        warn(RESTART_NEEDED)


@app.command(epilog=examples("serve"))
def serve() -> None:
    """Watch the stores and serve the guard socket, with no tray."""
    if not serving.serve(os.environ):
        warn(ALREADY_RUNNING)
        raise typer.Exit(1)


@app.command(epilog=examples("status", "status ~/notes/memory --json"))
def status(
    stores: Annotated[list[str] | None, typer.Argument(metavar="[STORE]...", help="Only these stores.")] = None,
    as_json: AsJson = False,
    everything: Annotated[bool, typer.Option("--all", help="Include hidden stores.")] = False,
) -> None:
    """Show the gauges and notes of every known store."""
    service = Service(os.environ)
    try:
        survey, running = service.survey(stores or ()), service.is_running()
    except UserError as error:
        warn(error)
        raise typer.Exit(UNREADABLE) from None
    shown = report.within_name_bound([store for store in survey.stores if everything or not store.place.hidden])
    for notice in (*survey.notices, *service.history.size_notices()):
        warn(notice)
    scans = [] if stores else service.instructions.scans(service.catalog.project_folders())
    if as_json:
        for store in shown:
            if not store.place.usable:
                warn(f"{store.place.path}: {store.problem}")
        listed = [report.store_json(store) for store in shown if store.place.usable]
        fields: dict[str, object] = {"running": running, "socket": service.folders.socket, "stores": listed}
        if scans:
            fields["instructions"] = [instructions.instructions_json(service, scan) for scan in scans]
        print(json.dumps(fields, indent=2))
    else:
        console = Console(soft_wrap=True, highlight=False)
        for store in shown:
            report.print_store(console, store)
            print()
        _print_open_losses(service, shown)
        instructions.print_instructions(service, scans)
        if not survey.stores:
            print("No memory store yet. `engramory init` makes the global one.")
        if hidden := len(survey.stores) - len(shown):
            print(fill("{count:# store is|# stores are} hidden. --all shows {count:it|them}.", {"count": hidden}))
        if paused := [report.printable(project.name) for project in survey.projects if project.paused]:
            print(f"Paused: {', '.join(paused)}. `engramory resume PROJECT` gives agents there their memory again.")
        print(f"The app is running, on {service.folders.socket}." if running else "The app is not running.")
    if unread := [store for store in shown if stores and store.identity is None]:
        warn(f"{unread[0].place.path}: {unread[0].problem}")
        raise typer.Exit(UNREADABLE)


def _print_open_losses(service: Service, stores: list[Store]) -> None:
    """Name each loss alert that is still open. A store that was deleted whole has said so already."""
    for place in (store.place for store in stores if store.place.usable and store.problem != LOST):
        with contextlib.suppress(UserError):  # The gauges are worth showing even if history cannot be read.
            if losses := service.upkeep.open_losses(place):
                what = " ".join(str(describe(loss, place)) for loss in losses)
                print(report.printable(f"{place.name} seems to have lost memory. {what}"))
                print(report.printable(f"  To bring it back: engramory restore {for_shell(place.path)} --loss"))


@app.command(epilog=examples("check ~/.dsh/.engramory-memory/MEMORY.md"))
def check(index: Annotated[str, typer.Argument(metavar="INDEX", help="An index file.")]) -> None:
    """Measure one index against its cap.

    Exits 0 within limits, 1 near the cap, 2 over it, 64 on wrong usage, 66 if it cannot be read.
    """
    service = open_service()
    try:
        gauge, cap = service.measure(index)
    except OSError as error:
        inside = os.path.join(index, service.command_settings().index_name)
        warn(f"Cannot read {index}: {cause(error)}." + (f" Did you mean {inside}?" if os.path.isdir(index) else ""))
        raise typer.Exit(UNREADABLE) from None
    line = f"{gauge.state.upper()}: {report.figures(gauge.size, cap)}."
    if cap.own_rule:
        line += f" {describe_cut(LoadedFile(os.path.basename(index), cap, gauge), 'its agent') or ''}".rstrip()
    elif gauge.cut_line:
        line += f" {cap.excess(gauge.size)}, so agents see nothing from line {gauge.cut_line} on."
    print(line + (" Compact it soon." if gauge.state == "warn" and not cap.own_rule else ""))
    raise typer.Exit(_CHECK_STATUS[gauge.state])


@app.command(epilog=examples("init", "init ~/src/shop-api"))
def init(
    project: Annotated[str | None, typer.Argument(metavar="[PROJECT]", help="A project's folder.")] = None,
) -> None:
    """Create the global store, or a project's store. Git is told to ignore a project's store."""
    place, made = open_service().create_store(project, system_language(os.environ))
    print(f"Created {place.index_path}" if made else f"{place.index_path} exists already, and was left as it is.")


@app.command(epilog=examples("context", "context --cwd ~/src/shop-api --host claude-code"))
def context(
    cwd: Annotated[str, typer.Option(metavar="DIR", help="The conversation's directory.")] = ".",
    host: Annotated[
        str, typer.Option("--host", metavar="HOST", help="The agent that would get it.")
    ] = DEFAULT_HOST.name,
) -> None:
    """Print the memory that an agent would be given in one of your own conversations."""
    if not os.path.isdir(os.path.expanduser(cwd)):
        raise UserError(say("{path} is not a folder.", path=cwd))
    service = open_service()
    if (project := service.projects.known_at(cwd)) and project.paused:
        warn(f"{project.name} is paused, so agents there are given nothing.")
    print(service.owner_context(cwd, host))


Host = Annotated[str, typer.Argument(metavar="HOST", help=f"{', '.join(TITLES)}, or {RULES} with --file.")]
RulesFile = Annotated[str | None, typer.Option("--file", metavar="FILE", help="A rules file, such as AGENTS.md.")]


@app.command(epilog=examples("connect claude-code", "connect codex --reader", "connect rules --file AGENTS.md"))
def connect(
    host: Host,
    file: RulesFile = None,
    reader: Annotated[
        bool | None, typer.Option("--reader/--writer", help="A reader gets the memory, and may not write it.")
    ] = None,
    share: Annotated[
        bool | None,
        typer.Option(
            "--share-claude-memory/--no-share-claude-memory",
            help="Give this agent Claude Code's memory, which sends it to this agent's vendor. With claude-code as "
            "HOST, it means every other agent.",
        ),
    ] = None,
    share_gemini: Annotated[
        bool | None,
        typer.Option(
            "--share-gemini-memory/--no-share-gemini-memory",
            help="Give this agent Gemini CLI's memory of each project, which sends it to this agent's vendor.",
        ),
    ] = None,
    profiles: Annotated[
        list[str] | None,
        typer.Option("--profile", metavar="NAME", help="For dsh: connect only this profile. Give it once for each."),
    ] = None,
    chat_profiles: Annotated[
        list[str] | None,
        typer.Option("--chat-profile", metavar="NAME", help="For dsh: other people write in this profile."),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the change.")] = False,
) -> None:
    """Give an agent its memory and the guard, or repair its connection."""
    if reader and host == RULES:
        raise typer.BadParameter("a rules file cannot make an agent a reader.")
    if (profiles or chat_profiles) and not host_named(host).carries_chats:
        raise typer.BadParameter("only dsh has profiles.")
    if share_gemini is not None and not could_get_gemini_memory(host):
        raise typer.BadParameter("give as HOST the other agent that should get Gemini CLI's memory.")
    agents.connect(
        open_service(),
        host,
        _rules_file(host, file),
        reader=reader,
        share=share,
        share_gemini=share_gemini,
        dry_run=dry_run,
        profiles=profiles,
        chat_profiles=chat_profiles,
    )


@app.command(epilog=examples("disconnect codex", "disconnect rules --file AGENTS.md"))
def disconnect(host: Host, file: RulesFile = None) -> None:
    """Take out what `connect` put in, and nothing else."""
    agents.disconnect(open_service(), host, _rules_file(host, file))


@app.command(epilog=examples("hosts", "hosts --json"))
def hosts(as_json: AsJson = False) -> None:
    """Show which agents are found and connected."""
    agents.list_hosts(open_service(), as_json)


def _rules_file(host: str, file: str | None) -> str | None:
    if host not in (*TITLES, RULES):
        raise typer.BadParameter(f"HOST is one of {', '.join(TITLES)} and {RULES}, not {host}.")
    if (host == RULES) != bool(file):
        raise typer.BadParameter(f"{RULES} and --file go together.")
    return file and absolute(file)


app.add_typer(review.commands)
app.add_typer(upkeep.commands)
app.add_typer(searching.commands)
app.add_typer(loaded.commands)
app.add_typer(projects.commands)
app.add_typer(projects.projects, name="projects")
app.add_typer(syncing.sync, name="sync")
app.add_typer(installing.commands)
app.add_typer(dreaming.records, name="records")
app.add_typer(dreaming.dream, name="dream")


def run() -> int:
    """Run the command that the arguments name, and return its exit status."""
    prepare_output()
    try:
        return int(app(prog_name="engramory", standalone_mode=False) or 0)
    except typer.TyperException as error:  # Typer would exit with 2, which `check` uses for "over the cap".
        warn(f"{error.format_message()} See `engramory --help`.")
        return USAGE
    except typer.Abort:
        return 130
    except UserError as error:
        warn(error)
    except OSError as error:
        warn(f"{error.filename}: {cause(error)}" if error.filename else cause(error))
    return 1
