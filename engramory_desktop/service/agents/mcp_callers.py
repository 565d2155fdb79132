"""Tells the MCP server which conversation a call comes from.

An MCP call does not name its conversation. The hook or the bridge sees the call first, so it writes the caller into a
file, which the server then claims. Files are used because the two may be any two processes. Each file is named by a
hash of its call, holds none of the call's text, and is used only once.
"""

import contextlib
import hashlib
import json
import os
import time

from engramory_desktop.files.reading import read_whole
from engramory_desktop.files.writing import make_private_folder
from engramory_desktop.service.agents.calls import Caller
from engramory_desktop.store.listing import list_folder

FRESH_SECONDS = 300  # A host may ask the user's permission in between.
_ARGUMENTS = ("query", "name", "description", "type", "body", "scope", "date")
_PIN, _PIN_IS_OURS = "ENGRAMORY_INDEX_PATH", "pinned for version 0.1.0"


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
            # The session's record has its profile and preset. An MCP server of the first release takes no more fields.
            json.dump([caller.host, caller.cwd, dict(caller.env), caller.session_id], file)

    def withdraw(self, tool: str, arguments: object) -> None:
        """Delete the entries for this call, so that a guest who makes it anyway cannot claim one left by the owner."""
        for path in self._pending(_key(tool, arguments)):
            with contextlib.suppress(FileNotFoundError):
                os.unlink(path)

    def claim(self, host: str | None, cwd: str | None, tool: str, arguments: object) -> Caller | None:
        """Return the caller that was written down for this call, and delete its entry.

        If several fit, one from the server's own directory is preferred, and otherwise the latest.
        """
        found = []
        for path in sorted(self._pending(_key(tool, arguments)), reverse=True):
            with contextlib.suppress(OSError, ValueError, TypeError):
                caller = Caller(*json.loads(read_whole(path, 1 << 20)))
                if _PIN_IS_OURS in caller.env:
                    own = {name: value for name, value in caller.env.items() if name not in (_PIN, _PIN_IS_OURS)}
                    caller = caller._replace(env=own)
                if host in (None, caller.host):
                    found.append((path, caller))
        from_here = [(path, caller) for path, caller in found if caller.cwd == cwd]
        for path, caller in [*from_here, *found]:
            with contextlib.suppress(FileNotFoundError):
                os.unlink(path)
                return caller
        return None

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


def _key(tool: str, arguments: object) -> str:
    given = arguments if isinstance(arguments, dict) else {}
    texts = [value if isinstance(value := given.get(name), str) else "" for name in _ARGUMENTS]
    return hashlib.sha256(json.dumps([tool, *texts]).encode()).hexdigest()[:32]
