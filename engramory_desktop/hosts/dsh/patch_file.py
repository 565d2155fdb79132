"""Our row in a dsh patch file. The file must stay a YAML list: anything else, even only comments, stops dsh starting.

The text is edited by lines and checked by parsing it again. Only where that cannot be done, as in a list written in
brackets, is it written anew by ruamel.yaml, which keeps comments and tags but not all spacing.
"""

import io
import json
import re
import warnings
from collections.abc import Mapping
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedSeq, TaggedScalar
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from engramory_desktop.files.writing import line_ending
from engramory_desktop.wiring.part import Receipt

_EMPTY_LIST = re.compile(r"^\[[ \t]*\](?=[ \t]*(?:#.*)?\r?$)", re.MULTILINE)


class InsertedRow:
    def __init__(self, row: Mapping[str, Any]) -> None:
        self._row = dict(row)

    def is_in(self, text: str) -> bool:
        return any(map(self._ours_in, _load(text)))

    def added(self, text: str, receipt: Receipt) -> str:
        if [row for entry in _load(text) for row in self._ours_in(entry)] == [self._row]:
            return text
        if self.is_in(text):
            text = self.removed(text, receipt)
        entries, ending = _load(text), line_ending(text)
        indent = " " * _dash_column(text, entries, 0)
        lines = ["- insert:", f"    - id: {self._row['id']}"]
        lines += (
            f"      {key}: {json.dumps(value, ensure_ascii=False)}" for key, value in self._row.items() if key != "id"
        )
        block = ending.join(indent + line for line in lines)
        if not entries and (empty := _EMPTY_LIST.search(text)):
            edited = text[: empty.start()] + block + text[empty.end() :]
        else:  # A file without a final newline stays without one, so that the way back needs no receipt.
            edited = text + block + ending if text[-1:] in ("", "\n") else text + ending + block
        entries.append({"insert": [self._row]})
        return edited if _holds(edited, entries) else _dump(entries, ending)

    def removed(self, text: str, receipt: Receipt) -> str:
        entries, edited = _load(text), text
        for at in reversed([at for at, entry in enumerate(entries) if self._ours_in(entry)]):
            entry = entries[at]
            for row in self._ours_in(entry):
                entry["insert"].remove(row)
            if not entry["insert"] and len(entry) == 1:
                edited = _without_entry(edited, entries, at)
                del entries[at]
        if not entries and edited.strip() == "[]" and not receipt.get("existed", True):
            return ""
        return edited if _holds(edited, entries) else _dump(entries, line_ending(text))

    def _ours_in(self, entry: object) -> list[Any]:
        rows = entry.get("insert") if isinstance(entry, dict) else None
        return (
            [row for row in rows if isinstance(row, dict) and row.get("id") == self._row["id"]]
            if isinstance(rows, list)
            else []
        )


def _without_entry(text: str, entries: CommentedSeq, at: int) -> str:
    """The last entry gives way to `[]`."""
    lines, first, column = text.split("\n"), entries.lc.item(at)[0], _dash_column(text, entries, at)
    last = first
    while last + 1 < len(lines) and lines[last + 1].strip() and not lines[last + 1][: column + 1].strip():
        last += 1
    if len(entries) == 1:
        after_row = re.search(r"(?<=[\]}\"])(?:[ \t]+#[^\"]*)?\r?$", lines[last])
        return "\n".join([*lines[:first], "[]" + (after_row[0] if after_row else ""), *lines[last + 1 :]])
    kept = "\n".join(lines[:first] + lines[last + 1 :])
    return kept.removesuffix("\r") if last + 1 == len(lines) else kept


def _dash_column(text: str, entries: CommentedSeq, at: int) -> int:
    line = text.split("\n")[entries.lc.item(at)[0]] if entries else ""
    return len(line) - len(line.lstrip())


def _yaml() -> YAML:
    yaml = YAML()
    yaml.preserve_quotes = True
    yaml.width = 1 << 20
    return yaml


def _load(text: str, *, may_be_blank: bool = True) -> CommentedSeq:
    try:
        with warnings.catch_warnings(action="ignore"):
            entries = _yaml().load(text)
    except MarkedYAMLError as error:
        raise ValueError(f"{error.problem} (line {error.problem_mark.line + 1})") from error
    except YAMLError as error:
        raise ValueError(str(error).partition("\n")[0]) from error
    if entries is None and may_be_blank:
        return CommentedSeq()
    if not isinstance(entries, CommentedSeq):
        raise ValueError("a patch file must be a YAML list")
    return entries


def _holds(text: str, entries: CommentedSeq) -> bool:
    try:
        return bool(_plain(_load(text, may_be_blank=False)) == _plain(entries))
    except ValueError:
        return False


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return [(_plain(key), _plain(item)) for key, item in value.items()]
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return (str(value.tag), value.value) if isinstance(value, TaggedScalar) else value


def _dump(entries: CommentedSeq, ending: str) -> str:
    stream = io.StringIO()
    _yaml().dump(entries, stream)
    return stream.getvalue().replace("\r\n", "\n").replace("\n", ending)
