"""The names that instruction files have by default, for all hosts together."""

import os

from engramory_desktop.hosts.registry import HOSTS

# Paths within a project's folder. That of a folder of rules ends in `/`.
INSTRUCTION_NAMES = tuple(dict.fromkeys(name for host in HOSTS.values() for name in host.instruction_names))


def is_named_as_instructions(path: str) -> bool:
    """Tell whether a file has the name of some host's instruction file, or lies in a folder of rules."""
    path = "/" + path.replace(os.sep, "/").lower()
    names = ("/" + name.lower() for name in INSTRUCTION_NAMES)
    return any(name in path if name.endswith("/") else path.endswith(name) for name in names)
