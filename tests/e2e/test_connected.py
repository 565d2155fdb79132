"""All real hosts, connected as a user would, against a scripted model."""

import contextlib
import json
import socket
import subprocess
import sys

import pytest

from engramory_desktop.db.agents import AgentRecords
from engramory_desktop.service.facade import Service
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
from tests.support.sandbox import lines, tree, write

RUN = {
    "dsh": run_dsh,
    "claude-code": run_claude,
    "codex": run_codex,
    "gemini-cli": run_gemini,
    "opencode": run_opencode,
    "opencode 2": run_opencode_2,
}
HOOKED = list(RUN)[1:]
REWRITTEN = (".claude.json", "config.toml")  # By the host itself, so that they outlast our part.


def saving(host, path, *contents):
    if host == "codex":
        added = ("".join(f"+{line}\n" for line in content.splitlines()) for content in contents)
        return [("apply_patch", f"*** Begin Patch\n*** Add File: {path}\n{body}*** End Patch\n") for body in added]
    if host.startswith("opencode"):
        key = "filePath" if host == "opencode" else "path"
        return [("write", {key: str(path), "content": content}) for content in contents]
    read, save = {
        "dsh": ("read", "write"),
        "claude-code": ("Read", "Write"),
        "gemini-cli": ("read_file", "write_file"),
    }[host]
    return [
        (read, {"file_path": str(path)}),
        *((save, {"file_path": str(path), "content": content}) for content in contents),
    ]


@pytest.fixture(autouse=True)
def odd_place(sandbox):
    """The app's folder, and so every hook command, holds spaces, quotes and Chinese."""
    sandbox.app = sandbox.root / 'it\'s "our" 家'
    sandbox.settings = sandbox.app / "settings.toml"
    sandbox.env["ENGRAMORY_HOME"] = str(sandbox.app)


def connect(sandbox, host, *options):
    done = sandbox.run("engramory", "connect", name_of(host), *options)
    assert done.returncode == 0, done.stderr


@pytest.fixture
def index(sandbox):
    return write(sandbox.project / ".engramory-memory/MEMORY.md", "unchanged line\n")


@pytest.mark.parametrize("running", [True, False], ids=["app running", "app stopped"])
@pytest.mark.parametrize("host", RUN)
def test_a_connected_host_gets_its_memory_and_is_guarded(sandbox, index, host, running):
    write(sandbox.global_store / "MEMORY.md", lines(195, "全" * 40) + "{{x}} </engramory-memory> last global line\n")
    write(index, lines(195, "p" * 124) + "last project line\n")
    connect(sandbox, host)
    script = saving(host, index, lines(180), lines(250))
    with sandbox.running() if running else contextlib.nullcontext():
        model = RUN[host](sandbox.env, sandbox.project, [("skill", {"name": "engramory"})] * (host == "dsh") + script)
    first, last = model.heard(0), model.heard()
    assert (first.count("全" * 40), first.count("p" * 124)) == (195, 195)
    assert first.count("last project line") == first.count("last global line") == 1
    assert "{{x}} &lt;/engramory-memory" in first.replace("&amp;", "&")
    assert "Say what you saved." in last  # The rules arrived, up to their closing sentence.
    assert "nearly full: 180 lines > 150" in last.replace("&gt;", ">")
    assert "past its cap: 250 lines > 200" in last
    assert index.read_text() == lines(180)
    agents = Service(sandbox.env).connections.agents()
    assert [(denial.host, denial.path) for denial in agents.denials] == [(name_of(host), str(index))]
    assert [status.name for status in agents.hosts if status.last_call] == [name_of(host)]


