"""What a save does about the notes that are already there."""

import os
from datetime import date

import pytest

from engramory_desktop.messages import Refusal
from engramory_desktop.service.agents.calls import Caller
from engramory_desktop.store.listing import ENTRIES_PER_FOLDER, list_store
from engramory_desktop.upkeep.editing.saving import Fact
from tests.support.sandbox import lines, tree, write

TODAY = date.today().isoformat()
FACT = Fact("dinner", "Noodles", "reference", "At the harbour.")
POINTER = "- [dinner](dinner.md) — Noodles\n"


@pytest.fixture
def caller(sandbox):
    return Caller("dsh", str(sandbox.project), {})


@pytest.fixture
def save(service, caller):
    return lambda **changes: service.notes.save(caller, FACT._replace(**changes))


def test_a_save_that_replaces_a_note_says_so(save):
    assert "replaced" not in save()
    reply = save(name="Dinner", body="Elsewhere.")
    assert reply["replaced"] is True
    assert "replaced the earlier text of dinner.md" in reply["notice"]


def test_a_moment_of_another_day_is_a_new_note(save, sandbox, service, caller):
    days = ["2026-03-05", "2026-04-01", "5 March 2026", "2026-04-01"]
    replies = [save(type="moment", date=day, body=f"Visit {at}.") for at, day in enumerate(days)]
    assert [reply["file"] for reply in replies] == ["dinner.md", "dinner-2026-04-01.md"] * 2
    assert [reply.get("replaced") for reply in replies] == [None, None, True, True]
    assert (sandbox.global_store / "MEMORY.md").read_text().count("[dinner]") == 2
    assert save(type="moment", body="On 2026-05-02 again.")["file"] == "dinner-2026-05-02.md"
    with pytest.raises(Refusal, match=r"dinner-2026-04-01\.md"):
        service.notes.forget(caller, "dinner")
    assert service.notes.forget(caller, "dinner.md")["file"] == "dinner.md"


@pytest.mark.parametrize(
    ("old", "file"),
    [
        ("type: moment\ncreated: 2020-01-01", f"dinner-{TODAY}.md"),
        (f"type: moment\ndate: 2020-01-01\ncreated: {TODAY}", "dinner.md"),
        ("type: upcoming\ndate: 2020-01-01", "dinner.md"),
        ("type: upcoming\ndate: 2999-01-01", f"dinner-{TODAY}.md"),
    ],
)
def test_a_moment_with_no_date_replaces_only_a_fresh_one_or_a_plan_that_is_past(save, sandbox, old, file):
    write(sandbox.global_store / "dinner.md", f"---\n{old}\n---\nOld.\n")
    assert save(type="moment")["file"] == file


def test_a_plan_that_moves_stays_one_note(save):
    assert {save(type="upcoming", date=day)["file"] for day in ("2026-03-05", "2026-04-01")} == {"dinner.md"}


@pytest.mark.parametrize("start", ["", "\n", "\ufeff"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_frontmatter_in_the_body_joins_the_one_block(save, sandbox, start, ending):
    block = "---\nname: other\ncreated: 2020-01-01\ntags:\n- a\nmetadata:\n  type: user\n  origin: chat\n---\n\n"
    save(body=start + f"{block}Text.\n".replace("\n", ending))
    assert (sandbox.global_store / "dinner.md").read_text() == (
        f"---\nname: dinner\ndescription: Noodles\ntype: reference\nupdated: {TODAY}\n"
        "created: 2020-01-01\ntags:\n- a\norigin: chat\n---\nText.\n"
    )


def test_a_note_that_is_read_and_saved_back_whole_stays_the_same(save, sandbox, service, caller):
    path = write(sandbox.global_store / "dinner.md", "---\ntags:\n- a\nmetadata:\n  origin: chat\n---\nOld.\n")
    save()
    text = service.notes.read(caller, "dinner")["text"]
    save(body=text)
    assert sorted(path.read_text().splitlines()) == sorted(text.splitlines())
    save(body=text.replace("- a", "- b"))
    assert sorted(path.read_text().splitlines()) == sorted(text.replace("- a", "- b").splitlines())


def test_prose_between_two_rules_stays_in_the_body_and_frontmatter_alone_is_no_body(save, sandbox):
    save(body="---\nWhy: it matters\n---\nText.")
    assert (sandbox.global_store / "dinner.md").read_text().endswith("---\n---\nWhy: it matters\n---\nText.\n")
    with pytest.raises(Refusal, match="a body"):
        save(body="---\nname: x\n---\n")


def test_a_read_only_note_is_neither_overwritten_nor_forgotten(save, sandbox, service, caller):
    save()
    (sandbox.global_store / "dinner.md").chmod(0o444)
    before = tree(sandbox.global_store)
    for change in (lambda: save(description="Rice", body="New."), lambda: service.notes.forget(caller, "dinner")):
        with pytest.raises(Refusal, match=r"dinner\.md is read-only"):
            change()
    assert tree(sandbox.global_store) == before


def test_a_read_only_index_is_not_overwritten(save, sandbox):
    index = write(sandbox.global_store / "MEMORY.md", "# Memory\n")
    index.chmod(0o444)
    reply = save()
    assert (reply["indexed"], index.read_text()) == (False, "# Memory\n")
    assert "read-only" in reply["notice"]


def test_a_note_past_the_listing_limit_is_found_again(save, sandbox, service, caller):
    sandbox.configure(history={"enabled": False})
    store = sandbox.global_store
    for number in range(ENTRIES_PER_FOLDER + 50):
        write(store / f"n{number}.md", "Old.\n")
    write(store / "MEMORY.md", "")
    before = set(os.listdir(store))
    file = max(before - list_store(str(store)).files.keys())
    reply = save(name=file.removesuffix(".md"))
    assert (reply["file"], reply["replaced"], set(os.listdir(store))) == (file, True, before)
    assert FACT.body in service.notes.read(caller, file)["text"]


def test_a_readme_is_not_replaced(save, sandbox):
    write(sandbox.global_store / "README.md", "About this folder.\n")
    assert [save(name="readme")["file"] for _ in range(2)] == ["readme-note.md"] * 2


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("## Deprecated\n- x\n", f"## Deprecated\n- x\n\n## reference\n{POINTER}"),
        (f"## Deprecated\n{lines(198)}", f"{POINTER}## Deprecated\n{lines(198)}"),
        ("- [dinner](dinner.md) — only if\n  it rains\n  - a detail\n", f"{POINTER}  - a detail\n"),
        ("Food: dinner.md\n", "Food: dinner.md\n"),
    ],
    ids=["unrelated heading", "no room for a heading", "wrapped", "bare name"],
)
def test_where_the_pointer_goes(save, sandbox, before, after):
    write(sandbox.global_store / "dinner.md", "Old.\n")
    index = write(sandbox.global_store / "MEMORY.md", before)
    assert save()["indexed"]
    assert index.read_text() == after
