"""Our part of somebody else's file."""

from typing import Any, Protocol

# What was there before we came and cannot be told from the file afterwards, such as an empty list. Plain JSON.
Receipt = dict[str, Any]


class Part(Protocol):
    """Works on the file's text, without its BOM. Every method raises ValueError for a text that it cannot read."""

    def is_in(self, text: str) -> bool: ...

    def added(self, text: str, receipt: Receipt) -> str:
        """The text with our part, brought up to date. It fills in the receipt."""

    def removed(self, text: str, receipt: Receipt) -> str:
        """The text without our part; empty if there is nothing else in it."""
