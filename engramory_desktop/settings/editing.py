"""Changes keys in TOML text while keeping everything else, including the comments."""

from collections.abc import Mapping
from typing import Any

import tomlkit
from tomlkit.items import Array, Item

Key = str | tuple[str, ...]  # A tuple gives the tables and the key one by one, for a name that may hold a dot.


def set_keys(text: str, values: Mapping[Key, object]) -> str:
    """Return the text with these keys set. A value of None removes its key, and `a.b` means `b` in table `a`."""
    for dotted, value in values.items():
        document = tomlkit.parse(text)
        *path, key = dotted.split(".") if isinstance(dotted, str) else dotted
        tables: list[Any] = [document]
        for name in path:
            if not isinstance(tables[-1].get(name), dict):
                tables[-1][name] = tomlkit.table()
            tables.append(tables[-1][name])
        table = tables[-1]
        old = (table.item(key) if hasattr(table, "item") else table[key]) if key in table else None
        if value is None and old is not None:
            text = _without(text, tables, [*path, key], old.trivia.comment if isinstance(old, Item) else "")
        elif isinstance(old, Array) and isinstance(value, list):
            for position in reversed([at for at, entry in enumerate(old) if entry not in value]):
                del old[position]
            old.extend([entry for entry in value if entry not in old])
            text = tomlkit.dumps(document)
        elif value is not None:
            table[key] = _inline(value) if isinstance(value, dict) else value
            text = tomlkit.dumps(document)
    return text


def _inline(values: Mapping[str, object]) -> Item:
    table = tomlkit.inline_table()
    table.update(values)
    return table


def _without(text: str, tables: list[Any], names: list[str], comment: str) -> str:
    """Return the text without a key. A table that this empties is removed too, unless a comment would go with it."""
    del tables[-1][names[-1]]
    edited = tomlkit.dumps(tables[0])
    if comment:  # A comment at the end of the key's line belongs to the user, so it stays.
        return _with_comment(text, edited, comment)
    for at in reversed(range(len(names) - 1)):
        if not tables[at + 1]:
            del tables[at][names[at]]
            shorter = tomlkit.dumps(tables[0])
            edited = shorter if shorter.count("#") == edited.count("#") else edited
    return edited


def _with_comment(before: str, after: str, comment: str) -> str:
    """Return `after` with the comment inserted at the first line that differs from `before`."""
    lines = after.split("\n")
    pairs = zip(before.split("\n"), lines, strict=False)
    lines.insert(next((at for at, (old, new) in enumerate(pairs) if old != new), len(lines)), comment)
    return "\n".join(lines)
