"""Adds a value to a JSON document, creating the objects and lists around it, and removes all of that again."""

from typing import Any

from engramory_desktop.files.writing import line_ending
from engramory_desktop.hosts.config_files import jsonc
from engramory_desktop.hosts.config_files.part import Receipt

Path = tuple[str, ...]


def document(text: str, comments: bool) -> Any:
    """Parse the text. A blank text counts as an empty object."""
    return jsonc.load(text, comments) if (jsonc.without_comments(text) if comments else text).strip() else {}


def at(text: str, *keys: str) -> jsonc.Node:
    """Return the node at a path that is known to exist."""
    node = jsonc.locate(text, *keys)
    assert node is not None
    return node


def put(text: str, path: Path, key: str | None, value: object, receipt: Receipt) -> str:
    """Add a value to the object at this path, or to the list at this path if `key` is None.

    Missing containers are created. The receipt notes a blank file or an empty container, so that `take` can restore it.
    """
    if not jsonc.without_comments(text).strip():
        receipt["blank"] = text
        text += ("\n{}\n" if text.strip() else "{}\n").replace("\n", line_ending(text))
    container = jsonc.locate(text, *path)
    if container is None:
        return put(text, path[:-1], path[-1], [value] if key is None else {key: value}, receipt)
    if not container.children and (path or "blank" not in receipt):
        receipt.setdefault("empty", {})["/".join(path)] = jsonc.inside(text, container)
    return jsonc.append(text, container, key, value)


def take(text: str, path: Path, position: int, receipt: Receipt) -> str:
    """Remove one item from the container at this path.

    If that empties the container, it is removed too, unless it was there before the app came or holds a comment.
    """
    container = at(text, *path)
    is_last, text = len(container.children) == 1, jsonc.remove(text, container, position)
    if not is_last:
        return text
    container = at(text, *path)
    now, was = jsonc.inside(text, container), receipt.get("empty", {}).get("/".join(path))
    if was is not None:
        return jsonc.with_inside(text, container, was) if now.strip() == was.strip() else text
    if now.strip():
        return text
    if path:
        return take(text, path[:-1], at(text, *path[:-1]).children.index(container), receipt)
    rest = text[: container.start] + text[container.end :]
    return str(receipt.get("blank", "")) if rest.strip() == receipt.get("blank", "").strip() else text
