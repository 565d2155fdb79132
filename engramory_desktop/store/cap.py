r"""Measures an index against its cap, which is how much of it an agent loads.

The gauge, the guard and the context all use this module, so they always agree. Only `\n` ends a line, and a final
newline does not start another line. An index that is exactly at the cap is within it. An index has a cut line if and
only if it is over its cap, unless an agent's own rule says otherwise.
"""

import sys
from collections.abc import Callable
from itertools import accumulate
from typing import Literal, NamedTuple

from engramory_desktop.files.reading import MIB
from engramory_desktop.settings.schema import DEFAULT_MAX_BYTES, Settings

Line = tuple[int, str]  # The line's number in the file, and its text without the `\n`.
Unit = Literal["lines", "bytes", "characters"]
Level = Literal["ok", "warn", "over"]


class Size(NamedTuple):
    """The size of an index in each unit that a cap can limit."""

    lines: int = 0
    bytes: int = 0
    characters: int = 0  # Counted in UTF-16 units, and only for a cap that limits characters.

    def of(self, unit: Unit) -> int:
        amount: int = getattr(self, unit)
        return amount


class Limit(NamedTuple):
    """The limit for one unit: above `warn` an index is nearly full, and above `most` it is over its cap."""

    unit: Unit
    warn: int
    most: int

    def level(self, size: Size) -> Level:
        amount = size.of(self.unit)
        return "over" if amount > self.most else "warn" if amount > self.warn else "ok"


class HostCap(NamedTuple):
    """Where a host cuts an index that it loads by itself."""

    lines: Limit
    characters: Limit
    counted_lines: Callable[[bytes], list[Line]]  # Gives the lines of an index that the host counts.


class OwnRule(NamedTuple):
    """How an agent measures and cuts a file in a format of its own. Such a file has one limit."""

    measure: Callable[[bytes], Size]
    # Given the content and the limit: the offsets between which the agent loads nothing, or None if it loads all.
    left_out: Callable[[bytes, int], tuple[int, int] | None]


NO_LIMIT = Limit("lines", sys.maxsize, sys.maxsize)


class Cap(NamedTuple):
    """All the limits that apply to one index. It has none if its agent loads it whole."""

    limits: tuple[Limit, ...]
    max_bytes: int
    host_cap: HostCap | None = None  # Set for a store that a host loads by itself.
    own_rule: OwnRule | None = None

    @property
    def read_limit(self) -> int:
        """The number of bytes beyond which an index is no longer read whole."""
        return min(16 * MIB, max(MIB, 4 * self.max_bytes))

    def level(self, size: Size) -> Level:
        levels = {limit.level(size) for limit in self.limits}
        return "over" if "over" in levels else "warn" if "warn" in levels else "ok"

    def excess(self, size: Size, before: Size | None = None) -> str:
        """Describe each limit that is exceeded, as in `250 lines > 200`. With `before`, list only those that grew."""
        return ", ".join(
            f"{size.of(limit.unit)} {limit.unit} > {limit.most}"
            for limit in self.limits
            if size.of(limit.unit) > max(limit.most, before.of(limit.unit) if before else 0)
        )

    def fullest(self, size: Size) -> Limit:
        """Return the limit of which this size uses the largest share, or `NO_LIMIT`."""
        return max(self.limits, key=lambda limit: size.of(limit.unit) / limit.most, default=NO_LIMIT)

    def measure(self, data: bytes) -> Size:
        """Measure an index, counting its lines the way that its host does."""
        if self.own_rule:
            return self.own_rule.measure(data)
        if self.host_cap is None:
            return Size(count_lines(data), len(data))
        lines = [line for _, line in self.host_cap.counted_lines(data)]
        return Size(len(lines), len(data), utf16_units("\n".join(lines)))

    def cut_line(self, data: bytes) -> int | None:
        """Return the number of the first line that does not fit whole, or None if everything fits."""
        if self.own_rule:
            span = self.left_out(data)
            return None if span is None else data.count(b"\n", 0, span[0]) + 1
        cuts = (self._cut(data, limit) for limit in self.limits)
        return min((cut for cut in cuts if cut is not None), default=None)

    def left_out(self, data: bytes) -> tuple[int, int] | None:
        """Return the offsets between which an agent's own rule loads nothing, or None if it loads everything."""
        return self.own_rule.left_out(data, self.limits[0].most) if self.own_rule else None

    def _cut(self, data: bytes, limit: Limit) -> int | None:
        if limit.unit == "bytes":
            return data.count(b"\n", 0, limit.most) + 1 if len(data) > limit.most else None
        if self.host_cap is None:
            return limit.most + 1 if count_lines(data) > limit.most else None
        lines = self.host_cap.counted_lines(data)
        if limit.unit == "lines":
            return lines[limit.most][0] if len(lines) > limit.most else None
        ends = accumulate(utf16_units(line) + 1 for _, line in lines)
        return next((number for (number, _), end in zip(lines, ends, strict=True) if end - 1 > limit.most), None)


NO_CAP = Cap((), DEFAULT_MAX_BYTES)


def cap_for(settings: Settings, host_cap: HostCap | None = None) -> Cap:
    """Return the cap that the settings give. A host's own cap can be lowered by them, but never raised."""
    max_bytes = settings.max_bytes or DEFAULT_MAX_BYTES
    lines = Limit("lines", settings.warn_lines or settings.max_lines * 3 // 4, settings.max_lines)
    size = Limit("bytes", settings.warn_bytes or max_bytes * 4 // 5, max_bytes)
    if host_cap is None:
        return Cap((lines, size), max_bytes)
    own = (
        Limit("lines", min(lines.warn, host_cap.lines.warn), min(lines.most, host_cap.lines.most)),
        host_cap.characters,
    )
    return Cap(own if settings.max_bytes is None else (*own, size), max_bytes, host_cap)


def count_lines(data: bytes) -> int:
    """Count the lines, including a last one that has no newline."""
    newlines = data.count(b"\n")
    return newlines + 1 if data and not data.endswith(b"\n") else newlines


def utf16_units(text: str) -> int:
    """Return the length of a text as JavaScript counts it."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2


def utf8(text: str) -> bytes:
    """Encode a text as UTF-8 in order to measure it, even if it holds half a surrogate pair."""
    # A lone surrogate, which JSON can carry, takes three bytes here, as does the U+FFFD that a host writes for it.
    return text.encode("utf-8", "surrogatepass")
