"""Forget for good reaches every place that the note's text has been, and spares the text of other notes."""

import contextlib
import shutil
import sqlite3
import threading

import pytest

from engramory_desktop.upkeep.editing.forget_in_store import TraceRemover
from tests.support.losses import index, rich_store
from tests.support.sandbox import make_store, note, tree, write

FACT = "The spare key of the zebra flat lies under the blue flowerpot.\nThe landlord visits every second Tuesday."
EDITED = FACT.replace("blue", "green") + "\nRent is due on the third."
POINTER = "- [Home](home.md) — okapi\n"
COPY = ".sync-conflict-20260301-101010-ABCDEFG.md"


class Past:
    """A store that holds the note, and the things that can happen to it before it is forgotten."""

    def __init__(self, sandbox, service):
        self.service, self.folder, self.file = service, rich_store(sandbox.home / "work/notes"), "home.md"
        self.put({"home.md": note("home", body=FACT), "MEMORY.md": index(range(30)) + POINTER})

    def put(self, files):
        for file, text in files.items():
            (self.folder / file).unlink() if text is None else write(self.folder / file, text)
        self.place = self.service.place_named(str(self.folder))
        self.service.history.record(self.place)
        self.service.search.follow(self.place)

    def renamed_and_edited(self):
        self.file, pointer = "flat.md", "- [Flat](flat.md) — okapi too\n"
        self.put({"home.md": None, "flat.md": note("flat", body=EDITED), "MEMORY.md": index(range(30)) + pointer})

    def renamed_and_rewritten(self):
        self.file = "user/flat.md"
        self.put({"home.md": None, self.file: note("home", body="Moved out."), "MEMORY.md": index(range(30))})

    def copied_then_deleted(self):
        self.put({"flat.md": note("flat", body=EDITED)})
        self.put({"home.md": None})
        self.file = "flat.md"

    def merged_into_another(self):
        self.put({"flat.md": note("flat", body="Parking is free on Sundays.")})
        self.put({"flat.md": note("flat", body=f"Parking is free on Sundays.\n{EDITED}"), "home.md": None})
        self.file = "flat.md"

    def split_from_another(self):
        self.put({"mixed.md": note("mixed", body=f"Parking is free on Sundays.\n{FACT}")})
        self.put({"mixed.md": note("mixed", body="Parking is free on Sundays.")})

    def store_moved_and_note_rewritten(self):
        self.folder = self.folder.parent.rename(self.folder.parent.with_name("play")) / "notes"
        self.put({"home.md": note("other", body="Moved out.")})

    def store_moved_behind_a_link(self):
        old, self.folder = self.folder, self.folder.rename(self.folder.with_name("synced"))
        old.symlink_to(self.folder)
        self.put({})

    def store_copied_away_and_note_renamed(self):
        old, self.folder = self.folder, shutil.copytree(self.folder, self.folder.with_name("copy"))
        shutil.rmtree(old)
        self.renamed_and_edited()

    def deleted_before_the_store_moved(self):
        self.put({"home.md": None})
        self.folder = self.folder.rename(self.folder.with_name("renamed"))
        self.put({})

    def conflict_copies(self):
        self.put(
            {
                f"home{COPY}": note("home", body="Another zebra."),
                "home (laptop's conflicted copy 2026-03-01).md": note("home", body=EDITED),
                f"MEMORY{COPY}": index(range(29)) + POINTER,
            }
        )

    def conflict_copy_of_an_earlier_name(self):
        self.put({f"home{COPY}": note("home", body="Another zebra.")})
        self.renamed_and_edited()

    def pointer_in_a_sub_index(self):
        self.put({"topics.md": f"# Topics\n{POINTER}", "MEMORY.md": index(range(30)) + "- [Topics](topics.md)\n"})

    def pointers_in_other_forms(self):
        for entry in (
            "- Places\n    - [Home](home.md) — okapi\n      and more okapi\n",
            "\n| Note | Hook |\n|---|---|\n| [Home](./home.md) | okapi |\n",
            "- [[home]] okapi\r\n",
            "- [Home](home.md) — okapi, see [[fact-1]] for okapi\n",
            POINTER,
        ):
            self.put({"MEMORY.md": index(range(30)) + entry})


