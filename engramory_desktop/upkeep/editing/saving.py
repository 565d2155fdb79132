"""Saves a note together with its pointer. Only the draft is changed here, and the caller applies it."""

import os
import posixpath
import re
import stat
from datetime import date
from typing import NamedTuple

from engramory_desktop.files.reading import as_text
from engramory_desktop.messages import Refusal
from engramory_desktop.store.dates import NEVER, YEARLY, field_date, repeat_named, stated_date
from engramory_desktop.store.fields import read_fields
from engramory_desktop.store.listing import is_readme
from engramory_desktop.store.model import Note, Place, Store
from engramory_desktop.store.note_types import TYPES, type_named
from engramory_desktop.store.pointers import Pointer
from engramory_desktop.store.resolving import resolved
from engramory_desktop.store.scan import note_from
from engramory_desktop.upkeep.draft import Draft
from engramory_desktop.upkeep.editing.note_names import candidates, file_stem, notes_named
from engramory_desktop.upkeep.editing.note_text import split_frontmatter, with_fields
from engramory_desktop.upkeep.filing import Subject, file_above_sections, file_pointers
from engramory_desktop.upkeep.index_text import IndexText, pointer_to
from engramory_desktop.upkeep.secrets import find_secrets

LONGEST_NAME, LONGEST_DESCRIPTION, LARGEST_BODY = 120, 1_000, 64 * 1024
_SIGNS = re.compile(r"[a-z][#+]+(?!\w)|^\W+$", re.IGNORECASE)  # They carry meaning, but a file's name drops them.
_BULLET_BEFORE_LINK = re.compile(r"\s*(?:[-*+]|\d+\.)\s+(?=[*_]*\[)")
_WRAPPED = re.compile(r"[ \t]+(?![-*+]\s|\d+[.)]\s|```|~~~|[|>#<])\S")
_UNSEEN = re.compile("[\0-\x1f\x7f-\x9f\ud800-\udfff]")


class Fact(NamedTuple):
    """What an agent asks to have saved."""

    name: str
    description: str
    type: str
    body: str
    scope: str = ""
    date: str = ""
    repeat: str = ""  # `yearly` or `never`. If it is empty, a plan that is saved again repeats as it did before.


class SaveResult(NamedTuple):
    """What a save did: which file it wrote, and whether a pointer leads to it."""

    file: str
    indexed: bool
    obstacle: str = ""  # Why the index was left as it is, in words that follow its path: "is read-only".
    is_full: bool = False
    replaced: bool = False
    namesake: Note | None = None  # The note of the same name that was kept, because it is about another day.


def checked(fact: Fact) -> Fact:
    """Return the fact as it will be saved. Raises Refusal if it is too large, incomplete or holds a secret."""
    if (size := len(fact.body.encode(errors="replace"))) > LARGEST_BODY:
        raise Refusal("TOO_LARGE", f"The body has {size} bytes, and the limit is {LARGEST_BODY}. Keep one fact a note.")
    for field, limit in (("name", LONGEST_NAME), ("description", LONGEST_DESCRIPTION)):
        if len(getattr(fact, field)) > limit:
            raise Refusal("TOO_LARGE", f"The {field} is longer than its limit of {limit} characters.")
    name, description = (" ".join(_UNSEEN.sub(" ", text).split()) for text in (fact.name, fact.description))
    name = re.sub(r"(?i)\.md$", "", name).strip()
    body = fact.body.replace("\r\n", "\n").replace("\0", "")
    frontmatter, prose = split_frontmatter(body)
    if not (name and description and prose.strip()):
        raise Refusal("INVALID", "A note needs a name, a description and a body.")
    if (kind := type_named(fact.type)) is None:
        raise Refusal("INVALID", f"The type must be one of {', '.join(TYPES)}.")
    in_body = read_fields(f"---\n{frontmatter}---\n").values
    day = field_date((fact.date or in_body.get("date", ""))[:100])
    if fact.date and day is None:
        raise Refusal("INVALID", "The date is not one real, certain day. Write it as 2026-03-05.")
    repeat = repeat_named(fact.repeat or in_body.get("repeat", ""))
    if fact.repeat and repeat is None:
        raise Refusal("INVALID", f'The repeat must be "{YEARLY}" or "{NEVER}".')
    if repeat == YEARLY and kind != "upcoming":
        raise Refusal("INVALID", "Only a plan can repeat. Save it with the type upcoming, or leave repeat out.")
    if secrets := find_secrets(f"{name}\n{description}\n{body}"):
        what = f"{secrets[0].kind}: {secrets[0].masked}"
        raise Refusal("SECRET", f"Nothing was saved: it holds a secret ({what}). Save only where that is kept.")
    return Fact(name, description, kind, body, fact.scope, day.isoformat() if day else "", repeat or "")


def namesakes(fact: Fact, store: Store) -> list[Note]:
    """List the notes that have this fact's name. A note on C# lies in `c.md`, but is no namesake of one on C."""
    has_signs = _SIGNS.search(fact.name)
    notes = (note for note in candidates(store, fact.name) if has_signs or not _SIGNS.search(note.name))
    return notes_named(fact.name, (note for note in notes if note.indexed or not is_readme(note.file)))


