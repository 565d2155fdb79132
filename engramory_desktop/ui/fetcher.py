"""Loading a widget's data in the background, so that the window never waits for the disk."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtCore import QObject
from shiboken6 import isValid

from engramory_desktop.messages import UserError
from engramory_desktop.ui.actions import Actions

T = TypeVar("T")


class Fetcher(Generic[T]):
    """Runs one job at a time, and passes its result or error to `show` on Qt's thread.

    If several jobs arrive while one is running, only the latest of them is run next. Results are dropped once the
    owning widget has been deleted.
    """

    def __init__(self, owner: QObject, actions: Actions, show: Callable[[T | UserError], None]) -> None:
        self._owner, self._actions, self._show = owner, actions, show
        self._waiting: Callable[[], T] | None = None
        self.is_busy = False

    def fetch(self, job: Callable[[], T]) -> None:
        if self.is_busy:
            self._waiting = job
        else:
            self.is_busy = True
            self._actions.attempt(job, self._deliver)

    def _deliver(self, result: T | UserError) -> None:
        waiting, self._waiting, self.is_busy = self._waiting, None, False
        if isValid(self._owner):
            self._show(result)
            if waiting:
                self.fetch(waiting)
