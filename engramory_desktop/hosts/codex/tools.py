"""Predicts what Codex's file tools would do to a file, including their quirks."""

import os
from functools import cached_property, partial

from engramory_desktop.files.paths import resolve
from engramory_desktop.files.reading import MIB, read_head
from engramory_desktop.files.shares import is_unknown_share
from engramory_desktop.guard.edits import Call, Splice, Write
from engramory_desktop.hosts.arguments import Arguments, paths, text
from engramory_desktop.hosts.codex import patch
from engramory_desktop.hosts.codex.patch import ADD, DELETE, UPDATE, Budget, Operation, TooCostly

_READ_LIMIT = 16 * MIB
_READ_COST = 16  # Reading a byte takes about as long as searching this many characters.
_FOLDER_TOOLS = ("list_dir", "grep_files")  # Older versions have these, and `read_file`.


def read_call(tool: str, arguments: Arguments, cwd: str | None) -> Call:
    """Return what a call of one of Codex's tools would write, and the paths that it names."""
    if tool != "apply_patch":
        named = paths(arguments)
        named = tuple(dict.fromkeys([*named, *map(_as_codex_reads, named)]))
        return Call((), named, tool in _FOLDER_TOOLS, tool in ("view_image", "read_file"))
    command = text(arguments, "command") or ""
    operations = [
        one._replace(path=_as_codex_reads(one.path), move_to=one.move_to and _as_codex_reads(one.move_to))
        for one in patch.parse(command) or ()
    ]
    spelt = [path for one in operations for path in (one.path, one.move_to) if path]
    named = tuple(dict.fromkeys(spelt or map(_as_codex_reads, patch.named_paths(command))))
    if not operations or any("\0" in path for path in named):
        named = tuple(path for path in named if "\0" not in path)
        return Call(tuple(Write(path, edit=_no_text) for path in named), named, needs_path=True)
    outcome = _Outcome(operations, cwd)
    last = {path: one for one in operations for path in (one.path, one.move_to) if path}
    writes = (
        Write(path, one.content if one.kind == ADD else None, partial(outcome.text_of, path))
        for path, one in last.items()
    )
    return Call(tuple(writes), named, needs_path=True)


def _as_codex_reads(path: str) -> str:
    """Return the path that Codex would use. It resolves `..` by spelling, even after a linked folder."""
    return os.path.normpath(path) if ".." in path else path


def _no_text(file: str | None) -> None:
    """The edit of a patch that Codex would reject, which leaves the file as it is."""
    return


class _Outcome:
    """Works out what a patch would leave in each file. No file is read until the text of one is asked for."""

    def __init__(self, operations: list[Operation], cwd: str | None) -> None:
        self._operations = operations
        self._cwd = cwd
        self._budget = Budget()

    def text_of(self, path: str, file: str | None) -> Splice | None:
        """Return a file's text after the patch, or None if the patch fails or its result cannot be worked out.

        A file that is deleted or moved away gives None too, since no cap forbids that.
        """
        if self._is_rejected:
            return None
        try:
            result = self._trace(self._real[path], file)
        except (OSError, UnicodeDecodeError, TooCostly):
            return None
        return None if result is None else Splice([result])

    def _trace(self, own: str, file: str | None) -> str | None:
        """Follow a file back through the patch's moves to where its text comes from, then apply the updates to it."""
        self._budget.spend(len(self._operations) * 256)
        origin, updates = own, []
        for one in reversed(self._operations):
            source, target = self._real[one.path], self._real[one.move_to or one.path]
            if origin not in (source, target):
                continue
            if one.kind == ADD:
                file = one.content
                break
            if one.kind == DELETE or origin != target or (one.move_to and source == target):
                return None
            origin = source
            updates.append(one)
        else:
            file = file if origin == own else read_within_budget(origin, self._budget).decode()
        for one in reversed(updates):
            file = None if file is None else patch.apply(one.chunks, file, self._budget)
        return file

    @cached_property
    def _real(self) -> dict[str, str]:
        named = (path for one in self._operations for path in (one.path, one.move_to) if path)
        return {path: resolve(full) if os.path.isabs(full := self._full(path)) else full for path in named}

    @cached_property
    def _is_rejected(self) -> bool:
        """Say whether Codex would reject the whole patch.

        It first tries every operation on the files as they are, and starts writing only if all of them succeed.
        """
        if len({self._full(one.path) for one in self._operations}) < len(self._operations):
            return True
        budget = Budget()
        for one in self._operations:
            try:
                file = "" if one.kind == ADD else read_within_budget(self._real[one.path], budget).decode()
                if one.kind == UPDATE and patch.apply(one.chunks, file, budget) is None:
                    return True
            except TooCostly:  # Assuming that it succeeds means that the write is still judged.
                continue
            except (OSError, UnicodeDecodeError):
                return True
        return False

    def _full(self, path: str) -> str:
        return path if is_unknown_share(path) else os.path.normpath(os.path.join(self._cwd or "", path))


def read_within_budget(path: str, budget: Budget) -> bytes:
    """Read a file that a patch names. Raises TooCostly if it is too large, or cannot be reached safely."""
    if is_unknown_share(path) or not os.path.isabs(path):
        raise TooCostly
    size = os.stat(path).st_size
    if size > _READ_LIMIT:
        raise TooCostly
    budget.spend(size * _READ_COST)
    return read_head(path, _READ_LIMIT)[0]
