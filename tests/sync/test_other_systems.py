"""What Windows and macOS do to names, folders and line endings. They are simulated, so these tests run anywhere."""

import os
import subprocess
from functools import partial

import pytest

from engramory_desktop.db.projects import Project
from engramory_desktop.files.paths import is_device_name
from engramory_desktop.projects.kept_stores import new_store_name
from engramory_desktop.service.sync.travellers.characters import folder_name
from engramory_desktop.sync import names
from engramory_desktop.sync.git import explain_failure
from engramory_desktop.sync.merging import Versions, merge_store
from tests.support.machines import files_of
from tests.support.repositories import make_repository
from tests.support.sandbox import make_store, note


@pytest.mark.parametrize("name", ["Aux", "con", "COM1", "lpt²", "nul.old"])
def test_no_folder_that_the_app_names_is_a_device_on_windows(service, name):
    assert is_device_name(name)
    store = os.path.basename(service.characters.store_for(name))
    stand_in = new_store_name(Project("0123456789ab", name), "claude-code")
    assert not any(map(is_device_name, [store, stand_in, folder_name(name)]))


def test_a_path_too_long_for_windows_keeps_no_other_note_away(world, laptop, monkeypatch):
    monkeypatch.setattr(names, "length_problem", partial(names.length_problem, platform="win32"))
    store, long = make_store(laptop.global_store), "n" * 240 + ".md"
    laptop.set_up()
    world.commit_by_hand({f"global/{long}": note("long"), "global/b.md": note("b")})
    assert [(notice.code, notice.file) for notice in laptop.sync().notices] == [("refused", long)]
    assert files_of(store).keys() == {"MEMORY.md", "a.md", "b.md"}


def test_a_folder_renamed_in_case_is_not_renamed_back_by_a_disk_that_ignores_case(world, laptop, monkeypatch):
    store, isdir = make_store(laptop.global_store, ["Work/a"]), os.path.isdir
    laptop.set_up()
    monkeypatch.setattr(os.path, "isdir", lambda path: isdir(path) or isdir(str(path).replace("/work", "/Work")))
    world.commit_by_hand({"global/Work/a.md": None, "global/work/a.md": note("Work/a")})
    assert laptop.sync().sent == 0
    assert sorted(os.listdir(store)) == ["MEMORY.md", "work"]
    assert "work/a.md" in files_of(store)


def test_an_editor_that_saves_with_crlf_makes_no_conflict():
    base, theirs = b"One.\nTwo.\nThree.\n", b"One.\nTwo.\nFour.\n"
    merged = merge_store({"a.md": Versions(base, b"Zero.\r\nTwo.\r\nThree.\r\n", theirs)})
    assert (merged.files["a.md"].splitlines(), merged.conflicts) == ([b"Zero.", b"Two.", b"Four."], [])
    marked = b"<<<<<<< HEAD\r\nOurs.\r\n=======\r\nTheirs.\r\n>>>>>>> other\r\n"
    assert merge_store({"a.md": Versions(base, base, marked)}).files["a.md"] == b"Ours.\r\nTheirs.\r\n"


def test_a_repository_on_a_drive_with_no_owners_gets_its_own_advice(sandbox):
    folder, env = str(make_repository(sandbox.project)), sandbox.env | {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}
    done = subprocess.run(["git", "ls-remote", folder], env=env, capture_output=True)
    assert str(explain_failure(done, folder)).startswith(f"git does not trust {folder}")
