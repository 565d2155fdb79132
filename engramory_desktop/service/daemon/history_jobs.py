"""The running app's side of history: it records and indexes each change, judges quiet stores, and prunes."""

import contextlib
import threading
import time
from collections.abc import Callable, Mapping
from functools import partial
from types import MappingProxyType
from typing import Literal, NamedTuple, cast

from engramory_desktop.db.history import RecordedStore
from engramory_desktop.db.losses import Loss
from engramory_desktop.files.probing import probed
from engramory_desktop.messages import Message, UserError
from engramory_desktop.service.daemon.memory_tuning import release_memory
from engramory_desktop.service.daemon.workers import Workers
from engramory_desktop.service.upkeep import Upkeep
from engramory_desktop.settings.schema import Settings
from engramory_desktop.store.discovery import Found
from engramory_desktop.store.listing import list_folder
from engramory_desktop.store.model import Kind, Place
from engramory_desktop.store.places import place_at
from engramory_desktop.upkeep.history.disk_changes import is_on_absent_drive, whereabouts

_GATHER_SECONDS = 0.1  # Lets a note and its pointer arrive as one change.
_RETRY_SECONDS = 5
_PRUNE_SECONDS = 30  # After a change. Without one it is every hour.
_TRUST_SECONDS = 3600  # For how long the clock must have shown a time before history ages by it.
_PATIENCE_SECONDS = 1
_RELEASE_SECONDS = 2
_TURN_SECONDS = 10
_GONE_DAYS = 7  # For how long a deleted store stays in the list.


class StoreHistory(NamedTuple):
    """How one store's history stands."""

    latest: int = 0
    unseen: int = 0
    losses: tuple[Loss, ...] = ()
    offline: bool = False


_NO_TRAIL = StoreHistory()


class HistoryStatus(NamedTuple):
    trails: Mapping[str, StoreHistory] = MappingProxyType({})  # By a store's real path.
    notices: tuple[Message, ...] = ()
    searchable: int = 0  # Counts up whenever a search could have other results.

    def of(self, place: Place) -> StoreHistory:
        return self.trails.get(place.real, _NO_TRAIL)


