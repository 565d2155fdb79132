"""What the first release wrote into the hosts' files still runs after an upgrade in place, and needs no repair."""

import asyncio
import configparser
import contextlib
import json
import re
import shlex
import subprocess
import tomllib
from importlib.metadata import entry_points
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from tests.e2e.test_connected import RUN, saving
from tests.e2e.test_tools import save
from tests.support.sandbox import ROOT, SCRIPTS, lines, write

pytestmark = pytest.mark.skipif(
    not re.fullmatch(r"/[\w/.-]+", f"{ROOT}{SCRIPTS}", re.ASCII),
    reason="the saved files are for POSIX paths that need no quoting",
)

RELEASE = Path(__file__).with_name("release_1")
FILES = {
    "claude-settings.json": ".claude/settings.json",
    "claude-state.json": ".claude.json",
    "codex-hooks.json": ".codex/hooks.json",
    "codex-config.toml": ".codex/config.toml",
    "gemini-settings.json": ".gemini/settings.json",
    "dsh-patch.yml": ".dsh/cordis.patch.yml",
}
RELEASED_HOSTS = ("dsh", "claude-code", "codex", "gemini-cli")
each_host = pytest.mark.parametrize("host", RELEASED_HOSTS)


def released(sandbox, name):
    """Return the saved file as the release would have written it for this checkout and sandbox."""
    text = (RELEASE / name).read_text()
    return text.replace("@SCRIPTS@", str(SCRIPTS)).replace("@ROOT@", str(ROOT)).replace("@APP@", str(sandbox.app))


@pytest.fixture(autouse=True)
def wired(sandbox):
    for name, place in FILES.items():
        write(sandbox.home / place, released(sandbox, name))


def dsh_rows(sandbox):
    """Return the bridge's row and the row of the tools."""
    return [entry["insert"][0] for entry in YAML(typ="safe").load(released(sandbox, "dsh-patch.yml"))]


def guard_command(sandbox, host):
    if host == "dsh":
        return shlex.join(dsh_rows(sandbox)[0]["config"]["command"])
    name, event = {
        "claude-code": ("claude-settings.json", "PreToolUse"),
        "codex": ("codex-hooks.json", "PreToolUse"),
        "gemini-cli": ("gemini-settings.json", "BeforeTool"),
    }[host]
    return json.loads(released(sandbox, name))["hooks"][event][0]["hooks"][0]["command"]


def tools_entry(sandbox, host):
    if host == "dsh":
        return dsh_rows(sandbox)[1]["config"]
    if host == "codex":
        return tomllib.loads(released(sandbox, "codex-config.toml"))["mcp_servers"]["engramory"]
    name = "claude-state.json" if host == "claude-code" else "gemini-settings.json"
    return json.loads(released(sandbox, name))["mcpServers"]["engramory"]


@each_host
def test_it_counts_as_connected_and_needs_no_repair(service, host):
    (status,) = [status for status in service.connections.agents().hosts if status.name == host]
    assert (status.connected, status.outdated) == (True, False)
    assert status.todo is None or (host == "codex" and "/hooks" in str(status.todo))  # Nobody has approved them here.


@each_host
def test_it_can_be_disconnected(sandbox, host):
    assert sandbox.run("engramory", "disconnect", host).returncode == 0
    for name, place in FILES.items():
        if host.startswith(name.partition("-")[0]) and (sandbox.home / place).exists():
            assert "engramory" not in (sandbox.home / place).read_text().lower()


@pytest.mark.parametrize("host", ["claude-code", "codex", "gemini-cli", "dsh"])
def test_from_an_installed_wheel_it_needs_no_repair_and_connecting_again_modernises_it(
    sandbox, service, host, monkeypatch
):
    packages = "/venv/lib/python3.11/site-packages"
    for name, place in FILES.items():
        text = released(sandbox, name)
        write(sandbox.home / place, text.replace(f" {ROOT} ", f" {packages} ").replace(f'"{ROOT}"', f'"{packages}"'))
    app = service.connections.installation()._replace(root=packages)
    monkeypatch.setattr(service.connections, "installation", lambda: app)

    def needs_repair():
        return next(status.outdated for status in service.connections.agents().hosts if status.name == host)

    assert not needs_repair()
    plan = service.connections.plan(host, connects=True)
    service.connections.carry_out(plan)
    assert not needs_repair()
    assert service.connections.plan(host, connects=True).is_empty
    if host == "codex":  # Its hooks stay, because a change would void the user's approval.
        assert [Path(file).name for file in plan.files] == ["config.toml"]
        assert "grace" not in Path(plan.files[0]).read_text()
    else:
        assert "python3.11" not in Path(plan.files[0]).read_text()
    service.connections.carry_out(service.connections.plan(host, connects=False))
    assert not any("engramory" in Path(file).read_text().lower() for file in plan.files if Path(file).exists())


