"""Changing keys in TOML text while the rest, comments included, stays."""

from collections.abc import Mapping

import tomlkit
from tomlkit.items import Array, Item


def set_keys(text: str, values: Mapping[str, object]) -> str:
    """A value of None removes its key."""
    document = tomlkit.parse(text)
    for key, value in values.items():
        old = document.item(key) if key in document else None
        if value is None and old is not None:
            del document[key]
            # The comment at the end of the key's line is the user's, and outlives the key.
            if isinstance(old, Item) and old.trivia.comment:
                document = tomlkit.parse(_with_comment(text, tomlkit.dumps(document), old.trivia.comment))
        elif isinstance(old, Array) and isinstance(value, list):
            for position in reversed([at for at, entry in enumerate(old) if entry not in value]):
                del old[position]
            old.extend([entry for entry in value if entry not in old])
        elif value is not None:
            document[key] = value
        text = tomlkit.dumps(document)
    return text


def _with_comment(before: str, after: str, comment: str) -> str:
    """`after`, with the comment on the line where it first differs from `before`."""
    lines = after.split("\n")
    pairs = zip(before.split("\n"), lines, strict=False)
    lines.insert(next((at for at, (old, new) in enumerate(pairs) if old != new), len(lines)), comment)
    return "\n".join(lines)
