"""An error in a long-lived loop is logged, and the loop goes on."""

import threading

from engramory_desktop.service.daemon import monitor
from engramory_desktop.service.daemon.lulls import Lulls
from engramory_desktop.service.daemon.workers import Workers
from tests.support.sandbox import make_store, note, wait_for, write


def test_watching_goes_on_after_a_failed_turn_and_a_failed_scan(sandbox, service, monkeypatch, caplog):
    monkeypatch.setattr(monitor, "RECONCILE_SECONDS", 0.2)
    folder, seen, failing = make_store(sandbox.global_store), set(), {"turn", "scan"}

    def fail_once(step):
        if step in failing:
            failing.remove(step)
            raise ValueError(step)

    def on_turn(survey):
        fail_once("turn")
        seen.update(note.file for store in survey.stores for note in store.notes)

    watcher = monitor.Monitor(
        service.settings_file, service.catalog.find, Workers(), Lulls(), on_turn, lambda _: fail_once("scan")
    )
    watcher.start()
    try:
        wait_for(lambda: "a.md" in seen)
        write(folder / "b.md", note("b"))
        wait_for(lambda: "b.md" in seen)
    finally:
        watcher.stop()
    assert {"A turn of the watching loop failed", "A background job failed"} <= set(caplog.messages)


def test_jobs_run_again_after_the_system_had_no_thread_to_give(monkeypatch, caplog):
    workers, done = Workers(), []

    def refuse(_):
        raise RuntimeError("can't start new thread")

    with monkeypatch.context() as patch:
        patch.setattr(threading.Thread, "start", refuse)
        workers.submit("first", lambda: done.append(1))
    workers.submit("second", lambda: done.append(2))
    wait_for(lambda: len(done) == 2)
    assert "A thread could not be started" in caplog.messages
