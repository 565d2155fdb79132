import pytest

from engramory_desktop.db.history import Change, Version
from engramory_desktop.store.edits import FileEdit
from engramory_desktop.upkeep.history.subjects import subject_of

NOTE = b"---\nname: Release day\n---\nTuesday.\n"
INDEX = "MEMORY.md", b"- [a](a.md) old\n", b"- [a](a.md) new\n"


@pytest.mark.parametrize(
    ("versions", "wanted"),
    [
        ([INDEX, ("r.md", NOTE, NOTE + b"More.\n")], ("r.md", "Release day", 1, False)),
        ([INDEX, ("r.md", b"\xef\xbb\xbf" + NOTE.replace(b"\n", b"\r\n"), None)], ("r.md", "Release day", 1, False)),
        ([INDEX, ("b.md", b"x", b"y"), ("notes/Plain.MD", None, b"z")], ("notes/Plain.MD", "Plain", 2, False)),
        (
            [INDEX, ("archive/index.md", None, b"x"), ("archive/r.md", None, NOTE), ("r.md", NOTE, None)],
            ("archive/r.md", "Release day", 1, True),
        ),
        ([INDEX], ("MEMORY.md", "a", 0, False)),
        ([("MEMORY.md", b"", b"- [a](a.md)\n- [b](b.md)\n")], ("MEMORY.md", "", 0, False)),
        ([("MEMORY.md", b"", b"- [a](a.md)\nProse.\n")], ("MEMORY.md", "", 0, False)),
    ],
)
def test_a_change_is_about_its_note_rather_than_the_index(versions, wanted):
    change = Change(1, 1, 0, None, None, tuple(Version(*version) for version in versions))
    subject = subject_of(change, "MEMORY.md", lambda version: FileEdit(*version))
    assert (subject.version.file, *subject[1:]) == wanted
