"""Takes all of a round's stores through their exchange, and passes over those in which nothing has changed."""

import contextlib
import os
from collections.abc import Sequence

from engramory_desktop.files.paths import shorten
from engramory_desktop.files.probing import probed
from engramory_desktop.messages import UserError, cause, say
from engramory_desktop.projects.places import place_at
from engramory_desktop.service.sync.exchange import Exchange
from engramory_desktop.service.sync.links import Link, link_to, save_link
from engramory_desktop.service.sync.local_files import fingerprint, other_name
from engramory_desktop.service.sync.pairing import why_it_stays
from engramory_desktop.service.sync.rounds import Pair, Round
from engramory_desktop.store.edits import Stale
from engramory_desktop.sync.layout import blob_id
from engramory_desktop.sync.reports import Notice, State
from engramory_desktop.upkeep.draft import Draft

_ATTEMPTS = 3
_PATIENCE_SECONDS = 10  # For a store's drive.


def sync_stores(round_: Round, pairs: Sequence[Pair]) -> None:
    """Sync each store. One that fails is reported, and does not stop the others."""
    wanted = {f"sync {pair.place.real}": pair.place for pair in pairs if not round_.is_left_out(pair)}
    fingerprints = probed(lambda key: fingerprint(wanted[key]), wanted, _PATIENCE_SECONDS)
    waiting = {project.id for project in round_.machine.registry.all().values() if project.is_waiting}
    for pair in pairs:
        place, key = pair.place, f"sync {pair.place.real}"
        state: State = "left out"
        if key in fingerprints:
            state = _tried(round_, pair, fingerprints[key])
        elif key in wanted:
            message = say("{path} is offline, so it is not synced until it is back.", path=shorten(place.path))
            round_.notices.append(Notice("offline", message, place.path))
            state = "missing"
        if link := round_.links.get(pair.folder):
            place = pair.successor if pair.successor and pair.successor.real == link.real else place
        if state == "synced" and place.project and place.project.id in waiting:
            state = "waiting"
        if state != "synced" or fingerprints[key] or os.path.isdir(place.real):
            round_.report(pair.folder, place, state)


def _tried(round_: Round, pair: Pair, stamp: str) -> State:
    try:
        with round_.machine.upkeep.history.explaining():
            return _synced(round_, pair, stamp)
    except (UserError, OSError) as error:
        why = error.message if isinstance(error, UserError) else f"{cause(error)}."
        message = say("{path} could not be synced. {why}", path=shorten(pair.place.path), why=why)
        round_.notices.append(Notice("failed", message, pair.place.path))
        return "failed"


def _synced(round_: Round, pair: Pair, stamp: str) -> State:
    link = round_.links.get(pair.folder)
    state: State
    if link and link.real == pair.place.real and [*link.quiet] == [stamp, round_.tree.folder_ids.get(pair.folder)]:
        round_.notices += link.notices
        state, is_same = "synced", not link.notices
    elif why_it_stays(pair.place):
        return "left out"
    else:
        state, is_same = _exchanged(round_, pair, stamp)
    link = round_.links.get(pair.folder)
    if link and link.retiring and state == "synced":
        _retire(round_, pair.folder, link)
    elif link and pair.successor and is_same:
        successor = pair._replace(place=pair.successor, successor=None)
        if not (round_.is_left_out(successor) or why_it_stays(successor.place)):
            link = link_to(successor.place)._replace(retiring=link.real, retired=link.base)
            save_link(round_.machine.state, pair.folder, link)
            round_.links[pair.folder] = link
            return _synced(round_, successor, "")
    elif pair.successor and any(path.startswith(f"{pair.folder}/") for path in round_.outgoing):
        round_.needs_another = True  # The stand-in hands over once its own changes have left.
    return state


def _exchanged(round_: Round, pair: Pair, stamp: str) -> tuple[State, bool]:
    for attempts_left in reversed(range(_ATTEMPTS)):
        exchange = Exchange(round_, pair, stamp)
        try:
            state = exchange.run()
        except Stale:
            if not attempts_left:
                raise
        else:
            round_.notices += exchange.notices
            return state, exchange.is_same
    raise AssertionError("the last attempt returns or raises")


def _retire(round_: Round, folder: str, link: Link) -> None:
    """Empty a stand-in whose notes have reached their own place. What was written in it since stays, as a new store."""
    machine, stand_in = round_.machine, place_at(link.retiring, "project", round_.settings)

    def remove(draft: Draft) -> None:
        for file, key in link.retired.items():
            data = draft.read(name := other_name(file, stand_in))
            if data is not None and blob_id(data) == key:
                draft.write(name, None)

    if os.path.isdir(stand_in.real):
        machine.upkeep.change(stand_in, remove, "move")
        for subfolder, _, _ in os.walk(stand_in.real, topdown=False):
            with contextlib.suppress(OSError):
                os.rmdir(subfolder)
        machine.upkeep.losses.judge_now(stand_in)  # Until then, its missing folder would be shown as a possible loss.
    if not os.path.isdir(stand_in.real):
        machine.registry.remove_store(os.path.basename(stand_in.real))
    link = link._replace(retiring="", retired={})
    save_link(machine.state, folder, link)
    round_.links[folder] = link
