"""Characters and chosen profiles on the real dsh. A stand-in plays the dsh-engramory plugin."""

import contextlib
import json
import re

import pytest

from engramory_desktop.db.agents import AgentRecords
from engramory_desktop.db.sessions import Sessions
from tests.e2e.test_tools import call, connect
from tests.support.dsh_web import DshWeb
from tests.support.hosts import run_dsh
from tests.support.model import ScriptedModel
from tests.support.sandbox import make_store, wait_for, write

OWNER, GUEST = ({"kind": "plugin:chat", "speaker": {"role": role}} for role in ("owner", "guest"))
PLUGIN = """
import { readFileSync } from 'node:fs'
export const name = 'dsh-engramory'
export function apply(ctx, config = {}) {
  if (config.injectIndex === false) return
  const text = () => readFileSync(config.indexPath ?? process.env.DSH_HOME + '/.engramory-memory/MEMORY.md', 'utf8')
  const context = { name: 'engramory-index', order: 950, required: true, text }
  ctx.inject(['systemPrompt'], (scope) => void scope.systemPrompt.context(context))
}"""
SKILL = "skill", {"name": "engramory"}
GREP = "grep", {"pattern": "needle"}


def make_profile(sandbox, name, app="headless", plugin=None):
    """`plugin` holds the values of the plugin's row, if the profile runs it."""
    folder, bundles = sandbox.home / ".dsh/profiles" / name, ["@deepseek-ai/dsh-base", f"@deepseek-ai/dsh-{app}"]
    if plugin is not None:
        bundles.append("dsh-engramory")
        package = {"name": "dsh-engramory", "version": "1.0.0", "type": "module", "main": "index.js"}
        installed = folder / "node_modules/dsh-engramory"
        write(installed / "package.json", json.dumps(package | {"dsh": {"bundle": {"patch": "./cordis.patch.yml"}}}))
        write(installed / "cordis.patch.yml", "- insert:\n    - {id: engramory, name: dsh-engramory}\n")
        write(installed / "index.js", PLUGIN)
    write(folder / "package.json", json.dumps({"name": name, "dsh": {"profile": {"bundles": bundles}}}))
    pairs = "".join(f"    {key}: {json.dumps(value)}\n" for key, value in (plugin or {}).items())
    write(folder / "cordis.patch.yml", f"- id: engramory\n  config:\n{pairs}" if pairs else "[]\n")


def stores_in(heard):
    return sorted(set(re.findall(r"(fish|snow|global)-note", heard)))


def nickname(text):
    return call("dsh", "save", name="我的昵称", description=text, type="self", body=text)


@pytest.fixture
def stores(sandbox):
    write(sandbox.project / "code.txt", "a needle in the code\n")
    make_store(sandbox.global_store, ["global-note"])
    return {name: make_store(sandbox.home / name, [f"{name}-note"]) for name in ("fish", "snow")}


def test_two_characters_and_a_coding_profile_at_once_and_across_a_restart(sandbox, stores):
    for name, more in (("fish", {}), ("snow", {"audience": "social"})):
        make_profile(sandbox, name, "web-app", {"indexPath": str(stores[name] / "MEMORY.md"), "companion": True} | more)
    make_profile(sandbox, "work", plugin={})
    connect(sandbox, "dsh")
    context = call("dsh", "context")

    def check_work():
        heard = run_dsh(sandbox.env, sandbox.project, [GREP, context], profile="work").heard()
        assert stores_in(heard) == ["global"]
        assert ("a needle in the code" in heard, "Stay in role" in heard) == (True, False)

    with ScriptedModel() as model:
        fish, snow = DshWeb(sandbox, model, "fish"), DshWeb(sandbox, model, "snow")
        with sandbox.running(), fish.running(), snow.running():
            with_fish, with_snow, with_guest = fish.create(), snow.create(), snow.create()
            heard = fish.type(with_fish, context, SKILL, nickname("小鱼"))
            assert (stores_in(heard), "Stay in role" in heard) == (["fish"], True)
            assert str(sandbox.global_store) not in heard
            assert "_ticket" not in json.dumps(model.requests[-1]["messages"])
            assert stores_in(snow.relay(with_snow, OWNER, context, nickname("小雪"))) == ["snow"]
            peek = "read", {"file_path": str(stores["fish"] / "MEMORY.md")}
            assert stores_in(snow.relay(with_guest, GUEST, context, SKILL, peek)) == []
            check_work()
        assert "小鱼" in (stores["fish"] / "我的昵称.md").read_text()
        assert "小雪" in (stores["snow"] / "我的昵称.md").read_text()
        with fish.running(), snow.running():  # This time the app is not running.
            read = call("dsh", "read", name="我的昵称")
            heard = fish.type(with_fish, read)
            assert (stores_in(heard), "小雪" in heard) == (["fish"], False)
            heard = snow.type(with_snow, read)
            assert (stores_in(heard), "小鱼" in heard) == (["snow"], False)
            assert stores_in(snow.type(with_guest, context)) == []
            check_work()


