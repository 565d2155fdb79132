"""Works out the suggestions for all stores. It runs only when asked, and repeats no work for unchanged notes."""

import contextlib
import os
import threading
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from engramory_desktop.db.database import UNUSABLE
from engramory_desktop.db.history_tables.suggestions import dismissed_marks, set_dismissed
from engramory_desktop.db.projects import Project
from engramory_desktop.files.probing import probed
from engramory_desktop.files.reading import as_text
from engramory_desktop.files.shares import is_unknown_share
from engramory_desktop.hosts.descriptor import Homes
from engramory_desktop.hosts.registry import TITLES
from engramory_desktop.messages import Message, say
from engramory_desktop.projects.places import global_place
from engramory_desktop.service.connections.connecting import Connections
from engramory_desktop.service.suggestions import acting
from engramory_desktop.service.suggestions.reach import Reach, is_for_a_team
from engramory_desktop.service.suggestions.reading import StoreReader
from engramory_desktop.service.upkeep import Upkeep
from engramory_desktop.store.edits import read_file
from engramory_desktop.store.fields import body_of
from engramory_desktop.store.git.past_files import gone_among
from engramory_desktop.store.model import Place, Store
from engramory_desktop.upkeep.review.wording import plain_line
from engramory_desktop.upkeep.secrets import find_secrets, without_secrets
from engramory_desktop.upkeep.suggestions.comparing import Relation
from engramory_desktop.upkeep.suggestions.lookalikes import Lookalikes
from engramory_desktop.upkeep.suggestions.missing_paths import missing_paths
from engramory_desktop.upkeep.suggestions.model import LONGEST_TEXT, NamedNote, ReadNote, Suggestion

_FEWEST_PROJECTS = 3
_PATIENCE_SECONDS = 1


class _Alike(NamedTuple):
    """The notes that were found to be alike, and who was given which stores at the time."""

    reach: Reach
    pairs: list[tuple[ReadNote, ReadNote, Relation]]
    copies: list[list[ReadNote]]


class Suggestions:
    """Finds, dismisses and carries out suggestions. Call it off Qt's thread."""

    def __init__(self, upkeep: Upkeep, connections: Connections, homes: Homes) -> None:
        self._upkeep, self._history, self._connections, self._homes = upkeep, upkeep.history, connections, homes
        self._lock = threading.Lock()
        self._readers: dict[str, StoreReader] = {}
        self._alike: _Alike | None = None

    def find(self, stores: Sequence[Store], projects: Sequence[Project]) -> list[Suggestion]:
        """Return the suggestions that have not been dismissed. Those about what misleads an agent come first."""
        reach = Reach.of(self._history.settings, projects, self._connections.agents())
        wanted = {one.place.real: one for one in stores if one.identity and one.notes and reach.is_looked_at(one.place)}
        with self._lock:
            if wanted.keys() != self._readers.keys():
                self._readers = {real: self._readers.get(real) or StoreReader(self._history.records) for real in wanted}
                self._alike = None
            readers = [(wanted[real].place, reader) for real, reader in self._readers.items()]
            for place, reader in readers:
                if reader.refresh(wanted[place.real]):
                    self._alike = None
            if self._alike is None or self._alike.reach != reach:
                self._alike = _compare([note for _, reader in readers for note in reader.notes], reach)
            outdated = [one for _, reader in readers for one in reader.outdated]
            found = [*outdated, *_suggest_for(self._alike), *_missing(readers, reach)]
        dismissed = set[str]()
        with contextlib.suppress(*UNUSABLE):  # Recording reports a history that cannot be used.
            dismissed = dismissed_marks(self._history.records.database)
        return [one._replace(quotes=_quotes(one)) for one in found if not one.is_among(dismissed)]

    def text_of(self, one: NamedNote) -> str:
        """Return a note's description and body, to be shown beside another's."""
        body = body_of(as_text(read_file(one.place.real, one.note.file) or b""))[:LONGEST_TEXT]
        text = body.strip() if body.strip().startswith(one.note.description) else f"{one.note.description}\n\n{body}"
        return without_secrets(text).replace("\r\n", "\n").replace("**", "").strip()

    def set_dismissed(self, suggestion: Suggestion, is_dismissed: bool = True) -> None:
        """Dismiss a suggestion for good, or take that back."""
        with self._history.explaining():
            set_dismissed(self._history.records.database, suggestion.marks, is_dismissed)

    def carry_out(self, suggestion: Suggestion, kept: int = 0) -> list[acting.Step]:
        """Do what a suggestion offers, and return the changes for `undo`. `kept` is the position of the note to keep.

        Raises UserError, and changes nothing, if a note is no longer as it was when the suggestion was made.
        """
        if suggestion.code == "repeated":
            target = global_place(self._history.settings, self._homes)
            return acting.keep_in_global(self._upkeep, suggestion, kept, target)
        if suggestion.code == "similar":
            return acting.keep_one(self._upkeep, suggestion, kept)
        if suggestion.code == "outdated-pointer":
            return acting.update_line(self._upkeep, suggestion)
        return acting.retire(self._upkeep, suggestion.notes)

    def undo(self, steps: Sequence[acting.Step]) -> None:
        acting.undo(self._upkeep, steps)


