"""Says where a planned compaction puts things, note by note."""

import posixpath
from typing import NamedTuple

from engramory_desktop.messages import Message, say
from engramory_desktop.store.contents.retired import is_list
from engramory_desktop.store.listing import is_archived
from engramory_desktop.upkeep.draft import Draft


class Destination(NamedTuple):
    """A sentence about some notes, and the names of those notes."""

    what: Message
    names: tuple[str, ...] = ()


def destinations(draft: Draft) -> list[Destination]:
    """Describe a draft that holds a compaction. The archive comes first, as it matters most to the user."""
    archived: dict[str, list[str]] = {}
    made, extended, relinked, dead_lines = [], [], [], []
    for edit in draft.edits():
        if edit.after in (None, edit.before) or edit.file == draft.place.index_name:
            continue
        name = draft.notes[edit.file].name if edit.file in draft.notes else edit.file
        if is_list(edit.file):
            dead_lines += [edit.file] if posixpath.basename(edit.file) == "dead-pointers.md" else []
        elif edit.before is None and is_archived(edit.file):
            archived.setdefault(posixpath.dirname(edit.file), []).append(name)
        elif edit.before is None:
            made.append(name)
        elif (edit.after or b"").startswith(edit.before):
            extended.append(name)
        else:
            relinked.append(name)

    found = []
    for folder, names in sorted(archived.items()):
        what = say(
            "{count:# note moves|# notes move} to {folder}/. Connected agents can still recall {count:it|them}.",
            count=len(names),
            folder=folder,
        )
        found.append(Destination(what, tuple(names)))
    for what, names in (
        (say("Text moves out of the index into {count:a new note|# new notes}.", count=len(made)), made),
        (
            say(
                "The index line gets shorter for {count:# note|# notes}, and its text moves into the note.",
                count=len(extended),
            ),
            extended,
        ),
        (say("Links are brought up to date in {count:# note|# notes}.", count=len(relinked)), relinked),
    ):
        if names:
            found.append(Destination(what, tuple(names)))
    found += (Destination(say("Index lines that lead to no note move to {file}.", file=file)) for file in dead_lines)
    return found
