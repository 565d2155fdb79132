"""Recognises and updates the entry that starts the app's MCP server, in a file of any format."""

from typing import Any

from engramory_desktop.files.bundle import MARK
from engramory_desktop.messages import UserError, say

MODULE = "engramory_desktop.cli"

ServerEntry = dict[str, Any]


def is_ours(entry: object) -> bool:
    arguments = entry.get("args") if isinstance(entry, dict) else None
    return isinstance(arguments, list) and (MODULE in arguments or MARK in arguments)


def brought_up_to_date(name: str, found: object, wanted: ServerEntry) -> ServerEntry:
    """Return the found entry with the wanted values, keeping keys that the user or the host added.

    Raises UserError if the entry belongs to another server of the same name.
    """
    if not is_ours(found):
        raise name_taken(name)
    merged: ServerEntry = _merged(found, wanted)
    return merged


def name_taken(name: str) -> UserError:
    return UserError(say("it has another MCP server named {name}, which must be renamed or removed first", name=name))


def _merged(found: object, wanted: object) -> Any:
    if isinstance(found, dict) and isinstance(wanted, dict):
        return found | {key: _merged(found.get(key), value) for key, value in wanted.items()}
    return wanted
