"""The kinds of value that a setting can have. Each reader returns None for a value that does not fit."""

import os
from collections.abc import Callable
from typing import NamedTuple

from engramory_desktop.files.shares import allow_share, is_network
from engramory_desktop.messages import Message, say


def _count(value: object) -> int | None:
    if isinstance(value, int | float) and not isinstance(value, bool) and 1 <= value < float("inf"):
        return int(value)
    return None


def as_flag(value: object) -> bool | None:
    return value if isinstance(value, bool) else None


def as_text(value: object) -> str | None:
    return value if isinstance(value, str) and value.strip() and "\0" not in value else None


def as_file_name(value: object) -> str | None:
    name = (as_text(value) or "").strip()
    return None if name in ("", ".", "..") or any(mark in name for mark in "/\\:") else name


def as_path(value: object) -> str | None:
    if (text := as_text(value)) is None:
        return None
    allow_share(path := os.path.expanduser(text))
    return path


def as_full_path(value: object) -> str | None:
    path = as_path(value)
    return os.path.normpath(path) if path and (os.path.isabs(path) or is_network(path)) else None


def _host(value: object) -> str | None:
    text = as_text(value)
    return text and text.strip().lower()


def as_audience(value: object) -> str | None:
    return value if isinstance(value, str) and value in ("private", "social") else None


class Kind(NamedTuple):
    """How to read one kind of value, how to describe it in a complaint, and whether it comes as a list."""

    read: Callable[[object], object]
    expected: Message
    many: bool = False


COUNT = Kind(_count, say("a number of 1 or more, without quotes"))
FLAG = Kind(as_flag, say("true or false, without quotes"))
TEXT = Kind(as_text, say("some text"))
TABLE = Kind(lambda value: value if isinstance(value, dict) else None, say("a table"))
PATHS = Kind(as_full_path, say("a list of full paths"), many=True)
NAMES = Kind(as_text, say("a list of names"), many=True)
FILE_NAME = Kind(as_file_name, say("a plain file name"))
FULL_PATH = Kind(as_full_path, say("a full path"))
AUDIENCE = Kind(as_audience, say('"private" or "social", in lower case'))
HOSTS = Kind(_host, say("a list of names"), many=True)


def complaint(key: str, given: object, kind: Kind) -> Message:
    """Return the message that says why a setting's value is ignored."""
    return say(
        "{key} should be {expected}, so {value} is ignored.", key=key, expected=kind.expected, value=repr(given)[:80]
    )


def field_of(key: str) -> str:
    """Turn a key of the file into a field's name, such as `history.maxMegabytes` into `history_max_megabytes`."""
    return "".join(f"_{letter.lower()}" if letter.isupper() else letter for letter in key).replace(".", "_")
