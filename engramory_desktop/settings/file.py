"""Reads `settings.toml` again whenever it changes, and edits it. A file that does not parse is never overwritten."""

import contextlib
import json
import os
from collections.abc import Callable, Mapping
from typing import Any

from engramory_desktop.files.paths import Stamp, shorten, stamp
from engramory_desktop.files.reading import MIB, read_json_object, read_whole
from engramory_desktop.files.writing import line_ending, make_private_folder, replace_file, update_file
from engramory_desktop.messages import Message, UserError, cause, say
from engramory_desktop.settings.folders import AppFolders
from engramory_desktop.settings.kinds import field_of
from engramory_desktop.settings.schema import Settings, is_default, parse

_UNREADABLE = (OSError, ValueError, RecursionError)
_BOM = b"\xef\xbb\xbf"


class SettingsFile:
    """The user's settings file. While it cannot be parsed, the last good settings stay in force."""

    def __init__(self, folders: AppFolders) -> None:
        self.path = folders.settings
        self._folders = folders
        self._last_good = os.path.join(folders.data, "last-good-settings.json")
        self._loaded: tuple[Stamp | None, Settings] | None = None

    def current(self) -> Settings:
        """Return the settings. While the file is unchanged, this costs one `stat` and returns the same object."""
        now, loaded = stamp(self.path), self._loaded
        if loaded is None or loaded[0] != now:
            loaded = self._loaded = now, self._load()
        return loaded[1]

    def update(self, values: Mapping[str, object]) -> None:
        """Set keys, named as in the file. A key that is set to its default value is removed."""
        self._edit(lambda _: values)

    def set_member(self, key: str, item: str, present: bool) -> None:
        """Add an item to a list setting or remove it, leaving the other entries as the user wrote them."""

        def change(raw: Mapping[str, object]) -> Mapping[str, object]:
            listed = raw.get(key, [])
            entries = listed if isinstance(listed, list) else [listed]
            others = [entry for entry in entries if item not in getattr(parse({key: [entry]}), field_of(key))]
            if present:
                return {key: [*entries, item]} if others == entries else {}
            return {key: others}

        self._edit(change)

    def update_character(self, name: str, values: Mapping[str, object]) -> None:
        """Set keys of a character's table, which is made if need be. A value of None removes its key."""
        self._edit(lambda _: {("characters", name, key): value for key, value in values.items()})

    def replace_character(self, former: str | None, name: str, values: Mapping[str, object]) -> None:
        """Give a character exactly these keys, and take out the table named `former` in the same write."""

        def change(raw: Mapping[str, object]) -> Mapping[tuple[str, ...], object]:
            tables = raw.get("characters")
            table = tables.get(name) if isinstance(tables, dict) else None
            unknown = [key for key in table if key not in values] if isinstance(table, dict) else []
            keys: dict[tuple[str, ...], object] = {
                ("characters", name, key): value for key, value in (dict(values) | dict.fromkeys(unknown)).items()
            }
            if former is not None and former != name:
                keys["characters", former] = None
            return keys

        self._edit(change)

    def remove_character(self, name: str) -> None:
        """Take a character out of the settings. Its store stays where it is."""
        self._edit(lambda _: {("characters", name): None})

    def ensure(self) -> str:
        """Return the file's path for an editor to open, creating an empty file if there is none."""
        if not os.path.lexists(self.path):
            self.update({})
        return self.path

    def _edit(self, change: Callable[[Mapping[str, object]], Mapping[Any, object]]) -> None:
        """Rewrite the file with the keys that `change` returns, keeping its byte order mark and its line endings."""
        from engramory_desktop.settings.editing import set_keys

        def rewrite(data: bytes | None) -> bytes:
            data = data or b""
            try:
                raw = _parse_toml(data)
            except _UNREADABLE as error:
                raise UserError(self._broken(error), self.path) from error
            text = data.decode("utf-8-sig")
            values = {
                key: None if isinstance(key, str) and is_default(key, value) else value
                for key, value in change(raw).items()
            }
            edited = set_keys(text.replace("\r\n", "\n"), values).replace("\n", line_ending(text))
            return (_BOM if data.startswith(_BOM) else b"") + edited.encode()

        with contextlib.suppress(OSError):  # If this fails, the write below reports the cause.
            make_private_folder(self._folders.config)
        update_file(self.path, rewrite, self._folders.locks, limit=MIB)
        self._loaded = None
        self.current()

    def _load(self) -> Settings:
        """Read the settings, or fall back on the last good ones with a complaint.

        The last good text is saved as JSON together with its values, which also spares each hook call the slow TOML
        parser.
        """
        kept = read_json_object(self._last_good)
        last = kept.get("values") if isinstance(kept.get("values"), dict) else None
        try:
            data = _read(self.path)
            if last is not None and kept.get("text") == data.decode("utf-8-sig"):
                return parse(last)
            raw = _parse_toml(data) if data else {}
            settings = parse(raw)
        except _UNREADABLE as error:
            settings = parse(last) if last is not None else self._loaded[1] if self._loaded else Settings()
            return settings._replace(complaints=(self._broken(error),))
        with contextlib.suppress(*_UNREADABLE):
            if data or kept:
                make_private_folder(self._folders.data)
                # JSON cannot hold a TOML date. No setting accepts a date, so it is saved as a nested list, which no
                # setting accepts either.
                as_json = json.dumps(
                    {"text": data.decode("utf-8-sig"), "values": raw}, default=lambda day: [[str(day)]]
                )
                replace_file(self._last_good, as_json.encode())
        return settings

    def _broken(self, error: Exception) -> Message:
        reason: Message | str = say("it is not saved as UTF-8") if isinstance(error, UnicodeError) else cause(error)
        if "for a key part" in str(error):  # Most often a Chinese name that has no quotes, or curly ones.
            reason = say('{cause}; a name needs straight quotes, as in [characters."小雪"]', cause=reason)
        return say(
            "{path} cannot be read: {cause}. Until it is fixed, the last good settings apply and nothing is saved.",
            path=shorten(self.path),
            cause=reason,
        )


def _read(path: str) -> bytes:
    try:
        return read_whole(path, MIB)
    except FileNotFoundError:
        return b""


def _parse_toml(data: bytes) -> dict[str, object]:
    import tomllib

    text = data.decode("utf-8-sig")
    # With a final newline, an error on the last line is reported by its number and not as "end of document".
    return tomllib.loads(text + "\n")
