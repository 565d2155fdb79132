"""Decides who wrote one message, from the `source` that its host sent with it.

A chat bridge can "stamp" a message by naming its speaker's role, owner or guest, in the source. A message with no stamp
is classed by its host. docs/bridges.md has the full table.
"""

from collections.abc import Mapping
from typing import Literal, NamedTuple, Protocol

# The reason why a message counts as the owner's or not. These words are stored in the database, so do not rename them.
Why = Literal[
    "owner",  # Stamped as the owner's.
    "typed",  # Typed in dsh's own window.
    "guest",  # Stamped as a guest's.
    "group",  # From a group chat.
    "marked_group",  # The user chose *This is a group*. This one is not stored as a speaker, so it can be taken back.
    "odd",  # A source of no known shape.
    "unrecorded",  # The message could not be recorded, so its speaker is not known.
    "bare",  # dsh's plain `user`: headless, the SDK, a bridge that stamps nothing.
    "api",  # dsh's web API, with no time zone or for another principal.
    "other",  # Any other kind, or none.
    "earlier",  # From before the app was connected.
    "task",  # A parent's first task to its subagent, which no person wrote.
]
OWNERS: tuple[Why, ...] = ("owner", "typed")
GUESTS: tuple[Why, ...] = ("guest", "group", "marked_group", "odd", "unrecorded")
UNSTAMPED: tuple[Why, ...] = ("bare", "api", "other", "earlier")  # These count as a guest's, unless the user says not.

_LONGEST_KIND = 80


class Channel(Protocol):
    """The host through which a message came."""

    name: str

    def unstamped_speaker(self, source: Mapping[str, object]) -> Why | None: ...


class Speaker(NamedTuple):
    host: str
    why: Why
    kind: str = ""  # What the source calls itself. It is shown to the user.


def speaker_of(host: Channel, source: object) -> Speaker | None:
    """Return who wrote a message, or None if no person did."""
    source = {} if source is None else source
    if not isinstance(source, dict):
        return Speaker(host.name, "odd")
    why, kind = _why(host, source), source.get("kind")
    if why is None:
        return None
    return Speaker(host.name, why, kind[:_LONGEST_KIND] if isinstance(kind, str) else "")


def stamped(speaker: Speaker, role: str) -> Speaker | None:
    """Apply the role that a host's environment names to a speaker. Returns None if that role says no person wrote.

    The role counts where the message itself says nothing. Otherwise it can only make the speaker a guest.
    """
    if not role or speaker.why in GUESTS:
        return speaker
    stamp = None if role == "none" else speaker._replace(why=_why_of_role(role))
    says_nothing = speaker.why == "bare" or (speaker.why == "other" and not speaker.kind)
    return stamp if says_nothing or (stamp and stamp.why in GUESTS) else speaker


def is_human(host: Channel, source: object, role: str) -> bool:
    """Say whether Dream may take a message for the user's own words, as far as the message itself shows."""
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
