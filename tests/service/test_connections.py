import json
import stat
import subprocess
import sys
import tomllib

import pytest

from engramory_desktop.hosts.config_files import changes
from engramory_desktop.hosts.memory_tools import TOOLS
from engramory_desktop.messages import UserError
from engramory_desktop.service.facade import Service
from tests.support.sandbox import ROOT, lines, tree, write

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
    assert "Its rules are from another version" in str(service.connections.agents().rules_files[0].todo)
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


BUSY = {"claude-code": ".claude.json", "codex": ".codex/config.toml"}
each_busy_host = pytest.mark.parametrize("host", BUSY)


def setting(host, value):
    return f'{{\n  "mine": "{value}"\n}}\n' if host == "claude-code" else f'mine = "{value}"\n'


@each_busy_host
def test_the_second_file_stays_a_link_and_gets_its_bytes_back(sandbox, service, host):
    original = ("\ufeff" + setting(host, "x")).replace("\n", "\r\n").encode()
    target, link = write(sandbox.home / "dotfiles/file", original), sandbox.home / BUSY[host]
    link.parent.mkdir(exist_ok=True)
    link.symlink_to(target)
    change(service, host)
    assert b"engramory_desktop.cli" in target.read_bytes()
    assert target.read_bytes().count(b"\n") == target.read_bytes().count(b"\r\n")
    assert service.connections.plan(host, connects=True).is_empty
    change(service, host, connects=False)
    assert (link.is_symlink(), target.read_bytes()) == (True, original)


@each_busy_host
def test_what_a_running_host_writes_after_the_preview_stays(sandbox, service, host):
    plan = service.connections.plan(host, connects=True)
    file = write(sandbox.home / BUSY[host], setting(host, "first"))
    service.connections.carry_out(plan)
    assert (status(service, host).connected, status(service, host).outdated) == (True, False)
    plan = service.connections.plan(host, connects=False)
    write(file, file.read_text().replace("first", "second"))
    service.connections.carry_out(plan)
    assert file.read_text() == setting(host, "second")


@each_busy_host
def test_when_the_second_file_does_not_parse_nothing_is_written(sandbox, service, host):
    plan = service.connections.plan(host, connects=True)
    file = write(sandbox.home / BUSY[host], "{ oops")
    for attempt in (lambda: service.connections.carry_out(plan, reader=True), lambda: change(service, host)):
        with pytest.raises(UserError, match="cannot be read"):
            attempt()
    assert tree(sandbox.home) == {file: b"{ oops"}
    assert not status(service, host).reader
    assert str(file) in str(status(service, host).todo)


@each_busy_host
def test_missing_tools_need_repair(sandbox, service, host):
    change(service, host)
    assert not status(service, host).outdated
    write(sandbox.home / BUSY[host], setting(host, "x"))
    assert status(service, host).outdated
    assert service.connections.plan(host, connects=True).files == [str(sandbox.home / BUSY[host])]
    change(service, host)
    assert not status(service, host).outdated


@each_host
def test_a_server_of_the_users_with_our_name_is_left_alone(sandbox, service, host):
    text = {
        "dsh": "- insert: [{id: mine, config: {serverName: engramory}}]\n",
        "codex": '[mcp_servers.engramory]\ncommand = "mine"\n',
    }.get(host, '{"mcpServers": {"engramory": {"command": "mine"}}}')
    file = write(sandbox.home / (FILES | BUSY)[host], text)
    with pytest.raises(UserError, match="another MCP server named engramory"):
        change(service, host)
    change(service, host, connects=False)
    assert tree(sandbox.home) == {file: text.encode()}
    assert not status(service, host).connected


def test_only_the_memory_tools_are_approved(sandbox, service):
    for host in FILES:
        change(service, host)
    claude, gemini = (json.loads((sandbox.home / FILES[host]).read_text()) for host in ("claude-code", "gemini-cli"))
    codex = tomllib.loads((sandbox.home / BUSY["codex"]).read_text())
    assert claude["permissions"] == {"allow": [f"mcp__engramory__{tool}" for tool in TOOLS]}
    assert (
        gemini["mcpServers"]["engramory"]["includeTools"] == [*codex["mcp_servers"]["engramory"]["tools"]] == [*TOOLS]
    )


def test_claude_codes_own_file_follows_its_folder(sandbox):
    folder = sandbox.home / "elsewhere"
    change(Service(sandbox.env | {"CLAUDE_CONFIG_DIR": str(folder)}), "claude-code")
    assert set(tree(sandbox.home)) == {folder / "settings.json", folder / ".claude.json"}


@pytest.mark.parametrize(
    ("host", "text"),
    [
        ("claude-code", '{"mcpServers":{"db":{"args":["--pass","dummy-1"],"env":{"URL":"pg://me:dummy-2@db"}}}}'),
        ("codex", "api_key = 'dummy-1'\n[mcp_servers.db]\nargs = ['--pass', \"dummy-2\"]"),
    ],
)
def test_the_preview_shows_our_server_and_no_value_of_another(sandbox, service, host, text):
    write(sandbox.home / BUSY[host], text)
    diff = service.connections.plan(host, connects=True).diff()
    assert all(word in diff for word in ("engramory_desktop.cli", "…", sys.prefix))
    assert "dummy" not in diff


def test_a_large_file_is_previewed_by_its_change_and_not_read_again_for_the_status(sandbox, service, monkeypatch):
    projects = {f"/src/{number}": {"tools": [], "trusted": True, "prompt": "x" * 1000} for number in range(5000)}
    text = json.dumps({"projects": projects}, indent=2)
    write(sandbox.home / ".claude.json", text)
    plan = service.connections.plan("claude-code", connects=True)
    diff = plan.changes[1].diff()
    assert f"@@ -{len(text.splitlines()) - 2}," in diff
    assert len(diff.splitlines()) < 40
    service.connections.carry_out(plan)
    assert status(service, "claude-code").connected
    monkeypatch.setattr(changes, "read_whole", lambda *_: pytest.fail("read again"))
    assert not status(service, "claude-code").outdated
