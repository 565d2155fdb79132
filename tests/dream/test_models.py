import json
import logging

import pytest

from engramory_desktop.dream.model import asking, keys
from engramory_desktop.dream.outcomes import ModelError, describe, latest_runs
from engramory_desktop.messages import UserError
from engramory_desktop.settings.schema import parse
from tests.support.dream_model import DreamModel, Raw, completion, item
from tests.support.dream_rig import HERON
from tests.support.socks import SocksProxy

KEY = "sk-test-0123456789"
GOOD = json.dumps({"items": [item("Heron", HERON)]})
DRAFT = json.dumps({"items": [item("billing", HERON)]})
FAILURES = {
    "rate limit": (Raw({"error": {"message": "Slow down."}}, 429), "rate"),
    "key echoed": (Raw({"error": {"message": f"Incorrect key {KEY}"}}, 401), "key"),
    "key echoed otherwise": (Raw({"error": {"message": f"No model for {KEY} \ud800"}}, 400), "refused"),
    "a page": (Raw(b"<html>"), "not-a-model"),
    "no choices": (Raw({"choices": []}), "not-a-model"),
    "connection cut": (completion(GOOD)._replace(ending="cut"), "broken"),
    "token limit": (completion(GOOD[:-9], "length"), "cut"),
    "reasoning field": (completion("", "length", reasoning_content="Hmm"), "reasoning"),
    "hidden reasoning": (completion(None, "length"), "reasoning"),
    "open thought": (completion(f"<think>Maybe {GOOD}", "length"), "reasoning"),
    "endless": (completion(GOOD)._replace(ending="endless"), "not-a-model"),
    "endless error": (Raw(b"", 500, "endless"), "not-a-model"),
}


@pytest.mark.parametrize(("reply", "outcome"), FAILURES.values(), ids=FAILURES)
def test_a_failing_model_stores_nothing_is_reported_and_leaks_no_key(rig, model, ring, caplog, reply, outcome):
    caplog.set_level(logging.DEBUG)
    keys.save_key(model.url, KEY)
    model.default, is_kept = reply, outcome in ("rate", "key", "broken")
    assert (rig.turn(HERON), rig.cursor(), rig.outcome(), len(model.requests)) == ([], int(not is_kept), outcome, 1)
    assert rig.kept() == ([HERON] if is_kept else [])
    assert model.requests[0].headers["authorization"] == f"Bearer {KEY}"
    rig.create()
    rig.create()
    records = rig.records()
    plan, run = rig.call("dream.run"), latest_runs(rig.book)[0]
    assert (plan["status"], plan["error"], rig.records()) == ("failed", str(describe(outcome, run.detail)), records)
    assert KEY not in plan["error"] + caplog.text
    assert (rig.files_with(KEY), model.flooded < 2**26) == ([], True)


@pytest.mark.parametrize("error", [{"message": "No such model."}, "No such model."])
def test_a_providers_own_reason_is_shown(rig, model, error):
    model.default = Raw({"error": error}, 404)
    rig.turn(HERON)
    assert latest_runs(rig.book)[0].detail == "404 No such model."


def test_a_model_that_is_down(rig):
    with DreamModel() as gone:
        rig.configure({"baseUrl": gone.url})
    assert (rig.turn(HERON), rig.kept(), rig.outcome()) == ([], [HERON], "down")


def test_a_slow_model_is_given_up_on(rig, model):
    rig.configure({"timeoutSeconds": 1})
    model.hold()
    assert (rig.turn(HERON), rig.kept(), rig.outcome()) == ([], [HERON], "slow")


@pytest.mark.parametrize("scheme", ["socks5", "socks5h"])
def test_a_remote_model_is_reached_through_a_socks_proxy(rig, model, monkeypatch, scheme):
    monkeypatch.setattr(asking, "is_local", lambda url: False)
    with SocksProxy(model.url) as proxy:
        monkeypatch.setenv("ALL_PROXY", f"{scheme}://{proxy.address}")
        assert (rig.learn()["title"], proxy.connections) == ("Heron", 1)


def test_a_local_model_is_never_reached_through_a_proxy(rig, model, monkeypatch):
    with SocksProxy(model.url) as proxy:
        monkeypatch.setenv("ALL_PROXY", f"socks5://{proxy.address}")
        assert (rig.learn()["title"], proxy.connections) == ("Heron", 0)


