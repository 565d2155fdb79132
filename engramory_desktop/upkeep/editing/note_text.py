"""Writes the text of a note: a new one, or an existing one with new fields and a new body."""

import json
import re
import textwrap
from collections.abc import Container, Iterator, Mapping, Sequence
from datetime import date

from engramory_desktop.files.reading import as_text
from engramory_desktop.files.writing import line_ending
from engramory_desktop.store.fields import body_of, read_fields

_PLAIN = re.compile(r"[^\W\d_](?:[\w ,./-]*[\w.])?")
_SLIPPED = re.compile(r"\s+created\s*:")  # Indented by mistake, and still read as a field.
_YAML_WORDS = {"y", "n", "yes", "no", "on", "off", "true", "false", "null"}
_RAW_IN_JSON_ONLY = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_LEADING_BLOCK = re.compile(
    r"[\s\ufeff]*+---+[ \t]*\n((?:[\w-]+[ \t]*:.*\n|[ \t#].*\n|- .*\n|\n)*?)---+[ \t]*(?:\n|\Z)"
)
# `Note: …` between two rules is prose. A field's key starts with a small letter, or is one of the format's own.
_FIELD = re.compile(r"^(?:[a-z_][\w-]*|(?i:name|description|type))[ \t]*:(?!//)", re.MULTILINE)


def note_text(fields: Mapping[str, str], body: str) -> bytes:
    """Return a new note, whose frontmatter reads the same as YAML and with `read_fields`. Empty fields are left out."""
    lines = "".join(f"{key}: {field_value(key, value)}\n" for key, value in fields.items() if value)
    ending = "\n" if body and not body.endswith("\n") else ""
    return _SURROGATE.sub("\ufffd", f"---\n{lines}---\n{body}{ending}").encode()


def split_frontmatter(text: str) -> tuple[str, str]:
    """Split a text into the fields of the frontmatter blocks that it starts with, and the rest."""
    blocks, position = [], 0
    while (block := _LEADING_BLOCK.match(text, position)) and _FIELD.search(block[1]):
        blocks.append(block[1])
        position = block.end()
    return "".join(blocks), text[position:].lstrip("\n") if blocks else text


def with_fields(old: bytes, fields: Mapping[str, str], body: str) -> bytes:
    """Return a note with these fields and this body. Its other fields and its line endings stay as they were written.

    If the body starts with frontmatter of its own, the fields in it that say something new join the note's one block.
    """
    text = as_text(old)
    given, body = split_frontmatter(body)
    keys = {key for key, value in fields.items() if value}
    known = read_fields(text).values
    added = {
        key: entry
        for key, entry in _entries(given)
        if key not in keys and not (key in known and (key == "created" or known[key] == _value(key, entry)))
    }
    kept = _without_fields(_frontmatter(text), keys | added.keys())
    others = _SURROGATE.sub("\ufffd", "".join([*kept, *added.values()]))
    head, fence, rest = note_text(fields, body).decode().partition("\n---\n")
    bom = "\ufeff" if old.startswith("\ufeff".encode()) else ""
    block = f"{head}\n{others}{fence[1:]}"
    read_back = read_fields(block).values
    if any(read_back.get(key) != value for key, value in read_fields(head + fence).values.items()):
        # An oddly indented line would continue or override a new field. It cannot if the new fields come last.
        block = head.replace("\n", f"\n{others}", 1) + fence
    return f"{bom}{block}{rest}".replace("\n", line_ending(text)).encode()


def _frontmatter(text: str) -> list[str]:
    lines = text.replace("\r\n", "\n").split("\n")
    fences = [at for at, line in enumerate(lines) if re.fullmatch(r"-{3,}[ \t]*", line)]
    inner = lines[fences[0] + 1 : fences[1]] if len(fences) > 1 and body_of(text) != text else []
    return textwrap.dedent("\n".join(inner)).split("\n") if inner else []


def _without_fields(lines: Sequence[str], keys: Container[str]) -> Iterator[str]:
    """Leave out these fields and the lines that continue them, both at the top level and under `metadata:`."""
    dropped_indent, in_metadata = None, False
    for line in lines:
        indent = len(line) - len(line.lstrip())
        if dropped_indent is not None and not _SLIPPED.match(line):
            is_list_item = indent == dropped_indent and line.lstrip().startswith("- ")
            if indent > dropped_indent or is_list_item or not line.strip():
                continue
        if line.strip() and not indent:
            in_metadata = _key(line) == "metadata"
        is_dropped = _key(line) in keys and ":" in line and (not indent or in_metadata)
        dropped_indent = indent if is_dropped else None
        if not is_dropped:
            yield line + "\n"


def _entries(block: str, *, is_nested: bool = False) -> Iterator[tuple[str, str]]:
    """Yield the key and the whole text of each field. Those under `metadata:` count as the note's own, as in a scan."""
    for entry in re.split(r"(?m)^(?=\w[\w-]*[ \t]*:)", block):
        below = entry.partition("\n")[2]
        if _key(entry) == "metadata" and below.strip() and not is_nested:
            yield from _entries(textwrap.dedent(below), is_nested=True)
        elif entry.strip():
            yield _key(entry), entry.rstrip() + "\n"


def _key(line: str) -> str:
    return line.partition(":")[0].strip().strip("\"'").lower()


def _value(key: str, entry: str) -> str | None:
    return read_fields(f"---\n{entry}---\n").values.get(key)


def field_value(key: str, value: str) -> str:
    """Spell a field's value so that YAML and `read_fields` both read it as this text."""
    if key in ("created", "updated", "date") and _is_date(value):
        return value
    if _PLAIN.fullmatch(value) and value.lower() not in _YAML_WORDS:
        return value
    return _RAW_IN_JSON_ONLY.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value, ensure_ascii=False))


def _is_date(value: str) -> bool:
    try:
        return date.fromisoformat(value).isoformat() == value
    except ValueError:
        return False
