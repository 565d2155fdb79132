"""Decides whether a write to an index is allowed.

A write is denied when its result, in lines or in size, is both over the cap and larger than the file is now. So an
overfull index can come down in steps, and getting smaller in one unit does not excuse growing in another.

The denials and notices are read by a model, so they are in English whatever the app's language is.
"""

from typing import NamedTuple

from engramory_desktop.guard.edits import Splice, Write
from engramory_desktop.store.cap import Cap, Limit, Size


class Current(NamedTuple):
    """The index as it is now. If `data` is None, the file is missing (its size is 0) or too large to read."""

    data: bytes | None = None
    size_on_disk: int = 0
    unreadable: bool = False  # Something is there, but not a regular file that can be read.


class Verdict(NamedTuple):
    """The guard's answer. The write is allowed unless there is a `denial`; a `notice` is passed to the agent."""

    denial: str | None = None
    notice: str | None = None
    result: Splice | None = None  # None if nothing would change, or if that is not known.


_FORGOTTEN = "Whatever lies past the cap is not loaded, and so is easily forgotten."


def judge(write: Write, current: Current, cap: Cap) -> Verdict:
    """Judge one write to an index, given what the index holds now."""
    too_large = current.data is None and current.size_on_disk > 0
    if write.content is not None and (write.edit is None or current.data is None):
        result = Splice([write.content])
        if too_large:
            bytes_only = (Limit("bytes", cap.max_bytes, cap.max_bytes),)
            return _compare(Size(bytes=current.size_on_disk), result, cap._replace(limits=bytes_only))
        return _compare(cap.measure(current.data or b""), result, cap)
    if current.unreadable:
        return Verdict(notice="The memory index could not be read, so its cap was not checked.")
    if too_large:
        sizes = f"{current.size_on_disk} bytes > {cap.max_bytes}"
        return Verdict(notice=f"The memory index is too large for this edit to be checked: {sizes}. {_FORGOTTEN}")
    now = cap.measure(current.data or b"")
    if write.edit is None:
        if cap.level(now) != "over":
            return Verdict()
        return Verdict(
            denial=f"The memory index is already over its cap ({cap.excess(now)}), and the result of this edit "
            "cannot be worked out. A shrinking whole-file write always passes."
        )
    edited = write.edit(None if current.data is None else current.data.decode("utf-8", "replace"))
    return Verdict() if edited is None else _compare(now, edited, cap)


def _compare(now: Size, result: Splice, cap: Cap) -> Verdict:
    """Judge a known result against the size that the index has now."""
    size = result.size(cap)
    if offending := cap.excess(size, before=now):
        return Verdict(
            denial=f"This write would take the memory index past its cap: {offending}. {_FORGOTTEN} "
            "A shrinking write always passes, so compact the index first, then save again.",
            result=result,
        )
    notices = []
    if over := cap.excess(size):
        notices.append(f"The memory index is still over its cap: {over}. {_FORGOTTEN} Keep compacting it.")
    near = [limit for limit in cap.limits if limit.level(size) == "warn"]
    if near:
        figures = (f"{size.of(limit.unit)} {limit.unit} > {limit.warn} (the cap is {limit.most})" for limit in near)
        notices.append(f"The memory index is nearly full: {', '.join(figures)}. Compact it soon.")
    return Verdict(notice=" ".join(notices) or None, result=result)
