import os
import time

from engramory_desktop.service.facade import Service
from tests.benchmarks.corpus import usual_home
from tests.benchmarks.timing import Row, medians
from tests.benchmarks.tray import IDLE_SECONDS, is_at_rest, processor_seconds
from tests.support.repositories import git
from tests.support.sandbox import wait_for

RECORDS = 1_000


def measure(sandbox):
    """With 200 stores, 5,000 notes and 1,000 records. The repository is a folder, so git is as quick as it gets."""
    folders, repository, work = usual_home(sandbox), sandbox.root / "memory.git", sandbox.root / "work"
    os.environ.clear()
    os.environ.update(sandbox.env)
    service = Service(sandbox.env, stays_running=True)
    for number in range(RECORDS):
        fields = {"kind": "decision", "title": f"Decision {number}", "content": "It was decided so."}
        service.dreaming.ledger.create(str(folders[number % len(folders)].parent), fields)
    service.sync.set_up(str(repository))
    assert service.sync.run().sent == 26 * len(folders) + RECORDS
    git(sandbox.root, "clone", "--quiet", repository, work)
    time.sleep(3)  # Neither git nor the app trusts the times of files that have only just been written.

    def sync():
        status = service.sync.run(waits_for_quiet=True)
        assert (status.error, status.sent, status.received, len(status.stores)) == (None, 0, 0, len(folders))

    def by_git():
        git(work, "fetch"), git(work, "status")

    sync(), by_git()
    yield "A sync with nothing to do", "`git fetch` plus `git status`", 5, *medians(15, ours=sync, git=by_git)

    before = service.sync.status().last_success
    with sandbox.running() as app:
        wait_for(lambda: service.sync.status().last_success != before, 120)
        time.sleep(35)  # The pruning that follows a start is part of starting.
        wait_for(lambda: is_at_rest(app) and time.time() - service.sync.status().last_success > 15, 120)
        used = processor_seconds(app)
        time.sleep(IDLE_SECONDS)
        yield Row("Processor time between syncs", "one core", 0.002, processor_seconds(app) - used, IDLE_SECONDS, "s")
