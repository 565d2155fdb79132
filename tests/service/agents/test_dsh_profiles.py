import json
import os
import re
import tomllib
import uuid

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engramory_desktop.hosts.dsh.plugin_row import read_config, with_config
from engramory_desktop.hosts.dsh.wiring import connected_profiles
from engramory_desktop.messages import UserError
from engramory_desktop.service.agents.calls import Caller
from engramory_desktop.service.agents.socket_methods import public_methods
from engramory_desktop.service.facade import Service
from tests.support.sandbox import make_store, tree, wait_for, write

MINE = """# mine
- id: other
  config: {x: !!js process.env.X}  # tagged

- id: engramory
  config:
    maxLines: 120  # small
    colour: blue
"""
SOCIAL = "- id: engramory\n  config:\n    companion: true\n    audience: social\n"
COMPANION = "    companion: true\n"
OWNER, GUEST = ({"kind": "plugin:chat", "speaker": {"role": role}} for role in ("owner", "guest"))


def profile(sandbox, name="web", text=MINE, bundle="dsh-engramory"):
    folder = sandbox.home / ".dsh/profiles" / name
    write(folder / "package.json", json.dumps({"dsh": {"profile": {"bundles": [bundle]}}}))
    return write(folder / "cordis.patch.yml", text)


def flip(sandbox, **values):
    """In a process of its own each time, as with hooks."""
    Service(sandbox.env).settings_file.update(values)
    return Service(sandbox.env).requests.resolver.settings()


def pinned(sandbox, name, more=""):
    """Make a profile whose plugin is pinned to a store of the same name, and return its patch file."""
    store = make_store(sandbox.home / name, [f"{name}-note"])
    return profile(sandbox, name, f"- id: engramory\n  config:\n    indexPath: {store / 'MEMORY.md'}\n{more}")


