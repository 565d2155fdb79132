"""Sub-indexes: notes such as `topics.md` that list other notes for the index.

An agent that is sent to a sub-index finds the notes in it, so those count as indexed. An ordinary note that mentions
others in its sentences, or under "See also", is no sub-index: nobody opens it to look for them.
"""

import math
import posixpath
import re
from collections.abc import Callable, Sequence

from engramory_desktop.store.fields import body_of
from engramory_desktop.store.listing import is_archived
from engramory_desktop.store.model import Note, Place
from engramory_desktop.store.pointers import Pointer, find_pointers
from engramory_desktop.store.resolving import resolved

_MANY_ENTRIES = 5  # A note with this many is a sub-index, whatever else it says.
_PROSE_LINE = 100  # A longer line of prose counts as several.
_LINK = r"(?:\[\[[^\[\]]{1,300}\]\]|\[(?:[^\[\]\\]|\\.){0,300}\]\([^()]{1,300}\.md\b)"
_LABEL = r"(?:[^\[]{0,80}[:：—–→-][*_ ]{0,4}|[^\[]{0,12})"
# An entry is a list item with at most a label before its link, a table row with a link, or a line that starts with one.
_ITEM = re.compile(rf"(?:(?:[-*+]|\d+[.)])\s{_LABEL}|\|[^\[]{{0,200}}){_LINK}", re.IGNORECASE)
_BARE_ENTRY = re.compile(rf"[#*_ ]{{0,9}}{_LINK}", re.IGNORECASE)
_BARE_NAME = re.compile(r"\.md(?![\])#])")
_SEE_ALSO = re.compile(r"[-#*_\s]*(?:see also|related|相关|参见|另见)", re.IGNORECASE)
_LAYOUT = re.compile(r"#|\||<!--|[-*_=]{3,}$")


def listed_in(file: str, text: str) -> list[Pointer]:
    """Return the pointers of a sub-index, spelled as the index would spell them. Any other note has none.

    A heading in the archive gives no type to a note outside it, which an archived line may well link to in passing.
    """
    if not _is_sub_index(text):
        return []
    pointers = [rooted(pointer, posixpath.dirname(file)) for pointer in find_pointers(text)]
    if not is_archived(file):
        return pointers
    return [one if is_archived(one.target) else one._replace(heading_type=None) for one in pointers]


def lines_with_bare_names(file: str, text: str) -> str:
    """Return the lines of a note in which a bare file name leads to its note, as it does in the index.

    Those are the lines that compaction moved out of the index, and the lines of a note that mostly lists such names.
    """
    if ".md" not in text:
        return ""
    lines = [line for line in body_of(text).splitlines() if line.strip() and not line.startswith("#")]
    naming = [line for line in lines if _BARE_NAME.search(line)]
    is_list = len(naming) > 1 and 2 * len(naming) > len(lines)
    if is_list or posixpath.basename(file).startswith(("index-", "索引-")):
        return "\n".join(naming)
    return "\n".join(line for line in naming if line.startswith(("From the index: ", "摘自索引：")))


def with_sub_indexes(
    pointers: Sequence[Pointer], listed: Callable[[str], Sequence[Pointer]], notes: Sequence[Note], place: Place
) -> list[Pointer]:
    """Add to an index's pointers those of the sub-indexes that it leads to, through any number of them.

    `listed` gives a file's pointers. Each added pointer gets the line of the index at which the way to it starts.
    """
    found, opened = [*pointers], set[str]()
    while pointers:
        deeper: list[Pointer] = []
        for pointer, file in resolved(pointers, notes, place):
            if file not in opened:
                opened.add(file)
                deeper += (one._replace(line=pointer.line) for one in listed(file))
        found += deeper
        pointers = deeper
    return found


def rooted(pointer: Pointer, folder: str) -> Pointer:
    """Respell a pointer that stands in a file of this folder, so that it starts from the store's own folder."""
    if pointer.wiki or is_absolute(pointer.target):
        return pointer
    return pointer._replace(target=posixpath.normpath(posixpath.join(folder, pointer.target)))


def is_absolute(target: str) -> bool:
    return target.startswith(("/", "~/")) or target[1:2] == ":"


def _is_sub_index(text: str) -> bool:
    """Tell whether a note has many entries, or more entries than lines of prose."""
    if "](" not in text and "[[" not in text:
        return False
    entries = prose = 0
    is_see_also = in_paragraph = False
    for line in body_of(text).splitlines():
        words = line.strip()
        # A link may come to start a line merely because its sentence was wrapped there.
        is_entry = _ITEM.match(words) or (_BARE_ENTRY.match(line) and not in_paragraph)
        in_paragraph = False
        if prose and _SEE_ALSO.match(words):
            is_see_also = True
        elif is_entry:
            if not is_see_also:
                entries += 1
        elif words.startswith("#"):
            is_see_also = False
        elif not (_LAYOUT.match(words) or words.endswith((":", "：")) or (entries and line[:1].isspace())):
            prose += math.ceil(len(words) / _PROSE_LINE)
            in_paragraph = bool(words)
    return entries >= _MANY_ENTRIES or entries > prose
