"""Reads from `history.db` which instruction files it follows. They are kept as stores that have no index."""

from engramory_desktop.db.database import Database, unblob


def followed_files(database: Database, deleted_since: float) -> list[tuple[str, str]]:
    """Return the folder and name of each instruction file. A deleted one counts if it went lately, or has an alert."""
    rows = database.rows(
        "SELECT path, file FROM stores JOIN heads ON store = id WHERE index_name = x''"
        " AND (present OR recorded > ? OR id IN (SELECT store FROM losses WHERE open))",
        deleted_since,
    )
    return [(unblob(path), unblob(file)) for path, file in rows]
