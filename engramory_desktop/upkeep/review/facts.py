"""Groups what agents did to a store by fact, which is what one card of the Review page shows.

History records changes, and one change may touch many facts while one fact may take many changes. So each change is
first cut into *steps*: one for each note that it wrote, and one for each fact whose index lines it wrote. The steps of
one note, with those of its index line, then make one fact. So do the successive wordings of a line that points to no
note, and the two halves of a note that was renamed or moved.

A fact is left out once the store no longer shows it, as after the change was undone.
"""

import posixpath
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import Literal, NamedTuple

from engramory_desktop.db.history import Change, Head, Version
from engramory_desktop.files.reading import as_text
from engramory_desktop.store.contents.sub_indexes import listed_in
from engramory_desktop.store.fields import read_fields
from engramory_desktop.store.model import Note, Place
from engramory_desktop.upkeep.losses.garbage import is_text
from engramory_desktop.upkeep.review.index_lines import LineEdit, line_edits, lines_of, pointer_reader

Content = Callable[[bytes | None], bytes | None]  # Gives the content that history keeps under a hash.
Kind = Literal["added", "changed", "removed", "moved", "listed", "unlisted"]
# With these the app carries out a repair or a move. The user has not read the notes that they touch.
_MECHANICAL = ("first", "compact", "fix", "move", "forget")


class Step(NamedTuple):
    """What one change did to one fact, in one file."""

    change: Change  # Without its versions, of which there may be thousands.
    edit: Version | LineEdit

    @property
    def note(self) -> str | None:
        return self.edit.file if isinstance(self.edit, Version) else self.edit.note

    @property
    def key(self) -> str:
        """Tells this step's fact from the others of the same change."""
        if isinstance(self.edit, Version):
            return self.edit.file
        return self.edit.note or "\n".join((*self.edit.removed, "", *self.edit.added))


class ChangedFact(NamedTuple):
    """One fact, with the steps by which agents changed it, oldest first."""

    steps: tuple[Step, ...]

    @property
    def identity(self) -> tuple[int, str]:
        """Stays the same while agents add steps to the fact."""
        return self.steps[0].change.id, self.steps[0].key

    @property
    def latest(self) -> Change:
        return self.steps[-1].change

    @property
    def hosts(self) -> list[str]:
        """The agents that are known to have written it."""
        return list(dict.fromkeys(step.change.host for step in self.steps if step.change.host))

    @property
    def has_note(self) -> bool:
        """False for a fact that stands in the index itself."""
        return self.steps[-1].note is not None

    @property
    def file(self) -> str:
        """The file that holds the fact, or that last held it."""
        if versions := self.versions():
            return next((version for version in versions if version.after), versions[0]).file
        return self.steps[-1].note or self.steps[-1].edit.file

    @property
    def kind(self) -> Kind:
        versions, (removed, added) = self.versions(), self.lines()
        if len(versions) > 1:
            return "moved"
        if versions:
            return "added" if versions[0].before is None else "removed" if versions[0].after is None else "changed"
        if removed and added:
            return "changed"
        if self.has_note:
            return "listed" if added else "unlisted"
        return "added" if added else "removed"

    def versions(self) -> list[Version]:
        """Return each of the fact's notes as it was before the first step, and after the last."""
        net: dict[str, Version] = {}
        for edit in (step.edit for step in self.steps if isinstance(step.edit, Version)):
            net[edit.file] = net.get(edit.file, edit)._replace(after=edit.after)
        return [version for version in net.values() if version.before != version.after]

    def line_edits(self) -> list[LineEdit]:
        return [step.edit for step in self.steps if isinstance(step.edit, LineEdit)]

    def lines(self) -> tuple[list[str], list[str]]:
        """Return the index lines that the steps removed, and those that they added, all told."""
        edits = self.line_edits()
        removed = Counter(line for edit in edits for line in edit.removed)
        added = Counter(line for edit in edits for line in edit.added)
        return list((removed - added).elements()), list((added - removed).elements())


def is_by_agent(change: Change) -> bool:
    """Say whether a change came from outside the app, or through an agent's memory tools."""
    return change.cause in (None, "save", "remove") or change.host is not None


def steps_of(change: Change, place: Place, files: Iterable[str], content: Content) -> list[Step]:
    """Cut a change into steps. `files` are the notes that the store has or once had."""
    bare = change._replace(versions=())
    if place.own_format:  # Only the agent knows where one fact of its files ends.
        return [Step(bare, version) for version in change.versions]
    texts = {version: (content(version.before), content(version.after)) for version in change.versions}

    @cache
    def notes() -> list[Note]:
        names = {version.file: _name_in(after or before) for version, (before, after) in texts.items()}
        return [Note(file, names.get(file) or file, "", "", 0) for file in files if file != place.index_name]

    def edits_of_list(file: str, before: bytes | None, after: bytes) -> list[LineEdit]:
        return line_edits(file, before or b"", after, pointer_reader(file, notes(), place))

    steps: list[Step] = []
    for version, (before, after) in texts.items():
        edits: Sequence[Version | LineEdit] = [version]
        if after is not None and is_text(after) and is_text(before or b""):
            if version.file == place.index_name:
                edits = edits_of_list(version.file, before, after)
            elif before and listed_in(version.file, as_text(before)):
                listed = edits_of_list(version.file, before, after)
                edits = listed if listed and all(edit.note for edit in listed) else edits
        steps += (Step(bare, edit) for edit in edits)
    return steps


