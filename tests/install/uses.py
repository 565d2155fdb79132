"""What any installed copy must do. The module that imports these tests says which copy, by its `copy` fixture."""

import asyncio
import configparser
import contextlib
import json
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from engramory_desktop.desktop.qt_libraries import missing_libraries
from tests.e2e.test_connected import RUN, connect, saving
from tests.e2e.test_tools import save
from tests.support.sandbox import lines, make_store, wait_for, write
from tests.support.screen import Screen

OVER = json.dumps({"tool_name": "Write", "tool_input": {"file_path": "MEMORY.md", "content": lines(250)}})


@pytest.fixture
def screen(sandbox):
    if sys.platform != "linux" or missing_libraries("xcb"):
        pytest.skip("needs Qt on X11")
    with Screen(sandbox.env) as screen:
        yield screen


def use_a_real_host(sandbox, host, running):
    index = write(sandbox.project / ".engramory-memory/MEMORY.md", "a known line\n")
    connect(sandbox, host)
    script = [*saving(host, index, lines(250)), save(host, "tea")]
    with sandbox.running() if running else contextlib.nullcontext():
        model = RUN[host](sandbox.env, sandbox.project, script)
    assert "a known line" in model.heard(0)
    assert "past its cap: 250 lines > 200" in model.heard()
    assert "- entry" not in index.read_text()
    assert len(list(sandbox.home.rglob("tea.md"))) == 1


def test_the_menu_entry_and_the_login_entry_start_the_tray(sandbox, copy, screen):
    sandbox.configure(language="zh-CN")
    make_store(sandbox.global_store)
    for command, folder in (("autostart", ".config/autostart"), ("menu", ".local/share/applications")):
        assert sandbox.run("engramory", command, "on").stdout.endswith(" is on.\n")
        entry = configparser.ConfigParser(interpolation=None)
        entry.read(sandbox.home / folder / "engramory-desktop.desktop")
        start = shlex.split(entry["Desktop Entry"]["Exec"])
        assert start[2].startswith(str(copy))
        with sandbox.running(*start, env=screen.env) as app:
            wait_for(lambda: screen.icon(app))
            if command == "menu":
                wait_for(lambda: screen.main_window(app))
            else:
                assert not screen.main_window(app)
            assert app.output() == ""


def test_the_hook_runs_as_wired(sandbox, copy):
    connect(sandbox, "claude-code")
    hooks = json.loads((sandbox.home / ".claude/settings.json").read_bytes())["hooks"]
    (handler,) = hooks["PreToolUse"][0]["hooks"]
    wired = [handler["command"], *handler["args"]]
    assert Path(wired[0]).is_relative_to(copy)
    for app in (contextlib.nullcontext(), sandbox.running()):
        with app:
            for command in (["engramory-hook", "claude-code"], wired):
                assert "250 lines > 200" in json.loads(sandbox.run(*command, stdin=OVER).stdout)["reason"]


def test_the_tools_run_as_wired(sandbox, copy):
    from mcp import Client, StdioServerParameters

    connect(sandbox, "claude-code")
    entry = json.loads((sandbox.home / ".claude.json").read_bytes())["mcpServers"]["engramory"]
    assert entry["command"].startswith(str(copy))

    async def use():
        server = StdioServerParameters(command=entry["command"], args=entry["args"], env=sandbox.env, cwd=sandbox.home)
        async with Client(server, read_timeout_seconds=120) as session:
            fact = {"name": "tea", "description": "What they drink", "type": "user"}
            bodies = "Green.", "ghp_" + "aB3dE6gH9" * 4
            return [await session.call_tool("memory_save", fact | {"body": body}) for body in bodies]

    saved, refused = asyncio.run(use())
    assert json.loads(saved.content[0].text)["indexed"]
    assert refused.is_error
    assert "GitHub" in refused.content[0].text


def keep_python_off_the_path(sandbox):
    for name in ("sh", "bash", "env", "git", "uname"):
        (sandbox.root / "bin" / name).symlink_to(shutil.which(name))
    sandbox.env["PATH"] = str(sandbox.root / "bin")
