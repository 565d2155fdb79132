"""Works out which project a folder under Claude Code's `projects/` belongs to.

The folder's name, its slug, is the project's path with many characters turned into dashes, so the path cannot simply be
read from it. The transcripts in the folder give the path. Without them, the slug is compared with the folders on disk.
"""

import contextlib
import json
import os
import re
from collections.abc import Iterable
from typing import NamedTuple

from engramory_desktop.files.paths import is_within
from engramory_desktop.files.reading import MIB, as_text, read_head
from engramory_desktop.files.shares import is_unknown_share
from engramory_desktop.hosts.claude_code.memory import slug
from engramory_desktop.store.listing import list_folder
from engramory_desktop.store.projects import repository_root

_CWD = re.compile(r'"cwd":\s*("(?:[^"\\]|\\.){1,4096}")')
_FILE_PATH = re.compile(r'"file_path":\s*("(?:[^"\\]|\\.){1,4096}")')
_IN_ANY_PROJECT = ("README.md", "CLAUDE.md", "AGENTS.md", ".gitignore", "package.json", "pyproject.toml", "Makefile")
_MOST_FILES = 20
_TRANSCRIPTS_TRIED = 3
_TRANSCRIPT_HEAD = 64 * 1024
_FOLDERS_TRIED = 64


class Origin(NamedTuple):
    """The project folder for which Claude Code made one of its own folders."""

    path: str
    certain: bool  # False for a guess at a folder that is gone.


def origin_of(folder: str) -> Origin:
    """Find the project from the working directory in a transcript, or else by matching the slug against the disk."""
    name = os.path.basename(folder)
    for cwd in _transcript_directories(folder):
        if is_unknown_share(cwd):
            return Origin(cwd, True)
        # The conversation may have run in a subfolder or a worktree of the project that gives the name.
        candidate = cwd
        while slug(candidate) != name and (parent := os.path.dirname(candidate)) != candidate:
            candidate = parent
        for project in (candidate, repository_root(cwd)):
            if slug(project) == name:
                return Origin(project, True)
        if not name.startswith("-") and name[1:3] != "--":  # Named through CLAUDE_CODE_PROJECT_DIR_NAME.
            return Origin(cwd, True)
    return _follow(name)


def files_worked_on(folder: str, project: str) -> list[str]:
    """Return some of the project's files that the transcripts name, leaving out those that most projects have."""
    paths = []
    for transcript in _transcripts(folder):
        with contextlib.suppress(OSError, ValueError):
            paths += [json.loads(found) for found in _FILE_PATH.findall(as_text(read_head(transcript, MIB)[0]))]
    inside = (path for path in dict.fromkeys(paths) if "\0" not in path and is_within(os.path.normpath(path), project))
    files = (os.path.relpath(path, project) for path in inside)
    return [file for file in files if file not in (*_IN_ANY_PROJECT, os.curdir)][:_MOST_FILES]


def _transcripts(folder: str) -> list[str]:
    return [entry.path for entry in list_folder(folder) if entry.name.endswith(".jsonl")][:_TRANSCRIPTS_TRIED]


def _transcript_directories(folder: str) -> Iterable[str]:
    for path in _transcripts(folder):
        try:
            found = _CWD.search(as_text(read_head(path, _TRANSCRIPT_HEAD)[0]))
            cwd = json.loads(found[1]) if found else ""
        except (OSError, ValueError):
            continue
        if os.path.isabs(cwd) and "\0" not in cwd:
            yield os.path.normpath(cwd)


def _follow(name: str) -> Origin:
    """Find the folder with this slug by walking down from the root, entering only folders whose slug begins it."""
    deepest = f"{name[0]}:\\" if os.name == "nt" and name[1:3] == "--" else os.sep
    pending = [deepest]
    for _ in range(_FOLDERS_TRIED):
        if not pending:
            break
        for entry in list_folder(pending.pop()):
            start = slug(entry.path)
            if start == name:
                return Origin(entry.path, True)
            if name.startswith(start + "-") and entry.is_dir():
                pending.append(entry.path)
                deepest = max(deepest, entry.path, key=len)
    return Origin(os.path.join(deepest, name.removeprefix(slug(deepest)).strip("-") or name), False)
