"""Runs the app's history work: recording each change, indexing it for search, checking for losses, and pruning.

Each piece of work is a job with a key and a time at which it is due. One thread hands the due jobs to workers. A job
that is already waiting is not added again, so a burst of events causes one recording. After each job the state of all
stores is read into a `HistoryStatus`, which the window and the tray show.
"""

import contextlib
import logging
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from types import MappingProxyType
from typing import NamedTuple

from engramory_desktop.db.history_tables.reviewed import Unseen
from engramory_desktop.db.losses import Loss
from engramory_desktop.messages import Message, UserError
from engramory_desktop.service.daemon.lulls import Lulls
from engramory_desktop.service.daemon.memory_tuning import release_memory
from engramory_desktop.service.daemon.unreviewed import NOT_WORKED_OUT, RECOUNT_SECONDS, NewFacts, Unreviewed
from engramory_desktop.service.daemon.workers import Workers
from engramory_desktop.service.history.absent_stores import explained
from engramory_desktop.service.stores.review import Review
from engramory_desktop.service.upkeep import Upkeep
from engramory_desktop.settings.schema import Settings
from engramory_desktop.store.model import INSTRUCTIONS, Place, Store
from engramory_desktop.store.scan import OFFLINE
from engramory_desktop.upkeep.history.whereabouts import Whereabouts, whereabouts
from engramory_desktop.upkeep.review.facts import ChangedFact

_GATHER_SECONDS = 0.1  # Lets a note and its pointer arrive as one change.
_RETRY_SECONDS = 5
_PRUNE_SECONDS = 30  # How long after a change history is pruned. Without changes, it is pruned every hour.
_TRUST_SECONDS = 3600  # For how long the clock must have shown a time before history ages by it.
_RELEASE_SECONDS = 2
_TURN_SECONDS = 10
log = logging.getLogger(__name__)


class StoreHistory(NamedTuple):
    """The state of one store's history: its newest change, how many changes are unseen, and its open alerts."""

    latest: int = 0
    unseen: int = 0
    losses: tuple[Loss, ...] = ()
    whereabouts: Whereabouts = "here"
    new: NewFacts = NewFacts()


_NO_HISTORY = StoreHistory()


class HistoryStatus(NamedTuple):
    """The state of every store's history, as the window and the tray show it."""

    by_store: Mapping[str, StoreHistory] = MappingProxyType({})  # By a store's real path.
    notices: tuple[Message, ...] = ()
    searchable: int = 0  # Counts up whenever a search could have other results.

    def of(self, place: Place) -> StoreHistory:
        return self.by_store.get(place.real, _NO_HISTORY)

    def new_facts(self, stores: Iterable[Store]) -> list[tuple[Place, ChangedFact]]:
        """Return the facts that agents changed since the user last looked, newest first. Hidden stores have none.

        Those of a store with a backlog are at hand only while the window is open.
        """
        places = (store.place for store in stores if not store.place.hidden)
        found = [(place, fact) for place in places for fact in self.of(place).new.facts or ()]
        return sorted(found, key=lambda new: -new[1].latest.id)

    def count_new_facts(self, stores: Iterable[Store]) -> int:
        return sum(self.of(store.place).new.number for store in stores if not store.place.hidden)

    def knows_facts(self, stores: Iterable[Store]) -> bool:
        return all(self.of(store.place).new.facts is not None for store in stores if store.identity)

    def explained(self, store: Store) -> Store:
        """Return the store with the problem that says whether it is offline or deleted, which a scan cannot tell."""
        state = self.of(store.place).whereabouts
        if state == "offline":
            return store._replace(problem=OFFLINE)
        return explained(store, "deleted") if state == "deleted" else store


