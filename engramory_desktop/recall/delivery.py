"""Giving memory through hooks, where every copy stays in the conversation and each reply has a size limit.

The memory is given whole once, and from then on as the lines that changed. What does not fit one reply is queued in
numbered parts, and each hook that a host runs takes one. The state is plain JSON, to be kept between hook calls.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from engramory_desktop.recall.context import Section, defused, framed
from engramory_desktop.recall.phrases import Phrases
from engramory_desktop.store.cap import utf16_units

State = dict[str, Any]
_OVERHEAD = 500  # Of a part's frame, preface and number.
_ROUND_SECONDS = 60
_MOST_RECALLED = 500


class Offer(NamedTuple):
    """What the conversation should have."""

    rules: str  # Ours, so it stands outside the frame.
    sections: Sequence[Section]
    phrases: Phrases
    closed: bool = False  # A guest's: not even the lines that it loses may be named.


def parts_needed(size: int, limit: int) -> int:
    """Enough for any memory of this size with lines of a usual length. More would follow with the next prompt."""
    return size // (limit - _OVERHEAD) + 2


def restart(state: State, part: int, now: float) -> State:
    """The conversation has lost what it was given. All its hooks report that, and only the first starts afresh."""
    reported = state.get("reported", [])
    if not reported or part in reported or abs(now - state["since"]) > _ROUND_SECONDS:
        return {"reported": [part], "since": now}
    return {**state, "reported": [*reported, part]}


def take(state: State, offer: Offer, limit: int) -> tuple[State, str]:
    """The next state, and the reply of one hook: at most `limit` UTF-16 units."""
    given = {section.heading: section.body for section in offer.sections}
    queue = [] if offer.closed else state.get("queue", [])
    rules = offer.rules if offer.rules != state.get("rules") else ""
    if state.get("closed") and not offer.closed:
        rules = f"{offer.phrases.reopened}\n\n{rules}".strip()
    before = state.get("given", {})
    fresh = "\n\n".join(section.text() for section in offer.sections if section.heading not in before)
    changes = "" if offer.closed else "\n\n".join(_changes(before, given, offer.phrases))
    queue = queue + _parts(rules, fresh, changes, limit, offer.phrases)
    return {**state, "rules": offer.rules, "given": given, "queue": queue[1:], "closed": offer.closed}, "".join(
        queue[:1]
    )


def with_recall(state: State, reply: str, block: str, keys: Sequence[str], limit: int) -> tuple[State, str]:
    """Dream's block goes with the reply, or after it where both do not fit."""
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
    """Between lines where that wastes little, and inside a very long one."""
    start = 0
    while start < len(text):
        end = start + room
        while (excess := utf16_units(text[start:end]) - room) > 0:
            end -= (excess + 1) // 2
        if end < len(text) and (line_end := text.rfind("\n", start + (end - start) * 4 // 5, end)) >= 0:
            end = line_end + 1
        yield text[start:end].removesuffix("\n")
        start = end