def test_a_profile_that_was_not_chosen_gets_no_memory_and_no_tools(sandbox, stores):
    make_profile(sandbox, "bot")
    make_profile(sandbox, "work", plugin={})
    connect(sandbox, "dsh")
    for name, is_chosen in (("bot", False), ("work", True)):
        request = json.dumps(run_dsh(sandbox.env, sandbox.project, profile=name).requests[-1])
        assert ("global-note" in request, "mcp__engramory" in request) == (is_chosen, is_chosen)


def test_one_dsh_serves_a_character_by_its_preset_beside_a_coding_conversation(sandbox, stores):
    make_profile(sandbox, "web", "web-app", plugin={})  # The plugin gives the global store to the whole profile.
    write(sandbox.settings, '[characters.snow]\nstore = "~/snow"\naudience = "social"\npresets = ["cordis"]\n')
    connect(sandbox, "dsh")
    with ScriptedModel() as model, DshWeb(sandbox, model).running() as dsh, contextlib.ExitStack() as app:
        app.enter_context(sandbox.running())
        coding, chat, stranger = dsh.create(), dsh.create(), dsh.create()
        dsh.invoke("agentPresets/select", agentId=chat, agentPreset="cordis")
        heard = dsh.type(coding, SKILL, text="Fix the cart.")
        assert (stores_in(heard), "companion" in heard) == (["global"], False)
        assert stores_in(dsh.relay(stranger, {"kind": "plugin:chat"})) == []
        heard = dsh.type(chat, SKILL, call("dsh", "context"))
        assert (stores_in(heard), str(sandbox.global_store) in heard) == (["snow"], False)
        dsh.call("session/rename", sessionId=chat, title="晚安")
        sessions = Sessions(AgentRecords(str(sandbox.app)).database)
        wait_for(lambda: sessions.find(chat).session.title == "晚安")
        assert (sessions.find(chat).session.profile, sessions.find(chat).session.preset) == ("web", "cordis")
        assert "cart" not in (sessions.find(coding).session.title or "")


def test_when_nobody_answers_only_the_conversations_with_guests_lose_their_tools(sandbox, stores):
    chat_folder = write(sandbox.home / "chat/code.txt", "a needle in the code\n").parent
    write(sandbox.settings, '[characters.snow]\nstore = "~/snow"\naudience = "social"\nfolders = ["~/chat"]\n')
    connect(sandbox, "dsh")
    wiring = sandbox.home / ".dsh/cordis.patch.yml"
    write(wiring, re.sub(r'"command": \["[^"]*"', '"command": ["no-such-program"', wiring.read_text()))
    with ScriptedModel() as model, DshWeb(sandbox, model).running() as dsh:
        coding, joined, chat = dsh.create(), dsh.create(), dsh.create(chat_folder)
        with sandbox.running():
            assert [stores_in(dsh.type(one)) for one in (coding, joined, chat)] == [["global"], ["global"], ["snow"]]
        turns = [dsh.type(one, GREP) for one in (coding, dsh.create(), chat)] + [dsh.relay(joined, GUEST, GREP)]
        assert ["a needle in the code" in heard for heard in turns] == [True, True, False, False]
