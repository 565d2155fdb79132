import json
import stat
import subprocess
import sys

import pytest

from engramory_desktop.messages import UserError
from engramory_desktop.service.facade import Service
from tests.support.sandbox import ROOT, lines, write

FILES = {
    "dsh": ".dsh/cordis.patch.yml",
    "claude-code": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini-cli": ".gemini/settings.json",
}
each_host = pytest.mark.parametrize("host", FILES)


def change(service, host, connects=True, file=None, reader=False):
    service.connections.carry_out(service.connections.plan(host, file and str(file), connects=connects), reader=reader)


def status(service, host):
    return next(status for status in service.connections.agents().hosts if status.name == host)


@each_host
def test_connecting_and_disconnecting_leaves_no_trace_in_an_empty_home(sandbox, service, host):
    before = set(sandbox.home.rglob("*"))
    change(service, host, reader=True)
    written = (sandbox.home / FILES[host]).stat()
    assert status(service, host)[2:5] == (True, True, True)
    change(service, host, reader=True)
    assert (sandbox.home / FILES[host]).stat().st_mtime_ns == written.st_mtime_ns
    change(service, host, connects=False)
    assert set(sandbox.home.rglob("*")) == before
    assert sandbox.settings.read_text() == ""


@each_host
def test_a_linked_file_stays_a_link_and_keeps_its_mode_bom_and_line_endings(sandbox, service, host):
    original = ("\ufeff# mine\r\n[]\r\n" if host == "dsh" else '\ufeff{\r\n\t"model": "m"\r\n}\r\n').encode()
    target, link = write(sandbox.home / "dotfiles/file", original), sandbox.home / FILES[host]
    target.chmod(0o640)
    link.parent.mkdir()
    link.symlink_to(target)
    change(service, host)
    assert b"engramory" in target.read_bytes()
    assert target.read_bytes().count(b"\n") == target.read_bytes().count(b"\r\n")
    change(service, host, connects=False)
    assert (link.is_symlink(), target.read_bytes(), stat.S_IMODE(target.stat().st_mode)) == (True, original, 0o640)


@each_host
@pytest.mark.parametrize(
    "broken",
    [b'\n{"a": [1,\n', b'{"hooks": 5}', "{}".encode("utf-16"), b"[" * 5000],
    ids=["syntax", "shape", "encoding", "depth"],
)
def test_a_configuration_that_does_not_parse_is_reported_and_never_rewritten(sandbox, service, host, broken):
    file = write(sandbox.home / FILES[host], broken)
    for connects in (True, False):
        with pytest.raises(UserError, match="left as it is"):
            change(service, host, connects)
    assert str(file) in str(status(service, host).todo)
    assert file.read_bytes() == broken


def test_a_file_that_changed_since_the_preview_is_left_alone(sandbox, service):
    plan = service.connections.plan("codex", connects=True)
    write(sandbox.home / FILES["codex"], '{"new": 1}')
    with pytest.raises(UserError, match="changed meanwhile"):
        service.connections.carry_out(plan)
    assert (sandbox.home / FILES["codex"]).read_text() == '{"new": 1}'


def test_what_the_user_added_while_connected_stays(sandbox, service):
    file = sandbox.home / FILES["claude-code"]
    change(service, "claude-code")
    settings = json.loads(file.read_text()) | {"disableAllHooks": True}
    settings["hooks"]["Stop"].append({"hooks": [{"command": "mine"}]})
    write(file, json.dumps(settings))
    assert "disableAllHooks" in str(status(service, "claude-code").todo)
    change(service, "claude-code", connects=False)
    assert json.loads(file.read_text()) == {
        "hooks": {"Stop": [{"hooks": [{"command": "mine"}]}]},
        "disableAllHooks": True,
    }


@each_host
def test_a_moved_app_offers_repair(sandbox, service, host, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "executable", "/old place/bin/python")
        change(service, host)
    assert status(service, host).outdated
    change(service, host)
    assert not status(service, host).outdated
    assert "old place" not in (sandbox.home / FILES[host]).read_text()
    change(service, host, connects=False)
    assert not (sandbox.home / FILES[host]).exists()


