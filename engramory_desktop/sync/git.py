"""Runs the user's git for sync, and explains why it failed.

The user's own settings still say how to reach and log in to a server. Their hooks never run, and git can ask nothing:
it has no terminal, and may start no program that would ask in its place.
"""

import os
import re
import subprocess
from collections.abc import Mapping

from engramory_desktop.files.paths import for_shell
from engramory_desktop.messages import Message, UserError, cause, say
from engramory_desktop.store.git.running import run

SECONDS = 120
_SETTINGS = {
    "core.hooksPath": os.devnull,
    "core.fsmonitor": "false",
    "core.ignoreCase": "false",  # Otherwise a commit of `note.md` would overwrite another machine's `Note.md`.
    "core.precomposeUnicode": "false",  # Otherwise macOS would respell a path that we give, and not find it.
    "credential.interactive": "false",
    "diff.orderFile": os.devnull,
    "http.lowSpeedLimit": "1",  # These two give up on a server that has stopped answering.
    "http.lowSpeedTime": "20",
    "init.defaultBranch": "main",
    "i18n.logOutputEncoding": "UTF-8",
    "log.showRoot": "true",
    "log.showSignature": "false",
    "maintenance.auto": "false",
    "gc.autoDetach": "false",
    "push.gpgSign": "false",
    "push.pushOption": "",
}
_ENVIRONMENT = {
    "LC_ALL": "C",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "GIT_DEFAULT_HASH": "sha1",
    "GIT_LITERAL_PATHSPECS": "1",
}
# These would name another repository, or ask for a password.
_DROPPED = re.compile(
    r"GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|NAMESPACE|\w+_PATHSPECS)|SSH_ASKPASS|LANGUAGE"
)
_LOGIN = re.compile(
    r"Authentication failed|could not read (Username|Password)|Permission denied \(|Permission to \S+ denied"
    r"|error: 40[13]|Access denied|unable to get password"
)
_NETWORK = re.compile(
    r"resolve (host|proxy)|Connection (refused|timed out|reset|closed)|(Failed|unable|n't) (to )?connect|unreachable"
    r"|No route to host|timed out|too slow|Empty reply|error: 5\d\d",
    re.IGNORECASE,
)
_NO_REPOSITORY = re.compile(r"not appear to be a git repository|repository.* (not found|does not exist)", re.IGNORECASE)
_CREDENTIALS = re.compile(r"(?<=https://)[^/@\s]+@|(?<=http://)[^/@\s]+@|(?<=://)[^/@:\s]*:[^/@\s]*@")
_MOST_WORDS = 300


def run_git(
    environ: Mapping[str, str], *arguments: str, given: bytes = b"", seconds: float = SECONDS
) -> subprocess.CompletedProcess[bytes]:
    """Run git and return how it ended. Raises UserError if there is no git, or it does not finish in time."""
    env = {name: value for name, value in environ.items() if not _DROPPED.fullmatch(name)} | _ENVIRONMENT
    settings = [part for name, value in _SETTINGS.items() for part in ("-c", f"{name}={value}")]
    try:
        return run([*settings, *arguments], env, given, seconds)
    except FileNotFoundError:
        raise UserError(say("Sync needs git, which was not found. Install git, and put it on the PATH.")) from None
    except OSError as error:
        raise UserError(say("git cannot be started: {cause}. Install it again.", cause=cause(error))) from error
    except subprocess.TimeoutExpired:
        message = say("git did not finish in {count} seconds. Check the network, and sync again.", count=seconds)
        raise UserError(message) from None


def without_credentials(text: str) -> str:
    """Return a text without the passwords and tokens that its addresses hold."""
    return _CREDENTIALS.sub("", text)


def words_of(done: subprocess.CompletedProcess[bytes]) -> str:
    """Return what git said about a failure, on one line."""
    lines = without_credentials(done.stderr.decode(errors="replace")).splitlines()
    said = (re.sub(r"^(fatal|error|remote): ", "", line).strip() for line in lines if not line.startswith("hint:"))
    return " ".join(filter(None, said))[:_MOST_WORDS]


def explain_failure(done: subprocess.CompletedProcess[bytes], target: str) -> Message:
    """Name the cause of a failed fetch or push, and its cure."""
    said, target, words = done.stderr.decode(errors="replace"), without_credentials(target), words_of(done)
    if b"[remote rejected]" in done.stdout:
        return say(
            "{target} rejected the push. Nothing is lost. Allow pushes to its branch and sync again. Git said: {words}",
            target=target,
            words=words,
        )
    if "dubious ownership" in said:
        return say(
            "git does not trust {target}, because it does not seem to be yours, as often on a share or a USB drive. "
            "If it is yours, run `git ls-remote {folder}` in a terminal and do as git advises, then sync again.",
            target=target,
            folder=for_shell(target),
        )
    if "Host key verification failed" in said:
        return say(
            "ssh does not trust the server of {target}. Run `git ls-remote {target}` in a terminal and check the "
            "server's key, then sync again.",
            target=target,
        )
    if _LOGIN.search(said):
        return say(
            "{target} refused the login. Sync never asks for a password, so give git a credential helper or an SSH "
            "key that may write there. `git ls-remote {target}` must work without asking.",
            target=target,
        )
    if _NETWORK.search(said):
        return say(
            "{target} cannot be reached. Check the network and the address, and sync again. Git said: {words}",
            target=target,
            words=words,
        )
    if _NO_REPOSITORY.search(said):
        return say(
            "There is no repository at {target}. Check the address, connect its drive, or create the repository, and "
            "sync again.",
            target=target,
        )
    return say(
        "git could not sync with {target}. Check that you may read and write it, and sync again. Git said: {words}",
        target=target,
        words=words,
    )