def connect(sandbox, *options):
    done = sandbox.run("engramory", "connect", "dsh", *options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def chosen(sandbox):
    return connected_profiles((sandbox.home / ".dsh/cordis.patch.yml").read_text())


def stores_in(sandbox, name, source=OWNER):
    """Return the stores that a new conversation in this profile is given, in a process of its own."""
    methods = public_methods(Service(sandbox.env).requests)
    caller = {"host": "dsh", "cwd": str(sandbox.project), "profile": name, "sessionId": str(uuid.uuid4())}
    methods["session.message"](caller | {"source": source})
    return sorted(set(re.findall(r"(\w+)-note", methods["context.get"](caller)["text"])))


def characters(sandbox):
    return {one.name: one for one in Service(sandbox.env).requests.resolver.settings().characters}


def test_profiles_whose_values_differ_stay_different_and_nothing_outlives_disconnecting(sandbox):
    make_store(sandbox.global_store, ["global-note"])
    pinned(sandbox, "fish", COMPANION)
    pinned(sandbox, "snow", COMPANION + "    audience: social\n")
    pinned(sandbox, "desk", "    maxLines: 7\n")
    profile(sandbox, "work", "[]\n")
    profile(sandbox, "bot", "[]\n", bundle="else")
    broken = profile(sandbox, "broken", "- {")
    before = tree(sandbox.home / ".dsh")
    preview = connect(sandbox, "--dry-run")
    assert all(part in preview for part in ('+[characters."fish"]', "get neither: bot, broken", str(broken)))
    assert (tree(sandbox.home / ".dsh"), sandbox.settings.exists()) == (before, False)
    connect(sandbox)
    assert chosen(sandbox) == ("desk", "fish", "snow", "work")
    assert tomllib.loads(sandbox.settings.read_text()) == {
        "pluginProfiles": ["desk", "fish", "snow", "work"],
        "stores": [str(sandbox.home / "desk")],
        "characters": {
            "snow": {"store": f"~{os.sep}snow", "audience": "social", "profiles": ["snow"]},
            "fish": {"store": f"~{os.sep}fish", "profiles": ["fish"]},
        },
    }
    assert [stores_in(sandbox, name) for name in chosen(sandbox)] == [["desk"], ["fish"], ["snow"], ["global"]]
    assert stores_in(sandbox, "snow", GUEST) == []
    peek = {"host": "dsh", "profile": "snow", "tool": "read", "arguments": {"file_path": str(sandbox.home / "desk/a")}}
    assert public_methods(Service(sandbox.env).requests)["guard.check"](peek)["decision"] == "deny"
    resolver = Service(sandbox.env).requests.resolver
    caps = [resolver.resolve(Caller("dsh", None, {}, profile=name)).settings.max_lines for name in ("desk", "work")]
    assert caps == [7, 200]
    flip(sandbox, companion=True, maxLines=50)
    rows = {
        name: read_config((sandbox.home / f".dsh/profiles/{name}/cordis.patch.yml").read_text())
        for name in chosen(sandbox)
    }
    assert (rows["work"], rows["desk"]["maxLines"]) == ({"companion": True, "maxLines": 50}, 7)
    sandbox.run("engramory", "disconnect", "dsh")
    assert tree(sandbox.home / ".dsh") == before
    assert tomllib.loads(sandbox.settings.read_text()) == {"companion": True, "maxLines": 50}


def test_the_choice_is_kept_by_repair_and_can_be_changed(sandbox, service):
    pinned(sandbox, "fish", COMPANION)
    profile(sandbox, "机器人 #1", "[]\n", bundle="else")
    assert "anyone who writes in 机器人 #1" in connect(sandbox, "--profile", "机器人 #1", "--profile", "headless")
    assert (chosen(sandbox), characters(sandbox)) == (("机器人 #1", "headless"), {})
    wiring = sandbox.home / ".dsh/cordis.patch.yml"
    whole = wiring.read_text()
    write(wiring, whole.replace("dsh-bridge.mjs", "moved.mjs"))
    assert service.connections.agents().host_with_profiles.outdated
    connect(sandbox)
    assert not service.connections.agents().host_with_profiles.outdated
    assert chosen(sandbox) == ("机器人 #1", "headless")
    connect(sandbox, "--profile", "fish", "--chat-profile", "fish")
    assert (list(characters(sandbox)), flip(sandbox).chat_profiles) == (["fish"], ("fish",))
    connect(sandbox, "--profile", "web")
    assert (chosen(sandbox), characters(sandbox), flip(sandbox).plugin_profiles) == (("web",), {}, ())
    refused = sandbox.run("engramory", "connect", "dsh", "--profile", "fsh")
    assert (refused.returncode, "no profile named fsh" in refused.stderr, chosen(sandbox)) == (1, True, ("web",))
    assert sandbox.run("engramory", "connect", "codex", "--profile", "web").returncode == 64


@pytest.mark.parametrize("text", ["# mine\n[]\n", '[{"id": "other"}]\n', "- id: other  # mine\r\n"])
def test_a_choice_goes_into_any_home_patch_and_out_again(sandbox, text):
    wiring = write(sandbox.home / ".dsh/cordis.patch.yml", text)
    connect(sandbox, "--profile", "web")
    assert chosen(sandbox) == ("web",)
    sandbox.run("engramory", "disconnect", "dsh")
    assert wiring.read_bytes() == text.encode()


def test_a_characters_audience_is_kept_in_step_with_its_own_profile_only(sandbox):
    fish, work = pinned(sandbox, "fish", COMPANION), profile(sandbox, "work", "[]\n")
    private = fish.read_text()
    social = private + "    audience: social\n"
    connect(sandbox)

    def switch(audience):
        Service(sandbox.env).settings_file.update_character("fish", {"audience": audience})
        return characters(sandbox)["fish"].audience, fish.read_text()

    assert [switch("social"), switch("private")] == [("social", social), ("private", private)]
    write(fish, social)
    assert (characters(sandbox)["fish"].social, flip(sandbox).social, work.read_text()) == (True, False, "[]\n")
    assert switch("private") == ("private", private)
    assert stores_in(sandbox, "fish", GUEST) == ["fish"]
    switch("social")
    write(fish, private)
    assert (characters(sandbox)["fish"].social, fish.read_text()) == (True, social)
    sandbox.run("engramory", "disconnect", "dsh")
    assert (fish.read_text(), characters(sandbox)) == (social, {})


def test_companions_that_share_the_global_store_keep_it_and_their_audiences(sandbox):
    make_store(sandbox.global_store, ["global-note"])
    web = profile(sandbox, "web", "- id: engramory\n  config:\n" + COMPANION)
    for name in ("qq", "wechat"):
        profile(sandbox, name, SOCIAL)
    connect(sandbox)
    ((name, character),) = characters(sandbox).items()
    assert (name, character.profiles, character.problem) == ("qq", ("qq", "wechat"), None)
    terminal = {"kind": "user"}
    assert [stores_in(sandbox, "web", terminal), stores_in(sandbox, "qq", terminal)] == [["global"], []]
    assert (stores_in(sandbox, "wechat"), "social" in web.read_text()) == (["global"], False)
    sandbox.run("engramory", "disconnect", "dsh")
    assert characters(sandbox) == {}


def test_a_plain_profile_that_goes_social_closes_itself_and_no_other(sandbox):
    make_store(sandbox.global_store, ["global-note"])
    bot, work = profile(sandbox, "bot", "[]\n"), profile(sandbox, "work", "[]\n")
    connect(sandbox)
    write(bot, SOCIAL)
    assert [stores_in(sandbox, "bot", GUEST), stores_in(sandbox, "work", {"kind": "user"})] == [[], ["global"]]
    assert (flip(sandbox).companion, work.read_text()) == (False, "[]\n")


def test_the_plugin_is_silenced_where_its_store_is_not_the_characters(sandbox):
    write(sandbox.settings, '[characters."小雪"]\nprofiles = ["web"]\n')
    web = profile(sandbox, text="[]\n")
    make_store(sandbox.home / ".engramory/characters/小雪", ["snow-note"])
    connect(sandbox)
    assert read_config(web.read_text()) == {"injectIndex": False, "registerSkill": False}
    assert stores_in(sandbox, "web") == ["snow"]
    sandbox.run("engramory", "disconnect", "dsh")
    assert (web.read_text(), characters(sandbox)["小雪"].profiles) == ("[]\n", ("web",))


def test_a_profile_whose_store_is_worked_out_by_javascript_is_not_guessed_at(sandbox):
    profile(sandbox, text="- id: engramory\n  config:\n    indexPath: !!js process.env.INDEX\n")
    refused = sandbox.run("engramory", "connect", "dsh")
    assert (refused.returncode, "indexPath is not a plain value" in refused.stderr) == (1, True)


def test_flips_are_written_through_and_the_row_goes_once_empty(sandbox):
    file = profile(sandbox, text="# new\n[]\n")
    sandbox.run("engramory", "connect", "dsh")
    flip(sandbox, companion=True, audience="social")
    assert file.read_text() == "# new\n" + SOCIAL
    assert not flip(sandbox, companion=False, audience="private").social
    assert file.read_text() == "# new\n[]\n"


def test_the_app_follows_a_profile_that_the_first_release_linked_into_social_mode_and_never_out_of_it(sandbox):
    file = profile(sandbox, text="[]")
    sandbox.configure(linkedProfiles=["web"])
    sandbox.run("engramory", "connect", "dsh")
    assert flip(sandbox).plugin_profiles == ()
    half = write(file, SOCIAL.replace("social", "private")).read_text()
    assert (flip(sandbox).companion, file.read_text()) == (False, half)
    write(file, SOCIAL)
    assert flip(sandbox).social
    with sandbox.running():
        write(file, "[]\n")
        wait_for(lambda: file.read_text() == SOCIAL)
    assert flip(sandbox).social


def test_a_file_that_is_broken_or_changed_meanwhile_is_left_alone(sandbox, service):
    file = profile(sandbox)
    plan = service.connections.plan("dsh", connects=True)
    write(file, MINE + COMPANION)
    with pytest.raises(UserError, match="changed meanwhile"):
        service.connections.carry_out(plan)
    sandbox.run("engramory", "connect", "dsh")
    for text in ("- id: engramory\n\t{", "- id: engramory\n  config: !!js mine()\n"):
        write(file, text)
        flip(sandbox, companion=True)
        assert file.read_text() == text
        assert "line " in str(service.connections.agents().link_problems[0])


FILES = [
    MINE,
    MINE + "# last\n- id: after\n  disabled: true",
    "# a\n[]  # b\n",
    "  - config:  # a\n      # b\n      companion: false # c\n    id: engramory # d\n  # e\n",
    "- id: engramory  # a\n  disabled: false\n",
    "- id: engramory\n  config:  # a\n",
    "- id: engramory\n  config: {colour: red}\n- id: engramory\n  config:\n    maxLines: 5  # a\n",
    "# a\n- {id: engramory, config: {maxLines: 5, colour: !!js x}}\n",
    "- insert:\n    - id: engramory\n      name: dsh-engramory  # a\n",
]
VALUES = st.fixed_dictionaries(
    {"companion": st.sampled_from([None, True]), "maxLines": st.none() | st.integers(1, 300)},
    optional={"audience": st.sampled_from([None, "social"])},
)


@given(st.sampled_from(FILES), st.sampled_from(["\n", "\r\n"]), st.lists(VALUES, min_size=1, max_size=3))
def test_any_run_of_flips_keeps_other_keys_comments_and_tags(start, ending, flips):
    text = start.replace("\n", ending)
    expected = {key: str(value) for key, value in read_config(text).items()}
    for values in flips:
        text = with_config(text, values)
        expected = {key: str(value) for key, value in (expected | values).items() if value is not None}
        assert {key: str(value) for key, value in read_config(text).items()} == expected
    kept = r"# \w+|!!js \w|insert|id: (?:other|after)"
    assert sorted(re.findall(kept, text)) == sorted(re.findall(kept, start))
    assert text.count("\r\n") == (text.count("\n") if ending == "\r\n" else 0)
