"""Predicts what OpenCode's file tools would do to a file, including their quirks.

A call shows which version makes it. Version 1 names a file in `filePath` and patches with `apply_patch`, where version
2 has `path` and `patch`. A call that has both keys is read in both ways.
"""

import os
from functools import partial

from engramory_desktop.guard.edits import Call, Splice, Write
from engramory_desktop.hosts.arguments import Arguments, is_set, paths, text

FILE_TOOLS = ("write", "edit", "read", "lsp")
PATCH_TOOLS = ("apply_patch", "patch")
FOLDER_TOOLS = ("glob", "grep", "list")
SHELL_TOOLS = ("bash", "shell")
_VERSION_BY_KEY = {"filePath": 1, "path": 2}
_BOM = "\ufeff"


def read_call(tool: str, arguments: Arguments, cwd: str | None) -> Call:
    """Return what a call of one of OpenCode's tools would write, and the paths that it names."""
    if tool in PATCH_TOOLS:
        from engramory_desktop.hosts.opencode.patch import read_patch

        version = 1 if tool == "apply_patch" else 2
        return read_patch(text(arguments, "patchText") or "", version, partial(_patched_path, version), cwd)
    targets = [
        (version, _as_opencode_reads(path, version))
        for key, version in _VERSION_BY_KEY.items()
        for path in paths(arguments, key)
    ]
    named = tuple(dict.fromkeys([*(path for _, path in targets), *paths(arguments)]))
    writes = []
    if tool == "write" and (content := text(arguments, "content")) is not None:
        writes = [Write(path, content, partial(_write, content)) for _, path in targets]
    elif tool == "edit":
        old, new, every = text(arguments, "oldString"), text(arguments, "newString"), is_set(arguments, "replaceAll")
        writes = [
            Write(path, edit=None if old is None or new is None else partial(_edit, version, old, new, every))
            for version, path in targets
        ]
    return Call(tuple(writes), named, tool in FOLDER_TOOLS, tool in FILE_TOOLS)


def _as_opencode_reads(path: str, version: int) -> str:
    """Return the path that OpenCode would use.

    It resolves `..` by spelling, even after a linked folder, except in an absolute path in version 1. Only version 2
    takes `~` for the home folder.
    """
    if version == 1 and os.path.isabs(path):
        return path
    return _patched_path(version, path)


def _patched_path(version: int, path: str) -> str:
    if version == 2 and path.startswith("~/"):
        path = os.path.expanduser(path)
    return os.path.normpath(path) if ".." in path or path.endswith(("/", "/.")) else path


def _write(content: str, file: str | None) -> Splice:
    """Return what a whole-file write stores. It keeps the file's BOM, and not its line endings."""
    return _with_bom_of(file, Splice([content]))


def _edit(version: int, old: str, new: str, every: bool, file: str | None) -> Splice | None:
    from engramory_desktop.hosts.opencode import edit_v1, edit_v2

    if old == new:
        return None
    if file is None or not old:
        return Splice([new]) if version == 1 and file is None and not old else None
    replaced = edit_v1.replaced if version == 1 else edit_v2.replaced
    result = replaced(file.removeprefix(_BOM), old, new, every)
    return result and _with_bom_of(file, result)


def _with_bom_of(file: str | None, result: Splice) -> Splice:
    first, *others = result.parts
    if file and file.startswith(_BOM):
        return Splice([_BOM + first.removeprefix(_BOM), *others], result.filler)
    return result
