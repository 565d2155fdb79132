"""Dream on the real hosts, with one scripted model as the agent and another as the observer."""

import json

import pytest

from engramory_desktop.dream.ledger import Query
from engramory_desktop.dream.projects import project_path
from tests.support.dream_model import DreamModel, noting
from tests.support.dsh_web import DshWeb
from tests.support.hosts import run_claude, run_codex, run_dsh, run_gemini
from tests.support.model import ScriptedModel
from tests.support.recall_turns import BIRDS, INDEX_LINE, TEN_TURNS, meaning, ten_turns
from tests.support.sandbox import wait_for, write

EXPLAINED, ASKED, MEANING = "Heron is our billing service.", "Restart Heron.", "our billing service"
BY_GUEST = "Heron is a pirate ship."
GUEST = {"kind": "plugin:chat", "speaker": {"role": "guest"}}
FRAME = "engramory-recall"


@pytest.fixture
def observer(sandbox):
    with DreamModel() as model:
        model.default = noting("Heron")
        sandbox.configure(**model.settings())
        yield model


@pytest.fixture
def elsewhere(sandbox):
    return write(sandbox.home / "src" / "blog" / "README.md", "").parent


@pytest.fixture
def learned(service, observer):
    def learned():
        found = wait_for(lambda: service.dreaming.ledger.find(Query(None)), 60)
        observer.default = {"items": []}
        return [record["content"] for record in found]

    return learned


@pytest.fixture
def known(service, sandbox):
    record = {"kind": "vocabulary", "title": "Heron", "content": EXPLAINED}
    return service.dreaming.ledger.create(project_path(str(sandbox.project)), record)


def connect(sandbox, host):
    assert sandbox.run("engramory", "connect", host).returncode == 0


def observed(observer):
    return [text for request in observer.requests for text in request.texts]


def test_dsh_learns_a_term_for_one_project_and_never_from_a_guest(sandbox, observer, elsewhere, learned):
    connect(sandbox, "dsh")
    with sandbox.running(), ScriptedModel() as model, DshWeb(sandbox, model).running() as dsh:
        dsh.relay(dsh.create(), GUEST, text=BY_GUEST)
        dsh.type(dsh.create(), text=EXPLAINED)
        assert learned() == [EXPLAINED]
        assert MEANING in dsh.type(dsh.create(), text=ASKED)
        assert FRAME not in dsh.type(dsh.create(elsewhere), text=ASKED)
        sandbox.configure(companion=True, audience="social", **observer.settings())
        joined = dsh.create()
        assert FRAME not in dsh.relay(joined, GUEST, text=BY_GUEST)
        assert FRAME not in dsh.type(joined, text="Heron, with a guest present.")
        assert MEANING in dsh.type(dsh.create(), text="Heron, alone again.")
        wait_for(lambda: "Heron, alone again." in observed(observer))
    assert {*observed(observer)} <= {EXPLAINED, ASKED, "Heron, alone again."}


def test_dsh_learns_for_a_character_alone_and_not_from_an_unstamped_bridge(sandbox, observer, elsewhere, learned):
    sandbox.configure(**observer.settings(), **{"characters.snow.folders": [str(elsewhere)]})
    connect(sandbox, "dsh")
    with sandbox.running(), ScriptedModel() as model, DshWeb(sandbox, model).running() as dsh:
        dsh.relay(dsh.create(elsewhere), {"kind": "plugin:dsh-onebot"}, text=BY_GUEST)
        dsh.type(dsh.create(elsewhere), text=EXPLAINED)
        assert learned() == [EXPLAINED]
        assert MEANING in dsh.type(dsh.create(elsewhere), text=ASKED)
        assert FRAME not in dsh.type(dsh.create(), text=ASKED)
    assert BY_GUEST not in observed(observer)
    listed = sandbox.run("engramory", "records", "list", "--character", "snow").stdout
    assert "character snow" in listed


def test_claude_code_learns_a_term_for_one_project_and_never_from_a_guest(sandbox, observer, elsewhere, learned):
    connect(sandbox, "claude-code")
    with sandbox.running():
        run_claude(sandbox.env | {"ENGRAMORY_SPEAKER": "guest"}, sandbox.project, prompt=BY_GUEST)
        run_claude(sandbox.env, sandbox.project, prompt=EXPLAINED)
        assert learned() == [EXPLAINED]
        assert MEANING in run_claude(sandbox.env, sandbox.project, prompt=ASKED).heard()
        assert FRAME not in run_claude(sandbox.env, elsewhere, prompt=ASKED).heard()
    assert {*observed(observer)} == {EXPLAINED, ASKED}


