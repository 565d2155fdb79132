from pathlib import Path

import pytest

from engramory_desktop.messages import Refusal
from engramory_desktop.service.agents.calls import Caller
from engramory_desktop.service.agents.socket_methods import public_methods
from engramory_desktop.service.facade import Service
from engramory_desktop.upkeep.editing.saving import Fact
from tests.support.sandbox import make_store, write

SETTINGS = """
[characters."小雪"]
audience = "social"
folders = ["~/chat"]
profiles = ["snow"]
presets = ["snow"]

[characters.fish]
store = "~/pond"
folders = ["~/chat/fish"]
profiles = ["fish"]
presets = ["fish"]
"""
OWNER = {"kind": "plugin:qq", "speaker": {"role": "owner"}}
GUEST = {"kind": "plugin:qq", "speaker": {"role": "guest"}}
TERMINAL = {"kind": "user"}


class Chats:
    def __init__(self, sandbox):
        self.sandbox, self.count = sandbox, 0
        self.snow = make_store(sandbox.home / ".engramory" / "characters" / "小雪", ["snow-note"])
        self.fish = make_store(sandbox.home / "pond", ["fish-note"])
        make_store(sandbox.global_store, ["global-note"])
        write(sandbox.settings, SETTINGS)

    def ask(self, method, **params):
        """Each call has a service of its own, as after a restart."""
        caller = {"host": "dsh", "cwd": str(self.sandbox.project)}
        return public_methods(Service(self.sandbox.env).requests)[method](caller | params)

    def begin(self, source=OWNER, folder=None, **params):
        self.count += 1
        session, params = f"s{self.count}", params | ({"cwd": str(self.sandbox.home / folder)} if folder else {})
        self.ask("session.open", sessionId=session, **params)
        self.ask("session.message", sessionId=session, text="Hello", source=source, host=params.get("host", "dsh"))
        return session

    def given(self, session):
        text = self.ask("context.get", sessionId=session)["text"]
        return [name for name in ("snow", "fish", "global") if f"{name}-note" in text]


@pytest.fixture
def chats(sandbox):
    return Chats(sandbox)


@pytest.mark.parametrize(
    ("origin", "given"),
    [
        ({}, "global"),
        ({"folder": "chat/deep"}, "snow"),
        ({"folder": "chatter"}, "global"),
        ({"folder": "chat/fish/deep"}, "fish"),
        ({"folder": "chat", "profile": "fish"}, "fish"),
        ({"profile": "fish", "preset": "snow"}, "snow"),
        ({"profile": "work", "preset": "minimal"}, "global"),
    ],
)
def test_a_preset_outranks_a_profile_and_a_profile_a_folder(chats, origin, given):
    session = chats.begin(**origin)
    assert chats.given(session) == [given]
    assert chats.ask("context.get", sessionId=session)["required"] == (given != "global")


@pytest.mark.parametrize("kin", ["parent", "forkOf"])
def test_subagents_and_forks_stay_with_their_character(chats, kin):
    first = chats.begin(preset="fish")
    assert chats.given(chats.begin(TERMINAL, preset="snow", **{kin: first})) == ["fish"]


def test_two_characters_save_the_same_name_each_in_its_own_store(chats, sandbox, service):
    def save(preset, scope):
        caller = Caller("dsh", str(sandbox.project), {}, chats.begin(preset=preset))
        return Path(service.notes.save(caller, Fact("我的昵称", preset, "self", preset, scope))["store"])

    assert [save("snow", "global"), save("fish", "repo")] == [chats.snow, chats.fish]


def test_a_social_character_leaves_the_terminal_alone_but_closes_every_chat_with_an_outsider(chats, sandbox):
    terminal = chats.begin(TERMINAL)
    assert chats.given(terminal) == ["global"]
    assert chats.ask("guard.check", sessionId=terminal, tool="grep", arguments={"pattern": "x"})["decision"] == "allow"
    assert chats.given(chats.begin(TERMINAL, profile="fish")) == ["fish"]
    assert chats.given(chats.begin(TERMINAL, profile="snow")) == []
    for source in (GUEST, {"kind": "plugin:qq"}, {"speaker": {"role": "owner", "chat": "group"}}):
        for profile in ("work", "fish", "snow"):
            assert chats.given(chats.begin(source, profile=profile)) == []
    assert chats.given(chats.begin(TERMINAL, parent=chats.begin(GUEST))) == []
    write(sandbox.settings, 'chatProfiles = ["qq"]\n' + SETTINGS)
    assert chats.given(chats.begin(TERMINAL, profile="qq")) == []


def test_with_no_social_character_a_guest_gets_a_private_characters_memory(chats, sandbox):
    write(sandbox.settings, SETTINGS.replace('audience = "social"', ""))
    assert chats.given(chats.begin(GUEST, profile="fish")) == ["fish"]


def test_the_guard_keeps_a_guest_out_of_every_characters_store(chats):
    guest = chats.begin(GUEST, profile="snow")
    for store in (chats.snow, chats.fish):
        arguments = {"file_path": str(store / "MEMORY.md")}
        assert chats.ask("guard.check", sessionId=guest, tool="read", arguments=arguments)["decision"] == "deny"