def require_writable(place: Place, file: str) -> None:
    """Raise Refusal for a note that the user has made read-only."""
    if is_read_only(place, file):
        raise Refusal("READ_ONLY", f"Nothing was changed: {place.path_of(file)} is read-only. Tell the user.")


def save(draft: Draft, fact: Fact, today: date) -> SaveResult:
    """Write the note and its pointer into the draft. A note of the same name is replaced."""
    same_name, day = namesakes(fact, draft.store), _day_of(fact)
    yearly = [note for note in same_name if note.is_yearly]  # A plan is not confused with a moment that it led to.
    old = next((note for note in (*yearly, *same_name) if not _is_another_event(note, fact, day, today)), None)
    if old:
        require_writable(draft.place, old.file)
        file = old.file
    else:
        file = draft.free_name(file_stem(fact.name) + (f"-{day or today}.md" if same_name else ".md"))
    before = draft.read(file) or b""
    fields = fact._asdict() | {"created": today.isoformat(), "updated": today.isoformat()}
    body = fields.pop("body")
    given = f"---\n{split_frontmatter(body)[0]}---\n"
    if any("created" in read_fields(text).values for text in (as_text(before), given)):
        del fields["created"]
    if fact.repeat == NEVER and not (old and old.says_yearly):
        del fields["repeat"]
    data = with_fields(before, fields, body)
    written = note_from(file, read_fields(as_text(data)).values, as_text(data))
    if fact.repeat == YEARLY and written.day is None:
        raise Refusal("INVALID", "A yearly plan needs a date. If you do not know its first year, give its next day.")
    draft.write(file, data)
    draft.notes[file] = written._replace(name=fact.name, description=fact.description, type=fact.type)
    saved = point_to(draft, draft.notes[file], was_indexed=bool(old and old.indexed))
    return saved._replace(replaced=bool(old), namesake=same_name[0] if same_name and not old else None)


def _day_of(fact: Fact) -> date | None:
    """Return the day that the fact states, found as a scan will find it."""
    fields = {"date": fact.date, "description": fact.description}
    return stated_date(fields, fact.name, split_frontmatter(fact.body)[1])[0]


def _is_another_event(note: Note, fact: Fact, day: date | None, today: date) -> bool:
    """Whether a note of the same name is about another day, like last month's "dinner", and so must be kept."""
    if "moment" not in (note.type, fact.type) or note.day is None:
        return False
    if note.is_yearly or fact.repeat == YEARLY:  # The plan stays, and each year's moment is a note of its own.
        return True
    if day:
        return day != note.day
    if note.type == "upcoming":  # A plan becomes a moment once its day has come.
        return note.day > today
    # With no date, a moment is today's, unless the save corrects one that was only just written.
    return fact.type == "moment" and today not in (note.day, note.created)


def point_to(draft: Draft, note: Note, *, was_indexed: bool) -> SaveResult:
    """Add or update the note's pointer. As with the guard, the index may not grow past its cap."""
    index, cap, file = draft.index(), draft.place.cap, note.file
    if index.is_wide():
        return SaveResult(file, False, "is not UTF-8")
    before, pointers, untouched = cap.measure(index.data()), index.pointers(), index.data()
    own = [pointer for pointer, found in resolved(pointers, [*draft.notes.values()], draft.place) if found == file]
    line, subject = pointer_to(note), Subject(note.type, posixpath.dirname(file))
    if own:
        _update_pointer(index, own[0], line, subject, draft.is_chinese())
    elif not was_indexed:  # Otherwise a sub-index or a bare name leads to it, and the index need not grow.
        file_pointers(index, [line], subject, draft.is_chinese())
        if cap.excess(cap.measure(index.data()), before):  # It may be only its new heading that does not fit.
            index = draft.index()
            file_above_sections(index, [line])
    was_indexed = was_indexed or bool(own)
    if excess := cap.excess(cap.measure(index.data()), before):
        return SaveResult(file, was_indexed, f"is full ({excess})", is_full=True)
    if index.data() != untouched:
        if is_read_only(draft.place, draft.place.index_name):
            return SaveResult(file, was_indexed, "is read-only")
        draft.write_index(index)
    return SaveResult(file, True)


def _update_pointer(index: IndexText, old: Pointer, line: str, subject: Subject, chinese: bool) -> None:
    """Rewrite a pointer that is a list item of its own. One in a table or a sentence is its author's arrangement."""
    at, taken = old.line - 1, [pointer.line - 1 for pointer in index.pointers()]
    bullet = _BULLET_BEFORE_LINK.match(index.lines[at])
    if not bullet or taken.count(at) > 1:
        return
    end = at + 1
    while end < len(index.lines) and end not in taken and _WRAPPED.match(index.lines[end]):
        end += 1
    has_children = end < len(index.lines) and index.lines[end].startswith((" ", "\t"))
    del index.lines[at:end]
    if old.heading_type in (None, subject.kind) or has_children:
        index.insert(at, [bullet[0] + line.removeprefix("- ")])
    else:
        file_pointers(index, [line], subject, chinese)


def is_read_only(place: Place, file: str) -> bool:
    """Say whether the user made a file read-only.

    Its mode has to be checked, because renaming another file over it would succeed all the same.
    """
    try:
        return not os.stat(os.path.join(place.real, file)).st_mode & stat.S_IWUSR
    except OSError:
        return False
