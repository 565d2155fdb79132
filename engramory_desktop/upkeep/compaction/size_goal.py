"""How much of an index has to go, by the store's own measure."""

from bisect import bisect_left
from collections.abc import Callable
from typing import NamedTuple

from engramory_desktop.store.cap import Cap, Unit
from engramory_desktop.upkeep.index_text import IndexText

ALL_UNITS: tuple[Unit, ...] = ("lines", "bytes", "characters")


class SizeGoal(NamedTuple):
    cap: Cap
    units: tuple[Unit, ...] = ALL_UNITS
    below_warning: bool = True  # Otherwise just within the cap.

    def missed(self, index: IndexText) -> dict[Unit, int]:
        """The index's size in each unit in which it is still too large."""
        size = self.cap.measure(index.data())
        return {
            limit.unit: size.of(limit.unit)
            for limit in self.cap.limits
            if limit.unit in self.units
            and (limit.level(size) != "ok" if self.below_warning else limit.level(size) == "over")
        }

    def fewest(self, count: int, index_after: Callable[[int], IndexText]) -> int:
        """How many of `count` changes, taken in order, it needs; all if that is not enough; none if they do no good."""
        needed = bisect_left(range(count), True, key=lambda taken: not self.missed(index_after(taken)))
        before, after = self.missed(index_after(0)), self.missed(index_after(needed))
        return needed if any(after.get(unit, 0) < size for unit, size in before.items()) else 0
