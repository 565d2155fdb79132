"""Replacing a file that Windows refuses for a while. The refusals are simulated, so these tests run anywhere."""

import os

import pytest

from engramory_desktop.files import sharing
from engramory_desktop.files.writing import update_file
from engramory_desktop.messages import UserError
from engramory_desktop.store.edits import FileEdit, Stale, apply_edits
from tests.support.sandbox import tree, write

SAVE = [FileEdit("new.md", None, b"note"), FileEdit("MEMORY.md", b"old", b"old and pointer")]


@pytest.fixture
def index(sandbox):
    return write(sandbox.project / "MEMORY.md", "old")


@pytest.fixture
def refuse(monkeypatch, index):
    """Refuse to replace the index a number of times. Each time, another program may write `meanwhile` into it."""
    monkeypatch.setattr(sharing, "PAUSES", (0, 0, 0))

    def refuse(times, meanwhile=None):
        refusals, replace = iter(range(times)), os.replace

        def refusing(source, target):
            if target == str(index) and next(refusals, None) is not None:
                if meanwhile:
                    write(index, meanwhile)
                raise PermissionError(13, "Access is denied")
            replace(source, target)

        monkeypatch.setattr(os, "replace", refusing)

    return refuse


def test_a_brief_refusal_is_waited_out(index, refuse):
    refuse(3)
    apply_edits(str(index.parent), SAVE)
    assert tree(index.parent) == {index: b"old and pointer", index.with_name("new.md"): b"note"}


def test_a_lasting_refusal_leaves_no_note_without_its_pointer(index, refuse):
    refuse(4)
    with pytest.raises(UserError, match="Access is denied"):
        apply_edits(str(index.parent), SAVE)
    assert tree(index.parent) == {index: b"old"}


def test_what_an_agent_writes_during_the_wait_stays_and_the_note_is_taken_back(index, refuse):
    refuse(1, meanwhile="the agent's")
    with pytest.raises(Stale):
        apply_edits(str(index.parent), SAVE)
    assert tree(index.parent) == {index: b"the agent's"}


def test_a_settings_file_that_is_written_during_the_wait_is_changed_as_it_then_is(sandbox, index, refuse):
    refuse(1, meanwhile="theirs")
    assert update_file(str(index), lambda data: data + b" ours", str(sandbox.app))
    assert tree(index.parent) == {index: b"theirs ours"}
