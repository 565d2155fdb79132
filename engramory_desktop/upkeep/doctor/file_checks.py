"""Runs the checks that need only one file. Their result holds for as long as that file stays the same."""

import re
from collections.abc import Callable
from functools import cache, partial
from typing import Literal, NamedTuple

from engramory_desktop.files.reading import MIB, as_text
from engramory_desktop.messages import Message, UserError, say
from engramory_desktop.store.edits import FILE_LIMIT, read_file
from engramory_desktop.store.fields import CR_ALONE, Fields, read_fields
from engramory_desktop.store.pointers import Pointer, find_pointers
from engramory_desktop.upkeep.doctor.conflicts import find_hunks
from engramory_desktop.upkeep.doctor.finding import Finding, Fix
from engramory_desktop.upkeep.doctor.schema_checks import field_faults, label_faults
from engramory_desktop.upkeep.doctor.text_checks import frontmatter_hints, repeated_prose
from engramory_desktop.upkeep.secrets import find_secrets

Role = Literal["index", "note", "aside"]  # Archived files and conflict copies are checked only for secrets.
_BRACKETED = re.compile(r"\[\[([^\[\]\n]{1,300})\]\]")


class FileReport(NamedTuple):
    """What was found in one file, and what the checks of the whole store need to know about it."""

    findings: tuple[Finding, ...] = ()
    data: bytes | None = None  # The content, kept only for an index that could be read as text.
    pointers: tuple[Pointer, ...] = ()  # For a note, whatever looks like a wikilink, even in code.
    fields: tuple[Finding, ...] = ()
    labels: tuple[Finding, ...] | None = None  # None where the note cannot be held to the schema.
    was_read: bool = True
    wikilinks: Callable[[], tuple[Pointer, ...]] = tuple  # Parses the real wikilinks, which is slow.


def examine_file(root: str, file: str, size: int, role: Role) -> FileReport:
    """Read one file and run the checks that its role calls for."""
    if size > FILE_LIMIT:
        message = say(
            "It is larger than {size} MiB, so it is left out of history and not checked. Split or shorten it.",
            size=FILE_LIMIT // MIB,
        )
        return FileReport((Finding("too-large", "hint", file, message),), was_read=False)
    try:
        data = read_file(root, file)
    except UserError as error:
        message = say("{reason} Check its permissions.", reason=error.message)
        return FileReport(() if role == "aside" else (Finding("unreadable", "problem", file, message),), was_read=False)
    if data is None:
        return FileReport(was_read=False)
    text = as_text(data)
    # Without its zero bytes, a key in UTF-16 reads as it does in UTF-8.
    found = tuple(_secret(file, *secret) for secret in find_secrets(text.replace("\0", "")))
    if role == "aside":
        return FileReport(found)
    if line := _first_foreign_line(data):
        message = say("It is not UTF-8, so agents may misread it. Save it as UTF-8.")
        return FileReport((*found, Finding("unreadable", "problem", file, message, line, detail="encoding")))
    markers = _markers(file, text, role)
    if role == "index":
        return FileReport(
            found + (markers or tuple(repeated_prose(file, text, role))), data, tuple(find_pointers(text))
        )
    if markers:
        return FileReport(found + markers)
    if fault := _note_fault(text, fields := read_fields(text)):
        return FileReport((*found, Finding("unreadable", "problem", file, fault, 1, detail=fault.template)))
    found += (*frontmatter_hints(file, text), *repeated_prose(file, text, role))
    names = (re.split(r"\\?\||#", inside)[0].strip() for inside in _BRACKETED.findall(text.replace("\r", " ")))
    alike = tuple(Pointer(0, name, True, None) for name in names if name)
    labels = None if fields.problem else tuple(label_faults(file, text))
    faults = tuple(field_faults(file, text, fields))
    return FileReport(found, None, alike, faults, labels, wikilinks=cache(partial(_wikilinks, root, file)))


def _wikilinks(root: str, file: str) -> tuple[Pointer, ...]:
    try:
        return tuple(pointer for pointer in find_pointers(as_text(read_file(root, file) or b"")) if pointer.wiki)
    except UserError:
        return ()


def _secret(file: str, line: int, kind: str, masked: str) -> Finding:
    message = say(
        "It holds what looks like a secret ({kind}: {masked}). Revoke that, and save only where it is kept.",
        kind=kind,
        masked=masked,
    )
    return Finding("secret", "problem", file, message, line, detail=masked)


def _first_foreign_line(data: bytes) -> int | None:
    try:
        data.decode()
    except UnicodeDecodeError as error:
        return data.count(b"\n", 0, error.start) + 1
    return data.count(b"\n", 0, data.index(0)) + 1 if 0 in data else None


def _markers(file: str, text: str, role: Role) -> tuple[Finding, ...]:
    hunks = find_hunks(text.split("\n")) if "<<<<<<<" in text else []
    if not hunks:
        return ()
    fixes: tuple[Fix, ...]
    if role == "index":
        message, fixes = say("It holds git's conflict markers. Keep the pointers of both sides."), ("keep-both",)
    else:
        message = say("It holds git's conflict markers. Compare the two sides and pick one.")
        fixes = ("keep-original", "keep-copy")
    return (Finding("conflict", "problem", file, message, hunks[0].start + 1, fixes=fixes),)


def _note_fault(text: str, fields: Fields) -> Message | None:
    if not text.strip():
        return say("It is empty. Restore it from History, or delete it and its pointer.")
    if fields.problem == CR_ALONE:
        return CR_ALONE
    if text.startswith("---") and fields.problem:
        return say("Its frontmatter is never closed. Add a line of --- below the last field.")
    return None
