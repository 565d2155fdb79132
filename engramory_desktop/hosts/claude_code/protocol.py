"""Describes how Claude Code calls the hook."""

from engramory_desktop.hosts.claude_code.tools import read_call
from engramory_desktop.hosts.hooks import Protocol, usual_moment


def _human_part(prompt: str) -> str:
    """Return the prompt, or nothing if it is Claude Code's own notice that a background task has ended."""
    return "" if prompt.lstrip().startswith("<task-notification>") else prompt


PROTOCOL = Protocol(read_call, usual_moment, context_limit=10_000, human_part=_human_part)
