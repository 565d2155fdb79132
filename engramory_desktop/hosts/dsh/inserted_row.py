"""Adds the app's rows to a dsh patch file, and takes them out again."""

import contextlib
import json
import re
from collections.abc import Mapping
from typing import Any

from ruamel.yaml.comments import CommentedSeq, TaggedScalar

from engramory_desktop.hosts.config_files.part import Receipt
from engramory_desktop.hosts.config_files.server_entry import is_ours, name_taken
from engramory_desktop.hosts.dsh.patch_text import appended, dash_column, last_line, load, offset, on_one_line, settled


class InsertedRow:
    """One row of ours under an `insert` entry. It is recognised by its `id`."""

    def __init__(self, row: Mapping[str, Any]) -> None:
        self._row = dict(row)

    def is_in(self, text: str) -> bool:
        return any(map(self._ours_in, load(text)))

    def added(self, text: str, receipt: Receipt) -> str:
        entries = load(text)
        ours = [row for entry in entries for row in self._ours_in(entry)]
        if [_comparable(row) for row in ours] == [_comparable(self._row)]:
            return text
        if ours:
            text = self.removed(text, receipt)
            entries = load(text)
        lines = ["- insert:", f"    - id: {self._row['id']}"]
        lines += (f"      {key}: {on_one_line(value)}" for key, value in self._row.items() if key != "id")
        edited = appended(text, entries, {"insert": [self._row]}, lines)
        return settled(text, edited, entries)

    def removed(self, text: str, receipt: Receipt) -> str:
        entries, edited = load(text), text
        if not any(map(self._ours_in, entries)):
            return text
        for at in reversed([at for at, entry in enumerate(entries) if self._ours_in(entry)]):
            entry = entries[at]
            for row in self._ours_in(entry):
                entry["insert"].remove(row)
            if not entry["insert"] and len(entry) == 1:
                edited = _without_entry(edited, entries, at)
                del entries[at]
        if not entries and edited.strip() == "[]" and not receipt.get("existed", True):
            return ""
        return settled(text, edited, entries)

    def _ours_in(self, entry: object) -> list[Any]:
        return [row for row in _inserted(entry) if self._is_ours(row)]

    def _is_ours(self, row: dict[str, Any]) -> bool:
        return bool(row.get("id") == self._row["id"])


class ServerRow(InsertedRow):
    """The row that makes dsh start our MCP server. It never replaces a server of the user's with the same name."""

    def added(self, text: str, receipt: Receipt) -> str:
        name = self._row["config"]["serverName"]
        for row in (row for row in inserted_rows(text) if not self._is_ours(row)):
            config = row.get("config")
            if row.get("id") == self._row["id"] or (isinstance(config, dict) and config.get("serverName") == name):
                raise name_taken(name)
        return super().added(text, receipt)

    def _is_ours(self, row: dict[str, Any]) -> bool:
        return super()._is_ours(row) and is_ours(row.get("config"))


def inserted_rows(text: str) -> list[dict[str, Any]]:
    """Return every row that a patch file inserts. Raises ValueError if the text cannot be read."""
    return [row for entry in load(text) for row in _inserted(entry)]


def _comparable(row: Mapping[str, Any]) -> dict[str, Any]:
    return {key: ("!!js", value.value) if isinstance(value, TaggedScalar) else value for key, value in row.items()}


def _inserted(entry: object) -> list[dict[str, Any]]:
    rows = entry.get("insert") if isinstance(entry, dict) else None
    return [row for row in rows if isinstance(row, dict)] if isinstance(rows, list) else []


def _without_entry(text: str, entries: CommentedSeq, at: int) -> str:
    """Cut one entry out of the text. If it was the only one, `[]` takes its place, as the file must stay a list."""
    if entries.fa.flow_style():
        start = offset(text, *entries.lc.item(at))
        as_json = text.replace('!!js "', '     "')  # Our entries are JSON apart from this tag. The length stays.
        with contextlib.suppress(ValueError):
            return text[:start] + text[json.JSONDecoder().raw_decode(as_json, start)[1] :].removeprefix(",")
        return text
    lines, first, column = text.split("\n"), entries.lc.item(at)[0], dash_column(text, entries, at)
    last = last_line(lines, first, column)
    if len(entries) == 1:
        after_row = re.search(r"(?<=[\]}\"])(?:[ \t]+#[^\"]*)?\r?$", lines[last])
        return "\n".join([*lines[:first], "[]" + (after_row[0] if after_row else ""), *lines[last + 1 :]])
    kept = "\n".join(lines[:first] + lines[last + 1 :])
    return kept.removesuffix("\r") if last + 1 == len(lines) else kept