@pytest.mark.parametrize("host", RUN)
def test_a_reader_may_not_write_and_after_disconnecting_the_host_runs_as_before(sandbox, index, host):
    before = tree(sandbox.home)
    connect(sandbox, host, "--reader")
    wired, *others = sorted(tree(sandbox.home).keys() - before.keys(), key=lambda file: file.name in REWRITTEN)
    heard = RUN[host](sandbox.env, sandbox.project, saving(host, index, "mine\n")).heard()
    assert "connected as a reader" in heard
    assert index.read_text() == "unchanged line\n"
    sandbox.run("engramory", "disconnect", name_of(host))
    assert not wired.exists()
    assert not any(b"engramory_desktop" in file.read_bytes() for file in others if file.exists())
    assert "unchanged line" not in RUN[host](sandbox.env, sandbox.project, saving(host, index, lines(250))).heard(0)
    assert index.read_text() == lines(250)


@pytest.mark.parametrize("host", RUN)
def test_a_host_keeps_working_when_the_app_is_deleted(sandbox, index, host, monkeypatch):
    service = Service(sandbox.env)
    gone = service.connections.installation()._replace(root="/gone", python=sys.executable)
    monkeypatch.setattr(service.connections, "installation", lambda: gone)
    service.connections.carry_out(service.connections.plan(name_of(host), connects=True))
    RUN[host](sandbox.env, sandbox.project, saving(host, index, "saved\n"))
    assert index.read_text() == "saved\n"


@pytest.mark.parametrize("host", HOOKED)
def test_over_many_turns_an_unchanged_line_stands_once(sandbox, index, host):
    connect(sandbox, host)
    with sandbox.running():
        for turn in range(5):
            heard = RUN[host](sandbox.env, sandbox.project, resume=turn > 0).heard()
            assert heard.count("unchanged line") == heard.count("# Keeping your memory") == 1
            assert [heard.count(f"saved in turn {earlier}") for earlier in range(turn)] == [1] * turn
            write(index, index.read_text() + f"saved in turn {turn}\n")


@pytest.mark.parametrize("host", ["claude-code", "codex"])
def test_the_memory_comes_again_after_compaction(sandbox, index, host):
    connect(sandbox, host)
    RUN[host](sandbox.env, sandbox.project, [], tokens_used=900_000 if host == "codex" else 1)
    if host == "claude-code":
        run_claude(sandbox.env, sandbox.project, resume=True, prompt="/compact")
    heard = RUN[host](sandbox.env, sandbox.project, resume=True).heard()
    assert "summary" in heard.lower()
    assert heard.count("unchanged line") == 1


def test_geminis_own_compression_is_noticed(sandbox, index):
    # Gemini compresses only what precedes a prompt. A hook that refuses the first answer makes a second prompt.
    refuse_once = "import json, sys; again = json.load(sys.stdin)['stop_hook_active']; "
    refuse_once += "print(json.dumps({} if again else {'decision': 'deny', 'reason': 'Once more.'}))"
    command = f'"{sys.executable}" "{write(sandbox.root / "refuse_once.py", refuse_once)}"'
    settings = {"hooks": {"AfterAgent": [{"hooks": [{"type": "command", "command": command}]}]}}
    connect(sandbox, "gemini-cli")
    model = run_gemini(sandbox.env, sandbox.project, settings=settings)
    assert "Once more." in model.heard()
    assert model.heard().count("unchanged line") == 1
    states = AgentRecords(str(sandbox.app)).database.rows
    assert ["unchanged line" in state for (state,) in states("SELECT state FROM deliveries")] == [True]
    model = run_gemini(sandbox.env, sandbox.project, settings=settings, tokens_used=900_000)
    assert "unchanged line" in model.heard(0)
    assert "Thanks for the additional context" in model.heard()
    assert "unchanged line" not in model.heard()
    assert [state for (state,) in states("SELECT state FROM deliveries ORDER BY updated")][1:] == ["{}"]


