"""SIGKILL at seeded moments: what was acknowledged is there, and the next start needs no help."""

import itertools
import random
import re
import shutil
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from engramory_desktop.db.database import set_aside_in
from tests.faults.machine import ask, create, is_judged, kept, run, save, serving, titles
from tests.support import quick
from tests.support.losses import rich_store
from tests.support.sandbox import SCRIPTS, make_store, note, tree, wait_for, write


def notes(folder):
    return {path: data for path, data in tree(folder).items() if path.suffix == ".md"}


def words(folder):
    return {word for data in notes(folder).values() for word in re.findall(rb"\w+", data)}


def starts_without_an_alert(sandbox, service, folder):
    with serving(sandbox):
        files = {str(path.relative_to(folder)): data for path, data in notes(folder).items()}
        wait_for(lambda: all(kept(service, folder, file) == data for file, data in files.items()))
        wait_for(lambda: is_judged(service))
    assert service.upkeep.losses.alert_records.open() == []
    assert set_aside_in(str(sandbox.app)) == []


def test_what_was_acknowledged_outlives_a_kill_while_saving(sandbox, service):
    folder, chance, numbers = make_store(sandbox.global_store), random.Random(1), itertools.count()
    sandbox.configure(maxLines=10_000, maxBytes=10**6)
    saved, created = [], []

    def until_killed(send, acknowledged, is_under_way):
        with pytest.raises(OSError):
            while True:
                name = f"fact-{next(numbers)}"
                assert "result" in send(sandbox, name)
                acknowledged.append(name)
                is_under_way.set()

    for _ in range(quick.rounds(5, 2)):
        with ThreadPoolExecutor() as pool, serving(sandbox) as app:
            ask(sandbox, "session.open")
            under_way = threading.Event(), threading.Event()
            jobs = [*map(pool.submit, [until_killed] * 2, (save, create), (saved, created), under_way)]
            assert all(event.wait(30) for event in under_way)
            time.sleep(chance.uniform(0, 0.15))
            app.process.kill()
            app.process.wait()
            for job in jobs:
                job.result()
    with serving(sandbox):
        assert {*created} <= titles(sandbox)
        assert save(sandbox, "last")["result"]["indexed"]
    index = (folder / "MEMORY.md").read_text()
    for name in saved:
        assert f"({name}.md)" in index
        assert f"All of {name}." in (folder / f"{name}.md").read_text()
    assert tree(folder) == notes(folder)
    starts_without_an_alert(sandbox, service, folder)


def test_a_kill_while_compacting_loses_no_word(sandbox, service):
    folder, chance = sandbox.global_store, random.Random(2)
    for number in range(30):
        write(folder / f"n{number}.md", note(f"n{number}", "reference", f"Only here: word{number}."))
    write(folder / "MEMORY.md", "".join(f"- [n{number}](n{number}.md) hint{number}\n" for number in range(30)))
    sandbox.configure(maxLines=10)
    said = words(folder)
    for moment in (chance.randrange(1, 20), chance.randrange(15, 30)):
        assert run(sandbox, "compact", folder, "--apply", kill_at=moment).returncode == -9
        assert said <= words(folder)
    starts_without_an_alert(sandbox, service, folder)
    assert run(sandbox, "compact", folder, "--apply").returncode == 0
    assert said <= words(folder)
    assert sandbox.status()["stores"][0]["index"]["state"] != "over"


@pytest.mark.parametrize("moment", random.Random(3).sample(range(1, 21), 2))
def test_a_kill_while_restoring_is_not_taken_for_a_loss(sandbox, service, moment):
    folder = rich_store(sandbox.global_store, 10)
    place, old = service.place_named(str(folder)), tree(folder)
    service.history.record(place)
    rich_store(folder, 30)
    service.history.record(place)
    new, growth = tree(folder), service.history.changes(place)[0].id

    assert run(sandbox, "restore", folder, "--before", growth, kill_at=moment).returncode == -9
    assert all(data in (old.get(path), new[path]) for path, data in notes(folder).items())
    starts_without_an_alert(sandbox, service, folder)
    half = service.history.changes(place)[0]
    assert half.cause == "restore"
    service.upkeep.restore(place, growth)
    assert tree(folder) == old
    service.upkeep.restore(place, half.id)
    assert tree(folder) == new


def test_a_real_loss_after_a_kill_is_still_alerted(sandbox, service):
    folder = rich_store(sandbox.global_store, 10)
    service.history.record(place := service.place_named(str(folder)))
    rich_store(folder, 12)
    service.history.record(place)
    assert run(sandbox, "restore", folder, "--before", 2, kill_at=1).returncode == -9
    shutil.rmtree(folder)
    service.history.record(place)
    service.upkeep.losses.judge_now(place)
    assert [loss.rule for loss in service.upkeep.losses.open_in(place)] == ["store"]


def test_of_instances_that_start_at_once_one_stays(sandbox):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    apps = [subprocess.Popen([SCRIPTS / "engramory", "serve"], env=sandbox.env, **pipes) for _ in range(3)]
    try:
        wait_for(lambda: sum(app.poll() is None for app in apps) <= 1, 60)
        assert sandbox.check_write("MEMORY.md", "") == {"decision": "allow"}
    finally:
        for app in apps:
            app.terminate()
        ends = sorted((app.communicate(timeout=30)[0], app.returncode) for app in apps)
    assert [status for _, status in ends] == [0, 1, 1]
    assert {said for said, _ in ends[1:]} == {"engramory: Engramory Desktop is already running.\n"}
