"""Changes on two machines are merged, and nothing is lost."""

import pytest

from engramory_desktop.sync.merging import Versions, merge_store
from engramory_desktop.sync.names import Names
from tests.support.machines import files_of
from tests.support.repositories import git
from tests.support.sandbox import make_store, note, write


def append(path, text):
    write(path, path.read_bytes() + text.encode())


def remove_note(store, name):
    (store / f"{name}.md").unlink()
    write(store / "MEMORY.md", (store / "MEMORY.md").read_text().replace(f"- [{name}]({name}.md)\n", ""))


@pytest.fixture
def stores(world, laptop, desk):
    world.prepare(lambda: (make_store(laptop.global_store, ["a", "b", "c"]), laptop.set_up(), desk.set_up()))
    return laptop.global_store, desk.global_store


def settle(*machines):
    for machine in (*machines, machines[0]):
        machine.sync()
    assert all(files_of(one.global_store) == files_of(machines[0].global_store) for one in machines)
    return files_of(machines[0].global_store)


def test_lines_that_both_added_to_the_index_are_kept(laptop, desk, stores):
    for store, name in zip(stores, "xy", strict=True):
        write(store / f"{name}.md", note(name))
        append(store / "MEMORY.md", f"- [{name}]({name}.md)\n")
    assert settle(laptop, desk)["MEMORY.md"] == "".join(f"- [{name}]({name}.md)\n" for name in "abcxy")
    assert desk.sync_status()["conflicts"] == []


def test_a_note_changed_in_one_place_keeps_both_texts_and_is_reported(laptop, desk, stores):
    write(stores[0] / "a.md", note("a", body="Body, by train."))
    write(stores[1] / "a.md", note("a", body="Body, by bus."))
    assert settle(laptop, desk)["a.md"] == note("a", body="Body, by train.\nBody, by bus.")
    assert desk.sync_status()["conflicts"] == [{"path": str(stores[1]), "file": "a.md", "machine": "laptop"}]


@pytest.mark.parametrize("deleter", [0, 1])
def test_an_edit_outweighs_a_deletion_and_keeps_its_pointer(laptop, desk, stores, deleter):
    remove_note(stores[deleter], "b")
    append(stores[1 - deleter] / "b.md", "More.\n")
    files = settle(laptop, desk)
    assert files["b.md"].endswith("More.\n") and files["MEMORY.md"].count("(b.md)") == 1


def test_a_deletion_travels(laptop, desk, stores):
    remove_note(stores[0], "b")
    files = settle(laptop, desk)
    assert "b.md" not in files and "b.md" not in files["MEMORY.md"]


def test_an_arrival_is_a_change_named_for_its_machine_and_can_be_undone(laptop, desk, stores):
    append(stores[0] / "a.md", "More.\n")
    settle(laptop, desk)
    change = desk.changes(stores[1])[0]
    assert (change.cause, change.host, [one.file for one in change.versions]) == ("sync", "laptop", ["a.md"])
    assert "laptop" in desk.command("history", stores[1]).stdout
    with desk.service() as service:
        service.upkeep.revert(service.place_named("global"), change.id)
    assert settle(desk, laptop)["a.md"] == note("a")


def test_files_that_cannot_be_merged_are_both_kept(laptop, desk, stores):
    for store, text in zip(stores, ("one", "two"), strict=True):
        write(store / "wide.md", text.encode("utf-16"))
    settle(laptop, desk)
    assert {path.read_bytes().decode("utf-16") for path in stores[0].glob("wide*")} == {"one", "two"}


def test_markers_that_were_committed_reach_no_store(world, laptop, desk, stores):
    world.commit_by_hand({"global/a.md": "Top\n<<<<<<< HEAD\none\n=======\ntwo\n>>>>>>> other\n"})
    assert settle(laptop, desk)["a.md"] == world.files()["global/a.md"] == "Top\none\ntwo\n"


def test_the_index_may_have_another_name_on_each_machine(laptop, desk):
    make_store(laptop.global_store)
    desk.configure(indexName="INDEX.md")
    laptop.set_up(), desk.set_up()
    append(desk.global_store / "INDEX.md", "- more\n")
    desk.sync(), laptop.sync()
    assert set(files_of(desk.global_store)) == {"INDEX.md", "a.md"}
    assert files_of(laptop.global_store) == {"MEMORY.md": "- [a](a.md)\n- more\n", "a.md": note("a")}


