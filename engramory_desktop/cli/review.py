"""The command `engramory review`."""

import json
from typing import Annotated

import typer

from engramory_desktop.cli.basics import AsJson, examples, open_service
from engramory_desktop.cli.report import printable
from engramory_desktop.cli.upkeep import change_json

commands = typer.Typer()


@commands.command(epilog=examples("review", "review --days 7 --json"))
def review(
    days: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=100_000, help="Show the last N days, seen or not.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show what needs attention, and what agents changed since you last looked."""
    service = open_service()
    stores = [store for store in service.survey().stores if store.place.usable and not store.place.hidden]
    for store in stores:
        service.history.record(store.place)
    changes = [(change, store.place) for store in stores for change in service.review.changes(store.place, days)]
    changes.sort(key=lambda found: -found[0].id)
    if as_json:
        listed = [change_json(change) | {"store": place.path} for change, place in changes]
        print(json.dumps({"changes": listed, "suggestions": []}, indent=2))
        return
    for change, place in changes:
        print(printable(f"{place.name}: {', '.join(version.file for version in change.versions)}"))
