"""What dsh gives its model at the start: the user's files, then those of each folder down to the cwd.

All of them go into one message of a limited size. dsh drops whole files from the start of the list until the rest fits,
and only then cuts the end of the last one. Its own words in that message count too, so their lengths are kept here.
"""

import os
from functools import cached_property
from typing import Any

from engramory_desktop.files.reading import MIB
from engramory_desktop.hosts.dsh.home import row_config
from engramory_desktop.hosts.loading import (
    Loaded,
    Loading,
    cut_after,
    existing,
    folders_from_root,
    read,
    same_as,
    strings,
)
from engramory_desktop.messages import say

NAMES = ("AGENTS.md", "CLAUDE.md")
LOCAL_NAMES = ("AGENTS.local.md", "CLAUDE.local.md")
_MAX_BYTES = 65_536
# The bytes of dsh's own words.
_FRAME = 272  # The tags and the introduction.
_HEADING = 23  # Before each file, without its name.
_NOTICE = 39  # The line that says that the limit was reached, without the limit and the names.
_OMITTED = 8  # In that line, before the names of the dropped files.
_TRUNCATED = 26  # In that line, around the cut file's name and its two sizes.
_SEPARATOR = 2


class DshLoading(Loading):
    gets_rules_as_skill = True

    def instruction_files(self) -> list[str]:
        names = strings(self._config.get("instructionFileCandidates"), NAMES)
        names += strings(self._config.get("localInstructionFileCandidates"), LOCAL_NAMES)
        return list(dict.fromkeys(existing(self._user_folders, ["AGENTS.md"]) + existing(self._folders, names)))

    def loaded(self) -> list[Loaded]:
        files = self._without_copies([self._read(path) for path in self.instruction_files()])
        changed = {file.path: file for file in self._fitted([file for file in files if file.text])}
        return [changed.get(file.path, file) for file in files]

    def _read(self, path: str) -> Loaded:
        file, most = read(path), self._number("maxSourceBytes", MIB)
        if len(file.data) + file.unread_bytes > most:
            return file.ignored(say("{agent} skips a file of more than {size:,} bytes.", agent="dsh", size=most))
        return file._replace(text=file.text.removeprefix("\ufeff"))

    def _without_copies(self, files: list[Loaded]) -> list[Loaded]:
        """Ignore a file that says the same as an earlier one in its folder. The user's two folders count as one."""
        first: dict[tuple[str, str], str] = {}
        kept = []
        for file in files:
            folder = os.path.dirname(file.path)
            group = self.home if folder in self._user_folders else folder
            original = first.setdefault((group, file.text.strip()), file.path)
            kept.append(same_as(file, original) if file.text and original != file.path else file)
        return kept

    def _fitted(self, files: list[Loaded]) -> list[Loaded]:
        most = self._number("maxBytes", _MAX_BYTES)
        limit = say(
            "dsh loads {size:,} bytes of instructions in all (maxBytes), and drops the broadest first.", size=most
        )
        names = [len(os.fsencode(self._shown_name(file.path))) for file in files]
        sizes = [_HEADING + name + len(file.data) for name, file in zip(names, files, strict=True)]

        def notice(dropped: int) -> int:
            listed = _OMITTED + sum(names[:dropped]) + _SEPARATOR * (dropped - 1) if dropped else 0
            return _NOTICE + len(str(most)) + listed

        if not files or _FRAME + sum(sizes) <= most:
            return files
        for dropped in range(1, len(files)):
            if _FRAME + notice(dropped) + sum(sizes[dropped:]) <= most:
                return [cut_after(file, 0, limit) for file in files[:dropped]] + files[dropped:]
        *broader, last = files
        told = notice(len(broader)) + (_SEPARATOR if broader else 0) + _TRUNCATED + names[-1] + len(str(len(last.data)))
        room = most - _FRAME - told - _HEADING - names[-1]
        return [*(cut_after(file, 0, limit) for file in broader), cut_after(last, room - len(str(room)), limit)]

    def _shown_name(self, path: str) -> str:
        """Return the name by which dsh tells its model of a file."""
        labels = zip(self._user_folders, (".dsh", ".agents"), ("$DSH_HOME", "$DSH_AGENTS_HOME"), strict=True)
        for folder, default, variable in labels:
            if path == os.path.join(folder, "AGENTS.md"):
                is_default = folder == os.path.join(self.homes.user, default)
                return f"~/{default}/AGENTS.md" if is_default else f"{variable}/AGENTS.md"
        return os.path.relpath(path, self._folders[0])

    def _number(self, key: str, default: int) -> int:
        value = self._config.get(key)
        return int(value) if isinstance(value, int) else default

    @cached_property
    def _config(self) -> dict[str, Any]:
        return row_config(self.home, "agent-instructions")

    @cached_property
    def _user_folders(self) -> list[str]:
        shared = self.environ.get("DSH_AGENTS_HOME") or os.path.join(self.homes.user, ".agents")
        return [self.home, os.path.abspath(os.path.expanduser(shared))]

    @cached_property
    def _folders(self) -> list[str]:
        return folders_from_root(self.cwd, strings(self._config.get("projectRootMarkers"), [".git"]))
