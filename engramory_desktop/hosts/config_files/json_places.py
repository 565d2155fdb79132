"""Making room for a value of ours in a JSON document, and taking that room away again."""

from typing import Any

from engramory_desktop.files.writing import line_ending
from engramory_desktop.hosts.config_files import jsonc
from engramory_desktop.hosts.config_files.part import Receipt

Path = tuple[str, ...]


def document(text: str, comments: bool) -> Any:
    """A blank text counts as an empty object."""
    return jsonc.load(text, comments) if (jsonc.without_comments(text) if comments else text).strip() else {}


def at(text: str, *keys: str) -> jsonc.Node:
    node = jsonc.locate(text, *keys)
    assert node is not None
    return node


def put(text: str, path: Path, key: str | None, value: object, receipt: Receipt) -> str:
    """Appends to the object at this path, or without a key to the list, which is made if it is missing."""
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
    """A container that this empties goes too, unless it was there before us or holds a comment."""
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
