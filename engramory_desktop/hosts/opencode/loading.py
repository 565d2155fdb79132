"""What OpenCode gives its model at the start: the user's file, the project's from the cwd upwards, then listed ones.

Version 1 looks as far up as the repository, and falls back on other names. Version 2 reads only AGENTS.md, up to the
home folder. Neither cuts a file or follows an import.
"""

import glob
import json
import os
import re
import shutil
from functools import cached_property
from itertools import islice

from engramory_desktop.files.paths import resolve, shorten
from engramory_desktop.files.reading import CONFIG_LIMIT, as_text, open_regular, read_whole
from engramory_desktop.hosts.config_files import jsonc
from engramory_desktop.hosts.loading import (
    MOST_FILES,
    Loaded,
    Loading,
    existing,
    folders_down_to,
    folders_from_root,
    read,
    same_as,
    strings,
    value_at,
)
from engramory_desktop.messages import say

_SETTINGS = ("opencode.json", "opencode.jsonc")
_LOGGED_VERSION = re.compile(rb" version=(\d+)\.")
_LOG_TAIL = 1 << 20
_STRING_OR_LAST_COMMA = re.compile(r'("(?:[^"\\]|\\.)*+")|,(?=\s*[\]}])')


class OpenCodeLoading(Loading):
    def instruction_files(self) -> list[str]:
        listed = (path for pattern in self._listed if "**" not in pattern for path in self._matches(pattern))
        return list(dict.fromkeys([*self._users_paths(), *existing(self._folders, self._names), *listed]))

    def loaded(self) -> list[Loaded]:
        files = {file.path: file for file in (*self._users_files(), *self._project_files())}
        for pattern in self._listed:
            if _is_url(pattern):
                why = say("OpenCode fetches this address when it starts, so its tokens are not counted.")
                files[pattern] = Loaded(pattern, "setting", reason=why)
            for path in self._matches(pattern):
                if path not in files or files[path].state == "ignored":
                    files.pop(path, None)
                    files[path] = read(path, "rule")
        return list(files.values())

    def _users_paths(self) -> list[str]:
        fallback = existing([self.homes.user], [".claude/CLAUDE.md"]) if "CLAUDE.md" in self._names else []
        return existing([self.home], ["AGENTS.md"]) + fallback

    def _users_files(self) -> list[Loaded]:
        paths = self._users_paths()
        return _only([path for path in paths if os.path.exists(path)][:1], paths)

    def _project_files(self) -> list[Loaded]:
        paths = existing(self._folders, self._names)
        if self._is_version_2:
            first_by_target: dict[str, str] = {}
            firsts = ((path, first_by_target.setdefault(resolve(path), path)) for path in paths)
            return [read(path) if path == first else same_as(read(path), first) for path, first in firsts]
        # The first name that stands in any folder is the only one read in all of them, even if that file is empty.
        by_name = ([path for path in existing(self._folders, [name]) if os.path.exists(path)] for name in self._names)
        return _only(next(filter(None, by_name), []), paths)

    def _matches(self, pattern: str) -> list[str]:
        """Return the files that an entry of the `instructions` setting means. A relative one counts in each folder."""
        if _is_url(pattern):
            return []
        if pattern.startswith("~/"):
            pattern = os.path.join(glob.escape(self.homes.user), pattern[2:])
        found = []
        for folder in [self.cwd] if os.path.isabs(pattern) else self._project_folders:
            names = islice(glob.iglob(pattern, root_dir=folder, recursive=True, include_hidden=True), MOST_FILES)
            found += [os.path.normpath(os.path.join(folder, name)) for name in sorted(names)]
        return [path for path in found if os.path.isfile(path)]

    @cached_property
    def _listed(self) -> list[str]:
        """The entries of the `instructions` setting, from the user's settings and then the project's."""
        downwards = self._project_folders[::-1]
        folders = [self.home, *downwards, *(os.path.join(folder, ".opencode") for folder in downwards)]
        entries = (strings(value_at(_settings(path), "instructions")) for path in existing(folders, _SETTINGS))
        return list(dict.fromkeys(entry for listed in entries for entry in listed))

    @cached_property
    def _names(self) -> list[str]:
        if self._is_version_2:
            return ["AGENTS.md"]
        switches = (self.environ.get(f"OPENCODE_DISABLE_CLAUDE_CODE{more}", "") for more in ("", "_PROMPT"))
        if any(switch.lower() in ("1", "true") for switch in switches):
            return ["AGENTS.md", "CONTEXT.md"]
        return ["AGENTS.md", "CLAUDE.md", "CONTEXT.md"]

    @cached_property
    def _project_folders(self) -> list[str]:
        """The project's folders from the cwd upwards. Outside a repository, version 1 goes to the top of the drive."""
        inside = folders_from_root(self.cwd)
        return (inside if self._is_version_2 or existing(inside, [".git"]) else folders_down_to(self.cwd))[::-1]

    @cached_property
    def _folders(self) -> list[str]:
        upwards, user = folders_down_to(self.cwd)[::-1], resolve(self.homes.user)
        return upwards[: upwards.index(user) + 1] if self._is_version_2 and user in upwards else self._project_folders

    @cached_property
    def _is_version_2(self) -> bool:
        """Go by the version that last wrote to OpenCode's log, or else by the command that only version 2 has."""
        data = self.environ.get("XDG_DATA_HOME") or os.path.join(self.homes.user, ".local", "share")
        versions = _LOGGED_VERSION.findall(_tail(os.path.join(data, "opencode", "log", "opencode.log")))
        return versions[-1] != b"1" if versions else bool(shutil.which("opencode2", path=self.environ.get("PATH")))


def _only(chosen: list[str], paths: list[str]) -> list[Loaded]:
    """Read the files, and ignore all but the chosen ones."""
    files = [read(path) for path in paths]
    if not chosen:
        return files
    reason = say("OpenCode reads this only if there is no {path}.", path=shorten(chosen[0]))
    return [file.ignored(reason) if file.text and file.path not in chosen else file for file in files]


def _is_url(entry: str) -> bool:
    return entry.startswith(("http://", "https://"))


def _settings(path: str) -> object:
    """Read a settings file, which may hold comments and a comma after the last item of a list."""
    try:
        text = jsonc.without_comments(as_text(read_whole(path, CONFIG_LIMIT)))
        return json.loads(_STRING_OR_LAST_COMMA.sub(lambda found: found[1] or "", text))
    except (OSError, ValueError, RecursionError):
        return None


def _tail(path: str) -> bytes:
    try:
        file, info = open_regular(path)
        with file:
            file.seek(max(info.st_size - _LOG_TAIL, 0))
            return file.read(_LOG_TAIL)
    except (OSError, ValueError):
        return b""
