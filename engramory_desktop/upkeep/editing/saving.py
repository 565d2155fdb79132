"""Saving a note together with its pointer. Only the draft changes."""

import posixpath
import re
import unicodedata
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from engramory_desktop.files.reading import as_text
from engramory_desktop.messages import Refusal
from engramory_desktop.store.dates import field_date
from engramory_desktop.store.fields import read_fields
from engramory_desktop.store.listing import CONFLICT_COPY
from engramory_desktop.store.model import Note
from engramory_desktop.store.note_types import TYPES, type_named
from engramory_desktop.store.resolving import resolved
from engramory_desktop.upkeep.draft import Draft
from engramory_desktop.upkeep.editing.note_text import note_text, with_fields
from engramory_desktop.upkeep.index_text import pointer_line
from engramory_desktop.upkeep.outline import append_readably
from engramory_desktop.upkeep.secrets import find_secrets

LONGEST_NAME, LONGEST_DESCRIPTION, LARGEST_BODY = 120, 1_000, 64 * 1024
_LONGEST_STEM = 60  # Of four bytes each at most, which any file system takes.
_DEVICE = re.compile(r"con|prn|aux|nul|(?:com|lpt)\d")  # Windows opens these in place of a file.
_SIGNS = re.compile(r"[a-z][#+]+(?!\w)|^\W+$", re.IGNORECASE)  # Meaning that a file's name drops.
_UNSEEN = re.compile("[\0-\x1f\x7f-\x9f\ud800-\udfff]")


class Fact(NamedTuple):
    name: str
    description: str
    type: str
    body: str
    scope: str = ""
    date: str = ""


class Saved(NamedTuple):
    file: str
    indexed: bool
    excess: str  # By how much the pointer would pass the cap, if it was left out for that.


def checked(fact: Fact) -> Fact:
    """As it will be saved. Raises Refusal."""
    if (size := len(fact.body.encode(errors="replace"))) > LARGEST_BODY:
        raise Refusal("TOO_LARGE", f"The body has {size} bytes, and the limit is {LARGEST_BODY}. Keep one fact a note.")
    for field, limit in (("name", LONGEST_NAME), ("description", LONGEST_DESCRIPTION)):
        if len(getattr(fact, field)) > limit:
            raise Refusal("TOO_LARGE", f"The {field} is longer than its limit of {limit} characters.")
    name, description = (" ".join(_UNSEEN.sub(" ", text).split()) for text in fact[:2])
    name = re.sub(r"(?i)\.md$", "", name).strip()
    if not (name and description and fact.body.strip()):
        raise Refusal("INVALID", "A note needs a name, a description and a body.")
    if (kind := type_named(fact.type)) is None:
        raise Refusal("INVALID", f"The type must be one of {', '.join(TYPES)}.")
    day = field_date(fact.date[:100])
    if fact.date and day is None:
        raise Refusal("INVALID", "The date is not one real, certain day. Write it as 2026-03-05.")
    if secrets := find_secrets(f"{name}\n{description}\n{fact.body}"):
        what = f"{secrets[0].kind}: {secrets[0].masked}"
        raise Refusal("SECRET", f"Nothing was saved: it holds a secret ({what}). Save only where that is kept.")
    body = fact.body.replace("\r\n", "\n").replace("\0", "")
    return Fact(name, description, kind, body, fact.scope, day.isoformat() if day else "")


def note_named(name: str, notes: Iterable[Note]) -> Note | None:
    """By its file or its `name`. Case, and spaces for hyphens, make no difference; `C#` and `C++` stay two notes."""
    wanted, listed = _key(name), sorted(notes, key=lambda note: note.file.count("/"))
    exact = (note for note in listed if name in (note.file, note.name))
    alike = (
        note for note in listed if wanted in (_key(note.name), _key(note.file), _key(posixpath.basename(note.file)))
    )
    return next(exact, None) or next(alike, None)


def replaced_by(fact: Fact, notes: Iterable[Note]) -> Note | None:
    """A note on C# lies in `c.md`, and must not be overwritten by one on C."""
    has_signs = _SIGNS.search(fact.name)
    return note_named(fact.name, (note for note in notes if has_signs or not _SIGNS.search(note.name)))


def save(draft: Draft, fact: Fact, today: date) -> Saved:
    old = replaced_by(fact, draft.store.notes)
    file = old.file if old else draft.free_name(_stem(fact.name) + ".md")
    before = draft.read(file)
    created = "" if before and "created" in read_fields(as_text(before)).values else today.isoformat()
    fields = fact._asdict() | {"created": created, "updated": today.isoformat()}
    body = fields.pop("body")
    draft.write(file, with_fields(before, fields, body) if before else note_text(fields, body))
    draft.notes[file] = Note(file, fact.name, fact.description, fact.type, 0)
    return _point(draft, file, fact)


def _point(draft: Draft, file: str, fact: Fact) -> Saved:
    """By the guard's rule: an index may not grow past its cap."""
    index, cap, line = draft.index(), draft.place.cap, pointer_line(fact.name, file, fact.description)
    if index.is_wide():
        return Saved(file, False, "")
    before, pointers = cap.measure(index.data()), index.pointers()
    own = [pointer for pointer, found in resolved(pointers, [*draft.notes.values()], draft.place) if found == file]
    if not own:
        append_readably(index, [line], fact.type, draft.is_chinese())
    else:
        at, is_alone = own[0].line - 1, sum(pointer.line == own[0].line for pointer in pointers) == 1
        # One in a table or in a sentence is the author's own arrangement.
        if is_alone and (bullet := re.match(r"\s*(?:[-*+]|\d+\.)\s+(?=[*_]*\[)", index.lines[at])):
            del index.lines[at]
            if own[0].heading_type in (None, fact.type):
                index.insert(at, [bullet[0] + line.removeprefix("- ")])
            else:
                append_readably(index, [line], fact.type, draft.is_chinese())
    if not (excess := cap.excess(cap.measure(index.data()), before)):
        draft.write_index(index)
    return Saved(file, bool(own) or not excess, excess)


def _key(name: str) -> str:
    return re.sub(r"[\s_-]+", "-", unicodedata.normalize("NFC", name).casefold().strip().removesuffix(".md"))


def _stem(name: str) -> str:
    stem = re.sub(r"[\W_]+", "-", unicodedata.normalize("NFKC", name).lower())[:_LONGEST_STEM].strip("-")
    if CONFLICT_COPY.search(stem):
        stem = stem.replace("conflict", "-conflict")
    # Under these names a file would be taken for an index, or for a host's instructions.
    is_taken = _DEVICE.fullmatch(stem) or stem in ("", "memory", "agents", "claude", "gemini")
    return f"{stem}-note".strip("-") if is_taken else stem