@pytest.mark.parametrize("running", [True, False], ids=["app running", "app stopped"])
def test_each_hook_command_denies_a_write_past_the_cap(sandbox, running):
    index = write(sandbox.project / ".engramory-memory/MEMORY.md", "a known line\n")
    with sandbox.running() if running else contextlib.nullcontext():
        for host in RELEASED_HOSTS:
            tool, arguments = saving(host, index, lines(250))[-1]
            payload = {
                "hook_event_name": "BeforeTool" if host == "gemini-cli" else "PreToolUse",
                "session_id": host,
                "cwd": str(sandbox.project),
                "tool_name": tool,
                "tool_input": {"command": arguments} if host == "codex" else arguments,
            }
            command = ["/bin/sh", "-c", guard_command(sandbox, host)]
            done = subprocess.run(command, input=json.dumps(payload), env=sandbox.env, capture_output=True, text=True)
            assert ("250 lines > 200" in done.stdout, done.stderr) == (True, ""), host


@each_host
def test_the_tools_command_saves_a_note(sandbox, host):
    from mcp import Client, StdioServerParameters

    entry = tools_entry(sandbox, host)
    server = StdioServerParameters(command=entry["command"], args=entry["args"], env=sandbox.env, cwd=sandbox.project)

    async def use():
        async with Client(server, read_timeout_seconds=120) as session:
            fact = {"name": "tea", "description": "What they drink", "type": "user", "body": "Green."}
            return await session.call_tool("memory_save", fact)

    assert not asyncio.run(use()).is_error
    assert len(list(sandbox.home.rglob("tea.md"))) == 1


def test_the_bridge_is_where_dsh_looks_for_it(sandbox):
    assert Path(dsh_rows(sandbox)[0]["name"].removeprefix("file://")).is_file()


@each_host
def test_the_real_host_gets_its_memory_its_guard_and_its_tools(sandbox, host):
    index = write(sandbox.project / ".engramory-memory/MEMORY.md", "a known line\n")
    model = RUN[host](sandbox.env, sandbox.project, [*saving(host, index, lines(250)), save(host, "tea")])
    assert "a known line" in model.heard(0)
    assert "past its cap: 250 lines > 200" in model.heard()
    assert len(list(sandbox.home.rglob("tea.md"))) == 1


@pytest.mark.parametrize(
    ("program", "target"),
    [
        ("engramory", "engramory_desktop.cli.main:main"),
        ("engramory-hook", "engramory_desktop.relay:main"),
        ("engramory-desktop", "engramory_desktop.launch:main"),
    ],
)
def test_the_three_commands_start_what_their_released_scripts_import(sandbox, program, target):
    """A script that pip wrote for the release is not written again when a checkout is updated."""
    assert [point.value for point in entry_points(name=program)][:1] == [target]
    done = sandbox.run(program, "--help")
    assert (done.returncode, program in done.stdout) == (0, True)


@pytest.mark.parametrize("name", ["menu.desktop", "autostart.desktop"])
def test_the_menu_entry_and_the_login_entry_start_the_app(sandbox, name):
    entry = configparser.ConfigParser(interpolation=None)
    entry.read_string(released(sandbox, name))
    start = shlex.split(entry["Desktop Entry"]["Exec"])
    pytest.importorskip("PySide6.QtWidgets", reason="Qt lacks a system library", exc_type=ImportError)
    with sandbox.running(*start, env={"QT_QPA_PLATFORM": "offscreen"}):
        assert sandbox.is_running()
