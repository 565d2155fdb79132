"""Claude Code's hook protocol."""

from collections.abc import Mapping

PRE_TOOL = "PreToolUse"


def is_tool_call(payload: Mapping[str, object]) -> bool:
    return (payload.get("hook_event_name") or (PRE_TOOL if "tool_name" in payload else None)) == PRE_TOOL


def deny(reason: str) -> dict[str, object]:
    """Both forms, for older versions and for other programs that run Claude Code's hooks."""
    specific = {"hookEventName": PRE_TOOL, "permissionDecision": "deny", "permissionDecisionReason": reason}
    return {"decision": "block", "reason": reason, "hookSpecificOutput": specific}


def notify(notice: str) -> dict[str, object]:
    # No permissionDecision: "allow" would skip the user's own permission check.
    return {"hookSpecificOutput": {"hookEventName": PRE_TOOL, "additionalContext": notice}}
