"""The events by which the service tells the running app to act. In any other process nobody listens to them."""

from collections.abc import Callable
from typing import Generic, ParamSpec

from engramory_desktop.service.agents.calls import Decision

P = ParamSpec("P")


class Event(Generic[P]):
    """A list of listeners that are called together."""

    def __init__(self) -> None:
        self._listeners: list[Callable[P, object]] = []

    def listen(self, listener: Callable[P, object]) -> None:
        self._listeners.append(listener)

    def emit(self, *arguments: P.args, **named: P.kwargs) -> None:
        """Call every listener, on the caller's thread."""
        for listener in self._listeners:
            listener(*arguments, **named)


class Events:
    """All the events of one service."""

    def __init__(self) -> None:
        self.agent_called: Event[[str]] = Event()  # Listeners receive the agent's folder.
        self.call_recorded: Event[[]] = Event()
        self.guard_decided: Event[[Decision]] = Event()
        self.message_heard: Event[[]] = Event()
        self.memory_given: Event[[]] = Event()  # For the first time in a conversation, or to an outsider.
        self.turn_ended: Event[[str]] = Event()  # Listeners receive the session's id.
        self.projects_changed: Event[[]] = Event()
        self.dream_changed: Event[[]] = Event()
