"""A leak is never silent, and the list of conversations says what the service really does."""

import contextlib
import json
import sqlite3

import pytest

from engramory_desktop.db import database
from engramory_desktop.db.sessions import Session
from engramory_desktop.service.agents.calls import Caller
from engramory_desktop.service.agents.hook import answer_hook
from engramory_desktop.service.audiences import PAGE_SIZE
from engramory_desktop.service.connections.denials import denial_message
from engramory_desktop.service.diagnostics import diagnostics
from engramory_desktop.service.dream.socket_methods import dream_methods
from tests.audience.test_characters import GUEST, OWNER, SETTINGS, TERMINAL, Chats
from tests.service.daemon.test_daemon import Watching
from tests.support.sandbox import lines, wait_for, write

PRIVATE = SETTINGS.replace('audience = "social"', "")
BRIDGED = {"kind": "plugin:qq"}


@pytest.fixture
def chats(sandbox):
    return Chats(sandbox)


@pytest.fixture
def audiences(service):
    return service.audiences


def leaks(audiences):
    return [(leak.character, leak.by_guest) for leak in audiences.status().leaks]


def row_of(audiences, session):
    return next(one for one in audiences.page(session).conversations if one.session.id == session)


def hook(service, sandbox, payload, *env):
    data = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
    return answer_hook(service.requests, ["codex", "1", str(sandbox.project), *env], data).decode()


def test_only_memory_that_reaches_an_outsider_is_a_leak(chats, sandbox, audiences):
    write(sandbox.settings, 'chatProfiles = ["qq"]\n' + PRIVATE)
    for source in (OWNER, TERMINAL):
        chats.given(chats.begin(source))
    bridged = chats.begin(BRIDGED, profile="fish")
    assert leaks(audiences) == []
    assert chats.given(bridged) == ["fish"]
    assert chats.given(chats.begin(TERMINAL, profile="qq")) == ["global"]
    assert leaks(audiences) == [("fish", False), ("", False)]
    assert "was given the memory of fish" in sandbox.run("engramory", "status", "--json").stderr


def test_a_hook_and_a_tool_leak_too(chats, sandbox, service, audiences):
    write(sandbox.settings, PRIVATE)
    prompt = {"hook_event_name": "UserPromptSubmit", "session_id": "hooked"}
    assert "global-note" in hook(service, sandbox, prompt, "ENGRAMORY_SPEAKER=guest")
    service.notes.search(Caller("dsh", None, {}, chats.begin(GUEST, profile="snow")), "note")
    assert leaks(audiences) == [("", True), ("小雪", True)]


def test_a_leak_while_the_app_was_closed_is_announced_once_and_stays_until_answered(chats, sandbox, service, audiences):
    write(sandbox.settings, PRIVATE)
    for source in (BRIDGED, BRIDGED, GUEST):
        chats.given(chats.begin(source, profile="fish"))
    face = Watching(service)
    with face.daemon:
        wait_for(lambda: face.alerts and face.daemon.snapshot.agents.audience.leaks)
    chats.given(chats.begin(GUEST, profile="fish"))
    again = Watching(service)
    with again.daemon:
        wait_for(lambda: again.daemon.snapshot.agents.audience.leaks)
    assert (face.alerts, again.alerts) == (["A guest's conversation was given the memory of fish"], [])


def test_after_keeping_private_for_a_bridge_only_a_guest_is_news(chats, sandbox, audiences):
    write(sandbox.settings, "")
    for source, news in ((BRIDGED, [("", False)]), (BRIDGED, []), (GUEST, [("", True)]), (GUEST, []), (BRIDGED, [])):
        assert chats.given(chats.begin(source)) == ["global"]
        assert leaks(audiences) == news
        for leak in audiences.leaks():
            audiences.keep_private(leak)


@pytest.mark.parametrize(("profile", "top_level", "social"), [("fish", False, ["fish"]), ("work", True, [])])
def test_one_click_switches_what_leaked(chats, sandbox, service, audiences, profile, top_level, social):
    write(sandbox.settings, PRIVATE)
    session = chats.begin(GUEST, profile=profile)
    assert chats.given(session)
    audiences.switch_to_social(*audiences.leaks())
    settings = service.settings_file.current()
    assert (settings.social, [one.name for one in settings.characters if one.social]) == (top_level, social)
    assert (chats.given(session), audiences.status()) == ([], ((), 1))
    write(sandbox.settings, PRIVATE)
    chats.given(session)
    assert len(audiences.leaks()) == 1


def test_a_conversation_that_was_given_memory_before_a_guest_joined_is_marked(chats, audiences):
    joined, never = chats.begin(profile="snow"), chats.begin(GUEST, profile="snow")
    assert [chats.given(joined), chats.given(never)] == [["snow"], []]
    assert audiences.status().closed_with_memory == 0
    chats.ask("session.message", sessionId=joined, source=GUEST)
    fork = chats.begin(forkOf=joined)
    assert [row_of(audiences, one).was_given_memory for one in (joined, fork, never)] == [True, True, False]
    assert audiences.status().closed_with_memory == 2


def test_a_group_outweighs_every_sign_of_the_owner_and_can_be_taken_back(chats, service, audiences):
    marked, stamped = chats.begin(BRIDGED, profile="snow"), chats.begin(profile="fish")
    service.audiences.mark_only_owner(marked, True)
    subagent = chats.begin(TERMINAL, parent=marked)
    for is_group, given in ((True, [[], [], []]), (False, [["snow"], ["fish"], ["snow"]])):
        for session in (marked, stamped):
            audiences.mark_group(session, is_group)
        assert [chats.given(session) for session in (marked, stamped, subagent)] == given
    audiences.mark_group(stamped, True)
    assert chats.given(chats.begin(forkOf=stamped)) == []


