"""Measures and cuts a workspace file as OpenClaw does. It counts UTF-16 units, without the white space at the end.

Of a file that is too long it keeps the start and the end, three parts to one, with a marker between them. The marker
counts towards the limit, and its length depends on the numbers in it.
"""

from functools import cache, partial

from engramory_desktop.store.cap import OwnRule, Size, count_lines, utf16_units

_LEAST_ROOM = 64  # With less than this left of the total, a file is left out.


def _text(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape").rstrip()


def _measure(data: bytes) -> Size:
    return Size(count_lines(data), len(data), utf16_units(_text(data)))


def _left_out(name: str, data: bytes, most: int) -> tuple[int, int] | None:
    text = _text(data)
    length = utf16_units(text)
    if length <= most:
        return None
    head, tail = _kept(name, length, most) if most >= _LEAST_ROOM else (0, 0)
    return _bytes_in(text, head), _bytes_in(text, length) - _bytes_in(text[::-1], tail)


def _kept(name: str, length: int, most: int) -> tuple[int, int]:
    """Return how many units are kept of the start and of the end."""

    def long_marker(head: int, tail: int) -> int:
        lines = f"[...truncated, read {name} for full content...]\n…(truncated {name}: kept {head}+{tail} chars of "
        return len(f"\n{lines}{length})…\n") + bool(head) + bool(tail)

    def short_marker(head: int, tail: int) -> int:
        return len(f"[…truncated {head}+{tail}/{length}]")

    marker = long_marker if most - long_marker(1, 1) >= 16 else short_marker
    head = tail = 0
    for _ in range(3):
        room = max(0, most - marker(head, tail))
        head, tail = room * 3 // 4, room // 4
    return head, max(0, min(tail, most - head - marker(head, tail)))


def _bytes_in(text: str, units: int) -> int:
    """Count the bytes of the whole characters that fit into the first `units` of a text."""
    piece = text[:units]
    while (excess := utf16_units(piece) - units) > 0:
        piece = piece[: -((excess + 1) // 2)]
    return len(piece.encode("utf-8", "surrogateescape"))


@cache  # Caps are compared, so a file must always get the same rule.
def rule_for(name: str) -> OwnRule:
    return OwnRule(_measure, partial(_left_out, name))
