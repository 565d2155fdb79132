"""Predicts what Gemini CLI's file tools would do to a file, including their quirks.

An edit that finds no match is taken as rejected. Gemini asks its model to repair such an edit only if the user has
turned `tools.disableLLMCorrection` off.
"""

import os
from collections import deque
from functools import partial
from itertools import islice

from engramory_desktop.files.paths import path_is_link, segments
from engramory_desktop.files.shares import is_unknown_share
from engramory_desktop.guard.edits import Call, Splice, Write, with_crlf
from engramory_desktop.hosts.arguments import Arguments, is_set, paths, text
from engramory_desktop.hosts.gemini_cli.matching import replaced
from engramory_desktop.hosts.loose_matching import SPACES

_FILE_TOOLS = ("write_file", "replace", "read_file")
_FOLDER_TOOLS = ("glob", "grep_search", "search_file_content", "list_directory", "read_many_files")
_OMISSIONS = {
    *("rest of", "rest of code", "rest of method", "rest of methods"),
    *("unchanged code", "unchanged method", "unchanged methods"),
}
# Gemini searches 50 folders, not counting those that git ignores. Ignore files are not read here, hence the margin.
_MAX_FOLDERS, _MAX_ENTRIES = 200, 20_000
_USUALLY_IGNORED = (".git", "node_modules")


def read_call(tool: str, arguments: Arguments, cwd: str | None) -> Call:
    """Return what a call of one of Gemini CLI's tools would write, and the paths that it names."""
    if tool not in _FILE_TOOLS:
        return Call((), paths(arguments), tool in _FOLDER_TOOLS)
    spelt = (text(arguments, "file_path") or "").replace("\0", "")
    if not spelt:
        return Call((), paths(arguments), needs_path=True)
    spelt = _without_at_sign(spelt, cwd)
    targets = [_as_gemini_reads(spelt)]
    writes = []
    if tool == "write_file" and (content := text(arguments, "content")) is not None:
        if _omissions(content):
            writes = [Write(targets[0], edit=lambda file: None)]
        else:
            writes = [Write(targets[0], _write(content, None).text(), partial(_write, content))]
    elif tool == "replace":
        old, new = text(arguments, "old_string"), text(arguments, "new_string")
        if old and cwd and _is_missing(targets[0], cwd):
            targets += _files_ending_in(spelt, cwd)
        edit = None if old is None or new is None else partial(_replace, old, new, is_set(arguments, "allow_multiple"))
        writes = [Write(path, edit=edit) for path in targets]
    return Call(tuple(writes), tuple(dict.fromkeys([*targets, *paths(arguments)])), needs_path=True)


def _write(content: str, file: str | None) -> Splice:
    """Return what a whole-file write stores. It uses CRLF if the file does, or if a new file is made on Windows."""
    crlf = "\r\n" in (file or os.linesep)
    return with_crlf(Splice([content])) if crlf else Splice([content])


def _replace(old: str, new: str, every: bool, file: str | None) -> Splice | None:
    if _omissions(new) - _omissions(old):
        return None
    if file is None:
        return None if old else _write(new, None)
    return replaced(file, old, new, every)


def _omissions(content: str) -> set[str]:
    """Return the placeholders in a text, such as `(rest of code ...)`, for which Gemini refuses the call."""
    found = set()
    for line in content.split("\n"):
        if "..." in line:
            line = line.strip(SPACES).removeprefix("//").strip(SPACES)
            words, _, rest = (line[1:-1] if (line[0], line[-1]) == ("(", ")") else line).partition("...")
            if not rest.strip(SPACES).strip("."):
                found.add(" ".join(filter(None, words.strip(SPACES).lower().replace("\t", " ").split(" "))))
    return found & _OMISSIONS


def _without_at_sign(path: str, cwd: str | None) -> str:
    """Drop the `@` with which users mention a file, and which models copy into paths.

    It stays if the project really has a file or folder of that name.
    """
    bare = path[1:].lstrip("/\\")
    if path[0] != "@" or not bare:
        return path
    literal = path if path[1] in "/\\" else segments(path)[0]
    return path if cwd and not is_unknown_share(cwd) and not _is_missing(literal, cwd) else bare


def _as_gemini_reads(path: str) -> str:
    """Return the path that Gemini would use.

    It decodes `%20` and the like, and resolves `..` by spelling, even after a linked folder.
    """
    if "%" in path:
        from urllib.parse import unquote  # Slow to import, and seldom needed.

        decoded = unquote(path)
        # If any `%` does not start a valid escape, Gemini decodes nothing.
        is_valid = all(unquote(f"%{part[:2]}") != f"%{part[:2]}" for part in path.split("%")[1:])
        path = decoded if is_valid and "\ufffd" not in decoded and "\0" not in decoded else path
    return os.path.normpath(path) if ".." in path or path.endswith(("/", "/.")) else path


def _is_missing(path: str, cwd: str) -> bool:
    """Say whether a relative path is missing from a local folder. Other paths are never called missing."""
    if os.path.isabs(path) or is_unknown_share(path) or is_unknown_share(cwd):
        return False
    return not os.path.exists(os.path.join(cwd, path))


def _files_ending_in(path: str, cwd: str) -> list[str]:
    """Find the files below `cwd` whose paths end in this one, as Gemini does for a path that does not exist.

    Gemini edits only if it finds exactly one. All are returned here, since git may be ignoring the others.
    """
    name, ending = os.path.basename(path), path.replace("\\", "/")
    found = []
    folders = deque([cwd])
    entries_left = _MAX_ENTRIES
    for _ in range(_MAX_FOLDERS):
        if not folders or not entries_left:
            break
        try:
            with os.scandir(folders.popleft()) as listing:
                entries = sorted(islice(listing, entries_left), key=lambda entry: entry.name)
            entries_left -= len(entries)
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    if entry.name not in _USUALLY_IGNORED and not (os.name == "nt" and path_is_link(entry.path)):
                        folders.append(entry.path)
                elif entry.name == name and entry.is_file(follow_symlinks=False):
                    found.append(entry.path)
        except OSError:
            continue
    return [file for file in found if file.replace("\\", "/").endswith(ending)]
