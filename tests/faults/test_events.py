"""Changes that the system does not report."""

import os
import signal
from pathlib import Path

from tests.faults.machine import kept, serving, usage, watch_count
from tests.support.sandbox import make_store, note, wait_for, write

NO_POLLING = {"daemon.monitor.RECONCILE_SECONDS": 3600}


def test_with_no_watches_left_stores_are_polled_until_there_are_some(sandbox, service):
    folder = make_store(sandbox.global_store)
    with serving(sandbox, {"daemon.monitor.RECONCILE_SECONDS": 0.05}, no_watches=True) as app:
        app.sees(folder, ["a"])
        wait_for(lambda: kept(service, folder, "a.md"))
        _, threads, descriptors = usage(app.process)
        for name in map(str, range(20)):
            write(folder / "a.md", note(name))
            app.sees(folder, [name])
        wait_for(lambda: kept(service, folder, "a.md") == note("19").encode())
        assert watch_count(app.process) == 0
        wait_for(lambda: (now := usage(app.process))[1] <= threads + 4 and now[2] <= descriptors + 8)
        app.set(no_watches=False)
        wait_for(lambda: watch_count(app.process) == 2)  # The store and the settings.


def test_a_change_whose_event_the_kernel_dropped_is_seen(sandbox, service):
    quiet, busy = make_store(sandbox.global_store), make_store(sandbox.home / "busy")
    sandbox.configure(stores=[busy])
    with serving(sandbox, NO_POLLING) as app:
        wait_for(lambda: kept(service, quiet, "a.md") and kept(service, busy, "a.md") and watch_count(app.process) == 3)
        app.process.send_signal(signal.SIGSTOP)
        os.waitpid(app.process.pid, os.WUNTRACED)
        for number in range(int(Path("/proc/sys/fs/inotify/max_queued_events").read_text()) + 10):
            os.utime(busy / ("a.md", "MEMORY.md")[number % 2])  # The kernel merges an event with its like before it.
        write(quiet / "a.md", note("unreported"))
        app.process.send_signal(signal.SIGCONT)
        app.sees(quiet, ["unreported"])
        wait_for(lambda: kept(service, quiet, "a.md") == note("unreported").encode())
