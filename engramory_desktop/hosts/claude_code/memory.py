"""Where Claude Code keeps the memory that it loads by itself."""

import os
import re
import struct
from collections.abc import Mapping
from itertools import pairwise
from typing import TYPE_CHECKING

from engramory_desktop.files.paths import is_network, is_within, resolve, segments
from engramory_desktop.files.reading import read_json_object
from engramory_desktop.hosts.claude_code.measure import counted_lines
from engramory_desktop.hosts.descriptor import Homes
from engramory_desktop.store.cap import HostCap, Limit
from engramory_desktop.store.projects import main_checkout, up_to_git_root

if TYPE_CHECKING:
    from engramory_desktop.hosts.own_memory import StoreSearch

NAME = "claude-code"
INDEX_NAME = "MEMORY.md"
AGENT_FOLDERS = ("agent-memory", "agent-memory-local")
_SLUG_LENGTH = 200


class ClaudeMemory:
    """Claude Code's memory, as `hosts.own_memory.OwnMemory` describes it."""

    index_name = INDEX_NAME
    cap = HostCap(Limit("lines", 150, 200), Limit("characters", 20_000, 25_000), counted_lines)

    def project_store(self, homes: Homes, cwd: str, environ: Mapping[str, str]) -> str:
        return auto_memory(homes.by_host[NAME], cwd, environ)

    def store_by_spelling(self, path: str, homes: Homes) -> str | None:
        return standard_folder_of(path, homes.by_host[NAME])

    def store_holding(
        self, spelt: str, real: str, homes: Homes, cwd: str | None, environ: Mapping[str, str]
    ) -> str | None:
        config = homes.by_host[NAME]
        if found := standard_folder_of(spelt, config) or standard_folder_of(real, config):
            return found
        folder = auto_memory(config, cwd, environ) if cwd and not is_network(cwd) else custom_folder(config, None)
        if folder and os.access(folder, os.F_OK):
            folder = resolve(folder)
        return folder if folder and (is_within(real, folder) or is_within(spelt, folder)) else None

    def search(self, homes: Homes) -> "StoreSearch":
        from engramory_desktop.hosts.claude_code.search import ClaudeStoreSearch

        return ClaudeStoreSearch(homes.by_host[NAME])


def slug(path: str) -> str:
    """The name of a project's folder under `projects/`."""
    # One dash for each UTF-16 unit, so two for a character outside the basic plane.
    name = re.sub(r"[^A-Za-z0-9]", lambda found: "--" if ord(found[0]) > 0xFFFF else "-", path)
    if len(name) <= _SLUG_LENGTH:
        return name
    digest = 0
    for (unit,) in struct.iter_unpack("<H", path.encode("utf-16-le", "surrogatepass")):
        digest = (digest * 31 + unit) % 2**32
    number, digits = min(digest, 2**32 - digest), ""
    while number or not digits:
        number, digit = divmod(number, 36)
        digits = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + digits
    return f"{name[:_SLUG_LENGTH]}-{digits}"


def custom_folder(config: str, project: str | None) -> str | None:
    """`autoMemoryDirectory`, from the most specific settings file that has it."""
    files = [os.path.join(config, "settings.json")]
    if project:
        files[:0] = (os.path.join(project, ".claude", name) for name in ("settings.local.json", "settings.json"))
    for file in files:
        folder = read_json_object(file).get("autoMemoryDirectory")
        if isinstance(folder, str) and "\0" not in folder and not is_network(folder):
            folder = os.path.expanduser(folder)
            if os.path.isabs(folder):
                return os.path.normpath(folder)
    return None


def auto_memory(config: str, cwd: str, environ: Mapping[str, str]) -> str:
    """The auto-memory folder of a conversation in `cwd`, whether or not it exists."""
    root = up_to_git_root(cwd)[-1]
    if custom := custom_folder(config, cwd) or (root != cwd and custom_folder(config, root)):
        return custom
    named = environ.get("CLAUDE_CONFIG_DIR") and environ.get("CLAUDE_CODE_PROJECT_DIR_NAME")
    return os.path.join(config, "projects", named or slug(main_checkout(root)), "memory")


def standard_folder_of(path: str, config: str) -> str | None:
    """The auto-memory or agent-memory folder that `path` is or lies in, by spelling alone."""
    parts = segments(path)
    folded = [part.lower() for part in parts]
    depth = None
    if is_within(path.lower(), config.lower()):
        top = len(segments(config))
        if folded[top : top + 1] == ["projects"] and folded[top + 2 : top + 3] == ["memory"]:
            depth = top + 3
        elif folded[top : top + 1] == [AGENT_FOLDERS[0]]:
            depth = top + 2
    if depth is None:
        pairs = enumerate(pairwise(folded))
        depth = next((at + 3 for at, (one, two) in pairs if one == ".claude" and two in AGENT_FOLDERS), None)
    return None if depth is None else os.sep.join(parts[:depth])
