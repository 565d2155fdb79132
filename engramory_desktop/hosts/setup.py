"""What connecting a host takes."""

import os
import shlex
import sys
from collections.abc import Callable, Mapping
from typing import NamedTuple

from engramory_desktop.files import bundle
from engramory_desktop.hosts.config_files.json_hooks import Group
from engramory_desktop.hosts.config_files.part import Receipt, Target
from engramory_desktop.hosts.config_files.server_entry import MODULE, ServerEntry
from engramory_desktop.hosts.descriptor import Homes
from engramory_desktop.messages import Message

HOOK_SECONDS = 10  # After which a host gives up on a hook, and lets the call through.


class Installation(NamedTuple):
    """This copy of the app, and the environment in which it connects."""

    python: str
    root: str  # The folder that holds the package.
    options: tuple[str, ...]  # The app's paths, for the hook and the memory tools.
    socket: str
    environ: Mapping[str, str]
    homes: Homes
    context_size: int  # The most that a conversation can be given at once.
    is_bundle: bool = False  # Then its own programs stand in for `python` and `root`.

    def hook_arguments(self, host: str, *more: str) -> list[str]:
        # On Windows this is a console program, as PowerShell waits for no other. It shares the console of its shell.
        if self.is_bundle:
            return [bundle.program("engramory-hook"), bundle.MARK, host, *self.options, *more]
        # Not the path of a script: were the app deleted, Python would exit 2 for that, which blocks every call.
        loader = "import sys;sys.path.append(sys.argv.pop(1));import engramory_desktop.relay as r;r.run()"
        return [self.python, "-I", "-S", "-c", loader, self.root, host, *self.options, *more]

    def tools_arguments(self, host: str) -> list[str]:
        # A host starts this with no shell, so on Windows a console program could get a window of its own.
        windowless = sys.platform == "win32"
        if self.is_bundle:
            start = [bundle.program("engramoryw" if windowless else "engramory"), bundle.MARK]
        else:
            python = os.path.join(os.path.dirname(self.python), "pythonw.exe") if windowless else self.python
            start = [python, "-I", "-m", MODULE]
        return [*start, "mcp", "--host", host, *self.options]

    def tools_entry(self, host: str) -> ServerEntry:
        command, *arguments = self.tools_arguments(host)
        return {"command": command, "args": arguments}

    def hook_line(self, host: str, *more: str, powershell: bool = False) -> str:
        arguments = self.hook_arguments(host, *more)
        if sys.platform != "win32":
            return shlex.join(arguments) + " || true"
        if powershell:
            return "& " + " ".join("'" + argument.replace("'", "''") + "'" for argument in arguments)
        # Forward slashes and double quotes mean the same to cmd and to Git Bash.
        return " ".join('"' + argument.replace(os.sep, "/") + '"' for argument in arguments)


def nothing_to_do(text: str, receipt: Receipt, has_called: bool) -> Message | None:
    return None


class Setup(NamedTuple):
    """What Connect writes into one host's files."""

    targets: tuple[Target, ...]  # The first holds the hooks, and is the file that the next two speak of.
    # What is left for the user, from the file's text, its receipt, and whether the host has called since it was wired.
    todo: Callable[[str, Receipt, bool], Message | None] = nothing_to_do
    receipt: Callable[[], Receipt] = dict  # What to note whenever the file is changed.

    @property
    def file(self) -> str:
        return self.targets[0].path


def group(*commands: str, matcher: str | None = None, **options: object) -> Group:
    handlers = [{"type": "command", "command": command, "timeout": HOOK_SECONDS, **options} for command in commands]
    return {"matcher": matcher, "hooks": handlers} if matcher else {"hooks": handlers}
