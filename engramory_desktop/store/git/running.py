"""Runs git to ask about a store or a project."""

import os
import subprocess

_SECONDS = 10
_REDIRECTING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")  # These would name another repository.


def git(
    folder: str, *arguments: str, given: bytes = b"", seconds: float = _SECONDS
) -> subprocess.CompletedProcess[bytes] | None:
    """Run git in a folder. Return None if git is missing or does not answer in time."""
    env = {name: value for name, value in os.environ.items() if name not in _REDIRECTING}
    # A repository's own settings may start no program, and a partial clone may fetch nothing.
    command = ["git", "-c", "core.fsmonitor=false", "-c", "protocol.allow=never", "-C", folder, *arguments]
    try:
        return subprocess.run(
            command,
            input=given,
            env=env | {"GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0"},
            capture_output=True,
            timeout=seconds,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
