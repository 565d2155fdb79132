"""Decides which files may leave a store, and which may enter one."""

import sys
import unicodedata
from collections import Counter
from collections.abc import Iterable

from engramory_desktop.files.paths import is_device_name
from engramory_desktop.files.reading import MIB, as_text
from engramory_desktop.messages import Message, say
from engramory_desktop.store.edits import FILE_LIMIT
from engramory_desktop.store.listing import ENTRIES_PER_FOLDER, FOLDERS_PER_STORE, would_be_listed
from engramory_desktop.sync.clone import Entry
from engramory_desktop.upkeep.secrets import Secret, find_secrets

_LONGEST_NAME = 255
_NOT_ON_WINDOWS = set('<>:"|?*')
_LONGEST_PATH_ON_WINDOWS = 259  # Unless an administrator has lifted the limit.


def secret_in(data: bytes) -> Secret | None:
    """Return the first secret in a file, if it has one. Without its NULs, a UTF-16 file reads like any other."""
    return next(iter(find_secrets(as_text(data.replace(b"\0", b"")))), None)


def name_problem(file: str, platform: str = sys.platform) -> Message | None:
    """Say why no store on this system can have a note at this path, if none can."""
    parts = file.split("/")
    if any(part in ("", ".", "..") for part in parts) or "\\" in file:
        return say("its path could lead out of the store.")
    if not would_be_listed(file):
        return say("it is not a markdown note in a folder that a store may have.")
    if not all(_can_hold(part, platform) for part in parts):
        return say("this system cannot hold its name, so rename it.")
    return None


def length_problem(path: str, platform: str = sys.platform) -> Message | None:
    """Say why a new file cannot be made at this full path, if it is too long. Trying would fail the whole store."""
    if platform == "win32" and len(path.encode("utf-16-le", "surrogatepass")) // 2 > _LONGEST_PATH_ON_WINDOWS:
        return say("its path would be too long for Windows, so give it a shorter name.")
    return None


def entry_problem(entry: Entry) -> Message | None:
    """Say why a file of the repository is not taken whatever its name, if it is not."""
    if not entry.is_regular:
        return say("it is a link, not a regular file.")
    if entry.size > FILE_LIMIT:
        return say("it is larger than {size} MiB.", size=FILE_LIMIT // MIB)
    return None


def folded(path: str) -> str:
    """Return the spelling that is shared by all paths which some file system takes for one."""
    return unicodedata.normalize("NFC", path).casefold()


class Names:
    """The paths that a store has, and whether another fits among them."""

    def __init__(self, files: Iterable[str]) -> None:
        self._paths: set[str] = set()
        self._spellings: dict[str, str] = {}
        self._entries = Counter[str]()  # By folder.
        for file in files:
            self._add(file)

    def admit(self, file: str) -> Message | None:
        """Add a path, or say why it does not fit."""
        new = [path for path in _with_folders(file) if path not in self._paths]
        for path in new:
            if other := self._spellings.get(folded(path)):
                if unicodedata.normalize("NFC", other) == unicodedata.normalize("NFC", path):
                    return say("a file here has the same name with its accents encoded differently, so rename that.")
                return say("its name differs only in case from {other}, so rename one of them.", other=other)
            if self._entries[path.rpartition("/")[0]] >= ENTRIES_PER_FOLDER:
                return say("its folder already has {count} files, which is the limit.", count=ENTRIES_PER_FOLDER)
        if len(self._entries) + len(new) - 1 > FOLDERS_PER_STORE:
            return say("the store already has {count} folders, which is the limit.", count=FOLDERS_PER_STORE)
        self._add(file)
        return None

    def _add(self, file: str) -> None:
        for path in _with_folders(file):
            if path not in self._paths:
                self._paths.add(path)
                self._spellings.setdefault(folded(path), path)
                self._entries[path.rpartition("/")[0]] += 1


def _with_folders(file: str) -> list[str]:
    parts = file.split("/")
    return ["/".join(parts[:count]) for count in range(1, len(parts) + 1)]


def _can_hold(name: str, platform: str) -> bool:
    if any(unicodedata.category(mark) in ("Cc", "Cs") for mark in name):  # Control codes, and bytes that are not UTF-8.
        return False
    if platform != "win32":
        return len(name.encode()) <= _LONGEST_NAME
    is_plain = _NOT_ON_WINDOWS.isdisjoint(name) and name[-1] not in ". "
    return len(name) <= _LONGEST_NAME and is_plain and not is_device_name(name)
