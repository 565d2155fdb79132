"""Decides when to notify the user: once for each cause, and never in a stream."""

import os
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from engramory_desktop.db.leaks import Leak
from engramory_desktop.db.losses import Loss
from engramory_desktop.files.paths import shorten
from engramory_desktop.messages import Message, say
from engramory_desktop.service.audiences import describe_leak
from engramory_desktop.service.daemon.history_jobs import HistoryStatus
from engramory_desktop.service.history.losses import describe
from engramory_desktop.store.cuts import describe_cuts
from engramory_desktop.store.model import INSTRUCTIONS, Store

_MOST_AT_ONCE = 3
STUCK_SECONDS = 120
QUIET_SECONDS = 600  # An index that hovers around its cap is announced once in this time.


class Alert(NamedTuple):
    """A desktop notification, with the path of the store that it is about."""

    # Notification services read markup in a body but not in a title, so only the title may hold a name.
    title: Message
    body: Message
    store: str | None


def leak_alert(leak: Leak) -> Alert:
    return Alert(describe_leak(leak), say("Switch to Social is in the window and the tray's menu."), None)


class Alerts:
    """Turns the state of the stores into alerts, and remembers which ones were already shown."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._before: dict[str, Store] = {}
        self._lost: set[Loss] = set()
        self._announced: dict[str, float] = {}
        self._denied: dict[str, float | None] = {}  # When each index first denied a write, or None once announced.

    def denied(self, index: str) -> None:
        """Note that the guard denied a write to this index."""
        self._denied.setdefault(index, self._clock())

    def passed(self, index: str) -> None:
        """Note that a write to this index passed, so that its agent is no longer stuck."""
        self._denied.pop(index, None)

    def due(self, stores: Sequence[Store], history: HistoryStatus, instructions: Sequence[Store] = ()) -> list[Alert]:
        """Return the alerts to show now. Each is returned only once."""
        return self._crossings(stores) + self._stuck_writes(stores) + self._losses([*stores, *instructions], history)

    def _losses(self, stores: Sequence[Store], history: HistoryStatus) -> list[Alert]:
        shown = (store.place for store in stores if not store.place.hidden)
        new = [(place, loss) for place in shown for loss in history.of(place).losses if loss not in self._lost]
        self._lost.update(loss for _, loss in new[:_MOST_AT_ONCE])  # The rest are announced at the next call.
        return [
            Alert(
                say("{name} seem to have lost text", name=place.label)
                if place.kind == INSTRUCTIONS
                else say("{name} seems to have lost memory", name=place.label),
                say("{what} Undo is in the window and the tray's menu.", what=describe(loss, place)),
                place.real if place.kind == INSTRUCTIONS else place.path,
            )
            for place, loss in new[:_MOST_AT_ONCE]
        ]

    def _crossings(self, stores: Sequence[Store]) -> list[Alert]:
        """Return one alert for all the indexes that have just gone over their cap."""
        now, crossed = self._clock(), []
        for store in stores:
            place, before = store.place, self._before.get(store.place.path)
            if store.state != "missing" or before is None:  # A briefly missing index has not come back under its cap.
                self._before[place.path] = store
            was_within = before is not None and before.state != "over" and before.place.cap == place.cap
            is_quiet = now - self._announced.get(place.path, now - QUIET_SECONDS) >= QUIET_SECONDS
            if was_within and store.state == "over" and is_quiet and not place.hidden:
                self._announced[place.path] = now
                crossed.append(store)
        if not crossed:
            return []
        first = crossed[0]
        if len(crossed) > 1:
            title = say("{count} indexes went over their cap", count=len(crossed))
            return [
                Alert(
                    title,
                    say("Agents do not load what lies past the cap. Connected ones can still recall its notes."),
                    first.place.path,
                )
            ]
        body = say(
            "Agents do not load its index from line {line} on. Connected ones can still recall its notes.",
            line=first.gauge.cut_line,
        )
        body = next(iter(describe_cuts(first)), body)
        return [Alert(say("{name} is over its cap", name=first.place.label), body, first.place.path)]

    def _stuck_writes(self, stores: Sequence[Store]) -> list[Alert]:
        """Return an alert if a write was denied a while ago and none has passed since."""
        alerts = []
        for index, since in self._denied.copy().items():
            if since is not None and self._clock() - since >= STUCK_SECONDS and index in self._denied:
                self._denied[index] = None
                place = next((store.place for store in stores if store.place.real == os.path.dirname(index)), None)
                title = say("An agent could not save to {name}", name=place.label if place else shorten(index))
                body = say("The index is full, and no write has passed since. Open the store to make room.")
                alerts.append(Alert(title, body, place.path if place else None))
        return alerts[:1]
