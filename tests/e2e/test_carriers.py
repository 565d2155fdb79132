"""Claude Code gets a large memory through hooks that call our MCP server, and starts few processes for it."""

import contextlib
import json
import re
import subprocess
import sys

import pytest

from tests.e2e.test_connected import connect
from tests.support.hosts import run_claude
from tests.support.sandbox import ROOT, lines, write


@pytest.fixture
def full(sandbox):
    """Write as much as four full indexes hold, and return a function that counts its lines in a request."""
    connect(sandbox, "claude-code")
    sandbox.configure(maxBytes=51_200, maxLines=400)  # After connecting, so the wiring is that of the usual cap.
    write(sandbox.global_store / "MEMORY.md", lines(395, "g" * 124))
    write(sandbox.project / ".engramory-memory/MEMORY.md", lines(395, "p" * 124))
    return lambda model: len(re.findall(r"[gp]{124} \d+", model.heard(0)))


@pytest.mark.parametrize("running", [True, False], ids=["app running", "app stopped"])
def test_it_all_arrives_once_in_the_first_request_and_again_after_compaction(sandbox, full, running):
    with sandbox.running() if running else contextlib.nullcontext():
        first = run_claude(sandbox.env, sandbox.project)
        assert full(first) == 790
        assert "carry_memory" not in json.dumps(first.requests)
        assert full(run_claude(sandbox.env, sandbox.project, resume=True)) == 790
        run_claude(sandbox.env, sandbox.project, resume=True, prompt="/compact")
        after = run_claude(sandbox.env, sandbox.project, resume=True)
    assert full(after) == 790
    assert "UserPromptSubmit hook additional context" not in after.heard(0)  # A turn in progress needs no prompt.


def test_it_all_arrives_when_nothing_can_be_recorded(sandbox, full):
    for database in sandbox.app.glob("agents.db*"):
        database.unlink()
    (sandbox.app / "agents.db").mkdir()
    assert full(run_claude(sandbox.env, sandbox.project)) == 790


@pytest.mark.parametrize(("speaker", "expected"), [("owner", 790), ("guest", 0)])
def test_in_social_mode_the_carriers_know_who_is_speaking(sandbox, full, speaker, expected):
    owners = ["claude-code"] if speaker == "guest" else []
    sandbox.configure(maxBytes=51_200, maxLines=400, companion=True, audience="social", ownerHosts=owners)
    with sandbox.running():
        assert full(run_claude(sandbox.env | {"ENGRAMORY_SPEAKER": speaker}, sandbox.project)) == expected


def test_each_event_starts_one_process_and_no_shell(sandbox):
    connect(sandbox, "claude-code")
    hooks = json.loads((sandbox.home / ".claude/settings.json").read_text())["hooks"]
    for groups in hooks.values():
        (command,) = [handler for group in groups for handler in group["hooks"] if handler["type"] == "command"]
        assert command["args"][:2] == ["-I", "-S"]
    assert hooks["PostToolUse"][0]["matcher"] == "Bash|PowerShell"


def test_the_hook_is_silent_once_the_package_is_deleted(service):
    command = service.connections.installation()._replace(root="/gone").hook_arguments("claude-code", quiet=True)
    done = subprocess.run(command, input=b"{}", capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


@pytest.mark.skipif(sys.platform == "win32", reason="there the folder does not name Python's version")
def test_new_commands_find_the_package_under_a_new_version_of_python(sandbox, service):
    lib = sandbox.root / "a {place}" / "lib"
    now = lib / f"python3.{sys.version_info.minor}" / "site-packages"
    now.mkdir(parents=True)
    (now / "engramory_desktop").symlink_to(ROOT / "engramory_desktop")
    app = service.connections.installation()._replace(root=str(lib / "python3.9" / "site-packages"))
    payload = json.dumps({"tool_name": "Write", "tool_input": {"file_path": "/MEMORY.md", "content": lines(250)}})
    options = {"env": sandbox.env, "capture_output": True, "text": True}
    assert "250 lines" in subprocess.run(app.hook_arguments("claude-code"), input=payload, **options).stdout
    listing = '{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}\n'
    assert "memory_save" in subprocess.run(app.tools_arguments("dsh", bare=True), input=listing, **options).stdout
