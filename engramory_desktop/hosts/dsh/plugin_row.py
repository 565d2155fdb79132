"""Reads and edits the row of a profile's patch file that holds the settings of the dsh-engramory plugin."""

import contextlib
import re
from collections.abc import Mapping
from typing import Any

from ruamel.yaml.comments import CommentedMap, CommentedSeq

from engramory_desktop.files.writing import line_ending
from engramory_desktop.hosts.dsh.patch_text import appended, last_line, load, settled

ROW = "engramory"
_COMMENT = re.compile(r"[ \t]+#.*")


def read_config(text: str) -> dict[str, Any]:
    """Return the plugin's settings in a patch file. Raises ValueError if the text cannot be read."""
    rows = _rows(load(text))
    return dict(_config(rows[-1])) if rows else {}


def with_config(text: str, values: Mapping[str, object]) -> str:
    """Return the text with these settings. A value is a boolean, a number or a plain word; None removes its key."""
    for key, value in sorted(values.items(), key=lambda item: item[1] is None):
        if read_config(text).get(key) != value:
            text = _without(text, key) if value is None else _with(text, key, value)
    return text


def _rows(entries: CommentedSeq) -> list[CommentedMap]:
    """List the plugin's rows. The one in force comes last, because a row's config replaces all earlier ones."""
    rows = [row for row in entries if isinstance(row, CommentedMap) and row.get("id") == ROW and "insert" not in row]
    return sorted(rows, key=lambda row: "config" in row)


def _config(row: CommentedMap) -> CommentedMap:
    config = row.get("config") or CommentedMap()
    if not isinstance(config, CommentedMap) or config.anchor.value or config.merge:
        raise ValueError(f"the config of {ROW} is not a plain list of keys (line {row.lc.line + 1})")
    return config


def _with(text: str, key: str, value: object) -> str:
    entries, ending, pair = load(text), line_ending(text), f"{key}: {str(value).lower()}"
    if not (rows := _rows(entries)):
        spelt = [f"- id: {ROW}", "  config:", f"    {pair}"]
        edited = appended(text, entries, {"id": ROW, "config": {key: value}}, spelt)
        return settled(text, edited, entries)
    row, config, lines = rows[-1], _config(rows[-1]), text.split(ending)
    with contextlib.suppress(LookupError):  # With mixed line endings the lines are miscounted, which `settled` finds.
        if key in config:
            at, column = config.lc.key(key)
            lines[at] = lines[at][:column] + pair + _comment(lines[at])
        else:
            at, column = config.lc.key([*config][-1]) if config else row.lc.key([*row][-1])
            if config:
                added = [pair]
            elif "config" in row:
                added = [f"  {pair}"]
            else:
                added = ["config:", f"  {pair}"]
            lines[at] = lines[at].replace("config: {}", "config:")
            after = last_line(lines, at, column) + 1
            lines[after:after] = [" " * column + line for line in added]
    config[key], row["config"] = value, config
    return settled(text, ending.join(lines), entries)


def _without(text: str, key: str) -> str:
    entries, ending = load(text), line_ending(text)
    rows = _rows(entries)
    row, config = rows[-1], _config(rows[-1])
    gone = {config.lc.key(key)[0]: ""}
    del config[key]
    if not config and sum("config" in one for one in rows) > 1:  # An empty one still replaces the earlier one.
        at, column = row.lc.key("config")
        gone[at] = text.split(ending)[at][:column] + "config: {}"
    elif not config:
        gone[row.lc.key("config")[0]] = ""
        del row["config"]
        if len(row) == 1:
            del entries[next(at for at, entry in enumerate(entries) if entry is row)]
            gone[row.lc.key("id")[0]] = "" if entries else "[]"
    lines = []
    for at, line in enumerate(text.split(ending)):
        if at not in gone:
            lines.append(line)
        elif rest := gone[at] + _comment(line):  # A comment is the user's, and outlives its key.
            lines.append(rest)
    return settled(text, ending.join(lines), entries)


def _comment(line: str) -> str:
    return found[0] if (found := _COMMENT.search(line)) else ""
