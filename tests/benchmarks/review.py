import os
import statistics
import time

from engramory_desktop.service.facade import Service
from tests.benchmarks.corpus import usual_home
from tests.support.sandbox import note, write

ROUNDS = 7


def measure(sandbox):
    """From asking for a window that is not built yet to its page having been painted. Every store has one new fact."""
    folders = usual_home(sandbox)
    os.environ.clear()
    os.environ.update(sandbox.env, QT_QPA_PLATFORM="offscreen")
    from PySide6.QtCore import QEvent
    from PySide6.QtWidgets import QApplication

    from engramory_desktop.ui.app import TrayApp
    from engramory_desktop.ui.starting import make_application

    app, service = QApplication.instance() or make_application(), Service(sandbox.env)
    for store in service.survey().stores:
        service.history.record(store.place)
    for folder in folders:
        write(folder / "new.md", note("new"))
        write(folder / "MEMORY.md", (folder / "MEMORY.md").read_text() + "- [new](new.md) — About new\n")
    desktop, taken = TrayApp(app, service), {"review": [], "store": []}

    def run_until(condition, pause=0.001):
        while not condition():
            app.processEvents()
            time.sleep(pause)

    def rest():
        """Lets what the window started in the background end, so that it does not slow the next opening."""
        while True:
            used, end = time.process_time(), time.monotonic() + 0.3
            run_until(lambda end=end: time.monotonic() > end, pause=0.05)
            if time.process_time() - used < 0.05:
                return

    with desktop.daemon:
        daemon = desktop.daemon
        run_until(lambda: len(daemon.snapshot.history.new_facts(daemon.snapshot.stores)) == len(folders))
        for page in [*taken] * (ROUNDS + 1):
            desktop.show_window().go_to(page)
            rest()
            desktop.discard_window()
            app.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            start, window = time.perf_counter(), desktop.show_window()
            if page == "review":
                run_until(lambda window=window: window.page("review").changes.cards)
            app.processEvents()
            window.repaint()
            taken[page].append((time.perf_counter() - start) * 1000)
        desktop.close()
    medians = (statistics.median(times[1:]) for times in taken.values())
    yield "Opening the window on Review, with 200 new facts", "opening it on a store's page", 2, *medians
