"""The list of hosts, and the questions that are put to all of them at once."""

import os
from collections.abc import Mapping

from engramory_desktop.guard.edits import Call
from engramory_desktop.hosts.claude_code.descriptor import CLAUDE_CODE
from engramory_desktop.hosts.codex.descriptor import CODEX
from engramory_desktop.hosts.descriptor import Homes, Host
from engramory_desktop.hosts.dsh.descriptor import DSH
from engramory_desktop.hosts.gemini_cli.descriptor import GEMINI_CLI
from engramory_desktop.hosts.hooks import Protocol
from engramory_desktop.hosts.opencode.descriptor import OPENCODE
from engramory_desktop.settings.folders import AppFolders, absolute, app_folders

HOSTS: dict[str, Host] = {host.name: host for host in (DSH, CLAUDE_CODE, CODEX, GEMINI_CLI, OPENCODE)}
# The memory format began as a plugin for this host. Its home holds the global store unless the user names another
# place, and a bridge under an unknown name is taken to use its tools.
DEFAULT_HOST: Host = DSH

TITLES = {name: host.title for name, host in HOSTS.items()}
OWN_MEMORIES = {name: host.own_memory for name, host in HOSTS.items() if host.own_memory}
HOST_VARIABLES = frozenset(name for host in HOSTS.values() for name in (host.home_variable, *host.other_variables))
# By option: the variable whose value Connect passes on to the hook and the MCP server.
HOME_OPTIONS = {host.home_option: host.home_variable for host in HOSTS.values() if host.home_option}
WIRED_OPTIONS = (*(f"--{name}" for name in AppFolders._fields), *HOME_OPTIONS)


class _Bridge(Host):
    """A program that calls the socket under a name that no descriptor has."""

    def __init__(self, name: str) -> None:
        self.name = self.title = name

    def protocol(self) -> Protocol:
        return DEFAULT_HOST.protocol()


def host_named(name: str) -> Host:
    """Return the host's descriptor, or one for a bridge if the name is unknown."""
    return HOSTS.get(name) or _Bridge(name)


def host_homes(environ: Mapping[str, str], otherwise: Homes | None = None) -> Homes:
    """Find each host's home. Where `environ` does not move one, `otherwise` says where it is, if given."""
    user = otherwise.user if otherwise else os.path.expanduser("~")
    homes = {}
    for name, host in HOSTS.items():
        if moved_to := host.moved_to(environ):
            homes[name] = host.home(user, absolute(moved_to))
        else:
            homes[name] = otherwise.of(host) if otherwise else host.home(user, None)
    return Homes(user, homes, otherwise.variables if otherwise else environ)


def as_wired(options: Mapping[str, str], environ: Mapping[str, str]) -> tuple[AppFolders, dict[str, str]]:
    """Return the app's folders and the environment for a process that a host starts.

    The host's environment can differ from the app's, so Connect writes the app's paths into the command as options.
    """
    given = [options.get(f"--{name}", "") for name in AppFolders._fields]
    found = given if all(given) else app_folders(environ)
    homes = {variable: options.get(option, "") for option, variable in HOME_OPTIONS.items()}
    return AppFolders(*(path or default for path, default in zip(given, found, strict=True))), {**homes, **environ}


def read_call(host: str, tool: object, arguments: object, cwd: str | None = None) -> Call:
    """Work out which files a host's tool call reads and writes."""
    if not isinstance(tool, str):
        return Call(needs_path=True)
    return host_named(host).protocol().read_call(tool, arguments if isinstance(arguments, dict) else {}, cwd)


def own_store_holding(
    spelt: str, real: str, homes: Homes, cwd: str | None, environ: Mapping[str, str]
) -> tuple[Host, str] | None:
    """Return the host that loads by itself the store in which a file lies, and that store's folder."""
    for name, memory in OWN_MEMORIES.items():
        if folder := memory.store_holding(spelt, real, homes, cwd, environ):
            return HOSTS[name], folder
    return None


def is_own_store_by_spelling(path: str, homes: Homes) -> bool:
    return any(memory.store_by_spelling(path, homes) for memory in OWN_MEMORIES.values())


def uncapped_homes(homes: Homes) -> set[str]:
    """Return the folders in which a host keeps a MEMORY.md that our cap does not apply to, moved or not."""
    hosts = [host for host in HOSTS.values() if host.has_uncapped_memory]
    return {folder for host in hosts for folder in (homes.of(host), host.home(homes.user, None))}
