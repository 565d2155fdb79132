"""Runs the app without Qt. It is used by `engramory serve`, and when the app is started with no display."""

import signal
import sys
import threading
from collections.abc import Mapping

from engramory_desktop.cli.report import figures, prepare_output, printable
from engramory_desktop.messages import Message
from engramory_desktop.service.daemon.alerts import Alert
from engramory_desktop.service.daemon.instance import sole_instance
from engramory_desktop.service.daemon.running import Daemon, Snapshot
from engramory_desktop.service.facade import Service
from engramory_desktop.service.log import logging_to

_STOP_SECONDS = 0.5  # How soon a signal is noticed.


class Terminal:
    """Stands in for the tray: it prints the stores once, and then each new problem and alert."""

    def __init__(self) -> None:
        self.ended = threading.Event()
        self._listed = False
        self._said: set[Message] = set()

    def show_snapshot(self, snapshot: Snapshot) -> None:
        problems = [*snapshot.notices, *filter(None, [snapshot.guard_problem])]
        for problem in problems:
            if problem not in self._said:
                _say(str(problem), error=True)
        self._said = set(problems)
        if snapshot.complete and not self._listed:
            self._listed = True
            shown = [store for store in snapshot.stores if not store.place.hidden]
            for store in shown:
                state = figures(store.gauge.size, store.place.cap) if store.has_index else store.problem
                _say(f"{store.place.name}  {store.place.path}  {state}")
            if not shown:
                _say("No memory store yet. `engramory init` makes the global one.")

    def show_alert(self, alert: Alert) -> None:
        _say(f"{alert.title}. {alert.body}")

    def meet_launch(self, has_display: bool, wants_window: bool) -> bool:
        """Answer a second launch of the app. If that one has a display, end this one and return True."""
        if has_display and not self.ended.is_set():
            _say("The tray app is taking over.")
            self.ended.set()
        return has_display


def serve(environ: Mapping[str, str]) -> bool:
    """Run until a signal comes or the tray app takes over. Returns False if an instance is running already."""
    prepare_output()
    service, terminal = Service(environ, stays_running=True), Terminal()
    stopped = False

    def stop(*_: object) -> None:
        nonlocal stopped
        stopped = True  # Setting the event here could deadlock on the lock of the interrupted `wait`.

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
    with sole_instance(service.folders, has_display=False, wants_window=False) as alone:
        if alone:
            with logging_to(service.folders.logs), Daemon(service, terminal) as daemon:
                if daemon.snapshot.guard_problem is None:
                    _say(f"The guard is listening on {service.folders.socket}. Ctrl+C ends it.")
                while not stopped and not terminal.ended.wait(_STOP_SECONDS):
                    pass
    return alone


def _say(line: str, *, error: bool = False) -> None:
    try:
        print(printable(line) + "\n", end="", file=sys.stderr if error else sys.stdout, flush=True)
    except OSError:  # The terminal has been closed. The guard keeps running without it.
        return
