"""Finding the answer in what a model wrote."""

import json
import re
from typing import Any

_THOUGHTS = re.compile(r"\A.*</think(?:ing)?>|\A\s*<think(?:ing)?>.*", re.DOTALL | re.IGNORECASE)
_OPENING = re.compile(r'\{\s*"')
_MOST_TRIES = 200


def without_thoughts(reply: str) -> str:
    return _THOUGHTS.sub("", reply).strip()


def listed_in(reply: str, key: str) -> list[Any] | None:
    """The list under `key` in the last such object, since a model that thinks aloud may draft one first."""
    whole = re.sub(r"\A\s*(?:```\w*)?\s*", "", reply)
    text = whole if whole.startswith("{") else without_thoughts(reply)  # A quote may hold what ends a thought.
    found, position = None, 0
    for _ in range(_MOST_TRIES):
        if (opening := _OPENING.search(text, position)) is None:
            break
        try:
            value, position = json.JSONDecoder(strict=False).raw_decode(text, opening.start())
        except (ValueError, RecursionError):
            position = opening.end()
            if re.match(rf'{key}"', text[position : position + len(key) + 1]):
                found = None  # The answer broke off, and an earlier draft does not stand in for it.
        else:
            found = value[key] if isinstance(value.get(key), list) else found
    return found
