"""Names each of a project's stores in a way that means the same on every machine.

A store that sync brings, and that has no place of its own here, is kept by the app as a *stand-in*. Its folder's name
holds its slot, so that it keeps its kind's rule of sharing even if all the app's other files are deleted.
"""

import os
import re
from typing import NamedTuple

from engramory_desktop.store.model import Kind, Place
from engramory_desktop.store.projects import STORE_FOLDER

NOTES, FOLDER = "notes", "folder"  # The kinds of the store that the app keeps, and of `.engramory-memory`.
_SLOT = r"(?P<kind>[a-z]+(?:-[a-z]+)*)(?:-(?P<number>[2-9]|[1-9][0-9]{1,3}))?(?:@(?P<subfolder>[\w%.-]+))?"


class Slot(NamedTuple):
    """Which of a project's stores this is."""

    kind: str  # `NOTES`, `FOLDER`, or the name of the agent whose own memory it is.
    subfolder: str = ""  # The part of the project that the store is for, as `subfolder_name` spells it.
    number: int = 1  # Tells apart stores of one kind, such as those of two checkouts.

    @property
    def name(self) -> str:
        number = f"-{self.number}" if self.number > 1 else ""
        return self.kind + number + (f"@{self.subfolder}" if self.subfolder else "")

    def is_like(self, other: "Slot") -> bool:
        return (self.kind, self.subfolder) == (other.kind, other.subfolder)


def slot_named(name: str) -> Slot | None:
    found = re.fullmatch(_SLOT, name)
    return Slot(found["kind"], found["subfolder"] or "", int(found["number"] or 1)) if found else None


def slot_of_kept(store: str) -> Slot:
    """Return the slot of a store that the app keeps, given its folder as `NAME-ID` or `NAME.SLOT-ID`."""
    _, dot, rest = os.path.basename(store).partition(".")
    return (slot_named(rest.rpartition("-")[0]) if dot else None) or Slot(NOTES)


def sharing_kind(place: Place) -> Kind:
    """Return the kind whose rule of sharing a store follows. A stand-in for an agent's store has that agent's."""
    if place.kind != "project" or os.path.basename(place.path) == STORE_FOLDER:
        return place.kind
    kind = slot_of_kept(place.path).kind
    return place.kind if kind in (NOTES, FOLDER) else kind


def subfolder_name(folder: str, root: str) -> str:
    """Spell a folder's path below the project's top as one name that every system can hold. The top itself is empty."""
    import unicodedata  # The hook loads this module for every call, and seldom comes here.

    below = unicodedata.normalize("NFC", os.path.relpath(folder, root).replace(os.sep, "/"))
    if below == ".":
        return ""
    return re.sub(r"[^\w.-]|\.$", lambda mark: "".join(f"%{byte:02X}" for byte in os.fsencode(mark[0])), below)