@pytest.mark.parametrize(
    ("host", "run"), [("claude-code", run_claude), ("codex", run_codex), ("gemini-cli", run_gemini)]
)
def test_a_hooked_conversation_is_given_a_record_once(sandbox, observer, known, host, run):
    observer.default = {"items": []}
    connect(sandbox, host)
    with sandbox.running():
        assert run(sandbox.env, sandbox.project, prompt=ASKED).heard().count(MEANING) == 1
        again = run(sandbox.env, sandbox.project, prompt="Stop Heron.", resume=True).heard()
        # On resuming, Gemini CLI drops a prompt that hooks had added to, so there the one copy is a new one.
        assert (ASKED in again, again.count(MEANING)) == (host != "gemini-cli", 1)
        assert "Done." in again
        observer.wait_for_request(2)
    assert observed(observer) == [ASKED, "Stop Heron."]


@pytest.mark.parametrize("host", TEN_TURNS)
def test_ten_turns_with_changing_recall_hold_one_copy_of_the_index(sandbox, host):
    heard = ten_turns(sandbox, host)
    assert heard.count(INDEX_LINE) == 1
    # On resuming, Gemini CLI drops what hooks added to earlier prompts.
    expected = BIRDS[-1:] if host == "gemini-cli" else BIRDS
    assert [heard.count(meaning(bird)) for bird in expected] == [1] * len(expected)


def test_dsh_gives_a_record_once_across_restarts_and_forks_and_takes_it_for_nobodys_message(sandbox, known):
    sandbox.configure(companion=True, audience="social")
    connect(sandbox, "dsh")
    with sandbox.running(), ScriptedModel() as model:
        with DshWeb(sandbox, model).running() as dsh:
            session = dsh.create()
            assert dsh.type(session, ("skill", {"name": "engramory"}), text=ASKED).count(MEANING) == 1
            assert len(model.requests) == 2
        with DshWeb(sandbox, model).running() as dsh:
            fork = dsh.call("session/fork", sessionId=session)["sessionId"]
            for one in (session, fork):
                heard = dsh.type(one, text="Stop Heron.")
                assert (heard.count(MEANING), "Memory is closed" in heard) == (1, False)


def test_dsh_gives_a_record_again_after_a_compaction(sandbox, known):
    connect(sandbox, "dsh")
    with sandbox.running(), ScriptedModel() as model, DshWeb(sandbox, model).running() as dsh:
        session = dsh.create()
        dsh.type(session, text=f"{ASKED} {'Some padding. ' * 500}")
        dsh.type(session)
        dsh.queue(session, None, "/compact")
        wait_for(lambda: ASKED not in dsh.type(session), 60)
        assert dsh.type(session, text="Stop Heron.").count(MEANING) == 1


def test_what_a_stop_hook_tells_gemini_is_not_observed(sandbox, service, observer):
    connect(sandbox, "gemini-cli")
    block = json.dumps({"decision": "block", "reason": "Heron needs tests."})
    command = f"grep -q 'stop_hook_active\": *true' || echo '{block}'"
    hooks = {"AfterAgent": [{"hooks": [{"type": "command", "command": command}]}]}
    model = run_gemini(sandbox.env, sandbox.project, prompt=EXPLAINED, settings={"hooks": hooks})
    assert "Heron needs tests." in model.heard()
    assert [text for (text,) in service.dreaming.storage.rows("SELECT text FROM messages")] == [EXPLAINED]


def test_with_the_app_down_dsh_gets_recall_and_its_message_waits(sandbox, observer, known):
    connect(sandbox, "dsh")
    assert MEANING in run_dsh(sandbox.env, sandbox.project, prompt=ASKED).heard()
    assert not observer.requests
    with sandbox.running():
        assert observer.wait_for_request().texts == [ASKED]


def test_dsh_names_its_model_in_time_for_the_first_message(sandbox, observer):
    sandbox.configure(**{"providers.deepseek-official.baseUrl": observer.url})
    connect(sandbox, "dsh")
    with sandbox.running():
        agent = run_dsh(sandbox.env, sandbox.project, prompt=EXPLAINED)
        request = observer.wait_for_request()
    assert (request.body["model"], request.texts) == (agent.requests[0]["model"], [EXPLAINED])
