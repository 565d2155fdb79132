"""Gives memory to a host through its hooks, and remembers what each conversation has been given."""

import time
from collections.abc import Callable, Collection
from functools import cache

from engramory_desktop.audience.standing import UNKNOWN
from engramory_desktop.recall import delivery
from engramory_desktop.service.agents import context
from engramory_desktop.service.agents.call_log import attempt
from engramory_desktop.service.agents.databases import AgentDatabases
from engramory_desktop.service.agents.resolving import ResolvedCall

Step = Callable[[delivery.State], tuple[delivery.State, str]]
# Takes the keys of the records given so far, and returns a new block with its keys.
Recall = Callable[[Collection[str]], tuple[str, list[str]]]


class HookDelivery:
    """Runs the steps of `recall.delivery` on each conversation's stored state."""

    def __init__(self, databases: AgentDatabases, on_error: Callable[[], None]) -> None:
        self._databases = databases
        self._on_error = on_error

    def next_part(
        self, call: ResolvedCall, recall: Recall, *, part: int, limit: int, starts: bool, is_first_prompt: bool = False
    ) -> str:
        """Return what one hook adds to the conversation.

        `starts` says that the conversation holds no memory now. `is_first_prompt` says that this hook could not run at
        the start, and is running for the first time.
        """
        session_id, offer, now = call.caller.session_id, context.offer(call), time.time()
        if call.is_paused and not offer.closed:  # What is queued waits, and Resume gives only what has changed.
            if starts and session_id:
                self.forget(session_id)
            return ""
        if starts and offer.closed and session_id and self._has_no_speaker(session_id):
            self.forget(session_id)
            return ""  # The first prompt decides, and an owner's agent should not first be told the opposite.
        recalled = cache(recall)

        def step(state: delivery.State) -> tuple[delivery.State, str]:
            state = delivery.restart(state, part, now) if starts else delivery.end_restart(state)
            state, text = delivery.take(state, offer, limit)
            return delivery.with_recall(state, text, *recalled(frozenset(state.get("recalled", ()))), limit)

        if session_id and (text := self._advance(session_id, step)) is not None:
            return text
        if not starts and not is_first_prompt:
            return ""
        state, first = delivery.take({}, offer, limit)  # With no record, each hook works out its own part.
        return "".join([first, *state["queue"]][part - 1 : part])

    def overflow_notice(self, call: ResolvedCall) -> str:
        """Tell the agent, once, that an index went over its cap. The guard cannot see a shell command do that."""
        if call.caller.session_id is None or call.is_guest:
            return ""
        over = context.overflows(call)

        def step(state: delivery.State) -> tuple[delivery.State, str]:
            told = state.get("over", [])
            news = "\n".join(text for index, text in over.items() if index not in told)
            return state if told == [*over] else {**state, "over": [*over]}, news

        return self._advance(call.caller.session_id, step) or ""

    def forget(self, session_id: str) -> None:
        """Note that the conversation no longer holds what it was given, so that the next hook gives it all again."""
        self._advance(session_id, lambda _: ({}, ""))

    def _has_no_speaker(self, session_id: str) -> bool:
        return self._databases.conversations().standing(session_id, ()) == UNKNOWN

    def _advance(self, session_id: str, step: Step) -> str | None:
        """Apply a step to the conversation's stored state. Return None if the database cannot be used."""
        return attempt(lambda: self._databases.sessions().deliver(session_id, step), self._on_error)
