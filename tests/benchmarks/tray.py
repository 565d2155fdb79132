"""The real app in a real tray. These read /proc, so they run on Linux."""

import contextlib
import statistics
import subprocess
import sys
import time
from pathlib import Path

from engramory_desktop.ipc.jsonrpc import call
from engramory_desktop.service.facade import Service
from tests.benchmarks.calls import ALLOWED, guard_line, round_trip
from tests.benchmarks.corpus import add_instructions, usual_home
from tests.benchmarks.timing import Row
from tests.support.sandbox import SCRIPTS, wait_for
from tests.support.screen import Screen

BARE = """
from PySide6.QtWidgets import QApplication, QMenu, QStyle, QSystemTrayIcon
app = QApplication(["Engramory Desktop"])
tray, menu = QSystemTrayIcon(app.style().standardIcon(QStyle.StandardPixmap.SP_DirIcon)), QMenu()
menu.addAction("Quit", app.quit)
tray.setContextMenu(menu)
tray.show()
app.exec()
"""
IDLE_SECONDS = 120  # Long enough to take in one of the idle app's looks at the disk.


@contextlib.contextmanager
def launched(screen, *command):
    """Gives the process, and the milliseconds until its icon was in the tray."""
    start = time.perf_counter()
    with subprocess.Popen(command, env=screen.env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            wait_for(lambda: screen.do("search", "--onlyvisible", "--pid", process.pid))
            yield process, (time.perf_counter() - start) * 1000
        finally:
            process.terminate()


def megabytes(process):
    return int(Path(f"/proc/{process.pid}/status").read_text().partition("VmRSS:")[2].split()[0]) / 1024


def processor_seconds(process):
    return time.clock_gettime((~process.pid << 3) | 2)  # Linux's clock for all threads of that process.


def is_at_rest(process):
    before = processor_seconds(process)
    time.sleep(0.5)
    return processor_seconds(process) - before < 0.02


def until_it_answers(sandbox):
    """In milliseconds. Until then a hook decides by itself."""

    def answers():
        with contextlib.suppress(OSError):
            return call(str(sandbox.socket), "hello", {}, 2)

    start = time.perf_counter()
    wait_for(answers)
    return (time.perf_counter() - start) * 1000


def guard_during_first_scan(sandbox, screen, folders):
    """Calls come 5 ms apart, from the moment that the socket answers until every store is recorded and indexed."""
    for path in sandbox.app.glob("*.db*"):
        path.unlink()
    address, line = sandbox.socket, guard_line(folders[0])

    def timed():
        time.sleep(0.005)
        start = time.perf_counter()
        round_trip(address, line, ALLOWED)
        return (time.perf_counter() - start) * 1000

    with sandbox.running("engramory-desktop", env=screen.env) as app:
        service, busy = Service(sandbox.env), []
        while min(len(service.history.records.stores()), len(service.search.index.stores())) < len(folders):
            busy += [timed() for _ in range(50)]
        assert screen.main_window(app)
        return busy


def measure(sandbox):
    folders, ours = usual_home(sandbox), (SCRIPTS / "engramory-desktop", "--hidden")
    with Screen(sandbox.env) as screen:
        busy = [taken for _ in range(3) for taken in guard_during_first_scan(sandbox, screen, folders)]
        what = "Guard round trip, 99th percentile, during a first scan with the window open"
        yield Row(what, "100 ms", 1, statistics.quantiles(busy, n=100)[-1], 100)
        add_instructions(folder.parent for folder in folders)
        times, until_guarding = {ours: [], (sys.executable, "-c", BARE): []}, []
        for command in [*times] * 9:
            with launched(screen, *command) as (process, taken):
                times[command].append(taken)
                if command == ours:
                    until_guarding.append(taken + until_it_answers(sandbox))
                elif wait_for(lambda: is_at_rest(process)):
                    bare = megabytes(process)
        icon, bare_icon = map(statistics.median, times.values())
        yield Row("Launch to tray icon", "a bare PySide6 tray app", 2.5, icon, bare_icon)
        yield Row("Launch until the socket answers", "the same", None, statistics.median(until_guarding), bare_icon)
        with launched(screen, *ours) as (app, _):
            time.sleep(35)  # The pruning that follows a start is part of starting.
            before = processor_seconds(app)
            time.sleep(IDLE_SECONDS)
            used = processor_seconds(app) - before
            assert len(Service(sandbox.env).history.records.stores()) == 2 * len(folders)
            yield Row("Resident memory, window closed", "the same", 2.2, megabytes(app), bare, "MB")
            yield Row("Processor time when idle", "one core", 0.002, used, IDLE_SECONDS, "s")
