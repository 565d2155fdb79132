"""Predicts what Claude Code's file tools would do to a file, including their quirks."""

from functools import partial

from engramory_desktop.guard.edits import Call, Edit, Splice, Write, mostly_crlf, replace, with_crlf, with_lf
from engramory_desktop.hosts.arguments import Arguments, is_set, paths, text

MAX_EDITS = 200
_BUILD_LIMIT = 16 * 1024 * 1024
_BOM = "\ufeff"
_STRAIGHT = str.maketrans("“”‘’", "\"\"''")


def read_call(tool: str, arguments: Arguments, cwd: str | None) -> Call:
    """Return what a call of one of Claude Code's tools would write, and the paths that it names."""
    targets = paths(arguments, "file_path")
    writes: list[Write] = []
    if tool == "Write":
        content = text(arguments, "content" if "content" in arguments else "file_text")
        writes = [Write(path, content) for path in targets if content is not None]
    elif tool == "Edit":
        writes = [Write(path, edit=_edit(arguments)) for path in targets]
    elif tool == "MultiEdit":
        writes = [Write(path, edit=_multi_edit(arguments.get("edits"))) for path in targets]
    elif tool == "NotebookEdit":
        writes = [Write(path) for path in paths(arguments, "notebook_path")]
    is_file_tool = tool in ("Write", "Edit", "MultiEdit", "NotebookEdit", "Read")
    return Call(tuple(writes), paths(arguments), tool in ("Glob", "Grep", "LS"), is_file_tool)


def _multi_edit(listed: object) -> Edit | None:
    """Return one edit that applies the listed edits in order, or None if any is malformed or there are too many."""
    if not isinstance(listed, list) or not 0 < len(listed) <= MAX_EDITS:
        return None
    edits = [edit for item in listed if isinstance(item, dict) and (edit := _edit(item))]
    return partial(_apply_in_order, edits) if len(edits) == len(listed) else None


def _apply_in_order(edits: list[Edit], file: str | None) -> Splice | None:
    result = edits[0](file)
    for edit in edits[1:]:
        if result is None or result.length() > _BUILD_LIMIT:  # If too large to build, it is judged as it is.
            break
        result = edit(result.text())
    return result


def _edit(arguments: Arguments) -> Edit | None:
    old, new = text(arguments, "old_string"), text(arguments, "new_string")
    if old is None or new is None:
        return None
    return partial(_apply_edit, old, new, is_set(arguments, "replace_all"))


def _apply_edit(old: str, new: str, every: bool, file: str | None) -> Splice | None:
    """Do what the Edit tool does. It matches CRLF as LF, and an empty `old` fills a missing or blank file."""
    if old == new or (file is None and old):
        return None
    file = file or ""
    bom = _BOM if file.startswith(_BOM) else ""
    plain = with_lf(file)
    if not old:
        result = None if plain.removeprefix(_BOM).strip() else Splice([bom + new])
    else:
        result = _replace_loosely(plain, old, new, every)
    if result is None or "\r\n" not in file:
        return result
    if file.count("\r\n") == file.count("\n"):
        return with_crlf(result)
    return _with_own_endings(result, file, plain)


def _replace_loosely(file: str, old: str, new: str, every: bool) -> Splice | None:
    """Replace text, letting straight quotes match curly ones. Deleting a line's text deletes its newline too."""
    if old not in file:
        # Straight quotes match curly ones, and the replacement then takes on the kinds that were matched.
        start = file.translate(_STRAIGHT).find(old.translate(_STRAIGHT))
        if start < 0:
            return None
        old = file[start : start + len(old)]
        if "“" in old or "”" in old:
            new = new.replace('"', "”")
        if "‘" in old or "’" in old:
            new = new.replace("'", "’")
    if not every and file.count(old) > 1:
        return None
    if not new and not old.endswith("\n") and old + "\n" in file:
        old += "\n"
    return replace(file, old, new, every)


def _with_own_endings(result: Splice, file: str, plain: str) -> Splice:
    """Put the line endings back into the result, for a file that mixes CRLF and LF.

    Untouched lines keep their endings. Changed lines get CRLF if the first of them had it, and most other lines too.
    """
    if len(result.parts) == 1:
        return result
    matched = (len(plain) - sum(map(len, result.parts))) // (len(result.parts) - 1)
    had_cr = [line.endswith("\r") for line in file.split("\n")]
    to_crlf = mostly_crlf(file) and had_cr[result.parts[0].count("\n")]
    parts, line, position = [], 0, 0
    for part in result.parts:
        pieces = part.split("\n")
        starts_whole = position == 0 or (plain[position - 1] == "\n" and result.filler[-1:] in ("", "\n"))
        for at in range(len(pieces) - 1):
            is_untouched = at > 0 or starts_whole
            needs_cr = had_cr[line + at] if is_untouched else to_crlf
            if needs_cr:
                pieces[at] += "\r"
        parts.append("\n".join(pieces))
        line += plain.count("\n", position, position + len(part) + matched)
        position += len(part) + matched
    return Splice(parts, with_crlf(result).filler if to_crlf else result.filler)
