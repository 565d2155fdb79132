"""The command `engramory loaded`."""

import json
from typing import TYPE_CHECKING, Annotated

import typer

from engramory_desktop.cli.basics import AsJson, examples, open_service
from engramory_desktop.cli.report import printable
from engramory_desktop.files.paths import shorten

if TYPE_CHECKING:
    from engramory_desktop.service.loaded import AgentStart, Item

commands = typer.Typer()
_COLOURS = {"cut": "red", "ignored": "yellow"}


@commands.command(epilog=examples("loaded", "loaded --cwd ~/src/shop --host codex --json"))
def loaded(
    cwd: Annotated[str, typer.Option(metavar="DIR", help="The folder in which the agent starts.")] = ".",
    host: Annotated[str | None, typer.Option("--host", metavar="HOST", help="Only this agent.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show every file that each installed agent starts with, its tokens, and what is cut or ignored."""
    agents = open_service().agent_starts(cwd, host)
    if as_json:
        hosts = [{"name": one.name, "tokens": one.tokens, "files": [*map(_as_json, one.items)]} for one in agents]
        print(json.dumps({"hosts": hosts}, indent=2))
    elif not agents:
        print("No agent was found. Name one with --host to see what it would load.")
    else:
        for number, agent in enumerate(agents):
            if number:
                print()
            _print_agent(agent)


def _as_json(item: "Item") -> dict[str, object]:
    fields: dict[str, object] = {"path": item.path, "tokens": item.tokens, "state": item.state}
    return fields | {"reason": str(item.reason)} if item.reason else fields


def _print_agent(agent: "AgentStart") -> None:
    total = f"about {agent.tokens:,} tokens" if agent.tokens else "nothing is loaded"
    typer.secho(f"{agent.title}: {total}", bold=True)
    for item in agent.items:
        tokens = "" if item.state == "ignored" else f"{item.tokens:,}"
        state = typer.style(f"{item.state:<7}", fg=_COLOURS.get(item.state))
        typer.echo(f"  {state} {tokens:>7}  {printable(shorten(item.path))}")
        if item.reason:
            typer.secho(f"{'':19}{printable(str(item.reason))}", dim=True)
