"""The bundle in dist. Building it takes minutes, so pytest runs this file only when it is named."""

import json
import shutil
import subprocess
import sys

import pytest

from engramory_desktop.hosts.registry import HOSTS
from engramory_desktop.service.facade import Service
from tests.benchmarks.timing import medians
from tests.e2e import test_dream, test_tray
from tests.e2e.test_connected import RUN, connect
from tests.e2e.test_dream import elsewhere, learned, observer  # noqa: F401
from tests.e2e.test_tray import notifications  # noqa: F401
from tests.install.uses import (  # noqa: F401
    keep_python_off_the_path,
    screen,
    test_the_hook_runs_as_wired,
    test_the_menu_entry_and_the_login_entry_start_the_tray,
    test_the_tools_run_as_wired,
    use_a_real_host,
)
from tests.support.sandbox import ROOT, lines, make_store, tree, wait_for, write

FOLDER = ROOT / "dist" / ("Engramory Desktop.app/Contents/MacOS" if sys.platform == "darwin" else "engramory-desktop")


@pytest.fixture(autouse=True)
def copy(monkeypatch):
    assert FOLDER.is_dir(), "run `python3 packaging/bootstrap.py bundle` first"
    monkeypatch.setattr("tests.support.sandbox.SCRIPTS", FOLDER)
    return FOLDER


def test_a_day_with_the_bundle(sandbox, screen):  # noqa: F811
    test_tray.test_a_day_with_the_app(sandbox, screen)


@pytest.mark.parametrize("running", [True, False], ids=["app running", "app stopped"])
@pytest.mark.parametrize("host", RUN)
def test_a_real_host_needs_no_python(sandbox, host, running):
    keep_python_off_the_path(sandbox)
    use_a_real_host(sandbox, host, running)


def test_the_bundle_and_an_installed_copy_repair_and_remove_each_others_wiring(sandbox):
    def repairs():
        return [host["needsRepair"] for host in json.loads(sandbox.run("engramory", "hosts", "--json").stdout)["hosts"]]

    connections = Service(sandbox.env).connections
    for host in HOSTS:
        connections.carry_out(connections.plan(host, connects=True))
    assert repairs() == [True] * len(HOSTS)
    for host in HOSTS:
        connect(sandbox, host)
    assert repairs() == [False] * len(HOSTS)
    assert not any(b"engramory_desktop.relay" in data for data in tree(sandbox.home).values())
    assert all(host.connected and host.outdated for host in connections.agents().hosts)
    assert sandbox.run("engramory", "uninstall").returncode == 0
    assert tree(sandbox.home) == {}


def test_an_editor_and_git_get_the_users_own_libraries(sandbox, screen):  # noqa: F811
    make_store(sandbox.global_store)
    seen = {name: sandbox.root / name for name in ("git", "xdg-open")}
    subprocess.run(["git", "init", "-q"], cwd=sandbox.project, check=True)
    for name, then in (("git", f'exec {shutil.which("git")} "$@"'), ("xdg-open", "")):
        script = f'#!/bin/sh\nenv > "{seen[name]}.$$"; mv "{seen[name]}.$$" "{seen[name]}"\n{then}\n'
        write(sandbox.root / "bin" / name, script).chmod(0o755)
    env = screen.env | {"LD_LIBRARY_PATH": "/mine"}
    with sandbox.running("engramory-desktop", env=env) as app:
        screen.press(wait_for(lambda: screen.main_window(app)), "ctrl+2", "End", "Return")
        wait_for(seen["xdg-open"].exists)
    sandbox.run("engramory", "doctor", make_store(sandbox.project / ".engramory-memory"), env=env)
    for file in seen.values():
        assert "LD_LIBRARY_PATH=/mine" in file.read_text().splitlines()
        assert str(FOLDER) not in file.read_text()


def test_dream_reaches_its_model(sandbox, observer, elsewhere, learned):  # noqa: F811
    test_dream.test_claude_code_learns_a_term_for_one_project_and_never_from_a_guest(
        sandbox, observer, elsewhere, learned
    )


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the keyring is the user's own")
@pytest.mark.usefixtures("notifications")
def test_the_keyring_is_found_where_the_session_bus_has_one(sandbox):
    from jeepney.bus_messages import message_bus
    from jeepney.io.blocking import open_dbus_connection

    assert "can keep keys: False" in sandbox.run("engramory", "diagnostics").stdout
    with open_dbus_connection(sandbox.env["DBUS_SESSION_BUS_ADDRESS"]) as bus:
        bus.send_and_get_reply(message_bus.RequestName("org.freedesktop.secrets"))
        assert "can keep keys: True" in sandbox.run("engramory", "diagnostics").stdout


def test_the_diagnostics_name_the_bundled_libraries(sandbox):
    report = sandbox.run("engramory", "diagnostics").stdout
    assert all(part in report for part in (", bundled", "PySide6-Essentials: 6.", "keyring: "))


def test_a_hook_call_is_far_quicker_than_a_command(sandbox, capsys):
    index = write(sandbox.project / ".engramory-memory/MEMORY.md", lines(100))
    payload = json.dumps({"tool_name": "Write", "tool_input": {"file_path": str(index), "content": lines(140)}})

    def timed(*command):
        return lambda: sandbox.run(*command, stdin=payload).check_returncode()

    connect(sandbox, "claude-code")
    paths = (part for name, path in Service(sandbox.env).folders._asdict().items() for part in (f"--{name}", path))
    jobs = {"empty": timed(sys.executable, "-I", "-S", "-c", ""), "hook": timed("engramory-hook", "codex", *paths)}
    empty, alone = medians(30, **jobs)
    with sandbox.running():
        empty_again, asked = medians(30, **jobs)
    (command,) = medians(3, command=timed("engramory", "--version"))
    with capsys.disabled():
        print(f"\nApp running: {asked:.0f} / {empty_again:.0f} ms. Not running: {alone:.0f} / {empty:.0f} ms.")
    assert asked < command / 2
