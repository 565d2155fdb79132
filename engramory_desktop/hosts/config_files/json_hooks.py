"""Adds the app's hooks beside the user's own, in the JSON format that Claude Code, Codex and Gemini CLI share.

In that format, `hooks` maps each event to a list of groups, and each group has a list of handlers.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from engramory_desktop.files.bundle import MARK
from engramory_desktop.hosts.config_files import json_places, jsonc
from engramory_desktop.hosts.config_files.part import Receipt

_LOADER = "import engramory_desktop.relay as "

Group = dict[str, Any]


def is_ours(handler: object) -> bool:
    """Say whether a handler runs the app's hook, from whichever place the app was installed in."""
    command = handler.get("command") if isinstance(handler, dict) else None
    return isinstance(command, str) and (_LOADER in command or MARK in command)


class JsonHooks:
    def __init__(self, groups: Mapping[str, Group], *, comments: bool = False) -> None:
        """`groups` holds the app's one group of handlers for each event.

        `comments` says that the file may have some.
        """
        self._groups = groups
        self._comments = comments

    def is_in(self, text: str) -> bool:
        return any(self.positions(text))

    def positions(self, text: str) -> Iterator[tuple[str, int, int]]:
        """Yield where each of the app's handlers is: its event, the index of its group, and its index in the group."""
        for event, groups in self._hooks(text).items():
            for at, group in enumerate(groups if isinstance(groups, list) else ()):
                yield from ((event, at, place) for place, handler in enumerate(_handlers(group)) if is_ours(handler))

    def added(self, text: str, receipt: Receipt) -> str:
        for event, group in self._groups.items():
            groups = self._hooks(text).get(event, [])
            wholly_ours = (at for at, one in enumerate(groups) if _handlers(one) and all(map(is_ours, _handlers(one))))
            kept = next(wholly_ours, None)
            if kept is None:
                text, kept = json_places.put(text, ("hooks", event), None, group, receipt), len(groups)
            elif groups[kept] != group:  # Replaced in place, as Codex identifies the user's hooks by position.
                text = jsonc.replace(text, json_places.at(text, "hooks", event).children[kept], group)
            text = self._strip(text, receipt, lambda found: found[0] == event and found[1] != kept)  # noqa: B023
        return self._strip(text, receipt, lambda found: found[0] not in self._groups)

    def removed(self, text: str, receipt: Receipt) -> str:
        return self._strip(text, receipt, lambda _: True)

    def _hooks(self, text: str) -> dict[str, Any]:
        document = json_places.document(text, self._comments)
        hooks = document.get("hooks", {}) if isinstance(document, dict) else None
        if not isinstance(hooks, dict) or not all(isinstance(hooks.get(event, []), list) for event in self._groups):
            raise ValueError('expected an object whose "hooks" holds a list for each event')
        return hooks

    def _strip(self, text: str, receipt: Receipt, goes: Callable[[tuple[str, int, int]], bool]) -> str:
        """Remove those of the app's handlers whose position `goes` accepts, and any group that this empties."""
        while found := next(filter(goes, reversed(list(self.positions(text)))), None):
            event, at, place = found
            handlers = json_places.at(text, "hooks", event).children[at].child("hooks")
            if handlers and len(handlers.children) > 1:
                text = jsonc.remove(text, handlers, place)
            else:
                text = json_places.take(text, ("hooks", event), at, receipt)
        return text


def _handlers(group: object) -> list[object]:
    handlers = group.get("hooks") if isinstance(group, dict) else None
    return handlers if isinstance(handlers, list) else []
