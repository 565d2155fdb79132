"""An agent or an editor saves the index by renaming a new file over it, while the app runs in a process of its own."""

import json
import os
import random
import subprocess
import sys
import time

import pytest

from engramory_desktop import relay
from tests.support.sandbox import ROOT, lines, make_store, wait_for


@pytest.fixture
def app(sandbox):
    make_store(sandbox.claude_memory())
    process = subprocess.Popen([sys.executable, "-m", "engramory_desktop.cli", "serve"], env=sandbox.env, cwd=ROOT)
    try:
        wait_for(sandbox.is_running, 60)
        yield
    finally:
        process.kill()
        process.wait()


@pytest.mark.parametrize("is_connected", [True, False])
def test_no_replace_fails_and_history_has_the_text_from_before_and_after(app, sandbox, service, is_connected):
    index, socket, jitter = sandbox.claude_memory() / "MEMORY.md", sandbox.socket, random.Random(1)
    place, first = service.place_named(str(index.parent)), index.read_bytes()

    def is_recorded(data):
        head = service.history.heads(place).get("MEMORY.md")
        return head and service.history.records.content(head.hash) == data

    def hook(event, content):
        tool = {"tool_name": "Write", "tool_input": {"file_path": str(index), "content": content}}
        payload = json.dumps({"hook_event_name": event, "cwd": str(sandbox.project), **tool}).encode()
        assert not is_connected or relay.ask_app("claude-code", {"--socket": socket}, payload) == b""

    wait_for(lambda: is_recorded(first), 60)
    time.sleep(2)  # The app ends its first look at the store.
    count, end = 0, time.monotonic() + 5
    while time.monotonic() < end:
        text = first.decode() + lines(1, f"- save {(count := count + 1)}")
        hook("PreToolUse", text)
        index.with_suffix(".tmp").write_bytes(text.encode())
        os.replace(index.with_suffix(".tmp"), index)
        hook("PostToolUse", text)
        time.sleep(jitter.uniform(0, 0.02))
    wait_for(lambda: is_recorded(text.encode()), 60)
    assert service.history.edit_of(service.history.changes(place)[0].versions[0]).before == first
