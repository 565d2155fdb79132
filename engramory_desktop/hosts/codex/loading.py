"""What Codex gives its model at the start: the user's AGENTS.md, then one file from each folder down to the cwd."""

import os
import tomllib
from functools import cached_property
from typing import Any

from engramory_desktop.files.reading import CONFIG_LIMIT, as_text, read_whole
from engramory_desktop.hosts.codex.summary import SUMMARY_BYTES, SUMMARY_CAP, SUMMARY_NAME
from engramory_desktop.hosts.loading import (
    Loaded,
    Loading,
    cut_after,
    cut_middle,
    existing,
    folders_from_root,
    read,
    strings,
    value_at,
)
from engramory_desktop.messages import say
from engramory_desktop.store.projects import main_checkout

NAMES = ("AGENTS.override.md", "AGENTS.md")
_MAX_BYTES = 32_768


class CodexLoading(Loading):
    def instruction_files(self) -> list[str]:
        return existing([self.home], NAMES) + existing(self._folders, self._names())

    def loaded(self) -> list[Loaded]:
        return self._from_settings() + self._memory() + self._users_files() + self._project_files()

    def _from_settings(self) -> list[Loaded]:
        found = []
        path, name = self._setting("model_instructions_file")
        if isinstance(name, str):
            found.append(read(os.path.normpath(os.path.join(os.path.dirname(path), os.path.expanduser(name)))))
        path, text = self._setting("developer_instructions")
        if isinstance(text, str) and text.strip():
            found.append(Loaded(path, "setting", text, reason=say("Its {key} setting.", key="developer_instructions")))
        return found

    def _memory(self) -> list[Loaded]:
        folder = os.path.join(self.home, "memories")
        summaries = [read(path, "memory") for path in existing([folder], [SUMMARY_NAME])]
        handbooks = [Loaded(path, "memory") for path in existing([folder], ["MEMORY.md"])]
        if (
            self._setting("features", "memories")[1] is not True
            or self._setting("memories", "use_memories")[1] is False
        ):
            reason = say("{agent}'s own memory is switched off.", agent="Codex")
            return [file.ignored(reason) for file in summaries + handbooks]
        if not summaries and (others := existing([self.home], ["memories_v2"])):
            return [Loaded(others[0], "memory").ignored(say("Its layout is not known, so it is not counted."))]
        limit = say("Codex keeps {size:,} bytes of its summary: the start and the end.", size=SUMMARY_BYTES)
        searched = say("Codex does not load it. Its model is told to search it.")
        kept = [cut_middle(file, SUMMARY_CAP.left_out(file.data), limit) for file in summaries]
        return kept + [file.ignored(searched) for file in handbooks]

    def _users_files(self) -> list[Loaded]:
        files = [read(path) for path in existing([self.home], NAMES)]
        return _only(next((file for file in files if file.text), None), files)

    def _project_files(self) -> list[Loaded]:
        files = []
        for folder in self._folders:
            # In a project, even an empty file takes the place of those after it.
            found = [read(path) for path in existing([folder], self._names())]
            files += _only(next((file for file in found if os.path.isfile(file.path)), None), found)
        if self._trust == "untrusted":
            return [file.ignored(say("You told {agent} not to trust this folder.", agent="Codex")) for file in files]
        _, size = self._setting("project_doc_max_bytes")
        room = size if isinstance(size, int) else _MAX_BYTES
        limit = say("Codex loads {size:,} bytes of a project's files in all (project_doc_max_bytes).", size=room)
        kept = []
        for file in files:
            kept.append(cut_after(file, room, limit) if file.text else file)
            room -= len(file.data)
        return kept

    def _names(self) -> list[str]:
        return [*NAMES, *strings(self._setting("project_doc_fallback_filenames")[1])]

    def _setting(self, *keys: str) -> tuple[str, Any]:
        """Return the most specific settings file that has a value, and that value."""
        values = ((path, value_at(config, *keys)) for path, config in reversed(self._configs.items()))
        return next(((path, value) for path, value in values if value is not None), ("", None))

    @cached_property
    def _users_config(self) -> dict[str, Any]:
        return _toml(os.path.join(self.home, "config.toml"))

    @cached_property
    def _configs(self) -> dict[str, dict[str, Any]]:
        """The settings by their file, the most specific last. A project's own count only if the user trusts it."""
        projects = existing(self._folders, [".codex/config.toml"]) if self._trust == "trusted" else []
        return {os.path.join(self.home, "config.toml"): self._users_config} | {path: _toml(path) for path in projects}

    @cached_property
    def _folders(self) -> list[str]:
        return folders_from_root(self.cwd, strings(self._users_config.get("project_root_markers"), [".git"]))

    @cached_property
    def _trust(self) -> object:
        folders = (self.cwd, self._folders[0], main_checkout(self._folders[0]))
        levels = (value_at(self._users_config, "projects", folder, "trust_level") for folder in folders)
        return next(filter(None, levels), None)


def _only(chosen: Loaded | None, files: list[Loaded]) -> list[Loaded]:
    """Ignore all files of a folder but the chosen one."""
    if chosen is None:
        return files
    reason = say("Codex reads one file in each folder, and {name} comes first.", name=os.path.basename(chosen.path))
    return [file.ignored(reason) if file.text and file is not chosen else file for file in files]


def _toml(path: str) -> dict[str, Any]:
    try:
        return tomllib.loads(as_text(read_whole(path, CONFIG_LIMIT)))
    except (OSError, ValueError, RecursionError):
        return {}
