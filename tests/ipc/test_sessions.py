import json
import re
import subprocess
import sys

import pytest

from engramory_desktop.db.agents import AgentRecords
from tests.support.sandbox import ROOT, make_store, wait_for


def test_sessions_outlast_a_restart_and_keep_no_text(sandbox):
    rows = AgentRecords(str(sandbox.app)).database.rows
    caller = {"host": "mine", "cwd": str(sandbox.project), "sessionId": "one"}
    with sandbox.running():
        assert (
            sandbox.call("session.open", **caller, parent="zero", history=[{"seq": 4, "source": {"kind": "old"}}]) == {}
        )
        assert sandbox.call("session.message", **caller, text="private words", source={"kind": "user"}) == {
            "audience": "owner"
        }
    sandbox.configure(companion=True, audience="social")
    with sandbox.running():
        sandbox.call("session.open", **caller)
        assert sandbox.call("session.message", **caller, text="") == {"audience": "guest"}
        assert sandbox.call("session.turnEnd", **caller) == {}
        wait_for(lambda: rows("SELECT 1 FROM sessions WHERE turn_ended"))
        for bad in ({"sessionId": None}, {"sessionId": "x" * 300}, {"host": 5}):
            with pytest.raises(ConnectionError):
                sandbox.call("session.open", **caller | bad)
    assert [tuple(row) for row in rows("SELECT id, parent FROM sessions")] == [(b"one", b"zero")]
    assert [tuple(row) for row in rows("SELECT why, kind FROM speakers")] == [("other", b"old")]
    assert b"private words" not in (sandbox.app / "agents.db").read_bytes()


def test_the_app_and_several_hooks_record_side_by_side(sandbox):
    params = {"host": "dsh", "text": ""}
    command = [*sandbox.hook_command("dsh"), "--ask-app", "no"]
    with sandbox.running():
        hooks = [
            subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=sandbox.env) for _ in range(6)
        ]
        for number, hook in enumerate(hooks):
            request = {"method": "session.message", "params": params | {"sessionId": f"hook {number}"}}
            hook.stdin.write(json.dumps({"jsonrpc": "2.0", "id": 1, **request}).encode())
            hook.stdin.close()
        for number in range(6):
            sandbox.call("session.message", **params, sessionId=f"app {number}")
        for hook in hooks:
            with hook:
                assert json.load(hook.stdout)["result"] == {"audience": "owner"}
    assert len(AgentRecords(str(sandbox.app)).database.rows("SELECT * FROM speakers")) == 12


def test_the_skill(sandbox):
    with sandbox.running():
        skill = sandbox.call("skill.get", host="dsh")
        assert (skill["name"], str(sandbox.global_store) in skill["content"]) == ("engramory", True)
        sandbox.configure(companion=True, audience="social", indexPath="~/secret/MEMORY.md")
        assert not re.search(r"secret/|\.engramory-memory", sandbox.call("skill.get", host="dsh")["content"])
        sandbox.configure(registerSkill=False)
        assert sandbox.call("skill.get", host="dsh") is None


def test_the_example_in_the_docs_runs(sandbox):
    make_store(sandbox.global_store, ["remembered"])
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/bridges.md").read_text(), re.DOTALL)[1]
    with sandbox.running():
        output = subprocess.check_output(
            [sys.executable, "-c", example, sandbox.socket], cwd=sandbox.project, text=True
        )
    assert "remembered.md" in output
    assert "250 lines > 200" in output
