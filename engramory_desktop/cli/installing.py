"""The commands `engramory menu`, `autostart`, `uninstall` and `diagnostics`."""

import os
import sys
from enum import StrEnum
from typing import Annotated

import typer

from engramory_desktop.cli.agents import left_store_lines
from engramory_desktop.cli.basics import examples, open_service, warn
from engramory_desktop.cli.report import printable
from engramory_desktop.desktop import autostart, menu
from engramory_desktop.desktop.entries import LaunchEntry
from engramory_desktop.files import bundle
from engramory_desktop.files.paths import shorten
from engramory_desktop.messages import UserError, cause
from engramory_desktop.service.facade import Service

commands = typer.Typer()
_MENU, _LOGIN = "The menu entry", "Start at login"


class State(StrEnum):
    on = "on"
    off = "off"


Wanted = Annotated[State | None, typer.Argument(metavar="[on|off]", help="Leave it out to see the current state.")]


@commands.command("menu", epilog=examples("menu on"))
def menu_entry(state: Wanted = None) -> None:
    """Put the app and its icon into the system's menu, or take them out."""
    _switch(_MENU, menu.for_this_system(os.environ), state)


@commands.command("autostart", epilog=examples("autostart on"))
def start_at_login(state: Wanted = None) -> None:
    """Start the app in the tray at login, or stop that."""
    _switch(_LOGIN, entry := autostart.for_this_system(os.environ), state)
    if entry.is_on():
        for warning in autostart.key_warnings(Service(os.environ).settings_file.current().dream):
            warn(warning)


@commands.command(epilog=examples("diagnostics"))
def diagnostics() -> None:
    """Print versions, counts and the end of the log, with no notes or keys, for a bug report."""
    from engramory_desktop.service.diagnostics import diagnostics as report

    print(report(Service(os.environ), {title: entry.is_on() for title, entry in _entries().items()}), end="")


@commands.command(epilog=examples("uninstall"))
def uninstall() -> None:
    """Disconnect every agent and rules file, and remove start at login and the menu entry. The memory stays.

    Exits 1 if something could not be removed.
    """
    service, done, problems = open_service(), [], []
    left = [
        line
        for host in service.connections.agents().connected
        for line in left_store_lines(host.name, service.connections.stores_left_by(host.name))
    ]
    for outcome in service.connections.disconnect_all():
        if isinstance(outcome, UserError):
            problems.append(str(outcome))
        else:
            done.append(f"Disconnected: our part of {shorten(outcome)} is gone.")
    for title, entry in _entries().items():
        try:
            was_on = entry.is_on()
            entry.set_on(False)
            if was_on:
                done.append(f"{title} is removed.")
        except OSError as error:
            problems.append(f"{title} was not removed: {cause(error)}.")
    for line in (*(done or ["Nothing was removed."]), *left, "", *_what_is_left(service)):
        print(printable(line))
    for problem in problems:
        warn(problem)
    if problems:
        warn("Fix that, then run `engramory uninstall` again.")
        raise typer.Exit(1)


def _entries() -> dict[str, LaunchEntry]:
    return {_LOGIN: autostart.for_this_system(os.environ), _MENU: menu.for_this_system(os.environ)}


def _switch(title: str, entry: LaunchEntry, state: State | None) -> None:
    if state:
        entry.set_on(state is State.on)
    print(f"{title} is {'on' if entry.is_on() else 'off'}.")


def _what_is_left(service: Service) -> list[str]:
    """List what uninstalling keeps, and say how to remove the program itself."""
    folders = service.folders
    places = {"History and Dream's records": folders.data, "Settings": folders.settings, "The log": folders.logs}
    lines = ["Kept:", "  Every memory store, where it is"]
    lines += (f"  {what}: {shorten(path)}" for what, path in places.items() if os.path.exists(path))
    if service.settings_file.current().dream.providers:
        lines.append("  Any key that you saved for a model, in the system's keyring")
    if service.is_running():
        lines.append("The app is still running: quit it from its tray menu.")
    if bundle.libraries():
        folder = os.path.dirname(sys.executable).removesuffix("/Contents/MacOS")
        return [*lines, f"To remove the program itself, delete {shorten(folder)}."]
    return [
        *lines,
        "To remove the program itself: `pipx uninstall engramory-desktop`, or the same with uv tool or pip.",
    ]
