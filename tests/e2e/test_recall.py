"""Unloaded notes reach the real hosts' models with the prompts that they bear on, and only once."""

import contextlib

import pytest

from tests.e2e.test_connected import RUN
from tests.support.dsh_web import DshWeb
from tests.support.hosts import run_claude, run_dsh
from tests.support.model import ScriptedModel
from tests.support.unloaded_notes import ARCHIVED, LOADED, PAST_CUT, RETIRED, UNINDEXED, make_unloaded_notes

ALL = PAST_CUT, ARCHIVED, UNINDEXED, LOADED, RETIRED
FIRST, SECOND = f"{ARCHIVED[0]} {RETIRED[0]}", f"{ARCHIVED[0]} {PAST_CUT[0]} {UNINDEXED[0]} {LOADED[0]}"


def connect(sandbox, host):
    make_unloaded_notes(sandbox.global_store)
    assert sandbox.run("engramory", "connect", host.split()[0]).returncode == 0


def counts(heard):
    return [heard.count(description) for _, _, description in ALL]


@pytest.mark.parametrize("is_running", [True, False])
@pytest.mark.parametrize("host", [host for host in RUN if host != "dsh"])
def test_each_note_comes_once_in_a_resumed_conversation(sandbox, host, is_running):
    connect(sandbox, host)
    with sandbox.running() if is_running else contextlib.nullcontext():
        heard = RUN[host](sandbox.env, sandbox.project, prompt=FIRST).heard()
        assert counts(heard) == [0, 1, 0, 0, 0]
        assert f"(2026-03-09) {sandbox.global_store / ARCHIVED[1]}" in heard
        assert counts(RUN[host](sandbox.env, sandbox.project, prompt=SECOND, resume=True).heard()) == [1, 1, 1, 0, 0]


def test_dsh_recalls_without_the_app_and_not_again_at_a_later_step(sandbox):
    connect(sandbox, "dsh")
    model = run_dsh(sandbox.env, sandbox.project, [("skill", {"name": "engramory"})], prompt=SECOND)
    assert counts(model.heard(0)) == counts(model.heard(1)) == [1, 1, 1, 0, 0]


def test_a_fork_in_dsh_keeps_what_it_was_given(sandbox):
    connect(sandbox, "dsh")
    with sandbox.running(), ScriptedModel() as model, DshWeb(sandbox, model).running() as dsh:
        session = dsh.create()
        assert counts(dsh.type(session, text=FIRST)) == [0, 1, 0, 0, 0]
        for one in (dsh.call("session/fork", sessionId=session)["sessionId"], session):
            assert counts(dsh.type(one, text=SECOND)) == [1, 1, 1, 0, 0]


def test_a_note_comes_again_after_a_compaction(sandbox):
    connect(sandbox, "claude-code")
    run_claude(sandbox.env, sandbox.project, prompt=FIRST)
    run_claude(sandbox.env, sandbox.project, resume=True, prompt="/compact")
    assert counts(run_claude(sandbox.env, sandbox.project, resume=True, prompt=FIRST).heard()) == [0, 1, 0, 0, 0]
