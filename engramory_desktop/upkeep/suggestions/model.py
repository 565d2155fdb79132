"""A suggestion, and a note in the form in which suggestions read it."""

import hashlib
import re
from functools import cached_property
from typing import Literal, NamedTuple

from engramory_desktop.db.history import digest
from engramory_desktop.files.reading import as_text
from engramory_desktop.messages import Message
from engramory_desktop.store.fields import body_of
from engramory_desktop.store.model import Note, Place
from engramory_desktop.upkeep.suggestions.wording import terms_of, wording

Code = Literal["repeated", "similar", "outdated-pointer", "missing-path"]

LONGEST_TEXT = 64 * 1024  # Characters. The rest of a longer note is not read.
_LONGEST_LEAD = 240
_TITLE = re.compile(r"^#{1,6}[ \t].*", re.MULTILINE)
_LEAD_END = re.compile(r"(?<![:：])\n[ \t]*\n|^[*_ ]*(?:Why|How to apply|原因|为什么)[*_ ]*[:：]|\*\*Why", re.MULTILINE)
_WORDED_AS_RULE = re.compile(
    r"\W*(?:always|never|do not|don['’]t|avoid|prefer|use|run|ask|keep|write|no)\b|.*?(?:必须|禁止|不要|一律|务必)",
    re.IGNORECASE,
)


class ReadNote:
    """A note with its text. Its `headline` is the description, and its `lead` the first paragraph of its body."""

    def __init__(self, place: Place, note: Note, data: bytes) -> None:
        self.place, self.note, self.version = place, note, digest(data)
        self.body = body_of(as_text(data)[:LONGEST_TEXT]).replace("\r\n", "\n")
        prose = _TITLE.sub("", self.body[: 8 * _LONGEST_LEAD]).strip()
        self.opening = _LEAD_END.split(prose, 1)[0][:_LONGEST_LEAD]
        self.lead = wording(self.opening)
        self.headline = wording(note.description[: 2 * _LONGEST_LEAD]) if note.description else self.lead

    @cached_property
    def terms(self) -> frozenset[str]:
        """The terms of its description and its whole body."""
        return terms_of(self.body) | self.headline.terms

    @cached_property
    def name_terms(self) -> frozenset[str]:
        return terms_of(self.note.name)

    @property
    def is_worded_as_rule(self) -> bool:
        return bool(_WORDED_AS_RULE.match(self.note.description or self.opening))

    def named(self) -> "NamedNote":
        return NamedNote(self.place, self.note, self.version)


class NamedNote(NamedTuple):
    """A note that a suggestion is about. `version` is the hash of the content that was judged."""

    place: Place
    note: Note
    version: bytes

    @property
    def key(self) -> str:
        """What identifies the note, even after its project's folder has been renamed."""
        store = f"{self.place.project.id} {self.place.kind}" if self.place.project else self.place.real
        return f"{store}/{self.note.file}"


class Suggestion(NamedTuple):
    """Something that a person may want to tidy. Of `repeated` notes, the first is the one to keep."""

    code: Code
    notes: tuple[NamedNote, ...]
    message: Message
    paths: tuple[str, ...] = ()  # For `missing-path`, the files that are gone.
    old_line: str = ""  # For `outdated-pointer`, the index line as it is and as it would be.
    new_line: str = ""
    quotes: tuple[str, ...] = ()  # For a person to read: the notes' descriptions, or those two lines.
    cautions: tuple[Message | None, ...] = ()  # For `similar`, who loses by keeping only this note, for each note.

    @property
    def marks(self) -> set[str]:
        """The hashes that are stored when it is dismissed. They give away no name or text."""
        keys = sorted(note.key for note in self.notes)
        if self.code == "similar":
            keys = ["\0".join(keys)]
        details = self.paths or (self.old_line.strip(),)
        texts = (f"{self.code}\0{key}\0{detail}" for key in keys for detail in details)
        return {hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:32] for text in texts}

    def is_among(self, dismissed: set[str]) -> bool:
        """Say whether it was dismissed. A repeated rule stays dismissed when one more project gets a copy."""
        return len(self.marks & dismissed) > 1 if self.code == "repeated" else self.marks <= dismissed

    def as_json(self) -> dict[str, object]:
        notes = [{"store": one.place.path, "file": one.note.file} for one in self.notes]
        return {"code": self.code, "notes": notes, "message": str(self.message)}
