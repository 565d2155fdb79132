"""Our hooks among the user's, in the JSON that Claude Code, Codex and Gemini CLI share."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from engramory_desktop.files.writing import line_ending
from engramory_desktop.wiring import jsonc
from engramory_desktop.wiring.part import Receipt

_LOADER = "import engramory_desktop.relay as "

Group = dict[str, Any]


def is_ours(handler: object) -> bool:
    command = handler.get("command") if isinstance(handler, dict) else None
    return isinstance(command, str) and _LOADER in command


class JsonHooks:
    def __init__(self, groups: Mapping[str, Group], *, comments: bool = False) -> None:
        """`groups` holds our one group of handlers for each event."""
        self._groups = groups
        self._comments = comments

    def is_in(self, text: str) -> bool:
        return any(self.positions(text))

    def positions(self, text: str) -> Iterator[tuple[str, int, int]]:
        """The event, group and place of each handler of ours."""
        for event, groups in self._hooks(text).items():
            for at, group in enumerate(groups if isinstance(groups, list) else ()):
                yield from ((event, at, place) for place, handler in enumerate(_handlers(group)) if is_ours(handler))

    def added(self, text: str, receipt: Receipt) -> str:
        self._hooks(text)
        if not jsonc.without_comments(text).strip():
            receipt["blank"] = text
            text += ("\n{}\n" if text.strip() else "{}\n").replace("\n", line_ending(text))
        for event, group in self._groups.items():
            groups = self._hooks(text).get(event, [])
            wholly_ours = (at for at, one in enumerate(groups) if _handlers(one) and all(map(is_ours, _handlers(one))))
            kept = next(wholly_ours, None)
            if kept is None:
                text, kept = self._append(text, event, group, receipt), len(groups)
            elif groups[kept] != group:  # In place, since Codex knows the user's own hooks by their position.
                text = jsonc.replace(text, _at(text, "hooks", event).children[kept], group)
            text = self._strip(text, receipt, lambda found: found[0] == event and found[1] != kept)  # noqa: B023
        return self._strip(text, receipt, lambda found: found[0] not in self._groups)

    def removed(self, text: str, receipt: Receipt) -> str:
        if not self.is_in(text):
            return text
        text = self._strip(text, receipt, lambda _: True)
        root = _at(text)
        if root.children or "" in receipt.get("empty", {}) or jsonc.inside(text, root).strip():
            return text
        rest = text[: root.start] + text[root.end :]
        return str(receipt.get("blank", "")) if rest.strip() == receipt.get("blank", "").strip() else text

    def _hooks(self, text: str) -> dict[str, Any]:
        is_blank = not (jsonc.without_comments(text) if self._comments else text).strip()
        document = {} if is_blank else jsonc.load(text, self._comments)
        hooks = document.get("hooks", {}) if isinstance(document, dict) else None
        if not isinstance(hooks, dict) or not all(isinstance(hooks.get(event, []), list) for event in self._groups):
            raise ValueError('expected an object whose "hooks" holds a list for each event')
        return hooks

    def _append(self, text: str, event: str, group: Group, receipt: Receipt) -> str:
        path: tuple[str, ...]
        for path, key, value in (
            (("hooks", event), None, group),
            (("hooks",), event, [group]),
            ((), "hooks", {event: [group]}),
        ):
            if container := jsonc.locate(text, *path):
                if not container.children and (path or "blank" not in receipt):
                    receipt.setdefault("empty", {})["/".join(path)] = jsonc.inside(text, container)
                return jsonc.append(text, container, key, value)
        raise AssertionError("the document itself is always there")

    def _strip(self, text: str, receipt: Receipt, goes: Callable[[tuple[str, int, int]], bool]) -> str:
        while found := next(filter(goes, reversed(list(self.positions(text)))), None):
            event, at, place = found
            handlers = _at(text, "hooks", event).children[at].child("hooks")
            if handlers and len(handlers.children) > 1:
                text = jsonc.remove(text, handlers, place)
            else:
                text = _tidy(jsonc.remove(text, _at(text, "hooks", event), at), ("hooks", event), receipt)
        return text


def _tidy(text: str, path: tuple[str, ...], receipt: Receipt) -> str:
    """A container that we emptied goes, unless it was there before us or holds a comment."""
    container = _at(text, *path)
    if container.children:
        return text
    now, was = jsonc.inside(text, container), receipt.get("empty", {}).get("/".join(path))
    if was is not None:
        return jsonc.with_inside(text, container, was) if now.strip() == was.strip() else text
    if now.strip() or not path:
        return text
    parent = _at(text, *path[:-1])
    return _tidy(jsonc.remove(text, parent, parent.children.index(container)), path[:-1], receipt)


def _handlers(group: object) -> list[object]:
    handlers = group.get("hooks") if isinstance(group, dict) else None
    return handlers if isinstance(handlers, list) else []


def _at(text: str, *keys: str) -> jsonc.Node:
    node = jsonc.locate(text, *keys)
    assert node is not None
    return node
