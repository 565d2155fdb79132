"""What the review makes of agents' writes, and what keeping and undoing one fact leave on the disk."""

import json
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engramory_desktop.service.agents.calls import Caller
from engramory_desktop.service.stores.review import apart_from_losses
from engramory_desktop.upkeep.editing.saving import Fact
from tests.support.sandbox import make_store, note, tree, write


class Rig:
    """A store that history knows, to which an agent writes."""

    def __init__(self, service, folder):
        self.service, self.review, self.folder = service, service.review, folder
        self.place = service.place_named(str(folder))
        service.history.record(self.place)

    def writes(self, **files):
        """One change. `index` stands for MEMORY.md, and None deletes."""
        for name, text in files.items():
            path = self.folder / ("MEMORY.md" if name == "index" else f"{name}.md")
            path.unlink() if text is None else write(path, text)
        self.service.history.record(self.place)

    @property
    def index(self):
        return (self.folder / "MEMORY.md").read_bytes().decode()

    def facts(self):
        self.service.history.record(self.place)
        return self.review.news(self.place).facts

    def cards(self):
        return sorted((fact.kind, fact.file) for fact in self.facts())

    def fact(self, words):
        (found,) = (fact for fact in self.facts() if words in str(self.review.wording(fact)))
        return found

    def undo(self, words):
        return self.review.undo(self.place, self.fact(words))


def pointer(name, hook=""):
    return f"- [{name}]({name}.md){hook and ' — ' + hook}\n"


@pytest.fixture
def rig(service, sandbox):
    return Rig(service, make_store(sandbox.global_store, ["a", "b", "c"]))


def test_the_first_sight_of_a_store_is_not_news(rig):
    assert rig.cards() == []


@pytest.mark.parametrize(
    "line",
    ["- [x](x.md) — hook\n", "* [[x]]\n", "| [x](./x.md) | hook |\n", "- Login: x.md\n", "- [x](x.md)\n  more\n"],
)
@pytest.mark.parametrize("together", [True, False])
def test_a_note_and_its_index_line_are_one_fact(rig, line, together):
    before = tree(rig.folder)
    if together:
        rig.writes(x=note("x"), index=rig.index + line)
    else:
        rig.writes(index=rig.index + line.replace("Login: x.md", "[x](x.md)"))
        rig.writes(x=note("x"))
    assert rig.cards() == [("added", "x.md")]
    rig.undo("About x")
    assert (tree(rig.folder), rig.cards()) == (before, [])


def test_several_changes_to_a_note_are_one_fact_from_the_first_text_to_the_last(rig):
    before = tree(rig.folder)
    for port in (8001, 8002, 8003):
        rig.writes(a=note("a", body=f"Port {port}."), index=pointer("a", str(port)) + pointer("b") + pointer("c"))
    wording = rig.review.wording(rig.fact("8003"))
    assert wording == ("a", ("About a", "About a"), ("Body.", "Port 8003."), ("a", "a — 8003"))
    rig.undo("8003")
    assert tree(rig.folder) == before


@pytest.mark.parametrize(("bom", "ending"), [("", "\n"), ("\ufeff", "\r\n")])
def test_undo_takes_back_one_fact_of_a_change_and_keeps_what_came_later(service, sandbox, bom, ending):
    def saved(*names):
        return bom + "".join(map(pointer, names)).replace("\n", ending)

    folder = make_store(sandbox.global_store, "abc")
    write(folder / "MEMORY.md", saved(*"abc"))
    rig = Rig(service, folder)
    rig.writes(x=note("x"), y=note("y"), b=None, index=saved(*"acxy"))
    rig.writes(z=note("z"), index=saved(*"zacyx"))
    assert rig.cards() == [("added", "x.md"), ("added", "y.md"), ("added", "z.md"), ("removed", "b.md")]
    rig.undo("About x")
    rig.undo("About b")
    assert rig.index == saved(*"zabcy")
    assert sorted(path.stem for path in rig.folder.glob("?.md")) == list("abcyz")
    assert rig.cards() == [("added", "y.md"), ("added", "z.md")]


def test_a_line_comes_back_below_its_neighbour_although_that_was_reworded(rig):
    rig.writes(index=pointer("a", "reworded") + pointer("c"))
    rig.review.undo(rig.place, next(fact for fact in rig.facts() if fact.kind == "unlisted"))
    assert rig.index == pointer("a", "reworded") + pointer("b") + pointer("c")


