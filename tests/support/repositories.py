"""Real git repositories in the scratch home."""

import subprocess

from tests.support.sandbox import write


def git(folder, *arguments):
    who = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "init.defaultBranch=main"]
    command = ["git", *who, "-c", "maintenance.auto=false", "-C", folder, *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def commit(folder, file="README.md", text=None):
    write(folder / file, text or f"About {folder}\n")
    git(folder, "add", "-f", file)
    git(folder, "commit", "-m", f"Add {file}")


def make_repository(folder, origin=None, text=None):
    """Its root commit is unlike that of any repository made at another path, or with another text."""
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init")
    commit(folder, text=text)
    if origin:
        git(folder, "remote", "add", "origin", origin)
    return folder


def clone(source, folder, origin, *options):
    git(source.parent, "clone", *options, source.as_uri(), folder)
    git(folder, "remote", "set-url", "origin", origin)
    return folder