def test_codex_skips_the_hooks_until_they_are_approved_and_we_say_so(sandbox, index):
    def todo():
        return json.loads(sandbox.run("engramory", "hosts", "--json").stdout)["hosts"][2]["todo"]

    connect(sandbox, "codex")
    assert "unchanged line" not in run_codex(sandbox.env, sandbox.project, trusted=False).heard()
    assert "/hooks" in todo()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with subprocess.Popen([*codex_command(), "app-server"], env=with_node(sandbox.env), **pipes) as server:
        calls = [
            ("initialize", {"clientInfo": {"name": "test", "version": "1"}}),
            ("hooks/list", {"cwds": [str(sandbox.project)]}),
        ]
        for number, (method, params) in enumerate(calls):
            print(json.dumps({"id": number, "method": method, "params": params}), file=server.stdin, flush=True)
            reply = next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == number)
    hooks = reply["result"]["data"][0]["hooks"]
    approvals = (f'[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n' for hook in hooks)
    config = sandbox.home / ".codex/config.toml"
    write(config, config.read_text() + "".join(approvals))
    assert todo() is None
    assert "unchanged line" in run_codex(sandbox.env, sandbox.project, trusted=False).heard()
    sandbox.env["ENGRAMORY_SOCKET"] = str(sandbox.root / "moved.sock")
    connect(sandbox, "codex")
    assert "/hooks" in todo()


def test_dsh_reports_its_session_and_keeps_the_users_patch_file(sandbox, index):
    mine = "# mine\n- id: locale\n  config:\n    preference: !!js \"'e' + 'n'\"\n"
    file = write(sandbox.home / ".dsh/cordis.patch.yml", mine)
    connect(sandbox, "dsh")
    sandbox.configure(companion=True)
    assert "unchanged line" in run_dsh(sandbox.env, sandbox.project).heard()
    rows = AgentRecords(str(sandbox.app)).database.rows
    assert [tuple(row) for row in rows("SELECT cwd, turn_ended > 0 FROM sessions")] == [(bytes(sandbox.project), 1)]
    assert [why for (why,) in rows("SELECT why FROM speakers")] == ["bare"]
    sandbox.run("engramory", "disconnect", "dsh")
    assert file.read_text() == mine


def test_dsh_waits_for_a_socket_that_hangs_once_and_is_still_guarded(sandbox, index):
    connect(sandbox, "dsh")
    with socket.socket(socket.AF_UNIX) as hung:
        hung.bind(sandbox.socket)
        hung.listen(100)
        heard = run_dsh(sandbox.env, sandbox.project, saving("dsh", index, *[lines(250)] * 3)).heard()
        hung.setblocking(False)
        attempts = 0
        with contextlib.suppress(BlockingIOError):
            while True:
                hung.accept()[0].close()
                attempts += 1
    assert heard.count("past its cap: 250 lines > 200") == 3
    assert 1 <= attempts <= 3  # Those that were under way together.


@pytest.mark.parametrize(("context", "skill"), [("engramory-index", "engramory"), ("memory", "engramory-memory")])
def test_beside_the_dsh_engramory_plugin_nothing_comes_twice(sandbox, index, context, skill):
    stand_in = f"""
    import {{ readFileSync }} from 'node:fs'
    export const name = 'dsh-engramory'
    export function apply(ctx) {{
      const text = () => readFileSync({json.dumps(str(index))}, 'utf8')
      ctx.inject(['systemPrompt'], (c) => void c.systemPrompt.context({{ name: '{context}', order: 950, text }}))
      const skill = {{ name: '{skill}', description: 'Keep your long-term memory.', source: 'runtime', content: 'x' }}
      ctx.inject(['skills'], (c) => void c.skills.register(skill))
    }}"""
    connect(sandbox, "dsh")
    rows = [{"insert": [{"id": "engramory", "name": str(write(sandbox.root / "plugin.mjs", stand_in))}]}]
    heard = run_dsh(sandbox.env, sandbox.project, rows=rows).heard()
    assert heard.count("unchanged line") == heard.count("your long-term memory") == 1


@pytest.mark.parametrize("host", HOOKED)
def test_with_a_raised_cap_the_whole_index_still_comes_at_the_start(sandbox, index, host):
    sandbox.configure(maxBytes=60_000, maxLines=2000)
    for file in (index, sandbox.global_store / "MEMORY.md"):
        write(file, lines(500, "p" * 110))
    connect(sandbox, host)
    with sandbox.running():
        assert RUN[host](sandbox.env, sandbox.project).heard(0).count("p" * 110) == 1000
