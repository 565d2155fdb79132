"""Finds the answer in what a model wrote, which may include its reasoning, drafts and code fences."""

import json
import re
from typing import Any

_THOUGHTS = re.compile(r"\A.*</think(?:ing)?>|\A\s*<think(?:ing)?>.*", re.DOTALL | re.IGNORECASE)
_OPENING = re.compile(r'\{\s*"')
_MOST_TRIES = 200


def without_thoughts(reply: str) -> str:
    """Return the reply without the reasoning that some models put between `<think>` tags."""
    return _THOUGHTS.sub("", reply).strip()


def listed_in(reply: str, key: str) -> list[Any] | None:
    """Return the list under `key` in the reply's JSON, or None if there is none.

    The last object with that key counts, since a model that thinks aloud may write a draft first.
    """
    whole = re.sub(r"\A\s*(?:```\w*)?\s*", "", reply)
    # A reply that starts as JSON is taken whole, because a quote inside it may contain `</think>`.
    text = whole if whole.startswith("{") else without_thoughts(reply)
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
