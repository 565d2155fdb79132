"""Answers the "carriers": those of Claude Code's hooks that call this server to fetch one more part of the memory.

`hosts/claude_code/wiring.py` says why they exist. A carrier gets exactly what the hook command with the same part
number would get. The running app is asked, and if there is none the hook command is run. The service is never loaded
here, because that would happen at the first prompt of every conversation.
"""

import json
import os
import sys

from engramory_desktop import relay
from engramory_desktop.hosts.carriers import CARRIED_HOST

TOOL = "carry_memory"
_FIELDS = ("hook_event_name", "source", "session_id", "cwd")
_EVENTS = ("SessionStart", "UserPromptSubmit")
_COMMAND_SECONDS = 10


class Carriers:
    def __init__(self, options: dict[str, str]) -> None:
        self._options = {name: value for name, value in options.items() if name != "--host"}
        self._is_wired = options.get("--host") == CARRIED_HOST
        self._last_empty: tuple[dict[str, object], int] | None = None  # The event and part, if the last got nothing.
        self._session: object = None
        self._parts_seen: set[int] = set()  # In that session.

    def answer(self, given: dict[str, object]) -> str | None:
        """Return the hook's reply, which is empty if nothing is left to carry. Return None if this is no carrier."""
        number, event = given.get("part"), {name: given[name] for name in _FIELDS if given.get(name)}
        is_number = isinstance(number, str) and number.isdecimal() and len(number) < 4
        if not (self._is_wired and is_number and event.get("hook_event_name") in _EVENTS):
            return None
        part = int(str(number))
        if event.get("session_id") != self._session:
            self._session, self._parts_seen = event.get("session_id"), set()
        is_first = part not in self._parts_seen
        self._parts_seen.add(part)
        # The carriers of one event arrive in order. Once one gets nothing, the later ones need not ask.
        if self._last_empty and self._last_empty[0] == event and self._last_empty[1] < part:
            reply = ""
        else:
            reply = self._ask(part, json.dumps({**event, "engramory_first_prompt": is_first}).encode())
        self._last_empty = None if reply else (event, part)
        return reply

    def _ask(self, part: int, payload: bytes) -> str:
        options = {**self._options, "--part": str(part)}
        try:
            reply = relay.ask_app(CARRIED_HOST, options, payload)
            return (_run_hook(options, payload) if reply is None else reply).decode()
        except Exception:  # As with the hook command, no failure may hold up the agent. The app may have been deleted.
            return ""


def _run_hook(options: dict[str, str], payload: bytes) -> bytes:
    import subprocess

    start = [sys.executable, "-I", "-S", relay.__file__]
    if getattr(sys, "frozen", False):
        start = [os.path.join(os.path.dirname(sys.executable), "engramory-hook")]
    command = [*start, CARRIED_HOST, *(word for option in options.items() for word in option), "--ask-app", "no"]
    no_window = getattr(subprocess, "CREATE_NO_WINDOW", 0)
    done = subprocess.run(
        command, input=payload, capture_output=True, timeout=_COMMAND_SECONDS, creationflags=no_window
    )
    return done.stdout.strip()
