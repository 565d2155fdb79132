"""Stores kept by real agents. Collected only when ENGRAMORY_TEST_STORES names a folder of them."""

import re
from pathlib import Path

import pytest

from tests.conftest import OUTSIDE_STORES
from tests.support.sandbox import tree, write
from tests.upkeep.compaction.test_compaction import cap, compact, draft_of, reached
from tests.upkeep.compaction.test_readable_index import empty_headings, save_ten

FOLDER = Path(OUTSIDE_STORES).resolve()


def copied(sandbox, name):
    for file in (FOLDER / name).rglob("*.md"):
        write(sandbox.root / name / file.relative_to(FOLDER / name), file.read_bytes())
    return sandbox.root / name


def assert_compacts_without_loss(store, limits):
    def words():
        return set(re.findall(r"\w+", b" ".join(tree(store).values()).decode()))

    said, pointed = words(), {note.file for note in draft_of(store).store.notes if note.indexed}
    plan = compact(store, limits)
    assert said <= words()
    assert pointed <= {file.removeprefix("archive/") for file in reached(store)}
    once = tree(store)
    compact(store, limits)
    assert tree(store) == once
    return plan


def test_the_store_over_its_cap_ends_with_room_for_ten_saves(sandbox):
    plan = assert_compacts_without_loss(store := copied(sandbox, "over-cap"), cap())
    after = draft_of(store).store
    assert (plan.before.state, after.gauge.state, after.past_cap) == ("over", "ok", [])
    assert 130 < after.gauge.size.lines <= 138
    assert 18_000 < after.gauge.size.bytes <= 18_480
    assert empty_headings(store) == []
    save_ten(store, cap())
    assert draft_of(store).store.gauge.state == "ok"


@pytest.mark.parametrize("name", ["chinese", "index-only", "nested-types", "long-lines", "over-cap"])
def test_a_real_store_loses_nothing_under_a_tiny_cap(sandbox, name):
    plan = assert_compacts_without_loss(copied(sandbox, name), cap((3, 4), (200, 400)))
    assert plan.after.size.bytes < plan.before.size.bytes
