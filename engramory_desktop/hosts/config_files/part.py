"""Defines a "part": what the app adds to another program's file, and can recognise and remove again."""

from typing import Any, NamedTuple, Protocol

# Facts about the file from before the app changed it, which cannot be seen in it afterwards: for example, that it had
# an empty list. Removing the part uses them to restore the file exactly. A receipt is plain JSON.
Receipt = dict[str, Any]


class Part(Protocol):
    """Something that the app adds to a file.

    The methods work on the file's text without its BOM, and raise ValueError for a text that they cannot read.
    """

    def is_in(self, text: str) -> bool: ...

    def added(self, text: str, receipt: Receipt) -> str:
        """Return the text with the part added or brought up to date, and fill in the receipt."""

    def removed(self, text: str, receipt: Receipt) -> str:
        """Return the text without the part. It is empty if the file held nothing else."""


class Parts:
    """Several parts of one file, which act as one. They are removed in the reverse of the order of adding."""

    def __init__(self, *parts: Part) -> None:
        self._parts = parts

    def is_in(self, text: str) -> bool:
        # Every part is asked, because any of them may be the one to find the text unreadable.
        answers = [part.is_in(text) for part in self._parts]
        return any(answers)

    def added(self, text: str, receipt: Receipt) -> str:
        for part in self._parts:
            text = part.added(text, receipt)
        return text

    def removed(self, text: str, receipt: Receipt) -> str:
        for part in reversed(self._parts):
            text = part.removed(text, receipt)
        return text


class Retired:
    """A part that an earlier release added and nothing needs now. Connecting and disconnecting both remove it."""

    def __init__(self, part: Part) -> None:
        self._part = part

    def is_in(self, text: str) -> bool:
        return self._part.is_in(text)

    def added(self, text: str, receipt: Receipt) -> str:
        return self._part.removed(text, receipt)

    def removed(self, text: str, receipt: Receipt) -> str:
        return self._part.removed(text, receipt)


class ConfigFile(NamedTuple):
    """A configuration file, and the part that the app adds to it."""

    path: str
    part: Part
    drops_bom: bool = False  # The host cannot read this file if it starts with a BOM.
    is_busy: bool = False  # A running host writes it, so a change is made to the file as it is by then.
    earlier: Part | None = None  # The part as the first release wrote it, which still works and needs no repair.
