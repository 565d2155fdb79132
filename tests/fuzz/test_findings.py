"""What the fuzzers found, and a short seeded run of each."""

import random

import pytest

from engramory_desktop.store.fields import read_fields
from engramory_desktop.store.pointers import find_pointers
from tests.fuzz.targets import TARGETS
from tests.support import quick


def test_half_a_surrogate_pair_in_a_field_is_replaced_and_a_whole_one_kept():
    assert read_fields('---\nname: "\\ud800 \\ud83d\\ude00"\n---\n').values == {"name": "? 😀"}


def test_the_folder_above_is_outside_the_store():
    (pointer,) = find_pointers("[[../]]")
    assert pointer.file_in("/store") is None


def test_an_index_of_twenty_thousand_pointers_is_within_the_parsers_ration():
    assert len(find_pointers("- [A fact](fact.md) — about *one* thing\n" * 20_000)) == 20_000


@pytest.mark.parametrize("name", TARGETS)
def test_random_input_keeps_each_parsers_promises(name):
    target, chance = TARGETS[name], random.Random(1)
    for _ in range(quick.rounds(500, 100)):
        before, after = chance.choice(target.frames)
        target.check(before + "".join(chance.choices(target.pieces, k=chance.randrange(1, 25))) + after)
