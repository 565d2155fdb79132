"""Lets Dream's records and their tombstones travel, as one file each.

For each record the state holds the file that both sides last agreed on. What arrives is merged into `dream.db` first,
and whatever differs afterwards is sent. Only a tombstone removes a record, so a lost database or a file that was
deleted by hand is filled in again from the other side.
"""

import re
import sqlite3
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from engramory_desktop.dream.ledger import supersede, was_edited
from engramory_desktop.dream.records import Record, now_ms, project_of, scope_for
from engramory_desktop.dream.storage import RecordStorage, ensure_room, erase, put
from engramory_desktop.files.reading import MIB
from engramory_desktop.messages import Message, UserError, say
from engramory_desktop.service.dream.projects import DreamProjects
from engramory_desktop.service.sync.rounds import AGREED, Pair, Round
from engramory_desktop.service.sync.travellers.record_folders import RecordFolders
from engramory_desktop.sync import record_files
from engramory_desktop.sync.layout import RECORDS, blob_id
from engramory_desktop.sync.names import secret_in
from engramory_desktop.sync.record_files import EDITED, file_of
from engramory_desktop.sync.reports import Notice

_AGREED = f"{AGREED}record/"
_REMOVED = "removed"
_FILE = re.compile(r"(?P<folder>.+)/(?P<id>[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})\.md")
_AT_ONCE = 200  # Records in one transaction, during which agents' calls wait.
_MOST_NOTICES = 20


class _File(NamedTuple):
    """Where a record lies below `records/`, and the id of that file's content."""

    folder: str
    blob: str


class TravellingRecords:
    def __init__(self, storage: RecordStorage, projects: DreamProjects) -> None:
        self._storage, self._projects = storage, projects
        self._quiet: object = None  # While nothing in this value changes, there is nothing to do.
        self._notices: list[Notice] = []

    def pairs(self, round_: Round) -> list[Pair]:
        return []

    def exchange(self, round_: Round) -> None:
        try:
            if (mark := self._mark(round_)) != self._quiet:
                self._projects.adopt_all()
                exchange = _Exchange(round_, self._storage)
                exchange.run()
                self._quiet, self._notices = None if exchange.has_sent else mark, exchange.notices[:_MOST_NOTICES]
            round_.notices += self._notices
        except UserError as error:
            message = say("Dream's records could not be synced. {why}", why=error.message)
            round_.notices.append(Notice("failed", message))

    def _mark(self, round_: Round) -> object:
        writes = self._storage.value("PRAGMA data_version"), self._storage.value("SELECT total_changes()")
        return writes, round_.tree.folder_ids.get(RECORDS), RecordFolders(round_, self._storage).mark()


