"""Predicts what dsh's file tools would do to a file, including their quirks."""

from functools import partial

from engramory_desktop.guard.edits import Call, Edit, Splice, Write, mostly_crlf, replace, with_crlf, with_lf
from engramory_desktop.hosts.arguments import Arguments, is_set, paths, text

_BOM = "\ufeff"
_FOLDER_TOOLS = {
    "glob",
    "grep",
    "ls",
    "list",
    "list_dir",
    "list_directory",
    "list_files",
    "find",
    "tree",
    "grep_search",
}


def read_call(tool: str, arguments: Arguments, cwd: str | None) -> Call:
    """Return what a call of one of dsh's tools would write, and the paths that it names."""
    writes: list[Write] = []
    if tool == "write":
        # dsh's own `write` names its file in `file_path`, and a plugin's tool of the same name uses `path`.
        content = text(arguments, "content")
        writes = [Write(path, content) for path in paths(arguments, "file_path", "path") if content is not None]
    elif tool == "edit":
        writes = [Write(path, edit=_edit(arguments)) for path in paths(arguments, "file_path")]
    elif tool == "str_replace_editor":
        writes = [write for path in paths(arguments, "path") for write in _editor(path, arguments)]
    elif tool in ("str_replace", "insert"):
        edits = _readings(tool, arguments)
        writes = [Write(path, edit=edit) for path in paths(arguments, "file_path", "path") for edit in edits]
    is_file_tool = tool in ("write", "edit", "str_replace_editor", "str_replace", "insert", "read", "read_image")
    return Call(tuple(writes), paths(arguments), tool.lower() in _FOLDER_TOOLS, is_file_tool)


def _editor(path: str, arguments: Arguments) -> list[Write]:
    command = arguments.get("command")
    if command == "view":
        return []
    if command == "create":
        content = text(arguments, "file_text")
        return [] if content is None else [Write(path, content)]
    if command == "str_replace":
        return [Write(path, edit=_str_replace(arguments, "old_str", "new_str"))]
    if command == "insert":
        return [Write(path, edit=_insert(arguments, "new_str"))]
    return [Write(path)]


def _readings(tool: str, arguments: Arguments) -> list[Edit | None]:
    """Return every edit that a `str_replace` or `insert` call could mean.

    These two tools come from plugins whose schema is not known, so either spelling of the arguments may be in use.
    """
    if tool == "insert":
        edits = [_insert(arguments, "new_str"), _insert(arguments, "new_string")]
    else:
        edits = [_edit(arguments), _str_replace(arguments, "old_str", "new_str")]
        edits.append(_str_replace(arguments, "old_string", "new_string"))
        respelt = {"old_string": arguments.get("old_str"), "new_string": arguments.get("new_str")}
        edits.append(_edit({**arguments, **respelt}))
    return [edit for edit in edits if edit] or [None]


def _edit(arguments: Arguments) -> Edit | None:
    old, new = text(arguments, "old_string"), text(arguments, "new_string")
    if old is None or new is None:
        return None
    return partial(_apply_edit, old, new, is_set(arguments, "replace_all"))


def _apply_edit(old: str, new: str, every: bool, file: str | None) -> Splice | None:
    if file is None or old == new:
        return None
    file = file.removeprefix(_BOM)
    result = replace(with_lf(file), with_lf(old), with_lf(new), every)
    return with_crlf(result) if result and mostly_crlf(file) else result


def _str_replace(arguments: Arguments, old_key: str, new_key: str) -> Edit | None:
    old, new = text(arguments, old_key), text(arguments, new_key) if new_key in arguments else ""
    if old is None or new is None:
        return None
    return lambda file: None if file is None else replace(file.removeprefix(_BOM), old, new, every=False)


def _insert(arguments: Arguments, key: str) -> Edit | None:
    new, line = text(arguments, key), arguments.get("insert_line")
    if isinstance(line, float) and line.is_integer():
        line = int(line)
    if new is None or not isinstance(line, int) or isinstance(line, bool):
        return None
    return partial(_apply_insert, line, new)


def _apply_insert(line: int, new: str, file: str | None) -> Splice | None:
    if file is None:
        return None
    pieces = file.removeprefix(_BOM).split("\n")
    return Splice(["\n".join([*pieces[:line], new, *pieces[line:]])]) if 0 <= line <= len(pieces) else None
