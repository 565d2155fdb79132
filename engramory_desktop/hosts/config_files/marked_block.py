"""Keeps the app's block in a rules file such as AGENTS.md, between two marks that are HTML comments."""

import re

from engramory_desktop.files.writing import line_ending
from engramory_desktop.hosts.config_files.part import Receipt

BEGIN = "<!-- engramory:begin (Engramory Desktop rewrites this block) -->"
END = "<!-- engramory:end -->"
_MARK = re.compile(r"^<!-- engramory:(begin|end)\b[^\n]*?-->[ \t]*(?=\r?$)", re.MULTILINE)
_MARK_OR_EXAMPLE = re.compile(rf"{_MARK.pattern}|^(```|~~~)[^\n]*\n(?:(?!\2)[^\n]*\n)*+\2", re.MULTILINE)


class MarkedBlock:
    def __init__(self, content: str) -> None:
        self._content = _MARK.sub("", content)

    def is_in(self, text: str) -> bool:
        return _span(text) is not None

    def added(self, text: str, receipt: Receipt) -> str:
        edited = self._added(text)
        if not self.is_in(edited):
            raise ValueError("a code block is never closed")
        return edited

    def _added(self, text: str) -> str:
        ending = line_ending(text)
        block = f"{BEGIN}\n{self._content}\n{END}".replace("\r\n", "\n").replace("\n", ending)
        if span := _span(text):
            return text[: span[0]] + block + text[span[1] :]
        # A file without a final newline stays without one, so that removal can restore it with no receipt.
        if text and not text.endswith("\n"):
            return text + 2 * ending + block
        return text + (ending if text else "") + block + ending

    def removed(self, text: str, receipt: Receipt) -> str:
        if (span := _span(text)) is None:
            return text
        before, after, ending = text[: span[0]], text[span[1] :], line_ending(text)
        if not after:
            return before.removesuffix(2 * ending)
        after = after.removeprefix(ending)
        has_gap = before.endswith(f"\n{ending}")
        return (before.removesuffix(ending) if has_gap else before) + after


def _span(text: str) -> tuple[int, int] | None:
    """Return where the block starts and ends, or None if there is none. Marks inside a code block do not count."""
    marks = [found for found in _MARK_OR_EXAMPLE.finditer(text) if found[1]]
    if marks and [mark[1] for mark in marks] != ["begin", "end"]:
        raise ValueError(f"the block's marks do not pair up (line {text.count(chr(10), 0, marks[0].start()) + 1})")
    return (marks[0].start(), marks[1].end()) if marks else None