def test_a_write_that_the_user_has_not_seen_survives_both_keep_and_undo(rig):
    rig.writes(a=note("a", body="Port 1."), b=note("b", body="Port 2."), x=note("x"), index=rig.index + pointer("x"))
    seen = {name: rig.fact(f"About {name}") for name in "abx"}
    for name in "abx":
        write(rig.folder / f"{name}.md", (rig.folder / f"{name}.md").read_text() + "\nLater.\n")
    rig.review.undo(rig.place, seen["a"])
    rig.review.keep(rig.place, [seen["b"]])
    rig.review.undo(rig.place, seen["x"])
    assert (rig.folder / "a.md").read_text() == note("a") + "\nLater.\n"
    assert "Later." in (rig.folder / "x.md").read_text()
    assert pointer("x") in rig.index
    assert "x.md was edited after" in str(rig.service.history.take_remarks(rig.place)[0])
    assert rig.cards() == [("changed", "a.md"), ("changed", "b.md"), ("changed", "x.md")]
    assert rig.review.wording(rig.fact("About b")).body == ("Port 2.", "Port 2.\nLater.")


def test_facts_that_stand_in_the_index_itself_each_have_a_card(rig):
    start = rig.index
    rig.writes(index=f"{start}\n## Testing\n- Tests run on port 80\n- Never mock the database\n")
    rig.writes(index=rig.index.replace("port 80", "port 90") + "\nDeploys go out\non Tuesdays.\n")
    assert rig.cards() == [("added", "MEMORY.md")] * 3
    rig.undo("port 90")
    rig.undo("Tuesdays")
    assert rig.index == f"{start}\n## Testing\n- Never mock the database\n"


@pytest.mark.parametrize("name", ["renamed", "archive/b"])
def test_a_note_that_moved_is_one_fact(rig, name):
    before = tree(rig.folder)
    rig.writes(**{name: note("b")})
    rig.writes(b=None, index=rig.index.replace("(b.md)", f"({name}.md)"))
    assert rig.cards() == [("moved", f"{name}.md")]
    rig.undo("About b")
    assert tree(rig.folder) == before


def test_a_pointer_in_a_sub_index_belongs_to_its_note(service, sandbox):
    folder = make_store(sandbox.global_store, ["a", "b", "topics"])
    write(folder / "topics.md", pointer("a") + pointer("b"))
    rig, before = Rig(service, folder), tree(folder)
    rig.writes(x=note("x"), topics=pointer("a") + pointer("b") + pointer("x"))
    assert rig.cards() == [("added", "x.md")]
    rig.undo("About x")
    assert tree(folder) == before


def test_a_new_note_that_was_deleted_again_can_be_brought_back(rig):
    start = rig.index
    rig.writes(x=note("x"), index=start + pointer("x"))
    with_note = tree(rig.folder)
    rig.writes(x=None, index=start)
    assert rig.cards() == [("removed", "x.md")]
    rig.undo("About x")
    assert (tree(rig.folder), rig.cards()) == (with_note, [("added", "x.md")])  # Which is still to be reviewed.


def test_what_changes_nothing_that_a_person_reads_has_no_card(rig):
    rig.writes(a=note("a").replace("\n", "\r\n") + "\r\n", index="\n".join(map(pointer, "cab")), b=note("b", body="No"))
    rig.writes(b=note("b"))
    assert rig.cards() == []


def test_a_change_that_was_undone_in_history_has_no_card(rig):
    rig.writes(x=note("x"), a=note("a", body="New."), index=rig.index + pointer("x") + "- A plain fact\n")
    rig.service.upkeep.revert(rig.place, rig.service.history.changes(rig.place)[0].id)
    assert rig.cards() == []


def test_keep_and_undo_can_be_taken_back(rig):
    rig.writes(x=note("x"), y=note("y"), index=rig.index + pointer("x") + pointer("y"))
    written = tree(rig.folder)
    rig.review.keep(rig.place, [rig.fact("About x")])
    for decide in (lambda fact: rig.review.keep(rig.place, [fact]), lambda fact: rig.review.undo(rig.place, fact)):
        verdict = decide(rig.fact("About y"))
        assert (rig.cards(), rig.service.history.records.unseen()) == ([], {})
        rig.review.reconsider(verdict)
        assert (rig.cards(), tree(rig.folder)) == ([("added", "y.md")], written)


def test_the_memory_tools_make_one_card_for_each_fact(rig, sandbox):
    caller, before = Caller("dsh", str(sandbox.project), {}), tree(rig.folder)
    rig.service.notes.save(caller, Fact("dinner", "Noodles", "user", "At the harbour."))
    rig.service.notes.forget(caller, "b")
    assert [(fact.file.rpartition("/")[2], fact.hosts) for fact in rig.facts()] == [
        ("b.md", ["dsh"]),
        ("dinner.md", ["dsh"]),
    ]
    rig.undo("About b")
    rig.undo("Noodles")
    assert tree(rig.folder) == before


