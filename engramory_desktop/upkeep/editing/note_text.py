"""The bytes of a new note."""

import json
import re
from collections.abc import Mapping
from datetime import date

from engramory_desktop.files.reading import as_text
from engramory_desktop.files.writing import line_ending
from engramory_desktop.store.fields import body_of

_PLAIN = re.compile(r"[^\W\d_](?:[\w ,./-]*[\w.])?")
_SLIPPED = re.compile(r"\s+created\s*:")  # Indented by mistake, and still read as a field.
_YAML_WORDS = {"y", "n", "yes", "no", "on", "off", "true", "false", "null"}
_RAW_IN_JSON_ONLY = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_SURROGATE = re.compile("[\ud800-\udfff]")


def note_text(fields: Mapping[str, str], body: str) -> bytes:
    """Its frontmatter reads the same as YAML and with `read_fields`. That drops empty fields, so they are left out."""
    lines = "".join(f"{key}: {_scalar(key, value)}\n" for key, value in fields.items() if value)
    ending = "\n" if body and not body.endswith("\n") else ""
    return _SURROGATE.sub("\ufffd", f"---\n{lines}---\n{body}{ending}").encode()


def with_fields(old: bytes, fields: Mapping[str, str], body: str) -> bytes:
    """A note with these fields and this body. Its other fields and its line endings stay as they were written."""
    text = as_text(old)
    lines, kept, dropped_at = text.replace("\r\n", "\n").split("\n"), [], None
    fences = [at for at, line in enumerate(lines) if re.fullmatch(r"-{3,}[ \t]*", line)]
    is_nested = False
    for line in lines[fences[0] + 1 : fences[1]] if len(fences) > 1 and body_of(text) != text else ():
        indent, key = len(line) - len(line.lstrip()), line.partition(":")[0].strip().strip("\"'").lower()
        if dropped_at is not None and (indent > dropped_at or not line.strip()) and not _SLIPPED.match(line):
            continue
        is_nested = key == "metadata" if line.strip() and not indent else is_nested
        dropped_at = indent if fields.get(key) and ":" in line and (not indent or is_nested) else None
        kept += [line + "\n"] * (dropped_at is None)
    head, fence, rest = note_text(fields, body).decode().partition("\n---\n")
    bom = "\ufeff" * old.startswith("\ufeff".encode())
    return f"{bom}{head}\n{''.join(kept)}{fence[1:]}{rest}".replace("\n", line_ending(text)).encode()


def _scalar(key: str, value: str) -> str:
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
