"""Who wrote a message, going by its `source` alone. docs/bridges.md has the table."""

from collections.abc import Mapping
from typing import Literal, NamedTuple, Protocol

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

_LONGEST_KIND = 80


class Channel(Protocol):
    """The host through which a message came."""

    name: str

    def unstamped_speaker(self, source: Mapping[str, object]) -> Why | None: ...


class Speaker(NamedTuple):
    host: str
    why: Why
    kind: str = ""  # The source's own word for itself, to show the user.


def speaker_of(host: Channel, source: object) -> Speaker | None:
    """None for a message that no person wrote."""
    source = {} if source is None else source
    if not isinstance(source, dict):
        return Speaker(host.name, "odd")
    why, kind = _why(host, source), source.get("kind")
    return why and Speaker(host.name, why, kind[:_LONGEST_KIND] if isinstance(kind, str) else "")


def stamped(speaker: Speaker, role: str) -> Speaker | None:
    """With the role from a host's environment, which counts only where the message itself says nothing."""
    if not role or speaker.why in GUESTS:
        return speaker
    stamp = None if role == "none" else speaker._replace(why=_why_of_role(role))
    says_nothing = speaker.why == "bare" or (speaker.why == "other" and not speaker.kind)
    return stamp if says_nothing or (stamp and stamp.why in GUESTS) else speaker


def is_human(host: Channel, source: object, role: str) -> bool:
    """Whether Dream may take it for the user's own words, as far as the message itself says."""
    speaker = speaker_of(host, source)
    speaker = speaker and stamped(speaker, role)
    if speaker and speaker.why == "group":
        return isinstance(source, dict) and source["speaker"].get("role") == "owner"
    return speaker is not None and speaker.why != "guest"


def _why(host: Channel, source: dict[str, object]) -> Why | None:
    stamp, kind = source.get("speaker", {}), source.get("kind", "")
    if not isinstance(stamp, dict):
        return "odd"
    if stamp.get("role") == "none":
        return None
    if stamp.get("chat", "private") != "private":
        return "group"
    if "role" in stamp:
        return _why_of_role(stamp["role"])
    return host.unstamped_speaker(source) if isinstance(kind, str) else "odd"


def _why_of_role(role: object) -> Why:
    if role == "owner":
        return "owner"
    return "guest" if role == "guest" else "odd"
