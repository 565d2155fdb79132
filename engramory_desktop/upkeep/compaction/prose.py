"""Moves prose out of an index into new notes.

The heading of a section stays where it is. In place of the prose comes one pointer, which is described by the
opening words of that prose.
"""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import date, datetime, time
from itertools import pairwise
from typing import NamedTuple

from engramory_desktop.files.naming import words_of
from engramory_desktop.store.model import Note
from engramory_desktop.store.note_types import type_named
from engramory_desktop.upkeep.compaction.cut_points import ELLIPSIS, opening_of
from engramory_desktop.upkeep.compaction.groups import Group, Groups
from engramory_desktop.upkeep.compaction.size_goal import SizeGoal
from engramory_desktop.upkeep.draft import Draft
from engramory_desktop.upkeep.editing.note_text import note_text
from engramory_desktop.upkeep.editing.relinking import encoded, readable
from engramory_desktop.upkeep.index_text import HOOK_LENGTH, IndexText, escaped, pointer_line
from engramory_desktop.upkeep.outline import Outline, joined

_LEAST_SAVING = 40  # Bytes. A smaller saving is not worth a new note.
_FEEDBACK_LINES = "**Why:** it stood in the index as feedback.\n**How to apply:** as written above.\n"
_CHINESE_FEEDBACK_LINES = "**为什么：** 它原本作为反馈写在索引里。\n**怎么用：** 照上面写的做。\n"
_LINK = re.compile(r"!?\[([^\[\]]{1,300})\]\([^()]{1,1000}\)")
_MARKUP_LINE = re.compile(r"\s*(?:```|~~~|[\W_]*$)")


class _Passage(NamedTuple):
    """Prose that could leave the index: the swaps that replace it, and the note that it would become."""

    swaps: dict[int, str]
    note: Note
    data: bytes


def move_prose(draft: Draft, goal: SizeGoal, today: date) -> int:
    """Move as few passages as reach the goal, the largest first, and return how many were moved."""
    outline = Outline(draft)

    def saving(passage: _Passage) -> int:
        if goal.counts_lines:
            return len(passage.swaps) - 1
        freed = sum(len(encoded(outline.lines[at])) - len(encoded(line)) for at, line in passage.swaps.items())
        return freed if freed >= _LEAST_SAVING else 0

    def index_after(count: int) -> IndexText:
        return outline.swapped({at: line for passage in passages[:count] for at, line in passage.swaps.items()})

    passages = sorted(filter(saving, _passages(draft, outline, today)), key=saving, reverse=True)
    if count := goal.fewest(len(passages), index_after):
        for passage in passages[:count]:
            draft.write(passage.note.file, passage.data)
            draft.notes[passage.note.file] = passage.note
        outline.write(index_after(count))
    return count


def _passages(draft: Draft, outline: Outline, today: date) -> Iterator[_Passage]:
    """Yield the prose of each section as the note that it would become. Prose under `self` or `upcoming` stays."""
    lines, groups, chinese, names = outline.lines, Groups(outline), draft.is_chinese(), Counter[str]()
    for going in _prose_by_section(outline, groups):
        above = groups.above(going[0])
        kinds = [kind for group in above if (kind := type_named(group.title))]
        kind = kinds[-1] if kinds else "reference"
        if kind in ("self", "upcoming"):
            continue
        title = _title(above, chinese)
        stem = ("索引-" if chinese else "index-") + "-".join(words_of(title.lower()))[:40].strip("-")
        description = _description([lines[at] for at in going], chinese)
        kind = kind if kind in ("user", "feedback") else "reference"
        note = Note("", stem, description, kind, datetime.combine(today, time.max).timestamp())
        heading = f"# {groups.trail(going[0])}{outline.ending}{outline.ending}" if above else ""
        data = _note_data(note, heading + "".join(lines[at] for at in going), today, chinese, outline.ending)
        file = f"{stem}.md"
        # A file with the same content is what an interrupted compaction left behind, and is used again.
        while names[file] or (readable(draft, file) != data and draft.free_name(file) != file):
            names[stem] += 1
            file = f"{stem}-{names[stem] + 1}.md"
        names[file] = 1
        is_plain = "[" not in description and "<" not in description and description.count("`") % 2 == 0
        pointer = f"{pointer_line(title, file)} — {description if is_plain else escaped(description)}{outline.ending}"
        yield _Passage(dict.fromkeys(going, "") | {going[0]: pointer}, note._replace(file=file), data)


def _prose_by_section(outline: Outline, groups: Groups) -> Iterator[list[int]]:
    """Yield the lines of prose under each heading or label, with the blank lines between them."""
    lines, fixed = outline.lines, _fixed_lines(outline, groups)
    starts = {0, len(lines), *outline.lines_of("heading_open")}
    starts.update(edge for group in groups.all if group.kind == "label" for edge in (group.body.start, group.body.stop))
    rules = outline.lines_of("hr")
    for start, end in pairwise(sorted(starts)):
        filled = [at for at in range(start, end) if lines[at].strip()]
        while filled and filled[-1] in rules:
            filled.pop()
        prose = [at for at in filled if at not in fixed]
        if any(re.search(r"\w", lines[at]) for at in prose):
            gaps = (range(one + 1, two) for one, two in pairwise(filled) if one not in fixed and two not in fixed)
            yield sorted({*prose, *(at for gap in gaps for at in gap)})


def _fixed_lines(outline: Outline, groups: Groups) -> set[int]:
    """Return the lines that are not prose: pointers and what holds them, titles, and other programs' comments."""
    pointed = {at for entry in outline.entries for at in entry.span}
    fixed = pointed | outline.lines_of("frontmatter", "heading_open", "definition")
    fixed.update(at for group in groups.all if group.kind == "label" for at in group.head)
    for kind, span in outline.blocks:
        holds_pointer = kind in ("table_open", "html_block", "list_item_open") and not pointed.isdisjoint(span)
        if holds_pointer or (kind == "html_block" and outline.lines[span[0]].lstrip().startswith("<!--")):
            fixed.update(span)
    return fixed


def _title(above: list[Group], chinese: bool) -> str:
    title = opening_of(above[-1].title, HOOK_LENGTH).replace("`", "") if above else ""
    if not re.search(r"[^\W_]", title):
        return "其他记录" if chinese else "General notes"
    if type_named(title):
        return f"{title}记录" if chinese else f"{title.capitalize()} notes"
    return title


def _description(prose: list[str], chinese: bool) -> str:
    """Return the opening words of a passage, ending in `…` unless they are all of it."""
    texts = [_LINK.sub(r"\1", line).strip().strip("|>").strip() for line in prose if not _MARKUP_LINE.match(line)]
    text = re.sub(r"^(?:[-*+]|\d+[.)])\s+", "", joined(texts[:40])) if texts else ""
    opening = opening_of(text, HOOK_LENGTH)
    if not opening:
        return "从本索引移出的内容" if chinese else "text that was moved out of this index"
    return opening + ELLIPSIS if len(texts) > 40 and not opening.endswith(ELLIPSIS) else opening


def _note_data(note: Note, body: str, today: date, chinese: bool, ending: str) -> bytes:
    fields = {"name": note.name, "description": note.description, "type": note.type}
    head = note_text(fields | dict.fromkeys(("created", "updated"), today.isoformat()), "")
    tail = "" if body.endswith("\n") else "\n"
    if note.type == "feedback":
        tail += "\n" + (_CHINESE_FEEDBACK_LINES if chinese else _FEEDBACK_LINES)
    return head.replace(b"\n", ending.encode()) + encoded(body + tail.replace("\n", ending))
