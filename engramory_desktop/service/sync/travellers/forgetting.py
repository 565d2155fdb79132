"""Carries *Forget for good* to the other machines.

Forgetting leaves a tombstone here. The next round pushes it, together with the note's deletion, before the store is
merged: whatever else is held in that store, and whoever has edited the note since. Every other machine takes the note
out of its store once, when it first meets the tombstone, and that too before the store is merged. So a file that the
repository has beside a tombstone of its name is a new note, and stays.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from engramory_desktop.db.forgotten import Erasure, ForgottenNotes, Tombstone
from engramory_desktop.files.paths import shorten
from engramory_desktop.messages import UserError, cause, say
from engramory_desktop.service.sync.exchange import CONFLICTS
from engramory_desktop.service.sync.links import save_link
from engramory_desktop.service.sync.local_files import read_store
from engramory_desktop.service.sync.pairing import why_it_stays
from engramory_desktop.service.sync.rounds import Pair, Round
from engramory_desktop.service.sync.setup import machine_name
from engramory_desktop.store.edits import FILE_LIMIT
from engramory_desktop.store.model import Place
from engramory_desktop.sync import layout
from engramory_desktop.sync.layout import FORGOTTEN, INDEX, blob_id
from engramory_desktop.sync.reports import Notice
from engramory_desktop.upkeep.compaction.archiving import live_name
from engramory_desktop.upkeep.draft import Draft
from engramory_desktop.upkeep.editing.forget_in_store import TraceRemover

_FILE = re.compile(rf"{FORGOTTEN}/(?P<folder>.+)/(?P<id>[0-9a-f]{{16}})\.json")


def apply_tombstones(round_: Round, notes: ForgottenNotes, pairs: Sequence[Pair]) -> list[Pair]:
    """Send and carry out the tombstones that are new. Return the stores that may be merged in this round."""
    known, theirs = notes.tombstones(), _tombstones_in(round_)
    ours = defaultdict[str, list[Tombstone]](list)
    for tombstone in known.values():
        for real in tombstone.stores:
            ours[real].append(tombstone)
    ready = []
    for pair in pairs:
        try:
            there = theirs.get(pair.folder, {})
            for tombstone in there.values():
                _meet(round_, notes, pair, tombstone, known.get(tombstone.id))
            unsent = [one for one in ours.get(pair.place.real, ()) if one.id not in there]
            if unsent and _send(round_, pair, unsent):
                round_.needs_another = True
            else:
                ready.append(pair)
        except (UserError, OSError) as error:
            why = error.message if isinstance(error, UserError) else f"{cause(error)}."
            message = say("{path} could not be synced. {why}", path=shorten(pair.place.path), why=why)
            round_.notices.append(Notice("failed", message, pair.place.path))
            round_.report(pair.folder, pair.place, "failed")
    return ready


def _tombstones_in(round_: Round) -> dict[str, dict[str, Tombstone]]:
    """Return the repository's tombstones, by their store's folder and their id."""

    def texts(value: object) -> list[str]:
        return [one for one in value if isinstance(one, str)] if isinstance(value, list) else []

    found = defaultdict[str, dict[str, Tombstone]](dict)
    for path, card in round_.tree.jsons(f"{FORGOTTEN}/{file}" for file in round_.tree.below(FORGOTTEN)).items():
        if named := _FILE.fullmatch(path):
            names, contents = texts(card.get("names")), texts(card.get("contents"))
            machine = machine_name(str(card.get("machine") or "machine"))
            found[named["folder"]][named["id"]] = Tombstone(named["id"], names, contents, machine)
    return found


def _send(round_: Round, pair: Pair, tombstones: Sequence[Tombstone]) -> bool:
    """Push tombstones, and delete their notes in the repository. Return whether there were any such notes."""
    if pair.folder not in round_.tree.folder_ids and (round_.is_left_out(pair) or why_it_stays(pair.place)):
        return False
    entries, going = round_.tree.below(pair.folder), set[str]()
    theirs = {file: entry.id for file, entry in entries.items() if entry.is_regular and entry.size <= FILE_LIMIT}
    base = _base(round_, pair)
    for one in tombstones:
        fields = {"names": one.names, "contents": one.contents, "machine": one.machine or round_.setup.machine}
        round_.outgoing[f"{FORGOTTEN}/{pair.folder}/{one.id}.json"] = layout.json_file(fields)
        round_.sent += 1
        going.update(_matching(one, theirs, base))  # Whoever sent these had not met it, or would have sent it too.
    if not going:
        return False
    round_.outgoing |= {f"{pair.folder}/{file}": None for file in going}
    if INDEX in theirs:
        versions = {file: [round_.tree.read(entries[file])] for file in going}
        remover = TraceRemover(round_.machine.upkeep.draft(pair.place), versions)
        index = round_.tree.read(entries[INDEX])
        round_.outgoing[f"{pair.folder}/{INDEX}"] = remover.cleaned(pair.place.index_name, index)
    _drop_from_base(round_, pair, going)
    return True


def _meet(round_: Round, notes: ForgottenNotes, pair: Pair, tombstone: Tombstone, known: Tombstone | None) -> None:
    """Take a tombstone's note out of the stores that have not met the tombstone yet."""
    stores = list(known.stores) if known else []
    # Once it has been carried out here, a store with another path may be the same one, with a new note of that name.
    sought = tombstone._replace(names=()) if known else tombstone
    for place in filter(None, (pair.place, pair.successor)):
        if place.real in stores or round_.is_left_out(pair._replace(place=place)) or why_it_stays(place):
            continue
        history = round_.machine.upkeep.history
        with history.explaining():
            if not os.path.isdir(place.real) and (
                history.heads(place) or (place is pair.place and _base(round_, pair))
            ):
                continue  # It is away, and meets the tombstone when it is back.
            erasures = _take_out(round_, pair, place, tombstone if place is pair.successor else sought)
        stores.append(place.real)
        notes.save(tombstone._replace(stores=stores), erasures)


