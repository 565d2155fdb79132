import json

import pytest

from engramory_desktop.hosts.registry import TITLES
from tests.support.sandbox import make_store, tree, write


def connect(service, host, file=None, reader=False):
    service.connections.carry_out(service.connections.plan(host, file, connects=True), reader=reader)


def test_everything_of_ours_goes_and_the_memory_stays(sandbox, service):
    store = make_store(sandbox.global_store)
    rules = write(sandbox.project / "AGENTS.md", "Mine.\n")
    mine = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "engramory-hook claude-code"}]}]}}
    write(sandbox.home / ".claude/settings.json", json.dumps(mine))
    service.history.record(service.place_named(str(store)))
    before, history = tree(sandbox.home), sandbox.run("engramory", "history", store, "--json").stdout
    for host in TITLES:
        connect(service, host, reader=host == "codex")
    connect(service, "rules", str(rules))
    for command in ("menu", "autostart"):
        sandbox.run("engramory", command, "on")
    done = sandbox.run("engramory", "uninstall")
    assert (done.returncode, done.stderr, done.stdout.count("Disconnected")) == (0, "", 8)
    for said in ("~/src/shop/AGENTS.md", "Start at login is removed", "menu entry is removed", str(sandbox.app)):
        assert said in done.stdout
    assert tree(sandbox.home) == before
    assert json.loads(history)["changes"]
    assert sandbox.run("engramory", "history", store, "--json").stdout == history
    assert service.settings_file.current().reader_hosts == ()
    with sandbox.running():
        again = sandbox.run("engramory", "uninstall").stdout
    assert again.startswith("Nothing was removed.")
    assert "still running" in again


@pytest.mark.parametrize("name", [".claude.json", ".claude/settings.json"])
def test_a_broken_file_is_named_and_stops_nothing_else(sandbox, service, name):
    for host in TITLES:
        connect(service, host, reader=True)
    sandbox.run("engramory", "autostart", "on")
    file = sandbox.home / name
    whole = file.read_bytes()
    write(file, whole[:-9])
    done = sandbox.run("engramory", "uninstall")
    assert done.returncode == 1
    assert f"{file} cannot be read" in done.stderr
    assert tree(sandbox.home) == {file: whole[:-9]}
    assert service.settings_file.current().reader_hosts == ("claude-code",)
    write(file, whole)
    assert sandbox.run("engramory", "uninstall").returncode == 0
    assert tree(sandbox.home) == {}


def test_a_host_that_was_connected_in_another_folder_is_found(sandbox):
    elsewhere = {name: str(sandbox.home / name) for name in ("CODEX_HOME", "CLAUDE_CONFIG_DIR")}
    for host in ("codex", "claude-code"):
        sandbox.run("engramory", "connect", host, env=elsewhere)
    assert len(tree(sandbox.home)) == 4
    assert sandbox.run("engramory", "uninstall").returncode == 0
    assert tree(sandbox.home) == {}
