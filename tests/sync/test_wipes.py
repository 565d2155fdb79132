"""A wipe stays on its machine until the user accepts it."""

import shutil

import pytest

from tests.support.machines import files_of
from tests.support.repositories import git
from tests.support.sandbox import make_store, note, write

SUBJECTS = ("billing", "kitchen", "travel", "garden", "music", "servers", "doctors", "reading")


@pytest.fixture
def whole(world, laptop, desk):
    def steps():
        store = make_store(laptop.global_store, SUBJECTS)
        for name in SUBJECTS:
            body = "".join(f"{name}{n} needs {name}x{n} daily.\n" for n in range(20))
            write(store / f"{name}.md", note(name, body=body))
        laptop.set_up(), desk.set_up()

    world.prepare(steps)
    return files_of(laptop.global_store)


def delete_notes(store):
    for name in SUBJECTS[:6]:
        (store / f"{name}.md").unlink()


def empty_folder(store):
    for path in store.iterdir():
        path.unlink()


WIPES = {
    "notes": delete_notes,
    "emptied": empty_folder,
    "folder": shutil.rmtree,
    "index": lambda store: write(store / "MEMORY.md", ""),
    "gutted": lambda store: write(store / "travel.md", ""),
}


def forget_history(machine):
    for path in machine.app.glob("history.db*"):
        path.unlink()


HISTORIES = {
    "on": lambda _: None,
    "off": lambda machine: write(machine.settings, "[history]\nenabled = false\n"),
    "deleted": forget_history,
}


@pytest.mark.parametrize("history", HISTORIES)
@pytest.mark.parametrize("wipe", WIPES)
def test_a_wipe_is_held_and_can_be_taken_back(laptop, desk, whole, wipe, history):
    HISTORIES[history](laptop)
    WIPES[wipe](laptop.global_store)
    for _ in range(2):
        (notice,) = laptop.sync().notices
        assert "engramory sync accept" in str(notice.message)
    desk.sync()
    assert files_of(desk.global_store) == whole

    with laptop.service() as service:
        service.sync.take_back_loss(str(laptop.global_store))
    assert not laptop.sync().notices
    assert files_of(laptop.global_store) == whole


@pytest.mark.parametrize(("wipe", "history"), [("notes", "on"), ("folder", "on"), ("gutted", "off"), ("folder", "off")])
def test_an_accepted_loss_travels_and_raises_no_alert(laptop, desk, whole, wipe, history):
    HISTORIES[history](laptop)
    WIPES[wipe](laptop.global_store)
    laptop.sync()
    assert laptop.command("sync", "accept", "global").returncode == 0
    assert not desk.sync().notices and not laptop.sync().notices
    assert files_of(desk.global_store) == files_of(laptop.global_store) != whole
    assert desk.alerts(desk.global_store) == []


def test_dismissing_the_alert_accepts_the_loss(laptop, desk, whole):
    delete_notes(laptop.global_store)
    laptop.sync()
    with laptop.service() as service:
        service.upkeep.dismiss_loss(*laptop.alerts(laptop.global_store))
    laptop.sync(), desk.sync()
    assert len(files_of(desk.global_store)) == 3


def test_accepting_covers_only_what_was_shown(laptop, desk, whole):
    write(laptop.global_store / "travel.md", "")
    laptop.sync()
    empty_folder(laptop.global_store)
    assert "seems to have lost memory" in laptop.command("sync", "accept", "global").stdout
    desk.sync()
    assert set(files_of(desk.global_store)) == set(whole)


def test_other_work_travels_while_a_loss_is_held(laptop, desk, whole):
    delete_notes(laptop.global_store)
    write(laptop.global_store / "new.md", note("new"))
    write(desk.global_store / "theirs.md", note("theirs"))
    desk.sync(), laptop.sync(), desk.sync()
    assert set(files_of(desk.global_store)) == {*whole, "new.md", "theirs.md"}
    assert "theirs.md" in files_of(laptop.global_store)


def test_a_folder_that_is_made_anew_is_filled_again(laptop, desk, whole):
    shutil.rmtree(laptop.global_store)
    laptop.sync()
    make_store(laptop.global_store, ["fresh"])
    laptop.sync(), desk.sync()
    assert set(files_of(laptop.global_store)) == set(files_of(desk.global_store)) == {*whole, "fresh.md"}


