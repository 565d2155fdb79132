"""Scans a store in an agent's own format. It has no pointers, so every file is listed, the loaded ones first."""

import os

from engramory_desktop.files.paths import Identity, path_is_link
from engramory_desktop.files.reading import MIB, as_text
from engramory_desktop.messages import Message, cause, say
from engramory_desktop.store.cap import Cap
from engramory_desktop.store.edits import FILE_LIMIT
from engramory_desktop.store.index import read_index
from engramory_desktop.store.listing import Listing
from engramory_desktop.store.model import Index, LoadedFile, Note, Place, Store
from engramory_desktop.store.note_types import UNTYPED
from engramory_desktop.store.other_formats.own_format import OwnFormat, entries_of


def scan_own_format(place: Place, own: OwnFormat, identity: Identity | None, listing: Listing) -> Store:
    """Measure the files that the agent loads, and list the others without reading them."""
    problems: dict[str, Message | None] = {file: _link_problem(file) for file in listing.links}
    loaded = []
    for file, cap in ((place.index_name, place.cap), *own.caps):
        if file in listing.files:
            measured, problems[file] = _measured(place, own, file, cap)
            loaded += [measured] if measured else []
    for file, info in listing.files.items():
        if info.st_size > FILE_LIMIT:
            problems[file] = say(
                "{file} is larger than {size} MiB, so it is not kept in history.", file=file, size=FILE_LIMIT // MIB
            )
    times = dict.fromkeys(listing.links, 0.0) | {file: info.st_mtime for file, info in listing.files.items()}
    files = dict.fromkeys([*(one.file for one in loaded), *sorted(times)])
    notes = tuple(Note(file, file, "", UNTYPED, times[file], True, True, problems.get(file)) for file in files)
    gauge = next((one.gauge for one in loaded if one.file == place.index_name), Index())
    problem = own.problem or _problem(place, own, listing, problems)
    return Store(place, identity, gauge, notes, (), listing.truncated, problem, tuple(loaded))


def _measured(place: Place, own: OwnFormat, file: str, cap: Cap) -> tuple[LoadedFile | None, Message | None]:
    """Measure one loaded file, and say what is wrong with it apart from its size."""
    try:
        index = read_index(os.path.join(place.real, file), cap)
    except OSError as error:
        return None, say("{index} cannot be read: {cause}.", index=file, cause=cause(error))
    text = as_text(index.head)
    entries = entries_of(text, own.separator) if own.separator else None
    loaded = LoadedFile(file, cap, index.gauge, None if entries is None else len(entries))
    if len(index.head) < index.info.st_size:
        return loaded, say("Only the first {size} MiB of {index} were read.", size=len(index.head) // MIB, index=file)
    if "\ufffd" in text or "\0" in text:
        return loaded, say("{index} is not UTF-8, so agents may misread it. Save it as UTF-8.", index=file)
    if entries and cap.limits and max(map(len, entries)) > cap.limits[0].most:
        return loaded, say(
            "{file} is not in {agent}'s layout, which is short entries with a line holding {separator} between them.",
            file=file,
            agent=own.agent,
            separator=own.separator,
        )
    return loaded, None


def _problem(place: Place, own: OwnFormat, listing: Listing, problems: dict[str, Message | None]) -> Message | None:
    """Return the first thing that keeps the store from being shown whole."""
    for file in (place.index_name, *(file for file, _ in own.caps)):
        if problem := problems.get(file):
            return problem
    for folder in (path.rstrip("/") for path in place.only or () if path.endswith("/")):
        if path_is_link(os.path.join(place.real, folder)):
            return _link_problem(folder)
    if listing.unreadable:
        return say("The folder {folder} cannot be read, so its notes are missing.", folder=listing.unreadable[0])
    if place.index_name not in listing.files:
        return say("There is no {file} here for {agent} to load.", file=place.index_name, agent=own.agent)
    return None


def _link_problem(file: str) -> Message:
    return say("{file} is a link, so it is not measured, searched or recorded.", file=file)