class HistoryJobs:
    def __init__(self, upkeep: Upkeep, on_change: Callable[[], None]) -> None:
        self.kept = HistoryStatus()
        self._upkeep, self._history = upkeep, upkeep.history
        self._on_change = on_change
        self._workers = Workers()  # Of its own, so that a first sight delays no gauge.
        self._judges = Workers(_TURN_SECONDS)  # In turn, since judging a long run holds all its versions.
        self._due: dict[str, tuple[float, Callable[[], None]]] = {}
        self._changed = threading.Condition()
        self._stopped = False
        self._problems: dict[str, Message] = {}
        self._searchable = 0
        self._offline: set[str] = set()
        self._stores: list[tuple[RecordedStore, float]] = []  # Each with the time of its newest change.
        self._clock_read = time.monotonic(), time.time()
        self._trusted_time = 0.0
        self._thread = threading.Thread(target=self._run, name="keeper", daemon=True)

    def start(self) -> None:
        self._survey()
        self._thread.start()

    def stop(self) -> None:
        with self._changed:
            self._stopped = True
            self._changed.notify()
        self._thread.join()

    def saw(self, place: Place) -> None:
        """The store may have changed."""
        self._after(_GATHER_SECONDS, f"record {place.real}", partial(self._record, place))
        self._after(_GATHER_SECONDS, f"index {place.real}", partial(self._index, place))

    def look_again(self) -> None:
        self._after(_GATHER_SECONDS / 2, "survey", self._survey)

    def with_absent(self, found: Found, settings: Settings) -> Found:
        """Adds the stores that were found by themselves and are now deleted, emptied, or on a drive that is away."""
        listed, absent = {place.real for place in found.places}, []
        stores = self._stores if settings.history_enabled and not settings.index_path else ()
        unlisted = {
            known.real: (known, changed)
            for known, changed in stores
            if known.real not in listed and known.kind not in ("folder", "pinned")
        }
        states = probed(lambda real: _absence(unlisted[real][0]), unlisted, _PATIENCE_SECONDS)
        for real, (known, changed) in unlisted.items():
            trail, state = self.kept.trails.get(real, _NO_TRAIL), states.get(real, "away")
            is_recent = bool(trail.losses) or time.time() - changed < _GONE_DAYS * 86_400
            if state == "away" or (state == "gone" and (is_recent or self._has_files(known))):
                place = place_at(known.path, cast(Kind, known.kind), settings, known.name, real)
                absent.append(place._replace(hidden=not {known.path, real}.isdisjoint(settings.hidden_stores)))
        return found._replace(places=(*found.places, *absent))

    def _has_files(self, known: RecordedStore) -> bool:
        """Then history has yet to see that it went."""
        return any(head.present for head in self._history.records.heads(known.id).values())

    def _record(self, place: Place) -> None:
        try:
            self._history.record(place)
            self._problems.pop(place.real, None)
            with self._history.explaining():
                known = self._history.records.store(place.real)
            is_offline = known is not None and whereabouts(known) == "offline"
            (self._offline.add if is_offline else self._offline.discard)(place.real)
            self._judge(place)
        except UserError as error:
            self._problems[place.real] = error.message
            self._after(_RETRY_SECONDS, f"retry {place.real}", partial(self.saw, place))
        self._after(_PRUNE_SECONDS, "prune", self._prune)
        self.look_again()

    def _index(self, place: Place) -> None:
        try:
            self._searchable += self._upkeep.search.follow(place)
        except UserError:  # The next search reports it.
            self._after(_RETRY_SECONDS, f"index again {place.real}", partial(self._index, place))
        self.look_again()

    def _judge(self, place: Place) -> None:
        with contextlib.suppress(UserError):  # The next record reports it.
            if wait := self._history.is_on and self._upkeep.losses.judge(place):
                in_turn = partial(self._judges.submit, place.real, partial(self._judge_again, place))
                self._after(wait, f"judge {place.real}", in_turn)
        self.look_again()

    def _judge_again(self, place: Place) -> None:
        self._judge(place)
        self._after(_RELEASE_SECONDS, "release", release_memory)

    def _prune(self) -> None:
        if time.monotonic() - self._clock_read[0] >= _TRUST_SECONDS:
            now = time.time()
            self._trusted_time, self._clock_read = min(self._clock_read[1], now), (time.monotonic(), now)
        with contextlib.suppress(UserError):
            self._history.prune(self._trusted_time)
        release_memory()
        self._after(_TRUST_SECONDS, "prune again", self._prune)

    def _survey(self) -> None:
        records, notices = self._history.records, dict.fromkeys(self._problems.copy().values())
        trails = self.kept.trails
        try:
            with self._history.explaining():
                stores, latest, unseen = records.stores(), records.latest(), records.unseen()
                losses = self._upkeep.losses.losses.open()
            self._stores = [(known, latest.get(known.id, (0, 0))[1]) for known in stores]
            trails = {
                known.real: StoreHistory(
                    latest.get(known.id, (0, 0))[0],
                    unseen.get(known.id, 0),
                    tuple(loss for loss in losses if loss.store == known.id),
                    known.real in self._offline,
                )
                for known in stores
            }
        except UserError as error:
            notices[error.message] = None
        if (kept := HistoryStatus(trails, tuple(notices), self._searchable)) != self.kept:
            self.kept = kept
            self._on_change()

    def _after(self, seconds: float, key: str, job: Callable[[], None]) -> None:
        with self._changed:
            if key not in self._due:
                self._due[key] = time.monotonic() + seconds, job
                self._changed.notify()

    def _run(self) -> None:
        with self._changed:
            while not self._stopped:
                now = time.monotonic()
                for key in [key for key, (moment, _) in self._due.items() if moment <= now]:
                    self._workers.submit(key, self._due.pop(key)[1])
                self._changed.wait(min((moment - now for moment, _ in self._due.values()), default=None))


def _absence(known: RecordedStore) -> Literal["gone", "away"] | None:
    state = whereabouts(known)
    if state == "deleted" or (state == "here" and not list_folder(known.real)):
        return "gone"
    return "away" if state == "offline" and is_on_absent_drive(known) else None
