"""Works out what each hook adds to a conversation.

Whatever a hook adds stays in the conversation for good. So the memory is given whole only once, and after that only
the lines that changed are given.

A host also limits the size of one hook's reply. What does not fit is split into numbered parts and queued, and each
hook that runs takes the next part. A host with a small limit is wired with several hooks for the same event.

The functions here are pure. They take and return the conversation's state, which is plain JSON and is stored between
hook calls.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from engramory_desktop.recall.context import Section, defused, framed
from engramory_desktop.recall.phrases import Phrases
from engramory_desktop.store.cap import utf16_units

State = dict[str, Any]
_OVERHEAD = 500  # The room that a part needs for its frame, preface and number.
_ROUND_SECONDS = 60
_MOST_RECALLED = 2_000


class Offer(NamedTuple):
    """What the conversation should have."""

    rules: str  # The app's own text, so it stands outside the frame that marks notes.
    sections: Sequence[Section]
    phrases: Phrases
    closed: bool = False  # The conversation is a guest's. It is not even told which lines it no longer has.


def parts_needed(size: int, limit: int) -> int:
    """Return how many hooks can carry a memory of this size. If it takes more, the rest comes with the next prompt."""
    return size // (limit - _OVERHEAD) + 2


def restart(state: State, part: int, now: float) -> State:
    """Return the state of a conversation that holds no memory, because it is new or was compacted.

    Every hook of the event reports this, in any order. Only the first report may clear the state, so the state lists
    the hooks that have reported. A hook that reports for the second time begins a new round.
    """
    reported = state.get("reported", [])
    if not reported or part in reported or abs(now - state["since"]) > _ROUND_SECONDS:
        return {"reported": [part], "since": now}
    return {**state, "reported": [*reported, part]}


def end_restart(state: State) -> State:
    """Return the state at a prompt. The round of reports is over, so any hook's next report clears the state."""
    return {key: value for key, value in state.items() if key not in ("reported", "since")}


def take(state: State, offer: Offer, limit: int) -> tuple[State, str]:
    """Return the next state and one hook's reply, which has at most `limit` UTF-16 units."""
    given = {section.heading: section.body for section in offer.sections}
    queue = [] if offer.closed else state.get("queue", [])
    rules = offer.rules if offer.rules != state.get("rules") else ""
    if state.get("closed") and not offer.closed:
        rules = f"{offer.phrases.reopened}\n\n{rules}".strip()
    before = state.get("given", {})
    fresh = "\n\n".join(section.text() for section in offer.sections if section.heading not in before)
    changes = "" if offer.closed else "\n\n".join(_changes(before, given, offer.phrases))
    queue = queue + _parts(rules, fresh, changes, limit, offer.phrases)
    state = {**state, "rules": offer.rules, "given": given, "queue": queue[1:], "closed": offer.closed}
    return state, queue[0] if queue else ""


def with_recall(state: State, reply: str, block: str, keys: Sequence[str], limit: int) -> tuple[State, str]:
    """Add what was recalled to the reply, or queue it for the next hook if the two do not fit together."""
    if not block:
        return state, reply
    state = {**state, "recalled": [*state.get("recalled", ()), *keys][-_MOST_RECALLED:]}
    if utf16_units(both := f"{reply}\n\n{block}".lstrip()) <= limit:
        return state, both
    return {**state, "queue": [*state["queue"], block]}, reply


def _changes(before: dict[str, str], after: dict[str, str], phrases: Phrases) -> Iterator[str]:
    for heading, body in before.items():
        if heading not in after:
            yield f"{heading} {phrases.gone}"
            continue
        old, new = (Counter(line for line in text.split("\n") if line.strip()) for text in (body, after[heading]))
        marked = [f"- {line}" for line in old - new] + [f"+ {line}" for line in new - old]
        if marked:
            yield "\n".join([heading, *marked])


def _parts(rules: str, fresh: str, changes: str, limit: int, phrases: Phrases) -> list[str]:
    room = limit - _OVERHEAD
    pieces = list(_split(rules, room))
    for text, preface in ((fresh, phrases.preface), (changes, phrases.changed)):
        pieces += (framed(piece, preface) for piece in _split(defused(text), room))
    parts: list[str] = []
    for piece in pieces:
        if parts and utf16_units(parts[-1]) + utf16_units(piece) <= room:
            parts[-1] += f"\n\n{piece}"
        else:
            parts.append(piece)
    if len(parts) < 2:
        return parts
    return [f"{phrases.part.format(number=number, count=len(parts))}\n{part}" for number, part in enumerate(parts, 1)]


def _split(text: str, room: int) -> Iterator[str]:
    """Split a text into pieces that fit the room: between lines where that wastes little, and otherwise inside one."""
    start = 0
    while start < len(text):
        end = start + room
        while (excess := utf16_units(text[start:end]) - room) > 0:
            end -= (excess + 1) // 2
        if end < len(text) and (line_end := text.rfind("\n", start + (end - start) * 4 // 5, end)) >= 0:
            end = line_end + 1
        yield text[start:end].removesuffix("\n")
        start = end
