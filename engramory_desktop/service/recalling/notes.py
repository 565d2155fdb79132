"""Gives a conversation the notes that it has not loaded and that bear on a message.

There are three steps, each dearer than the last and each imported only when it is reached: whether the stores have any
such note (`freshness`), which of them bear on the message (`finding`), and what those say (`describing`).
"""

from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING

from engramory_desktop.files.probing import probed
from engramory_desktop.recall.context import as_given
from engramory_desktop.service.agents.call_log import attempt
from engramory_desktop.service.agents.resolving import ResolvedCall
from engramory_desktop.service.recalling.freshness import Freshness
from engramory_desktop.store.model import Place

if TYPE_CHECKING:
    from engramory_desktop.service.recalling.block import RecalledNote
    from engramory_desktop.service.recalling.uses import UseLog

# A hook waits two seconds for the running app. What is not indexed in time is found by a later message.
_INDEXING_SECONDS, _FINDING_SECONDS = 0.7, 0.8
_ALONE_SECONDS = 2.5  # For each of the two steps, when no app goes on indexing afterwards. A host waits ten.


class NoteRecall:
    """`is_watched` says that this is the running app, which indexes every change by itself."""

    def __init__(
        self, data_folder: str, uses: "Callable[[], UseLog]", is_watched: bool, on_error: Callable[[], None]
    ) -> None:
        self._freshness = Freshness(data_folder, is_watched)
        self._uses = uses
        self._seconds = (_INDEXING_SECONDS, _FINDING_SECONDS) if is_watched else (_ALONE_SECONDS, _ALONE_SECONDS)
        self._on_error = on_error

    def recall(self, call: ResolvedCall, message: str, without: Collection[str] = ()) -> tuple[str, list[str]]:
        """Return the block of notes for a message, and their keys. A failure is logged, and gives no notes.

        The notes whose keys are in `without` are left out, and no others take their place. So asking again for the same
        message, as a bridge does at every step, brings nothing more.
        """
        if not (message.strip() and call.settings.recall_notes) or call.refusal(writes=False):
            return "", []
        if not (found := attempt(lambda: self._notes(call, message), self._on_error)):
            return "", []
        from engramory_desktop.service.recalling.block import fitted, render

        notes = [note for note in fitted(found, call.phrases) if note.key not in without]
        if notes:
            self._uses().add("recalled", [(note.store, note.file) for note in notes])
        return render(notes, call.phrases), [note.key for note in notes]

    def _notes(self, call: ResolvedCall, message: str) -> "list[RecalledNote]":
        indexing_seconds, finding_seconds = self._seconds
        stores = (place for place in call.stores.local().all() if place.usable and not place.own_format)
        places = {f"index {place.real}": as_given(place) for place in stores}
        has_notes = probed(lambda key: self._freshness.prepare(places[key]), places, indexing_seconds)
        if not any(has_notes.get(key, True) for key in places):
            return []
        key = f"recall {[*places]}"
        return probed(lambda _: self._find([*places.values()], message), [key], finding_seconds).get(key, [])

    def _find(self, places: Sequence[Place], message: str) -> "list[RecalledNote]":
        from engramory_desktop.service.recalling.finding import find

        if not (found := find(self._freshness.index(), places, message)):
            return []
        from engramory_desktop.service.recalling.describing import described

        return described(found)
