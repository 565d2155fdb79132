"""Adds the app's hooks beside the user's own, in the JSON format that Claude Code, Codex and Gemini CLI share.

In that format, `hooks` maps each event to a list of groups, and each group has a list of handlers.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from engramory_desktop.files.bundle import MARK
from engramory_desktop.hosts.config_files import json_places, jsonc
from engramory_desktop.hosts.config_files.part import Receipt
from engramory_desktop.hosts.memory_tools import CARRIER, SERVER

_LOADER = "import engramory_desktop.relay as "

Group = dict[str, Any]
Groups = Mapping[str, Group | list[Group]]  # The app's group of handlers for each event, or its several groups.


def is_ours(handler: object) -> bool:
    """Say whether a handler runs the app's hook, from whichever place the app was installed in."""
    if not isinstance(handler, dict):
        return False
    if handler.get("type") == "mcp_tool":
        return (handler.get("server"), handler.get("tool")) == (SERVER, CARRIER)
    arguments = handler.get("args")
    words = [handler.get("command"), *(arguments if isinstance(arguments, list) else ())]
    return any(isinstance(word, str) and (_LOADER in word or MARK in word) for word in words)


class JsonHooks:
    def __init__(self, groups: Groups, *, comments: bool = False, keep: Mapping[str, Group] | None = None) -> None:
        """`comments` says that the file may have some.

        `keep` holds an earlier form of each event's group. Where the file has that form, it is not brought up to date.
        """
        self._groups = {event: found if isinstance(found, list) else [found] for event, found in groups.items()}
        self._comments = comments
        self._keep = keep or {}

    def is_in(self, text: str) -> bool:
        return any(self.positions(text))

    def positions(self, text: str) -> Iterator[tuple[str, int, int]]:
        """Yield where each of the app's handlers is: its event, the index of its group, and its index in the group."""
        for event, groups in self._hooks(text).items():
            for at, group in enumerate(groups if isinstance(groups, list) else ()):
                yield from ((event, at, place) for place, handler in enumerate(_handlers(group)) if is_ours(handler))

    def added(self, text: str, receipt: Receipt) -> str:
        for event in self._groups:
            text = self._added_to_event(text, event, receipt)
        return self._strip(text, receipt, lambda found: found[0] not in self._groups)

    def removed(self, text: str, receipt: Receipt) -> str:
        return self._strip(text, receipt, lambda _: True)

    def _added_to_event(self, text: str, event: str, receipt: Receipt) -> str:
        """Put the app's groups under one event. They take the places of its earlier ones, so no other group moves.

        That matters because Codex identifies the hooks that the user approved by their position.
        """
        present = self._hooks(text).get(event, [])
        reusable = [at for at, group in enumerate(present) if _handlers(group) and all(map(is_ours, _handlers(group)))]
        used, end = [], len(present)
        for group in self._groups[event]:
            if reusable:
                at = reusable.pop(0)
                if present[at] not in (group, self._keep.get(event)):
                    text = jsonc.replace(text, json_places.at(text, "hooks", event).children[at], group)
            else:
                at, end = end, end + 1
                text = json_places.put(text, ("hooks", event), None, group, receipt)
            used.append(at)
        return self._strip(text, receipt, lambda found: found[0] == event and found[1] not in used)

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
