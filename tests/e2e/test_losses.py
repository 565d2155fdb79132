"""The real service, with its real ten quiet seconds, or two in a quick run.

Each loss has a store of its own, so that they share the wait.
"""

import json

import pytest

from tests.support import quick
from tests.support.losses import (
    LOSSES,
    archive_behind_a_list,
    merge_twins,
    rename_notes,
    rich_store,
    switch_to_a_small_branch,
    with_a_small_branch,
)
from tests.support.sandbox import tree, wait_for


@pytest.mark.parametrize("while_closed", [False, True])
def test_each_loss_is_alerted_and_undone_and_honest_work_is_not(sandbox, service, while_closed):
    honest = {
        work.__name__: work for work in (merge_twins, archive_behind_a_list, rename_notes, switch_to_a_small_branch)
    }
    works = honest | {name: lose for name, (_, lose) in LOSSES.items()}
    stores = {name: rich_store(sandbox.home / name / ".engramory-memory", seed=name) for name in works}
    with_a_small_branch(stores["switch_to_a_small_branch"])
    sandbox.configure(projects=[store.parent for store in stores.values()])
    before, records = {name: tree(store) for name, store in stores.items()}, service.history.records

    def do_it_all():
        for name, work in works.items():
            work(stores[name])

    if while_closed:
        with sandbox.running():
            wait_for(lambda: len(records.stores()) == len(stores))
        do_it_all()
    with sandbox.running(waits={"history.losses.QUIET_SECONDS": 2} if quick.is_on else None) as app:
        wait_for(lambda: len(records.stores()) == len(stores))
        if not while_closed:
            do_it_all()
        wait_for(lambda: all(known.judged > known.horizon for known in records.stores()), 60)
        wait_for(lambda: all(f"{name} seems to have lost memory" in app.output() for name in LOSSES))
        assert len(service.upkeep.losses.alert_records.open()) == len(LOSSES)
        for name in LOSSES:
            assert sandbox.run("engramory", "restore", stores[name], "--loss").stdout.startswith("Restored.")
            assert tree(stores[name]) == before[name]
            newest = json.loads(sandbox.run("engramory", "history", stores[name], "--json").stdout)["changes"][0]
            assert newest["cause"] == "undo"


def test_status_names_an_open_loss_and_restore_says_when_it_kept_two_texts(sandbox, service):
    store = rich_store(sandbox.global_store)
    service.history.record(place := service.place_named(str(store)))
    for number in range(5):
        (store / f"fact-{number}.md").unlink()
    service.upkeep.look_for_losses(place)
    deletion = service.history.changes(place)[0].id
    status = sandbox.run("engramory", "status").stdout
    assert "lost memory. 5 notes were deleted.\n  To bring it back: engramory restore " in status

    (store / "fact-0.md").write_text("We moved to the harbour.\n")
    said = sandbox.run("engramory", "restore", store, "--loss").stdout
    assert said.startswith("Restored, but read the remarks below.")
    assert "\nfact-0.md also had newer text" in said
    assert "deleted" not in sandbox.run("engramory", "status").stdout
    said = sandbox.run("engramory", "restore", store, "--before", deletion).stdout
    assert said.startswith("Restored, but read the remarks below.")
    assert "\nfact-0.md had been made again." in said