def test_a_rename_only_in_case_travels(laptop, desk, stores):
    (stores[0] / "a.md").rename(stores[0] / "A.md")
    laptop.sync()
    assert not desk.sync().notices
    assert set(files_of(stores[1])) == {"MEMORY.md", "A.md", "b.md", "c.md"}


def test_a_machine_that_loses_the_race_merges_and_pushes_again(world, laptop, desk, stores):
    class Racer:
        def pairs(self, round_):
            return []

        def exchange(self, round_):
            if not (stores[0] / "first.md").exists():
                write(stores[0] / "first.md", note("first"))
                assert laptop.command("sync").returncode == 0

    write(stores[1] / "second.md", note("second"))
    with desk.service() as service:
        service.sync.travellers.append(Racer())
        status = service.sync.run()
    assert (status.error, status.sent, status.received) == (None, 1, 1)
    assert {"global/first.md", "global/second.md"} <= set(world.files())


@pytest.mark.parametrize(("mover", "new"), [(0, "archive/b.md"), (1, "renamed.md")])
def test_an_edit_follows_a_note_that_was_moved(laptop, desk, stores, mover, new):
    remove_note(stores[mover], "b")
    write(stores[mover] / new, note("b"))
    append(stores[1 - mover] / "b.md", "More.\n")
    assert settle(laptop, desk) == {
        "MEMORY.md": "- [a](a.md)\n- [c](c.md)\n",
        "a.md": note("a"),
        "c.md": note("c"),
        new: note("b") + "More.\n",
    }


def test_an_edited_note_stays_in_use_if_the_other_side_retired_it():
    index, retired = (
        Versions(b"# Index\n- [b](b.md)\n", b"# Index\n", b"# Index\n- [b](b.md)\n"),
        "archive/retired/b.md",
    )
    merged = merge_store({"MEMORY.md": index, "b.md": Versions(b"1", None, b"2"), retired: Versions(None, b"1", None)})
    assert merged.files == {"MEMORY.md": index.theirs, "b.md": b"2", retired: b"1"}


@pytest.mark.parametrize("is_mirrored", [False, True])
@pytest.mark.parametrize("edit", [b"", b"Top\n"])
def test_a_note_that_compaction_added_to_and_archived_stays_one_note(is_mirrored, edit):
    files = {
        "MEMORY.md": (b"# Index\n- [b](b.md)\n", b"# Index\n", b"# Index\n- [reworded](b.md)\n"),
        "b.md": (b"Body\n", None, edit + b"Body\n"),
        "archive/b.md": (None, b"Body\nFrom the index\n", None),
        "archive/index.md": (None, b"- one\n", b"- two\n"),
    }
    merged = merge_store(
        {file: Versions(base, *sides[:: -1 if is_mirrored else 1]) for file, (base, *sides) in files.items()}
    )
    assert merged.files["MEMORY.md"] == b"# Index\n- [reworded](archive/b.md)\n"
    assert (merged.files["b.md"], merged.files["archive/b.md"]) == (None, edit + b"Body\nFrom the index\n")
    assert merged.conflicts == []


def test_names_that_differ_in_case_never_overwrite_each_other(world, laptop, desk, stores):
    write(desk.home / ".gitconfig", "[core]\nignoreCase = true\n")  # As in every clone on macOS and Windows.
    for store, file in zip(stores, ("Notes.md", "notes.md"), strict=True):
        write(store / file, file)
    laptop.sync(), desk.sync(), laptop.sync()
    assert (stores[0] / "Notes.md").read_text() == "Notes.md" and world.files()["global/notes.md"] == "notes.md"


def test_git_settings_for_other_repositories_do_not_stop_sync(laptop, desk, stores):
    write(desk.home / ".gitconfig", "[push]\npushOption = ci.skip\n[diff]\norderFile = .order\n")
    for store, name in zip(stores, "xy", strict=True):
        write(store / f"{name}.md", note(name))
    assert {"x.md", "y.md"} <= set(settle(laptop, desk))


def test_a_name_with_its_accents_encoded_differently_is_explained():
    assert "accents" in str(Names(["caf\u00e9.md"]).admit("cafe\u0301.md"))


def test_a_note_arrives_with_the_date_on_which_it_was_sent(world, laptop, stores):
    world.commit_by_hand({"global/old.md": note("old")})
    laptop.sync()
    assert (stores[0] / "old.md").stat().st_mtime == int(git(world.repository, "log", "-1", "--format=%ct"))
