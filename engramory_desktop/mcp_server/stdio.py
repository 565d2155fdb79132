"""Runs the MCP server on standard input and output, and loads its back half when a tool is first called."""

from __future__ import annotations

import os
import sys
from _thread import allocate_lock

from engramory_desktop.mcp_server.carrying import Carriers
from engramory_desktop.mcp_server.paused_folders import is_in_paused_folder
from engramory_desktop.mcp_server.protocol import INVALID_REQUEST, McpSession

TYPE_CHECKING = False  # Importing `typing` would slow the start.
if TYPE_CHECKING:
    from collections.abc import Callable

# These repeat `hosts.registry.WIRED_OPTIONS`, which takes too long to import.
OPTIONS = ("--host", "--config", "--data", "--logs", "--socket", "--claude-home", "--dsh-home")
LONGEST_LINE = 32 * 1024 * 1024
_FAILED = (
    "The memory tools failed ({kind}), so do not count on this call. If Engramory was upgraded, moved or removed "
    "since this agent started, ask the user to restart the agent. The memory's files can still be read and edited."
)


def options_of(arguments: list[str]) -> dict[str, str] | None:
    """Return the options of a plain `mcp` command line, or None if the full parser has to look at it."""
    names, values = arguments[1::2], arguments[2::2]
    if arguments[:1] != ["mcp"] or len(names) != len(values) or not all(name in OPTIONS for name in names):
        return None
    return dict(zip(names, values, strict=True))


def serve(options: dict[str, str]) -> None:
    """Answer the client until it closes the server's input."""
    source, sink = _take_standard_streams()

    def write(line: bytes) -> None:
        try:
            while line:
                line = line[os.write(sink, line) :]
        except OSError:  # The client has gone. The calls that it has already sent are still carried out.
            return

    is_paused = is_in_paused_folder(options.get("--data"), os.getcwd())
    session = McpSession(write, _Tools(options, os.getcwd()).call, Carriers(options), is_paused)
    with open(source, "rb") as lines:
        while line := lines.readline(LONGEST_LINE + 1):
            if len(line) > LONGEST_LINE and not line.endswith(b"\n"):
                while line and not line.endswith(b"\n"):
                    line = lines.readline(LONGEST_LINE)
                session.refuse(None, INVALID_REQUEST, f"A line may have at most {LONGEST_LINE} bytes.")
            elif line.strip():
                session.receive(line)
    session.finish()


def _take_standard_streams() -> tuple[int, int]:
    """Return private copies of the input and the output, so that no library or child process can disturb them."""
    copies = os.dup(0), os.dup(1)
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    os.close(nowhere)
    return copies


class _Tools:
    """The one place where the front of the server reaches its back."""

    def __init__(self, options: dict[str, str], cwd: str) -> None:
        self._options = options
        self._cwd = cwd
        self._loading = allocate_lock()
        self._call: Callable[[str, dict[str, str]], tuple[str, bool]] | None = None

    def call(self, name: str, arguments: dict[str, str]) -> tuple[str, bool]:
        """Return a tool's text, and whether it reports a failure. This never raises."""
        try:
            with self._loading:
                self._call = self._call or self._load()
            return self._call(name, arguments)
        except Exception as error:
            return _FAILED.format(kind=type(error).__name__), True

    def _load(self) -> Callable[[str, dict[str, str]], tuple[str, bool]]:
        import importlib

        if sys.flags.no_site:  # Started without the installed packages, which only the back needs.
            import site

            site.main()
        importlib.invalidate_caches()  # The app's folders may hold other files than they did at the start.
        # The back loads its own copy of every module of the app, so that it never mixes two versions. The front goes
        # on using the modules that it holds. This also clears what an attempt during an upgrade left half loaded.
        for name in [name for name in list(sys.modules) if name.partition(".")[0] == "engramory_desktop"]:
            del sys.modules[name]
        from engramory_desktop.mcp_server.calls import open_tools

        return open_tools(self._options, self._cwd)