def test_a_proxy_that_cannot_be_used_is_named_as_the_cause(rig, model, monkeypatch):
    monkeypatch.setattr(asking, "is_local", lambda url: False)
    with SocksProxy(model.url) as proxy:
        monkeypatch.setenv("ALL_PROXY", f"socks4://me:{KEY}@{proxy.address}")
        assert (rig.turn(HERON), rig.outcome(), model.requests, rig.files_with(KEY)) == ([], "proxy", [], [])


def test_an_address_may_end_in_a_slash(rig, model):
    rig.configure({"baseUrl": model.url + "/"})
    rig.learn()
    assert model.requests[0].path == "/v1/chat/completions"


def test_a_redirect_is_not_followed(rig, model):
    with DreamModel() as other:
        model.default = Raw({}, 307, headers=(("location", f"{other.url}/chat/completions"),))
        assert (rig.turn(HERON), rig.outcome(), other.requests) == ([], "refused", [])


@pytest.mark.parametrize(
    "reply", [f"```json\n{GOOD}\n```", f"<think>{DRAFT}</think>{GOOD}", f"Hmm {{so}}, {DRAFT}. No:\n{GOOD}\nDone."]
)
def test_the_answer_is_found_after_thinking_aloud(rig, model, reply):
    model.default = reply
    assert [record["title"] for record in rig.turn(HERON)] == ["Heron"]


def test_a_draft_does_not_stand_in_for_an_answer_that_broke_off(rig, model):
    model.default = f"Perhaps {DRAFT}, or {GOOD[:-9]}"
    assert (rig.turn(HERON), rig.outcome()) == ([], "malformed")


def test_invented_quotes_are_reported(rig):
    assert (rig.turn(HERON, items=[item("Heron", "Heron is a bird.")]), rig.outcome()) == ([], "unbacked")


def test_the_app_answers_while_a_model_hangs(sandbox, model):
    sandbox.env["MY_KEY"] = KEY
    sandbox.configure(**model.settings({"apiKeyEnv": "MY_KEY"}))
    model.hold()
    caller = {"host": "dsh", "cwd": str(sandbox.project), "sessionId": "s"}
    with sandbox.running() as app:
        sandbox.call("session.message", text=HERON, **caller)
        sandbox.call("session.turnEnd", **caller)
        assert model.wait_for_request().headers["authorization"] == f"Bearer {KEY}"
        assert sandbox.check_write(sandbox.project / "MEMORY.md", "line\n" * 300)["decision"] == "deny"
        sandbox.call("records.create", kind="decision", title="Heron", content="It stays.", **caller)
        assert "It stays." in sandbox.call("context.get", **caller)["recall"]
    assert (app.returncode, KEY in app.output()) == (0, False)
    model.release()
    with sandbox.running():
        assert model.wait_for_request(2).texts == [HERON]


@pytest.mark.parametrize("key", [None, KEY])
def test_nothing_meant_for_openai_is_sent_elsewhere(rig, model, ring, monkeypatch, key):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer ambient\nX-Gateway-Key: ambient")
    keys.save_key(model.url, key)
    rig.turn(HERON)
    assert "ambient" not in str(model.requests)
    assert model.requests[0].headers.get("authorization") == (key and f"Bearer {key}")


def test_a_key_belongs_to_its_address_and_can_be_deleted(rig, model, ring):
    keys.save_key(model.url, KEY)
    with DreamModel() as other:
        rig.configure({"baseUrl": other.url})
        rig.turn(HERON)
    assert "authorization" not in other.requests[0].headers
    keys.save_key(model.url, None)
    assert (keys.has_keyring(), ring.keys) == (True, {})


def test_with_no_keyring_the_user_is_told_of_the_variable(rig, model):
    with pytest.raises(UserError, match="apiKeyEnv"):
        keys.save_key(model.url, KEY)
    assert (keys.has_keyring(), rig.files_with(KEY), rig.learn()["title"]) == (False, [], "Heron")


@pytest.mark.parametrize(("value", "outcome"), [("", "no-variable"), (f"{KEY}\nmore", "key")])
def test_an_unusable_variable_makes_no_call(rig, model, value, outcome):
    rig.sandbox.env["MY_KEY"] = value
    rig.configure({"apiKeyEnv": "MY_KEY"})
    assert (rig.turn(HERON), rig.outcome(), model.requests) == ([], outcome, [])


