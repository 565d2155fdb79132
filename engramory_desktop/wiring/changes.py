"""A planned change to one file: shown first, and made only if the file is still as it was read."""

import contextlib
import difflib
import os
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

from engramory_desktop.files.reading import MIB, as_text, read_whole
from engramory_desktop.files.writing import REMOVE, update_file
from engramory_desktop.messages import UserError, cause, say
from engramory_desktop.wiring.part import Part, Receipt

T = TypeVar("T")
_SECRET = re.compile(r"""((?:key|token|secret|password|authorization)["']?: *["']?)[^"'\n,}]+""", re.IGNORECASE)
FILE_LIMIT = 4 * MIB
_BOM = "\ufeff"


class Change(NamedTuple):
    path: str
    before: bytes | None  # None: no file.
    after: bytes | None
    receipt: Receipt

    def diff(self) -> str:
        old, new = (as_text(data or b"").splitlines() for data in (self.before, self.after))
        old_name, new_name = ("/dev/null" if data is None else self.path for data in (self.before, self.after))
        # These files also hold keys and tokens, hence one line of context, and those masked.
        return _SECRET.sub(r"\1…", "\n".join(difflib.unified_diff(old, new, old_name, new_name, n=1, lineterm="")))


def _read(path: str) -> bytes | None:
    try:
        return read_whole(path, FILE_LIMIT)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise _unreadable(path, error) from error


def plan_adding(path: str, part: Part, receipt: Receipt, *, drops_bom: bool = False) -> tuple[Change, bool]:
    """Also says whether the file holds our part already."""
    before = _read(path)
    with _reading(path):
        is_in = part.is_in(_text(before))
        receipt = {**receipt} if is_in else {"existed": before is not None, "folders": _missing_folders(path)}
        after = _edited(before, lambda text: part.added(text, receipt))
    if drops_bom and after.startswith(_BOM.encode()):
        after, receipt["bom"] = after.removeprefix(_BOM.encode()), True
    return Change(path, before, after, receipt), is_in


def plan_removing(path: str, part: Part, receipt: Receipt) -> Change:
    before = _read(path)
    with _reading(path):
        if not part.is_in(_text(before)):
            return Change(path, before, before, receipt)
        after = _edited(before, lambda text: part.removed(text, receipt))
    if receipt.get("bom"):
        after = _BOM.encode() + after.removeprefix(_BOM.encode())
    stays = after or receipt.get("existed", os.path.islink(path))
    return Change(path, before, after if stays else None, receipt)


def read_with(path: str, parse: Callable[[str], T]) -> T:
    data = _read(path)
    with _reading(path):
        return parse(_text(data))


def plan_editing(path: str, edit: Callable[[str], str]) -> Change:
    """`edit` raises ValueError for a text that it cannot read."""
    before = _read(path)
    with _reading(path):
        after = _edited(before, edit)
    return Change(path, before, after or before, {})


def apply(change: Change, locks: str, mode: int) -> None:
    def swap(current: bytes | None) -> bytes | None:
        if current != change.before:
            raise UserError(say("{path} changed meanwhile, so it was left as it is. Try again.", path=change.path))
        return REMOVE if change.after is None else change.after

    if change.after == change.before:
        return
    with contextlib.suppress(OSError):  # The write below reports it.
        os.makedirs(os.path.dirname(change.path), exist_ok=True)
    update_file(change.path, swap, locks, mode)
    if change.after is None:
        with contextlib.suppress(OSError):  # A folder that the host has used since then is not empty, and stays.
            for folder in change.receipt.get("folders", ()):
                os.rmdir(folder)


def _text(data: bytes | None) -> str:
    return (data or b"").decode("utf-8-sig")


def _edited(data: bytes | None, edit: Callable[[str], str]) -> bytes:
    return ((_BOM if (data or b"").startswith(_BOM.encode()) else "") + edit(_text(data))).encode()


def _missing_folders(path: str) -> list[str]:
    folder = os.path.dirname(path)
    return [] if os.path.lexists(folder) or folder == path else [folder, *_missing_folders(folder)]


@contextlib.contextmanager
def _reading(path: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, RecursionError) as error:
        raise _unreadable(path, error) from error


def _unreadable(path: str, error: Exception) -> UserError:
    reason = say("it is not saved as UTF-8") if isinstance(error, UnicodeError) else cause(error)
    return UserError(say("{path} cannot be read, so it was left as it is: {cause}.", path=path, cause=reason), path)
