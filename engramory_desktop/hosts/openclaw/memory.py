"""OpenClaw's memory: `MEMORY.md`, `USER.md` and the daily notes of each workspace. The rest of it is left alone."""

import os
import re
from functools import lru_cache
from typing import TYPE_CHECKING

from engramory_desktop.files.paths import Stamp, resolve, stamp
from engramory_desktop.files.reading import MIB, read_head
from engramory_desktop.hosts.agent_memory import AgentMemory, AgentStore, character_cap, has_any, unreadable_settings
from engramory_desktop.hosts.descriptor import Homes
from engramory_desktop.hosts.openclaw.cutting import rule_for
from engramory_desktop.hosts.openclaw.settings import (
    HOME_FOLDER,
    SETTINGS_NAME,
    Workspace,
    workspace_by_parent,
    workspaces,
)
from engramory_desktop.messages import say
from engramory_desktop.store.other_formats.own_format import OwnFormat, Rewrite

if TYPE_CHECKING:
    from engramory_desktop.hosts.loading import Loaded

_MEMORY, _USER, _DAILY_NOTES = "MEMORY.md", "USER.md", "memory/"
_MOST_OF_USER = 4_000
_LOADED = ("AGENTS.md", "SOUL.md", "IDENTITY.md", _USER, "BOOTSTRAP.md", _MEMORY)  # They share the total, in order.
_PROMOTED_SECTION = rb"(?ms)^## Promoted From Short-Term Memory \(.*?(?=^##? |\Z)"
_RISK = say(
    "OpenClaw may leave out a MEMORY.md that was changed from outside. "
    "Start a new conversation there, and check that it still remembers."
)


def _at_stake(rewrite: Rewrite) -> bytes:
    """OpenClaw's dreaming replaces its reports, and drops the sections that it once added to make room for new ones."""
    if rewrite.file.startswith(_DAILY_NOTES + "dreaming/"):
        return b""
    was_dreaming = rewrite.file == _MEMORY and re.search(_PROMOTED_SECTION, rewrite.new or b"")
    return re.sub(_PROMOTED_SECTION, b"", rewrite.old) if was_dreaming else rewrite.old


class OpenClawMemory(AgentMemory):
    name = "openclaw"
    title = "OpenClaw"

    def folders(self, homes: Homes) -> list[str]:
        return list(workspaces(homes))

    def looks_like_own(self, folder: str) -> bool:
        parent, name = os.path.split(folder)
        is_in_home = os.path.basename(parent).startswith(HOME_FOLDER)
        if name.partition("-")[0] == "workspace" and (is_in_home or has_any(parent, SETTINGS_NAME)):
            return True
        return has_any(folder, "SOUL.md") and has_any(folder, "AGENTS.md", "IDENTITY.md")

    def describe(self, folder: str, homes: Homes | None) -> AgentStore:
        known = {resolve(path): one for path, one in workspaces(homes).items()} if homes else {}
        workspace = known.get(resolve(folder)) or workspace_by_parent(folder)
        room = _room(folder, workspace, _stamps(folder))
        own_format = OwnFormat(
            self.title,
            ((_USER, character_cap(room[_USER], rule_for(_USER))),),
            at_stake=_at_stake,
            restore_warning=_RISK,
            problem=unreadable_settings(workspace.broken_settings) if workspace.broken_settings else None,
        )
        name = f"{self.title} / {workspace.agent}" if workspace.agent else self.title
        cap = character_cap(room[_MEMORY], rule_for(_MEMORY))
        return AgentStore(name, _MEMORY, cap, own_format, (_MEMORY, _USER, _DAILY_NOTES))

    def starts_with(self, homes: Homes, cwd: str) -> "list[Loaded] | None":
        from engramory_desktop.hosts.openclaw.loading import workspace_files

        known = workspaces(homes)
        # The workspace that `cwd` is, or else the main agent's.
        folder = min(known, key=lambda path: (resolve(path) != cwd, bool(known[path].agent)))
        return workspace_files(folder, _room(folder, known[folder], _stamps(folder))) if os.path.isdir(folder) else None


def _stamps(folder: str) -> tuple[Stamp | None, ...]:
    return tuple(stamp(os.path.join(folder, name)) for name in _LOADED)


@lru_cache(maxsize=32)
def _room(folder: str, workspace: Workspace, _: tuple[Stamp | None, ...]) -> dict[str, int]:
    """Return how many characters each loaded file may have, after what the files before it take of the total."""
    left, room = workspace.most_in_all, {}
    for name in _LOADED:
        most = min(workspace.most_each, _MOST_OF_USER) if name == _USER else workspace.most_each
        room[name] = max(1, min(most, left))
        left -= min(room[name], _length(os.path.join(folder, name)))
    return room


def _length(path: str) -> int:
    name = os.path.basename(path)
    try:
        return rule_for(name).measure(read_head(path, MIB)[0]).characters
    except OSError:  # OpenClaw says that a file is missing, unless it is one that need not be there.
        return 0 if name == _USER else len(f"[MISSING] Expected at: {path}")
