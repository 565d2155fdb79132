"""A markdown file taken apart for merging: its frontmatter, its other lines, and the way in which it was saved."""

import re
from collections.abc import Sequence
from typing import NamedTuple

_BOM = "\ufeff"
_RULE = re.compile(r"-{3,}[ \t]*")
_FENCE = re.compile(r"[ \t]*(`{3,}(?=[^`]*$)|~{3,})")
_FIELD = re.compile(r"([\w.-]+)[ \t]*:")
_NOTE_FIELD = re.compile(r"(?:name|description|type|metadata)\s*:", re.IGNORECASE)
_LATEST_FRONTMATTER = 6  # Agents sometimes write a title or a blank line above it.

Field = list[str]  # The line that names a field, and the lines that continue it.


class MarkdownFile(NamedTuple):
    """No line here has its line ending. `data` gives the parsed bytes again, but for endings of equal lines."""

    body: list[str]
    fields: dict[str, Field]  # By name in lower case. Empty if there is no frontmatter.
    fields_at: int  # How many lines of the body stand above the frontmatter.
    rules: tuple[str, str]  # The lines that open and close the frontmatter.
    ending: str  # That of most lines.
    other_endings: dict[str, str]  # By line, for those that end differently.
    has_bom: bool
    has_final_newline: bool

    @classmethod
    def parse(cls, data: bytes) -> "MarkdownFile":
        text = data.decode("utf-8", "surrogateescape")
        *ended, last = text.removeprefix(_BOM).split("\n")
        lines = [line.removesuffix("\r") for line in ended]
        endings = ["\r\n" if line.endswith("\r") else "\n" for line in ended]
        ending = "\r\n" if 2 * endings.count("\r\n") > len(endings) else "\n"
        usual = {line for line, own in zip(lines, endings, strict=True) if own == ending}
        other_endings = {line: own for line, own in zip(lines, endings, strict=True) if line not in usual}
        if last:
            lines.append(last)
        fields, start, rules = {}, 0, ("---", "---")
        if found := _frontmatter(lines):
            start, end = found
            fields, rules = _fields(lines[start + 1 : end]), (lines[start], lines[end])
            del lines[start : end + 1]
        return cls(lines, fields, start, rules, ending, other_endings, text.startswith(_BOM), not last)

    def data(self) -> bytes:
        lines = [*self.body]
        if self.fields:
            inner = [line for field in self.fields.values() for line in field]
            lines[self.fields_at : self.fields_at] = [self.rules[0], *inner, self.rules[1]]
        ended = [line + self.other_endings.get(line, self.ending) for line in lines]
        if lines and lines[-1] and not self.has_final_newline:
            ended[-1] = lines[-1]
        return "".join([_BOM, *ended] if self.has_bom else ended).encode("utf-8", "surrogateescape")


def is_fence(line: str) -> bool:
    """Whether the line could open or close a block of code."""
    return bool(_FENCE.match(line))


def pieces_of(lines: Sequence[str]) -> list[str]:
    """Return the lines, with each closed block of code joined into one piece."""
    pieces, block, fence = list[str](), list[str](), ""
    for line in lines:
        if block:
            block.append(line)
            if line.strip().startswith(fence) and not line.strip().strip(fence[0]):
                pieces.append("\n".join(block))
                block = []
        elif opening := _FENCE.match(line):
            block, fence = [line], opening[1]
        else:
            pieces.append(line)
    return pieces + block


def _frontmatter(lines: list[str]) -> tuple[int, int] | None:
    """Return the positions of the two rules around the frontmatter."""
    rules = (at for at, line in enumerate(lines) if _RULE.fullmatch(line))
    start, end = next(rules, 0), next(rules, 0)
    if not end or start >= _LATEST_FRONTMATTER:
        return None
    first = next((line for line in lines[start + 1 : end] if line.strip() and not line.startswith("#")), "")
    return (start, end) if (_NOTE_FIELD if start else _FIELD).match(first) else None


def _fields(lines: list[str]) -> dict[str, Field]:
    """Split frontmatter into fields. A name that comes a second time continues the field above it."""
    fields: dict[str, Field] = {}
    name = ""  # Comments and blank lines above the first field.
    for line in lines:
        if (found := _FIELD.match(line)) and found[1].lower() not in fields:
            name = found[1].lower()
        fields.setdefault(name, []).append(line)
    return fields
