"""The bytes of a new note."""

import json
import re
from collections.abc import Mapping
from datetime import date

_PLAIN = re.compile(r"[^\W\d_](?:[\w ,./-]*[\w.])?")
_YAML_WORDS = {"y", "n", "yes", "no", "on", "off", "true", "false", "null"}
_RAW_IN_JSON_ONLY = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_SURROGATE = re.compile("[\ud800-\udfff]")


def note_text(fields: Mapping[str, str], body: str) -> bytes:
    """Its frontmatter reads the same as YAML and with `read_fields`. That drops empty fields, so they are left out."""
    lines = "".join(f"{key}: {_scalar(key, value)}\n" for key, value in fields.items() if value)
    ending = "\n" if body and not body.endswith("\n") else ""
    return _SURROGATE.sub("\ufffd", f"---\n{lines}---\n{body}{ending}").encode()


def _scalar(key: str, value: str) -> str:
    if key in ("created", "updated") and _is_date(value):
        return value
    if _PLAIN.fullmatch(value) and value.lower() not in _YAML_WORDS:
        return value
    return _RAW_IN_JSON_ONLY.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value, ensure_ascii=False))


def _is_date(value: str) -> bool:
    try:
        return date.fromisoformat(value).isoformat() == value
    except ValueError:
        return False
