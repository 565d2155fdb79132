"""Immutable values that describe a store and what a scan found in it. Any thread may hold them."""

import os
from datetime import date
from typing import Literal, NamedTuple

from engramory_desktop.files.paths import Identity
from engramory_desktop.messages import Message, say
from engramory_desktop.store.cap import Cap, Size

MAX_NAMES = 5_000
DUE_DAYS = 3

Kind = str  # `global`, `pinned`, `project`, `folder`, or the name of the host whose own store it is.
State = Literal["ok", "warn", "over", "missing"]


class ProjectTag(NamedTuple):
    """The project that a store belongs to."""

    id: str
    name: str
    paused: bool = False


class Place(NamedTuple):
    """Where a store is, and how it is measured."""

    path: str
    real: str
    kind: Kind
    name: str
    index_name: str
    cap: Cap
    stranded: bool = False  # True if the store's project no longer exists.
    hidden: bool = False
    usable: bool = True  # False for a project's store that is a link out of the project.
    project: ProjectTag | None = None  # Only set in the list of stores.

    @property
    def label(self) -> Message | str:
        """The name to show. It is translated only for the global store, since users name the others."""
        return say("Global") if self.kind == "global" else self.name

    @property
    def index_path(self) -> str:
        return self.path_of(self.index_name)

    def path_of(self, file: str) -> str:
        return os.path.join(self.path, *file.split("/"))


class Note(NamedTuple):
    """What a scan knows about one note.

    `indexed` means that a pointer leads to it. `visible` means that this pointer is above the cut line.
    """

    file: str
    name: str
    description: str
    type: str
    modified: float
    indexed: bool = False
    visible: bool = False
    problem: Message | None = None
    stated: date | None = None  # This and `created` are read only for a note whose type may be `moment` or `upcoming`.
    created: date | None = None

    @property
    def day(self) -> date | None:
        """The day that a `moment` or an `upcoming` note is about. Other types have none."""
        return {"moment": self.stated or self.created, "upcoming": self.stated}.get(self.type)

    def is_due(self, today: date) -> bool:
        """Say whether this is an `upcoming` note whose day is near or has passed."""
        return self.type == "upcoming" and self.stated is not None and (self.stated - today).days <= DUE_DAYS


class Index(NamedTuple):
    """The measurements of an index, from which its gauge is drawn."""

    state: State = "missing"
    size: Size = Size()
    cut_line: int | None = None
    modified: float = 0


class Store(NamedTuple):
    """The result of scanning a store: its index's measurements, its notes, and any problem in reading it."""

    place: Place
    identity: Identity | None = None  # Identifies the folder that was listed. It is None if the listing failed.
    gauge: Index = Index()
    notes: tuple[Note, ...] = ()
    archive: tuple[Note, ...] = ()
    truncated: bool = False
    problem: Message | None = None

    @property
    def has_index(self) -> bool:
        return self.gauge.state != "missing"

    @property
    def fullness(self) -> float:
        """The largest share of any cap that the index takes; above 1 when it is over."""
        limit = self.place.cap.fullest(self.gauge.size)
        return self.gauge.size.of(limit.unit) / limit.most

    @property
    def modified(self) -> float:
        return max(self.gauge.modified, 0, *(note.modified for note in self.notes))

    @property
    def past_cap(self) -> list[Note]:
        """The notes that agents do not see, because their pointers are below the cut line."""
        return [note for note in self.notes if note.indexed and not note.visible]

    def first_names(self, count: int = MAX_NAMES) -> "Store":
        """Return a copy for display that holds at most `count` notes."""
        if len(self.notes) + len(self.archive) <= count:
            return self
        notes = self.notes[:count]
        return self._replace(notes=notes, archive=self.archive[: count - len(notes)], truncated=True)
