"""Finding where two lists of lines differ, in a time that grows no faster than the lists.

`difflib` does the comparing, but by itself it can take hours on a large file. So a long stretch is first cut at the
lines that occur exactly once on each side, and all the work is counted. A stretch that would take more work than is
left counts as replaced whole. That answer is still correct, only less precise.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

_LONG_STRETCH = 200  # Lines, both sides together.
_BASE_EFFORT = 1_000_000  # Comparisons of two lines.
_EFFORT_PER_LINE = 5


class Difference(NamedTuple):
    """`old[old_start:old_end]` became `new[new_start:new_end]`. One of the two may be empty."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int


class _Match(NamedTuple):
    old: int
    new: int
    size: int


def differences(old: Sequence[str], new: Sequence[str]) -> list[Difference]:
    """Return the stretches that differ, from top to bottom. At least one shared line lies between any two."""
    effort_left = _BASE_EFFORT + _EFFORT_PER_LINE * (len(old) + len(new))
    found, pending = [], [Difference(0, len(old), 0, len(new))]
    while pending:
        stretch = _without_shared_ends(old, new, pending.pop())
        gone, came = old[stretch.old_start : stretch.old_end], new[stretch.new_start : stretch.new_end]
        matches: list[_Match] = []
        if gone and came and effort_left > 0:
            matches, effort = _matches(gone, came, effort_left)
            effort_left -= effort
        if matches:
            pending += _between(matches, stretch)
        elif gone or came:
            found.append(stretch)
    return sorted(found)


def _without_shared_ends(old: Sequence[str], new: Sequence[str], stretch: Difference) -> Difference:
    old_start, old_end, new_start, new_end = stretch
    while old_start < old_end and new_start < new_end and old[old_start] == new[new_start]:
        old_start, new_start = old_start + 1, new_start + 1
    while old_start < old_end and new_start < new_end and old[old_end - 1] == new[new_end - 1]:
        old_end, new_end = old_end - 1, new_end - 1
    return Difference(old_start, old_end, new_start, new_end)


def _matches(old: Sequence[str], new: Sequence[str], effort_left: int) -> tuple[list[_Match], int]:
    """Return some runs of lines that both sides share, in order, and the effort that it took to find them."""
    in_old, in_new, size = Counter(old), Counter(new), len(old) + len(new)
    if size > _LONG_STRETCH:
        position = {line: at for at, line in enumerate(new) if in_new[line] == 1 and in_old[line] == 1}
        if position:
            unique = [_Match(at, position[line], 1) for at, line in enumerate(old) if line in position]
            return _longest_in_order(unique), size
    equal_pairs = sum(count * in_new[line] for line, count in in_old.items())
    if not 0 < equal_pairs <= effort_left:
        return [], size
    return [_Match(*SequenceMatcher(None, old, new, autojunk=False).find_longest_match())], size + equal_pairs


def _longest_in_order(matches: list[_Match]) -> list[_Match]:
    """Return as many of the matches as stand in the same order on both sides. The others are lines that moved."""
    ends: list[_Match] = []  # For each length of a chain, the match that ends such a chain earliest.
    previous: dict[_Match, _Match] = {}
    for match in matches:
        length = bisect_left(ends, match.new, key=lambda end: end.new)
        if length:
            previous[match] = ends[length - 1]
        ends[length : length + 1] = [match]
    chain = [ends[-1]]
    while chain[-1] in previous:
        chain.append(previous[chain[-1]])
    return chain[::-1]


def _between(matches: list[_Match], stretch: Difference) -> list[Difference]:
    """Return what is left of a stretch around its matches, whose positions count from the stretch's start."""
    rest, old_at, new_at = [], stretch.old_start, stretch.new_start
    for match in matches:
        old_end, new_end = stretch.old_start + match.old, stretch.new_start + match.new
        if old_at < old_end or new_at < new_end:
            rest.append(Difference(old_at, old_end, new_at, new_end))
        old_at, new_at = old_end + match.size, new_end + match.size
    return [*rest, Difference(old_at, stretch.old_end, new_at, stretch.new_end)]
