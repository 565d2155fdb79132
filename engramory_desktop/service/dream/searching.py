"""Dream's part in `memory_search` and `memory_read`, which reach the records that the conversation could be given."""

import os
from functools import cached_property

from engramory_desktop.db.database import UNUSABLE
from engramory_desktop.db.search import Columns, RecordHit
from engramory_desktop.dream.records import Record, normal, now_ms
from engramory_desktop.dream.searching import records_matching
from engramory_desktop.dream.storage import UNEXPIRED
from engramory_desktop.messages import UserError
from engramory_desktop.service.agents.resolving import ResolvedCall
from engramory_desktop.service.dream.intake import DreamIntake


class ConversationRecords:
    """The records of one call, whose caller has been admitted and so is no guest."""

    def __init__(self, intake: DreamIntake, call: ResolvedCall) -> None:
        self._intake, self._storage, self._call = intake, intake.storage, call

    def matching(self, query: str, limit: int) -> list[tuple[RecordHit, Columns]]:
        return [] if self._path is None else records_matching(self._storage, self._path, query, limit)

    def named(self, name: str) -> Record | None:
        """Return the newest record with this id or title."""
        if self._path is None:
            return None
        where = f"{self._storage.visible(self._path)} AND status = 'active' AND kind != 'lesson' AND {UNEXPIRED}"
        records, wanted = self._storage.select(where, now_ms()), normal(name)
        return next((record for record in records if wanted in (record["id"], normal(record["title"]))), None)

    @cached_property
    def _path(self) -> str | None:
        """Where the conversation's records are filed, or None if it is given none."""
        if not (self._call.settings.dream.inject_enabled and os.path.exists(self._storage.database.path)):
            return None
        try:
            path, is_paused = self._intake.workplace(self._call, self._intake.session(self._call.caller.session_id))
        except (UserError, *UNUSABLE):  # A fault in Dream must not cost the agent its notes.
            return None
        return None if is_paused else path
