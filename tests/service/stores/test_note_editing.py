import pytest

from engramory_desktop.messages import UserError
from engramory_desktop.service.agents.calls import Caller
from tests.support.sandbox import lines, make_store, note, tree, write


@pytest.fixture
def folder(sandbox):
    return make_store(sandbox.global_store, ["a", "b"])


@pytest.fixture
def place(service, folder):
    return service.place_named(str(folder))


def test_an_agent_does_not_find_what_the_user_archived(service, sandbox, place):
    caller = Caller("claude-code", str(sandbox.project), sandbox.env)
    service.note_editing.retire(place, ["a.md"])
    assert [hit["file"] for hit in service.notes.search(caller, "About")["results"]] == ["b.md"]
    assert "a.md" not in service.owner_context(str(sandbox.project), "claude-code")


def test_deleting_many_notes_is_no_loss(service, folder, place):
    files = [write(folder / f"n{number}.md", note(f"n{number}", body=lines(9))).name for number in range(12)]
    service.upkeep.look_for_losses(place)
    service.note_editing.delete(place, [*files, "a.md", "b.md"])
    service.upkeep.look_for_losses(place)
    assert (service.upkeep.open_losses(place), [path.name for path in folder.glob("*.md")]) == ([], ["MEMORY.md"])


def test_if_one_note_does_not_fit_none_is_moved(service, sandbox, folder, place):
    other = write(sandbox.home / "other" / "MEMORY.md", lines(199)).parent
    before = tree(folder), tree(other)
    with pytest.raises(UserError, match="no room"):
        service.note_editing.move(place, ["a.md", "b.md"], service.place_named(str(other)))
    assert (tree(folder), tree(other)) == before


@pytest.mark.parametrize(
    ("file", "data", "why"),
    [
        ("a.md", "Wide".encode("utf-16"), "not UTF-8"),
        ("a.md", b"x" * 10_001, "too long"),
        ("a.md", b"x\n" * 140_000, "too long"),
        ("MEMORY.md", b"", "not a markdown file"),
        ("../out.md", b"", "not a markdown file"),
    ],
    ids=["wide", "long line", "large", "index", "outside"],
)
def test_what_cannot_be_edited_says_why(service, folder, place, file, data, why):
    (folder / file).write_bytes(data)
    with pytest.raises(UserError, match=why):
        service.note_editing.open(place, file)
