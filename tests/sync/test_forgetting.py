"""*Forget for good* on several machines, and starting git's history afresh."""

import shutil
import subprocess

import pytest

from tests.support.machines import files_of
from tests.support.repositories import git
from tests.support.sandbox import make_store, note, write

NOTE, WORDS = "hideout.md", "Lives in Quillhaven, by the old mill."


def save(machine, text=WORDS):
    write(machine.global_store / NOTE, note("hideout", body=text))
    index = machine.global_store / "MEMORY.md"
    write(index, index.read_text() + f"- [hideout]({NOTE}) — where they live\n")


def forget(machine):
    with machine.service() as service:
        service.upkeep.forget(service.place_named(str(machine.global_store)), NOTE)


def is_gone(*texts):
    return not any(word in str(texts).lower() for word in ("quillhaven", "hideout"))


def history_has_it(machine):
    return any(b"Quillhaven" in file.read_bytes() for file in machine.app.glob("history.db*") if file.is_file())


def git_has_it(repository):
    return b"Quillhaven" in subprocess.check_output(
        ["git", "-C", repository, "cat-file", "--batch-all-objects", "--batch"]
    )


@pytest.fixture(autouse=True)
def _both_have_the_note(world, laptop, desk):
    def steps():
        make_store(laptop.global_store, ["a", "b", "c", "d"])
        save(laptop)
        laptop.set_up(), desk.set_up()

    world.prepare(steps)


def test_another_machine_stops_giving_the_note_at_once_and_asks_before_erasing_its_history(world, laptop, desk):
    done = laptop.command("forget", str(laptop.global_store), NOTE, "--yes")
    assert "still has its text" in done.stdout and "engramory sync afresh" in done.stdout
    laptop.sync()
    assert "forgotten for good on laptop" in desk.command("sync").stdout
    assert is_gone(world.files(), files_of(desk.global_store)) and history_has_it(desk)
    assert not desk.alerts(desk.global_store) and not laptop.sync_status()["forgotten"]
    assert desk.command("sync", "erase").returncode == 64 and history_has_it(desk)
    assert desk.command("sync", "erase", "--yes").returncode == 0
    assert not history_has_it(desk) and not desk.sync_status()["forgotten"]
    assert (desk.sync().sent, laptop.sync().sent) == (0, 0)


@pytest.mark.parametrize("sent_first", [True, False])
@pytest.mark.parametrize("deed", ["edit", "archive", "rename"])
def test_a_tombstone_outweighs_what_another_machine_did(world, laptop, desk, deed, sent_first):
    index, name = desk.global_store / "MEMORY.md", {"edit": NOTE, "archive": f"archive/{NOTE}", "rename": "x.md"}[deed]
    text = (desk.global_store / NOTE).read_text()
    (desk.global_store / NOTE).unlink()
    write(desk.global_store / name, text if deed == "rename" else f"{text}More of Quillhaven.\n")
    write(index, index.read_text().replace(f"({NOTE}) — where they live", f"({name}) — Quillhaven"))
    if sent_first:
        desk.sync()
    forget(laptop)
    laptop.sync()
    assert is_gone(world.files(), files_of(laptop.global_store))
    desk.sync(), laptop.sync()
    assert is_gone(world.files(), files_of(laptop.global_store), files_of(desk.global_store))
    assert files_of(laptop.global_store) == files_of(desk.global_store)


def test_a_machine_that_joins_with_an_old_copy_does_not_bring_it_back(world, laptop):
    spare = world.machine("spare")
    shutil.copytree(laptop.global_store, spare.global_store)
    forget(laptop)
    laptop.sync(), spare.set_up(), laptop.sync()
    assert is_gone(world.files(), files_of(spare.global_store), files_of(laptop.global_store))
    assert [one["file"] for one in spare.sync_status()["forgotten"]] == [NOTE]


@pytest.mark.parametrize("history", [True, False])
def test_a_tombstone_leaves_while_a_loss_is_held(world, laptop, history):
    with laptop.service() as service:
        service.settings_file.update({"history.enabled": history})
    forget(laptop)
    for file in laptop.global_store.glob("*.md"):
        file.unlink()
    assert [store.state for store in laptop.sync().stores] == ["held"]
    assert is_gone(world.files()) and "global/a.md" in world.files()


