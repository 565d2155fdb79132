"""A step that cannot be carried out whole changes nothing."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from engramory_desktop.messages import UserError
from engramory_desktop.store.edits import FileEdit, apply_edits
from tests.support.sandbox import make_store, note, tree, write


@pytest.mark.skipif(sys.platform != "linux", reason="giving up root's rights is done as on Linux")
@pytest.mark.parametrize(
    "step",
    [
        "upkeep.change(store, lambda draft: moves.archive_note(draft, 'locked/b.md'), 'move')",
        "note_editing.move(store, ['locked/b.md'], other)",
        "upkeep.forget(store, 'locked/b.md')",
    ],
)
def test_a_step_that_fails_on_a_read_only_folder_changes_nothing(sandbox, step):
    store, other = make_store(sandbox.home / "stores/one"), make_store(sandbox.home / "stores/other")
    write(store / "locked/b.md", note("b"))
    write(store / "MEMORY.md", "- [A](a.md)\n- [B](locked/b.md)\n")
    (store / "locked").chmod(0o555)
    before = tree(store.parent), sorted(store.parent.rglob("*"))
    command = [sys.executable, "-m", "tests.faults.one_step", store, other, step]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], env=sandbox.env, capture_output=True, text=True)
    assert f"Could not write {store / 'locked/b.md'}: Permission denied" in done.stderr
    assert (tree(store.parent), sorted(store.parent.rglob("*"))) == before


def test_the_swaps_before_one_that_fails_are_taken_back(sandbox, monkeypatch):
    store = sandbox.home / "store"
    for name in ("changed", "deleted", "busy"):
        write(store / f"{name}.md", name)
    before, unlink = tree(store), os.unlink

    def refuse_the_busy_file(path):
        if path.endswith("busy.md"):
            raise OSError(errno.EBUSY, "in use")
        unlink(path)

    edits = [
        FileEdit("new/note.md", None, b"new"),
        FileEdit("changed.md", b"changed", b"other"),
        FileEdit("deleted.md", b"deleted", None),
        FileEdit("busy.md", b"busy", None),
    ]
    with monkeypatch.context() as patch, pytest.raises(UserError, match="in use"):
        patch.setattr(os, "unlink", refuse_the_busy_file)
        apply_edits(str(store), edits)
    assert tree(store) == before
    assert not (store / "new").exists()
