"""What the running app holds of changes that nobody reviews."""

import gc

import pytest

from engramory_desktop.service.daemon import history_jobs, unreviewed
from engramory_desktop.upkeep.review.facts import Step
from tests.service.daemon.test_daemon import Watching
from tests.support.sandbox import make_store, note, wait_for, write


class App(Watching):
    def __init__(self, service, folder):
        super().__init__(service)
        self.folder = folder

    def adds(self, *names):
        for name in names:
            write(self.folder / f"{name}.md", note(name))

    def shows(self, count, cards):
        def shown():
            history, stores = self.daemon.snapshot.history, self.daemon.snapshot.stores
            return history.count_new_facts(stores), sorted(fact.file[:-3] for _, fact in history.new_facts(stores))

        wait_for(lambda: shown() == (count, [*cards]))

    def knows_facts(self):
        return self.daemon.snapshot.history.knows_facts(self.daemon.snapshot.stores)


@pytest.fixture
def app(service, sandbox, monkeypatch):
    monkeypatch.setattr(unreviewed, "BACKLOG", 2)
    for module in (unreviewed, history_jobs):
        monkeypatch.setattr(module, "RECOUNT_SECONDS", 0.2)
    folder = make_store(sandbox.global_store, ["a"])
    service.history.record(service.place_named(str(folder)))
    app = App(service, folder)
    with app.daemon:
        app.sees(folder, ["a"])
        yield app


def test_a_backlog_is_only_counted_until_the_window_opens(app):
    app.adds("x", "y")
    app.shows(2, "xy")
    app.adds("z")
    app.shows(3, "")
    assert not app.knows_facts()  # So the page never says that the user is up to date.
    app.daemon.follow_window(True)
    app.shows(3, "xyz")
    assert app.knows_facts()
    app.daemon.follow_window(False)
    app.shows(3, "")


def test_a_backlog_takes_no_memory_while_the_window_is_closed(app):
    app.adds(*(f"backlog-{number}" for number in range(20)))
    app.shows(20, "")
    app.adds("backlog-last")
    app.shows(21, "")
    wait_for(lambda: not any(type(held) is Step and "backlog-" in held.key for held in gc.get_objects()))
