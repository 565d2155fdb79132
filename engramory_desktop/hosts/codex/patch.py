"""Parses Codex's patch format, and applies the changes to one file's text as Codex would.

A patch is a list of operations, each of which adds, deletes or updates one file. An update is a list of chunks. A chunk
has no line numbers: it is placed by searching for its old lines, first exactly and then more and more loosely.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

ADD, DELETE, UPDATE = "*** Add File: ", "*** Delete File: ", "*** Update File: "
_MOVE, _END_OF_FILE = "*** Move to: ", "*** End of File"
_BEGIN, _END, _ENVIRONMENT = "*** Begin Patch", "*** End Patch", "*** Environment ID:"
_HEREDOCS = ("<<EOF", "<<'EOF'", '<<"EOF"')

# Unicode's White_Space. Python's own idea of it also takes in U+001C to U+001F.
_WIDE_SPACES = "\xa0\u202f\u205f\u3000" + "".join(map(chr, range(0x2002, 0x200B)))
_SPACES = " \t\n\v\f\r\x85\u1680\u2000\u2001\u2028\u2029" + _WIDE_SPACES
_LOOKALIKES = {"-": "‐‑‒–—―−", "'": "‘’‚‛", '"': "“”„‟", " ": _WIDE_SPACES}
PLAIN = {ord(fancy): plain for plain, group in _LOOKALIKES.items() for fancy in group}
# A strict match further down the file beats a loose one nearby.
_STRICT_TO_LOOSE: tuple[Callable[[str], str], ...] = (
    str,
    lambda line: line.rstrip(_SPACES),
    lambda line: line.strip(_SPACES),
)
_LINE_END = re.compile("(\r\n?|\n)")  # In a file, though not in a patch, a lone CR ends a line too.
_LINE_COST = 256  # Handling a line in Python takes about as long as searching this many characters.


class Chunk(NamedTuple):
    """One run of changed lines, with their context. `anchor` is the line after `@@`, which is searched for first."""

    anchor: str | None
    lines: list[str]  # Each starts with its mark: a space, `-` or `+`.
    at_end: bool = False


class Operation(NamedTuple):
    kind: str
    path: str
    content: str = ""
    chunks: Sequence[Chunk] = ()
    move_to: str | None = None


class TooCostly(Exception):
    """Working out the result would take too long, or needs a file that is too large or cannot be reached safely."""


class Budget:
    """Limits the characters searched, since each loosely matching chunk searches the rest of its file again."""

    def __init__(self, characters: int = 500_000_000) -> None:
        self._left = characters

    def spend(self, characters: int) -> None:
        self._left -= characters
        if self._left < 0:
            raise TooCostly


def named_paths(patch: str) -> list[str]:
    """Return the paths in a patch's headers, even if the patch does not parse."""
    lines = (line.strip(_SPACES) for line in patch.split("\n"))
    return [line.partition(": ")[2] for line in lines if line.startswith((ADD, DELETE, UPDATE, _MOVE))]


def parse(patch: str) -> list[Operation] | None:
    """Return the patch's operations, or None if Codex would not accept it."""
    # Codex drops up to two carriage returns from the end of a line, and a third from the text after its mark.
    lines = [line.removesuffix("\r").removesuffix("\r") for line in patch.strip(_SPACES).split("\n")]
    if lines[0] in _HEREDOCS and lines[-1].endswith("EOF"):
        lines = lines[1:-1]
    if len(lines) < 3 or (lines[0].strip(_SPACES), lines[-1].strip(_SPACES)) != (_BEGIN, _END):
        return None
    first = lines[1].strip(_SPACES)
    has_environment = first.startswith(_ENVIRONMENT) and first != _ENVIRONMENT
    sections: list[tuple[str, list[str]]] = []
    ended = False
    for line in lines[2:-1] if has_environment else lines[1:-1]:
        # Within an update, an indented header is a line of context.
        in_update = not ended and bool(sections) and sections[-1][0].startswith(UPDATE)
        bare = line.rstrip(_SPACES) if in_update else line.strip(_SPACES)
        if ended:
            if bare not in ("", _END):
                return None
        elif bare == _END:
            ended = True
        elif bare.startswith((ADD, DELETE, UPDATE)):
            sections.append((bare, []))
        elif sections:
            sections[-1][1].append(line[:1] + line[1:].removesuffix("\r"))
        else:
            return None
    operations = [operation for section in sections if (operation := _operation(*section))]
    return operations if operations and len(operations) == len(sections) else None


