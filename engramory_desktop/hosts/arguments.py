"""Reads the arguments of a tool call. They come from a model and are not validated, so any may have the wrong type."""

from collections.abc import Mapping

Arguments = Mapping[str, object]

_PATH_KEYS = ("file_path", "path", "notebook_path", "filePath", "absolute_path", "dir_path", "cd")


def text(arguments: Arguments, key: str) -> str | None:
    value = arguments.get(key)
    return value if isinstance(value, str) else None


def paths(arguments: Arguments, *keys: str) -> tuple[str, ...]:
    """Return the usable paths under these keys. With no keys, look under all that tools are known to use."""
    values = (text(arguments, key) for key in keys or _PATH_KEYS)
    return tuple(dict.fromkeys(value for value in values if value and "\0" not in value))


def is_set(arguments: Arguments, key: str) -> bool:
    """Say whether a flag is set, counting any truthy value."""
    # A host either coerces an odd value or refuses the call, so treating it as true is the cautious reading.
    return bool(arguments.get(key))
