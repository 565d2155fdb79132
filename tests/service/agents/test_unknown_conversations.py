"""Calls whose conversation is not fully known: a bridge's reports are missing, or nobody announced an MCP call."""

import pytest

from engramory_desktop.mcp_server.finding_callers import CallerFinder
from engramory_desktop.messages import Refusal
from engramory_desktop.service.tools.mcp_callers import McpCallers
from tests.audience.test_characters import GUEST, OWNER, TERMINAL, Chats


@pytest.fixture
def chats(sandbox):
    return Chats(sandbox)


@pytest.fixture
def server(sandbox, service):
    def start(host, cwd=sandbox.project):
        return CallerFinder(service.requests.resolver, McpCallers(service.folders.data), host, str(cwd), {})

    return start


def announce(chats, session, arguments, **more):
    tool = "mcp__engramory__memory_context"
    assert chats.ask("guard.check", sessionId=session, tool=tool, arguments=arguments, **more)["decision"] == "allow"


@pytest.mark.parametrize(
    ("preset", "recorded", "missing", "given"),
    [
        (None, TERMINAL, [TERMINAL], ["global"]),
        ("fish", TERMINAL, [OWNER], ["fish"]),
        ("snow", OWNER, [OWNER], []),
        (None, TERMINAL, [GUEST], []),
        (None, GUEST, [TERMINAL], []),
        ("fish", TERMINAL, [{"kind": "plugin:qq"}], []),
        (None, TERMINAL, "no list", []),
    ],
)
@pytest.mark.parametrize("key", ["sessionId", "from"])
def test_missing_reports_close_the_memory_only_where_someone_else_may_write(
    chats, key, preset, recorded, missing, given
):
    unreported = {"sessionId": "new", key: chats.begin(recorded, preset=preset), "sources": missing}
    text = chats.ask("context.get", sessionId=None, unreported=unreported)["text"]
    assert [name for name in ("snow", "fish", "global") if f"{name}-note" in text] == given


def test_equal_calls_are_told_apart_by_their_tickets(chats, server):
    sessions = {name: chats.begin(profile=name) for name in ("snow", "fish", "work")}
    for name, session in sessions.items():
        announce(chats, session, {"_ticket": name}, profile=name)
    for name, session in sessions.items():
        caller = server("dsh").caller_of("memory_context", {"_ticket": name})
        assert (caller.session_id, caller.profile, caller.env) == (session, name, {})


def test_a_call_of_dsh_that_is_unannounced_or_could_be_two_characters_is_refused(chats, server):
    with pytest.raises(Refusal, match="which conversation"):
        server("dsh").caller_of("memory_context", {"_ticket": "unheard of"})
    snow, fish = chats.begin(profile="snow"), chats.begin(profile="fish")
    announce(chats, snow, {})
    announce(chats, fish, {})
    for _ in range(2):
        with pytest.raises(Refusal, match="which conversation"):
            server("dsh").caller_of("memory_context", {})
    announce(chats, fish, {})
    assert server("dsh").caller_of("memory_context", {}).session_id == fish


def test_a_server_of_another_host_never_takes_a_call_from_another_characters_folder(chats, server, sandbox):
    fish = {"host": "codex", "cwd": str(sandbox.home / "chat/fish")}
    announce(chats, "with-fish", {}, **fish)
    announce(chats, "coding", {}, host="codex")
    assert server("codex").caller_of("memory_context", {}).session_id == "coding"
    with pytest.raises(Refusal, match="which conversation"):
        server("codex").caller_of("memory_context", {})
    assert server("codex", fish["cwd"]).caller_of("memory_context", {}).cwd == fish["cwd"]
