"""The user's consent to giving Claude Code's memory to another agent, and so to that agent's vendor.

Each agent has an answer of its own. `shareClaudeMemoryWith` lists the agents for which it is yes, and
`shareClaudeMemoryNotWith` those for which it is no. `shareClaudeMemory = true` is a yes for every agent that has no
answer. An agent with no answer at all gets nothing, and the window asks about it once it is connected.

Gemini CLI's memory has a consent of its own, which none of those gives: `shareGeminiMemoryWith` lists the agents.
"""

from engramory_desktop.hosts.agent_memories import PROJECT_MEMORY
from engramory_desktop.hosts.registry import HOSTS, OWN_MEMORIES
from engramory_desktop.settings.file import SettingsFile
from engramory_desktop.settings.schema import Settings

_ALL, _YES, _NO = "shareClaudeMemory", "shareClaudeMemoryWith", "shareClaudeMemoryNotWith"
RECEIVERS = tuple(name for name in HOSTS if name not in OWN_MEMORIES)


def consent(settings: Settings, host: str) -> bool | None:
    """Return whether an agent is given Claude Code's memory, or None if the user has not said."""
    if settings.shares_memory_with(host):
        return True
    return False if host in settings.share_claude_memory_not_with else None


def set_consent(file: SettingsFile, host: str, shares: bool) -> None:
    """Record the user's answer for one agent, and leave the others as they are.

    For Claude Code itself, or a rules file, the answer is about all other agents.
    """
    if host in RECEIVERS:
        _set_answer(file, host, yes=shares and not file.current().share_claude_memory, no=not shares)
    else:
        file.update({_ALL: shares, _YES: None, _NO: None if shares else [*RECEIVERS]})


def could_get_gemini_memory(host: str) -> bool:
    return host in HOSTS and host != PROJECT_MEMORY.name


def set_gemini_consent(file: SettingsFile, host: str, shares: bool) -> None:
    """Record whether an agent is given Gemini CLI's memory. The file is written only if that is news."""
    if shares != (host in file.current().share_gemini_memory_with):
        file.set_member("shareGeminiMemoryWith", host, shares)


def withdraw_consent(file: SettingsFile, host: str, *, was_connected: bool) -> None:
    """Forget the answer for an agent that is disconnected. A yes for all agents stops covering it."""
    set_gemini_consent(file, host, False)
    if host not in RECEIVERS:
        return
    settings = file.current()
    is_excepted = was_connected or host in settings.share_claude_memory_not_with
    _set_answer(file, host, yes=False, no=settings.share_claude_memory and is_excepted)


def _set_answer(file: SettingsFile, host: str, *, yes: bool, no: bool) -> None:
    """Put the agent on the two lists or take it off them. The file is written only where it differs."""
    if no != (host in file.current().share_claude_memory_not_with):
        file.set_member(_NO, host, no)
    if yes != (host in file.current().share_claude_memory_with):
        file.set_member(_YES, host, yes)
