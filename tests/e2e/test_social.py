"""Social mode on the real hosts. What a conversation was given stays in it, so each check looks for a new word."""

import contextlib
import itertools
import json
import subprocess

import pytest

from engramory_desktop.service.facade import Service
from tests.support.dsh_web import DshWeb
from tests.support.hosts import dsh_command, run_claude, run_dsh
from tests.support.model import ScriptedModel
from tests.support.sandbox import wait_for, write

OWNER, GUEST = ({"kind": "plugin:chat", "speaker": {"role": role}} for role in ("owner", "guest"))


@pytest.fixture
def new_secret(sandbox):
    sandbox.configure(companion=True, audience="social")
    words = (f"secret{number}!" for number in itertools.count())
    return lambda: write(sandbox.global_store / "MEMORY.md", next(words)).read_text()


@pytest.fixture
def gets(new_secret):
    return lambda turn, *arguments, **options: new_secret() in turn(*arguments, **options)


@pytest.fixture
def dsh(sandbox, new_secret):
    sandbox.run("engramory", "connect", "dsh")
    with ScriptedModel() as model:
        yield DshWeb(sandbox, model)


def test_who_gets_the_memory_from_the_first_message_and_across_restarts(sandbox, dsh, gets):
    with contextlib.ExitStack() as app, dsh.running():
        app.enter_context(sandbox.running())
        typed, api, owners, guests, joined = (dsh.create() for _ in range(5))
        assert gets(dsh.type, typed)
        assert gets(dsh.relay, owners, OWNER)
        peeks = ("read", {"file_path": "../../.dsh/.engramory-memory/MEMORY.md"}), ("glob", {"pattern": "**"})
        for heard in (dsh.type(api, zone=None), dsh.relay(guests, GUEST, ("skill", {"name": "engramory"}), *peeks)):
            assert "Memory is closed" in heard
            assert "secret" not in heard.replace("any secret", "")
            assert str(sandbox.global_store) not in heard
        assert "That location is closed" in heard
        assert "Folders cannot be listed" in heard
        assert [gets(dsh.type, joined), gets(dsh.relay, joined, GUEST), gets(dsh.type, joined)] == [True, False, False]
        assert gets(dsh.relay, typed, None, text="/plan A bare message.")
        app.close()
        assert [gets(dsh.type, typed), gets(dsh.type, joined)] == [True, False]
    (sandbox.app / "agents.db").unlink()  # As if connected only now: dsh's history alone must do.
    with sandbox.running(), dsh.running():
        assert [gets(dsh.type, one) for one in (typed, owners, joined, api)] == [True, True, False, False]
        forks = [dsh.call("session/fork", sessionId=one)["sessionId"] for one in (typed, joined)]
        assert [gets(dsh.type, fork) for fork in forks] == [True, False]
        Service(sandbox.env).settings_file.update({"audience": "private"})
        assert gets(dsh.relay, joined, GUEST)


def test_a_guest_counts_from_when_the_message_is_queued(sandbox, dsh, new_secret):
    with sandbox.running(), dsh.running():
        session, secret = dsh.create(), new_secret()

        def interrupt():
            dsh.model.on_request = lambda: None
            dsh.queue(session, GUEST)

        dsh.model.on_request = interrupt
        dsh.type(session, ("read", {"file_path": str(sandbox.global_store / "MEMORY.md")}))
        assert secret in dsh.model.heard(0)
        assert "That location is closed" in dsh.model.heard(1)


def test_subagents_follow_their_parent_and_the_minimal_preset_gets_the_context(sandbox, dsh, gets, new_secret):
    task = {"description": "Look", "prompt": "Look around."}
    with sandbox.running(), dsh.running():
        for tool, source in itertools.product(("subagent", "subagent_fork"), (OWNER, GUEST)):
            parent, secret, known = dsh.create(), new_secret(), set(dsh.model.sessions)
            dsh.relay(parent, source, (tool, task))
            (child,) = wait_for(lambda: set(dsh.model.sessions) - known - {parent})  # noqa: B023
            assert (secret in dsh.heard(child)) == (source is OWNER) != ("Memory is closed" in dsh.heard(child))
        minimal = dsh.create(agentPreset="minimal")
        assert gets(dsh.type, minimal)
        assert "Today is" in dsh.heard(minimal)


def test_when_nothing_answers_the_bridge_gives_nothing_and_refuses_tools(sandbox, new_secret, monkeypatch):
    service = Service(sandbox.env)
    no_command = service.connections.installation()._replace(python="/gone")
    monkeypatch.setattr(service.connections, "installation", lambda: no_command)
    service.connections.carry_out(service.connections.plan("dsh", connects=True))
    read = "read", {"file_path": str(sandbox.global_store / "MEMORY.md")}
    with ScriptedModel() as model, DshWeb(sandbox, model).running() as dsh:
        with sandbox.running():
            session = dsh.create()
            assert new_secret() in dsh.type(session)
        secret = new_secret()
        assert "could not be checked" in dsh.relay(session, GUEST, read)
        with sandbox.running():
            assert secret not in dsh.type(session, read)


def test_headless_dsh_is_a_guest_and_claude_code_needs_a_word_from_the_user(sandbox, gets):
    def run(host, **env):
        return host(sandbox.env | env, sandbox.project).heard()

    for host in ("dsh", "claude-code"):
        sandbox.run("engramory", "connect", host)
    assert [gets(run, run_dsh), gets(run, run_claude)] == [False, False]
    assert gets(run, run_claude, ENGRAMORY_SPEAKER="owner")
    sandbox.configure(companion=True, audience="social", ownerHosts=["claude-code"])
    assert [gets(run, run_claude), gets(run, run_claude, ENGRAMORY_SPEAKER="guest")] == [True, False]


def test_dsh_starts_on_a_rewritten_profile_and_shows_the_new_values(sandbox):
    run_dsh(sandbox.env, sandbox.project)
    profile = sandbox.home / ".dsh/profiles/headless"
    manifest = json.loads((profile / "package.json").read_text())
    manifest["dsh"]["profile"]["bundles"].append("dsh-engramory")
    write(profile / "package.json", json.dumps(manifest))
    stand_in = profile / "node_modules/dsh-engramory"
    package = {"name": "dsh-engramory", "version": "1.0.0", "type": "module", "main": "index.js"}
    write(stand_in / "package.json", json.dumps(package | {"dsh": {"bundle": {"patch": "./cordis.patch.yml"}}}))
    write(stand_in / "index.js", "export function apply() {}")
    write(stand_in / "cordis.patch.yml", "- insert: [{id: engramory, name: dsh-engramory, config: {maxLines: 200}}]")
    fresh = (profile / "cordis.patch.yml").read_text()
    sandbox.run("engramory", "connect", "dsh")
    settings = Service(sandbox.env).settings_file
    settings.update({"companion": True, "audience": "social", "maxLines": 77})
    assert "Memory is closed" in run_dsh(sandbox.env, sandbox.project).heard()
    command, env = dsh_command(sandbox.env, "http://127.0.0.1:9", "headless")
    dumped = subprocess.check_output([*command, "--dump-config"], env=env, text=True)
    assert dumped.count("id: engramory\n") == 1
    assert all(pair in dumped for pair in ("companion: true", "audience: social", "maxLines: 77"))
    settings.update(dict.fromkeys(["companion", "audience", "maxLines"]))
    assert "Global memory" in run_dsh(sandbox.env, sandbox.project).heard()
    assert (profile / "cordis.patch.yml").read_text() == fresh
