"""After any edits, deletions, syncs and kills, all machines end the same and no text that nobody deleted is lost."""

import itertools
import os
import re
import signal
import sys
import tempfile
import traceback
import warnings
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engramory_desktop.db.sync import SyncState
from tests.support import quick
from tests.support.machines import World, files_of
from tests.support.sandbox import make_store, note, write

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="the killed sync runs in a forked process")

FACT = re.compile(r"fact\d+x")
NOTES = ("a.md", "b.md", "topic/c.md")


def sync_until_killed(machine, steps):
    """Sync in a process that dies before that many runs of git, changes of files and writes of the state are done.

    Returns whether it was killed.
    """
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # About forking with threads.
        child = os.fork()
    if child == 0:
        left, put = itertools.count(steps, -1), SyncState.put

        def step(event="put", _=()):
            if event in ("put", "subprocess.Popen", "os.rename", "os.remove") and next(left) == 0:
                os.kill(os.getpid(), signal.SIGKILL)

        try:
            SyncState.put = lambda *arguments, **named: (step(), put(*arguments, **named))
            sys.addaudithook(step)
            machine.sync()
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert code in (0, -signal.SIGKILL)
    return code != 0


class Writers:
    """Edits stores as agents do, and remembers each fact that nobody has deleted."""

    def __init__(self):
        self.alive, self._numbers = set(), itertools.count()

    def fact(self):
        self.alive.add(fact := f"fact{next(self._numbers)}x")
        return fact

    def put(self, path, text):
        before = path.read_text() if path.exists() else ""
        self.alive -= set(FACT.findall(before)) - set(FACT.findall(text or ""))
        path.unlink() if text is None else write(path, text)

    def act(self, store, action, file, at):
        path, index = store / file, store / "MEMORY.md"
        listed = index.read_text().splitlines(True) if index.exists() else []
        if not path.exists():
            self.put(path, note(path.stem, body=self.fact()))
            self.put(index, "".join([*listed, f"- [{self.fact()}]({file})\n"]))
        elif action == "delete":
            self.put(path, None)
            self.put(index, "".join(line for line in listed if f"({file})" not in line))
        else:
            lines = path.read_text().splitlines(True)
            places = [number for number, line in enumerate(lines) if FACT.search(line)] or [len(lines)]
            at = places[at % len(places)]
            lines[at : at + (action != "add")] = [] if action == "cut" else [f"{self.fact()}\n"]
            self.put(path, "".join(lines))


def assert_all_end_the_same(machines, writers):
    for machine in (*machines, *machines):
        while any(store.state == "held" for store in machine.sync().stores):
            with machine.service() as service:
                service.sync.accept_loss(str(machine.global_store))
    files = files_of(machines[0].global_store)
    assert all(files_of(machine.global_store) == files for machine in machines)
    text = "".join(files.values())
    assert writers.alive <= set(FACT.findall(text)) and "<<<<<<<" not in text
    return text


EDITS = st.tuples(st.sampled_from(["add", "replace", "cut", "delete"]), st.sampled_from(NOTES), st.integers(0, 3))
# A turn is one machine's edits, followed by no sync, a whole one, or one that is killed after that many steps.
TURNS = st.tuples(st.integers(0, 2), st.lists(EDITS, max_size=3), st.sampled_from([None, -1]) | st.integers(1, 24))


@settings(max_examples=6)
@given(st.lists(TURNS, min_size=6, max_size=12))
def test_random_edits_syncs_and_kills(sandbox, turns):
    world, writers = World(Path(tempfile.mkdtemp(dir=sandbox.root))), Writers()
    machines = [world.machine(name) for name in "abc"]
    for machine, file in zip(machines, ("a.md", "a.md", "b.md"), strict=True):
        writers.act(machine.global_store, "add", file, 0)
        machine.set_up()
    for number, edits, steps in turns:
        for edit in edits:
            writers.act(machines[number].global_store, *edit)
        if steps is not None:
            sync_until_killed(machines[number], steps)
    assert_all_end_the_same(machines, writers)


def test_a_kill_at_each_step_neither_loses_a_text_nor_doubles_one(laptop, desk):
    writers = Writers()
    for machine in (laptop, desk):
        writers.act(machine.global_store, "add", "a.md", 0)
        machine.set_up()
    for steps in itertools.count(0, quick.stride(6)):
        for machine in (laptop, desk):
            writers.act(machine.global_store, "add", "a.md", steps)
            writers.act(machine.global_store, "add", f"{machine.name}{steps}.md", 0)
        laptop.sync()
        was_killed = sync_until_killed(desk, steps)
        desk.sync()
        if not was_killed:
            break
    facts = FACT.findall(assert_all_end_the_same([laptop, desk], writers))
    assert steps > 10 and len(facts) == len(set(facts))
    assert not list(desk.global_store.glob(".*"))


def test_a_note_that_is_put_back_after_a_killed_push_stays(world, laptop):
    store = make_store(laptop.global_store, ["a", "b"])
    laptop.set_up()
    for steps in itertools.count(3, quick.stride(3)):
        (store / "a.md").unlink()
        was_killed = sync_until_killed(laptop, steps)
        write(store / "a.md", note("a"))
        laptop.sync()
        assert "a.md" in files_of(store) and "global/a.md" in world.files()
        if not was_killed:
            break


@pytest.mark.parametrize("is_handover", [False, True])
@settings(max_examples=3)
@given(steps=st.integers(2, 40))
def test_a_kill_while_a_projects_store_arrives_or_moves_makes_no_second_store(sandbox, is_handover, steps):
    world = World(Path(tempfile.mkdtemp(dir=sandbox.root)))
    laptop, desk = world.machine("laptop"), world.machine("desk")
    desk.set_up()
    laptop.install_claude()
    saved = make_store(laptop.claude_memory(laptop.check_out()), ["a", "b", "c"])
    laptop.set_up()
    before = world.files()
    if is_handover:
        desk.sync()
    else:
        sync_until_killed(desk, steps)
    desk.install_claude()
    there = desk.claude_memory(desk.check_out("api"))
    if is_handover:
        sync_until_killed(desk, steps)
    assert not desk.sync().notices
    desk.sync()
    assert files_of(there) == files_of(saved) and not files_of(desk.kept) and world.files() == before
