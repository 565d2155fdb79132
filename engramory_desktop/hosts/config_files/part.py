"""Our part of somebody else's file."""

from typing import Any, NamedTuple, Protocol

# What was there before we came and cannot be told from the file afterwards, such as an empty list. Plain JSON.
Receipt = dict[str, Any]


class Part(Protocol):
    """Works on the file's text, without its BOM. Every method raises ValueError for a text that it cannot read."""

    def is_in(self, text: str) -> bool: ...

    def added(self, text: str, receipt: Receipt) -> str:
        """The text with our part, brought up to date. It fills in the receipt."""

    def removed(self, text: str, receipt: Receipt) -> str:
        """The text without our part; empty if there is nothing else in it."""


class Parts:
    """Several parts of one file. They are taken out in the reverse order."""

    def __init__(self, *parts: Part) -> None:
        self._parts = parts

    def is_in(self, text: str) -> bool:
        return True in [
            part.is_in(text) for part in self._parts
        ]  # Each is asked, as each may find the text unreadable.

    def added(self, text: str, receipt: Receipt) -> str:
        for part in self._parts:
            text = part.added(text, receipt)
        return text

    def removed(self, text: str, receipt: Receipt) -> str:
        for part in reversed(self._parts):
            text = part.removed(text, receipt)
        return text


class Target(NamedTuple):
    """A file, and our part of it."""

    path: str
    part: Part
    drops_bom: bool = False  # The host cannot read this file if it has one.
    is_busy: bool = False  # A running host writes it, so a change is made to the file as it is by then.
