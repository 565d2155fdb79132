"""Reads and measures one index file."""

import os
from typing import NamedTuple

from engramory_desktop.files.reading import MIB, as_text, open_regular
from engramory_desktop.store.cap import Cap, Size, count_lines
from engramory_desktop.store.model import Index

_COUNTED_BYTES = 256 * MIB


class IndexFile(NamedTuple):
    """An index as it was read from the disk: its measurements, its content and its file status."""

    gauge: Index
    head: bytes  # The whole file, unless it is above the read limit.
    info: os.stat_result

    @property
    def loaded_text(self) -> str:
        """The part of the index that an agent loads, which is the lines above the cut line."""
        lines = as_text(self.head).replace("\r\n", "\n").split("\n")
        return "\n".join(lines[: self.gauge.cut_line - 1] if self.gauge.cut_line else lines).strip()


def read_index(path: str, cap: Cap, *, follow: bool = False) -> IndexFile:
    """Read and measure an index. Raises OSError unless a regular file can be read at the path.

    Past the cap's read limit, the content is not kept and only its lines are counted.
    """
    file, info = open_regular(path, follow=follow)
    with file:
        head = file.read() if info.st_size <= cap.read_limit else file.read(cap.read_limit)
        newlines, last = 0, head
        while info.st_size > cap.read_limit and file.tell() < _COUNTED_BYTES and (chunk := file.read(MIB)):
            newlines, last = newlines + chunk.count(b"\n"), chunk
    size = cap.measure(head)  # Only now, because on Windows an open file cannot be replaced.
    if info.st_size > cap.read_limit:
        lines = size.lines + newlines + count_lines(last[-1:].strip(b"\n")) - count_lines(head[-1:].strip(b"\n"))
        size = Size(lines, info.st_size, size.characters and size.characters + info.st_size - len(head))
    level = cap.level(size)
    if cap.own_rule:
        return IndexFile(_by_own_rule(Index(level, size, None, info.st_mtime), cap, head, info.st_size), head, info)
    cut = (cap.cut_line(head) or head.count(b"\n") + 1) if level == "over" else None
    return IndexFile(Index(level, size, cut, info.st_mtime), head, info)


def _by_own_rule(gauge: Index, cap: Cap, head: bytes, whole_size: int) -> Index:
    """Add the lines that an agent's own rule leaves out. Where they end is not known if only the head was read."""
    if (span := cap.left_out(head)) is None:
        return gauge
    first, last = (head.count(b"\n", 0, offset) + 1 for offset in (span[0], span[1] - 1))
    has_tail = len(head) == whole_size and bool(head[span[1] :].strip())
    return gauge._replace(cut_line=first, cut_end=last if has_tail else None)
