"""A user who keeps the app out of Documents on macOS. The refusal is simulated, with the error that macOS gives."""

import errno
import os
import sys

import pytest

from engramory_desktop.service.daemon import monitor
from engramory_desktop.store.scan import PRIVACY_REFUSAL, folder_problem
from tests.service.daemon.test_daemon import Watching
from tests.support.sandbox import make_store, wait_for, write


def test_a_refused_project_raises_no_alert_and_comes_back_whole(sandbox, service, monkeypatch, caplog):
    project = sandbox.home / "Documents" / "shop"
    store, claudes = make_store(project / ".engramory-memory"), make_store(sandbox.claude_memory(project))
    write(project / "CLAUDE.md", "Use tabs.\n")
    sandbox.configure(projects=[project])
    monkeypatch.setattr(monitor, "RECONCILE_SECONDS", 0.1)

    def refusing(real):
        def call(path=".", *more, **named):
            if not isinstance(path, int) and os.fsdecode(path).startswith(str(project.parent)):
                raise PermissionError(errno.EPERM, os.strerror(errno.EPERM), path)
            return real(path, *more, **named)

        return call

    app = Watching(service)
    with app.daemon:
        app.daemon.follow_window(True)
        app.sees(store, ["a"])
        place = app.store(store).place
        changes = wait_for(lambda: service.history.changes(place))
        with monkeypatch.context() as patch:
            for name in ("open", "scandir", "listdir"):  # macOS still lets `stat` through.
                patch.setattr(os, name, refusing(getattr(os, name)))
            (store / "a.md").touch()
            wait_for(lambda: "Operation not permitted" in str(app.store(store).problem))
            app.settle(claudes)
            assert not app.store(claudes).place.stranded
        (store / "a.md").touch()
        app.sees(store, ["a"])
        assert not app.daemon.snapshot.notices
    assert service.history.changes(place) == changes
    assert not app.alerts
    assert not [one for one in caplog.records if one.levelname == "ERROR" or "Documents" in one.getMessage()]


@pytest.mark.parametrize(
    ("system", "code", "is_privacy"),
    [("darwin", errno.EPERM, True), ("darwin", errno.EACCES, False), ("linux", errno.EPERM, False)],
)
def test_only_the_refusal_of_macos_is_explained_as_such(monkeypatch, system, code, is_privacy):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", system)
        problem = folder_problem(OSError(code, os.strerror(code)))
    assert (problem == PRIVACY_REFUSAL) == is_privacy