def test_an_old_copy_in_the_place_that_a_stand_in_hands_over_to_is_forgotten_too(world, laptop, desk):
    laptop.install_claude()
    store = make_store(laptop.claude_memory(laptop.check_out()), ["port", "dock"])
    laptop.sync(), desk.sync()
    backup = shutil.copytree(store, world.root / "backup")
    assert laptop.command("forget", str(store), "dock.md", "--yes").returncode == 0
    laptop.sync(), desk.sync()
    assert "port" in str(files_of(desk.kept)) and "dock" not in str(files_of(desk.kept))
    desk.install_claude()
    own = shutil.copytree(backup, desk.claude_memory(desk.check_out("work/api")))
    desk.sync(), laptop.sync()
    assert files_of(own) == files_of(store) and "dock" not in str([files_of(own), world.files()])


def test_resetting_the_repository_to_an_earlier_commit_does_not_bring_the_note_back(world, laptop, desk):
    earlier = git(world.repository, "rev-parse", "HEAD").strip()
    forget(laptop)
    laptop.sync(), laptop.sync()
    git(world.repository, "update-ref", "HEAD", earlier)
    laptop.sync(), desk.sync()
    assert is_gone(world.files(), files_of(laptop.global_store), files_of(desk.global_store))


def test_a_new_note_of_the_name_outlasts_tombstones_that_were_deleted_by_hand(world, laptop, desk):
    forget(laptop)
    save(laptop, "Has moved to the coast.")
    laptop.sync(), desk.sync()
    files = files_of(laptop.global_store)
    world.commit_by_hand({"forgotten": None})
    desk.sync(), laptop.sync(), desk.sync()
    assert files == files_of(laptop.global_store) == files_of(desk.global_store)


def test_a_note_forgotten_while_sync_was_off_does_not_come_back(world, laptop):
    laptop.command("sync", "off")
    forget(laptop)
    laptop.set_up()
    assert is_gone(world.files(), files_of(laptop.global_store))


@pytest.mark.parametrize("synced_between", [True, False])
def test_a_new_note_can_take_the_name_and_outlasts_the_erasing(world, laptop, desk, synced_between):
    forget(laptop)
    if synced_between:
        laptop.sync()
    save(laptop, "Has moved to the coast.")
    laptop.sync(), desk.sync(), desk.command("sync", "erase", "--yes"), desk.sync(), laptop.sync()
    (spare := world.machine("spare")).set_up()
    files = files_of(laptop.global_store)
    assert files == files_of(desk.global_store) == files_of(spare.global_store)
    assert "coast" in files[NOTE] and files["MEMORY.md"].count(NOTE) == 1
    assert not history_has_it(desk) and any(one.file == NOTE for one in desk.changes(desk.global_store)[0].versions)


def test_starting_afresh_leaves_the_text_in_no_repository_and_loses_nothing_else(world, laptop, desk):
    write(desk.global_store / "unsent.md", note("unsent"))
    forget(laptop)
    assert laptop.command("sync", "afresh").returncode == 64 and git_has_it(world.repository)
    assert laptop.command("sync", "afresh", "--yes").returncode == 0
    desk.sync(), laptop.sync()
    clones = [next((machine.app / "sync").glob("*.git")) for machine in (laptop, desk)]
    assert [git_has_it(one) for one in (world.repository, *clones)] == [False] * 3
    files = files_of(laptop.global_store)
    assert files == files_of(desk.global_store) and is_gone(files)
    assert files.keys() == {"MEMORY.md", "a.md", "b.md", "c.md", "d.md", "unsent.md"}


def test_a_repository_that_is_made_again_is_filled_without_the_text(world, laptop, desk):
    forget(laptop)
    laptop.sync()
    shutil.rmtree(world.repository)
    git(world.root, "init", "--bare", "--initial-branch=main", str(world.repository))
    laptop.sync(), desk.sync()
    clones = [next((machine.app / "sync").glob("*.git")) for machine in (laptop, desk)]
    assert [git_has_it(one) for one in (world.repository, *clones)] == [False] * 3
    assert "global/a.md" in world.files() and is_gone(files_of(desk.global_store))
