"""Follows Dream's settings, and makes the calls to models that they allow.

The socket treats the settings like a record: they have a revision, and a change names the revision that it is based
on. The settings file has no such number, so `dream.db` keeps the last values seen, their revision, and a count of how
often a switch was turned off. A job that sees that count rise knows that it is cancelled.
"""

from collections.abc import Callable, Mapping
from datetime import date
from typing import Any

from engramory_desktop.dream.ledger import at_revision
from engramory_desktop.dream.model import asking, keys
from engramory_desktop.dream.model.asking import Question
from engramory_desktop.dream.model.replies import listed_in
from engramory_desktop.dream.outcomes import ModelError
from engramory_desktop.dream.records import FLAG
from engramory_desktop.dream.storage import RecordStorage, set_state
from engramory_desktop.messages import Refusal
from engramory_desktop.settings.dream import DreamSettings, Provider, Route
from engramory_desktop.settings.file import SettingsFile

Model = tuple[Provider, Route]
_SWITCHES = ("injectEnabled", "dreamIdleEnabled")
_FIRST = {"revision": 1, "stops": 0, "values": DreamSettings().spelt()}


class Controls:
    def __init__(self, storage: RecordStorage, file: SettingsFile, environ: Mapping[str, str]) -> None:
        self._storage, self._file, self._environ = storage, file, environ

    @property
    def settings(self) -> DreamSettings:
        return self._file.current().dream

    def spelt(self) -> dict[str, Any]:
        """Return the settings as the socket spells them, with their revision."""
        state = self._followed()
        return {**state["values"], "revision": state["revision"]}

    def switch(self, wanted: Mapping[str, object], revision: int) -> dict[str, Any]:
        """Change the two switches for a caller on the socket.

        Nothing else can be changed, so that the socket is never a way to send the user's words to another model.
        """
        with self._storage.writing() as db:
            before = self._storage.state("settings") or _FIRST
            state = _next(before, self.settings.spelt())
            at_revision(state, revision)
            now = {**state["values"], "revision": state["revision"]}
            for key, value in wanted.items():
                if key in _SWITCHES:
                    FLAG(value, key)
                elif key not in now or now[key] != value:
                    raise Refusal("INVALID", f"Only {' and '.join(_SWITCHES)} can be changed here.")
            self._file.update({f"dream.{key}": wanted[key] for key in _SWITCHES if key in wanted})
            set_state(db, "settings", _next(state, self.settings.spelt()) | {"revision": revision + 1})
        return self.spelt()

    def watch(self) -> Callable[[], bool]:
        """Return a function that says whether a switch has been turned off since now, or the app is closing."""
        stops = self._followed()["stops"]
        return lambda: (
            self._storage.is_closed
            or _next(self._storage.state("settings") or _FIRST, self.settings.spelt())["stops"] != stops
        )

    def follow(self) -> None:
        """Take note of any change to the settings file."""
        self._followed()

    def calls_today(self) -> int:
        day, count = self._storage.state("calls") or ("", 0)
        return int(count) if day == date.today().isoformat() else 0

    def is_paused(self) -> bool:
        """Say whether today's limit of calls is reached."""
        return self.calls_today() >= self.settings.max_calls_per_day

    def ask(self, model: Model, question: Question, is_cancelled: Callable[[], bool]) -> str:
        """Return a model's answer, or raise `ModelError`. A call counts towards the day's limit however it ends."""
        with self._storage.writing() as db:
            if self.is_paused():
                raise ModelError("limit", str(self.settings.max_calls_per_day))
            set_state(db, "calls", [date.today().isoformat(), self.calls_today() + 1])
        return asking.ask(*model, keys.key_of(model[0], self._environ), question, is_cancelled)

    def test(self, model: Model, key: str | None = None) -> None:
        """Ask a fixed question, and raise `ModelError` if that fails. `key` is a key that is not saved yet."""
        question = Question('Reply with this JSON alone: {"items":[]}', "Reply now.", 1_024)
        if (
            listed_in(asking.ask(*model, key or keys.key_of(model[0], self._environ), question, lambda: False), "items")
            is None
        ):
            raise ModelError("malformed")

    def list_models(self, provider: Provider, key: str | None) -> list[str]:
        """Ask a provider for the names of its models. `key` is a key that is not saved yet."""
        return asking.list_models(provider, key or keys.key_of(provider, self._environ))

    def _followed(self) -> dict[str, Any]:
        """Return the stored state. If the settings file has changed, even by hand, count a new revision first."""
        state: dict[str, Any] = self._storage.state("settings") or _FIRST
        if state["values"] != self.settings.spelt():
            with self._storage.writing() as db:
                set_state(
                    db, "settings", state := _next(self._storage.state("settings") or _FIRST, self.settings.spelt())
                )
        return state


def _next(state: dict[str, Any], values: dict[str, object]) -> dict[str, Any]:
    stopped = any(state["values"][key] and not values[key] for key in _SWITCHES)
    return {
        "revision": state["revision"] if values == state["values"] else state["revision"] + 1,
        "stops": state["stops"] + 1 if stopped else state["stops"],
        "values": values,
    }
