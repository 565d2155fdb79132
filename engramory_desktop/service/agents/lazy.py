"""Builds a part of the service only when it is first used."""

from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")


class Lazy(Generic[T]):
    """Call it to get the value. If two threads make it at once, both get the first one.

    `functools.cached_property` will not do: before Python 3.12 all instances share one lock, so a call that waits for a
    drive would hold up every other call.
    """

    def __init__(self, make: Callable[[], T]) -> None:
        self._make = make
        self._made: list[T] = []

    def __call__(self) -> T:
        if not self._made:
            self._made.append(self._make())
        return self._made[0]
