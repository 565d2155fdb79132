"""What is special about OpenCode's plugin, on both real versions. The tests that all hosts share cover the rest."""

import json
import sqlite3

import pytest

from engramory_desktop.db.agents import AgentRecords
from engramory_desktop.dream.projects import project_path
from tests.e2e.test_connected import connect
from tests.e2e.test_dream import observed, observer  # noqa: F401
from tests.support.hosts import opencode_server, run_opencode
from tests.support.model import strings
from tests.support.sandbox import lines, make_store, write

pytestmark = pytest.mark.parametrize("version", [1, 2])
PATH_KEY = {1: "filePath", 2: "path"}


@pytest.fixture
def index(sandbox):
    return write(sandbox.project / ".engramory-memory/MEMORY.md", "a known line\n")


def delegating(version, task):
    if version == 1:
        return "task", {"description": "Help", "prompt": task, "subagent_type": "general"}
    return "subagent", {"description": "Help", "prompt": task, "agent": "general"}


def test_dream_hears_the_users_words_alone_and_its_record_is_given_once(sandbox, service, observer, index, version):  # noqa: F811
    record = {"kind": "vocabulary", "title": "Heron", "content": "Heron is our billing service."}
    service.dreaming.ledger.create(project_path(str(sandbox.project)), record)
    observer.default = {"items": []}
    connect(sandbox, "opencode")
    too_long = "write", {PATH_KEY[version]: str(index), "content": lines(250)}
    with sandbox.running():
        script = [delegating(version, "Heron is a task."), too_long]
        model = run_opencode(sandbox.env, sandbox.project, script, prompt='Restart "Heron" 吧.', version=version)
        observer.wait_for_request()
    assert observed(observer) == ['Restart "Heron" 吧.']
    assert [model.heard(at).count("our billing service") for at in (0, -1)] == [1, 1]
    assert "past its cap: 250 lines > 200" in model.heard(2)  # The subagent is guarded, as part of the conversation.
    assert len([*AgentRecords(str(sandbox.app)).database.rows("SELECT id FROM sessions")]) == 1
    first, last = (request["messages"] for request in (model.requests[0], model.requests[-1]))
    assert last[: len(first)] == first  # The provider's cache stays valid.
    stored = sqlite3.connect(sandbox.home / ".local/share/opencode/opencode.db")
    dump = "\n".join(stored.iterdump())
    stored.close()
    assert ("Restart" in dump, "our billing service" in dump, "Keeping your memory" in dump) == (True, False, False)


def test_one_process_gives_the_memory_once_then_changes_and_each_project_its_own(sandbox, index, version):
    blog = make_store(sandbox.home / "src/blog/.engramory-memory", ["drafts"])
    connect(sandbox, "opencode")
    fact = {"name": "tea", "description": "Likes tea", "type": "user", "body": "Green.", "scope": "repo"}
    with opencode_server(sandbox.env, version) as turn:
        first = turn(sandbox.project).requests[-1]["messages"]
        write(index, "a known line\na later line\n")
        turn(sandbox.project, resume=True)
        model = turn(sandbox.project, resume=True)
        assert [model.heard().count(text) for text in ("a known line", "+ a later line", "# Keeping your")] == [1] * 3
        assert model.requests[-1]["messages"][: len(first)] == first
        heard = turn(blog.parent, ("engramory_memory_save", fact)).heard()
    assert (heard.count("(drafts.md)"), heard.count("a known line")) == (1, 0)
    assert [*sandbox.home.rglob("tea.md")] == [blog / "tea.md"]


def test_the_memory_comes_again_after_a_compaction(sandbox, index, version):
    connect(sandbox, "opencode")
    save = "engramory_memory_save", {"name": "tea", "description": "Likes tea", "type": "user", "body": "Green."}
    model = run_opencode(sandbox.env, sandbox.project, [save], version=version, first_tokens=499_000)
    assert "(tea.md)" not in model.heard(0)
    if version == 2:  # It asks for the summary in a request that can use the provider's cache.
        first, second = (request["messages"] for request in model.requests[:2])
        assert second[: len(first)] == first
    assert [model.heard().count(text) for text in ("a known line", "(tea.md) — Likes tea", "# Keeping your")] == [1] * 3


def test_a_patch_is_guarded_and_a_shell_that_overfills_the_index_is_told(sandbox, index, version):
    connect(sandbox, "opencode")
    added = "".join(f"+{line}\n" for line in lines(250).splitlines())
    patch = {"patchText": f"*** Begin Patch\n*** Update File: {index}\n@@\n{added}*** End Patch"}
    shell = {"command": f"seq 300 >> {index}", "description": "Fill it"}
    script = [("apply_patch", patch), ("bash", shell)] if version == 1 else [("patch", patch), ("shell", shell)]
    model = run_opencode(sandbox.env, sandbox.project, script, version=version, model="gpt-5.5")
    assert "past its cap: 251 lines > 200" in model.heard(1)
    assert "301 lines > 200" in model.heard(2)


def test_a_social_character_serves_its_owner_and_no_guest(sandbox, index, version):
    snow = make_store(sandbox.project / "snow", ["secret"])
    folder, store = (json.dumps(str(path)) for path in (sandbox.project, snow))
    write(sandbox.settings, f'[characters.snow]\naudience = "social"\nstore = {store}\nfolders = [{folder}]\n')
    connect(sandbox, "opencode")
    script = [("read", {PATH_KEY[version]: str(snow / "secret.md")}), ("grep", {"pattern": "About"})]

    def heard(speaker, script):
        return run_opencode(
            sandbox.env | {"ENGRAMORY_SPEAKER": speaker}, sandbox.project, script, version=version
        ).heard()

    owner, guest = heard("owner", script[:1]), heard("guest", script)
    assert [text in owner for text in ("[secret](secret.md)", "About secret", "a known line")] == [True, True, False]
    assert [text in guest for text in ("[secret](secret.md)", "About secret", "a known line")] == [False] * 3
    assert all(text in guest for text in ("Memory is closed", "location is closed", "cannot be listed"))


def test_once_the_plugins_code_is_deleted_nothing_is_blocked_or_offered(sandbox, service, index, version, monkeypatch):
    monkeypatch.setattr("engramory_desktop.hosts.setup.resource", lambda name: str(sandbox.root / "gone" / name))
    service.connections.carry_out(service.connections.plan("opencode", connects=True))
    script = [("write", {PATH_KEY[version]: str(index), "content": lines(250)})]
    model = run_opencode(sandbox.env, sandbox.project, script, version=version)
    assert index.read_text() == lines(250)
    assert not any("memory_save" in text for text in strings(model.requests[0]))
