"""Shows a note as the three things that a person edits, and writes an edit back without touching any other byte.

A text box cannot hold a file as it is. It has no byte order mark, no line endings and no bytes that are not UTF-8. So
the file is never rebuilt from the box. Instead the box's text before and after are compared, and only the lines that
differ are replaced in the file. In the same way, a changed field replaces only its own value in the frontmatter.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from engramory_desktop.files.markdown_file import MarkdownFile
from engramory_desktop.files.matching import differences
from engramory_desktop.files.reading import as_text
from engramory_desktop.store.fields import read_fields
from engramory_desktop.store.note_types import CHINESE_NAMES, UNTYPED, type_named
from engramory_desktop.upkeep.editing.note_text import field_value
from engramory_desktop.upkeep.index_text import IndexText

# A text box would drop these, or take them for the end of a line.
_UNSHOWABLE = re.compile("[\0\r\u2028\u2029\ud800-\udfff\ufdd0\ufdd1\ufeff]")


class NoteForm(NamedTuple):
    """What a person edits of a note. The description is one line, and the body's lines end in LF."""

    description: str = ""
    type: str = UNTYPED
    body: str = ""


def form_of(data: bytes, default_type: str = UNTYPED) -> NoteForm:
    """Return a note as it is shown for editing. `default_type` is the one that its folder or heading gives it."""
    text, fields = IndexText(data), _fields(data)
    body = "\n".join(_shown(_without_ending(text.lines[at])) for at in _body_span(text))
    description = _shown(" ".join(fields.get("description", "").split()))
    return NoteForm(description, type_named(fields.get("type", "")) or default_type, body)


def with_body(data: bytes, body: str) -> bytes:
    """Return the note with this body, which is an edited copy of the one that `form_of` gave."""
    text = IndexText(data)
    span, was_ended = _body_span(text), not text.lines or text.lines[-1].endswith("\n")
    old, new = [_without_ending(text.lines[at]) for at in span], body.split("\n") if body else []
    changes = differences([*map(_shown, old)], new)
    if changes and not was_ended:
        text.lines[-1] += text.ending
    for found in reversed(changes):
        start, end = span.start + found.old_start, span.start + found.old_end
        gone, came = old[found.old_start : found.old_end], new[found.new_start : found.new_end]
        endings = [line[len(bare) :] for line, bare in zip(text.lines[start:end], gone, strict=True)]
        endings += [text.ending] * len(came)
        text.lines[start:end] = [line + ending for line, ending in zip(_restored(gone, came), endings, strict=False)]
    if changes and not was_ended and text.lines:
        text.lines[-1] = _without_ending(text.lines[-1])
    return text.data()


def with_field(data: bytes, key: str, value: str) -> bytes:
    """Return the note with a new value for one field. The field is added if the note lacks it."""
    text, fields = IndexText(data), _fields(data)
    span = _frontmatter_span(text)
    if key == "type" and fields.get(key) in CHINESE_NAMES.values():
        value = CHINESE_NAMES.get(value, value)
    written = field_value(key, value)
    wanted = fields | {key: value}
    # Frontmatter is written in many ways, so each place is tried, and judged by how the note then reads.
    for start, end, prefix in _places_of(key, text.lines, span):
        trial = IndexText(data)
        last = trial.lines[end - 1]
        trial.lines[start:end] = [prefix + written + last[len(_without_ending(last)) :]]
        if _fields(trial.data()) == wanted:
            return trial.data()
    if span:
        text.insert(span.stop - 1, [f"{key}: {written}"])
    else:
        text.insert(0, ["---", f"{key}: {written}", "---"])
    return text.data()


def _places_of(key: str, lines: list[str], span: range) -> Iterator[tuple[int, int, str]]:
    """Yield the lines that may hold a field, the longest reading first, each with the text before its value."""
    named = re.compile(rf"""([ \t]*)["']?{key}["']?[ \t]*:""", re.IGNORECASE)
    for start in reversed(span):
        if found := named.match(lines[start]):
            deeper = (found[1] + " ", found[1] + "\t")
            ends = [start + 1]
            for at in range(start + 1, span.stop - 1):
                if lines[at].strip() and not lines[at].startswith(deeper):
                    break
                if lines[at].strip():
                    ends.append(at + 1)
            gap = re.match(r"[ \t]*", lines[start][found.end() :])
            prefix = found[0] + (gap[0] if gap and gap[0] else " ")
            yield from ((start, end, prefix) for end in reversed(ends))


def _fields(data: bytes) -> dict[str, str]:
    """Read the frontmatter, even if a title or a blank line stands above it."""
    text = IndexText(data)
    block = "".join(text.lines[at] for at in _frontmatter_span(text))
    return read_fields(as_text(block.encode("utf-8", "surrogateescape"))).values


def _frontmatter_span(text: IndexText) -> range:
    parsed = MarkdownFile.parse(text.data())
    length = sum(map(len, parsed.fields.values()))
    return range(parsed.fields_at, parsed.fields_at + length + 2) if length else range(0)


def _body_span(text: IndexText) -> range:
    """Return the lines below the frontmatter, without the blank ones at either end."""
    filled = [at for at in range(_frontmatter_span(text).stop, len(text.lines)) if text.lines[at].strip()]
    return range(filled[0], filled[-1] + 1) if filled else range(len(text.lines), len(text.lines))


def _restored(old: list[str], new: list[str]) -> list[str]:
    """Return edited lines with the characters that could not be shown put back where they were left alone."""
    was, now = "\n".join(old), "\n".join(new)
    if not new or not _UNSHOWABLE.search(was):
        return new
    for found in reversed(differences(_shown(was), now)):
        was = was[: found.old_start] + now[found.new_start : found.new_end] + was[found.old_end :]
    return was.split("\n")


def _shown(line: str) -> str:
    return _UNSHOWABLE.sub("\ufffd", line)


def _without_ending(line: str) -> str:
    return line[:-1].removesuffix("\r") if line.endswith("\n") else line
