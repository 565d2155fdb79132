"""Runs all of the doctor's checks on a store. A store that works gets no findings."""

import os
import posixpath
import time
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from engramory_desktop.files.paths import Stamp, path_is_link, stamp_of
from engramory_desktop.messages import say
from engramory_desktop.store.creating import is_open_to_git
from engramory_desktop.store.listing import Listing, is_archived, is_readme, list_store
from engramory_desktop.store.model import Note, Store
from engramory_desktop.store.note_types import UNTYPED
from engramory_desktop.store.projects import STORE_FOLDER
from engramory_desktop.upkeep.compaction.plan import first_useful_step
from engramory_desktop.upkeep.doctor.conflicts import original_of
from engramory_desktop.upkeep.doctor.file_checks import FileReport, Role, examine_file
from engramory_desktop.upkeep.doctor.finding import Finding, Fix
from engramory_desktop.upkeep.doctor.own_format_checks import own_format_findings
from engramory_desktop.upkeep.doctor.pointer_checks import (
    dead_pointers,
    dead_wikilinks,
    repeated_lines,
    unindexed_notes,
)
from engramory_desktop.upkeep.doctor.schema_checks import faults_for_type
from engramory_desktop.upkeep.index_text import IndexText

_NAMES_SHOWN = 50
# File times are coarse, so a file this fresh could change again without its stamp changing.
_SETTLED_SECONDS = 2


