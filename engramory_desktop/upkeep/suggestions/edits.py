"""Makes the changes that suggestions offer, in a draft. Each refuses a note that has changed since it was judged."""

import re
from collections.abc import Sequence

from engramory_desktop.db.history import digest
from engramory_desktop.messages import UserError, say
from engramory_desktop.store.fields import frontmatter_lines
from engramory_desktop.upkeep.draft import Draft
from engramory_desktop.upkeep.editing import moves
from engramory_desktop.upkeep.editing.putting_away import retire_notes
from engramory_desktop.upkeep.index_text import IndexText
from engramory_desktop.upkeep.suggestions.model import NamedNote, Suggestion

_REPO_SCOPE = re.compile(r"""^(\s*scope\s*:\s*["']?)repo\b""", re.IGNORECASE)


def require_unchanged(draft: Draft, one: NamedNote) -> None:
    if one.note.file not in draft.notes or digest(draft.read(one.note.file) or b"") != one.version:
        raise _changed(one.note.file)


def retire(draft: Draft, notes: Sequence[NamedNote]) -> None:
    for one in notes:
        require_unchanged(draft, one)
    if notes:
        retire_notes(draft, [one.note.file for one in notes])


def keep(draft: Draft, kept: NamedNote, retired: Sequence[NamedNote], must_show: bool) -> None:
    """Keep one note of a store and retire others. With `must_show`, its pointer ends up above the cut."""
    require_unchanged(draft, kept)
    retire(draft, retired)
    if must_show and not draft.notes[kept.note.file].visible:
        moves.move_above_cut(draft, kept.note.file)


def copy_to_global(source: Draft, target: Draft, kept: NamedNote) -> None:
    """Copy a note and its pointer to the global store. The draft `source` is changed too, and must be dropped."""
    require_unchanged(source, kept)
    text = IndexText(source.read(kept.note.file) or b"")
    for at in range(frontmatter_lines("".join(text.lines))):
        text.lines[at] = _REPO_SCOPE.sub(r"\1global", text.lines[at])
    source.write(kept.note.file, text.data())
    moves.move_to_store(source, target, kept.note.file)


def update_line(draft: Draft, suggestion: Suggestion) -> None:
    """Replace an outdated index line, and leave every other byte of the index as it is."""
    require_unchanged(draft, suggestion.notes[0])
    index, cap = draft.index(), draft.place.cap
    before = cap.measure(index.data())
    line = re.compile(rf"^{re.escape(suggestion.old_line)}(?=\r?$)", re.MULTILINE)
    text, count = line.subn(lambda _: suggestion.new_line, "".join(index.lines))
    if not count:
        raise _changed(draft.place.index_name)
    index.lines = [text]
    if excess := cap.excess(cap.measure(index.data()), before):
        message = say(
            "The index of {store} has no room for that ({excess}). Compact it first.",
            store=draft.place.name,
            excess=excess,
        )
        raise UserError(message, draft.place.index_path)
    draft.write_index(index)


def _changed(file: str) -> UserError:
    return UserError(say("{file} has changed since this was suggested, so nothing was done.", file=file))
