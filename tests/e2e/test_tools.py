"""The memory tools on all real hosts, each in its default sandbox and permission mode."""

import contextlib
import shutil
import subprocess
import tempfile
from functools import partial

import pytest

from engramory_desktop.hosts.memory_tools import TOOLS
from engramory_desktop.service.facade import Service
from tests.support.dsh_web import DshWeb
from tests.support.hosts import (
    codex_command,
    name_of,
    run_claude,
    run_codex,
    run_dsh,
    run_gemini,
    run_opencode,
    run_opencode_2,
    with_node,
)
from tests.support.model import ScriptedModel, strings
from tests.support.sandbox import Sandbox, make_store, tree, write

RUN = {
    "dsh": run_dsh,
    "claude-code": partial(run_claude, mode=None),
    "codex": partial(run_codex, config={"sandbox_mode": None}),
    "gemini-cli": partial(run_gemini, mode=None),
    "opencode": run_opencode,
    "opencode 2": run_opencode_2,
}
PREFIX = {
    "dsh": "mcp__engramory__",
    "claude-code": "mcp__engramory__",
    "codex": "mcp__engramory.",
    "gemini-cli": "mcp_engramory_",
    "opencode": "engramory_",
    "opencode 2": "engramory_",
}
each_host = pytest.mark.parametrize("host", RUN)


def call(host, tool, **arguments):
    return f"{PREFIX[host]}memory_{tool}", arguments


def save(host, name, **more):
    return call(host, "save", name=name, description=f"All about {name}", type="user", body=f"{name} 茶 \n", **more)


def connect(sandbox, host, *options):
    done = sandbox.run("engramory", "connect", name_of(host), *options)
    assert done.returncode == 0, done.stderr


def status(sandbox, host):
    return next(status for status in Service(sandbox.env).connections.agents().hosts if status.name == name_of(host))


@pytest.fixture
def outside(monkeypatch):
    """The hosts' sandboxes let them write in the temporary folder, so this home is elsewhere."""
    root = tempfile.mkdtemp(prefix="ed", dir="/var/tmp")
    box = Sandbox(root)
    for name, value in box.env.items():
        monkeypatch.setenv(name, value)
    yield box
    shutil.rmtree(root, ignore_errors=True)


def test_what_dsh_and_codex_save_from_their_sandboxes_reaches_claude_code(outside):
    for host in ("dsh", "codex", "claude-code"):
        connect(outside, host)
    direct = outside.global_store / "direct.md"
    by_file = {
        "dsh": ("write", {"file_path": str(direct), "content": "x\n"}),
        "codex": ("apply_patch", f"*** Begin Patch\n*** Add File: {direct}\n+x\n*** End Patch\n"),
    }
    for host, attempt in by_file.items():
        RUN[host](outside.env, outside.project, [save(host, f"from-{host}", scope="global"), attempt])
    assert not direct.exists()
    heard = RUN["claude-code"](outside.env, outside.project).heard(0)
    for host in by_file:
        assert f"from-{host} 茶" in (outside.global_store / f"from-{host}.md").read_text()
        assert f"(from-{host}.md) — All about from-{host}" in heard


@pytest.mark.parametrize("running", [True, False], ids=["app running", "app stopped"])
@each_host
def test_every_tool_is_offered_at_once_and_runs_unasked(sandbox, host, running):
    sandbox.env["ENGRAMORY_HOME"] = str(sandbox.root / 'it\'s "our" 家')
    store = make_store(sandbox.project / ".engramory-memory", ["stale"])
    write(store / "MEMORY.md", "- [stale](stale.md)\n" + "- [kept](kept.md)\n" * 160)
    write(store / "kept.md", "---\nname: kept\ndescription: d\ntype: user\n---\nOnly a read shows this.\n")
    write(store / "found.md", "---\nname: found\ndescription: Only a search shows this\ntype: user\n---\nQuince.\n")
    connect(sandbox, host)
    script = [
        save(host, "tea", scope="repo"),
        call(host, "read", name="kept"),
        call(host, "search", query="quince"),
        call(host, "forget", name="stale"),
        call(host, "compact", scope="repo"),
        call(host, "context"),
    ]
    with sandbox.running() if running else contextlib.nullcontext():
        model = RUN[host](sandbox.env, sandbox.project, script)
    offered = [*strings(model.requests[0]["tools"])]
    assert all(tool in offered or PREFIX[host] + tool in offered for tool in TOOLS)
    assert all(f"Only a {tool} shows this" in model.heard() for tool in ("read", "search"))
    assert model.heard().count("# Keeping your memory") > model.heard(-2).count("# Keeping your memory")
    assert ((store / "tea.md").exists(), (store / "stale.md").exists()) == (True, False)
    assert [(store / "MEMORY.md").read_text().count(f"({name}.md)") for name in ("tea", "stale", "kept")] == [1, 0, 1]
    assert (status(sandbox, host).connected, status(sandbox, host).outdated) == (True, False)


