"""What Windows does to a file that two programs use at once. These tests run only there, or under Wine."""

import os
import threading

import pytest

from engramory_desktop.files.reading import open_regular, read_whole
from engramory_desktop.files.sharing import open_to_read
from engramory_desktop.messages import UserError
from engramory_desktop.service.agents.calls import Caller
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
