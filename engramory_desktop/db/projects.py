"""The projects that agents have called in from."""

import os
import time

from engramory_desktop.db.database import transaction

KEPT = 200
_MIGRATIONS = [["CREATE TABLE projects (path BLOB PRIMARY KEY, seen REAL NOT NULL)"]]


class SeenProjects:
    def __init__(self, data_folder: str) -> None:
        self.path = os.path.join(data_folder, "projects.db")

    def add(self, project: str) -> None:
        with transaction(self.path, _MIGRATIONS) as db:
            db.execute("REPLACE INTO projects VALUES (?, ?)", (os.fsencode(project), time.time()))
            db.execute(
                "DELETE FROM projects WHERE path NOT IN (SELECT path FROM projects ORDER BY seen DESC LIMIT ?)", (KEPT,)
            )

    def newest_first(self) -> list[str]:
        if not os.path.exists(self.path):
            return []
        with transaction(self.path, _MIGRATIONS) as db:
            return [os.fsdecode(path) for (path,) in db.execute("SELECT path FROM projects ORDER BY seen DESC")]
