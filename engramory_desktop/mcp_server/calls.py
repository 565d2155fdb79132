"""Carries out the calls of the memory tools, in a service that the MCP server opens for itself.

A server that an earlier release started may import this module after an upgrade. So its name, and what `open_tools`
takes and returns, must stay as they are.
"""

import json
import os
from collections.abc import Callable
from contextlib import ExitStack

from engramory_desktop.hosts.registry import as_wired
from engramory_desktop.mcp_server.finding_callers import CallerFinder
from engramory_desktop.messages import UserError
from engramory_desktop.service.agents.calls import Caller
from engramory_desktop.service.facade import Service
from engramory_desktop.service.log import log_call_failure, logging_to
from engramory_desktop.service.tools.mcp_callers import McpCallers
from engramory_desktop.service.tools.memory_tools import MemoryTools
from engramory_desktop.upkeep.editing.saving import Fact

_until_exit = ExitStack()


def open_tools(options: dict[str, str], cwd: str) -> Callable[[str, dict[str, str]], tuple[str, bool]]:
    """Open the service for a server that was started in `cwd` with these command-line options.

    The returned function takes a tool's name and arguments. It returns the tool's text, and whether that is a refusal.
    """
    host = options.get("--host", "").lower() or None
    folders, environ = as_wired(options, os.environ)
    service = Service(environ, folders)
    finder = CallerFinder(service.requests.resolver, McpCallers(folders.data), host, cwd, service.environ)
    _until_exit.enter_context(logging_to(folders.logs))

    def call(name: str, arguments: dict[str, str]) -> tuple[str, bool]:
        try:
            caller = finder.caller_of(name, arguments)
            result = _run(service.notes, caller, name, arguments)
        except UserError as error:
            return str(error), True
        except Exception:
            log_call_failure()
            raise
        return result if isinstance(result, str) else json.dumps(result, ensure_ascii=False, indent=1), False

    return call


def _run(notes: MemoryTools, caller: Caller, name: str, arguments: dict[str, str]) -> object:
    scope, day = _optional(arguments, "scope"), _optional(arguments, "date")
    match name:
        case "memory_context":
            return notes.context(caller)
        case "memory_search":
            return notes.search(caller, arguments["query"])
        case "memory_read":
            return notes.read(caller, arguments["name"])
        case "memory_save":
            fact = Fact(arguments["name"], arguments["description"], arguments["type"], arguments["body"], scope, day)
            return notes.save(caller, fact._replace(repeat=_optional(arguments, "repeat")))
        case "memory_forget":
            return notes.forget(caller, arguments["name"])
        case "memory_compact":
            return notes.compact(caller, scope)
    raise LookupError(name)


def _optional(arguments: dict[str, str], name: str) -> str:
    """Return an optional argument, or "" if it is absent. Some models send the word null for an absent one."""
    value = arguments.get(name, "")
    return "" if value == "null" else value
