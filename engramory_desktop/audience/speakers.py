"""Who wrote a message, going by its `source` alone. docs/bridges.md has the table."""

from typing import Literal, NamedTuple

# Why a message is taken for whose. These words are stored.
Why = Literal[
    "owner",  # Stamped as the owner's.
    "typed",  # In dsh's own window.
    "guest",  # Stamped as a guest's.
    "group",
    "odd",  # A source of no known shape.
    "unrecorded",
    "bare",  # dsh's plain `user`: headless, the SDK, a bridge that stamps nothing.
    "api",  # dsh's web API, with no time zone or for another principal.
    "other",  # Any other kind, or none.
    "earlier",  # From before the app was connected.
    "task",  # A parent's first task to its subagent, which is nobody's.
]
OWNERS: tuple[Why, ...] = ("owner", "typed")
GUESTS: tuple[Why, ...] = ("guest", "group", "odd", "unrecorded")
UNSTAMPED: tuple[Why, ...] = ("bare", "api", "other", "earlier")  # A guest's, unless the user has said otherwise.

DSH = "dsh"
_DSHS_OWN = {
    *("runtime-context", "skill-catalog", "time-context", "subagent-settled", "agent-instructions", "agent-message"),
    *("compact-checkpoint", "cordis-host-runner", "goal", "model-selection", "plan-mode", "ptc-mode", "schedule"),
    *("repeat-tool-reminder", "session-reference", "skill-invocation", "tmux-context", "tool-goal", "tool-jobs"),
    *("tool-registry", "user-approval", "user-question-reply", "working-directory", "model", "tool", "system-prompt"),
}
_LONGEST_KIND = 80


class Speaker(NamedTuple):
    host: str
    why: Why
    kind: str = ""  # The source's own word for itself, to show the user.


def speaker_of(host: str, source: object) -> Speaker | None:
    """None for a message that no person wrote."""
    source = {} if source is None else source
    if not isinstance(source, dict):
        return Speaker(host, "odd")
    why, kind = _why(host, source), source.get("kind")
    return why and Speaker(host, why, kind[:_LONGEST_KIND] if isinstance(kind, str) else "")


def stamped(speaker: Speaker, role: str) -> Speaker | None:
    """With the role from a host's environment, which counts only where the message itself says nothing."""
    if not role or speaker.why in GUESTS:
        return speaker
    stamp = speaker_of(speaker.host, {"kind": speaker.kind, "speaker": {"role": role}})
    says_nothing = speaker.why == "bare" or (speaker.why == "other" and not speaker.kind)
    return stamp if says_nothing or (stamp and stamp.why in GUESTS) else speaker


def is_human(host: str, source: object, role: str) -> bool:
    """Whether Dream may take it for the user's own words, as far as the message itself says."""
    speaker = speaker_of(host, source)
    speaker = speaker and stamped(speaker, role)
    if speaker and speaker.why == "group":
        return isinstance(source, dict) and source["speaker"].get("role") == "owner"
    return speaker is not None and speaker.why != "guest"


def _why(host: str, source: dict[str, object]) -> Why | None:
    stamp, kind = source.get("speaker", {}), source.get("kind", "")
    if not isinstance(stamp, dict):
        return "odd"
    if stamp.get("role") == "none":
        return None
    if stamp.get("chat", "private") != "private":
        return "group"
    if "role" in stamp:
        return "owner" if stamp["role"] == "owner" else "guest" if stamp["role"] == "guest" else "odd"
    if not isinstance(kind, str):
        return "odd"
    if host != DSH or kind != "user":
        return None if host == DSH and kind in _DSHS_OWN else "other"
    if source.keys().isdisjoint(("rpcId", "clientTimeZone", "principal")):
        return "bare"
    principal = source.get("principal", {"kind": "owner"})
    is_typed = all(isinstance(value, str) and value for value in (source.get("rpcId"), source.get("clientTimeZone")))
    return "typed" if is_typed and isinstance(principal, dict) and principal.get("kind") == "owner" else "api"
