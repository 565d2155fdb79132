"""The format of the sync repository: where each store lies in it, and what describes a project.

docs/formats.md describes it. Nothing in it is a path of a machine.
"""

import hashlib
import json
import re
from collections.abc import Mapping

from engramory_desktop.db.projects import Identity, Project

FORMAT = 1
FORMAT_FILE = "engramory-sync.json"
GLOBAL, CHARACTERS, PROJECTS = "global", "characters", "projects"
RECORDS, FORGOTTEN = "records", "forgotten"
PROJECT_CARD = "project.json"
STORE_MARK = ".store"  # Git has no empty folders, so this tells a store with no files from one that is not there.
INDEX = "MEMORY.md"  # An index has this name in the repository, whatever it is called on a machine.
README = b"""# Memory

Engramory Desktop keeps your agents' memory here. **Keep this repository private.**

- `global/` is what holds everywhere.
- `projects/` has a folder for each project, and in it one for each of its stores.
- `characters/` has a folder for each character.
- `records/` has a file for each of Dream's records. They quote what you wrote to your agents.
- `forgotten/` keeps the notes that you forgot for good from coming back. It holds none of their text.

In each store, `MEMORY.md` is the index and the other files are notes. You can edit them here, and every machine takes
in your change when it next syncs. `engramory sync setup ADDRESS` adds a machine.
"""

_PROJECT_FOLDER = re.compile(rf"{PROJECTS}/[^/.][^/]*-(?P<id>[0-9a-f]{{12}})")
_LONGEST_TEXT = 500
_MOST_ENTRIES = 200


def project_id_of(folder: str) -> str | None:
    """Return the id that ends the name of a project's folder, or None if the app would not name a folder so."""
    found = _PROJECT_FOLDER.fullmatch(folder)
    return found["id"] if found else None


def project_from(card: Mapping[str, object], folder: str) -> Project:
    """Return the project that a folder's card describes. What cannot be understood in the card is passed over."""
    readable, _, key = folder.removeprefix(f"{PROJECTS}/").rpartition("-")
    clones = (one for one in _list(card.get("clones")) if isinstance(one, dict))
    identities = [Identity(_text(one.get("origin")), _text(one.get("rootCommit"))) for one in clones]
    return Project(
        key,
        _text(card.get("name")) or readable,
        apart_from=tuple(map(_text, _list(card.get("apartFrom")))),
        synced_as=tuple(identities or [Identity("", "")]),
    )


def card_of(project: Project) -> dict[str, object]:
    clones = [{"origin": one.origin, "rootCommit": one.root_commit} for one in sorted(project.synced_as) if any(one)]
    return {"name": project.name, "clones": clones, "apartFrom": sorted(project.apart_from)}


def json_file(fields: Mapping[str, object], *, escaped: bool = False) -> bytes:
    """With `escaped`, all but ASCII is written as escapes, which can hold any path."""
    return (json.dumps(fields, indent=2, ensure_ascii=escaped) + "\n").encode(errors="replace")


def blob_id(data: bytes) -> str:
    """Return the id that git gives to this content."""
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


def _text(value: object) -> str:
    return "".join(filter(str.isprintable, value[:_LONGEST_TEXT])) if isinstance(value, str) else ""


def _list(value: object) -> list[object]:
    return value[:_MOST_ENTRIES] if isinstance(value, list) else []
