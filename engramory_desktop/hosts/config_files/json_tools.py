"""Adds the app's MCP server, and the approval of its tools, to a host's JSON file."""

from collections.abc import Sequence
from typing import Any

from engramory_desktop.hosts.config_files import json_places, jsonc
from engramory_desktop.hosts.config_files.part import Receipt
from engramory_desktop.hosts.config_files.server_entry import ServerEntry, brought_up_to_date, is_ours

_SERVERS = "mcpServers"
_ALLOWED = ("permissions", "allow")


class JsonServer:
    """The app's entry under `mcpServers`."""

    def __init__(self, name: str, entry: ServerEntry, *, comments: bool = False) -> None:
        self._name = name
        self._entry = entry
        self._comments = comments

    def is_in(self, text: str) -> bool:
        return is_ours(self._servers(text).get(self._name))

    def added(self, text: str, receipt: Receipt) -> str:
        servers = self._servers(text)
        if self._name not in servers:
            return json_places.put(text, (_SERVERS,), self._name, self._entry, receipt)
        entry = brought_up_to_date(self._name, servers[self._name], self._entry)
        if entry == servers[self._name]:
            return text
        return jsonc.replace(text, json_places.at(text, _SERVERS, self._name), entry)

    def removed(self, text: str, receipt: Receipt) -> str:
        while self.is_in(text):
            names = [child.key for child in json_places.at(text, _SERVERS).children]
            last = max(at for at, name in enumerate(names) if name == self._name)  # Of equal keys, the last counts.
            text = json_places.take(text, (_SERVERS,), last, receipt)
        return text

    def _servers(self, text: str) -> dict[str, Any]:
        document = json_places.document(text, self._comments)
        servers = document.get(_SERVERS, {}) if isinstance(document, dict) else None
        if not isinstance(servers, dict):
            raise ValueError(f'expected an object whose "{_SERVERS}" is an object')
        return servers


class JsonApprovals:
    """The rules under `permissions.allow` that approve the app's tools.

    A rule does not show who wrote it, so the receipt lists those that the user already had. They stay on removal.
    """

    def __init__(self, rules: Sequence[str]) -> None:
        self._rules = rules

    def is_in(self, text: str) -> bool:
        allowed = _allowed(text)
        return all(rule in allowed for rule in self._rules)

    def added(self, text: str, receipt: Receipt) -> str:
        allowed = _allowed(text)
        if missing := [rule for rule in self._rules if rule not in allowed]:
            receipt.setdefault("allowed", [rule for rule in self._rules if rule in allowed])
        for rule in missing:
            text = json_places.put(text, _ALLOWED, None, rule, receipt)
        return text

    def removed(self, text: str, receipt: Receipt) -> str:
        for at, rule in reversed(list(enumerate(_allowed(text)))):
            if rule in self._rules and rule not in receipt.get("allowed", ()):
                text = json_places.take(text, _ALLOWED, at, receipt)
        return text


def _allowed(text: str) -> list[object]:
    document = json_places.document(text, comments=False)
    permissions = document.get(_ALLOWED[0], {}) if isinstance(document, dict) else None
    allowed = permissions.get(_ALLOWED[1], []) if isinstance(permissions, dict) else None
    if not isinstance(allowed, list):
        raise ValueError('expected an object whose "permissions" holds a list "allow"')
    return allowed
