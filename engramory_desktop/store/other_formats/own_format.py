"""Describes a store whose format is an agent's own, and not an index with notes.

The app measures, searches and records such a store, and writes there only to bring back what history holds.
"""

from collections.abc import Callable
from typing import NamedTuple

from engramory_desktop.messages import Message, say
from engramory_desktop.store.cap import Cap


class Rewrite(NamedTuple):
    """What a run of changes made of one file."""

    file: str
    old: bytes
    new: bytes | None  # None if the file is gone.
    changed_with: frozenset[str]  # All the files that the run changed.


class OwnFormat(NamedTuple):
    """What the app must know about the format."""

    agent: str  # The agent's title.
    caps: tuple[tuple[str, Cap], ...] = ()  # The files other than the index that the agent loads, each with its cap.
    separator: str | None = None  # The line between entries, if the loaded files are lists of entries.
    essential: tuple[str, ...] = ()  # Files that are not loaded, but whose deletion is a loss by itself.
    is_reworded: bool = False  # The agent retells whole files in other words as a routine.
    # Gives the part of a file's old text that the agent's routine work does not explain the loss of.
    at_stake: Callable[[Rewrite], bytes] | None = None
    restore_warning: Message | None = None
    problem: Message | None = None  # Something that the user should know, such as that its settings cannot be read.
    is_known: bool = True  # False for a layout that the app does not know, where it does not even restore.

    @property
    def refusal(self) -> Message:
        return say(
            "{agent} keeps this memory in a format of its own, so Engramory does not change it. "
            "Ask {agent} to, or edit the file.",
            agent=self.agent,
        )


def entries_of(text: str, separator: str) -> list[str]:
    """Split a text at the lines that hold only the separator. Empty and repeated entries are left out."""
    parts = text.replace("\r\n", "\n").split(f"\n{separator}\n")
    return list(dict.fromkeys(filter(None, map(str.strip, parts))))


def joined_entries(entries: list[str], separator: str) -> str:
    return f"\n{separator}\n".join(entries)
