"""Decides whether a conversation is the owner's, from everyone who has written in it.

One guest's message makes it a guest's conversation. So does a message that does not say who wrote it, unless the user
has marked the conversation, or has said that only they type in that agent. If the app cannot tell who is writing, it
withholds the memory.
"""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from engramory_desktop.audience.speakers import GUESTS, OWNERS, UNSTAMPED, Speaker
from engramory_desktop.messages import Message, say


class Standing(NamedTuple):
    """Whether a conversation is the owner's, and the reason to show the user."""

    is_owners: bool
    reason: Message
    markable: bool = False  # Whether choosing *Only I write here* would make it the owner's.


UNKNOWN = Standing(False, say("No one has written in it yet."))


def judge(speakers: Sequence[Speaker], marked: bool, owner_hosts: Collection[str], parent: Standing | None) -> Standing:
    """Return a conversation's standing.

    `marked` says that the user chose *Only I write here*, and `owner_hosts` are the hosts in which only they type. For
    a subagent, `parent` is the current standing of the conversation that started it.
    """
    if guest := next((speaker for speaker in speakers if speaker.why in GUESTS), None):
        return Standing(False, _reason(guest))
    unstamped = [speaker for speaker in speakers if speaker.why in UNSTAMPED]
    doubtful = [speaker for speaker in unstamped if speaker.host not in owner_hosts]
    if doubtful and not marked:
        return Standing(False, _reason(doubtful[0]), markable=parent is None)
    if parent:
        return parent
    if unstamped:
        reason = say("You marked it: only you write here.") if doubtful else say("Only you type in this agent.")
        return Standing(True, reason)
    owner = next((speaker for speaker in speakers if speaker.why in OWNERS), None)
    return Standing(True, _reason(owner)) if owner else UNKNOWN


def first_outsider(speakers: Sequence[Speaker], marked: bool, is_bridged: Callable[[Speaker], bool]) -> Speaker | None:
    """Return a guest who has written, or else a speaker whom a chat bridge passed on without a stamp, or else None.

    This asks less than `judge`, which wants proof that the owner is writing. A terminal session has no outsider.
    """
    guests = [speaker for speaker in speakers if speaker.why in GUESTS]
    bridged = [] if marked else [speaker for speaker in speakers if is_bridged(speaker)]
    return next(iter(guests + bridged), None)


def standing_with(outsider: Speaker) -> Standing:
    """Return the standing of a conversation in which this outsider has written."""
    if outsider.why == "bare":  # It is an outsider only because of its profile.
        return Standing(False, say("It runs in a profile in which other people write."), markable=True)
    return Standing(False, _reason(outsider), markable=outsider.why not in GUESTS)


def _reason(speaker: Speaker) -> Message:
    source = speaker.kind if speaker.kind not in ("", "user") else say("a bridge")
    unnamed = say("A message did not say who wrote it.")
    return {
        "owner": say("Its messages are marked as yours by {source}.", source=source),
        "typed": say("You typed in dsh's own window."),
        "guest": say("A guest's message came from {source}.", source=source),
        "group": say("A message came from a group chat, through {source}.", source=source),
        "marked_group": say("You marked it as a group."),
        "odd": say("A message named its speaker in a way that cannot be read."),
        "unrecorded": say("A message could not be recorded, so its speaker is not known."),
        "bare": say("A message came from a terminal, an editor, or a bridge that names no speaker."),
        "api": say("A message came through dsh's web API with no time zone, or from another user."),
        "earlier": say("It began before Engramory was connected."),
        "other": say("A message came from {source}.", source=source) if speaker.kind else unnamed,
    }[speaker.why]
