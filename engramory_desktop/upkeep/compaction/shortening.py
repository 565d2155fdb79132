"""Moving text out of an index: the tails of long pointer lines into their notes, and prose into new ones."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import date, datetime, time
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from engramory_desktop.files.writing import line_ending
from engramory_desktop.store.listing import is_archived
from engramory_desktop.store.model import Note
from engramory_desktop.store.note_types import type_named
from engramory_desktop.upkeep.compaction.size_goal import SizeGoal
from engramory_desktop.upkeep.draft import Draft
from engramory_desktop.upkeep.editing.note_text import note_text
from engramory_desktop.upkeep.editing.relinking import decoded, encoded, readable, rebased
from engramory_desktop.upkeep.index_text import IndexText, links_in, pointer_line
from engramory_desktop.upkeep.outline import CELL_BORDER, MARKER, Outline, PointerItem, label, with_links

_LONG, _SHORT = 90, 64  # Bytes of text in one piece. The gap between the two keeps a line from being cut twice.
_FROM_INDEX = ("From the index: ", "摘自索引：")
_FEEDBACK_LINES = (
    "**Why:** it stood in the index as feedback.\n**How to apply:** as written above.\n",
    "**为什么：** 它原本作为反馈写在索引里。\n**怎么用：** 照上面写的做。\n",
)


class _Cut(NamedTuple):
    swaps: dict[int, str]
    keep: Callable[[], None]  # Gives the text its new place.


def shorten(draft: Draft, today: date) -> int:
    """Returns how many entries and passages left. Lines come first, since saving those saves size as well."""
    count, finders = 0, (_long_entries, partial(_passages, today=today))
    for goal in (SizeGoal(draft.place.cap, ("lines",)), SizeGoal(draft.place.cap, ("bytes", "characters"))):
        for find in finders:
            if goal.missed(draft.index()):
                outline = Outline(draft)
                count += _take(outline, [*find(draft, outline)], goal)
    return count


def _take(outline: Outline, cuts: list[_Cut], goal: SizeGoal) -> int:
    def saving(cut: _Cut) -> int:
        if "lines" in goal.units:
            return sum(not line for line in cut.swaps.values())
        return sum(len(encoded(outline.lines[at])) - len(encoded(line)) for at, line in cut.swaps.items())

    def index_after(count: int) -> IndexText:
        return outline.swapped({at: line for cut in cuts[:count] for at, line in cut.swaps.items()})

    cuts = sorted((cut for cut in cuts if saving(cut) > 0), key=saving, reverse=True)
    if count := goal.fewest(len(cuts), index_after):
        for cut in cuts[:count]:
            cut.keep()
        outline.write(index_after(count))
    return count


def _long_entries(draft: Draft, outline: Outline) -> Iterator[_Cut]:
    chinese = draft.is_chinese()
    for entry in outline.entries:
        file, start = entry.owner, entry.span[0]
        if not file or not entry.links or is_archived(file) or draft.notes[file].problem:
            continue
        line = _short_line(entry, start in outline.rows)
        if line == outline.lines[start] and len(entry.span) == 1:
            continue
        same = [one.target for _, one in links_in(line)] == [one.target for _, one in links_in(outline.lines[start])]
        if same and readable(draft, file) is not None:
            yield _Cut(dict.fromkeys(entry.span, "") | {start: line}, partial(_keep, draft, outline, entry, chinese))


def _short_line(entry: PointerItem, is_row: bool) -> str:
    line, parts, done = entry.links[0].string, [], 0
    body = line.rstrip("\r\n")

    def short(text: str) -> str:
        return "|".join(map(_clipped, CELL_BORDER.split(text))) if is_row else _clipped(text)

    for link in entry.links:
        name = label(link[0])
        name = name if link[0].endswith("]]") else _clipped(name)
        parts += [short(body[done : link.start()]), link[0].replace(label(link[0]), name, 1)]
        done = link.end()
    return "".join(parts) + short(body[done:]) + line[len(body) :]


def _clipped(text: str) -> str:
    if len(encoded(text)) <= _LONG:
        return text
    head = encoded(text)[:_SHORT].decode("utf-8", "ignore")
    if " " in head[len(head) // 2 :]:
        head = head[: head.rindex(" ")]
    head = re.split(r"[\[<]|\w+://", head)[0]  # Half a link, tag or address would mislead.
    for mark in ("`", "**"):
        head = head.replace(mark, "") if head.count(mark) % 2 else head
    return (head if MARKER.fullmatch(head) else head.rstrip(" \\,;")) + "…" + " " * text.endswith(" ")


def _keep(draft: Draft, outline: Outline, entry: PointerItem, chinese: bool) -> None:
    file = entry.owner or ""
    note = decoded(draft.read(file) or b"")
    first = with_links(entry, {at: label(link[0]) for at, link in enumerate(entry.links)})
    item = outline.as_item(entry, first)
    text = rebased(draft, "\n".join(item).removeprefix("- "), "", posixpath.dirname(file))
    held, line = _words(note), entry.links[0].string
    edges = [0, *(edge for link in entry.links for edge in link.span()), len(line)]
    leaving = [line[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    leaving += (label(link[0]) for link in entry.links if len(encoded(label(link[0]))) > _LONG)
    if _words(text) in held or all(_words(piece) in held for piece in (*leaving, *item[1:])):
        return
    gap = "\n" * (bool(note) + (note[-1:] not in ("", "\n")))
    draft.write(file, encoded(note + f"{gap}{_FROM_INDEX[chinese]}{text}\n".replace("\n", line_ending(note))))


def _words(text: str) -> str:
    words = [word for word in (word.strip("-–—|*.,;:。，：") for word in text.split()) if word]
    return f" {' '.join(words)} " if words else ""


def _passages(draft: Draft, outline: Outline, today: date) -> Iterator[_Cut]:
    """The prose of each section. Where that is all it holds, its heading becomes the pointer."""
    lines, chinese, names = outline.lines, draft.is_chinese(), Counter[str]()
    pointed = {at for entry in outline.entries for at in entry.span}
    fixed = pointed | outline.lines_of("frontmatter", "heading_open", "definition")
    for block, span in outline.blocks:
        if block in ("table_open", "html_block", "list_item_open") and not pointed.isdisjoint(span):
            fixed.update(span[:1] if block == "list_item_open" else span)
        elif block == "html_block" and lines[span[0]].lstrip().startswith("<!--"):  # Other programs' markers.
            fixed.update(span)
    headings = {span[0]: span for block, span in outline.blocks if block == "heading_open"}
    for start, end in pairwise([*sorted({0, *headings}), len(lines)]):
        title = lines[start].strip("#*_ \t\r\n") if start in headings else ""
        kind = type_named(title)
        filled = [at for at in range(start, end) if lines[at].strip()]
        prose = [at for at in filled if at not in fixed]
        if not any(re.search(r"\w", lines[at]) for at in prose) or kind in ("self", "upcoming"):
            continue
        gaps = (range(one + 1, two) for one, two in pairwise(filled) if one not in fixed and two not in fixed)
        going = sorted({*prose, *(at for gap in gaps for at in gap)})
        if lines[start].startswith("##") and not kind and start not in pointed and filled[1:] == prose:
            going = [*range(start, prose[-1] + 1)]
        if start in pointed or not title or kind:
            title = _clipped(" ".join(re.findall(r"[\w'’-]*\w", lines[prose[0]]))) or title
        stem = ("索引-" if chinese else "index-") + "-".join(re.findall(r"[^\W_]+", title.lower()))[:40].strip("-")
        note = Note("", stem, title, kind if kind in ("user", "feedback") else "reference", _moment(today))
        data = _prose_note(note, "".join(lines[at] for at in going), today, chinese, outline.ending)
        file = f"{stem}.md"
        while names[file] or (readable(draft, file) != data and draft.free_name(file) != file):
            names[stem] += 1
            file = f"{stem}-{names[stem] + 1}.md"
        names[file] = 1
        swaps = dict.fromkeys(going, "") | {going[0]: pointer_line(_clipped(title), file) + outline.ending}
        yield _Cut(swaps, partial(_add_note, draft, note._replace(file=file), data))


def _prose_note(note: Note, prose: str, today: date, chinese: bool, ending: str) -> bytes:
    fields = {"name": note.name, "description": note.description or note.name, "type": note.type}
    head = note_text(fields | dict.fromkeys(("created", "updated"), today.isoformat()), "")
    tail = "\n" * (not prose.endswith("\n")) + ("\n" + _FEEDBACK_LINES[chinese]) * (note.type == "feedback")
    return head.replace(b"\n", ending.encode()) + encoded(prose + tail.replace("\n", ending))


def _add_note(draft: Draft, note: Note, data: bytes) -> None:
    draft.write(note.file, data)
    draft.notes[note.file] = note


def _moment(day: date) -> float:
    return datetime.combine(day, time.max).timestamp()
