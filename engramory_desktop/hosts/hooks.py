"""Defines the hook protocol that Claude Code, Codex and Gemini CLI share. A `Protocol` holds one host's differences."""

from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple

from engramory_desktop.guard.edits import Call
from engramory_desktop.hosts.arguments import Arguments

Payload = Mapping[str, object]
# `start` means that the conversation holds no memory and can be given it now. `lost` means that it holds none, but this
# reply cannot carry any.
Moment = Literal["start", "lost", "prompt", "before tool", "after tool", "after shell", "turn end", "other"]


class Protocol(NamedTuple):
    """Describes how a host calls the hook. The hook loads this, so all that it names uses only the standard library."""

    read_call: Callable[[str, Arguments, str | None], Call]
    moment: Callable[[Payload], Moment | None]  # Returns None for an unknown event.
    context_limit: int  # The most UTF-16 units that one reply may add.
    notice_before_tool: bool = True
    human_part: Callable[[str], str] = str  # Returns the part of a prompt that a person typed.
    prompts_on_stop: bool = False  # True if a stop hook's reason comes back as if it were a prompt.


def usual_moment(payload: Payload) -> Moment | None:
    """Classify a hook event by the names that Claude Code and Codex use. Return None for an unknown one."""
    event = payload.get("hook_event_name")
    if event == "SessionStart":  # A resumed conversation still holds what it was given.
        return "prompt" if payload.get("source") == "resume" else "start"
    if event == "PreToolUse" or (not event and "tool_name" in payload):
        return "before tool"
    if event == "UserPromptSubmit":
        return "prompt"
    if event == "PostToolUse" and payload.get("tool_name") in ("Bash", "PowerShell"):
        return "after shell"
    if event == "Stop":
        return "turn end"
    return "other" if event in ("PostToolUse", "SessionEnd", "SubagentStop", "PreCompact", "Notification") else None


def has_past(payload: Payload) -> bool:
    """Say whether a conversation that is starting already holds messages."""
    return payload.get("hook_event_name") == "SessionStart" and payload.get("source") not in (None, "startup", "clear")


def denial(reason: str) -> dict[str, object]:
    """Return a reply that denies a tool call, in both forms so that every host understands it.

    Add no further key, because Codex would then ignore the whole reply.
    """
    specific = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason}
    return {"decision": "block", "reason": reason, "hookSpecificOutput": specific}


def addition(payload: Payload, text: str) -> dict[str, object]:
    """Return a reply that adds text to the conversation."""
    # The reply has no permissionDecision, because "allow" would skip the user's own permission check.
    event = payload.get("hook_event_name") or "PreToolUse"
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}
