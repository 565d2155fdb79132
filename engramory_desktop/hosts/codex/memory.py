"""Codex's memory: one folder for all projects, which a background agent of its own rewrites."""

import os

from engramory_desktop.hosts.agent_memory import AgentMemory, AgentStore, has_any
from engramory_desktop.hosts.codex.descriptor import CODEX
from engramory_desktop.hosts.codex.summary import SUMMARY_CAP, SUMMARY_NAME
from engramory_desktop.hosts.descriptor import Homes
from engramory_desktop.messages import say
from engramory_desktop.store.other_formats.own_format import OwnFormat, Rewrite

_FOLDER, _LATER_FOLDER = "memories", "memories_v2"
_HANDBOOK = "MEMORY.md"  # It is not loaded. The model is told to search it.
_SOURCES = ("raw_memories.md", "rollout_summaries")  # Codex renews these from its database before each rewrite.


def _at_stake(rewrite: Rewrite) -> bytes:
    """Codex prunes every file but two. It rewrites those two freely after renewing their sources, but leaves text."""
    if rewrite.file not in (SUMMARY_NAME, _HANDBOOK):
        return b""
    follows_sources = any(file.startswith(_SOURCES) for file in rewrite.changed_with)
    has_text = len((rewrite.new or b"").split()) > 3
    if follows_sources and has_text:
        return b""
    return rewrite.old[: SUMMARY_CAP.max_bytes] if rewrite.file == SUMMARY_NAME else rewrite.old


_FORMAT = OwnFormat(
    CODEX.title,
    essential=(_HANDBOOK,),
    is_reworded=True,
    at_stake=_at_stake,
    restore_warning=say(
        "Codex rewrites these files in the background, and may drop restored text again. "
        "To be sure of a fact, ask Codex to remember it."
    ),
)
_UNKNOWN_FORMAT = _FORMAT._replace(
    is_known=False,
    problem=say("This layout of Codex's memory is unknown. It is searched and recorded, but never changed."),
)


class CodexMemory(AgentMemory):
    name = CODEX.name
    title = CODEX.title

    def folders(self, homes: Homes) -> list[str]:
        return [os.path.join(homes.of(CODEX), name) for name in (_FOLDER, _LATER_FOLDER)]

    def looks_like_own(self, folder: str) -> bool:
        parent, name = os.path.split(folder)
        if name in (_FOLDER, _LATER_FOLDER):
            return os.path.basename(parent) == CODEX.home_folder or has_any(folder, SUMMARY_NAME)
        return has_any(folder, SUMMARY_NAME) and has_any(folder, *_SOURCES)

    def describe(self, folder: str, homes: Homes | None) -> AgentStore:
        if os.path.basename(folder) == _LATER_FOLDER:
            return AgentStore(f"{self.title} / {_LATER_FOLDER}", SUMMARY_NAME, SUMMARY_CAP, _UNKNOWN_FORMAT)
        return AgentStore(self.title, SUMMARY_NAME, SUMMARY_CAP, _FORMAT)