@pytest.mark.parametrize(
    ("mistake", "why"),
    [
        ('profiles = ["new"]\naudience = "Social"', "audience"),
        ('profiles = ["new"]\naudiance = "social"', "audiance"),
        ('profiles = "new"', "profiles"),
        ('profile = ["new"]', "profile"),
        ('profiles = ["new"]\nstore = "relative"', "store"),
        ('profiles = ["new"]\nstore = "~/pond"', "fish"),
    ],
)
def test_a_broken_character_gives_no_memory_and_says_why(chats, sandbox, service, mistake, why):
    write(sandbox.settings, f"{SETTINGS}\n[characters.third]\n{mistake}\n")
    session = chats.begin(profile="new")
    assert chats.given(session) == []
    assert "settings" in chats.ask("context.get", sessionId=session)["text"]
    with pytest.raises(Refusal, match="settings"):
        service.notes.search(Caller("dsh", str(sandbox.project), {}, session), "note")
    (complaint,) = map(str, service.settings_file.current().complaints)
    assert "third" in complaint
    assert why in complaint
    assert chats.given(chats.begin(profile="fish")) == ["fish"]


def test_a_conversation_that_two_characters_claim_gets_the_memory_of_neither(chats, sandbox):
    write(sandbox.settings, SETTINGS + '[characters.third]\nprofiles = ["fish"]\n')
    assert chats.given(chats.begin(profile="fish")) == []


def test_characters_are_added_and_removed_without_touching_the_rest(sandbox, service):
    write(sandbox.settings, "# Mine\nmaxLines = 90\n")
    service.settings_file.update_character("Dr. 雪", {"audience": "social", "profiles": ["snow"]})
    (character,) = service.settings_file.current().characters
    assert (character.name, character.social, character.profiles, character.problem) == (
        "Dr. 雪",
        True,
        ("snow",),
        None,
    )
    service.settings_file.remove_character("Dr. 雪")
    assert sandbox.settings.read_text().strip() == "# Mine\nmaxLines = 90"


@pytest.mark.parametrize("tool", ["read", "write"])
def test_a_character_cannot_open_the_users_stores_with_its_file_tools(chats, sandbox, tool):
    def decision(session, folder):
        arguments = {"file_path": str(folder / "a.md"), "content": "Text"}
        return chats.ask("guard.check", sessionId=session, tool=tool, arguments=arguments)["decision"]

    fish, coder = chats.begin(profile="fish"), chats.begin(TERMINAL)
    for store in (chats.sandbox.global_store, sandbox.project / ".engramory-memory"):
        assert (decision(fish, store), decision(coder, store)) == ("deny", "allow")
    assert (decision(fish, chats.fish), decision(fish, sandbox.project)) == ("allow", "allow")
    write(sandbox.settings, SETTINGS.replace("~/pond", "~/.dsh/.engramory-memory"))
    assert decision(fish, sandbox.global_store) == "allow"
    write(sandbox.settings, f'indexPath = "~/pin/MEMORY.md"\n{SETTINGS}')
    assert decision(fish, sandbox.home / "pin") == "deny"


@pytest.mark.parametrize("host", ["claude-code", "gemini-cli"])
def test_a_character_is_told_not_to_save_in_the_memory_that_its_agent_loads_everywhere(chats, sandbox, host):
    def rules(folder):
        return chats.ask("skill.get", host=host, sessionId=chats.begin(folder=folder, host=host))["content"]

    assert "never to your own memory" in rules("chat/fish")
    assert "never to your own memory" not in rules("src/shop")


@pytest.mark.parametrize(("host", "named"), [("codex", ["小雪"]), ("dsh", ["小雪", "fish"])])
def test_disconnecting_names_the_stores_of_the_characters_that_the_agent_can_play(chats, sandbox, host, named):
    write(sandbox.settings, SETTINGS.replace('folders = ["~/chat/fish"]', ""))
    sandbox.run("engramory", "connect", host)
    said = sandbox.run("engramory", "disconnect", host).stdout
    assert [name for name in ("小雪", "fish") if f"{name}, 1 note" in said] == named


def test_a_broken_characters_context_is_shown_as_its_agent_would_get_it(chats, sandbox, service):
    write(sandbox.settings, SETTINGS + 'audiance = "social"\n')
    assert service.owner_context(str(sandbox.home / "chat/fish"), "dsh").startswith("Memory is closed")


def test_a_new_character_is_not_offline_and_a_renamed_one_is_shown_its_old_store(sandbox):
    write(sandbox.settings, '[characters."小雪"]\nprofiles = ["snow"]\n')
    new = sandbox.run("engramory", "status")
    assert ("will be made when it saves" in new.stdout, new.stderr) == (True, "")
    make_store(sandbox.home / ".engramory" / "characters" / "小雪")
    renamed = '[characters."雪儿"]\nprofiles = ["snow"]\n'
    write(sandbox.settings, renamed)
    assert "小雪 is no character's store" in sandbox.run("engramory", "status").stderr
    write(sandbox.settings, renamed + 'store = "~/.engramory/characters/小雪"\n')
    assert sandbox.run("engramory", "status").stderr == ""


@pytest.mark.parametrize("heading", ["character", "Characters"])
def test_a_character_under_a_misspelt_heading_is_broken_and_not_ignored(chats, sandbox, service, heading):
    write(sandbox.settings, f'[{heading}."小雪"]\naudience = "social"\nprofiles = ["snow"]\n')
    assert chats.given(chats.begin(profile="snow")) == chats.given(chats.begin(GUEST)) == []
    assert chats.given(chats.begin(TERMINAL)) == ["global"]
    (complaint,) = service.settings_file.current().complaints
    assert f"says {heading} in place of" in str(complaint)


@pytest.mark.parametrize("name", ["小雪", "“小雪”"])
def test_a_chinese_name_without_straight_quotes_is_explained(sandbox, service, name):
    write(sandbox.settings, f'[characters.{name}]\nprofiles = ["snow"]\n')
    (complaint,) = service.settings_file.current().complaints
    assert "straight quotes" in str(complaint)