def test_one_dsh_serves_each_conversation_its_own_project(sandbox):
    stores = [make_store(project / ".engramory-memory") for project in (sandbox.project, sandbox.home / "src/other")]
    connect(sandbox, "dsh")
    with ScriptedModel() as model, DshWeb(sandbox, model).running() as dsh:
        session = dsh.call("session/create", cwd=str(stores[1].parent))["sessionId"]
        dsh.type(session, save("dsh", "tea", scope="repo"))
    assert [(store / "tea.md").exists() for store in stores] == [False, True]


@each_host
def test_a_reader_reads_and_cannot_save(sandbox, host):
    before = tree(make_store(sandbox.global_store))
    connect(sandbox, host, "--reader")
    script = [call(host, "read", name="a"), save(host, "tea", scope="global"), call(host, "forget", name="a")]
    model = RUN[host](sandbox.env, sandbox.project, script)
    assert "About a" in model.heard(1)
    assert model.heard().count("as a reader") >= model.heard(1).count("as a reader") + 2
    assert tree(sandbox.global_store) == before


def asks(sandbox, host, name, turn):
    """Whether a conversation could read a note, and whether it could save one."""
    heard = turn([call(host, "read", name="a"), save(host, name, scope="global")])
    return "About a" in heard, (sandbox.global_store / f"{name}.md").exists()


@pytest.mark.parametrize("host", list(RUN)[1:])
def test_in_social_mode_only_the_owner_is_served(sandbox, host):
    def turn(speaker, script):
        return RUN[host](sandbox.env | {"ENGRAMORY_SPEAKER": speaker}, sandbox.project, script).heard()

    make_store(sandbox.global_store)
    sandbox.configure(companion=True, audience="social")
    connect(sandbox, host)
    assert asks(sandbox, host, "mine", partial(turn, "owner")) == (True, True)
    assert asks(sandbox, host, "theirs", partial(turn, "guest")) == (False, False)


def test_in_social_mode_one_dsh_serves_the_owner_and_not_a_guest(sandbox):
    def turn(role, script):
        return dsh.relay(dsh.create(), {"kind": "plugin:chat", "speaker": {"role": role}}, *script)

    make_store(sandbox.global_store)
    sandbox.configure(companion=True, audience="social")
    connect(sandbox, "dsh")
    with sandbox.running(), ScriptedModel() as model, DshWeb(sandbox, model).running() as dsh:
        assert asks(sandbox, "dsh", "mine", partial(turn, "owner")) == (True, True)
        assert asks(sandbox, "dsh", "theirs", partial(turn, "guest")) == (False, False)


def test_in_social_mode_codex_is_not_served_until_its_hooks_are_approved(sandbox):
    def turn(script):
        return run_codex(sandbox.env, sandbox.project, script, trusted=False).heard()

    make_store(sandbox.global_store)
    connect(sandbox, "codex")
    assert asks(sandbox, "codex", "private", turn) == (True, True)
    sandbox.configure(companion=True, audience="social", ownerHosts=["codex"])
    assert asks(sandbox, "codex", "social", turn) == (False, False)


@each_host
def test_a_host_runs_without_the_tools_once_the_app_is_deleted(sandbox, service, host, monkeypatch):
    gone = service.connections.installation()._replace(python="/gone/python")
    monkeypatch.setattr(service.connections, "installation", lambda: gone)
    service.connections.carry_out(service.connections.plan(name_of(host), connects=True))
    (request,) = RUN[host](sandbox.env, sandbox.project).requests
    assert not any(name.endswith("memory_save") for name in strings(request["tools"]))


def test_the_wiring_outlasts_codex_rewriting_its_servers(sandbox):
    config = write(sandbox.home / ".codex/config.toml", "\ufeff# mine\nhide_agent_reasoning = true\n")
    connect(sandbox, "codex")
    add = [codex_command()[0], "mcp", "add", "theirs", "--", "true"]
    subprocess.run(add, env=with_node(sandbox.env), cwd=sandbox.project, check=True, timeout=60)
    assert not status(sandbox, "codex").outdated
    sandbox.run("engramory", "disconnect", "codex")
    assert "engramory" not in config.read_text().lower()
    assert all(kept in config.read_text() for kept in ("# mine", "[mcp_servers.theirs]"))
