"""Which git is run, and how its spelling of names is met. macOS is simulated."""

import pytest

from engramory_desktop.store.git import running
from engramory_desktop.upkeep.losses import in_git
from tests.support.repositories import commit, make_repository
from tests.support.sandbox import write


def program(path, script=""):
    write(path, f"#!/bin/sh\n{script}\n").chmod(0o755)
    return str(path)


def test_a_git_in_the_current_folder_is_never_run(sandbox, monkeypatch):
    program(sandbox.project / "git", "echo planted")
    monkeypatch.chdir(sandbox.project)
    monkeypatch.setenv("PATH", f".::{sandbox.env['PATH']}")
    assert running.git(str(sandbox.project), "version").stdout.startswith(b"git version")


def test_apples_git_is_used_only_once_the_developer_tools_are_there(sandbox, monkeypatch):
    apples, brew, tools = (sandbox.root / name for name in ("usr-bin", "brew", "tools"))
    monkeypatch.setattr(running, "APPLES_FOLDER", str(apples))
    monkeypatch.setattr(running, "MACOS_FOLDERS", (str(brew),))
    stub, env = program(apples / "git"), {"PATH": str(apples)}
    for answer in ("exit 2", f"echo {tools}"):  # They were never installed, or an upgrade of macOS removed them.
        program(apples / "xcode-select", answer)
        with pytest.raises(FileNotFoundError):
            running.find_git(env, "darwin")
    assert program(brew / "git") == running.find_git(env, "darwin")
    program(tools / "usr/bin/git")
    assert running.find_git(env, "darwin") == stub


def test_on_macos_a_note_is_found_in_git_whichever_way_its_accents_are_encoded(sandbox, monkeypatch):
    monkeypatch.setattr(in_git, "COMPOSES_NAMES", True)
    commit(make_repository(sandbox.project), "caf\u00e9.md", "Committed.\n")
    root, file = str(sandbox.project), "cafe\u0301.md"
    assert in_git.git_has(root, file, b"Committed.\n")
    assert in_git.ask_git(root, {file: (b"On another branch.\n", b"Committed.\n")}).explained == {file}
    assert not in_git.ask_git(root, {file: (b"Committed.\n", None)}).explained  # Deleted, and not by git.
