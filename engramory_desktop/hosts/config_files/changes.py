"""Plans a change to one configuration file, so that it can be shown to the user first, and then makes it.

A change is made only if the file is still as it was when the change was planned. The exception is a file that a running
host keeps writing: there the change is planned again on what the file holds by then.
"""

import contextlib
import os
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

from engramory_desktop.files.reading import CONFIG_LIMIT, as_text, read_whole
from engramory_desktop.files.writing import REMOVE, update_file
from engramory_desktop.hosts.config_files.part import ConfigFile, Receipt
from engramory_desktop.hosts.config_files.preview import masked_diff
from engramory_desktop.messages import UserError, cause, say

T = TypeVar("T")
_BOM = "\ufeff"


class ConfigChange(NamedTuple):
    """A planned change to one file, as its bytes before and after."""

    path: str
    before: bytes | None  # Here and in `after`, None means that there is no file.
    after: bytes | None
    receipt: Receipt
    redo: Callable[[bytes | None], "ConfigChange"] | None = None  # Plans it again, if the file has changed meanwhile.

    @property
    def is_empty(self) -> bool:
        return self.after == self.before

    def diff(self) -> str:
        """Return the change as a diff in which keys and tokens are masked."""
        old, new = (as_text(data or b"") for data in (self.before, self.after))
        old_name, new_name = ("/dev/null" if data is None else self.path for data in (self.before, self.after))
        return masked_diff(old, new, old_name, new_name, hides_values=self.path.endswith((".json", ".toml")))

    def fitted(self, current: bytes | None) -> "ConfigChange":
        """Return the change that applies to the file's current bytes.

        Raises UserError if it cannot be planned again.
        """
        if current == self.before:
            return self
        if self.redo is None:
            raise UserError(say("{path} changed meanwhile, so it was left as it is. Try again.", path=self.path))
        return self.redo(current)


class PartState(NamedTuple):
    """Whether the app's part is in a file, and whether it is complete and for this copy of the app."""

    is_in: bool
    is_current: bool


def _read(path: str) -> bytes | None:
    try:
        return read_whole(path, CONFIG_LIMIT)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise _unreadable(path, error) from error


def part_state(target: ConfigFile) -> PartState:
    """Find out whether the app's part is in the file and up to date.

    No edit is worked out where the part is missing or up to date, which keeps this cheap for a large file.
    """
    data = _read(target.path)
    with _reading(target.path):
        if not target.part.is_in(text := _text(data)):
            return PartState(False, False)
        has_bad_bom = target.drops_bom and (data or b"").startswith(_BOM.encode())
        forms = [target.part, target.earlier] if target.earlier else [target.part]
        return PartState(True, not has_bad_bom and any(form.added(text, {}) == text for form in forms))


def plan_adding(target: ConfigFile, earlier: Receipt) -> ConfigChange:
    """Plan adding the app's part to a file, or bringing it up to date. `earlier` is the receipt from last time."""
    path, part = target.path, target.part

    def plan(before: bytes | None) -> ConfigChange:
        with _reading(path):
            is_in = part.is_in(_text(before))
            receipt = {**earlier} if is_in else {"existed": before is not None, "folders": _missing_folders(path)}
            after = _edited(before, lambda text: part.added(text, receipt))
        if target.drops_bom and after.startswith(_BOM.encode()):
            after, receipt["bom"] = after.removeprefix(_BOM.encode()), True
        return ConfigChange(path, before, after, receipt, plan if target.is_busy else None)

    return plan(_read(path))


def plan_removing(target: ConfigFile, receipt: Receipt) -> ConfigChange:
    """Plan taking the app's part out of a file. A file that the app created is deleted if nothing else is in it."""
    path, part = target.path, target.part

    def plan(before: bytes | None) -> ConfigChange:
        change = ConfigChange(path, before, before, receipt, plan if target.is_busy else None)
        with _reading(path):
            if not part.is_in(_text(before)):
                return change
            after = _edited(before, lambda text: part.removed(text, receipt))
        if receipt.get("bom"):
            after = _BOM.encode() + after.removeprefix(_BOM.encode())
        stays = after or receipt.get("existed", os.path.islink(path))
        return change._replace(after=after if stays else None)

    return plan(_read(path))


def read_with(path: str, parse: Callable[[str], T]) -> T:
    """Return what `parse` makes of a file's text. Raises UserError if the file cannot be read or parsed."""
    data = _read(path)
    with _reading(path):
        return parse(_text(data))


def plan_editing(path: str, edit: Callable[[str], str]) -> ConfigChange:
    """Plan any edit of a file's text. `edit` raises ValueError for a text that it cannot read."""
    before = _read(path)
    with _reading(path):
        after = _edited(before, edit)
    return ConfigChange(path, before, after or before, {})


def refreshed(change: ConfigChange) -> ConfigChange:
    """Check a change against its file as it is now, and return it ready to apply.

    This raises what `apply` would, so that several files can be checked before the first one is written.
    """
    return change if change.is_empty else change.fitted(_read(change.path))


def apply(change: ConfigChange, locks: str, mode: int) -> ConfigChange:
    """Make the change, and return it as it was made. If it deletes the file, the folders made for it go too."""

    def swap(current: bytes | None) -> bytes | None:
        nonlocal change
        change = change.fitted(current)
        if change.is_empty:
            return None
        return REMOVE if change.after is None else change.after

    if change.is_empty:
        return change
    with contextlib.suppress(OSError):  # The write below reports it.
        os.makedirs(os.path.dirname(change.path), exist_ok=True)
    update_file(change.path, swap, locks, mode)
    if change.after is None:
        with contextlib.suppress(OSError):  # A folder that the host has used since then is not empty, and stays.
            for folder in change.receipt.get("folders", ()):
                os.rmdir(folder)
    return change


def _text(data: bytes | None) -> str:
    return (data or b"").decode("utf-8-sig")


def _edited(data: bytes | None, edit: Callable[[str], str]) -> bytes:
    """Apply an edit to a file's text, and keep its BOM if it has one."""
    return ((_BOM if (data or b"").startswith(_BOM.encode()) else "") + edit(_text(data))).encode()


def _missing_folders(path: str) -> list[str]:
    """Return the folders that must be made before this file can be written, innermost first."""
    folder = os.path.dirname(path)
    return [] if os.path.lexists(folder) or folder == path else [folder, *_missing_folders(folder)]


@contextlib.contextmanager
def _reading(path: str) -> Iterator[None]:
    """Turn a failure to parse or edit the file into an error that names it."""
    try:
        yield
    except (ValueError, RecursionError) as error:
        raise _unreadable(path, error) from error
    except UserError as error:
        raise UserError(say("{path} was left as it is: {cause}.", path=path, cause=error.message), path) from error


def _unreadable(path: str, error: Exception) -> UserError:
    reason = say("it is not saved as UTF-8") if isinstance(error, UnicodeError) else cause(error)
    return UserError(say("{path} cannot be read, so it was left as it is: {cause}.", path=path, cause=reason), path)