def _operation(header: str, body: list[str]) -> Operation | None:
    """Parse the lines under one header. Returns None if they are not valid."""
    path = header.partition(": ")[2]
    if header.startswith(DELETE):
        return None if body else Operation(DELETE, path)
    if header.startswith(ADD):
        content = "".join(f"{line[1:]}\n" for line in body)
        return Operation(ADD, path, content) if all(line.startswith("+") for line in body) else None
    move_to = None
    chunks: list[Chunk] = []
    for line in body:
        bare = line.rstrip(_SPACES)
        if bare == "@@" or bare.startswith("@@ "):
            chunks.append(Chunk(bare[3:] or None, []))
        elif chunks and chunks[-1].at_end:
            if bare:
                return None
        elif bare == _END_OF_FILE:
            if chunks:
                chunks[-1] = chunks[-1]._replace(at_end=True)
        elif bare.startswith(_MOVE) and not chunks and move_to is None:
            move_to = bare.removeprefix(_MOVE)
        elif line[:1] in " -+":
            chunks = chunks or [Chunk(None, [])]
            chunks[-1].lines.append(line or " ")
        else:
            return None
    return Operation(UPDATE, path, "", chunks, move_to) if chunks and all(chunk.lines for chunk in chunks) else None


class Finder:
    """Finds runs of whole lines. It searches for them as substrings, which keeps each search linear in time."""

    def __init__(self, lines: list[str], budget: Budget, plain: Mapping[int, str] = PLAIN) -> None:
        """`plain` turns typographic characters into those that they match in the loosest search."""
        self._lines = lines
        self._ways = (*_STRICT_TO_LOOSE, lambda line: line.strip(_SPACES).translate(plain))
        self._budget = budget
        self._views: dict[int, tuple[str, list[int]]] = {}

    def find(self, wanted: list[str], start: int, at_end: bool = False) -> int | None:
        """Return the number of the line where the wanted lines first stand, from `start` on, or None."""
        if not wanted:
            return start
        if at_end:
            start = max(start, len(self._lines) - len(wanted))
        for level, view in enumerate(self._ways):
            if level not in self._views:
                seen = list(map(view, self._lines))
                offsets = list(accumulate((len(line) + 1 for line in seen), initial=0))
                self._views[level] = "\n".join(["", *seen, ""]), offsets
            text, offsets = self._views[level]
            found = text.find("\n".join(["", *map(view, wanted), ""]), offsets[start])
            self._budget.spend((len(text) if found < 0 else found) - offsets[start])
            if found >= 0:
                return bisect_left(offsets, found)
        return None


def apply(chunks: Sequence[Chunk], file: str, budget: Budget) -> str | None:
    """Return the file's text after the chunks, or None if one has no place in it. A BOM is part of the first line."""
    budget.spend(len(file) + _LINE_COST * (file.count("\n") + file.count("\r") - file.count("\r\n")))
    pieces = _LINE_END.split(file)
    texts, endings = pieces[::2], pieces[1::2]
    # New lines end as the first line does; the others keep their own endings.
    ending = endings[0] if endings else "\n"
    if texts[-1]:
        endings.append(ending)
    else:
        texts.pop()
    kept = [text + end for text, end in zip(texts, endings, strict=True)]
    finder = Finder(texts, budget)
    added: dict[int, list[str]] = {}  # By the line that they go before.
    position = 0
    for chunk in chunks:
        if chunk.anchor is not None:
            anchor = finder.find([chunk.anchor], position)
            if anchor is None:
                return None
            position = anchor + 1
        if all(line[0] == "+" for line in chunk.lines):
            added.setdefault(len(kept), []).extend(line[1:] + ending for line in chunk.lines)
            continue
        placed = _place(chunk, finder, position)
        if placed is None:
            return None
        position, lines = placed
        before = position
        for line in lines:
            if line[0] == "+":
                added.setdefault(before, []).append(line[1:] + ending)
                continue
            position += 1
            if line[0] == "-":
                kept[position - 1] = ""
            else:
                before = position
    return "".join("".join(added.get(number, ())) + line for number, line in enumerate([*kept, ""]))


def _place(chunk: Chunk, finder: Finder, start: int) -> tuple[int, list[str]] | None:
    """Return the line at which the chunk starts, and those of its lines that apply. Returns None if it has no place."""
    old = [line[1:] for line in chunk.lines if line[0] != "+"]
    if (found := finder.find(old, start, chunk.at_end)) is not None:
        return found, chunk.lines
    if old[-1] or (found := finder.find(old[:-1], start, chunk.at_end)) is None:
        return None
    # The chunk matched only without its empty last line. Codex then takes an empty last line, of the old text and of
    # the new text, for the final newline and drops it. An empty line of context still belongs to the other text.
    lines = list(chunk.lines)
    last_old = max(number for number, line in enumerate(lines) if line[0] != "+")
    if lines[last_old] == " ":
        lines[last_old] = "+"
    else:
        del lines[last_old]
    last_new = max((number for number, line in enumerate(lines) if line[0] != "-"), default=None)
    if last_new is not None and len(lines[last_new]) == 1:
        if lines[last_new] == " ":
            lines[last_new] = "-"
        else:
            del lines[last_new]
    return found, lines
