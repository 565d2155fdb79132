"""Merging stores kept by real agents. Collected only when ENGRAMORY_TEST_STORES names a folder of them."""

import shutil
from pathlib import Path

import pytest

from engramory_desktop.service.stores.scans import scanned
from tests.conftest import OUTSIDE_STORES
from tests.loss_trials.trial import stores_in
from tests.service.history.test_store_moves import losses, move, place, tree

STORES = stores_in(Path(OUTSIDE_STORES))


@pytest.mark.parametrize("at", range(len(STORES)), ids=lambda at: STORES[at].name)
def test_a_merge_hides_nothing_and_undo_restores_both(service, sandbox, at):
    old, new = (shutil.copytree(STORES[at - n], sandbox.root / name) for n, name in enumerate(("old", "new")))
    for path in (old, new, *old.rglob("*"), *new.rglob("*")):
        path.chmod(0o700 if path.is_dir() else 0o600)
    before, stores = (tree(old), tree(new)), [scanned(place(service, folder)) for folder in (old, new)]
    change = move(service, old, new)
    merged, text = scanned(place(service, new)), b"".join(tree(new).values()).decode(errors="replace")
    assert sum(note.indexed for note in merged.notes) >= sum(note.indexed for one in stores for note in one.notes)
    assert {note.file for note in merged.notes if note.visible} >= {one.file for one in stores[1].notes if one.visible}
    assert merged.gauge.state != "over" or stores[1].gauge.state == "over"
    lines = before[0][Path("MEMORY.md")].decode().splitlines()
    assert [line for line in lines if not line.startswith("#") and ".md" not in line and line.strip() not in text] == []
    assert not losses(service, old, new)
    service.upkeep.revert(place(service, new), change)
    assert (tree(old), tree(new)) == before
