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
from engramory_desktop.store.edits import FileEdit, apply_edits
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
