"""Reads OpenClaw's settings file for its agents' workspaces and their limits."""

import json
import os
import re
from functools import lru_cache
from typing import Any, NamedTuple

from engramory_desktop.files.paths import Stamp, stamp
from engramory_desktop.files.reading import MIB, as_text, read_whole
from engramory_desktop.hosts.agent_memory import positive
from engramory_desktop.hosts.descriptor import Homes

HOME_FOLDER, SETTINGS_NAME = ".openclaw", "openclaw.json"
_JSON5_TOKEN = re.compile(
    r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|//[^\n]*|/\*.*?(?:\*/|\Z)|[^\s,:\[\]{}"'/]+|\S""", re.S
)
_JSON_WORD = re.compile(r"true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?")


class Workspace(NamedTuple):
    """One agent's workspace, with the limits in characters on what is loaded from it."""

    agent: str = ""  # Empty for the main one.
    most_each: int = 20_000
    most_in_all: int = 60_000
    broken_settings: str | None = None  # The settings file, if it cannot be read.


def workspaces(homes: Homes) -> dict[str, Workspace]:
    """Return the workspaces by their folders, for the installation that the environment selects."""
    variables = homes.variables
    user = _path(variables.get("OPENCLAW_HOME"), homes.user) or homes.user
    profile = variables.get("OPENCLAW_PROFILE", "default")
    folder = HOME_FOLDER if profile.lower() == "default" else f"{HOME_FOLDER}-{profile}"
    state = _path(variables.get("OPENCLAW_STATE_DIR"), user) or os.path.join(user, folder)
    settings = _path(variables.get("OPENCLAW_CONFIG_PATH"), user) or os.path.join(state, SETTINGS_NAME)
    main = _path(variables.get("OPENCLAW_WORKSPACE_DIR"), user) or os.path.join(state, "workspace")
    return _workspaces(settings, stamp(settings), user, state, main)


def workspace_by_parent(folder: str) -> Workspace:
    """Describe a workspace of another installation, by the settings file beside it if there is one."""
    state = os.path.dirname(folder)
    settings = os.path.join(state, SETTINGS_NAME)
    found = _workspaces(settings, stamp(settings), os.path.dirname(state), state, folder)
    return found.get(folder) or next(iter(found.values()))


@lru_cache(maxsize=8)
def _workspaces(path: str, now: Stamp | None, user: str, state: str, main: str) -> dict[str, Workspace]:
    try:
        agents = _table(_table(parse_json5(as_text(read_whole(path, MIB))) if now else {}).get("agents"))
    except (OSError, ValueError, RecursionError):
        return {main: Workspace(broken_settings=path)}
    defaults, entries = _table(agents.get("defaults")), _agents(agents)
    shared = _path(defaults.get("workspace"), user)
    first = next((name for name, entry in entries.items() if entry.get("default") is True), next(iter(entries)))
    found: dict[str, Workspace] = {}
    for name, entry in entries.items():
        usual = os.path.join(shared, name) if shared else os.path.join(state, f"workspace-{name}")
        folder = _path(entry.get("workspace"), user) or ((shared or main) if name == first else usual)
        each = positive(
            entry.get("bootstrapMaxChars"), defaults.get("bootstrapMaxChars"), default=Workspace().most_each
        )
        totals = entry.get("bootstrapTotalMaxChars"), defaults.get("bootstrapTotalMaxChars")
        in_all = positive(*totals, default=Workspace().most_in_all)
        found.setdefault(folder, Workspace("" if name == first else name, each, in_all))
    return found


def _agents(agents: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """Return each agent's own settings by its id. They stand in a table, or in older files in a list."""
    entries, listed = _table(agents.get("entries")), agents.get("list")
    if not entries and isinstance(listed, list):
        entries = {str(_table(entry).get("id", "main")): entry for entry in listed}
    return {re.sub(r"[^\w-]+", "-", name.lower()): _table(entry) for name, entry in entries.items()} or {"main": {}}


def parse_json5(text: str) -> Any:
    """Parse JSON that may have comments, bare keys, single quotes and trailing commas. Raises ValueError."""
    tokens: list[str] = []
    for token in (found[0] for found in _JSON5_TOKEN.finditer(text)):
        if token in ('"', "'"):
            raise ValueError("A string is not closed.")
        if token.startswith(("//", "/*")):
            continue
        if token in ("]", "}") and tokens[-1:] == [","]:
            tokens.pop()
        if token[0] in "\"'":
            token = '"' + re.sub(r'(?s)\\.|"', _json_escape, token[1:-1]) + '"'
        elif token not in "[]{},:" and not _JSON_WORD.fullmatch(token):
            token = json.dumps(token)
        tokens.append(token)
    return json.loads(" ".join(tokens), strict=False)


def _json_escape(found: re.Match[str]) -> str:
    letter = found[0][-1]
    return "\\" + letter if letter in '"\\/bfnrtu' else letter.strip("\n")


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _path(value: object, user: str) -> str | None:
    """Return a setting as an absolute path. A relative one depends on where OpenClaw is started, so it gives None."""
    if not isinstance(value, str) or "\0" in value:
        return None
    path = re.sub(r"^(?:~|\$\{HOME\})(?=$|[/\\])", lambda _: user, value.strip())
    return os.path.normpath(path) if os.path.isabs(path) else None
