"""What every host's wiring is built from: the command lines of this copy of the app, and the files to change."""

import os
import re
import shlex
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from engramory_desktop.files import bundle
from engramory_desktop.hosts.config_files.json_hooks import Group
from engramory_desktop.hosts.config_files.part import ConfigFile, Receipt
from engramory_desktop.hosts.config_files.server_entry import MODULE, ServerEntry
from engramory_desktop.hosts.descriptor import Homes
from engramory_desktop.messages import Message
from engramory_desktop.recall.skill import resource

HOOK_SECONDS = 10  # After this a host gives up on a hook, and lets the call through.


# A hook runs this code, and not a script. If the app were deleted, Python would exit with 2 for the missing script,
# and to a host that status means "block this call".
_RUN_HOOK = "import engramory_desktop.relay as r;r.run()"
_RUN_MODULE = "__import__(sys.argv.pop(1)+'.__main__')"
_QUIET = "sys.excepthook=lambda*_:sys.exit();"  # Exits with 0 and prints nothing if the app's package is gone.
_VERSIONED_FOLDER = re.compile(r"(?<=/python)3\.\d+(?=t?/(?:site|dist)-packages$)")


class Installation(NamedTuple):
    """This copy of the app, and the command lines by which a host starts its hook and its MCP server."""

    python: str
    root: str  # The folder that holds the package.
    options: tuple[str, ...]  # The app's paths, for the hook and the memory tools.
    socket: str
    environ: Mapping[str, str]
    homes: Homes
    context_size: int  # The characters in the rules and two full indexes.
    is_bundle: bool = False  # Then its own programs stand in for `python` and `root`.
    pins_python: bool = False  # Write `root` with Python's version in it, as the first release did.
    profiles: tuple[str, ...] | None = None  # The host's profiles to connect. None keeps those that are connected.

    def as_released(self) -> "Installation":
        """Return this installation with the commands and paths that the first release wrote for it."""
        return self._replace(pins_python=True)

    def hook_arguments(self, host: str, *more: str, quiet: bool = False) -> list[str]:
        """Return the hook's program and arguments. With `quiet`, it succeeds silently once the package is deleted.

        On Windows the program is a console one, because PowerShell waits for no other.
        """
        if self.is_bundle:
            return [bundle.program("engramory-hook"), bundle.MARK, host, *self.options, *more]
        return [*self._bare_python(_RUN_HOOK, before=_QUIET if quiet else ""), host, *self.options, *more]

    def tools_arguments(self, host: str, *, bare: bool = False) -> list[str]:
        """Return the MCP server's program and arguments. With `bare`, it starts faster, in the way the hook does."""
        # A host starts this with no shell, so on Windows a console program could get a window of its own.
        windowless = sys.platform == "win32"
        if self.is_bundle:
            start = [bundle.program("engramoryw" if windowless else "engramory"), bundle.MARK]
        else:
            python = os.path.join(os.path.dirname(self.python), "pythonw.exe") if windowless else self.python
            options = self._bare_python(_RUN_MODULE)[1:] if bare else ["-I", "-m"]
            start = [python, *options, MODULE]
        return [*start, "mcp", "--host", host, *self.options]

    def tools_entry(self, host: str, *, bare: bool = False) -> ServerEntry:
        command, *arguments = self.tools_arguments(host, bare=bare)
        return {"command": command, "args": arguments}

    def plugin_url(self, name: str) -> str:
        """Return the address of a JavaScript file that a host loads, where it outlasts a new version of Python."""
        lasting = Path(self.root).parent.parent / "engramory-desktop" / name  # See `data-files` in pyproject.toml.
        is_needed = _VERSIONED_FOLDER.search(self.root) and not self.pins_python
        return (lasting if is_needed and lasting.exists() else Path(resource(name))).as_uri()

    def _bare_python(self, code: str, before: str = "") -> list[str]:
        """Return a command that runs code with our package on the path, and skips setting up the other packages."""
        root, folder = self.root, "sys.argv.pop(1)"
        if _VERSIONED_FOLDER.search(root) and not self.pins_python:
            # A new Python moves the package from `lib/python3.11` to `lib/python3.12`, so the command fills that in.
            root = _VERSIONED_FOLDER.sub("{0}.{1}", root.replace("{", "{{").replace("}", "}}"))
            folder += ".format(*sys.version_info)"
        return [self.python, "-I", "-S", "-c", f"import sys;{before}sys.path.append({folder});{code}", root]

    def hook_line(self, host: str, *more: str, powershell: bool = False) -> str:
        """Return the hook as one line for a shell. `powershell` says that the host uses that shell on Windows."""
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

    targets: tuple[ConfigFile, ...]  # The first one holds the hooks. `todo` and `receipt` are about that file.
    # Says what the user still has to do, given the file's text, its receipt, and whether the host has called since.
    todo: Callable[[str, Receipt, bool], Message | None] = nothing_to_do
    receipt: Callable[[], Receipt] = dict  # Gives what to add to the receipt whenever the file is changed.

    @property
    def file(self) -> str:
        return self.targets[0].path


def group(*commands: str, matcher: str | None = None, **options: object) -> Group:
    """Return a group of hooks that run these shell lines."""
    handlers = [{"type": "command", "command": command, "timeout": HOOK_SECONDS, **options} for command in commands]
    return {"matcher": matcher, "hooks": handlers} if matcher else {"hooks": handlers}
