"""Codex's background memory agent fires the user's hooks, but it is not the user."""

import json
import subprocess

import pytest

from engramory_desktop.service.agents.hook import answer_hook
from tests.support.dream_model import DreamModel
from tests.support.hosts import codex_command, with_node
from tests.support.model import ScriptedModel
from tests.support.sandbox import wait_for, write

PROMPT = "## Memory Writing Agent"


class RecordingModel(ScriptedModel):
    """Keeps the text of every request. The background agent's names no tools, so `requests` would leave it out."""

    def __init__(self, script):
        super().__init__(script)
        self.texts = []

    def answer(self, path, body, session=None):
        self.texts.append(json.dumps(body))
        return super().answer(path, body, session)


def traces(service):
    """The folders of the projects, calls and conversations that the app has recorded."""
    databases = service.requests.databases
    folders = [path for project in databases.projects().all().values() for path in project.paths]
    conversations = [record.session.cwd for record in databases.sessions().recent(10)]
    return {*folders, *databases.records().projects(), *conversations}


@pytest.fixture(autouse=True)
def memory(sandbox):
    write(sandbox.global_store / "MEMORY.md", "- a known line\n")
    with DreamModel() as model:
        sandbox.configure(**model.settings())
        yield


@pytest.mark.parametrize("is_moved", [False, True])
def test_it_gets_no_context_and_leaves_no_trace(sandbox, service, is_moved):
    home = sandbox.home / ("elsewhere" if is_moved else ".codex")

    def converse(folder):
        folder.mkdir(parents=True)
        fields = ["codex", "1", "", *([f"CODEX_HOME={home}"] if is_moved else [])]
        same = {"session_id": str(folder), "cwd": str(folder), "transcript_path": None}
        events = {"SessionStart": {}, "UserPromptSubmit": {"prompt": PROMPT}, "Stop": {}}
        payloads = (same | more | {"hook_event_name": event} for event, more in events.items())
        return b"".join(answer_hook(service.requests, fields, json.dumps(payload).encode()) for payload in payloads)

    assert (converse(home / "memories"), traces(service), service.dreaming.inbox.sessions()) == (b"", set(), [])
    ordinary = sandbox.home / "src" / "memories"
    assert b"a known line" in converse(ordinary)
    assert (traces(service), service.dreaming.inbox.sessions()) == ({str(ordinary)}, [str(ordinary)])


def test_the_real_one_is_given_nothing(sandbox, service):
    home = sandbox.home / "elsewhere"
    env = with_node(sandbox.env) | {"CODEX_HOME": str(home), "FAKE_KEY": "dummy"}
    write(home / "memories" / "extensions" / "ad_hoc" / "notes" / "2026-01-01-tabs.md", "Add: prefers tabs.\n")
    assert sandbox.run("engramory", "connect", "codex", env={"CODEX_HOME": str(home)}).returncode == 0
    with RecordingModel([("exec_command", {"cmd": "sleep 1"})] * 40) as model:
        command = [*codex_command(model.url, **{"features.memories": True}), "exec", "--skip-git-repo-check"]
        command += ["--dangerously-bypass-hook-trust", "Go on."]
        with subprocess.Popen(command, env=env, cwd=sandbox.project, stdin=subprocess.DEVNULL):
            try:
                wait_for(lambda: model.requests and any(PROMPT in text for text in model.texts), 40)
            finally:
                model.script.clear()
    assert {(PROMPT in one, "a known line" in one) for one in model.texts} == {(True, False), (False, True)}
    assert traces(service) == {str(sandbox.project)}
