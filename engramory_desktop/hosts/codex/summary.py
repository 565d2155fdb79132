"""Measures and cuts the summary of Codex's memory as Codex does: a long one loses its middle."""

from engramory_desktop.store.cap import Cap, Limit, OwnRule, Size, count_lines

SUMMARY_NAME = "memory_summary.md"
SUMMARY_BYTES = 10_000


def _measure(data: bytes) -> Size:
    return Size(count_lines(data), len(data.strip()))


def _left_out(data: bytes, most: int) -> tuple[int, int] | None:
    """Half of the room goes to the start and half to the end, and no character is cut in two."""
    first, last = len(data) - len(data.lstrip()), len(data.rstrip())
    if last - first <= most:
        return None
    start, end = first + most // 2, last - (most - most // 2)
    while start > first and _is_inside_character(data[start]):
        start -= 1
    while end < last and _is_inside_character(data[end]):
        end += 1
    return start, end


def _is_inside_character(byte: int) -> bool:
    return byte & 0xC0 == 0x80


SUMMARY_CAP = Cap(
    (Limit("bytes", SUMMARY_BYTES * 4 // 5, SUMMARY_BYTES),), SUMMARY_BYTES, own_rule=OwnRule(_measure, _left_out)
)
