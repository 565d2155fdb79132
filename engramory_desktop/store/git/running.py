"""Finds the user's git and runs it, with no window and within a time limit."""

import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence

_SECONDS = 10
_REDIRECTING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")  # These would name another repository.
_NO_WINDOW = getattr(subprocess, "CREATE_NO_WINDOW", 0)
APPLES_FOLDER = "/usr/bin"
# Homebrew's and MacPorts' folders, which are not on the PATH of an app that macOS starts.
MACOS_FOLDERS = ("/opt/homebrew/bin", "/usr/local/bin", "/opt/local/bin")


def git(
    folder: str, *arguments: str, given: bytes = b"", seconds: float = _SECONDS
) -> subprocess.CompletedProcess[bytes] | None:
    """Run git to ask about a folder. Return None if git is missing or does not answer in time."""
    env = {name: value for name, value in os.environ.items() if name not in _REDIRECTING}
    # A repository's own settings may start no program, and a partial clone may fetch nothing.
    options = ["-c", "core.fsmonitor=false", "-c", "protocol.allow=never", "-C", folder]
    try:
        return run([*options, *arguments], env | {"GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0"}, given, seconds)
    except (OSError, subprocess.TimeoutExpired):
        return None


def run(
    arguments: Sequence[str], env: Mapping[str, str], given: bytes, seconds: float
) -> subprocess.CompletedProcess[bytes]:
    """Run git and return how it ended. Raises FileNotFoundError if there is none, and TimeoutExpired if it is late."""
    process = subprocess.Popen(
        [find_git(env), *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=env,
        start_new_session=True,  # With no terminal, ssh cannot ask for a passphrase.
        creationflags=_NO_WINDOW,
    )
    try:
        output, errors = process.communicate(given, seconds)
    finally:
        if process.poll() is None:
            _end(process)
    return subprocess.CompletedProcess(process.args, process.returncode, output, errors)


def find_git(env: Mapping[str, str], platform: str = sys.platform) -> str:
    """Return the full path of git. Raises FileNotFoundError if it is not installed.

    Given a bare name, Windows would look in the current folder first, which for a hook is someone's repository.
    """
    folders = [*os.get_exec_path(env), *(MACOS_FOLDERS if platform == "darwin" else ())]
    for folder in filter(os.path.isabs, (one.strip('"') for one in folders)):
        path = os.path.join(folder, "git.exe" if platform == "win32" else "git")
        is_apples = platform == "darwin" and os.path.normpath(folder) == APPLES_FOLDER
        if os.path.isfile(path) and os.access(path, os.X_OK) and (not is_apples or _has_apples_tools()):
            return path
    raise FileNotFoundError("git")


def _has_apples_tools() -> bool:
    """Say whether Apple's developer tools are there. Without them, its `git` only opens an offer to install them."""
    done = subprocess.run([f"{APPLES_FOLDER}/xcode-select", "-p"], stdin=subprocess.DEVNULL, capture_output=True)
    return done.returncode == 0 and os.path.isfile(done.stdout.strip() + b"/usr/bin/git")


def _end(process: subprocess.Popen[bytes]) -> None:
    """End git, and the programs that it started. On Windows the `git` on the PATH only starts the real one."""
    with contextlib.suppress(OSError):
        if sys.platform == "win32":
            taskkill = os.path.expandvars(r"%SYSTEMROOT%\System32\taskkill.exe")
            command = [taskkill, "/F", "/T", "/PID", str(process.pid)]
            subprocess.run(command, input=b"", capture_output=True, creationflags=_NO_WINDOW)
        else:
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()
