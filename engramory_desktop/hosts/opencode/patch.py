"""Predicts the result of OpenCode's patch tool. The format is Codex's, and the details are its own.

Version 1 passes over any line that it does not understand, and applies each operation to the files as they were before
the patch. Version 2 parses as strictly as Codex, and each operation sees what the earlier ones left. Neither knows of
CRLF: a line that a chunk matches is written again as the patch spells it.
"""

import os
from collections.abc import Callable
from functools import cached_property, partial

from engramory_desktop.files.paths import resolve
from engramory_desktop.files.shares import is_unknown_share
from engramory_desktop.guard.edits import Call, Splice, Write
from engramory_desktop.hosts.codex import patch as codex
from engramory_desktop.hosts.codex.patch import ADD, DELETE, UPDATE, Budget, Chunk, Finder, Operation, TooCostly
from engramory_desktop.hosts.codex.tools import read_within_budget
from engramory_desktop.hosts.loose_matching import SPACES

_BOM = "\ufeff"
_MOVE = "*** Move to:"
_LOOKALIKES_1 = {"'": "‘’‚‛", '"': "“”„‟", "-": "‐‑‒–—―", "...": "…", " ": "\xa0"}
_PLAIN = {1: {ord(fancy): plain for plain, group in _LOOKALIKES_1.items() for fancy in group}, 2: codex.PLAIN}
_LINE_COST = 256


def read_patch(patch: str, version: int, as_read: Callable[[str], str], cwd: str | None) -> Call:
    """Return what a patch would write. `as_read` turns a path in it into the one that OpenCode would use."""
    lines = [line.strip(SPACES) for line in patch.split("\n")]
    try:
        body = patch.split("\n")[lines.index("*** Begin Patch") + 1 : lines.index("*** End Patch")]
    except ValueError:
        body = []
    lenient = _parse_leniently(body)
    parsed = lenient if version == 1 else codex.parse(_without_heredoc(patch)) or []
    if any("\0" in one.path + (one.move_to or "") for one in (*parsed, *lenient)):
        return Call(needs_path=True)
    operations = [one._replace(path=as_read(one.path), move_to=one.move_to and as_read(one.move_to)) for one in parsed]
    last = {path: one for one in operations for path in (one.path, one.move_to) if path}
    outcome = _Outcome(operations, version, cwd)
    writes = (
        Write(path, _added(one) if one.kind == ADD else None, partial(outcome.text_of, path))
        for path, one in last.items()
    )
    return Call(tuple(writes), tuple(last), needs_path=True)


def _without_heredoc(patch: str) -> str:
    lines = patch.strip(SPACES).split("\n")
    return "\n".join(lines[1:-1]) if lines[0].removeprefix("cat").lstrip().startswith("<<") else patch


def _parse_leniently(lines: list[str]) -> list[Operation]:
    """Parse the lines between a patch's two marks as version 1 does."""
    sections: list[tuple[str, list[str]]] = []
    for line in lines:
        if line.startswith("***"):
            sections.append((line, []))
        elif sections:
            sections[-1][1].append(line)
    operations = []
    for (header, body), (following, following_body) in zip(sections, [*sections[1:], ("", [])], strict=False):
        kind, path = header.partition(":")[0] + ": ", header.partition(":")[2].strip(SPACES)
        if kind not in (ADD, DELETE, UPDATE) or not path:
            continue
        move_to = None
        if kind == UPDATE and not body and following.startswith(_MOVE):
            move_to, body = following.removeprefix(_MOVE).strip(SPACES) or None, following_body
        content = "".join(f"{line[1:]}\n" for line in body if line.startswith("+")) if kind == ADD else ""
        chunks: list[Chunk] = []
        for line in body if kind == UPDATE else ():
            if line.startswith("@@"):
                chunks.append(Chunk(line[2:].strip(SPACES) or None, []))
            elif chunks and line.startswith((" ", "-", "+")):
                chunks[-1].lines.append(line)
        operations.append(Operation(kind, path, content, chunks, move_to))
    return operations


def _added(operation: Operation) -> str:
    """Return the text of an added file. An empty last line is taken for its final newline."""
    text = operation.content.removesuffix("\n")
    return text if not text or text.endswith("\n") else text + "\n"


class _Outcome:
    """Works out what a patch would leave in each file. No file is read until the text of one is asked for."""

    def __init__(self, operations: list[Operation], version: int, cwd: str | None) -> None:
        self._operations = operations
        self._version = version
        self._cwd = cwd

    def text_of(self, path: str, file: str | None) -> Splice | None:
        """Return a file's text after the patch, or None if the patch fails, removes it, or cannot be worked out."""
        result = self._texts.get(self._real(path))
        return None if result is None else Splice([result])

    @cached_property
    def _texts(self) -> dict[str, str | None]:
        """The text of each file after the patch, by its real path. It is empty if OpenCode would reject the patch."""
        texts: dict[str, str | None] = {}
        budget = Budget()
        for one in self._operations:
            source, target = self._real(one.path), self._real(one.move_to or one.path)
            if one.kind == ADD:
                texts[source] = _added(one)
                continue
            try:
                is_changed = self._version == 2 and source in texts
                file = texts[source] if is_changed else read_within_budget(source, budget).decode("utf-8", "replace")
                if file is not None and one.kind == UPDATE:
                    file = _updated(file, one, self._version, budget)
            except TooCostly:  # Assuming that it succeeds means that the other files are still judged.
                texts[source] = texts[target] = None
                continue
            except OSError:
                return {}
            if file is None:
                return {}
            texts[target] = file if one.kind == UPDATE else None
            if one.move_to and (source != target or self._version == 1):
                texts[source] = None
        return texts

    def _real(self, path: str) -> str:
        full = path if is_unknown_share(path) else os.path.join(self._cwd or "", path)
        return resolve(full) if os.path.isabs(full) else full


def _updated(file: str, operation: Operation, version: int, budget: Budget) -> str | None:
    """Return a file's text after an operation's chunks, or None if one has no place in it."""
    budget.spend(len(file) + _LINE_COST * file.count("\n"))
    lines = file.removeprefix(_BOM).split("\n")
    if not lines[-1]:
        lines.pop()
    finder, position = Finder(lines, budget, _PLAIN[version]), 0
    changes: list[tuple[int, int, list[str]]] = []
    for chunk in operation.chunks:
        if chunk.anchor:
            if (anchor := finder.find([chunk.anchor], position)) is None:
                return None
            position = anchor + 1
        old, new = ([line[1:] for line in chunk.lines if line[0] != other] for other in "+-")
        if not old:
            changes.append((len(lines), 0, new))
            continue
        found = finder.find(old, position, chunk.at_end)
        if found is None and not old[-1] and len(old) > 1:  # An empty last line may stand for the final newline.
            old, new = old[:-1], new[:-1] if new[-1:] == [""] else new
            found = finder.find(old, position, chunk.at_end)
        if found is None:
            return None
        changes.append((found, len(old), new))
        position = found + len(old)
    result, position = [], 0
    for start, count, new in sorted(changes, key=lambda change: change[0]):
        result += lines[position:start] + new
        position = start + count
    result += lines[position:]
    text = "\n".join(result if result[-1:] == [""] else [*result, ""])
    return _BOM + text.removeprefix(_BOM) if file.startswith(_BOM) else text