def _compare(notes: Sequence[ReadNote], reach: Reach) -> _Alike:
    lookalikes = Lookalikes(notes)
    counts = cache(lambda place: place.kind == "global" or reach.is_for_coding(place))
    copies = [] if reach.settings.index_path else lookalikes.copies(counts)
    return _Alike(reach, [*lookalikes.pairs(cache(reach.are_given_together))], copies)


def _suggest_for(alike: _Alike) -> list[Suggestion]:
    """Return the `similar` and `repeated` suggestions. Two copies of a repeated rule are not also called similar."""
    reach, pairs, copies = alike
    disputed = {other for one, other, related in pairs if related == "opposite" and one.place.kind == "global"}
    repeated, merged = [], set[ReadNote]()
    for group in ([one for one in group if not is_for_a_team(one.place)] for group in copies):
        if disputed.isdisjoint(group) and (suggestion := _repeated(group, reach)):
            repeated.append(suggestion)
            merged.update(group)
    opposite = [_similar(one, other, reach, True) for one, other, related in pairs if related == "opposite"]
    agreeing = [pair[:2] for pair in pairs if pair[2] != "opposite" and not merged.issuperset(pair[:2])]
    return [*opposite, *repeated, *(_similar(one, other, reach, False) for one, other in agreeing)]


def _repeated(group: Sequence[ReadNote], reach: Reach) -> Suggestion | None:
    """Offer to keep one copy in the global store, unless an agent that has a copy now would then have none."""
    count = len({one.place.project.id for one in group if one.place.project})
    readers = {host for one in group for host in reach.readers(one.place)}
    if count < _FEWEST_PROJECTS or not readers <= reach.get_global:
        return None
    if any(find_secrets(f"{one.note.description}\n{one.body}") for one in group):
        return None  # Global would carry it into every project.
    name = group[0].note.name
    if group[0].place.kind == "global":
        message = say("“{name}” is in Global, and {count} projects have a copy of it.", name=name, count=count)
    elif gaining := reach.get_global - readers:
        message = say(
            "“{name}” is repeated in {count} projects. In Global it would hold in every project, "
            "and newly reach {agents}.",
            name=name,
            count=count,
            agents=_titles(gaining),
        )
    else:
        message = say(
            "“{name}” is repeated in {count} projects. In Global it would hold in every project.",
            name=name,
            count=count,
        )
    return Suggestion("repeated", tuple(one.named() for one in group), message)


def _similar(one: ReadNote, other: ReadNote, reach: Reach, is_opposite: bool) -> Suggestion:
    names = {"one": one.note.name, "other": other.note.name}
    if is_opposite:
        message = say("“{one}” and “{other}” seem to contradict each other.", **names)
    else:
        message = say("“{one}” and “{other}” say nearly the same.", **names)
    cautions = _caution(one.place, other.place, reach), _caution(other.place, one.place, reach)
    return Suggestion("similar", (one.named(), other.named()), message, cautions=cautions)


def _caution(kept: Place, retired: Place, reach: Reach) -> Message | None:
    """Say who would be left with neither note."""
    if kept.real == retired.real:
        return None
    if retired.kind == "global":
        return say("If you keep only this one, your other projects have neither.")
    if losing := reach.readers(retired) - reach.readers(kept):
        return say("If you keep only this one, neither reaches {agents}.", agents=_titles(losing))
    return None


def _quotes(suggestion: Suggestion) -> tuple[str, ...]:
    """Return the texts that show what a suggestion is about. Secrets are masked, since these are shown unasked."""
    if suggestion.code == "outdated-pointer":
        texts = [plain_line(suggestion.old_line), plain_line(suggestion.new_line)]
    else:
        quoted = suggestion.notes if suggestion.code == "similar" else suggestion.notes[:1]
        texts = [*dict.fromkeys(one.note.description for one in quoted if one.note.description)]
    return tuple(map(without_secrets, texts))


def _titles(hosts: frozenset[str]) -> str:
    return ", ".join(sorted(TITLES.get(host, host) for host in hosts))


def _missing(readers: Sequence[tuple[Place, StoreReader]], reach: Reach) -> Iterator[Suggestion]:
    naming = [(reach.project_of(place), named) for place, reader in readers if (named := reader.naming_paths)]
    paths = (path for project, _ in naming if project for path in project.paths if not is_unknown_share(path))
    answering = probed(os.path.isdir, paths, _PATIENCE_SECONDS)
    for project, named in naming:
        if project:
            yield from missing_paths(
                named, partial(gone_among, [path for path in project.paths if answering.get(path)])
            )
