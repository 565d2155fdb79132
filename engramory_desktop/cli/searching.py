"""The commands `engramory search` and `mcp`."""

import json
from typing import Annotated

import typer

from engramory_desktop.cli.basics import AsJson, examples, open_service
from engramory_desktop.cli.report import printable
from engramory_desktop.db.search import DatedHit, RecordHit
from engramory_desktop.files.paths import shorten
from engramory_desktop.hosts.registry import WIRED_OPTIONS

commands = typer.Typer()


@commands.command(
    epilog=examples("search refund rounding", "search 迁移 --json"),
    context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]},
)
def search(
    query: Annotated[list[str], typer.Argument(metavar="QUERY", help="The text to search for.")],
    limit: Annotated[int, typer.Option(metavar="N", min=1, max=10**9, help="Show at most this many notes.")] = 100,
    rebuild: Annotated[bool, typer.Option("--rebuild", help="Rebuild the search index first.")] = False,
    as_json: AsJson = False,
) -> None:
    """Search all stores that are not hidden, instruction files and Dream's records. The best match comes first."""
    from engramory_desktop.recall.excerpts import excerpt
    from engramory_desktop.service.search import as_results, is_index
    from engramory_desktop.upkeep.secrets import without_secrets

    service = open_service()
    if rebuild:
        service.search.discard()
    places = {
        place.real: place for place in service.catalog.find(service.command_settings()).places if not place.hidden
    }
    places |= {place.real: place for place in service.instructions.places(service.catalog.project_folders())}
    hits = service.search.find_afresh(" ".join(query), [*places.values()], limit, service.dream_records.matching)
    if as_json:
        print(json.dumps({"results": as_results(hits, places.values())}, indent=2))
        return
    for hit in hits:
        if isinstance(hit, RecordHit):
            print(printable(f"{hit.name}  Dream's record {hit.record}"))
            continue
        name = f"{hit.name} ({hit.date})" if isinstance(hit, DatedHit) else hit.name
        place = places[hit.store]
        print(printable(f"{name}  {shorten(place.path_of(hit.file))}"))
        if is_index(place, hit.file):
            print(printable(f"  {excerpt(' '.join(query), without_secrets(hit.description)).text}"))
    if not hits:
        print("No note matches.")


@commands.command(
    epilog=examples("mcp", "mcp --host cursor"),
    context_settings={"ignore_unknown_options": True, "allow_extra_args": True},
)
def mcp(
    context: typer.Context,
    host: Annotated[str | None, typer.Option("--host", metavar="HOST", help="The agent that runs this server.")] = None,
) -> None:
    """Serve the memory tools over MCP, on stdin and stdout. `connect` registers this with an agent."""
    from engramory_desktop.mcp_server.stdio import serve

    options = dict(zip(context.args[::2], context.args[1::2], strict=False))
    if len(context.args) % 2 or not options.keys() <= {*WIRED_OPTIONS}:
        raise typer.BadParameter(f"mcp takes --host, {', '.join(WIRED_OPTIONS)}, each with a value.")
    serve(options | {"--host": host or ""})
