"""Formats stores for `engramory status`, as JSON and as text."""

import io
import sys
import unicodedata
from collections.abc import Sequence
from datetime import date

from rich.console import Console
from rich.text import Text

from engramory_desktop.files.paths import for_shell, shorten
from engramory_desktop.messages import fill
from engramory_desktop.service.history.absent_stores import LOST
from engramory_desktop.store.cap import Cap, Size
from engramory_desktop.store.cuts import describe_cuts
from engramory_desktop.store.dates import YEARLY
from engramory_desktop.store.listing import is_readme
from engramory_desktop.store.model import MAX_NAMES, Index, LoadedFile, Note, Store
from engramory_desktop.store.note_types import TYPES, UNTYPED

_COLOURS = {"ok": "green", "warn": "yellow", "over": "red"}
_BAR = 20


def within_name_bound(stores: Sequence[Store]) -> list[Store]:
    """Shorten the stores' lists of notes so that together they hold at most `MAX_NAMES` names."""
    shown, room = [], MAX_NAMES
    for store in stores:
        shown.append(store.first_names(room))
        room -= len(shown[-1].notes) + len(shown[-1].archive)
    return shown


def store_json(store: Store) -> dict[str, object]:
    place = store.place
    fields: dict[str, object] = {
        "path": place.path,
        "kind": place.kind,
        "name": place.name,
        "project": place.project
        and {"id": place.project.id, "name": place.project.name, "paused": place.project.paused},
        "stranded": place.stranded,
        "truncated": store.truncated,
        "index": _gauge_json(store.gauge, place.cap),
        "notes": [_note_json(note) for note in store.notes],
        "archive": [{"file": note.file, "name": note.name} for note in store.archive],
    }
    if place.own_format:
        fields |= {"ownFormat": True, "loaded": [_loaded_json(loaded) for loaded in store.loaded]}
    if store.problem:
        fields["problem"] = str(store.problem)
    if store.problem == LOST:
        fields["lost"] = True
    return fields


def _gauge_json(gauge: Index, cap: Cap) -> dict[str, object]:
    """A limit that an agent does not set on its own memory is null."""
    most = {limit.unit: limit.most for limit in cap.limits}
    fields: dict[str, object] = {
        "state": gauge.state,
        "lines": gauge.size.lines,
        "bytes": gauge.size.bytes,
        "maxLines": most.get("lines"),
        "maxBytes": cap.max_bytes if "lines" in most else most.get("bytes"),
        "cutLine": gauge.cut_line,
    }
    if "characters" in most:
        fields |= {"characters": gauge.size.characters, "maxCharacters": most["characters"]}
    return fields | {"cutEndLine": gauge.cut_end} if cap.own_rule else fields


def _loaded_json(loaded: LoadedFile) -> dict[str, object]:
    fields = {"file": loaded.file, **_gauge_json(loaded.gauge, loaded.cap)}
    return fields if loaded.entries is None else fields | {"entries": loaded.entries}


def _note_json(note: Note) -> dict[str, object]:
    fields = {key: getattr(note, key) for key in ("file", "name", "description", "type", "indexed", "visible")}
    if note.day:
        fields |= {"date": note.day.isoformat(), "due": note.is_due(date.today())}
    if note.is_yearly and (day := note.current_day(date.today())):
        fields |= {"repeat": YEARLY, "next": day.isoformat()}
    return fields | ({"problem": str(note.problem)} if note.problem else {})


def figures(size: Size, cap: Cap) -> str:
    """Say how an index measures against each limit of its cap, such as `84 / 200 lines`."""
    limited = ", ".join(f"{size.of(limit.unit)} / {limit.most} {limit.unit}" for limit in cap.limits)
    counts: dict[str, object] = {"lines": size.lines, "bytes": size.bytes}
    return limited or fill("{lines:# line|# lines}, {bytes:# byte|# bytes}, no cap", counts)


def prepare_output() -> None:
    """Write UTF-8 to pipes and files, for which Windows would use a code page that may lack Chinese."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="replace")


def printable(text: str) -> str:
    """Put a text on one line and replace its control characters, which an agent could use to command the terminal."""
    return "".join(letter if _is_harmless(letter) else "?" for letter in " ".join(text.split("\n")))


def _is_harmless(letter: str) -> bool:
    """Python counts neither the other kinds of space as printable, nor the joiners within emoji and Persian words."""
    return letter.isprintable() or unicodedata.category(letter) == "Zs" or letter in "\u200c\u200d"


def print_store(console: Console, store: Store) -> None:
    place = store.place
    kind = f"{place.kind}, stranded" if place.stranded else place.kind
    if place.project and place.project.paused:
        kind += ", paused"
    console.print(
        Text.assemble((printable(place.name), "bold"), f"  {printable(shorten(place.path))}  ", (kind, "dim"))
    )
    for loaded in store.loaded:
        entries = "" if loaded.entries is None else fill(", {count:# entry|# entries}", {"count": loaded.entries})
        _print_gauge(console, loaded.gauge.size, loaded.cap, f"  {loaded.file}{entries}")
    if store.has_index and not place.own_format:
        _print_gauge(console, store.gauge.size, place.cap)
    warnings = [str(store.problem)] if store.problem else []
    if store.problem == LOST:
        warnings.append(f"To do that: engramory restore {for_shell(place.path)} --loss")
    if place.own_format:
        warnings += map(str, describe_cuts(store))
    elif store.gauge.cut_line:
        warnings.append(f"Over the cap: agents see nothing from line {store.gauge.cut_line} on.")
    if store.truncated:
        warnings.append("There is more here than can be listed.")
    for warning in warnings:
        console.print(Text(f"  {printable(warning)}", "red"))
    today = date.today()
    groups = {"due": store.due_plans(today)}
    for kind in (*TYPES, UNTYPED):
        groups[kind] = [note for note in store.notes if note.type == kind and not note.is_due(today)]
    for group, notes in groups.items():
        if notes:
            console.print(Text(f"  {'files' if place.own_format else group} ({len(notes)})", "cyan"))
        for note in notes:
            marks = "".join(f"  {mark}" for mark in _marks(note))
            console.print(Text.assemble(f"    {printable(note.name)}", (marks, "yellow")))
    if store.archive:
        console.print(Text(f"  archive ({len(store.archive)})", "dim"))


def _print_gauge(console: Console, size: Size, cap: Cap, remark: str = "") -> None:
    if not cap.limits:
        console.print(Text(f"  {figures(size, cap)}"))
    for limit in cap.limits:
        amount = size.of(limit.unit)
        filled = min(_BAR, round(_BAR * amount / limit.most))
        bar = ("#" * filled, _COLOURS[limit.level(size)]), ("." * (_BAR - filled), "dim")
        console.print(Text.assemble("  ", *bar, f" {amount} / {limit.most} {limit.unit}{remark}"))


def _marks(note: Note) -> list[str]:
    marks = []
    if note.indexed and not note.visible:
        marks.append("past the cap")
    elif not note.indexed and not is_readme(note.file):
        marks.append("not in the index")
    if day := note.current_day(date.today()):
        marks.append(f"due {day}" if note.is_due(date.today()) else str(day))
    if note.is_yearly:
        marks.append(YEARLY)
    if note.problem:
        marks.append(printable(str(note.problem)))
    return marks
