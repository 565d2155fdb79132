"""The `sync` command, with `setup`, `status`, `accept`, `restore`, `erase`, `afresh` and `off`."""

import json
import os
import time
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

import typer

from engramory_desktop.cli.basics import AsJson, examples, open_service, warn
from engramory_desktop.cli.report import printable
from engramory_desktop.files.paths import shorten
from engramory_desktop.messages import UserError, fill, say
from engramory_desktop.service.facade import Service
from engramory_desktop.settings.folders import absolute
from engramory_desktop.store.model import Place

if TYPE_CHECKING:
    from engramory_desktop.service.sync.syncing import Offer
    from engramory_desktop.sync.reports import Status

sync = typer.Typer(epilog=examples("sync setup git@example.com:me/memory.git", "sync", "sync status"))

StoreArgument = Annotated[str, typer.Argument(metavar="STORE", help="The store's folder or name.")]
Confirmed = Annotated[bool, typer.Option("--yes", help="Confirm. This cannot be undone.")]


@sync.callback(invoke_without_command=True)
def sync_once(context: typer.Context) -> None:
    """Back memory up to your git repository, and take in what other machines saved. Exits 1 on failure."""
    if context.invoked_subcommand is None:
        _run(open_service())


@sync.command(epilog=examples("sync setup git@example.com:me/memory.git", "sync setup /media/usb/memory --yes"))
def setup(
    target: Annotated[str, typer.Argument(metavar="TARGET", help="A private repository's address, or a folder.")],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Accept the list without asking.")] = False,
    leave_out: Annotated[
        list[str] | None,
        typer.Option("--leave-out", metavar="STORE", help="Keep this store out. Give it once for each."),
    ] = None,
    include: Annotated[
        list[str] | None, typer.Option("--include", metavar="STORE", help="Sync a store that was left out before.")
    ] = None,
    machine: Annotated[str, typer.Option(metavar="NAME", help="What other machines call this one.")] = "",
) -> None:
    """List what would be sent, and switch sync on if you agree."""
    from engramory_desktop.service.sync.syncing import WHAT_SETUP_SAYS
    from engramory_desktop.sync.git import without_credentials

    service = open_service()
    repository, offers = service.sync.repository_for(target), service.sync.offers()
    able = [offer for offer in offers if offer.stays_because is None]
    left_out = {offer.place.real: offer.place for offer in offers if offer.is_left_out}
    left_out |= {place.real: place for name in leave_out or () for place in _stores_named(service, name, offers)}
    for place in (place for name in include or () for place in _stores_named(service, name, offers)):
        left_out.pop(place.real, None)
    shown = printable(without_credentials(shorten(repository)))
    _print_offers(shown, able, left_out)
    if staying := [offer for offer in offers if offer.stays_because]:
        print("These stay on this machine:")
        for offer in staying:
            print(printable(f"      {offer.place.name}  {shorten(offer.place.path)}: {offer.stays_because}"))
    print(f"\n{WHAT_SETUP_SAYS}\n")
    while not yes:
        answer = _ask()
        numbers = answer.replace(",", " ").split()
        if yes := answer in ("y", "yes"):
            break
        if answer in ("", "n", "no"):
            warn("Nothing was sent or changed. --yes accepts the list without asking.")
            raise typer.Exit(1)
        if all(number.isdecimal() and len(number) < 6 and 1 <= int(number) <= len(able) for number in numbers):
            for place in (able[number - 1].place for number in set(map(int, numbers))):
                if left_out.pop(place.real, None) is None:
                    left_out[place.real] = place
            _print_offers(shown, able, left_out)
    service.sync.set_up(repository, [*left_out.values()], machine)
    print("Sync is on. The running app syncs by itself, and `engramory sync` does it once.")
    _run(service)


@sync.command(epilog=examples("sync status", "sync status --json"))
def status(as_json: AsJson = False) -> None:
    """Show whether sync is on, when it last succeeded, and what did not travel."""
    service = open_service()
    now = service.sync.status()
    if as_json:
        print(json.dumps(_status_json(service, now), indent=2))
    elif not now.is_on:
        print("Sync is off. `engramory sync setup TARGET` switches it on.")
    else:
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(now.last_success)) if now.last_success else "never"
        print(printable(f"Sync is on, with {shorten(now.target)}. This machine is called {now.machine}."))
        print(f"Last success: {when}.")
        if now.error:
            print(printable(f"The last sync failed. {now.error}"))
        for store in now.stores:
            print(printable(f"  {store.state:<9} {store.name}  {shorten(store.path)}"))
        _print_notices(service, now)


@sync.command(epilog=examples("sync accept global"))
def accept(store: StoreArgument) -> None:
    """Accept a loss that sync holds back, so that it is made on every machine."""
    service = open_service()
    service.sync.accept_loss(_held_store(service, store))
    _run(service)


@sync.command(epilog=examples("sync restore global"))
def restore(store: StoreArgument) -> None:
    """Bring back what sync holds back as lost, from history or from the repository."""
    service = open_service()
    service.sync.take_back_loss(_held_store(service, store))
    _run(service)


