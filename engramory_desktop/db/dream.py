"""Defines `dream.db`, which holds Dream's records and plans, and the messages that wait to be observed.

docs/formats.md describes the format.
"""

import os

from engramory_desktop.db.database import BusyDatabase
from engramory_desktop.db.search import TOKENIZER

_FORMAT_1 = (
    "CREATE TABLE records (n INTEGER PRIMARY KEY, project BLOB NOT NULL, kind TEXT NOT NULL, status TEXT NOT NULL,"
    " updated INTEGER NOT NULL, expires INTEGER, tokens INTEGER NOT NULL, id TEXT NOT NULL UNIQUE, identity TEXT)",
    "CREATE INDEX records_by_project ON records (project, updated)",
    "CREATE INDEX records_by_identity ON records (identity) WHERE identity NOTNULL",
    "CREATE TABLE texts (n INTEGER PRIMARY KEY, folded TEXT NOT NULL, json TEXT NOT NULL)",
    f"CREATE VIRTUAL TABLE words USING fts5 (text, tokenize = '{TOKENIZER}')",
    "CREATE VIRTUAL TABLE vocabulary USING fts5vocab (words, row)",
    "CREATE TABLE tombstones (id TEXT PRIMARY KEY, deleted INTEGER NOT NULL, revision INTEGER NOT NULL) WITHOUT ROWID",
    "CREATE TABLE projects (project BLOB PRIMARY KEY, changes INTEGER NOT NULL DEFAULT 0,"
    " attempted INTEGER, changes_then INTEGER NOT NULL DEFAULT 0) WITHOUT ROWID",
    "CREATE TABLE plans (n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, status TEXT NOT NULL, running_until INTEGER,"
    " json TEXT NOT NULL)",
    "CREATE TABLE messages (session BLOB NOT NULL, seq INTEGER NOT NULL, text TEXT NOT NULL, time INTEGER NOT NULL,"
    " ripe INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (session, seq))",
    "CREATE TABLE cursors (session BLOB PRIMARY KEY, seq INTEGER NOT NULL, updated INTEGER NOT NULL) WITHOUT ROWID",
    "CREATE TABLE runs (n INTEGER PRIMARY KEY, time INTEGER NOT NULL, purpose TEXT NOT NULL, project BLOB NOT NULL,"
    " outcome TEXT NOT NULL, detail TEXT NOT NULL)",
    "CREATE TABLE state (name TEXT PRIMARY KEY, json TEXT NOT NULL) WITHOUT ROWID",
)
_ADDED_TABLES = {
    "owners": (
        "CREATE TABLE owners (path BLOB PRIMARY KEY, project TEXT NOT NULL) WITHOUT ROWID",
        "CREATE INDEX owners_by_project ON owners (project)",
    ),
    "unedited": ("CREATE TABLE unedited (id TEXT PRIMARY KEY, revision INTEGER NOT NULL) WITHOUT ROWID",),
    # Earlier releases index text outside ASCII by other terms. The trigger also notes what such a release writes later.
    "stale_words": (
        "CREATE TABLE stale_words (n INTEGER PRIMARY KEY)",
        r"INSERT INTO stale_words SELECT n FROM texts WHERE instr(json, '\u')",
        r"CREATE TRIGGER IF NOT EXISTS text_written AFTER INSERT ON texts WHEN instr(new.json, '\u')"
        " BEGIN REPLACE INTO stale_words VALUES (new.n); END",
    ),
    "message_sources": (
        "CREATE TABLE message_sources (session BLOB NOT NULL, seq INTEGER NOT NULL, time INTEGER NOT NULL,"
        " speaker TEXT NOT NULL, character BLOB NOT NULL, ended INTEGER NOT NULL, PRIMARY KEY (session, seq))",
    ),
}


def dream_database(data_folder: str) -> BusyDatabase:
    # Unlike history and search, this cannot be rebuilt from the markdown files.
    return BusyDatabase(os.path.join(data_folder, "dream.db"), [_FORMAT_1], _ADDED_TABLES, is_only_copy=True)
