"""What the fuzzers found, and a short seeded run of each."""

import random

import pytest

from engramory_desktop.files.merging import merge
from engramory_desktop.hosts.openclaw.settings import parse_json5
from engramory_desktop.store.fields import read_fields
from engramory_desktop.store.pointers import find_pointers
from engramory_desktop.upkeep.editing.note_text import with_fields
from tests.fuzz.targets import TARGETS
from tests.support import quick


def test_half_a_surrogate_pair_in_a_field_is_replaced_and_a_whole_one_kept():
    assert read_fields('---\nname: "\\ud800 \\ud83d\\ude00"\n---\n').values == {"name": "? 😀"}


def test_the_folder_above_is_outside_the_store():
    (pointer,) = find_pointers("[[../]]")
    assert pointer.file_in("/store") is None


def test_an_index_of_twenty_thousand_pointers_is_within_the_parsers_ration():
    assert len(find_pointers("- [A fact](fact.md) — about *one* thing\n" * 20_000)) == 20_000


def test_a_string_that_never_closes_is_refused_at_its_start():
    with pytest.raises(ValueError, match="not closed"):
        parse_json5("{a: " + '\\"' * 100_000 + "}")


def test_a_change_under_metadata_survives_another_change_there():
    def note(day, modified):
        return f"---\nname: a\nmetadata:\n  date: {day}\n  modified: {modified}\n---\nBody\n".encode()

    merged = merge(note("2026-03-05", 1), ours=note("2026-03-05", 2), theirs=note("2026-04-01", 3))
    assert merged == (note("2026-04-01", 2), False)


@pytest.mark.parametrize(
    "block",
    ["  name: a\n  description: Old\n  tags: x\n", "name: a\ntags: x\n  description: Old\n", "\tstray\ntags: x\n"],
)
def test_saving_over_indented_frontmatter_gives_the_new_fields(block):
    fields = {"name": "a", "description": "New"}
    saved = with_fields(f"---\n{block}---\nOld body\n".encode(), fields, "Body")
    assert read_fields(saved.decode()).values == fields | {"tags": "x"}


@pytest.mark.parametrize("name", TARGETS)
def test_random_input_keeps_each_parsers_promises(name):
    target, chance = TARGETS[name], random.Random(1)
    for _ in range(quick.rounds(500, 100)):
        before, after = chance.choice(target.frames)
        target.check(before + "".join(chance.choices(target.pieces, k=chance.randrange(1, 25))) + after)
