"""The command `engramory review`."""

import json
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from typing import Annotated

import typer

from engramory_desktop.cli.basics import AsJson, examples, open_service, warn
from engramory_desktop.cli.report import figures, printable
from engramory_desktop.cli.upkeep import change_json
from engramory_desktop.files.paths import for_shell, shorten
from engramory_desktop.hosts.registry import TITLES
from engramory_desktop.messages import UserError
from engramory_desktop.service.facade import Service
from engramory_desktop.service.history.losses import describe
from engramory_desktop.service.stores.review import News, apart_from_losses
from engramory_desktop.store.model import Place, Store
from engramory_desktop.upkeep.review.facts import ChangedFact

commands = typer.Typer()
_LINES_SHOWN = 6
_LONGEST_LINE = 200


@commands.command(epilog=examples("review", "review --days 7 --json"))
def review(
    days: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=100_000, help="Show the last N days, seen or not.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show what needs attention, and what agents changed since you last looked in the window."""
    service = open_service()
    survey = service.survey()
    stores = [store for store in survey.stores if store.place.usable and not store.place.hidden]
    if not service.history.is_on:
        warn("History is switched off, so nothing new is recorded.")
    followed = [*stores, *service.instructions.scans(service.catalog.project_folders())]
    _bring_up_to_date(followed, service.history.record)  # All first, since a missing note may have moved to another.
    if not (as_json or service.is_running()):  # The running app looks for losses by itself.
        _bring_up_to_date(followed, service.upkeep.look_for_losses)
    news = {store.place: service.review.news(store.place, days) for store in stores}
    suggestions = service.suggestions.find(stores, survey.projects)
    if as_json:
        changes = [(change, place) for place, found in news.items() for change in found.changes]
        changes.sort(key=lambda found: -found[0].id)
        listed = [change_json(change) | {"store": place.path} for change, place in changes]
        print(json.dumps({"changes": listed, "suggestions": [one.as_json() for one in suggestions]}, indent=2))
        return
    if attention := list(_attention(service, followed)):
        print("Needs attention", *(printable(f"  {line}") for line in attention), "", sep="\n")
    _print_facts(service, news, days)
    if suggestions:
        print("\nSuggestions, which you can act on in the window")
    for suggestion in suggestions:
        print(printable(f"  {suggestion.code}: {suggestion.message}"))
        for one in suggestion.notes:
            print(printable(f"    {shorten(one.place.path_of(one.note.file))}"))


def _bring_up_to_date(stores: Sequence[Store], look_at: Callable[[Place], None]) -> None:
    """One store that fails does not hide the others."""
    for store in stores:
        try:
            look_at(store.place)
        except UserError as error:
            warn(error)


def _attention(service: Service, stores: Sequence[Store]) -> Iterator[str]:
    for store in stores:
        for loss in service.upkeep.open_losses(store.place):
            command = f"engramory restore {for_shell(store.place.path)} --loss"
            yield f"{store.place.label}: {describe(loss, store.place)} `{command}` undoes that."
    for place, fullest in ((store.place, store.fullest_file) for store in stores if store.state == "over"):
        advice = "" if place.own_format else f" `engramory compact {for_shell(place.path)}` makes room."
        name = f"{place.name}'s {fullest.file}" if place.own_format else place.name
        yield f"{name} is over the cap: {figures(fullest.gauge.size, fullest.cap)}.{advice}"
    for host in service.connections.agents().hosts:
        if host.outdated:
            yield f"The connection to {host.title} needs repair: engramory connect {host.name}"
        elif host.connected and host.todo:
            yield f"{host.title}: {host.todo}"
        elif host.found and not host.connected and host.name not in service.settings_file.current().ignored_hosts:
            yield f"{host.title} is not connected yet: engramory connect {host.name}"


def _print_facts(service: Service, news: dict[Place, News], days: int | None) -> None:
    facts = [
        (fact, place)
        for place, found in news.items()
        if found.facts
        for fact in apart_from_losses(found.facts, service.upkeep.open_losses(place))
    ]
    if not facts:
        print("Agents changed nothing in that time." if days else "Nothing is new since you last looked.")
    for fact, place in sorted(facts, key=lambda found: -found[0].latest.id):
        when = f"{datetime.fromtimestamp(fact.latest.time):%Y-%m-%d %H:%M}"
        agents = ", ".join(TITLES.get(host, host) for host in fact.hosts)
        what = f"{fact.kind} {fact.file}" if fact.has_note else f"{fact.kind} text in {fact.file}"
        print(printable("  ".join(filter(None, (when, place.name, what, agents)))))
        lines = list(_changed_lines(service, fact, place))
        for line in lines[:_LINES_SHOWN]:
            shown = line if len(line) <= _LONGEST_LINE else line[: _LONGEST_LINE - 1] + "…"
            typer.secho(printable(f"    {shown}"), fg="green" if line[0] == "+" else "red")
        if len(lines) > _LINES_SHOWN:
            print("    …")


def _changed_lines(service: Service, fact: ChangedFact, place: Place) -> Iterator[str]:
    separator = place.own_format.separator if place.own_format else None
    wording = service.review.wording(fact)
    for before, after in wording.texts:
        old, new = dict.fromkeys(before.splitlines()), dict.fromkeys(after.splitlines())
        yield from (f"- {line}" for line in old if line not in new and line != separator)
        yield from (f"+ {line}" for line in new if line not in old and line != separator)
