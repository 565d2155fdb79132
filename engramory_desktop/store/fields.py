"""Reads a note's frontmatter.

It looks like YAML, but a YAML parser would misread what agents write, such as `description: Rule: grep first` or `PR
#52 broke it`. So each line is split at its first colon, and every value stays a string.
"""

import json
import re
import unicodedata
from typing import NamedTuple

import frontmatter
from frontmatter.default_handlers import BaseHandler

from engramory_desktop.messages import Message, say

_FENCE = re.compile(r"^-{3,}[ \t]*\r?$", re.MULTILINE)
_BLOCK = re.compile(r"[>|][+\-\d]{0,2}")
_DOUBLE_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*+"')
_SINGLE_QUOTED = re.compile(r"'(?:[^']|'')*+'")
_FIELD_BELOW_FENCE = re.compile(r"\s*(?:name|description|type|metadata)\s*:", re.IGNORECASE)
_ANY_FIELD = re.compile(r"\s*[\w-]+[ \t]*:")
_LATE_FENCE_LINES = 6
_KEYWORD_FIELDS = ("type", "scope", "repeat", "repeats")  # Each holds one of a few fixed words.
_COMMENT = re.compile(r"\s#")
CR_ALONE = say("Its frontmatter is not read: its lines end in CR alone. Save it with LF or CRLF.")


class Fields(NamedTuple):
    """The fields of a note's frontmatter, and the reason if it could not be read."""

    values: dict[str, str]
    problem: Message | None = None


class FlatHandler(BaseHandler):
    """The python-frontmatter handler that reads every value as a string, and lifts up the fields under `metadata`."""

    FM_BOUNDARY = _FENCE
    START_DELIMITER = END_DELIMITER = "---"

    def load(self, fm: str) -> dict[str, str]:
        top: dict[str, str] = {}
        nested: dict[str, str] = {}
        for key, value, below in _entries(fm.split("\n")):
            if key == "metadata":
                nested.update((inner, _value(text, more)) for inner, text, more in _entries(below))
            elif text := _value(value, below):
                top[key] = text
        fields = nested | top
        return fields | {key: _keyword(fields[key]) for key in _KEYWORD_FIELDS if key in fields}


def read_fields(text: str) -> Fields:
    """Read a note's frontmatter. If it is malformed, return no fields and a message that names the cause."""
    opening = _FENCE.search(text)
    if text.startswith("---\r") and text[4:5] not in ("\r", "\n"):
        return Fields({}, CR_ALONE)
    if opening is None:
        return Fields({})
    if opening.start() > 0:
        line = text.count("\n", 0, opening.start()) + 1
        if line <= _LATE_FENCE_LINES and _FIELD_BELOW_FENCE.match(text, opening.end()):
            return Fields({}, say("Its frontmatter is not read: it starts on line {line}, not line 1.", line=line))
        return Fields({})
    if not _FENCE.search(text, opening.end()):
        return Fields({}, say("Its frontmatter is not read: the closing --- is missing."))
    metadata, _ = frontmatter.parse(text, handler=FlatHandler())
    return Fields({key: str(value) for key, value in metadata.items()})


def body_of(text: str) -> str:
    """Return a note's text without its frontmatter, even if the frontmatter does not start on the first line."""
    opening = _FENCE.search(text)
    if opening is None or (opening.start() and not _FIELD_BELOW_FENCE.match(text, opening.end())):
        return text
    closing = _FENCE.search(text, opening.end())
    return text[: opening.start()] + (text[closing.end() + 1 :] if closing else "")


def frontmatter_lines(text: str) -> int:
    """Count the lines of the frontmatter that a text starts with, both fences included."""
    opening = _FENCE.match(text)
    closing = opening and _ANY_FIELD.match(text, opening.end()) and _FENCE.search(text, opening.end())
    return text.count("\n", 0, closing.end()) + 1 if closing else 0


def _entries(lines: list[str]) -> list[tuple[str, str, list[str]]]:
    """Return each `key: value` of the outermost level, together with the lines indented below it."""
    entries: list[tuple[str, str, list[str]]] = []
    level, takes_lines = 0, False
    for line in lines:
        body = line.lstrip()
        indent = len(line) - len(body)
        key, colon, value = body.partition(":")
        # An indented `key: value` below a complete value is a field that was indented by mistake. It does not continue
        # that value.
        is_field = bool(colon) and (indent <= level or (not takes_lines and key.isidentifier()))
        if body.startswith("#") and indent <= level:
            continue
        if is_field or (colon and not entries):
            value = value.strip()
            entries.append((key.strip().strip("\"'").lower(), value, []))
            level, takes_lines = indent, not value or bool(_BLOCK.fullmatch(value))
        elif entries and (indent > level or not body):
            entries[-1][2].append(line)
    return entries


def _value(first: str, below: list[str]) -> str:
    """Join a field's first line with the lines below it, following YAML's `|` and `>` block styles."""
    rest = [line.strip() for line in below]
    if _BLOCK.fullmatch(first):
        return "\n".join(rest).strip() if first[0] == "|" else " ".join(filter(None, rest))
    return _unquote(" ".join(filter(None, [first, *rest])))


def _keyword(value: str) -> str:
    """Return a fixed word without a comment or a full stop after it, and with full-width letters as plain ones."""
    word = _COMMENT.split(unicodedata.normalize("NFKC", value), maxsplit=1)[0]
    return _unquote(word.rstrip(" \t.。")) or value


def _unquote(value: str) -> str:
    if _SINGLE_QUOTED.fullmatch(value):
        return value[1:-1].replace("''", "'")
    if _DOUBLE_QUOTED.fullmatch(value):
        try:
            # An escape can stand for half a surrogate pair, which cannot be encoded, so that is replaced.
            return str(json.loads(value, strict=False)).encode(errors="replace").decode()
        except ValueError:  # A backslash that starts no valid escape, as in a Windows path.
            return value[1:-1]
    return value
