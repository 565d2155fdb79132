"""What all commands share."""

import os
import sys
from typing import Annotated

import typer
from rich.console import Console
from rich.text import Text

from engramory_desktop.cli.report import printable
from engramory_desktop.service.facade import Service

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def examples(*lines: str) -> str:
    return "\b\nExamples:\n" + "\n".join(f"  engramory {line}" for line in lines)


def open_service() -> Service:
    service = Service(os.environ)
    for complaint in service.command_settings().complaints:
        warn(complaint)
    return service


def warn(problem: object) -> None:
    print(f"engramory: {printable(str(problem))}", file=sys.stderr)


def print_diff(diff: str) -> None:
    console = Console(soft_wrap=True, highlight=False)
    for line in diff.splitlines():
        console.print(Text(printable(line.expandtabs(4)), {"+": "green", "-": "red"}.get(line[:1], "")))