def test_a_store_that_is_away_is_neither_deleted_nor_made_again(laptop, desk):
    drive = laptop.root / "drive"
    laptop.configure(globalStore=make_store(drive / "memory", SUBJECTS))
    laptop.set_up(), desk.set_up()
    away = drive.rename(laptop.root / "away")
    write(desk.global_store / "new.md", note("new"))
    desk.sync()
    assert [notice.code for notice in laptop.sync().notices] == ["offline"] and not drive.exists()
    away.rename(drive)
    laptop.sync(), desk.sync()
    assert files_of(drive / "memory") == files_of(desk.global_store) and len(files_of(desk.global_store)) == 10


def test_undoing_the_first_arrival_does_not_empty_the_other_machines(laptop, desk, whole):
    with desk.service() as service:
        service.upkeep.revert(service.place_named("global"), desk.changes(desk.global_store)[0].id)
    assert [store.state for store in desk.sync().stores] == ["held"]
    laptop.sync()
    assert files_of(laptop.global_store) == whole


def test_the_start_of_a_wipe_waits_until_the_store_is_quiet(world, laptop, whole):
    (laptop.global_store / "travel.md").unlink()
    assert [store.state for store in laptop.sync(waits_for_quiet=True).stores] == ["settling"]
    assert "global/travel.md" in world.files()


@pytest.mark.parametrize("how", ["reset", "made anew", "folder removed"])
def test_a_repository_that_lost_its_content_deletes_nothing(world, laptop, desk, whole, how):
    write(laptop.global_store / "late.md", note("late"))
    laptop.sync(), desk.sync()
    if how == "reset":
        git(world.repository, "update-ref", "refs/heads/main", "main~1")
    elif how == "made anew":
        shutil.rmtree(world.repository)
        git(world.root, "init", "--bare", world.repository)
    else:
        world.commit_by_hand({"global": None})
    desk.sync(), laptop.sync()
    assert files_of(laptop.global_store) == files_of(desk.global_store) == whole | {"late.md": note("late")}
    assert "global/late.md" in world.files()


def test_a_save_does_not_wait_for_quiet(world, laptop, whole):
    write(laptop.global_store / "new.md", note("new"))
    write(laptop.global_store / "MEMORY.md", whole["MEMORY.md"] + "- [new](new.md)\n")
    assert laptop.sync(waits_for_quiet=True).sent == 2


def test_a_wipe_that_was_committed_by_hand_raises_an_alert(world, laptop, desk, whole):
    world.commit_by_hand({f"global/{name}.md": None for name in SUBJECTS[:6]})
    for machine in (laptop, desk):
        (notice,) = machine.sync().notices
        assert "6 notes were deleted" in str(notice.message) and "--loss" in str(notice.message)
    assert laptop.command("restore", "global", "--loss").returncode == 0
    assert not laptop.sync().notices and not desk.sync().notices
    assert files_of(desk.global_store) == whole and desk.alerts(desk.global_store) == []


def test_one_note_deleted_by_hand_raises_no_alert(world, laptop, whole):
    world.commit_by_hand({"global/music.md": None})
    assert not laptop.sync().notices and laptop.alerts(laptop.global_store) == []
    assert "music.md" not in files_of(laptop.global_store)


def test_notes_that_just_arrived_do_not_excuse_the_loss_of_similar_ones(laptop, desk, whole):
    delete_notes(desk.global_store)
    assert [store.state for store in desk.sync().stores] == ["held"]


@pytest.mark.parametrize("is_gutted", [False, True])
def test_beside_a_wipe_by_hand_only_a_loss_made_here_is_held(world, laptop, whole, is_gutted):
    write(laptop.global_store / "reading.md", "" if is_gutted else whole["reading.md"].replace("daily", "weekly", 1))
    world.commit_by_hand({f"global/{name}.md": None for name in SUBJECTS[:6]})
    laptop.sync(waits_for_quiet=True)
    assert [store.state for store in laptop.sync().stores] == ["held" if is_gutted else "synced"]
    assert laptop.alerts(laptop.global_store)
    assert (world.files()["global/reading.md"] == whole["reading.md"]) == is_gutted
