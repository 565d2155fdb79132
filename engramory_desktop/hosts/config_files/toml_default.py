"""Sets a top-level number in a TOML file, but only if the user has not chosen a value for it."""

import re
import tomllib

from engramory_desktop.files.writing import line_ending
from engramory_desktop.hosts.config_files.part import Receipt

_SCHEMA_LINE = re.compile(r"(?:#:schema[^\n]*\n)?")  # This comment must stay first, where editors look for it.


class TomlDefault:
    def __init__(self, key: str, value: int, reason: str) -> None:
        self._key = key
        self._line = f"{key} = {value} # Engramory: {reason}"
        self._ours = re.compile(rf"^{key} = {value} # Engramory:[^\n]*\n?", re.MULTILINE)

    def is_in(self, text: str) -> bool:
        return self._key in tomllib.loads(text) and bool(self._ours.search(text))

    def added(self, text: str, receipt: Receipt) -> str:
        if self._key in tomllib.loads(text):
            return text
        return _SCHEMA_LINE.sub(lambda first: first[0] + self._line + line_ending(text), text, count=1)

    def removed(self, text: str, receipt: Receipt) -> str:
        return self._ours.sub("", text, count=1) if self.is_in(text) else text