@pytest.fixture
def past(sandbox, service):
    return Past(sandbox, service)


def app_bytes(sandbox):
    return b"".join(tree(sandbox.app).values())


@pytest.mark.parametrize("event", [name for name in vars(Past) if name != "put" and not name.startswith("_")])
def test_no_text_is_left_in_the_apps_files_or_the_store(past, sandbox, service, event):
    getattr(past, event)()
    others = {file: data for file, data in tree(past.folder).items() if "fact-" in str(file)}
    service.upkeep.forget(past.place, past.file)
    everything = app_bytes(sandbox) + b"".join(tree(past.folder).values())
    assert [word for word in (b"zebra", b"landlord", b"okapi") if word in everything] == []
    assert others.items() <= tree(past.folder).items()
    changes = service.history.changes(past.place)
    service.history.record(past.place)
    assert service.history.changes(past.place) == changes


def test_other_notes_keep_their_text_and_their_history(past, sandbox, service):
    twin = FACT.replace("zebra flat", "heron office")
    linking = note("cat", body="The cat needs feeding.\nIt is shy.\n- [[home]] is where it sleeps")
    past.put({"office.md": note("office", body=twin), "old.md": note("old", body="Egret."), "cat.md": linking})
    past.put({"office.md": note("office", body=twin + " Ibis.")})
    past.put({"office.md": note("office", body=twin)})
    for file in ("office.md", "old.md"):
        (past.folder / file).unlink()
    write(past.folder / "bureau.md", note("bureau", body=twin))
    past.renamed_and_edited()
    service.upkeep.forget(past.place, past.file)
    assert [word for word in (b"zebra", b"Ibis", b"Egret") if word in app_bytes(sandbox)] == [b"Ibis", b"Egret"]
    assert (past.folder / "cat.md").read_text() == linking


def test_another_store_is_recorded_while_versions_are_being_cleaned(past, sandbox, service, monkeypatch):
    other, recorded, cleaned = service.place_named(str(make_store(sandbox.global_store))), [], TraceRemover.cleaned

    def clean_after_a_recording(*arguments):
        if not recorded:
            thread = threading.Thread(target=service.history.record, args=[other])
            thread.start()
            thread.join(10)
            recorded.append(not thread.is_alive())
        return cleaned(*arguments)

    monkeypatch.setattr(TraceRemover, "cleaned", clean_after_a_recording)
    service.upkeep.forget(past.place, past.file)
    assert recorded == [True]
    assert service.history.changes(other)


def test_a_save_goes_ahead_during_a_scrub_unless_it_would_overwrite_unrecorded_text(sandbox, service):
    folder, records = make_store(sandbox.global_store), service.history.records
    service.history.record(place := service.place_named(str(folder)))

    def save(file, text):
        service.upkeep.change(place, lambda draft: draft.write(file, text), "save", "dsh")

    again = threading.Thread(target=save, args=("b.md", b"Second"))
    with records.database.announcing_scrub(), contextlib.closing(sqlite3.connect(records.database.path)) as scrubber:
        scrubber.execute("BEGIN IMMEDIATE")
        save("a.md", b"Replaced")
        save("b.md", b"First")
        again.start()
        again.join(0.3)
        assert [(folder / file).read_bytes() for file in ("a.md", "b.md")] == [b"Replaced", b"First"]
    again.join()
    saves = [change for change in reversed(service.history.changes(place)) if change.host == "dsh"]
    assert [records.content(change.versions[0].after) for change in saves] == [b"Replaced", b"First", b"Second"]


def test_a_scrub_that_was_killed_holds_nothing_up(sandbox, service):
    service.history.record(service.place_named(str(make_store(sandbox.global_store))))
    marker = write(sandbox.app / "history.db.scrubbing", "")
    assert not service.history.records.database.is_being_scrubbed()
    assert not marker.exists()
