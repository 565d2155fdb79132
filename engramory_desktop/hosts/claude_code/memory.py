"""Where Claude Code keeps the memory that it loads by itself."""

import os
import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING

from engramory_desktop.files.paths import is_within, path_is_link, resolve, segments
from engramory_desktop.files.reading import read_json_object
from engramory_desktop.files.shares import is_unknown_share
from engramory_desktop.hosts.claude_code.measure import counted_lines
from engramory_desktop.hosts.descriptor import Homes
from engramory_desktop.store.cap import HostCap, Limit
from engramory_desktop.store.projects import main_checkout, repository_root, up_to_git_root

if TYPE_CHECKING:
    from engramory_desktop.hosts.own_memory import FolderSetting, StoreSearch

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

    def folder_setting(self, homes: Homes, cwd: str, environ: Mapping[str, str]) -> "FolderSetting":
        from engramory_desktop.store.git.tracked import is_tracked

        config = homes.by_host[NAME]
        files = settings_files(config, cwd)
        if _is_switched_off(files, environ):
            return "closed"
        naming = next((file for file in files if _folder_named_in(file)), None)
        if naming is None:
            return "user" if _project_name(environ) else "default"
        if naming == os.path.join(config, "settings.json"):
            return "user"
        return "closed" if is_tracked(naming) or path_is_link(os.path.dirname(naming)) else "project"

    def is_switched_on(self, homes: Homes, cwd: str | None, environ: Mapping[str, str]) -> bool:
        local = None if cwd is None or is_unknown_share(cwd) else cwd
        return not _is_switched_off(settings_files(homes.by_host[NAME], local), environ)

    def default_store(self, homes: Homes, checkout: str) -> str:
        return f"{homes.by_host[NAME]}{os.sep}projects{os.sep}{slug(checkout)}{os.sep}memory"

    def namesakes(self, checkout: str) -> list[str]:
        from engramory_desktop.store.listing import list_folder

        found, folder = list[str](), checkout
        while (parent := os.path.dirname(folder)) != folder:
            name = os.path.basename(folder)
            # Of the folders above the checkout, only those with names outside ASCII are likely to have a namesake.
            if not name.isascii() or (folder == checkout and not name.isalnum()):
                alike = (one for one in list_folder(parent) if one.name != name and slug(one.name) == slug(name))
                found += filter(os.path.isdir, (one.path + checkout.removeprefix(folder) for one in alike))
            folder = parent
        return found

    def is_easily_confused(self, checkout: str) -> bool:
        """Every letter outside ASCII becomes a dash, so all Chinese names of one length are the same."""
        return not os.path.basename(checkout).isascii()

    def store_by_spelling(self, path: str, homes: Homes) -> str | None:
        return standard_folder_of(path, homes.by_host[NAME])

    def store_holding(
        self, spelt: str, real: str, homes: Homes, cwd: str | None, environ: Mapping[str, str]
    ) -> str | None:
        config = homes.by_host[NAME]
        if found := standard_folder_of(spelt, config) or standard_folder_of(real, config):
            return found
        folder = auto_memory(config, cwd, environ) if cwd and not is_unknown_share(cwd) else custom_folder(config, None)
        if folder and os.access(folder, os.F_OK):
            folder = resolve(folder)
        return folder if folder and (is_within(real, folder) or is_within(spelt, folder)) else None

    def search(self, homes: Homes) -> "StoreSearch":
        from engramory_desktop.hosts.claude_code.search import ClaudeStoreSearch

        return ClaudeStoreSearch(homes.by_host[NAME])


@lru_cache(maxsize=4096)
def slug(path: str) -> str:
    """The name of a project's folder under `projects/`."""
    # One dash for each UTF-16 unit, so two for a character outside the basic plane.
    name = re.sub(r"[^A-Za-z0-9]", lambda found: "--" if ord(found[0]) > 0xFFFF else "-", path)
    if len(name) <= _SLUG_LENGTH:
        return name
    import struct  # Only a very long path needs it, and the hook loads this module for every call.

    digest = 0
    for (unit,) in struct.iter_unpack("<H", path.encode("utf-16-le", "surrogatepass")):
        digest = (digest * 31 + unit) % 2**32
    number, digits = min(digest, 2**32 - digest), ""
    while number or not digits:
        number, digit = divmod(number, 36)
        digits = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + digits
    return f"{name[:_SLUG_LENGTH]}-{digits}"


def custom_folder(config: str, project: str | None) -> str | None:
    """Return `autoMemoryDirectory` from the most specific settings file that has it."""
    return next(filter(None, map(_folder_named_in, settings_files(config, project))), None)


def auto_memory(config: str, cwd: str, environ: Mapping[str, str]) -> str:
    """Return the auto-memory folder of a conversation in `cwd`, whether or not it exists."""
    if custom := custom_folder(config, cwd):
        return custom
    name = _project_name(environ) or slug(repository_root(resolve(cwd)))
    return os.path.join(config, "projects", name, "memory")


def state_file(homes: Homes) -> str:
    """Return the file in which Claude Code lists its projects, and what the user has allowed in each."""
    config = homes.by_host[NAME]
    is_moved = config != os.path.join(homes.user, ".claude")
    return os.path.join(config if is_moved else homes.user, ".claude.json")


def settings_files(config: str, cwd: str | None) -> list[str]:
    """Return the settings files that hold for a directory, the most specific first.

    A worktree also takes the local settings of its main checkout.
    """
    users = os.path.join(config, "settings.json")
    if not cwd:
        return [users]
    root = up_to_git_root(cwd)[-1]
    local = [os.path.join(folder, ".claude", "settings.local.json") for folder in (cwd, root, main_checkout(root))]
    common = [os.path.join(folder, ".claude", "settings.json") for folder in (cwd, root)]
    return list(dict.fromkeys([*local, *common, users]))


def _folder_named_in(settings_file: str) -> str | None:
    folder = read_json_object(settings_file).get("autoMemoryDirectory")
    if not isinstance(folder, str) or "\0" in folder or is_unknown_share(folder):
        return None
    folder = os.path.expanduser(folder)
    return os.path.normpath(folder) if os.path.isabs(folder) else None


def _is_switched_off(files: list[str], environ: Mapping[str, str]) -> bool:
    if environ.get("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "").lower() in ("1", "true", "yes", "on"):
        return True
    switches = (read_json_object(file).get("autoMemoryEnabled") for file in files)
    return next((switch for switch in switches if isinstance(switch, bool)), True) is False


def _project_name(environ: Mapping[str, str]) -> str | None:
    """Return the name that replaces every project's slug. Claude Code only heeds it when its home is moved."""
    return environ.get("CLAUDE_CODE_PROJECT_DIR_NAME") if environ.get("CLAUDE_CONFIG_DIR") else None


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
