"""Works out what agents changed in the stores since the user last looked."""

import time

from engramory_desktop.db.history import Change
from engramory_desktop.service.upkeep import Upkeep
from engramory_desktop.store.model import Place


class Review:
    """Lists agents' changes."""

    def __init__(self, upkeep: Upkeep) -> None:
        self._upkeep, self._history = upkeep, upkeep.history

    def changes(self, place: Place, days: int | None = None) -> list[Change]:
        """Return agents' changes to a store that are new to the user, or all of the last `days`. Newest first."""
        changes = [change for change in self._history.changes(place) if change.cause is None or change.host]
        if days is None:
            seen = self._history.last_seen(place)
            return [change for change in changes if change.id > seen]
        return [change for change in changes if change.time >= time.time() - days * 86_400]