@sync.command(epilog=examples("sync erase --yes", "sync erase --keep"))
def erase(
    yes: Confirmed = False,
    keep: Annotated[bool, typer.Option("--keep", help="Keep them in history, and do not ask again.")] = False,
) -> None:
    """Erase from history here the notes that another machine forgot for good."""
    if yes == keep:
        raise typer.BadParameter("this cannot be undone, so it needs either --yes or --keep.")
    service = open_service()
    for erasure in (erasures := service.sync.erasures()):
        service.sync.answer(erasure, erases=yes)
        print(printable(f"{erasure.file} {'is erased from' if yes else 'stays in'} history."))
    if not erasures:
        print("No forgotten note waits to be erased.")


@sync.command(epilog=examples("sync afresh --yes"))
def afresh(yes: Confirmed = False) -> None:
    """Start git's history afresh, so that it no longer has what you deleted or forgot."""
    from engramory_desktop.service.sync.syncing import WHAT_AFRESH_DOES

    if not yes:
        raise typer.BadParameter(f"this cannot be undone, so it needs --yes. {WHAT_AFRESH_DOES}")
    open_service().sync.start_afresh()
    print("Git's history starts afresh. Your other machines erase the old one when they next sync.")


@sync.command(epilog=examples("sync off"))
def off() -> None:
    """Stop syncing. Your stores and the repository stay as they are."""
    was_on = open_service().sync.switch_off()
    print("Sync is off. Your stores and the repository are as they were." if was_on else "Sync was not on.")


def _run(service: Service) -> None:
    began = time.time()
    now = service.sync.run()
    if now.error is None:
        counts: dict[str, object] = {"sent": now.sent, "received": now.received}
        print(fill("Synced. Sent {sent:# file|# files}, received {received:# file|# files}.", counts))
        if waiting := Counter(store.state for store in now.stores)["waiting"]:
            text = (
                "{count:# store waits|# stores wait} until an agent works in {count:its project|their projects} here."
            )
            print(fill(text, {"count": waiting}))
    _print_notices(service, now, began)
    if now.error:
        warn(now.error)
        raise typer.Exit(1)


def _print_notices(service: Service, now: "Status", conflicts_since: float = 0) -> None:
    for notice in now.notices:
        if notice.message != now.error:
            print(printable(str(notice.message)))
    if any(notice.code == "question" for notice in now.notices):
        print("Such a project is not synced until you answer. `engramory projects` shows how.")
    for erasure in service.sync.erasures():
        path = shorten(os.path.join(erasure.path, erasure.file))
        advice = "`engramory sync erase --yes` erases it from history here, and `--keep` keeps it there."
        print(printable(f"{path} was forgotten for good on {erasure.machine}, and agents no longer get it. {advice}"))
    for conflict in (one for one in service.sync.conflicts() if one.time >= conflicts_since):
        path = shorten(os.path.join(conflict.real, conflict.file))
        print(printable(f"{path} was changed both here and on {conflict.machine}, and keeps both texts."))


def _print_offers(target: str, offers: Sequence["Offer"], left_out: dict[str, Place]) -> None:
    print(f"These stores will be sent to {target}:" if offers else f"No store here would be sent to {target} yet.")
    for number, offer in enumerate(offers, 1):
        size = "LEFT OUT" if offer.place.real in left_out else fill("{count:# file|# files}", {"count": offer.files})
        print(printable(f"{number:>4}  {offer.place.name}  {shorten(offer.place.path)}  ({size})"))


def _ask() -> str:
    try:
        return (
            input("Send these? Answer yes or no, or give the numbers of stores to leave out or put back: ")
            .strip()
            .lower()
        )
    except EOFError:
        print()
        return ""


def _stores_named(service: Service, name: str, offers: Sequence["Offer"]) -> list[Place]:
    """Return the stores that an argument means. A project stands for all of its stores."""
    places, project = [offer.place for offer in offers], service.projects.known_at(name)
    is_top = project is not None and os.path.realpath(absolute(name)) in project.paths
    of_project = [
        place
        for place in places
        if place.project and (place.project.name == name or (is_top and project and place.project.id == project.id))
    ]
    return of_project or [service.place_named(name)]


def _held_store(service: Service, name: str) -> str:
    """Return the path of the held store that an argument means. Its folder may be gone, and unknown to history."""
    held = [store for store in service.sync.status().stores if store.state in ("held", "missing")]
    named = [store.path for store in held if name.casefold() == store.name.casefold() or absolute(name) == store.path]
    if len(named) > 1:
        raise UserError(
            say("{name} could mean several stores. Give one of these: {choices}", name=name, choices=", ".join(named))
        )
    return named[0] if named else service.place_named(name).path


def _status_json(service: Service, now: "Status") -> dict[str, object]:
    when = now.last_success and datetime.fromtimestamp(now.last_success, UTC).isoformat(timespec="seconds")
    return {
        "enabled": now.is_on,
        "target": now.target or None,
        "machine": now.machine or None,
        "lastSuccess": when,
        "error": now.error and str(now.error),
        "stores": [store._asdict() for store in now.stores],
        "notices": [notice._asdict() | {"message": str(notice.message)} for notice in now.notices],
        "forgotten": [{"path": one.real, "file": one.file, "machine": one.machine} for one in service.sync.erasures()],
        "conflicts": [
            {"path": conflict.real, "file": conflict.file, "machine": conflict.machine}
            for conflict in service.sync.conflicts()
        ],
    }
