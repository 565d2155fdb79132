"""Who is asking, and what they are answered."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from engramory_desktop.files.paths import is_network, resolve


class Caller(NamedTuple):
    host: str
    cwd: str | None  # Absolute.
    env: Mapping[str, str]
    session_id: str | None = None


class Decision(NamedTuple):
    reason: str | None = None  # Set on a denial.
    notice: str | None = None
    index_file: str | None = None  # The index whose cap denied the write, or that the allowed write changes.
    path: str | None = None  # What a denied write was aimed at.
    exemptible: bool = False  # It was taken for an index only because of its name.
    notes: tuple[str, ...] = ()  # The markdown files that an allowed call writes.

    def severity(self) -> int:
        """Rank the decisions on the files of one call. The highest is the one that the agent is told."""
        if self.reason:
            return 4 if self.index_file else 3
        if self.notice:
            return 2
        return 1 if self.index_file else 0


class Target(NamedTuple):
    spelt: str
    real: str


def directory(value: object) -> str | None:
    """A working directory, if the value can be one."""
    usable = isinstance(value, str) and "\0" not in value and (os.path.isabs(value) or is_network(value))
    return str(value) if usable else None


def identifier(value: object) -> str | None:
    """A host's name or a session's id, if the value can be one."""
    return value if isinstance(value, str) and 0 < len(value) <= 256 else None


def locate(path: str, cwd: str | None) -> Target | None:
    """None for a relative path with no directory to go by: the app's own is never used."""
    if not (os.path.isabs(path) or is_network(path)):
        if cwd is None:
            return None
        path = os.path.join(cwd, path)
    return Target(path, resolve(path))
