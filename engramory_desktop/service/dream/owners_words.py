"""Decides whether a message is the owner's own words, which are all that Dream learns from.

This does not depend on the mode. Private mode gives the memory to everyone who writes, but what a friend says through a
chat bridge must still never be sent to Dream's model, or be shown as something that the user said.
"""

from engramory_desktop.audience.speakers import GUESTS, Speaker, is_human, speaker_of, stamped
from engramory_desktop.hosts.registry import host_named
from engramory_desktop.service.agents.calls import Caller
from engramory_desktop.service.agents.conversations import ROLE, is_bridged


def speaker_for_dream(caller: Caller, source: object) -> Speaker | None:
    """Return who wrote a message, or None if no person did. The owner is the owner even in a group chat."""
    host, role = host_named(caller.host), caller.env.get(ROLE, "")
    speaker = speaker_of(host, source)
    speaker = speaker and stamped(speaker, role)
    if speaker and speaker.why == "group" and is_human(host, source, role):
        return speaker._replace(why="owner")
    return speaker


def is_owners_word(speaker: Speaker, *, in_chat: bool) -> bool:
    """Say whether Dream may learn from this speaker. `in_chat` means that other people write in the conversation."""
    if speaker.why in GUESTS:
        return False
    if speaker.why == "other" and not speaker.kind:  # The message has no source at all, so no bridge is named in it.
        return not in_chat
    return not is_bridged(speaker, in_chat=in_chat)