class HistoryJobs:
    """Schedules and runs the history work. `on_change` is called whenever its status changes."""

    def __init__(self, upkeep: Upkeep, lulls: Lulls, on_change: Callable[[], None]) -> None:
        self.status = HistoryStatus()
        self._upkeep, self._history = upkeep, upkeep.history
        self._review = Review(upkeep)
        self._unreviewed = Unreviewed(self._review)
        self._places: dict[str, Place] = {}  # By real path.
        self._lulls, self._on_change = lulls, on_change
        self._workers = Workers()  # Not the monitor's, so that recording a large new store delays no gauge.
        self._judges = Workers(_TURN_SECONDS)  # One store at a time, as judging holds many versions in memory.
        self._due: dict[str, tuple[float, Callable[[], None]]] = {}
        self._changed = threading.Condition()
        self._stopped = False
        self._problems: dict[str, Message] = {}
        self._searchable = 0
        self._whereabouts: dict[str, Whereabouts] = {}
        self._size_limit: int | None = None
        self._size_notices: tuple[Message, ...] = ()
        self._clock_read = time.monotonic(), time.time()
        self._trusted_time = 0.0
        self._thread = threading.Thread(target=self._run, name="history jobs", daemon=True)

    def start(self) -> None:
        self._survey()
        self._thread.start()

    def stop(self) -> None:
        with self._changed:
            self._stopped = True
            self._changed.notify()
        self._thread.join()

    def saw(self, place: Place) -> None:
        """Record and index this store soon, because it may have changed."""
        if place.kind != INSTRUCTIONS:  # The user writes those, so they are not reviewed.
            self._places[place.real] = place
        self._in_lull(_GATHER_SECONDS, "record", self._record, place)
        self._in_lull(_GATHER_SECONDS, "index", self._index, place)

    def look_again(self) -> None:
        """Read the status again soon."""
        self._after(_GATHER_SECONDS / 2, "survey", self._survey)

    def follow_window(self, is_open: bool) -> None:
        if is_open != self._unreviewed.is_window_open:
            self._unreviewed.is_window_open = is_open
            self.look_again()

    def follow(self, settings: Settings) -> None:
        """Check history's size again if its limit has changed."""
        if settings.history_max_megabytes != self._size_limit:
            self._size_limit = settings.history_max_megabytes
            self._after(_GATHER_SECONDS, "check size", self._check_size)

    def _record(self, place: Place) -> None:
        try:
            self._history.record(place)
            self._problems.pop(place.real, None)
            with self._history.explaining():
                known = self._history.records.store(place.real)
                self._whereabouts[place.real] = whereabouts(known, self._history.records) if known else "here"
            self._judge(place)
        except UserError as error:
            self._problems[place.real] = error.message
            self._after(_RETRY_SECONDS, f"retry {place.real}", partial(self.saw, place))
        self._after(_PRUNE_SECONDS, "prune", self._prune)
        self.look_again()

    def _index(self, place: Place) -> None:
        try:
            if self._upkeep.search.follow(place):
                self._searchable += 1
        except UserError:  # The next search reports it.
            self._in_lull(_RETRY_SECONDS, "index again", self._index, place)
        self.look_again()

    def _judge(self, place: Place) -> None:
        """Check a store for losses, and come back later if the check asks to wait."""
        with contextlib.suppress(UserError):  # The next record reports it.
            if wait := self._history.is_on and self._upkeep.losses.judge(place):
                self._judge_after(wait, place)
        self.look_again()

    def _judge_after(self, seconds: float, place: Place) -> None:
        in_turn = partial(self._judges.submit, place.real, partial(self._judge_again, place))
        self._after(seconds, f"judge {place.real}", in_turn)

    def _judge_again(self, place: Place) -> None:
        if wait := self._lulls.attempt(f"judge {place.real}", place, partial(self._judge, place)):
            self._judge_after(wait, place)
        self._after(_RELEASE_SECONDS, "release", self._release_memory)

    def _prune(self) -> None:
        """Delete old versions, and schedule the next pruning.

        Their age is measured from a clock reading that is at least an hour old, so that a clock which is briefly set
        ahead deletes nothing.
        """
        self._after(_TRUST_SECONDS, "prune again", self._prune)  # First, so that an error does not end the series.
        if time.monotonic() - self._clock_read[0] >= _TRUST_SECONDS:
            now = time.time()
            self._trusted_time, self._clock_read = min(self._clock_read[1], now), (time.monotonic(), now)
        with contextlib.suppress(UserError):
            self._history.prune(self._trusted_time)
        self._check_size()
        self._release_memory()

    def _release_memory(self) -> None:
        self._history.records.database.drop_cache()
        self._upkeep.search.index.database.drop_cache()
        release_memory()

    def _check_size(self) -> None:
        self._size_notices = self._history.size_notices()
        self.look_again()

    def _survey(self) -> None:
        """Read the status of all stores from the database, and report it if it changed."""
        records, notices = self._history.records, dict.fromkeys([*self._problems.copy().values(), *self._size_notices])
        by_store = self.status.by_store
        try:
            with self._history.explaining():
                stores, latest, unseen = records.stores(), records.latest(), records.unseen()
                losses = self._upkeep.losses.alert_records.open()
            to_review, by_store = self._review.unseen(), {}
            for known in stores:
                own_losses = tuple(loss for loss in losses if loss.store == known.id)
                by_store[known.real] = StoreHistory(
                    latest.get(known.id, (0, 0))[0],
                    unseen.get(known.id, 0),
                    own_losses,
                    self._whereabouts.get(known.real, "here"),
                    self._new_facts(known.real, to_review.get(known.id), own_losses),
                )
        except UserError as error:
            notices[error.message] = None
        if (status := HistoryStatus(by_store, tuple(notices), self._searchable)) != self.status:
            self.status = status
            self._on_change()

    def _new_facts(self, real: str, unseen: Unseen | None, losses: tuple[Loss, ...]) -> NewFacts:
        if (place := self._places.get(real)) is None:
            return NOT_WORKED_OUT if unseen else NewFacts()
        if unseen is None:
            self._unreviewed.forget(place)
            return NewFacts()
        new, is_up_to_date = self._unreviewed.of(place, unseen, losses)
        if not is_up_to_date:
            self._after(RECOUNT_SECONDS, "count again", self.look_again)
        return new

    def _in_lull(self, seconds: float, name: str, job: Callable[[Place], None], place: Place) -> None:
        """Schedule a job that reads a store. It is put off while it would be in a writer's way."""
        key = f"{name} {place.real}"

        def attempt() -> None:
            if wait := self._lulls.attempt(key, place, partial(job, place)):
                self._after(wait, key, attempt)

        self._after(seconds, key, attempt)

    def _after(self, seconds: float, key: str, job: Callable[[], None]) -> None:
        """Schedule a job, unless one with this key is already waiting."""
        with self._changed:
            if key not in self._due:
                self._due[key] = time.monotonic() + seconds, job
                self._changed.notify()

    def _run(self) -> None:
        with self._changed:
            while not self._stopped:
                now = time.monotonic()
                for key in [key for key, (moment, _) in self._due.items() if moment <= now]:
                    job = self._due.pop(key)[1]
                    try:
                        self._workers.submit(key, job)
                    except Exception:
                        log.exception("A history job could not be started")
                        self._due[key] = now + _RETRY_SECONDS, job
                self._changed.wait(min((moment - now for moment, _ in self._due.values()), default=None))
