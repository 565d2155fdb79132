"""Tells who wrote a dsh message from its `source`, for messages in which no bridge names the speaker."""

from collections.abc import Mapping

from engramory_desktop.audience.speakers import Why

# The kinds of message that dsh writes by itself.
_OWN_KINDS = {
    *("runtime-context", "skill-catalog", "time-context", "subagent-settled", "agent-instructions", "agent-message"),
    *("compact-checkpoint", "cordis-host-runner", "goal", "model-selection", "plan-mode", "ptc-mode", "schedule"),
    *("repeat-tool-reminder", "session-reference", "skill-invocation", "tmux-context", "tool-goal", "tool-jobs"),
    *("tool-registry", "user-approval", "user-question-reply", "working-directory", "model", "tool", "system-prompt"),
}


def unstamped_speaker(source: Mapping[str, object]) -> Why | None:
    """Return how the message came in, or None if dsh wrote it by itself."""
    kind = source.get("kind", "")
    if kind != "user":
        return None if kind in _OWN_KINDS else "other"
    if source.keys().isdisjoint(("rpcId", "clientTimeZone", "principal")):
        return "bare"
    principal = source.get("principal", {"kind": "owner"})
    is_typed = all(isinstance(value, str) and value for value in (source.get("rpcId"), source.get("clientTimeZone")))
    return "typed" if is_typed and isinstance(principal, dict) and principal.get("kind") == "owner" else "api"
