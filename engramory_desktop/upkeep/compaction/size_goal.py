"""Decides how small a compaction should make an index, by the store's own measure."""

from bisect import bisect_left
from collections.abc import Callable
from typing import NamedTuple

from engramory_desktop.store.cap import Cap, Limit, Unit
from engramory_desktop.upkeep.index_text import IndexText

# What ten saves add to an index: a pointer each, and a blank line and a heading if they start a new section.
_TEN_SAVES: dict[Unit, int] = {"lines": 12, "bytes": 2_000, "characters": 2_000}


def target_size(limit: Limit) -> int:
    """Return the size from which ten more saves stay below the warning level.

    A very small cap cannot spare that much without losing most of its index. There the room is at most a quarter of
    the warning level, or half of the cap if the ten saves would otherwise not fit at all.
    """
    room = _TEN_SAVES[limit.unit]
    return min(limit.warn - min(room, limit.warn // 4), limit.most - min(room, limit.most // 2))


class SizeGoal(NamedTuple):
    """The target size of an index in some of its units."""

    cap: Cap
    units: tuple[Unit, ...]

    @property
    def counts_lines(self) -> bool:
        return "lines" in self.units

    def missed(self, index: IndexText) -> dict[Unit, int]:
        """Return the index's size in each unit in which it is still too large."""
        size = self.cap.measure(index.data())
        limits = (limit for limit in self.cap.limits if limit.unit in self.units)
        return {limit.unit: size.of(limit.unit) for limit in limits if size.of(limit.unit) > target_size(limit)}

    def fewest(self, count: int, index_after: Callable[[int], IndexText]) -> int:
        """Return how many of `count` changes, taken in order, are needed to reach the goal.

        That is all of them if even those are not enough, and none if they would not make the index smaller.
        """
        needed = bisect_left(range(count), True, key=lambda taken: not self.missed(index_after(taken)))
        before, after = self.missed(index_after(0)), self.missed(index_after(needed))
        return needed if any(after.get(unit, 0) < size for unit, size in before.items()) else 0
