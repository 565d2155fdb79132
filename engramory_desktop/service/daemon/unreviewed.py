"""Keeps track of the facts that the user has not reviewed yet, for the tray's count and the Review page.

Someone who never opens Review collects changes for as long as history keeps them. So while the window is closed, a
store with such a *backlog* is only counted, and not after every change. Memory then stays level.
"""

import math
import time
from collections.abc import Sequence
from typing import NamedTuple

from engramory_desktop.db.history_tables.reviewed import Unseen
from engramory_desktop.db.losses import Loss
from engramory_desktop.service.stores.review import Review, apart_from_losses
from engramory_desktop.store.model import Place
from engramory_desktop.upkeep.review.facts import ChangedFact

BACKLOG = 100  # A store has a backlog above this many unseen versions of its files.
RECOUNT_SECONDS = 20


class NewFacts(NamedTuple):
    """How many facts of one store are new to the user, and the facts themselves if they are at hand."""

    number: int = 0
    facts: tuple[ChangedFact, ...] | None = ()


NOT_WORKED_OUT = NewFacts(0, None)


class _Known(NamedTuple):
    new: NewFacts
    basis: tuple[Unseen, Sequence[Loss]] | None  # What it was worked out from.
    since: float


_NOTHING_KNOWN = _Known(NOT_WORKED_OUT, None, -math.inf)


class Unreviewed:
    """Works out each store's new facts, and again only when its history or its alerts have changed."""

    def __init__(self, review: Review) -> None:
        self.is_window_open = False
        self._review = review
        self._known: dict[str, _Known] = {}  # By a store's real path.

    def of(self, place: Place, unseen: Unseen, losses: Sequence[Loss]) -> tuple[NewFacts, bool]:
        """Return a store's new facts, and whether they are up to date. If not, ask again in `RECOUNT_SECONDS`."""
        known, basis, now = self._known.get(place.real, _NOTHING_KNOWN), (unseen, losses), time.monotonic()
        only_count = unseen.versions > BACKLOG and not self.is_window_open
        if only_count:
            is_due = known.basis != basis and now - known.since >= RECOUNT_SECONDS
        else:
            is_due = known.basis != basis or known.new.facts is None
        if is_due:
            facts = apart_from_losses(self._review.news(place).facts, losses)
            known = _Known(NewFacts(len(facts), facts), basis, now)
        if only_count:
            known = known._replace(new=known.new._replace(facts=None))
            self._review.release(place)
        self._known[place.real] = known
        return known.new, known.basis == basis

    def forget(self, place: Place) -> None:
        """Let go of a store that has nothing new."""
        self._known.pop(place.real, None)
        self._review.release(place)
