"""Describes what a recorded change did to one file, and answers questions about a run of such writes."""

from collections.abc import Iterable
from typing import NamedTuple

from engramory_desktop.upkeep.history.surviving_text import REWORDED, still_exists, surviving_share


class RecordedWrite(NamedTuple):
    """One file's content before and after a recorded change."""

    change: int
    file: str  # The file of another store starts with a slash.
    before: bytes | None  # None means that there was no file.
    after: bytes | None

    def added_lines(self) -> bytes:
        had = {line.strip() for line in (self.before or b"").splitlines()}
        return b"\n".join(line for line in (self.after or b"").splitlines() if line.strip() not in had)


def by_file(writes: Iterable[RecordedWrite]) -> dict[str, list[RecordedWrite]]:
    runs: dict[str, list[RecordedWrite]] = {}
    for write in writes:
        runs.setdefault(write.file, []).append(write)
    return runs


def from_first_removal(run: list[RecordedWrite]) -> list[RecordedWrite]:
    """Return a file's writes from the first that did more than add lines."""
    for at, write in enumerate(run):
        if not set((write.before or b"").splitlines()).issubset((write.after or b"").splitlines()):
            return run[at:]
    return run


def is_repair(write: RecordedWrite, earlier: Iterable[RecordedWrite], now: bytes | None) -> bool:
    """Tell whether a write only took away what an earlier one had put in place of the text that is now back."""
    return any(
        still_exists(one.before, now) and surviving_share(one.before, one.after) < REWORDED
        for one in earlier
        if now and one.before and one.after and one.change < write.change and one.after == write.before
    )
