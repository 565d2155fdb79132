"""Asking git about a store."""

import os
import subprocess

_SECONDS = 10


def git(folder: str, *arguments: str, given: bytes = b"") -> subprocess.CompletedProcess[bytes] | None:
    """None where git is missing or does not answer."""
    env = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE")}
    # A repository's own settings may start no program, and a partial clone may fetch nothing.
    command = ["git", "-c", "core.fsmonitor=false", "-c", "protocol.allow=never", "-C", folder, *arguments]
    try:
        return subprocess.run(
            command,
            input=given,
            env=env | {"GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0"},
            capture_output=True,
            timeout=_SECONDS,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