def test_while_a_character_is_social_every_kind_of_bridge_is_closed(chats, sandbox):
    write(sandbox.settings, 'ownerHosts = ["bot"]\nchatProfiles = ["qq"]\n' + SETTINGS)
    through_api = chats.begin({"kind": "user", "rpcId": "1"})
    forked = chats.begin(forkOf=chats.begin(TERMINAL, profile="qq"), profile="work")
    trusted = chats.begin(BRIDGED, host="bot", profile="snow")
    later = chats.begin(None, host="bot")
    assert chats.given(later) == ["global"]
    chats.ask("session.message", host="bot", sessionId=later, source=BRIDGED)
    assert [chats.given(session) for session in (through_api, forked, trusted, later)] == [[]] * 4


def test_while_a_character_is_social_a_call_that_could_be_a_guests_gets_nothing(chats, sandbox, service):
    def is_given(host):
        return "global-note" in chats.ask("context.get", host=host)["text"]

    assert [is_given("dsh"), is_given("bot")] == [False, True]
    chats.begin(GUEST, host="bot")
    assert [is_given("bot"), is_given("editor")] == [False, True]
    assert "could not be checked" in hook(service, sandbox, b"[")
    methods = dream_methods(service.requests.resolver, service.dreaming)
    methods["records.create"](
        {"sessionId": chats.begin(), "kind": "preference", "title": "Tea", "content": "Likes tea"}
    )
    assert methods["status"]({})["records"] == []
    write(sandbox.settings, PRIVATE)
    assert (is_given("dsh"), hook(service, sandbox, b"["), len(methods["status"]({})["records"])) == (True, "", 1)


def test_a_conversation_whose_character_cannot_be_looked_up_gets_nobodys_memory(chats, sandbox, monkeypatch):
    write(sandbox.settings, PRIVATE)
    session = chats.begin(preset="fish")
    monkeypatch.setattr(database, "BUSY_SECONDS", 0)
    with contextlib.closing(sqlite3.connect(sandbox.app / "agents.db")) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert chats.given(session) == []
    assert chats.given(session) == ["fish"]


def test_a_character_cannot_search_its_way_into_anothers_store(chats, sandbox):
    def decision(session, **arguments):
        verdict = chats.ask("guard.check", sessionId=session, tool="grep", arguments={"pattern": "x", **arguments})
        return verdict["decision"]

    fish, coding = chats.begin(profile="fish"), chats.begin(TERMINAL)
    paths = chats.snow, sandbox.home, chats.fish, sandbox.project
    assert [decision(fish, path=str(path)) for path in paths] == ["deny", "deny", "allow", "allow"]
    assert [decision(fish), decision(coding, path=str(sandbox.home))] == ["allow", "allow"]


def test_a_store_that_holds_another_characters_breaks_its_character(chats, sandbox):
    write(sandbox.settings, SETTINGS + '[characters.third]\nprofiles = ["new"]\nstore = "~/.engramory/characters"\n')
    assert [chats.given(chats.begin(profile=name)) for name in ("new", "snow")] == [[], ["snow"]]


def test_every_conversation_can_be_reached_and_found(chats, service, audiences):
    conversations = service.requests.databases.conversations()
    for number in range(45):
        conversations.open(Session(f"qq-{number}", "dsh", None, profile="fish", title=f"同学 {number}"), [BRIDGED])
    pages = [audiences.page(start=start) for start in range(0, 45, PAGE_SIZE)]
    assert [one.session.id for page in pages for one in page.conversations] == [f"qq-{44 - at}" for at in range(45)]
    assert {page.total for page in pages} == {45}
    (found,) = audiences.page("FISH 同学 plugin:qq 37").conversations
    assert (found.session.title, found.character.name, found.bridges) == ("同学 37", "fish", ("plugin:qq",))


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_denial_can_be_translated(chats, sandbox, service, language):
    def deny(session, tool, **arguments):
        assert chats.ask("guard.check", sessionId=session, tool=tool, arguments=arguments)["decision"] == "deny"

    write(sandbox.settings, f'language = "{language}"\nmaxBytes = 900\n' + SETTINGS)
    guest, fish = chats.begin(GUEST), chats.begin(profile="fish")
    deny(guest, "grep", pattern="x")
    deny(guest, "read")
    deny(guest, "read", file_path=str(chats.fish / "MEMORY.md"))
    deny(guest, "mcp__engramory__memory_search", query="x")
    deny(fish, "read", file_path=str(chats.snow / "MEMORY.md"))
    deny(fish, "write", file_path=str(sandbox.settings), content="")
    deny(fish, "write", file_path=str(chats.fish / "MEMORY.md"), content=lines(250))
    write(sandbox.settings, 'readerHosts = ["dsh"]\n' + SETTINGS)
    deny(fish, "write", file_path=str(chats.fish / "a.md"), content="")
    summaries = [denial.summary for denial in service.connections.agents().denials]
    messages = [denial_message(summary) for summary in summaries]
    assert len({message.template for message in messages}) == 8
    assert str(messages[1]) == summaries[1]
    assert denial_message("Of a later release.") == "Of a later release."


def test_diagnostics_name_no_character_and_no_conversation(chats, sandbox, service):
    write(sandbox.settings, 'chatProfiles = ["snow"]\n' + PRIVATE + '[characters.third]\nfoldres = ["~/chat"]\n')
    chats.given(chats.begin(GUEST, profile="fish", title="同学群"))
    report = diagnostics(service, {})
    assert "characters: 3 listed" in report
    assert [word for word in ("小雪", "fish", "snow", "third", "pond", "/chat", "同学群") if word in report] == []
