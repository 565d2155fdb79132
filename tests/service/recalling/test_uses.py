"""The record of when agents last used a note, and what follows from it."""

import time

import pytest

from engramory_desktop.service.agents.calls import Caller
from engramory_desktop.service.facade import Service
from engramory_desktop.service.stores.scans import scanned
from engramory_desktop.upkeep.compaction.archiving import retire
from tests.support.sandbox import write
from tests.support.unloaded_notes import ARCHIVED, PAST_CUT, make_unloaded_notes, save


class Agent:
    def __init__(self, sandbox):
        self.service, self.caller = Service(sandbox.env), Caller("codex", str(sandbox.project), {})
        self.place = self._call().stores.general

    def _call(self):
        return self.service.requests.resolver.resolve(self.caller)

    def prompt(self, text):
        assert self.service.requests.recall(self._call(), text, ())[0]

    def read(self, name):
        self.service.notes.read(self.caller, name)

    def uses(self):
        return self.service.upkeep.uses(scanned(self.place))


def test_recalling_and_reading_are_recorded_apart_and_follow_a_note_into_the_archive(sandbox):
    make_unloaded_notes(sandbox.global_store)
    agent, start = Agent(sandbox), time.time()
    agent.prompt(PAST_CUT[0])
    agent.read("kestrel")
    uses = agent.uses()
    assert {file: (use.recalled >= start, use.read >= start) for file, use in uses.items()} == {
        "heron.md": (True, False),
        "kestrel.md": (False, True),
    }
    agent.service.upkeep.change(agent.place, lambda draft: retire(draft, [draft.notes["heron.md"]]), "compact")
    assert agent.uses() == {"archive/heron.md": uses["heron.md"], "kestrel.md": uses["kestrel.md"]}


@pytest.mark.parametrize("use", [None, "read", "prompt"])
def test_compaction_spares_an_old_note_that_was_used(sandbox, use):
    sandbox.configure(maxLines=20)
    for number in range(24):
        save(sandbox.global_store, f"{number}.md", f"Fact {number}", updated=f"2026-01-{number + 1:02}")
    save(sandbox.global_store, *PAST_CUT[1:], updated="2020-01-01")
    write(sandbox.global_store / "MEMORY.md", "".join(f"- [{name}]({name}.md)\n" for name in (*range(24), "heron")))
    agent = Agent(sandbox)
    if use:
        getattr(agent, use)("heron" if use == "read" else PAST_CUT[0])
    draft, _ = agent.service.upkeep.plan_compaction(agent.place, {})
    assert "archive/0.md" in draft.notes
    assert ("heron.md" in draft.notes) == bool(use)


def test_a_forgotten_note_leaves_no_name_behind(sandbox):
    make_unloaded_notes(sandbox.global_store)
    agent = Agent(sandbox)
    agent.prompt(ARCHIVED[0])
    agent.read("kestrel")
    agent.service.upkeep.forget(agent.place, ARCHIVED[1])
    assert b"osprey" not in (sandbox.app / "agents.db").read_bytes()
    assert [*agent.uses()] == ["kestrel.md"]
