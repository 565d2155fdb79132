"""`settings.toml`, read afresh whenever it changes. One that does not parse is never overwritten."""

import contextlib
import json
import os
from collections.abc import Callable, Mapping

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
    def __init__(self, folders: AppFolders) -> None:
        self.path = folders.settings
        self._folders = folders
        self._last_good = os.path.join(folders.data, "last-good-settings.json")
        self._loaded: tuple[Stamp | None, Settings] | None = None

    def current(self) -> Settings:
        """Costs one `stat` while the file is unchanged, and then returns the same object."""
        now, loaded = stamp(self.path), self._loaded
        if loaded is None or loaded[0] != now:
            loaded = self._loaded = now, self._load()
        return loaded[1]

    def update(self, values: Mapping[str, object]) -> None:
        """Set keys, spelt as in the file. A value back at its default loses its key."""
        self._edit(lambda _: values)

    def set_member(self, key: str, item: str, present: bool) -> None:
        """Add to a list setting or take out of it, leaving its other entries as the user spelt them."""

        def change(raw: Mapping[str, object]) -> Mapping[str, object]:
            listed = raw.get(key, [])
            entries = listed if isinstance(listed, list) else [listed]
            others = [entry for entry in entries if item not in getattr(parse({key: [entry]}), field_of(key))]
            if present:
                return {key: [*entries, item]} if others == entries else {}
            return {key: others}

        self._edit(change)

    def ensure(self) -> str:
        """The file's path, for an editor. An empty one is made if there is none."""
        if not os.path.lexists(self.path):
            self.update({})
        return self.path

    def _edit(self, change: Callable[[Mapping[str, object]], Mapping[str, object]]) -> None:
        from engramory_desktop.settings.editing import set_keys

        def rewrite(data: bytes | None) -> bytes:
            data = data or b""
            try:
                raw = _parse_toml(data)
            except _UNREADABLE as error:
                raise UserError(self._broken(error), self.path) from error
            text = data.decode("utf-8-sig")
            values = {key: None if is_default(key, value) else value for key, value in change(raw).items()}
            edited = set_keys(text.replace("\r\n", "\n"), values).replace("\n", line_ending(text))
            return (_BOM if data.startswith(_BOM) else b"") + edited.encode()

        with contextlib.suppress(OSError):  # The write below reports it.
            make_private_folder(self._folders.config)
        update_file(self.path, rewrite, self._folders.locks, limit=MIB)
        self._loaded = None
        self.current()

    def _load(self) -> Settings:
        """The last good text is kept with its values, which spares each hook call the slow TOML parser."""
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
                # A date fits no setting. As a list it still fits none.
                as_json = json.dumps(
                    {"text": data.decode("utf-8-sig"), "values": raw}, default=lambda day: [[str(day)]]
                )
                replace_file(self._last_good, as_json.encode())
        return settings

    def _broken(self, error: Exception) -> Message:
        return say(
            "{path} cannot be read: {cause}. Until it is mended, the last good settings stay and nothing is saved.",
            path=shorten(self.path),
            cause=say("it is not saved as UTF-8") if isinstance(error, UnicodeError) else cause(error),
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
