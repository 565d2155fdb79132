"""The values that describe an agent's call: who makes it, which file it aims at, and what the guard decides."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from engramory_desktop.files.paths import resolve
from engramory_desktop.files.shares import is_network


class Caller(NamedTuple):
    """Who is calling: the host, its working directory, its environment, and the conversation."""

    host: str
    cwd: str | None  # Always an absolute path.
    env: Mapping[str, str]
    session_id: str | None = None
    profile: str | None = None  # The named set of the host's settings that it runs under.
    preset: str | None = None  # The host's agent preset, or persona.
    foreign_cwd: str | None = None  # In place of `cwd`, the directory of a bridge on another operating system.


class Decision(NamedTuple):
    """The guard's answer to a tool call. The call is allowed unless there is a `reason`."""

    reason: str | None = None  # Set on a denial.
    notice: str | None = None
    index_file: str | None = None  # The index whose cap denied the write, or that the allowed write changes.
    path: str | None = None  # What a denied write was aimed at.
    exemptible: bool = False  # True if the file was taken for an index only because of its name.
    notes: tuple[str, ...] = ()  # The markdown files that an allowed call writes.

    def severity(self) -> int:
        """Rank the decisions on the files of one call. The highest is the one that the agent is told."""
        if self.reason:
            return 4 if self.index_file else 3
        if self.notice:
            return 2
        return 1 if self.index_file else 0


class Target(NamedTuple):
    """The file that a tool call names: its path as the agent wrote it, and with links resolved."""

    spelt: str
    real: str


def directory(value: object) -> str | None:
    """Return the value if it can be a working directory, or else None."""
    usable = isinstance(value, str) and "\0" not in value and (os.path.isabs(value) or is_network(value))
    return str(value) if usable else None


def identifier(value: object) -> str | None:
    """Return the value if it can be a host's name or a session's id, or else None."""
    return value if isinstance(value, str) and 0 < len(value) <= 256 else None


def locate(path: str, cwd: str | None) -> Target | None:
    """Resolve a path against the agent's working directory.

    Return None for a relative path if that directory is unknown. The app's own directory is never used instead.
    """
    if not (os.path.isabs(path) or is_network(path)):
        if cwd is None:
            return None
        path = os.path.join(cwd, path)
    return Target(path, resolve(path))
