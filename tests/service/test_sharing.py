"""Consent to sharing Claude Code's memory, and what Disconnect says, through the real commands."""

import os
import subprocess

import pytest

from engramory_desktop.service.agents.calls import Caller
from engramory_desktop.upkeep.editing.saving import Fact
from tests.support.calls import context_of
from tests.support.sandbox import SCRIPTS, make_store

OTHERS = ["dsh", "codex", "gemini-cli", "some-bridge"]


@pytest.fixture
def receivers(sandbox, service):
    """Return the agents whose context holds Claude Code's note."""
    make_store(sandbox.claude_memory(), ["auto"])
    return lambda: [
        host for host in OTHERS if "auto.md" in context_of(service, Caller(host, str(sandbox.project), {}))[0]
    ]


@pytest.fixture
def run(sandbox):
    def run(*arguments):
        done = sandbox.run("engramory", *arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def on_terminal(sandbox, typed, *arguments):
    ours, theirs = os.openpty()
    with open(ours, "r+b", buffering=0) as terminal:
        command = [SCRIPTS / "engramory", *arguments]
        process = subprocess.Popen(command, env=sandbox.env, stdin=theirs, stdout=theirs, stderr=theirs)
        os.close(theirs)
        terminal.write(typed)
        shown = b""
        try:
            while chunk := terminal.read(4096):
                shown += chunk
        except OSError:  # Linux reports the end of a terminal's output as an error.
            pass
        return process.wait(60), shown.decode()


def test_without_a_terminal_only_the_flag_shares_and_only_with_that_agent(run, receivers):
    assert "--share-claude-memory" in run("connect", "codex")
    run("connect", "codex", "--share-claude-memory", "--dry-run")
    assert receivers() == []
    run("connect", "codex", "--share-claude-memory")
    run("connect", "codex")
    assert receivers() == ["codex"]
    run("disconnect", "codex")
    run("connect", "codex")
    assert receivers() == []


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("typed", "expected"), [(b"\n", ["codex"]), (b"n\n", [])])
def test_a_terminal_asks_once_and_proposes_yes(sandbox, service, receivers, typed, expected):
    assert "vendor of Codex's model" in on_terminal(sandbox, typed, "connect", "codex")[1]
    assert "vendor" not in on_terminal(sandbox, b"y\n", "connect", "codex")[1]
    assert receivers() == expected
    assert service.connections.agents().not_asked_about_sharing == []


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a pseudo-terminal")
def test_leaving_the_question_unanswered_changes_nothing(sandbox, service, receivers):
    status, shown = on_terminal(sandbox, b"\x04", "connect", "codex")
    assert status != 0
    assert "Traceback" not in shown
    assert (receivers(), service.connections.agents().connected) == ([], [])


def test_sharing_with_all_can_be_taken_from_one_agent_alone(run, receivers):
    run("connect", "claude-code", "--share-claude-memory")
    run("connect", "gemini-cli")
    assert receivers() == OTHERS
    run("connect", "codex", "--no-share-claude-memory")
    assert receivers() == ["dsh", "gemini-cli", "some-bridge"]
    run("disconnect", "gemini-cli")
    assert receivers() == ["dsh", "some-bridge"]
    run("connect", "codex", "--share-claude-memory")
    assert receivers() == ["dsh", "codex", "some-bridge"]
    run("connect", "claude-code", "--no-share-claude-memory")
    assert receivers() == []


@pytest.mark.parametrize("command", [["disconnect", "codex"], ["uninstall"]])
def test_leaving_names_the_notes_that_the_agent_had(sandbox, service, run, receivers, command):
    (blog := sandbox.home / "blog").mkdir()
    kept = service.notes.save(Caller("codex", str(blog), {}), Fact("a", "d", "project", "Body"))["store"]
    make_store(sandbox.global_store, ["one", "two"])
    run("connect", "codex", "--share-claude-memory")
    assert receivers() == ["codex"]
    said = run(*command)
    assert "Codex will stop seeing these notes" in said
    assert "Global, 2 notes: ~/.dsh/.engramory-memory" in said
    for name, store in (("blog", kept), ("shop", sandbox.claude_memory())):
        assert f"{name}, 1 note: ~/{os.path.relpath(store, sandbox.home)}" in said
    assert receivers() == []


def test_notes_that_an_agent_never_had_or_loads_by_itself_are_not_named(sandbox, run, receivers):
    receivers()
    for host in ("codex", "claude-code"):
        run("connect", host)
        assert "stop seeing" not in run("disconnect", host)
