"""Stores that went with the folders around them, and drives that are only away."""

import shutil

import pytest

from tests.faults.machine import kept, serving
from tests.support.sandbox import make_store, tree, wait_for


@pytest.fixture
def stores(sandbox, service):
    """By the folder whose deletion takes the store along. History knows them all."""
    project = sandbox.home / "code/shop"
    found = {
        ".claude": make_store(sandbox.claude_memory(), ["tabs", "ports"]),
        ".dsh": make_store(sandbox.global_store, ["coffee"]),
        "code": make_store(project / ".engramory-memory", ["deploys"]),
    }
    sandbox.configure(projects=[project])
    for store in service.survey().stores:
        service.history.record(store.place)
    return found


def lost(sandbox):
    return [store["path"] for store in sandbox.status()["stores"] if store.get("lost")]


@pytest.mark.parametrize(
    ("parent", "made_again"),
    [(".claude", None), (".claude", "parent"), (".claude", "store"), (".dsh", None), ("code", None)],
)
def test_a_store_deleted_with_its_parents_is_listed_and_restored(sandbox, stores, parent, made_again):
    store, before = stores[parent], tree(stores[parent])
    shutil.rmtree(sandbox.home / parent)
    if made_again:
        (store if made_again == "store" else sandbox.home / parent).mkdir(parents=True)
    assert lost(sandbox) == [str(store)]
    assert f"engramory restore {store} --loss" in sandbox.run("engramory", "status").stdout
    assert "Restored" in sandbox.run("engramory", "restore", store, "--loss").stdout
    assert (tree(store), lost(sandbox)) == (before, [])


@pytest.mark.parametrize("while_running", [True, False])
def test_the_app_raises_an_alert_for_it(sandbox, service, stores, while_running):
    store, before = stores[".claude"], tree(stores[".claude"])
    if not while_running:
        shutil.rmtree(sandbox.home / ".claude")
    with serving(sandbox) as app:
        if while_running:
            app.sees(store, ["tabs", "ports"])
            shutil.rmtree(sandbox.home / ".claude")
        wait_for(lambda: any("lost memory" in alert for alert in app.shown("alerts")))
        assert lost(sandbox) == [str(store)]
        sandbox.run("engramory", "restore", store, "--loss")
        app.sees(store, ["tabs", "ports"])
    assert tree(store) == before


@pytest.mark.parametrize("mount_point", ["above", "itself"])
def test_a_store_on_another_device_is_offline_and_nothing_is_written_there(sandbox, service, stores, mount_point):
    store = stores["code"]
    with service.history.records.database.writing() as db:  # Mounting a drive would take privileges.
        db.execute("UPDATE stores SET device = 'another' WHERE kind = 'project'")
    shutil.rmtree(store.parent)
    if mount_point == "itself":
        store.mkdir(parents=True)
    (listed,) = (one for one in sandbox.status()["stores"] if one["path"] == str(store))
    assert "lost" not in listed
    assert listed["problem"].startswith("Offline")
    assert "Offline" in sandbox.run("engramory", "restore", store, "--loss").stderr
    assert not [*(sandbox.home / "code").rglob("*.md")]
    assert kept(service, store, "deploys.md")


@pytest.mark.parametrize("new_path", ["code/store", "code/old/shop", "shop"])
def test_a_project_that_was_moved_is_not_lost(sandbox, service, stores, new_path):
    place = service.place_named(str(stores["code"]))
    (sandbox.home / "code/old").mkdir()
    stores["code"].parent.rename(sandbox.home / new_path)
    service.history.record(place)
    assert lost(sandbox) == []
    assert kept(service, stores["code"], "deploys.md")