def test_the_hook_command_works_from_an_odd_place_and_is_harmless_once_the_app_is_gone(sandbox):
    odd = sandbox.root / 'it\'s "a" 文件 $HOME'
    odd.mkdir()
    (odd / "engramory_desktop").symlink_to(ROOT / "engramory_desktop")
    app = (
        Service({**sandbox.env, "ENGRAMORY_HOME": str(odd / "home")}).connections.installation()._replace(root=str(odd))
    )
    payload = json.dumps({"tool_name": "Write", "tool_input": {"file_path": "/MEMORY.md", "content": lines(250)}})

    def run(app):
        done = subprocess.run(
            app.hook_line("claude-code"), shell=True, input=payload, env={}, capture_output=True, text=True
        )
        return done.returncode, "250 lines" in done.stdout

    assert run(app) == (0, True)
    (odd / "engramory_desktop").unlink()
    assert run(app) == run(app._replace(python="/gone/python")) == (0, False)
    assert subprocess.run(app.hook_arguments("claude-code"), capture_output=True).returncode == 1  # 2 would block.


def test_a_rules_file(sandbox, service):
    file = write(sandbox.project / "AGENTS.md", "# Mine\n")
    change(service, "rules", file=file)
    assert "`~/.dsh/.engramory-memory`" in file.read_text()
    write(file, file.read_text() + "\nAdded later.\n")
    sandbox.configure(maxLines=77)
    assert service.connections.agents().rules_files[0].outdated
    change(service, "rules", file=file)
    assert file.read_text().count("first 77 lines") == file.read_text().count("engramory:begin") == 1
    change(service, "rules", connects=False, file=file)
    assert file.read_text() == "# Mine\n\nAdded later.\n"
    write(file, "<!-- engramory:begin -->\nMine, after the end mark was lost.\n")
    with pytest.raises(UserError, match="do not pair up"):
        change(service, "rules", connects=False, file=file)


def test_the_commands(sandbox):
    def hosts():
        return {
            host.pop("name"): host for host in json.loads(sandbox.run("engramory", "hosts", "--json").stdout)["hosts"]
        }

    write(sandbox.root / "bin/gemini", "").chmod(0o755)
    assert '+    "PreToolUse": [' in sandbox.run("engramory", "connect", "codex", "--dry-run").stdout
    assert [name for name, host in hosts().items() if host["found"]] == ["gemini-cli"]
    assert "/hooks" in sandbox.run("engramory", "connect", "codex").stdout
    assert "Also writing the memory: Codex" in sandbox.run("engramory", "connect", "claude-code").stdout
    assert "Also writing" not in sandbox.run("engramory", "connect", "claude-code", "--reader").stdout
    assert hosts()["claude-code"] == {
        "found": True,
        "connected": True,
        "reader": True,
        "lastCall": None,
        "needsRepair": False,
        "todo": None,
    }
    sandbox.run("engramory-hook", "claude-code", stdin='{"tool_name": "Read"}')
    assert hosts()["claude-code"]["lastCall"].startswith("20")
    assert "connected as a reader, last call" in sandbox.run("engramory", "hosts").stdout
    assert [sandbox.run("engramory", "disconnect", "codex").stdout[:12] for _ in range(2)] == [
        "Disconnected",
        "codex was no",
    ]


def test_connecting_again_keeps_a_readers_role(sandbox):
    said = [sandbox.run("engramory", "connect", "dsh", *role).stdout for role in (["--reader"], [], ["--writer"])]
    assert ["connected as a reader" in text for text in said] == [True, True, False]


def test_a_bom_that_the_host_cannot_read_is_away_while_it_is_connected(sandbox):
    file = write(sandbox.home / ".codex/hooks.json", "\ufeff{}\n")
    sandbox.run("engramory", "connect", "codex")
    assert file.read_bytes().startswith(b"{")
    sandbox.run("engramory", "disconnect", "codex")
    assert file.read_text("utf-8") == "\ufeff{}\n"


def test_a_link_to_nothing_is_one_again(sandbox):
    (sandbox.home / ".claude").mkdir()
    (link := sandbox.home / ".claude/settings.json").symlink_to(sandbox.home / "dotfile.json")
    for command in ("connect", "disconnect"):
        sandbox.run("engramory", command, "claude-code")
        assert (link.is_symlink(), link.exists()) == (True, command == "connect")


def test_the_preview_shows_no_key(sandbox):
    write(sandbox.home / ".claude/settings.json", '{"env":{"ANTHROPIC_API_KEY":"dummy-key"}}')
    assert '"ANTHROPIC_API_KEY":"…"' in sandbox.run("engramory", "connect", "claude-code", "--dry-run").stdout
