"""Keeps `sync/forgotten.db`: the tombstones of the notes that were forgotten for good, here or on another machine.

Unlike the rest of sync's state, it outlasts switching sync off and changing the repository.
"""

import hashlib
import os
import secrets
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from engramory_desktop.db.sync import SyncState
from engramory_desktop.messages import say

WHAT_GIT_KEEPS = say(
    "Sync takes the note off your other machines too. Git's history still has its text, in the repository and in the "
    "app's clone on each machine. To erase that, start the history afresh: in Settings under Sync, or with "
    "`engramory sync afresh`."
)
_STONES, _QUESTIONS = "tombstone/", "question/"


class Tombstone(NamedTuple):
    """Recognises a forgotten note without holding its name or its text: it has only hashes, salted with its id."""

    id: str
    names: Sequence[str]
    contents: Sequence[str]
    machine: str = ""  # The one that forgot the note. It may be empty for this one.
    stores: Sequence[str] = ()  # The real paths of the stores here that the note has been taken out of.

    def has_name(self, file: str) -> bool:
        return _salted(self.id, file) in self.names

    def has_content(self, blob_id: str) -> bool:
        return _salted(self.id, blob_id) in self.contents


class Erasure(NamedTuple):
    """A note that another machine forgot, and that history here still has, up to the change `until`."""

    real: str
    path: str
    kind: str
    file: str
    machine: str
    until: int


def new_tombstone(real: str, files: Iterable[str], blob_ids: Iterable[str]) -> Tombstone:
    key = secrets.token_hex(8)
    names, contents = (sorted({_salted(key, text) for text in texts}) for texts in (files, blob_ids))
    return Tombstone(key, names, contents, stores=[real])


class ForgottenNotes:
    def __init__(self, data_folder: str) -> None:
        self._values = SyncState(data_folder, "forgotten.db")
        self._has_synced = SyncState(data_folder).database.path

    def is_needed(self) -> bool:
        """Say whether this machine syncs or ever has, so that another could bring a forgotten note back."""
        return os.path.exists(self._has_synced)

    def tombstones(self) -> dict[str, Tombstone]:
        return {key: Tombstone(*one) for key, one in self._values.starting_with(_STONES).items()}

    def save(self, tombstone: Tombstone, erasures: Iterable[Erasure] = ()) -> None:
        self._values.put({_STONES + tombstone.id: tombstone, **{_key(one): one for one in erasures}})

    def erasures(self) -> list[Erasure]:
        return [Erasure(*one) for one in self._values.starting_with(_QUESTIONS).values()]

    def drop(self, erasure: Erasure) -> None:
        self._values.put({_key(erasure): None})
        self._values.database.scrub()


def _key(erasure: Erasure) -> str:
    return f"{_QUESTIONS}{erasure.real}\0{erasure.file}"


def _salted(salt: str, text: str) -> str:
    folded = unicodedata.normalize("NFC", text).casefold()
    return hashlib.sha256(f"{salt}/{folded}".encode(errors="replace")).hexdigest()[:24]
