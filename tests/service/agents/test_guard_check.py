"""Which file is the index, and the refusals that come before the cap."""

import os

import pytest

from engramory_desktop.service.agents import guard_check
from tests.support.sandbox import lines, make_store, write


@pytest.fixture
def denied(check):
    return lambda path, **more: bool(check("write", file_path=path, content=lines(250), **more).reason)


def test_by_name_in_any_case_and_through_links(sandbox, denied):
    (sandbox.project / "idx.md").symlink_to("MEMORY.md")
    (sandbox.home / "MEMORY.md").symlink_to("other.md")
    assert all(map(denied, ["MEMORY.md", "deep/memory.MD", "idx.md", sandbox.home / "MEMORY.md"]))
    assert not any(map(denied, ["note.md", "MEMORY.md.bak", "MEMORY.md/note.md"]))


def test_a_relative_path_goes_by_the_conversations_directory_never_the_apps(sandbox, denied, monkeypatch):
    write(sandbox.project / "MEMORY.md", lines(300))
    monkeypatch.chdir(sandbox.project)
    assert [denied("MEMORY.md", cwd=cwd) for cwd in (sandbox.project, sandbox.home, None)] == [False, True, True]


def test_another_index_name(sandbox, denied):
    sandbox.configure(indexName="INDEX.md")
    assert [denied(path) for path in ("index.md", "MEMORY.md", sandbox.claude_memory() / "MEMORY.md")] == [
        True,
        False,
        True,
    ]
    assert denied("OTHER.md", env={"ENGRAMORY_INDEX_NAME": "OTHER.md"})


def test_exempt_files(sandbox, denied):
    sandbox.configure(unguarded=["~/src/shop/docs/MEMORY.md"])
    assert not any(
        map(
            denied,
            [
                "docs/MEMORY.md",
                sandbox.home / ".gemini/tmp/1/memory/MEMORY.md",
                sandbox.home / ".codex/memories/MEMORY.md",
            ],
        )
    )
    assert all(
        map(denied, ["MEMORY.md", ".codex/MEMORY.md", sandbox.home / ".codex/worktrees/1/.engramory-memory/MEMORY.md"])
    )


def test_a_pin_is_one_file_by_identity(sandbox, denied):
    pin = write(sandbox.home / "notes/index.md", "")
    (sandbox.home / "notes/sub").mkdir()
    (sandbox.project / "link").symlink_to(sandbox.home / "notes/sub")
    os.link(pin, sandbox.project / "hard.md")
    sandbox.configure(indexPath=pin)
    assert all(map(denied, [pin, "link/../index.md", "hard.md"]))
    assert not any(map(denied, ["MEMORY.md", "index.md"]))
    sandbox.configure(indexPath="not/yet.md")
    assert [denied(sandbox.project / "not/yet.md", cwd=cwd) for cwd in (sandbox.project, sandbox.home)] == [True, False]


def test_a_network_path_is_judged_by_its_spelling(denied, monkeypatch):
    looked_up, real = [], os.lstat
    monkeypatch.setattr(os, "lstat", lambda path: looked_up.append(str(path)) or real(path))
    assert [denied(f"\\\\server\\share\\{name}") for name in ("memory.md", "note.md")] == [True, False]
    assert not [path for path in looked_up if "server" in path]


def test_claude_codes_folders_have_its_measure_whoever_writes(sandbox, check):
    write(sandbox.project / ".claude/settings.local.json", '{"autoMemoryDirectory": "~/moved"}')
    linked = sandbox.claude_memory(sandbox.home)
    linked.parent.mkdir(parents=True)
    linked.symlink_to(make_store(sandbox.home / "synced"))
    for folder, cwd in (
        (sandbox.claude_memory(), None),
        (sandbox.project / ".claude/agent-memory/reviewer", None),
        (sandbox.home / "moved", sandbox.project),
        (sandbox.home / "synced", sandbox.home),
    ):
        index = folder / "MEMORY.md"
        assert "25300 characters > 25000" in check("write", cwd=cwd, file_path=index, content="x" * 25_300).reason
        assert check("write", cwd=cwd, file_path=index, content="中" * 20_000).reason is None


def test_no_agent_writes_the_apps_own_files(sandbox, check):
    sandbox.app.mkdir()
    sandbox.settings.symlink_to(write(sandbox.home / "dotfiles.toml", 'globalStore = "~/../app/memory"'))
    (sandbox.project / "link").symlink_to(sandbox.app)
    for path in (
        sandbox.settings,
        sandbox.home / "dotfiles.toml",
        "link/last-good-settings.toml",
        sandbox.app / "logs/x",
    ):
        assert "own settings" in check("write", file_path=path, content="").reason
        assert check("Edit", "claude-code", file_path=path).reason
        assert check("read", file_path=path).reason is None
    assert check("write", file_path=sandbox.app / "memory/note.md", content="").reason is None


def test_a_reader_writes_only_its_own_memory(sandbox, check):
    sandbox.configure(readerHosts=["claude-code", "dsh"], stores=["~/extra"])

    def refused(host, path):
        return "reader" in (check("Write" if host != "dsh" else "write", host, file_path=path, content="").reason or "")

    for path in (sandbox.global_store / "a.md", ".engramory-memory/a.md", sandbox.home / "extra/a.md"):
        assert refused("claude-code", path)
    assert [refused(host, sandbox.claude_memory() / "a.md") for host in ("claude-code", "dsh")] == [False, True]
    assert not refused("dsh", "main.py")


def test_a_failing_guard_lets_the_call_through_except_in_social_mode(sandbox, denied, monkeypatch, caplog):
    monkeypatch.setattr(guard_check, "judge", lambda *_: 1 / 0)
    assert not denied("MEMORY.md")
    assert "ZeroDivisionError" in caplog.text
    sandbox.configure(companion=True, audience="social")
    assert denied("MEMORY.md")