def test_an_open_loss_alert_stands_for_its_removals(rig):
    rig.writes(a=None, b=None, c=None, x=note("x", body="Quite another thing."), index=pointer("x"))
    rig.service.upkeep.look_for_losses(rig.place)
    shown = apart_from_losses(rig.facts(), rig.service.upkeep.open_losses(rig.place))
    assert [fact.file for fact in shown] == ["x.md"]


def test_a_card_shows_no_key(rig):
    key = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    rig.writes(x=note("x", body=f"The token is {key}"))
    assert key not in str(rig.review.wording(rig.fact("The token is")))


@settings(max_examples=25)
@given(
    st.lists(st.dictionaries(st.sampled_from("abcxy"), st.none() | st.integers(0, 9), min_size=1), max_size=5),
    st.data(),
)
def test_undoing_any_facts_leaves_exactly_the_others(service, sandbox, changes, data):
    def write_state(state):
        for name in "abcxy":
            (folder / f"{name}.md").unlink(missing_ok=True)
        for name, value in state.items():
            write(folder / f"{name}.md", note(name, body=f"Value {value}."))
        write(
            folder / "MEMORY.md", "# Memory\n" + "".join(pointer(name, f"is {value}") for name, value in state.items())
        )

    folder, first = sandbox.home / "store", dict.fromkeys("abc", "old")
    shutil.rmtree(folder, ignore_errors=True)
    write_state(first)
    rig, state = Rig(service, folder), first
    rig.review.keep(rig.place, rig.facts())
    service.history.mark_seen(service.history.changes(rig.place)[0])
    last_known = dict(first)
    for change in changes:
        state = {name: value for name, value in (state | change).items() if value is not None}
        last_known = state | {name: value for name, value in last_known.items() if name in first or name not in state}
        write_state(state)
        rig.writes()
    expected = dict(state)
    for fact in data.draw(st.permutations(rig.facts())):
        if data.draw(st.booleans()):
            rig.review.undo(rig.place, fact)
            name = fact.file[0]
            expected[name] = None if fact.kind == "added" else last_known[name]
    expected = {name: value for name, value in expected.items() if value is not None}
    notes = {path.stem: path.read_text() for path in folder.glob("?.md")}
    assert notes == {name: note(name, body=f"Value {value}.") for name, value in expected.items()}
    assert sorted(rig.index.splitlines(True)[1:]) == sorted(
        pointer(name, f"is {one}") for name, one in expected.items()
    )


def test_the_command_lists_changes_as_history_does(rig, sandbox):
    def run(*arguments):
        return sandbox.run("engramory", *arguments)

    write(rig.folder / "a.md", note("a", body="Use pnpm."))
    listed = json.loads(run("review", "--json").stdout)
    newest = json.loads(run("history", rig.folder, "--json").stdout)["changes"][0]
    assert listed == {"changes": [newest | {"store": str(rig.folder)}], "suggestions": []}
    assert "changed a.md\n    - Body.\n    + Use pnpm.\n" in run("review").stdout
    rig.review.keep(rig.place, rig.facts())
    assert json.loads(run("review", "--json").stdout)["changes"] == []
    assert "Nothing is new" in run("review").stdout
    assert json.loads(run("review", "--json", "--days", "7").stdout) == listed
    with rig.service.history.records.database.writing() as db:
        db.execute("UPDATE changes SET time = time - 8 * 86400")
    assert json.loads(run("review", "--json", "--days", "7").stdout)["changes"] == []
    assert run("review", "--days", "0").returncode == 64


def test_the_command_starts_with_what_needs_attention(service, sandbox):
    Rig(service, make_store(sandbox.global_store, "abcde", padding=250))
    for name in "abcde":
        (sandbox.global_store / f"{name}.md").unlink()
    heading, loss, cap, *rest = sandbox.run("engramory", "review").stdout.splitlines()
    assert heading == "Needs attention"
    assert loss.startswith("  Global: 5 notes were deleted.")
    assert cap.startswith("  Global is over the cap")
    assert not any("removed" in line for line in rest)


def test_a_short_moment_is_shown_once(rig):
    text = "---\nname: 看雪\ndescription: 一起看了初雪\ntype: moment\ndate: 2026-12-29\n---\n一起看了初雪。\n"
    rig.writes(看雪=text, index=rig.index + pointer("看雪", "2026-12-29: 一起看了初雪"))
    assert rig.review.wording(rig.fact("初雪")).texts == (("", ""), ("", "一起看了初雪。"), ("", ""))


@pytest.mark.parametrize("hook", ["At the café  ", "At the cafe\u0301", "At\xa0the café", "At the…"])
def test_a_hook_that_repeats_the_description_is_not_shown_however_it_is_typed(rig, hook):
    rig.writes(x=note("x").replace("About x", "At the café"), index=rig.index + pointer("x", hook))
    assert rig.review.wording(rig.fact("café")).index_line == ("", "")
