import pytest

from engramory_desktop.messages import Refusal
from engramory_desktop.service.agents.calls import Caller
from tests.support import agent_memories
from tests.support.calls import context_of
from tests.support.sandbox import make_store, write


@pytest.fixture(autouse=True)
def social(sandbox):
    sandbox.configure(companion=True, audience="social", stores=["~/extra"])


def test_a_guest_is_told_only_that_memory_is_closed(sandbox, service):
    make_store(sandbox.global_store, ["secret"])
    text, required = context_of(service, Caller("dsh", str(sandbox.project), {}))
    assert required
    assert "closed" in text
    assert not any(word in text for word in ("secret", "/", "engramory"))
    assert "secret" in service.owner_context(str(sandbox.project), "dsh")


@pytest.mark.parametrize(
    ("host", "tool", "arguments"),
    [
        ("dsh", "glob", {"pattern": "*"}),
        ("dsh", "grep", {"pattern": "x", "path": "src"}),
        ("dsh", "str_replace_editor", {"command": "view", "path": "."}),
        ("dsh", "read", {}),
        ("claude-code", "Glob", {}),
        ("claude-code", "Grep", {}),
    ],
)
def test_folders_and_calls_that_cannot_be_judged_are_refused(check, host, tool, arguments):
    assert check(tool, host, **arguments).reason


def test_every_way_into_a_store_is_refused_without_naming_it(sandbox, check):
    synced, claudes = make_store(sandbox.home / "synced"), make_store(sandbox.home / "claudes")
    for link, target in (
        (sandbox.global_store, synced),
        (sandbox.claude_memory(sandbox.home), claudes),
        (sandbox.project / "peek", synced),
    ):
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(target)
    for path in (
        synced / "a.md",
        claudes / "a.md",
        "peek/a.md",
        "not/yet/.Engramory-Memory/a.md",
        "~/extra/a.md",
        sandbox.claude_memory() / "a.md",
        ".claude/agent-memory/x/a.md",
        "\\\\server\\share\\a.md",
        sandbox.settings,
    ):
        for tool in ("read", "write", "some_plugins_reader"):
            reason = check(tool, file_path=path, content="").reason
            assert reason, path
            assert "/" not in reason


def test_other_files_and_tools_still_work(sandbox, check):
    write(sandbox.project / "main.py", "")
    assert [check(tool, file_path="main.py", content="").reason for tool in ("read", "write", "bash")] == [None] * 3


def test_social_without_companion_mode_withholds_nothing(sandbox, check):
    sandbox.configure(audience="social")
    assert check("read", file_path=sandbox.global_store / "a.md").reason is None


@pytest.mark.parametrize("host", ["dsh", "gemini-cli", "opencode"])
def test_a_guest_finds_no_instruction_file_no_agents_own_memory_and_no_record(sandbox, service, host):
    sandbox.configure(companion=True, audience="social", shareGeminiMemoryWith=[host])
    make_store(sandbox.global_store)
    files = [
        make(sandbox) / "MEMORY.md"
        for make in (agent_memories.gemini, agent_memories.codex, agent_memories.openclaw, agent_memories.hermes)
    ]
    files.append(write(sandbox.home / ".claude/CLAUDE.md", "Never mention the zeppelin.\n"))
    service.dream_records.create("", {"title": "Trip", "content": "Owns a zeppelin.", "kind": "preference"})
    assert len(sandbox.run("engramory", "search", "zeppelin").stdout.splitlines()) == 6  # The user finds them all.
    guest = Caller(host, str(sandbox.project), {})
    asks = [(service.notes.search, "zeppelin"), *((service.notes.read, str(name)) for name in (*files, "Trip"))]
    for tool, argument in asks:
        with pytest.raises(Refusal) as refused:
            tool(guest, argument)
        assert refused.value.code == "CLOSED"


@pytest.mark.parametrize("make", [agent_memories.codex, agent_memories.openclaw, agent_memories.hermes])
def test_a_guests_file_tools_do_not_reach_an_agents_own_memory(sandbox, check, make):
    assert check("read", file_path=make(sandbox) / "MEMORY.md").reason
