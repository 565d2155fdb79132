"""What Gemini CLI gives its model at the start: the user's GEMINI.md, its memory, extensions, the project's files.

It cuts nothing. An `@file` is replaced by that file's text, as often as it is written.
"""

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any

from engramory_desktop.files.paths import identity, is_within, resolve, shorten
from engramory_desktop.files.reading import CONFIG_LIMIT, as_text, read_json_object, read_whole
from engramory_desktop.files.shares import is_unknown_share
from engramory_desktop.hosts.config_files import jsonc
from engramory_desktop.hosts.gemini_cli.memory import GeminiMemory
from engramory_desktop.hosts.loading import (
    Kind,
    Loaded,
    Loading,
    existing,
    folders_from_root,
    looks_like_a_file,
    read,
    same_as,
    strings,
    up_to_limit,
    value_at,
)
from engramory_desktop.messages import say
from engramory_desktop.store.listing import list_folder

_MOST_HOPS = 5
_CODE = re.compile(r"(`{1,20}).*?\1", re.DOTALL)
_IMPORT = re.compile(r"(?<![^ \t\r\n])@([^ \t\r\n\0]+)")


class GeminiLoading(Loading):
    def instruction_files(self) -> list[str]:
        return list(dict.fromkeys(existing([self.home], self._names) + self._project_files()))

    def loaded(self) -> list[Loaded]:
        found: dict[str, Kind] = dict.fromkeys(existing([self.home], self._names), "instructions")
        found |= dict.fromkeys(self._memory_files(), "memory")
        found |= dict.fromkeys(self._extension_files(), "instructions")
        projects = [path for path in self._project_files() if path not in found]
        return up_to_limit(self._each_once(found | dict.fromkeys(projects, "instructions"), projects))

    def _each_once(self, paths: dict[str, Kind], projects: list[str]) -> Iterator[Loaded]:
        first: dict[object, str] = {}
        for path, kind in paths.items():
            if path in projects and self._is_distrusted:
                yield Loaded(path, kind).ignored(say("You told {agent} not to trust this folder.", agent="Gemini CLI"))
            elif (original := first.setdefault(identity(path) or path, path)) != path:
                yield same_as(Loaded(path, kind), original)
            else:
                yield from _with_imports(read(path, kind), self._folders_to(os.path.dirname(path))[0], ())

    def _project_files(self) -> list[str]:
        added = (
            os.path.join(self.cwd, os.path.expanduser(one)) for one in strings(self._setting("includeDirectories"))
        )
        workspace = (
            [self.cwd, *map(resolve, added)] if self._setting("loadMemoryFromIncludeDirectories") else [self.cwd]
        )
        return sorted(existing((folder for top in workspace for folder in self._folders_to(top)), self._names))

    def _memory_files(self) -> list[str]:
        if (folder := GeminiMemory().loaded_in(self.homes, self.cwd)) is None:
            return []
        return existing([folder], ["MEMORY.md"]) or existing([folder], self._names)

    def _extension_files(self) -> list[str]:
        top = os.path.join(self.home, "extensions")
        switches = read_json_object(os.path.join(top, "extension-enablement.json"))
        found = []
        for entry in list_folder(top):
            installed = read_json_object(os.path.join(entry.path, ".gemini-extension-install.json"))
            folder = str(installed.get("source")) if installed.get("type") == "link" else entry.path
            manifest = read_json_object(os.path.join(folder, "gemini-extension.json"))
            name = manifest.get("name")
            if isinstance(name, str) and self._is_enabled(strings(value_at(switches, name, "overrides"))):
                found += existing([folder], strings(manifest.get("contextFileName"), ["GEMINI.md"]))
        return sorted(found)

    def _is_enabled(self, rules: list[str]) -> bool:
        """Apply an extension's rules, such as `!/home/me/*`. The last one that matches the cwd decides."""
        here = f"/{self.cwd.replace(os.sep, '/').strip('/')}/"
        matching = [rule for rule in rules if fnmatchcase(here, rule.removeprefix("!").replace("[", "[[]"))]
        return not (matching and matching[-1].startswith("!"))

    def _folders_to(self, folder: str) -> list[str]:
        return folders_from_root(folder, strings(self._setting("memoryBoundaryMarkers"), [".git"]))

    def _setting(self, key: str) -> Any:
        values = (value_at(settings, "context", key) for settings in self._settings)
        return next((value for value in values if value is not None), None)

    @cached_property
    def _names(self) -> list[str]:
        return [*strings(self._setting("fileName")), "GEMINI.md"]

    @cached_property
    def _users_settings(self) -> Any:
        return _json(os.path.join(self.home, "settings.json"))

    @cached_property
    def _settings(self) -> list[Any]:
        """The content of each settings file, the most specific first."""
        projects = None if self._is_distrusted else _json(os.path.join(self.cwd, ".gemini", "settings.json"))
        return [projects, self._users_settings]

    @cached_property
    def _is_distrusted(self) -> bool:
        """Whether the user has refused this folder. About one that it does not know, Gemini CLI asks as it starts."""
        if (forced := self.environ.get("GEMINI_CLI_TRUST_WORKSPACE")) in ("true", "false"):
            return forced == "false"
        rules = _json(os.path.join(self.home, "trustedFolders.json"))
        if not isinstance(rules, dict) or value_at(self._users_settings, "security", "folderTrust", "enabled") is False:
            return False
        for path in sorted(rules, key=len, reverse=True):
            folder = os.path.dirname(path) if rules[path] == "TRUST_PARENT" else path
            if "\0" not in folder and is_within(self.cwd, resolve(folder)):
                return bool(rules[path] == "DO_NOT_TRUST")
        return False


def _with_imports(file: Loaded, root: str, importers: tuple[str, ...]) -> Iterator[Loaded]:
    """Yield a file, then its imports, which must lie in `root`. `importers` are the imports that led to it."""
    yield file
    if "@" not in file.text:
        return
    for name in _IMPORT.findall(_CODE.sub("`", file.text)):
        path = os.path.normpath(os.path.join(os.path.dirname(file.path), name))
        if is_unknown_share(path) or not (looks_like_a_file(name) or os.path.isfile(path)):
            continue
        imported = Loaded(path, "import")
        if not re.match(r"[A-Za-z./]", name):
            yield imported.ignored(
                say("Gemini CLI imports only names that start with a Latin letter, a dot or a slash.")
            )
        elif len(importers) >= _MOST_HOPS:
            yield imported.ignored(
                say("{agent} follows imports only {count} deep.", agent="Gemini CLI", count=_MOST_HOPS)
            )
        elif not is_within(resolve(path), resolve(root)):
            yield imported.ignored(say("Gemini CLI imports nothing from outside {path}.", path=shorten(root)))
        elif path not in importers:
            yield from _with_imports(read(path, "import"), root, (*importers, path))


def _json(path: str) -> Any:
    try:
        return jsonc.load(as_text(read_whole(path, CONFIG_LIMIT)), comments=True)
    except (OSError, ValueError, RecursionError):
        return None