def test_nothing_is_sent_if_dream_went_off_while_the_keyring_asked(rig, model, ring, monkeypatch):
    monkeypatch.setattr(ring, "get_password", lambda *_: rig.configure(dreamIdleEnabled=False))
    assert (rig.turn(HERON), rig.cursor(), model.requests) == ([], None, [])


def test_the_daily_limit_pauses_dream_until_the_next_day(rig, model):
    rig.configure(maxCallsPerDay=1)
    rig.learn()
    rig.create()
    rig.create()
    rig.restart()
    rig.turn("Later.")
    assert (rig.refusal("dream.run"), rig.outcome(), len(model.requests)) == ("AI_UNAVAILABLE", "limit", 1)
    assert (rig.dreaming.controls.is_paused(), rig.cursor()) == (True, 1)
    rig.book.rows("""UPDATE state SET json = '["2020-01-01", 1]' WHERE name = 'calls'""")
    rig.turn()
    assert model.requests[1].texts == ["Later."]


def route(name, provider="local", **more):
    return {"provider": provider, "model": name, **more}


@pytest.mark.parametrize(
    ("routes", "sessions", "used"),
    [
        ({"observeModel": route("eye"), "dreamModel": route("mind")}, route("own"), ["eye", "mind"]),
        ({"observeModel": route("eye")}, route("own"), ["eye", "own"]),
        ({"dreamModel": route("mind")}, route("own", "unknown"), ["small", "mind"]),
        ({"observeModel": route("eye", "missing")}, None, ["small"]),
    ],
)
def test_routes_fall_back_to_the_sessions_model_and_then_the_default(rig, model, routes, sessions, used):
    rig.configure(**routes)
    rig.open(model=sessions)
    rig.create()
    rig.create()
    rig.turn(HERON)
    rig.call("dream.run")
    assert [request.body["model"] for request in model.requests] == used


def test_the_token_limits_and_the_effort_are_sent(rig, model):
    rig.configure(dreamModel=route("mind", reasoningEffort="low"))
    rig.learn()
    rig.create()
    rig.create()
    rig.call("dream.run")
    sent = [(one.path, one.body["max_tokens"], one.body.get("reasoning_effort")) for one in model.requests]
    assert sent == [("/v1/chat/completions", 1600, None), ("/v1/chat/completions", 1024, "low")]


def test_with_no_model_only_records_and_recall_work(rig, model):
    rig.sandbox.configure()
    record = rig.create()
    assert (rig.turn(HERON), rig.cursor(), rig.files_with(HERON)) == ([record], None, [])
    assert (rig.refusal("dream.run"), rig.outcome()) == ("AI_UNAVAILABLE", "no-model")
    status = rig.call("status")
    assert (status["aiAvailable"], status["dreams"][0]["status"], model.requests) == (False, "failed", [])
    assert "About Heron." in rig.recall()


def test_the_test_button_sends_nothing_of_the_users(rig, model):
    rig.create()
    controls = rig.dreaming.controls
    controls.test(controls.settings.resolve(None), KEY)
    assert ("Heron" in str(model.requests), model.requests[0].headers["authorization"]) == (False, f"Bearer {KEY}")
    model.default = "Hello!"
    with pytest.raises(ModelError, match="not the JSON"):
        controls.test(controls.settings.resolve(None))


def test_the_default_settings():
    dream = parse({}).dream
    counts = {"idleMs": 900_000, "maxSessions": 50_000, "maxCallsPerDay": 200}
    assert (dream.spelt(), dream.resolve(None)) == ({"injectEnabled": True, "dreamIdleEnabled": True, **counts}, None)


@pytest.mark.parametrize(
    "raw",
    [
        {"dream": 3},
        {"providers": [KEY]},
        {"dream": {"injectEnabled": "no"}},
        {"dream": {"idleMs": -1}},
        {"dream": {"maxCallsPerDay": False}},
        {"dream": {"defaultModel": {"provider": "local", "apiKey": KEY}}},
        {"providers": {"local": {"apiKey": KEY}}},
        {"providers": {"local": {"apiKeyEnv": KEY}}},
        {"providers": {"local": {"baseUrl": f"https://me:{KEY}@example.invalid/v1"}}},
        {"providers": {"local": {"baseUrl": f"https://example.invalid/v1?key={KEY}"}}},
    ],
)
def test_a_bad_setting_is_reported_without_the_key_and_ignored(raw):
    settings = parse(raw)
    assert (settings.dream, len(settings.complaints)) == (parse({}).dream, 1)
    assert KEY not in str(settings.complaints[0])
