"""The hook protocol that Claude Code, Codex and Gemini CLI share, with each one's differences as values."""

from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple

from engramory_desktop.guard.edits import Call
from engramory_desktop.hosts.arguments import Arguments

Payload = Mapping[str, object]
# `start`: the conversation holds no memory, and can be given it now. `lost`: the same, but not in this reply.
Moment = Literal["start", "lost", "prompt", "before tool", "after tool", "after shell", "turn end", "other"]


class Protocol(NamedTuple):
    """How a host calls in. The hook loads this, so all that it names uses the standard library only."""

    read_call: Callable[[str, Arguments, str | None], Call]
    moment: Callable[[Payload], Moment | None]  # None for an event that is not known.
    context_limit: int  # Of one reply, in UTF-16 units.
    notice_before_tool: bool = True
    human_part: Callable[[str], str] = str  # Of a prompt, which can also be the host's own text.
    prompts_on_stop: bool = False  # A stop hook's reason comes back as if it were a prompt.


def usual_moment(payload: Payload) -> Moment | None:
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
    """Whether a conversation that starts already holds messages."""
    return payload.get("hook_event_name") == "SessionStart" and payload.get("source") not in (None, "startup", "clear")


def denial(reason: str) -> dict[str, object]:
    """Both forms, which every host takes. One further key would make Codex drop it."""
    specific = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason}
    return {"decision": "block", "reason": reason, "hookSpecificOutput": specific}


def addition(payload: Payload, text: str) -> dict[str, object]:
    # No permissionDecision: "allow" would skip the user's own permission check.
    event = payload.get("hook_event_name") or "PreToolUse"
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}
