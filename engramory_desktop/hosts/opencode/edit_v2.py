"""Predicts the result of the `edit` tool of OpenCode 2.

It looks for the old text exactly, then despite typographic quotes, dashes and spaces, and then as whole lines despite
the spaces at their ends. In a file that mixes LF and CRLF it chooses an ending for each new line. Here they all get the
commoner one, so the prediction can be off by one byte for each.
"""

from engramory_desktop.guard.edits import Splice, replace, with_lf
from engramory_desktop.hosts.codex.patch import PLAIN
from engramory_desktop.hosts.loose_matching import SPACES

Span = tuple[int, int]


def replaced(file: str, old: str, new: str, every: bool) -> Splice | None:
    """Return the file's text after the edit, or None if it is refused."""
    if old.replace("\r", "") == new.replace("\r", ""):  # Such an edit is about the line endings themselves.
        return replace(file, old, new, every)
    text, old, new = with_lf(file), with_lf(old), with_lf(new)
    spans = _spans(text, old) or _spans(text.translate(PLAIN), old.translate(PLAIN)) or _line_spans(text, old)
    if not spans or (len(spans) > 1 and not every):
        return None
    edges = _in_file(file, text, [0, *(edge for span in spans for edge in span), len(text)])
    parts = [file[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    ending = _commoner_ending(file[edges[1] : edges[2]]) or _commoner_ending(file) or "\n"
    return Splice(parts, new.replace("\n", ending))


def _spans(text: str, old: str) -> list[Span]:
    spans, end = [], 0
    while (start := text.find(old, end)) >= 0:
        end = start + len(old)
        spans.append((start, end))
    return spans


def _line_spans(text: str, old: str) -> list[Span]:
    """Find the runs of whole lines that match loosely. They are searched for as substrings, which takes linear time."""
    lines, wanted = text.removesuffix("\n").split("\n") if text else [], old.removesuffix("\n").split("\n")
    seen, sought = ("".join(f"\0{line.rstrip(SPACES).translate(PLAIN)}\n" for line in one) for one in (lines, wanted))
    starts = [0]
    for line in lines:
        starts.append(starts[-1] + len(line) + 1)
    spans, number, counted_to = [], 0, 0
    for found, _ in _spans(seen, sought):
        number, counted_to = number + seen.count("\n", counted_to, found), found
        end = starts[number + len(wanted)] - (0 if old.endswith("\n") else 1)
        if end <= len(text):
            spans.append((starts[number], end))
    return spans


def _in_file(file: str, text: str, positions: list[int]) -> list[int]:
    """Turn ascending positions in `text`, which is the file with LF for CRLF, into positions in the file."""
    if len(file) == len(text):
        return positions
    shifts = [0]  # By the number of line ends passed.
    for line in file.split("\n"):
        shifts.append(shifts[-1] + line.endswith("\r"))
    found, passed, previous = [], 0, 0
    for position in positions:
        passed, previous = passed + text.count("\n", previous, position), position
        found.append(position + shifts[passed])
    return found


def _commoner_ending(text: str) -> str | None:
    crlf = text.count("\r\n")
    lf = text.count("\n") - crlf
    if crlf == lf:
        return None
    return "\r\n" if crlf > lf else "\n"
