"""Adds the app's MCP server to Codex's TOML file.

The text is edited line by line, and the result is checked by parsing it again. Codex rewrites this file and moves its
tables about, so the app's table is recognised by its name and not by marks around it.
"""

import contextlib
import re
import tomllib
from collections.abc import Iterator
from typing import Any

from engramory_desktop.files.writing import line_ending
from engramory_desktop.hosts.config_files.part import Receipt
from engramory_desktop.hosts.config_files.server_entry import ServerEntry, brought_up_to_date, is_ours

_SERVERS = "mcp_servers"
_LINE = re.compile(r"[^\n]*\n|[^\n]+")


class TomlServer:
    def __init__(self, name: str, entry: ServerEntry) -> None:
        self._name = name
        self._entry = entry

    def is_in(self, text: str) -> bool:
        return is_ours(self._split(text)[0])

    def added(self, text: str, receipt: Receipt) -> str:
        found, rest = self._split(text)
        entry = self._entry if found is None else brought_up_to_date(self._name, found, self._entry)
        if entry == found:
            return text
        text = self.removed(text, receipt)
        ending = line_ending(text)
        table = ending.join([f"[{_SERVERS}.{self._name}]", *_assignments(entry)])
        if not text:
            edited = table + ending
        elif text.endswith("\n"):
            edited = text + ending + table + ending
        else:  # A file without a final newline stays without one, so that removal can restore it with no receipt.
            edited = text + 2 * ending + table
        return self._checked(edited, entry, rest)

    def removed(self, text: str, receipt: Receipt) -> str:
        found, rest = self._split(text)
        if not is_ours(found):
            return text
        kept: list[str] = []
        inside = False
        for statement in _statements(text):
            bare = statement.strip()
            if bare.startswith("["):
                inside = self._name in tomllib.loads(statement).get(_SERVERS, ())
                if inside and kept and not kept[-1].strip():
                    kept.pop()
            if not inside or not bare or bare.startswith("#"):
                kept.append(statement)
        edited = "".join(kept)
        return self._checked(edited if text.endswith("\n") else re.sub(r"\r?\n\Z", "", edited), None, rest)

    def _split(self, text: str) -> tuple[object, str]:
        """Return the app's entry, and the rest of the document as text, which compares equal even if it holds `nan`."""
        document = tomllib.loads(text)
        servers = document.pop(_SERVERS, {})
        if not isinstance(servers, dict):
            raise ValueError(f'expected "{_SERVERS}" to be a table')
        return servers.pop(self._name, None), repr((document, servers))

    def _checked(self, edited: str, entry: ServerEntry | None, rest: str) -> str:
        """Return the edited text if it holds this entry and the rest is unchanged. Otherwise raise ValueError."""
        with contextlib.suppress(ValueError):
            if self._split(edited) == (entry, rest):
                return edited
        raise ValueError(f"write each MCP server as a table of its own, [{_SERVERS}.NAME]")


def _statements(text: str) -> Iterator[str]:
    """Yield the text line by line, except that the lines of one multi-line value stay together."""
    pending = ""
    for line in _LINE.findall(text):
        pending += line
        try:
            tomllib.loads(pending)
        except tomllib.TOMLDecodeError:
            continue
        yield pending
        pending = ""


def _assignments(table: dict[str, Any], path: tuple[str, ...] = ()) -> Iterator[str]:
    """Yield a `key = value` line for each value of the table, with dotted keys for nested tables."""
    import tomlkit  # The running app keeps what it imports, and needs this only to write.

    for key, value in table.items():
        if isinstance(value, dict) and value:
            yield from _assignments(value, (*path, key))
        else:
            spelt = "{}" if value == {} else tomlkit.item(value).as_string()
            yield f"{tomlkit.key([*path, key]).as_string()} = {spelt}"
