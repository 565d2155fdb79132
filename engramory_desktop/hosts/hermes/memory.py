"""Hermes's memory: `MEMORY.md` and `USER.md`, each a list of entries, in every profile.

Hermes loads both files whole. Its limits only make its memory tool refuse to add more.
"""

import os
import sys
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from engramory_desktop.files.paths import Stamp, stamp
from engramory_desktop.files.reading import MIB, as_text, read_head, read_whole
from engramory_desktop.hosts.agent_memory import (
    AgentMemory,
    AgentStore,
    character_cap,
    has_any,
    positive,
    unreadable_settings,
)
from engramory_desktop.hosts.descriptor import Homes
from engramory_desktop.messages import say
from engramory_desktop.store.cap import OwnRule, Size, count_lines
from engramory_desktop.store.listing import list_folder
from engramory_desktop.store.other_formats.own_format import OwnFormat, entries_of, joined_entries

if TYPE_CHECKING:
    from engramory_desktop.hosts.loading import Loaded

_HOME_FOLDER, _FOLDER = ".hermes", "memories"
_MEMORY, _USER, _SEPARATOR = "MEMORY.md", "USER.md", "§"
_RISK = say("Hermes reads its memory when a conversation starts, so only new conversations get the restored text.")


def _measure(data: bytes) -> Size:
    return Size(count_lines(data), len(data), len(joined_entries(entries_of(as_text(data), _SEPARATOR), _SEPARATOR)))


_RULE = OwnRule(_measure, lambda data, most: None)


class HermesMemory(AgentMemory):
    name = "hermes"
    title = "Hermes"

    def folders(self, homes: Homes) -> list[str]:
        usual = os.path.join(homes.user, _HOME_FOLDER)
        if sys.platform == "win32":
            local = homes.variables.get("LOCALAPPDATA") or os.path.join(homes.user, "AppData", "Local")
            usual = os.path.join(local, "hermes")
        home = os.path.abspath(os.path.expanduser(homes.variables.get("HERMES_HOME") or usual))
        profiles = [entry.path for entry in list_folder(os.path.join(home, "profiles"))]
        return [os.path.join(folder, _FOLDER) for folder in (home, *profiles)]

    def looks_like_own(self, folder: str) -> bool:
        if os.path.basename(folder) == _FOLDER and _HOME_FOLDER in folder.split(os.sep):
            return True
        is_plausible = os.path.basename(folder) == _FOLDER or has_any(folder, _USER)
        return is_plausible and any(_has_entries(os.path.join(folder, name)) for name in (_MEMORY, _USER))

    def describe(self, folder: str, homes: Homes | None) -> AgentStore:
        home = os.path.dirname(folder)
        path = os.path.join(home, "config.yaml")
        settings = _settings(path, stamp(path))
        table = (settings or {}).get("memory")
        limits = table if isinstance(table, dict) else {}
        own_format = OwnFormat(
            self.title,
            ((_USER, character_cap(positive(limits.get("user_char_limit"), default=1_375), _RULE)),),
            _SEPARATOR,
            restore_warning=_RISK,
            problem=unreadable_settings(path) if settings is None else None,
        )
        is_profile = os.path.basename(os.path.dirname(home)) == "profiles"
        name = f"{self.title} / {os.path.basename(home)}" if is_profile else self.title
        cap = character_cap(positive(limits.get("memory_char_limit"), default=2_200), _RULE)
        return AgentStore(name, _MEMORY, cap, own_format, (_MEMORY, _USER))

    def starts_with(self, homes: Homes, cwd: str) -> "list[Loaded] | None":
        from engramory_desktop.hosts.hermes.loading import starting_files

        home = os.path.dirname(self.folders(homes)[0])
        path = os.path.join(home, "config.yaml")
        return starting_files(home, cwd, _settings(path, stamp(path))) if os.path.isdir(home) else None


def _has_entries(path: str) -> bool:
    try:
        return len(entries_of(as_text(read_head(path, 16_384)[0]), _SEPARATOR)) > 1
    except OSError:
        return False


@lru_cache(maxsize=32)
def _settings(path: str, now: Stamp | None) -> dict[str, Any] | None:
    """Return Hermes's settings, or None if the file cannot be read."""
    if now is None:
        return {}
    from ruamel.yaml import YAML  # It is slow to import.
    from ruamel.yaml.error import YAMLError

    parser = YAML(typ="safe")
    parser.allow_duplicate_keys = True
    parser.max_depth = 50  # Deeper nesting would take it many seconds.
    try:
        settings = parser.load(as_text(read_whole(path, MIB)))
    except (OSError, ValueError, RecursionError, YAMLError):
        return None
    return settings if isinstance(settings, dict) else {}