class Doctor:
    """Examines one store, from any thread. A file is read again only once it has changed."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, Role, Stamp], FileReport] = {}

    def examine(self, store: Store, *, schema: bool, in_history: Callable[[str], bool]) -> list[Finding]:
        """List the findings, problems first. A store that cannot be listed has none, and its `problem` says why."""
        if store.identity is None:
            return []
        place = store.place
        try:
            listing = list_store(place.real, place.only)
        except OSError:
            return []
        if place.own_format:
            return list(own_format_findings(store, place.own_format, listing.links))
        reports = self._read(store, listing)
        found = [*_store_findings(store), *_listing_findings(store, listing)]
        found += (_conflict_copy(copy, store, listing, reports) for copy in listing.conflicts)
        found += (finding for report in reports.values() for finding in report.findings)
        found += _pointer_findings(store, listing, reports, in_history)
        if schema and STORE_FOLDER in (os.path.basename(os.path.normpath(place.path)), os.path.basename(place.real)):
            for note in (note for note in store.notes if not is_readme(note.file)):
                report = reports.get(note.file, FileReport())
                found += report.fields
                found += () if report.labels is None else faults_for_type(note.file, note.type, report.labels)
        return list(_told_apart(_in_reading_order(found, place.index_name)))

    def _read(self, store: Store, listing: Listing) -> dict[str, FileReport]:
        """Examine each file of the store, reusing the results for those that have not changed."""
        place, notes = store.place, {note.file for note in store.notes}
        files = listing.files | listing.conflicts
        if place.index_name not in files and store.has_index:  # In another letter case, or no `.md` file.
            files = {file: info for file, info in files.items() if file.casefold() != place.index_name.casefold()}
            try:
                files[place.index_name] = os.lstat(os.path.join(place.real, place.index_name))
            except OSError:
                return {}
        reports, settled, now = {}, {}, time.time()
        for file, info in files.items():
            role: Role = "index" if file == place.index_name else "note" if file in notes else "aside"
            key = file, role, stamp_of(info)
            reports[file] = self._known.get(key) or examine_file(place.real, file, info.st_size, role)
            if reports[file].was_read and abs(now - info.st_mtime) > _SETTLED_SECONDS:
                settled[key] = reports[file]
        self._known = settled
        return reports


def _store_findings(store: Store) -> Iterator[Finding]:
    index = store.place.index_name
    if store.gauge.state == "over":
        yield _over_cap(store)
    if is_open_to_git(store.place):
        message = say("Git does not ignore this store, so its notes could be committed. Add it to .gitignore.")
        yield Finding("not-ignored", "problem", index, message, fixes=("ignore",))


def _over_cap(store: Store) -> Finding:
    """Describe an index that is over its cap. Compacting is offered only if it would make the index smaller."""
    index, line, files = store.place.index_name, store.gauge.cut_line, [note.file for note in store.past_cap]
    if first_useful_step(store) is None:
        message = say(
            "It is over its cap: agents see nothing from line {line} on. Nothing more can be moved out of it, "
            "so edit it or merge notes.",
            line=line,
        )
        return Finding("over-cap", "problem", index, message, line)
    message = say("It is over its cap: agents see nothing from line {line} on. Compact it.", line=line)
    if files:
        message = say(
            "It is over its cap: agents see nothing from line {line} on. Compact it. Not visible: {notes}",
            line=line,
            notes=", ".join(files[:_NAMES_SHOWN]) + (", …" if len(files) > _NAMES_SHOWN else ""),
        )
    return Finding("over-cap", "problem", index, message, line, fixes=("compact",))


def _listing_findings(store: Store, listing: Listing) -> Iterator[Finding]:
    index = store.place.index_name
    links = {file for file in listing.links if not is_archived(file) and file.casefold() != index.casefold()}
    links |= {index} if path_is_link(os.path.join(store.place.real, index)) else set()
    for file in links:
        yield Finding("link", "problem", file, say("It is a link, which is not followed. Put the file itself there."))
    for folder in listing.unreadable:
        message = say("This folder cannot be read, so its notes are missing. Check its permissions.")
        yield Finding("unreadable", "problem", folder.rstrip("/"), message)
    first: dict[str, str] = {}
    for file in sorted(listing.files, key=lambda file: _index_first(file, index)):
        if (other := first.setdefault(unicodedata.normalize("NFC", file).lower(), file)) != file:
            message = say(
                "Its name differs from {other} only in case, so some systems keep just one of them. Rename it.",
                other=other,
            )
            yield Finding("duplicate", "problem", file, message)


def _conflict_copy(copy: str, store: Store, listing: Listing, reports: dict[str, FileReport]) -> Finding:
    file, index = original_of(copy), store.place.index_name
    fixes: tuple[Fix, ...]
    if file == index:
        message = say("It is a conflict copy of {file}. Keep the pointers of both.", file=file)
        fixes = ("keep-both",)
    elif file in listing.files:
        message = say("It is a conflict copy of {file}. Compare the two and pick one.", file=file)
        fixes = ("keep-original", "keep-copy")
    else:
        message = say("It is a conflict copy of {file}, which is gone. Keep the copy, or delete it.", file=file)
        fixes = ("keep-copy",)
    is_stuck = file in listing.links or (file == index and _is_index_unknown(store, reports))
    if is_stuck or not all(reports[side].was_read for side in (file, copy) if side in reports):
        fixes = ()
    return Finding("conflict", "problem", copy, message, None, file, fixes)


def _is_index_unknown(store: Store, reports: dict[str, FileReport]) -> bool:
    """Whether the store has an index that cannot be read, so that its pointers are unknown."""
    name = store.place.index_name
    return reports.get(name, FileReport()).data is None and os.path.lexists(os.path.join(store.place.real, name))


def _pointer_findings(
    store: Store, listing: Listing, reports: dict[str, FileReport], in_history: Callable[[str], bool]
) -> Iterator[Finding]:
    place = store.place
    # A pointer to a link or to a note in conflict is sound: those have findings of their own.
    others = {place.index_name, *listing.links, *map(original_of, listing.conflicts)}
    stand_ins = (Note(file, posixpath.basename(file), "", UNTYPED, 0) for file in others)
    known = [*store.notes, *store.archive, *stand_ins]
    yield from dead_wikilinks(store, {file: one for file, one in reports.items() if file != place.index_name}, known)
    if _is_index_unknown(store, reports):
        return
    report = reports.get(place.index_name, FileReport())
    index = IndexText(report.data or b"")
    yield from dead_pointers(store, report.pointers, known, in_history)
    yield from unindexed_notes(store, index, report.pointers)
    if not any(finding.code == "conflict" for finding in report.findings):  # The two sides may well share a line.
        yield from repeated_lines(place, index, report.pointers)


def _in_reading_order(findings: list[Finding], index: str) -> list[Finding]:
    """Put problems before hints, and order each of the two by file and line, starting with the index."""
    by_place = sorted(findings, key=lambda one: (_index_first(one.file, index), one.line or 0))
    problems = [one for one in by_place if one.severity == "problem"]
    return problems + [one for one in by_place if one.severity != "problem"]


def _index_first(file: str, index: str) -> str:
    """Return a key that sorts files by name, with the index before all others."""
    return "" if file == index else file


def _told_apart(findings: Iterable[Finding]) -> Iterator[Finding]:
    """Number the findings that would otherwise share a key, so that each can be dismissed by itself."""
    seen = Counter[str]()
    for finding in findings:
        seen[key := finding.key] += 1
        yield finding if seen[key] == 1 else finding._replace(detail=f"{finding.detail}\0{seen[key]}")