class _Exchange:
    def __init__(self, round_: Round, storage: RecordStorage) -> None:
        self._round, self._storage, self._folders = round_, storage, RecordFolders(round_, storage)
        self._agreed = {key: _File(*one) for key, one in round_.machine.state.starting_with(_AGREED).items()}
        self._theirs: dict[str, _File] = {}
        self._their_tombstones: set[str] = set()
        self._frozen: set[str] = set()
        self.notices: list[Notice] = []
        self.has_sent = False

    def run(self) -> None:
        self._list_theirs()
        removed = self._exchange_tombstones()
        new = [
            key
            for key, file in self._theirs.items()
            if key not in removed and key not in self._frozen and self._folders.takes(file.folder)
        ]
        here = {key for (key,) in self._storage.rows("SELECT id FROM records")}
        new = [key for key in new if key not in here or self._theirs[key] != self._agreed.get(key)]
        for start in range(0, len(new), _AT_ONCE):
            self._take_in(new[start : start + _AT_ONCE])
        for record in self._records("1").values():
            self._send(record)

    def _list_theirs(self) -> None:
        for path, entry in self._round.tree.below(RECORDS).items():
            named = _FILE.fullmatch(path)
            if named and named["folder"] == _REMOVED:
                self._their_tombstones.add(named["id"])
            elif named and entry.is_regular and entry.size <= MIB:
                self._theirs.setdefault(named["id"], _File(named["folder"], entry.id))
            else:
                self._frozen.update([named["id"]] if named else [])
                self._refuse(path, say("It is not a record's file."))

    def _exchange_tombstones(self) -> set[str]:
        """Erase each removed record on both sides, and return the ids of all of them."""
        ours = {key for (key,) in self._storage.rows("SELECT id FROM tombstones")}
        if arriving := self._their_tombstones - ours:
            erased = 0
            with self._storage.writing() as db:
                for key in arriving:
                    for record in self._storage.select("id = ?", key):
                        erase(db, record)
                        erased += 1
                    db.execute("INSERT OR IGNORE INTO tombstones VALUES (?, ?, 1)", (key, now_ms()))
            if erased:
                self._storage.purge()
            self._round.received += erased
        for key in ours - self._their_tombstones:
            self._write(key, _REMOVED, record_files.tombstone_file(key))
        removed = ours | arriving
        for key in removed & self._theirs.keys():
            self._write(key, self._theirs[key].folder, None)
        if spent := removed & self._agreed.keys():
            self._round.machine.state.put({_AGREED + key: None for key in spent})
        return removed

    def _take_in(self, keys: list[str]) -> None:
        files = (side[key] for side in (self._agreed, self._theirs) for key in keys if key in side)
        contents = self._round.clone.contents(file.blob for file in files)
        with self._storage.writing() as db:
            for key in keys:
                try:
                    self._merge(db, key, contents)
                except UserError as error:
                    self._frozen.add(key)
                    self._refuse(f"{self._theirs[key].folder}/{key}.md", error.message)
        agreed = {key: self._theirs[key] for key in keys if key not in self._frozen}
        self._round.machine.state.put({_AGREED + key: file for key, file in agreed.items()})
        self._agreed |= agreed

    def _merge(self, db: sqlite3.Connection, key: str, contents: Mapping[str, bytes]) -> None:
        file, agreed = self._theirs[key], self._agreed.get(key)
        theirs = record_files.record_in(contents[file.blob], key)
        if (ours := self._records("id = ?", key).get(key)) is None:
            if not self._storage.value("SELECT 1 FROM tombstones WHERE id = ?", key):
                self._store(db, [theirs], self._folders.path_of(db, file.folder))
            return
        path = project_of(ours)
        if (folder := self._folders.folder_of(path, file.folder)) is None:
            self._frozen.add(key)
            return
        # A record only ever moves to every project, or to a project that was not known before.
        if folder != file.folder and path and (agreed is None or agreed.folder == folder):
            path = self._folders.path_of(db, file.folder)
        ours, is_moved = _without_scope(ours), path != project_of(ours)
        base = record_files.record_in(contents[agreed.blob], key) if agreed and agreed.blob in contents else {}
        if theirs in (ours, base):
            merged = [ours] if is_moved else []
        elif ours != base:
            merged = record_files.merge_records(base, ours, theirs)
        elif theirs["revision"] > ours["revision"]:
            merged = [theirs]
        else:  # Someone edited the file in the repository.
            merged = [theirs | {"revision": ours["revision"] + 1, EDITED: True}]
        self._store(db, merged, path)

    def _store(self, db: sqlite3.Connection, records: Iterable[Record], path: str) -> None:
        for at, record in enumerate(records):
            is_known = self._storage.value("SELECT 1 FROM records WHERE id = ?", record["id"])
            if at and (is_known or self._storage.value("SELECT 1 FROM tombstones WHERE id = ?", record["id"])):
                continue  # This second text has been kept before.
            if not is_known:
                ensure_room(db, 1)
            stored = put(db, {name: value for name, value in record.items() if name != EDITED} | _scope(path))
            unedited = 0 if record.get(EDITED) else record["revision"]
            db.execute("REPLACE INTO unedited VALUES (?, ?)", (record["id"], unedited))
            self._settle_rivals(db, stored)
            self._round.received += 1

    def _settle_rivals(self, db: sqlite3.Connection, record: Record) -> None:
        """Of what two machines observed about the same thing, leave only the newest active, as one machine would."""
        if record["status"] == "active" and "context" in record:
            alike = self._storage.active_like(project_of(record), record)
            observed = [one for one in alike if one["source"] == "memory" and not was_edited(db, one)]
            supersede(db, sorted(observed, key=lambda one: (one["context"]["observedAt"], one["id"]))[:-1])

    def _send(self, record: Record) -> None:
        key, theirs = record["id"], self._theirs.get(record["id"])
        folder = self._folders.folder_of(project_of(record), theirs and theirs.folder)
        if folder is None or key in self._frozen or (theirs and not self._folders.takes(theirs.folder)):
            return
        if (ours := _File(folder, blob_id(data := file_of(record)))) == theirs:
            return
        if secret := secret_in("\n".join(record_files.texts_in(_without_scope(record))).encode()):
            message = say(
                "Dream's record {id} is held back, because it seems to hold a secret ({kind}). Edit or remove it.",
                id=key[:8],
                kind=secret.kind,
            )
            self.notices.append(Notice("secret", message))
            return
        if theirs:
            self._write(key, theirs.folder, None)
        self._write(key, folder, data)
        self._folders.introduce(folder)
        self._round.once_pushed[_AGREED + key] = ours

    def _records(self, where: str, *values: object) -> dict[str, Record]:
        """Return records by id. Those that the user has edited say so."""
        if not (records := self._storage.select(where, *values)):
            return {}
        with self._storage.database.reading() as db:
            return {one["id"]: one | {EDITED: True} if db and was_edited(db, one) else one for one in records}

    def _write(self, key: str, folder: str, data: bytes | None) -> None:
        self._round.outgoing[f"{RECORDS}/{folder}/{key}.md"] = data
        self._round.sent += data is not None
        self.has_sent = True

    def _refuse(self, path: str, why: Message) -> None:
        message = say("{folder} in the repository is not synced. {why}", folder=f"{RECORDS}/{path}", why=why)
        self.notices.append(Notice("refused", message))


def _scope(path: str) -> Record:
    return {"scope": scope_for(path)}


def _without_scope(record: Record) -> Record:
    return {name: value for name, value in record.items() if name != "scope"}