def corrected_by_user(changes: Iterable[Change]) -> dict[str, int]:
    """Return the newest change in which the user edited each file. They have then seen what agents wrote in it."""
    own = (one for one in changes if not is_by_agent(one) and one.cause not in (*_MECHANICAL, "undo", "restore"))
    return {version.file: change.id for change in sorted(own) for version in change.versions}


def facts_of(steps: Iterable[Step], heads: Mapping[str, Head], content: Content) -> list[ChangedFact]:
    """Group steps, which come oldest first, into the facts that the store still shows. The newest fact is first."""

    @cache
    def lines_now(file: str) -> set[str]:
        return set(lines_of(content(_now(heads, file)) or b""))

    standing = (_still_standing(group, heads, lines_now) for group in _groups(steps))
    facts = _with_moves_joined([ChangedFact(tuple(group)) for group in standing if group])
    return sorted((fact for fact in facts if _shows_something(fact, content)), key=lambda fact: -fact.latest.id)


def _groups(steps: Iterable[Step]) -> list[list[Step]]:
    groups: list[list[Step]] = []
    of_note: dict[str, list[Step]] = {}
    of_line: dict[str, list[Step]] = {}  # The group that wrote each line that points to no note.
    for step in steps:
        if isinstance(step.edit, LineEdit) and step.note is None:
            group = next((of_line[line] for line in step.edit.removed if line in of_line), [])
            of_line |= dict.fromkeys(step.edit.added, group)
        else:
            group = of_note.setdefault(step.key, [])
        if not group:
            groups.append(group)
        group.append(step)
    return groups


def _still_standing(steps: list[Step], heads: Mapping[str, Head], lines_now: Callable[[str], set[str]]) -> list[Step]:
    """Leave out the steps of one fact that have been taken back since."""
    if writes := [(step.change.id, step.edit) for step in steps if isinstance(step.edit, Version)]:
        first, last = writes[0][1], writes[-1][1]
        now = _now(heads, last.file)
        if now is None and last.after is not None:
            return []
        if now is None and first.before is None:
            # The note came and went, perhaps by two agents. Only its removal is still there to take back.
            came = max(number for number, edit in writes if edit.after)
            steps = [step for step in steps if step.change.id > came and not _only_adds(step.edit)]
        elif now != last.after and (undone := [number for number, edit in writes if edit.before == now]):
            steps = [step for step in steps if isinstance(step.edit, LineEdit) or step.change.id < undone[0]]
    fact = ChangedFact(tuple(steps))
    (removed, added), files = fact.lines(), {edit.file for edit in fact.line_edits()}

    def is_there(line: str) -> bool:
        return any(line in lines_now(file) for file in files)

    if all(map(is_there, removed)) and not any(map(is_there, added)):
        steps = [step for step in steps if isinstance(step.edit, Version)]
    return steps


def _with_moves_joined(facts: list[ChangedFact]) -> list[ChangedFact]:
    """Make one fact of a note that went and one that came with the same text, or the same name in another folder."""
    gone: dict[object, ChangedFact] = {}
    for fact in facts:
        if fact.kind == "removed" and fact.has_note:
            gone[fact.versions()[0].before] = gone[posixpath.basename(fact.file)] = fact
    joined = {fact.identity: fact for fact in facts}
    for fact in facts:
        if fact.kind == "added" and fact.has_note:
            first_text = next(step.edit.after for step in fact.steps if isinstance(step.edit, Version))
            origin = gone.get(first_text) or gone.get(posixpath.basename(fact.file))
            if origin and joined.pop(origin.identity, None):
                joined[fact.identity] = ChangedFact(
                    tuple(sorted(origin.steps + fact.steps, key=lambda step: step.change.id))
                )
    return list(joined.values())


def _shows_something(fact: ChangedFact, content: Content) -> bool:
    """Say whether more has changed than line endings and blank lines."""

    def visible(key: bytes | None) -> list[str] | None:
        data = content(key)
        return None if data is None else [line.rstrip() for line in as_text(data).splitlines() if line.strip()]

    return any(fact.lines()) or any(visible(one.before) != visible(one.after) for one in fact.versions())


def _only_adds(edit: Version | LineEdit) -> bool:
    return isinstance(edit, LineEdit) and not edit.removed


def _now(heads: Mapping[str, Head], file: str) -> bytes | None:
    return heads[file].hash if file in heads and heads[file].present else None


def _name_in(data: bytes | None) -> str:
    return read_fields(as_text(data or b"")).values.get("name", "")
