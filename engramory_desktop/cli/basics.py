"""Helpers that all commands share."""

import os
import sys
from typing import Annotated

import typer

from engramory_desktop.cli.report import printable
from engramory_desktop.service.facade import Service

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def examples(*lines: str) -> str:
    """Format example command lines for the end of a command's help."""
    return "\b\nExamples:\n" + "\n".join(f"  engramory {line}" for line in lines)


def open_service() -> Service:
    """Open the service, and warn about anything that is wrong in the settings."""
    service = Service(os.environ)
    for complaint in service.command_settings().complaints:
        warn(complaint)
    return service


def warn(problem: object) -> None:
    print(f"engramory: {printable(str(problem))}", file=sys.stderr)


def print_diff(diff: str) -> None:
    for line in diff.splitlines():
        typer.secho(printable(line.expandtabs(4)), fg={"+": "green", "-": "red"}.get(line[:1]))
