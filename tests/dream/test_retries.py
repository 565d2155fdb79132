from email.utils import formatdate

import pytest

from engramory_desktop.dream.records import now_ms
from tests.faults.machine import serving
from tests.support.dream_model import Raw, noting
from tests.support.dream_rig import HERON
from tests.support.sandbox import wait_for

LOADING = Raw({"error": {"message": "Loading model"}}, 503)


@pytest.fixture
def pass_seconds(set_time):
    """Stops the clock, and gives a function that moves it on."""
    now = [now_ms() // 1000 * 1000]
    set_time(now[0])

    def move(seconds):
        now[0] += int(seconds * 1000)
        set_time(now[0])

    return move


@pytest.mark.parametrize("status", [401, 402, 404, 408, 429, 500, 502, 503, 529])
def test_every_message_is_observed_once_the_model_answers_again(rig, model, pass_seconds, status):
    model.script, model.default = [Raw({}, status)], noting("Heron")
    said = [HERON, *(f"Message {number}." for number in range(9))]
    for text in said:
        rig.turn(text)
    assert (len(model.requests), rig.kept()) == (1, said)
    rig.restart()
    pass_seconds(5)
    assert [record["title"] for record in rig.turn()] == ["Heron"]
    assert [request.texts for request in model.requests[1:]] == [said[:4], said[4:8], said[8:]]
    assert (rig.kept(), rig.dreaming.retries.is_holding()) == ([], False)


def test_the_wait_doubles_up_to_half_an_hour(rig, model, pass_seconds):
    model.default = LOADING
    rig.turn(HERON)
    for calls, wait in enumerate([5, 10, 20, 40, 80, 160, 320, 640, 1280, 1800, 1800], 1):
        pass_seconds(wait - 1)
        rig.turn()
        assert len(model.requests) == calls
        pass_seconds(1)
        rig.turn()
        assert len(model.requests) == calls + 1


@pytest.mark.parametrize(("header", "wait"), [("120", 120), ("date", 600), ("soon", 5), ("-3", 5), ("9" * 400, 86_400)])
def test_retry_after_is_obeyed(rig, model, pass_seconds, header, wait):
    header = formatdate(now_ms() / 1000 + wait, usegmt=True) if header == "date" else header
    model.script = [Raw({}, 429, headers=(("retry-after", header),))]
    rig.turn(HERON)
    pass_seconds(wait * 0.8)
    rig.turn()
    assert len(model.requests) == 1
    pass_seconds(wait * 0.2)
    rig.turn()
    assert len(model.requests) == 2


def test_retries_stay_within_the_daily_limit(rig, model, pass_seconds):
    rig.configure(maxCallsPerDay=3)
    model.default = LOADING
    rig.turn(HERON)
    for _ in range(6):
        pass_seconds(60)
        rig.turn()
    assert (len(model.requests), rig.kept()) == (3, [HERON])


def test_another_model_is_asked_at_once(rig, model):
    model.script = [Raw({}, 429, headers=(("retry-after", "3600"),))]
    rig.turn(HERON)
    rig.configure(observeModel={"provider": "local", "model": "other"})
    rig.turn()
    assert [request.texts for request in model.requests] == [[HERON], [HERON]]


def test_a_message_whose_content_is_refused_does_not_hold_up_the_next(rig, model):
    model.script = [Raw({"error": {"message": "Content Exists Risk"}}, 400)]
    rig.turn("Refused.")
    rig.turn(HERON)
    assert [request.texts for request in model.requests] == [["Refused."], [HERON]]


def test_the_running_app_tries_again_by_itself(sandbox, service, model):
    sandbox.configure(**model.settings())
    model.script, model.default = [LOADING], noting("Heron")
    caller = {"host": "dsh", "cwd": str(sandbox.project), "sessionId": "s"}
    with serving(sandbox, clock=0) as app:
        sandbox.call("session.message", text=HERON, **caller)
        sandbox.call("session.turnEnd", **caller)
        wait_for(service.dreaming.retries.is_holding, 60)
        app.set(clock=5)
        assert wait_for(lambda: sandbox.call("records.list", **caller), 60)[0]["title"] == "Heron"
    assert len(model.requests) == 2
