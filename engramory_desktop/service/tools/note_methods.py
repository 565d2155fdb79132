"""Offers the memory tools on the socket, as the `notes.*` methods."""

from engramory_desktop.ipc.jsonrpc import Method
from engramory_desktop.messages import Refusal
from engramory_desktop.service.agents.socket_methods import Params, caller_of
from engramory_desktop.service.tools.memory_tools import MemoryTools
from engramory_desktop.upkeep.editing.saving import Fact


def note_methods(notes: MemoryTools) -> dict[str, Method]:
    def save(params: Params) -> object:
        return notes.save(
            caller_of(params), Fact(*(_text(params, key, key in Fact._field_defaults) for key in Fact._fields))
        )

    return {
        "notes.search": lambda params: notes.search(caller_of(params), _text(params, "query")),
        "notes.read": lambda params: notes.read(caller_of(params), _text(params, "name")),
        "notes.forget": lambda params: notes.forget(caller_of(params), _text(params, "name")),
        "notes.compact": lambda params: notes.compact(caller_of(params), _text(params, "scope", True)),
        "notes.save": save,
    }


def _text(params: Params, key: str, is_optional: bool = False) -> str:
    value = params.get(key)
    if not (isinstance(value, str) or (value is None and is_optional)):
        raise Refusal("INVALID", f"{key} must be a text.")
    return value or ""