def _take_out(round_: Round, pair: Pair, place: Place, tombstone: Tombstone) -> list[Erasure]:
    """Delete the note here, and return what history still has of it."""
    upkeep, base = round_.machine.upkeep, _base(round_, pair) if place is pair.place else {}
    theirs = {file: entry.id for file, entry in round_.tree.below(pair.folder).items()}
    ours = {file: blob_id(data) for file, data in read_store(place, base).contents.items()}
    unshared = {file: key for file, key in ours.items() if theirs.get(file, "") not in (key, base.get(file))}
    going = _matching(tombstone, unshared, base)

    def remove(draft: Draft) -> None:
        for file in going:
            if file in theirs and file in base:  # A new note has taken over the name, and its line in the index.
                draft.write(file, None)
            elif (data := draft.read(file)) is not None:
                TraceRemover(draft, {file: [data]}).remove_from_store(file)
                draft.notes.pop(file, None)

    if going:
        upkeep.change(place, remove, "sync", tombstone.machine)
        _drop_from_base(round_, pair, going)
        round_.received += len(going)
    heads, latest = upkeep.history.heads(place), upkeep.history.changes(place, limit=1)
    kept = (file for file in heads if file in going or (file not in ours and tombstone.has_name(file)))
    return [
        Erasure(place.real, place.path, place.kind, file, tombstone.machine, latest[0].id) for file in kept if latest
    ]


def _matching(tombstone: Tombstone, files: Mapping[str, str], base: Mapping[str, str]) -> list[str]:
    """Return the files that are the forgotten note. One that is new may be that note, archived or renamed."""

    def is_the_note(file: str) -> bool:
        is_moved = file not in base and (tombstone.has_name(live_name(file)) or tombstone.has_content(files[file]))
        return tombstone.has_name(file) or is_moved

    return [file for file in files if file != INDEX and is_the_note(file)]


def _base(round_: Round, pair: Pair) -> Mapping[str, str]:
    link = round_.links.get(pair.folder)
    return link.base if link and link.real == pair.place.real else {}


def _drop_from_base(round_: Round, pair: Pair, files: Iterable[str]) -> None:
    """Let whatever has one of these names from now on count as a new note."""
    if link := round_.links.get(pair.folder):
        gone = set(files)
        link = link._replace(base={file: key for file, key in link.base.items() if file not in gone}, quiet=())
        save_link(round_.machine.state, pair.folder, link)
        round_.links[pair.folder] = link
        round_.machine.state.put({f"{CONFLICTS}{link.real}\0{file}": None for file in gone})
