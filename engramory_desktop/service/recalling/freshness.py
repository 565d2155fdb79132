"""Makes sure that the search index knows a store's notes before recall asks it.

With the app closed nothing else keeps that index current. But indexing needs parsers that are slow to import, so they
are loaded only if the store has a note to recall and some file has changed.
"""

import os
import time
from typing import TYPE_CHECKING

from engramory_desktop.service.agents.lazy import Lazy
from engramory_desktop.service.recalling.unloaded import facts_past_cut, is_plainly_linked, loaded_text, may_be_recalled
from engramory_desktop.store.listing import list_place, settled_stamp, settled_stamps
from engramory_desktop.store.model import Place

if TYPE_CHECKING:
    from engramory_desktop.db.search import SearchIndex
    from engramory_desktop.service.search import Search

_LARGE = 300  # Files. A smaller store is listed for every message.


class Freshness:
    """With `is_watched`, the running app indexes each change. A large store is then listed only if a folder changed."""

    def __init__(self, data_folder: str, is_watched: bool) -> None:
        def index() -> "SearchIndex":
            from engramory_desktop.db.search import SearchIndex

            return SearchIndex(data_folder)

        def search() -> "Search":
            from engramory_desktop.service.search import Search

            return Search(data_folder)

        self.index = Lazy(index)  # It has a connection of its own, so a message never waits for indexing to pause.
        self._search = Lazy(search)
        self._is_watched = is_watched
        self._large: dict[str, tuple[tuple[str, ...], list[str | None]]] = {}  # Each one's folders and their stamps.

    def prepare(self, place: Place) -> bool:
        """Say whether a store may have notes that are not loaded, and if so index what has changed in it."""
        if (seen := self._large.get(place.real)) and settled_stamps(seen[0]) == seen[1] and self._is_indexed(place):
            return True
        try:
            listing = list_place(place)
        except OSError:
            return False
        notes, text = [file for file in listing.files if may_be_recalled(place, file)], loaded_text(place)
        has_facts = bool(facts_past_cut(place))
        if not has_facts and all(is_plainly_linked(file, text) for file in notes):
            return False
        stamps_now = {file: settled_stamp(listing.files[file], time.time()) for file in notes}
        if (has_facts and self._has_index_changed(place)) or self._has_changed(place, stamps_now):
            self._search().follow(place)
        if self._is_watched and len(notes) > _LARGE and all(stamps := settled_stamps(listing.folders)):
            self._large[place.real] = listing.folders, stamps
        return True

    def _is_indexed(self, place: Place) -> bool:
        """The search index may have been deleted since the store was last listed."""
        from engramory_desktop.db.database import blob

        return bool(self.index().database.rows("SELECT 1 FROM notes WHERE store = ? LIMIT 1", blob(place.real)))

    def _has_index_changed(self, place: Place) -> bool:
        from engramory_desktop.db.search import index_line

        try:
            stamp = settled_stamp(os.stat(place.index_path), time.time())
        except OSError:
            return False
        return self._has_changed(place, {index_line(place.index_name, 0): stamp})

    def _has_changed(self, place: Place, stamps: dict[str, str]) -> bool:
        """A note that is gone needs no indexing, because each note is read before it is given."""
        known = self.index().stamps(place.real)
        return not all(stamp and known.get(file, "").startswith(stamp) for file, stamp in stamps.items())
