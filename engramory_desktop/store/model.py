"""Immutable values that describe a store and what a scan found in it. Any thread may hold them."""

import os
from datetime import date
from typing import Literal, NamedTuple

from engramory_desktop.files.paths import Identity
from engramory_desktop.messages import Message, say
from engramory_desktop.store.cap import Cap, Size
from engramory_desktop.store.other_formats.own_format import OwnFormat

MAX_NAMES = 5_000
DUE_DAYS = 3

Kind = str  # `global`, `pinned`, `project`, `folder`, or the name of the host whose own store it is.
INSTRUCTIONS: Kind = "instructions"  # Not a store, but a folder's instruction files.
INSTRUCTIONS_ENDING = os.sep + os.curdir  # Ends their `real` path, which thus differs from that of a store there.
State = Literal["ok", "warn", "over", "missing"]


def holds_instructions(real: str) -> bool:
    """Say whether a real path, as history and search keep it, stands for instruction files and not for a store."""
    return real.endswith(INSTRUCTIONS_ENDING)


class ProjectTag(NamedTuple):
    """The project that a store belongs to."""

    id: str
    name: str
    paused: bool = False
    is_waiting: bool = False  # It is known only from another machine.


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
    own_format: OwnFormat | None = None  # Set, together with `only_undo`, if the format is an agent's own.
    only: tuple[str, ...] | None = None  # The only paths in the folder that count. A folder's path ends in `/`.
    files: tuple[str, ...] | None = None  # If given, no other file of the folder belongs to the store.
    only_undo: bool = False  # True if the app writes here only to undo or restore.

    @property
    def label(self) -> Message | str:
        """The name to show. A name that the user gave is not translated."""
        if self.kind == INSTRUCTIONS:
            return say("Instructions in {name}", name=self.name) if self.name else say("Instructions for all projects")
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
    says_yearly: bool = False  # Its `repeat` field. Only a plan repeats, so ask `is_yearly`.

    @property
    def day(self) -> date | None:
        """The day that a `moment` or an `upcoming` note is about. Other types have none."""
        return {"moment": self.stated or self.created, "upcoming": self.stated}.get(self.type)

    @property
    def is_yearly(self) -> bool:
        """Whether this is a plan that comes round every year, such as a birthday."""
        return self.says_yearly and self.type == "upcoming"

    def current_day(self, today: date) -> date | None:
        """Return the note's day. For a yearly plan, that is its next one, unless the last one has only just passed."""
        if not (self.is_yearly and self.stated):
            return self.day
        if self.stated >= today:
            return self.stated
        years = range(max(today.year - 1, self.stated.year), today.year + 2)
        days = (_anniversary(self.stated, year) for year in years)
        return next(day for day in days if (today - day).days <= DUE_DAYS)

    def falls_on(self, day: date) -> bool:
        """Say whether the note is about this day. A yearly plan is about its day in every year from its first on."""
        if self.is_yearly and self.stated and day >= self.stated:
            return day == _anniversary(self.stated, day.year)
        return day == self.day

    def is_due(self, today: date) -> bool:
        """Say whether this is an `upcoming` note whose day is near or has passed."""
        day = self.current_day(today) if self.type == "upcoming" else None
        return day is not None and (day - today).days <= DUE_DAYS


def days_until(note: Note, today: date) -> int:
    """Count the days from today to a dated note's current day. The count is negative once that has passed."""
    return ((note.current_day(today) or today) - today).days


def _anniversary(day: date, year: int) -> date:
    """Return the same day in another year. In a year with no 29 February, that day is kept on the 28th."""
    try:
        return day.replace(year=year)
    except ValueError:
        return date(year, 2, 28)


class Index(NamedTuple):
    """The measurements of an index, from which its gauge is drawn."""

    state: State = "missing"
    size: Size = Size()
    cut_line: int | None = None
    modified: float = 0
    cut_end: int | None = None  # The last line that is not loaded whole, if the agent leaves out the middle.


class LoadedFile(NamedTuple):
    """A file that an agent loads at its start, measured against its cap."""

    file: str
    cap: Cap
    gauge: Index
    entries: int | None = None  # How many it holds, if it is a list of entries.

    @property
    def fullness(self) -> float:
        """The largest share of any limit that the file takes; above 1 when it is over its cap."""
        limit = self.cap.fullest(self.gauge.size)
        return self.gauge.size.of(limit.unit) / limit.most


class Store(NamedTuple):
    """The result of scanning a store: its index's measurements, its notes, and any problem in reading it."""

    place: Place
    identity: Identity | None = None  # Identifies the folder that was listed. It is None if the listing failed.
    gauge: Index = Index()
    notes: tuple[Note, ...] = ()
    archive: tuple[Note, ...] = ()
    truncated: bool = False
    problem: Message | None = None
    loaded: tuple[LoadedFile, ...] = ()  # In an agent's own format: those of the loaded files that could be read.

    @property
    def has_index(self) -> bool:
        return self.gauge.state != "missing"

    @property
    def fullest_file(self) -> LoadedFile:
        """The loaded file that is nearest to its cap, which stands for the store. In our format that is the index."""
        index = LoadedFile(self.place.index_name, self.place.cap, self.gauge)
        return max(self.loaded, key=lambda loaded: loaded.fullness, default=index)

    @property
    def state(self) -> State:
        return self.fullest_file.gauge.state

    @property
    def fullness(self) -> float:
        return self.fullest_file.fullness

    @property
    def modified(self) -> float:
        return max(self.gauge.modified, 0, *(note.modified for note in self.notes))

    @property
    def past_cap(self) -> list[Note]:
        """The notes that agents do not see, because their pointers are below the cut line."""
        return [note for note in self.notes if note.indexed and not note.visible]

    def due_plans(self, today: date) -> list[Note]:
        """Return the plans that are due. Those still to come are first, soonest first, and then the past ones."""
        due = sorted((note for note in self.notes if note.is_due(today)), key=lambda note: days_until(note, today))
        coming = [note for note in due if days_until(note, today) >= 0]
        return coming + [note for note in reversed(due) if days_until(note, today) < 0]

    def first_names(self, count: int = MAX_NAMES) -> "Store":
        """Return a copy for display that holds at most `count` notes."""
        if len(self.notes) + len(self.archive) <= count:
            return self
        notes = self.notes[:count]
        return self._replace(notes=notes, archive=self.archive[: count - len(notes)], truncated=True)
