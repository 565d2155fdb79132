"""Builds the block of text that points an agent to the notes which bear on a message."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from engramory_desktop.dream.block import tokens_of
from engramory_desktop.recall.context import framed
from engramory_desktop.recall.phrases import Phrases

MOST_NOTES, MOST_TOKENS = 5, 400
_DESCRIPTION_TOKENS = (80, 60, 45, 35, 28, 22, 16)  # Descriptions are cut shorter until the block fits.


class RecalledNote(NamedTuple):
    store: str  # The store's real path.
    file: str
    path: str  # As the agent can open it.
    description: str
    day: date
    checksum: int | None = None  # Tells apart the facts that stand in one index, wherever their lines move.

    @property
    def key(self) -> str:
        """The name by which a conversation remembers that it has been given this note."""
        return f"note:{self.store}/{self.file}" + ("" if self.checksum is None else f"#{self.checksum}")


def fitted(notes: Sequence[RecalledNote], phrases: Phrases) -> list[RecalledNote]:
    """Return as many of the first notes as fit into one block, with their descriptions cut as far as that needs."""
    for count in range(min(len(notes), MOST_NOTES), 0, -1):
        for most in _DESCRIPTION_TOKENS:
            cut = [note._replace(description=_shortened(note.description, most)) for note in notes[:count]]
            # Paths and dates take about twice as many tokens as prose of their length, so they are counted twice.
            dense = "".join(f"{note.day}{note.path}" for note in cut)
            if tokens_of(render(cut, phrases) + dense) <= MOST_TOKENS:
                return cut
    return []


def render(notes: Sequence[RecalledNote], phrases: Phrases) -> str:
    lines = (f"- {note.description} ({note.day}) {note.path}" for note in notes)
    return framed("\n".join(lines), phrases.recalled) if notes else ""


def _shortened(text: str, tokens: int) -> str:
    """Put a text on one line, and cut it to about this many tokens."""
    whole = " ".join(text.split())
    kept = whole[: tokens * 4]
    while (excess := tokens_of(kept) - tokens) > 0:
        kept = kept[:-excess]
    if kept == whole:
        return whole
    words = kept.rpartition(" ")[0]
    return f"{words if len(words) > len(kept) * 3 // 4 else kept}…"
