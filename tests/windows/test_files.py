"""How Windows treats open and read-only files, and paths. These tests run only there, or under Wine."""

import json
import os
import subprocess
import sys
import threading

import pytest

from engramory_desktop.files.paths import for_shell
from engramory_desktop.files.reading import open_regular, read_whole
from engramory_desktop.files.sharing import open_to_read
from engramory_desktop.mcp_server import paused_folders
from engramory_desktop.messages import UserError
from engramory_desktop.service.agents.calls import Caller
from engramory_desktop.service.history.authors import announce
from engramory_desktop.store.contents.attachments import copy_attachments, remove_copied
from engramory_desktop.store.edits import FileEdit, apply_edits
from engramory_desktop.store.git import running
from engramory_desktop.sync.clone import remove_clone
from engramory_desktop.upkeep.editing.saving import Fact
from tests.support.sandbox import make_store, tree, write

FACT = Fact("Small commits", "One change a commit", "user", "Keep them small.")


def test_a_file_that_the_app_is_reading_can_be_renamed_and_deleted(sandbox):
    path, content = sandbox.project / "记忆.md", b"one\r\n\x1atwo\r\n"
    file, _ = open_regular(str(write(path, content)))
    with file:
        path.rename(path.with_name("other.md")).unlink()
        assert file.read() == content
        assert not os.get_inheritable(file.fileno())
    assert not [*sandbox.project.iterdir()]


def test_a_missing_file_raises_the_usual_error(sandbox):
    for path in (sandbox.project / "gone.md", sandbox.project / "gone" / "a.md"):
        with pytest.raises(FileNotFoundError) as caught:
            open_to_read(str(path))
        assert caught.value.filename == str(path)


def test_a_save_waits_for_a_program_that_has_the_index_open(sandbox, service):
    index = make_store(sandbox.global_store) / "MEMORY.md"
    with index.open("rb") as held:
        threading.Timer(0.5, held.close).start()
        service.notes.save(Caller("dsh", str(sandbox.home), {}), FACT)
    assert b"(small-commits.md)" in read_whole(str(index), 1000)


def test_a_save_that_cannot_replace_the_index_leaves_no_note(sandbox, service):
    before = tree(store := make_store(sandbox.global_store))
    with (store / "MEMORY.md").open("rb"), pytest.raises(UserError, match=r"MEMORY\.md"):
        service.notes.save(Caller("dsh", str(sandbox.home), {}), FACT)
    assert tree(store) == before


def test_a_read_only_note_can_be_moved_and_stays_read_only(sandbox):
    write(sandbox.project / "a.md", "text").chmod(0o444)
    apply_edits(str(sandbox.project), [FileEdit("b.md", None, b"text"), FileEdit("a.md", b"text", None)])
    assert tree(sandbox.project) == {sandbox.project / "b.md": b"text"}
    assert not os.access(sandbox.project / "b.md", os.W_OK)


def test_a_path_in_advice_reaches_the_program_through_cmd(sandbox):
    path = str(sandbox.project / "my notes")
    command = f'"{sys.executable}" -c "import sys; print(sys.argv[1:])" {for_shell(path)}'
    assert subprocess.check_output(command, shell=True, text=True).strip() == str([path])


def test_a_paused_folder_is_known_in_another_letter_case(sandbox):
    write(sandbox.app / paused_folders.FILE, json.dumps([str(sandbox.project)]))
    assert paused_folders.is_in_paused_folder(str(sandbox.app), str(sandbox.project / "src").upper())
    assert not paused_folders.is_in_paused_folder(str(sandbox.app), f"{sandbox.project}-2")


def test_a_git_in_the_current_folder_is_not_taken_for_the_users(sandbox, monkeypatch):
    monkeypatch.chdir(write(sandbox.project / "git.exe", "").parent)
    installed = write(sandbox.root / "Program Files" / "git.exe", "")
    assert running.find_git({"PATH": f'.;;"{installed.parent}"'}) == str(installed)


def test_a_git_that_is_late_is_given_up_although_its_child_holds_the_pipes(sandbox, monkeypatch):
    monkeypatch.setattr(running, "find_git", lambda _: sys.executable)
    mark = sandbox.root / "ended"
    child = f"import time; time.sleep(10); open({str(mark)!r}, 'w')"
    with pytest.raises(subprocess.TimeoutExpired):
        running.run(["-c", f"import subprocess; subprocess.run({[sys.executable, '-c', child]})"], sandbox.env, b"", 2)
    assert not mark.exists()


def test_a_clone_is_deleted_although_its_objects_are_read_only_and_briefly_open(sandbox):
    (pack := write(sandbox.project / "objects" / "pack", "")).chmod(0o444)
    with pack.open("rb") as held:
        threading.Timer(0.2, held.close).start()
        remove_clone(str(sandbox.project))
    assert not sandbox.project.exists()


def test_a_read_only_attachment_leaves_the_store_that_it_was_moved_from(sandbox):
    write(sandbox.project / "old" / "plan.png", "picture").chmod(0o444)
    stores, names = (str(sandbox.project / "old"), str(sandbox.project / "new")), {"plan.png": "plan.png"}
    remove_copied(*stores, copy_attachments(*stores, names))
    assert tree(sandbox.project) == {sandbox.project / "new" / "plan.png": b"picture"}


def test_a_full_log_of_writes_that_another_hook_has_open_is_started_anew_later(sandbox):
    with write(sandbox.app / "writes.log", "\n" * 70_000).open("ab"):
        announce(str(sandbox.app), "dsh", ["a.md"])
    announce(str(sandbox.app), "dsh", ["b.md"])
    assert (sandbox.app / "writes.log.1").read_text().count("dsh") == 2
