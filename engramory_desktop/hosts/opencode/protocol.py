"""Describes how our plugin for OpenCode calls the hook. It uses Claude Code's names for the events."""

from engramory_desktop.hosts.hooks import Moment, Payload, Protocol, usual_moment
from engramory_desktop.hosts.opencode.tools import SHELL_TOOLS, read_call


def _moment(payload: Payload) -> Moment | None:
    event = payload.get("hook_event_name")
    if event == "SessionStart":  # Also on resuming, because the plugin stores nothing in the conversation.
        return "start"
    if event == "PostToolUse" and payload.get("tool_name") in SHELL_TOOLS:
        return "after shell"
    return usual_moment(payload)


def _human_part(prompt: str) -> str:
    """Return a prompt without the quotation marks that `opencode run` puts around an argument that holds a space."""
    inner = prompt[1:-1]
    is_quoted = prompt == f'"{inner}"' and " " in inner and '"' not in inner.replace('\\"', "")
    return inner.replace('\\"', '"') if is_quoted else prompt


PROTOCOL = Protocol(read_call, _moment, context_limit=1_000_000, human_part=_human_part)
