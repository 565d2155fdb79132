import contextlib
import json
import signal
import socket
import subprocess

import pytest

from tests.support.sandbox import ROOT, lines, make_store, write


@pytest.fixture(params=["app running", "app stopped"])
def hook(request, sandbox):
    def hook(payload, env=None):
        text = payload if isinstance(payload, str) else json.dumps(payload)
        installed = sandbox.run("engramory-hook", "claude-code", stdin=text, env=env)
        # The command that a host is given must not depend on the host's environment.
        bare = {"HOME": str(sandbox.home), **(env or {})}
        given = subprocess.run(
            sandbox.hook_command(), input=text, env=bare, cwd=sandbox.project, capture_output=True, encoding="utf-8"
        )
        assert {(done.returncode, done.stdout, done.stderr) for done in (installed, given)} == {(0, given.stdout, "")}
        return json.loads(given.stdout) if given.stdout else None

    with sandbox.running() if request.param == "app running" else contextlib.nullcontext():
        yield hook


def writing(count):
    return {
        "tool_name": "Write",
        "tool_input": {"file_path": "MEMORY.md", "content": "[a](gone.md)\n" + lines(count - 1)},
    }


def test_a_denial_comes_in_both_forms(hook):
    reply = hook(writing(250))
    reason = reply["reason"]
    assert "250 lines > 200" in reason
    assert "dead pointers to: gone.md" in reason
    specific = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason}
    assert reply == {"decision": "block", "reason": reason, "hookSpecificOutput": specific}


def test_an_allowed_write_is_never_approved(hook):
    assert hook(writing(5)) is None
    assert hook(writing(160))["hookSpecificOutput"].keys() == {"hookEventName", "additionalContext"}
    assert hook({**writing(250), "hook_event_name": "PostToolUse"}) is None


def test_the_hosts_variables_and_directory_count(hook, sandbox):
    assert "5 lines > 3" in hook(writing(5), env={"ENGRAMORY_HARD": "3"})["reason"]
    write(sandbox.project / "MEMORY.md", lines(300))
    assert "decision" not in hook(writing(250))
    assert "decision" in hook({**writing(250), "cwd": str(sandbox.home)})


def test_a_large_payload_is_judged_too(hook):
    assert "90000 lines > 200" in hook(writing(90_000))["reason"]


def test_garbage_passes_except_in_social_mode(hook, sandbox):
    garbage = ["", "not json", "[" * 100_000, '{"hook_event_name": "FromTheFuture"}']
    assert [hook(text) for text in garbage] == [None] * 4
    sandbox.configure(companion=True, audience="social")
    assert [hook(text)["decision"] for text in garbage] == ["block"] * 4


def test_captured_payloads(hook, sandbox):
    store = make_store(sandbox.project / ".engramory-memory")
    write(store / "MEMORY.md", "prefers tabs")
    sandbox.configure(maxBytes=15)
    blocked = set()
    for file in (ROOT / "tests/payloads/claude-code").iterdir():
        text = (
            file.read_text().replace("/home/user/proj", str(sandbox.project)).replace("/home/user", str(sandbox.home))
        )
        payload = json.loads(text)
        if "tool_name" not in payload:  # Given once only, so the two commands cannot be compared.
            assert "block" not in sandbox.run("engramory-hook", "claude-code", stdin=text).stdout
        elif "decision" in (hook(payload) or {}):
            blocked.add(file.stem)
    assert blocked == {"pre-tool-edit", "pre-tool-write", "pre-tool-write-subagent"}


def test_an_app_that_hangs_is_not_waited_for(sandbox):
    sandbox.app.mkdir()
    with socket.socket(socket.AF_UNIX) as hung:
        hung.bind(sandbox.socket)
        hung.listen()
        assert "250 lines" in sandbox.run("engramory-hook", "claude-code", stdin=json.dumps(writing(250))).stdout


def test_the_running_app_answers_and_the_relay_imports_nothing_slow(sandbox):
    python, *rest = sandbox.hook_command()
    with sandbox.running():
        done = subprocess.run(
            [python, "-X", "importtime", *rest], input=json.dumps(writing(250)), env={}, capture_output=True, text=True
        )
    assert "250 lines" in done.stdout
    assert not {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()} & {
        "json",
        "os",
        "re",
        "socket",
        "typing",
    }


def test_it_exits_0_whatever_it_is_given(sandbox):
    unknown, bare = sandbox.run("engramory-hook", "nobody", stdin="{}"), sandbox.run("engramory-hook")
    assert (unknown.returncode, unknown.stdout, bare.returncode) == (0, "", 0)
    assert "no agent named nobody" in unknown.stderr
    assert "usage" in bare.stdout


def test_a_call_that_the_hook_gave_up_on_is_not_carried_out_again(sandbox, service):
    with sandbox.running() as app:
        app.send_signal(signal.SIGSTOP)
        try:
            assert "250 lines" in sandbox.run("engramory-hook", "claude-code", stdin=json.dumps(writing(250))).stdout
        finally:
            app.send_signal(signal.SIGCONT)
        sandbox.check_write("MEMORY.md", lines(260))
    assert [denial.host for denial in service.connections.agents().denials] == ["dsh", "claude-code"]
