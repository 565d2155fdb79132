"""Tells the MCP server which conversation a call comes from.

An MCP call does not name its conversation. The hook or the bridge sees the call first, so it writes the caller into a
file, which the server then claims. Files are used because the two may be any two processes. Each file is named by a
hash of its call, holds none of the call's text, and is used only once.

Two conversations can make the same call at once. dsh's bridge therefore adds a random ticket to a call's arguments,
which goes into the hash. Other hosts cannot, so there several files may fit one call.

An app of version 0.1.0 that still runs after an upgrade loads this module through `service.announcements`. So from a
module that existed in that version, import only names that it had then.
"""

import contextlib
import hashlib
import json
import os
import time
from collections.abc import Callable

from engramory_desktop.files.reading import read_whole
from engramory_desktop.files.writing import make_private_folder
from engramory_desktop.messages import UserError
from engramory_desktop.service.agents.calls import Caller
from engramory_desktop.store.listing import list_folder

FRESH_SECONDS = 300  # A host may ask the user's permission in between.
_ARGUMENTS = ("query", "name", "description", "type", "body", "scope", "date")
_TICKET = "_ticket"  # The same as `hosts.memory_tools.TICKET`, which version 0.1.0 lacks.
_PIN, _PIN_IS_OURS = "ENGRAMORY_INDEX_PATH", "pinned for version 0.1.0"
# An MCP server of the first release takes no more fields of a caller, so these two travel among its variables.
_PROFILE, _PRESET = "profile of the caller", "preset of the caller"


class McpCallers:
    """The folder of files that say who is about to call a memory tool."""

    def __init__(self, data_folder: str) -> None:
        self._folder = os.path.join(data_folder, "calls")

    def leave(self, caller: Caller, tool: str, arguments: object, pin: str | None = None) -> None:
        """Write down who is about to make this call. `pin` is an index that only a server of version 0.1.0 obeys."""
        if pin:
            caller = caller._replace(env={**caller.env, _PIN: pin, _PIN_IS_OURS: "yes"})
        make_private_folder(self._folder)
        self._pending("")
        path = os.path.join(self._folder, f"{_key(tool, arguments)}-{time.time_ns()}-{os.urandom(4).hex()}")
        with open(path, "x", encoding="utf-8", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            origin = {key: name for key, name in ((_PROFILE, caller.profile), (_PRESET, caller.preset)) if name}
            json.dump([caller.host, caller.cwd, {**caller.env, **origin}, caller.session_id], file)

    def withdraw(self, tool: str, arguments: object) -> None:
        """Delete the entries for this call, so that a guest who makes it anyway cannot claim one left by the owner."""
        for path in self._pending(_key(tool, arguments)):
            _delete(path)

    def claim(
        self,
        host: str | None,
        cwd: str | None,
        tool: str,
        arguments: object,
        check: Callable[[list[Caller]], None] = lambda _: None,
    ) -> Caller | None:
        """Return the caller that was written down for this call, and delete its entry.

        If several fit, one from the server's own directory is preferred, and otherwise the latest. `check` is first
        given all that fit. If it raises, they are all deleted, so that they cannot spoil the next attempt.
        """
        found = {}
        for path in sorted(self._pending(_key(tool, arguments)), reverse=True):
            with contextlib.suppress(OSError, ValueError, TypeError):
                if host in (None, (caller := _read_caller(path)).host):
                    found[path] = caller
        try:
            check(list(found.values()))
        except UserError:
            for path in found:
                _delete(path)
            raise
        from_here = [path for path, caller in found.items() if caller.cwd == cwd]
        return next((found[path] for path in (*from_here, *found) if _delete(path)), None)

    def _pending(self, key: str) -> list[str]:
        """Return the fresh entries that start with this key, and delete all that nobody claimed in time."""
        fresh = []
        for entry in list_folder(self._folder):
            with contextlib.suppress(OSError):
                if abs(time.time() - entry.stat().st_mtime) > FRESH_SECONDS:
                    os.unlink(entry.path)
                elif entry.name.startswith(key):
                    fresh.append(entry.path)
        return fresh


def _read_caller(path: str) -> Caller:
    caller = Caller(*json.loads(read_whole(path, 1 << 20)))
    env = dict(caller.env)
    if env.pop(_PIN_IS_OURS, None):
        env.pop(_PIN, None)
    profile, preset = env.pop(_PROFILE, None), env.pop(_PRESET, None)
    return caller._replace(env=env, profile=profile, preset=preset)


def _delete(path: str) -> bool:
    """Delete an entry. Return False if another server has claimed it meanwhile."""
    try:
        os.unlink(path)
    except FileNotFoundError:
        return False
    return True


def _key(tool: str, arguments: object) -> str:
    given = arguments if isinstance(arguments, dict) else {}
    texts = [value if isinstance(value := given.get(name), str) else "" for name in _ARGUMENTS]
    if isinstance(ticket := given.get(_TICKET), str):
        texts.append(ticket)
    return hashlib.sha256(json.dumps([tool, *texts]).encode()).hexdigest()[:32]
