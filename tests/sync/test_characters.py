"""Characters and pauses on several machines."""

import json

import pytest

from tests.support.machines import files_of
from tests.support.sandbox import make_store, note, write


def characters(machine):
    with machine.service() as service:
        return {one.name: one for one in service.settings_file.current().characters}


def change(machine, name, **values):
    with machine.service() as service:
        service.settings_file.update_character(name, values)


def is_paused(machine, folder):
    with machine.service() as service:
        return service.projects.named(str(folder)).paused


@pytest.fixture
def mira(laptop):
    change(laptop, "Mira", audience="private", profiles=["evening"], folders=[str(laptop.project)])
    return make_store(laptop.home / characters(laptop)["Mira"].store, ["tea"])


def test_a_character_arrives_with_its_memory_and_claims_nothing(world, laptop, desk, mira):
    laptop.set_up()
    desk.set_up()
    arrived = characters(desk)["Mira"]
    assert (arrived.audience, arrived.folders, arrived.profiles, arrived.problem) == ("private", (), (), None)
    assert files_of(desk.home / arrived.store) == files_of(mira)
    assert json.loads(world.files()["characters/mira/character.json"]) == {"name": "Mira", "audience": "private"}
    assert str(world.root) not in world.everything_ever() and "evening" not in world.everything_ever()
    assert (laptop.sync().sent, desk.sync().sent) == (0, 0)


@pytest.mark.parametrize("social_first", [True, False])
def test_namesakes_join_and_become_social_if_either_was(laptop, desk, mira, social_first):
    change(desk, "mira", audience="private", store=str(make_store(desk.home / "her", ["cats"])))
    change(*((laptop, "Mira") if social_first else (desk, "mira")), audience="social")
    laptop.set_up(), desk.set_up(), laptop.sync()
    assert [one.audience for machine in (laptop, desk) for one in characters(machine).values()] == ["social"] * 2
    assert {"tea.md", "cats.md"} <= files_of(mira).keys() == files_of(desk.home / "her").keys()


def test_social_travels_and_private_stays_on_the_machine_where_it_was_chosen(laptop, desk, mira):
    laptop.set_up(), desk.set_up()
    for audience, there in (("social", "social"), ("private", "social")):
        change(laptop, "Mira", audience=audience)
        laptop.sync(), desk.sync(), laptop.sync()
        assert (characters(laptop)["Mira"].audience, characters(desk)["Mira"].audience) == (audience, there)


def test_a_new_name_travels_and_a_removal_does_not(laptop, desk, mira):
    laptop.set_up(), desk.set_up()
    change(desk, "Mira", profiles=["work"])
    store = characters(desk)["Mira"].store
    with laptop.service() as service:
        service.settings_file.replace_character("Mira", "米拉", {"store": str(mira)})
    laptop.sync(), desk.sync()
    assert [(one.name, one.store, one.profiles) for one in characters(desk).values()] == [("米拉", store, ("work",))]
    with laptop.service() as service:
        service.settings_file.remove_character("米拉")
    write(desk.home / store / "new.md", note("new"))
    desk.sync(), laptop.sync(), desk.sync()
    assert (list(characters(laptop)), list(characters(desk))) == ([], ["米拉"])
    change(laptop, "米拉", store=str(mira))
    laptop.sync()
    assert (mira / "new.md").exists()


def test_a_character_that_is_left_out_sends_not_even_its_name(world, laptop, mira):
    make_store(laptop.global_store)
    laptop.set_up(left_out=[mira])
    assert "mira" not in world.everything_ever().lower()


def test_a_card_cannot_choose_where_its_store_lies_nor_what_it_claims(world, laptop):
    make_store(laptop.global_store)
    laptop.set_up()
    card = {"name": "../../x", "audience": "open", "store": "/", "folders": ["/"]}
    world.commit_by_hand({"characters/x/character.json": json.dumps(card), "characters/y/character.json": "["})
    status = laptop.sync()
    (arrived,) = characters(laptop).values()
    assert (arrived.audience, arrived.folders, arrived.problem) == ("social", (), None)
    assert arrived.store.startswith(str(laptop.home)) and arrived.store.endswith("characters/x")
    assert ["gives no name" in str(notice.message) for notice in status.notices] == [True]


def test_a_pause_travels_both_ways_even_for_a_project_with_no_store_and_no_checkout_yet(laptop, desk):
    here = laptop.check_out()
    assert laptop.command("pause", str(here)).returncode == 0
    laptop.set_up(), desk.set_up()
    there = desk.check_out("work/api")
    assert is_paused(desk, there)
    assert desk.command("resume", str(there)).returncode == 0
    desk.sync(), laptop.sync(), desk.sync()
    assert not is_paused(laptop, here) and not is_paused(desk, there)


def test_joining_keeps_a_pause_of_either_side(laptop, desk):
    here, there = laptop.check_out(), desk.check_out("work/api")
    make_store(here / ".engramory-memory")
    desk.command("pause", str(there))
    laptop.set_up(), desk.set_up(), laptop.sync()
    assert is_paused(laptop, here) and is_paused(desk, there)
