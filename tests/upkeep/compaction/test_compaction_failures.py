import errno
import itertools
import os
import pickle
import re
import shutil
import subprocess
import sys

import pytest

from engramory_desktop.messages import UserError
from engramory_desktop.store.edits import Stale, apply_edits
from engramory_desktop.upkeep.compaction.plan import plan_compaction
from tests.support import quick
from tests.support.sandbox import ROOT, note, tree, write
from tests.upkeep.compaction.test_compaction import (
    LONG,
    TODAY,
    cap,
    compact,
    draft_of,
    fill,
    moment,
    pointers,
    reached,
    text,
)

LIMITS = cap((3, 20), (100, 999))
KILLED_AT_A_WRITE = """
import os, pickle, sys
from engramory_desktop.store.edits import apply_edits

left = int(sys.argv[2])

def counted(real):
    def call(*arguments):
        global left
        left -= 1
        if left < 0:
            os.kill(os.getpid(), 9)
        return real(*arguments)
    return call

edits = pickle.load(sys.stdin.buffer)
os.fsync, os.replace, os.unlink = map(counted, (os.fsync, os.replace, os.unlink))
apply_edits(sys.argv[1], edits)
os._exit(0)
"""


@pytest.fixture
def store(sandbox):
    """One that needs every step."""
    folder = sandbox.root / "store"
    moments = moment(folder, "m", "2026-01-02") + moment(folder, "n", "2026-01-03")
    index = f"{pointers('a b')}- [lost](gone.md) port 81\n- [u](u.md) {LONG}\n## moment\n{moments}"
    index += "## Steps\nFirst.\nSecond.\n"
    fill(folder, index + "## user\n" + pointers("u"), project="a b")
    write(folder / "u.md", note("u", body="See [a](a.md)."))
    return folder


def planned(folder):
    draft = draft_of(folder, LIMITS)
    steps = plan_compaction(draft, {}, TODAY).steps
    assert [step.name for step in steps if step.ticked] == ["tidy", "shorten", "fold", "archive"]
    return draft.edits()


def words(folder):
    return {word for path, data in tree(folder).items() if path.suffix == ".md" for word in re.findall(rb"\w+", data)}


def names_reached(folder):
    notes = draft_of(folder).notes
    return {notes[file].name for file in reached(folder)}


def test_a_kill_at_any_write_loses_nothing(sandbox, store):
    edits, said, names = planned(store), words(store), names_reached(store)
    for writes in itertools.count(0, quick.stride(5)):
        copy = shutil.copytree(store, sandbox.root / f"copy{writes}")
        command = [sys.executable, "-c", KILLED_AT_A_WRITE, copy, str(writes)]
        run = subprocess.run(command, input=pickle.dumps(edits), cwd=ROOT, env=sandbox.env, capture_output=True)
        assert run.stderr == b""
        assert said <= words(copy)
        assert names <= names_reached(copy)
        assert (copy / re.search(r"\[a\]\((.*?)\)", text(copy, "u.md"))[1]).exists()

        assert compact(copy, LIMITS).after.state != "over"
        assert said <= words(copy)
        assert text(copy, "archive/index.md").count("[a]") == text(copy, "u.md").count(LONG) == 1
        assert not [*copy.rglob("*-2.md")]
        if run.returncode == 0:
            break
    assert writes > len([edit for edit in edits if edit.after != edit.before])


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS, errno.EACCES])
def test_a_disk_that_refuses_any_one_file_leaves_the_store_unchanged(store, monkeypatch, code):
    edits, before, real = planned(store), tree(store), os.open
    written = [edit for edit in edits if edit.after not in (None, edit.before)]
    for allowed in range(len(written)):
        created = itertools.count()

        def refusing(path, flags, *more, created=created, allowed=allowed):
            if flags & os.O_CREAT and next(created) == allowed:
                raise OSError(code, os.strerror(code))
            return real(path, flags, *more)

        with monkeypatch.context() as patch, pytest.raises(UserError, match=os.strerror(code)):
            patch.setattr(os, "open", refusing)
            apply_edits(str(store), edits)
        assert tree(store) == before


def test_a_plan_is_not_applied_over_what_an_agent_wrote_since(store):
    edits = planned(store)
    write(store / "a.md", "Newer.")
    before = tree(store)
    with pytest.raises(Stale):
        apply_edits(str(store), edits)
    assert tree(store) == before


def test_an_archive_that_is_a_link_is_not_written_through(sandbox, store):
    (store / "archive").symlink_to(sandbox.project)
    with pytest.raises(UserError, match="archive is a link"):
        planned(store)
