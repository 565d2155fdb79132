"""Turns a stored denial back into a message that the window can translate.

A denial is stored as the first sentence of what the agent was told, which is English or the conversation's language.
Earlier releases stored it in the same way, so the sentence is recognised here and not given a code when it is stored.
"""

import re

from engramory_desktop.messages import Message, say
from engramory_desktop.recall.phrases import PHRASES

_CLOSED = say("Memory is closed in this conversation.")
_SENTENCES = (
    _CLOSED,
    say("Folders cannot be listed or searched in this conversation."),
    say("That location is closed in this conversation."),
    say("This call could not be checked, so it is refused in this conversation."),
    say("This call reaches another character's memory."),
    say("This call reaches a memory that is not this character's."),
    say("This agent is connected as a reader: it may read the memory, but not write it."),
    say("The user has paused shared memory in this project."),
    say("Engramory Desktop's own settings and data are not for agents to write."),
)
_EXCESS = re.compile(r"(\d+) (lines|bytes|characters) > (\d+)")


def denial_message(summary: str) -> Message | str:
    """Return the message that a stored summary stands for. A summary that is not recognised is returned as it is."""
    if any(summary.startswith(phrases.closed) for phrases in PHRASES.values()):
        return _CLOSED
    excess = _excess(summary)
    if excess and summary.startswith("This write would take the memory index past its cap"):
        return say("This write would take the memory index past its cap: {excess}.", excess=excess)
    if excess and summary.startswith("The memory index is already over its cap"):
        return say(
            "The memory index is already over its cap ({excess}), and the result of this edit cannot be worked out.",
            excess=excess,
        )
    return next((message for message in _SENTENCES if message.template == summary), summary)


def _excess(summary: str) -> Message | None:
    """Return the figures in a summary, such as `250 lines > 200`, as one message."""
    joined = None
    for size, unit, most in _EXCESS.findall(summary):
        if unit == "lines":
            figure = say("{size} lines > {most}", size=size, most=most)
        elif unit == "bytes":
            figure = say("{size} bytes > {most}", size=size, most=most)
        else:
            figure = say("{size} characters > {most}", size=size, most=most)
        joined = say("{first}, {second}", first=joined, second=figure) if joined else figure
    return joined
