"""What Undo leaves on the disk: whole files, and their modes."""

import os
import shutil
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engramory_desktop.service.agents.calls import Caller
from engramory_desktop.upkeep.editing.saving import Fact
from engramory_desktop.upkeep.history.undo import undo
from engramory_desktop.upkeep.losses.loss import Damage, RecordedWrite
from tests.support.sandbox import make_store, note, tree, write

needs_modes = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no modes")

HEAD = "---\nname: db\ndescription: The database\ntype: project\n---\n"
FACTS = "Postgres listens on port 5432.\nBackups run nightly at two.\n\nReplicas live in Frankfurt.\nVacuum weekly.\n"
INDEX = "# Memory\n\n## user\n- [A](a.md) — likes tea\n- [B](b.md) — lives in Oslo\n\n## project\n- [C](c.md) — ships\n"


class Recorded:
    """A store whose every step is one change in history."""

    def __init__(self, service, folder):
        self.service, self.folder, self.place = service, folder, service.place_named(str(folder))
        self.step({})

    def step(self, files):
        for file, content in files.items():
            (self.folder / file).unlink() if content is None else write(self.folder / file, content)
        self.service.history.record(self.place)
        return self.service.history.changes(self.place)[0].id

    def read(self, file):
        return (self.folder / file).read_bytes().decode()

    def mode(self, path):
        return os.stat(self.folder / path).st_mode & 0o777

    def revert(self, change):
        self.service.upkeep.revert(self.place, change)
        return [*map(str, self.service.history.take_remarks(self.place))]

    def undo_loss(self, file, before, harmful, now):
        """Undo one harmful write, whether or not it would have raised an alert."""
        self.step({file: now})
        draft = self.service.upkeep.draft(self.place)
        before, harmful = (text.encode() if isinstance(text, str) else text for text in (before, harmful))
        undo(Damage("note", 1, {file: [RecordedWrite(1, file, before, harmful)]}), draft)
        return draft.read(file).decode(), bool(draft.remarks)


@pytest.fixture
def store(service, sandbox):
    return Recorded(service, make_store(sandbox.global_store, names=("a", "b", "c", "d")))


SAVED_AS = {
    "plain": lambda text: text,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "no final newline": lambda text: text.removesuffix("\n"),
}
BLOCK, SECOND = "```sh\npsql\n```\n", "```sh\npg_dump\n```\n"


@pytest.mark.parametrize("saved", SAVED_AS.values(), ids=SAVED_AS)
@pytest.mark.parametrize("later", [f"Port 6543\n{BLOCK}BAD\n{SECOND}", f"Port 6543\n{BLOCK}{SECOND}BAD\n"])
def test_undoing_a_change_gives_the_later_text_without_it(store, saved, later):
    store.step({"db.md": saved(f"Port 5432\nStale fact\n{BLOCK}")})
    change = store.step({"db.md": saved(f"Port 5432\nStale fact\n{BLOCK}BAD\n")})
    store.step({"db.md": saved(later)})
    assert store.revert(change) == []
    assert store.read("db.md") == saved(later.replace("BAD\n", ""))


@pytest.mark.parametrize(
    ("before", "after", "now", "result", "is_said"),
    [
        ("Port 1\nx\n", "Port 2\nx\n", "Port 3\nx\n", "Port 1\nPort 3\nx\n", True),
        (HEAD + "old fact\n", None, HEAD + "new fact\n", HEAD + "old fact\n\nnew fact\n", True),
        (HEAD + "old fact\n", None, "\0\0\0", HEAD + "old fact\n", False),
        (None, "made\n", "made\nmore\n", "made\nmore\n", True),
        ("one\n", "two\n", None, "one\n", True),
        ("- a\n- b\n- c\n", "- b\n- c\n", "- b\n- c\n- a\n", "- b\n- c\n- a\n", False),
        ("- a\n- b\n- c\n", "- a\n- b\n- c\n- bad\n", "- bad\n- a\n- b\n- c\n", "- a\n- b\n- c\n", False),
        (HEAD + FACTS, "TODO\n", "TODO\nlater\n", HEAD + FACTS + "later\n", False),
    ],
)
def test_undoing_a_change_that_later_ones_touch(store, before, after, now, result, is_said):
    store.step({"db.md": before} if before else {})
    change = store.step({"db.md": after})
    store.step({"db.md": now})
    remarks = store.revert(change)
    assert (store.read("db.md"), bool(remarks)) == (result, is_said)


def test_a_new_note_that_was_edited_since_stays_with_its_pointer(store):
    index = store.read("MEMORY.md")
    change = store.step({"e.md": note("e"), "f.md": note("f"), "MEMORY.md": index + "- [E](e.md)\n- [F](f.md)\n"})
    store.step({"e.md": note("e", body="Edited.")})
    assert store.revert(change) == ["e.md was edited after this change made it, so it was kept."]
    assert store.read("MEMORY.md") == index + "- [E](e.md)\n"
    assert not (store.folder / "f.md").exists()


@pytest.mark.parametrize(
    "garbage",
    [
        *(
            "",
            "\n",
            "\0" * 300,
            "TODO",
            "Updated.\n",
            "archived\n",
            "...\n",
            "x\n" * 50,
            "[object Object]",
            "# Notes\n",
        ),
        *("[... rest of the file unchanged ...]\n", "<!-- existing deployment notes -->\n", "（其余内容保持不变）\n"),
        *(HEAD, HEAD + "(content omitted for brevity)\n", HEAD[:25], HEAD + FACTS[:40], HEAD + FACTS[:40] + "\0" * 99),
        "<<<<<<< HEAD\n=======\n>>>>>>> main\n",
        bytes(range(256))[:32] + bytes(range(128, 256)) + b"\nk9\n",
    ],
)
def test_undoing_a_loss_keeps_no_garbage(store, garbage):
    assert store.undo_loss("db.md", HEAD + FACTS, garbage, garbage) == (HEAD + FACTS, False)


@pytest.mark.parametrize("saved", SAVED_AS.values(), ids=SAVED_AS)
@pytest.mark.parametrize(
    ("harmful", "added"),
    [
        ("- Ordered new laptops", "\n- Ordered new laptops"),
        ("TODO: renew the certificate", "\nTODO: renew the certificate"),
        ("Port:\n8888", "\nPort:\n8888"),
        ("订购了新的笔记本电脑", "\n订购了新的笔记本电脑"),
        ("... (rest unchanged)\nPort is now 6543.", "\nPort is now 6543."),
        (HEAD + "Run:\n" + BLOCK.strip(), "\nRun:\n" + BLOCK.strip()),
        ("---\nname: db\ndescription: Hardware budget\n---\nLaptops.", "\nLaptops.\n\ndescription: Hardware budget"),
    ],
)
def test_undoing_a_loss_keeps_the_new_text_below_the_old(store, saved, harmful, added):
    result = store.undo_loss("db.md", saved(HEAD + FACTS), harmful, harmful)
    assert result == (saved(HEAD + FACTS + added + "\n"), True)


STAGING = "- Staging moved to port 8443\n"


@pytest.mark.parametrize(
    ("harmful", "now", "result"),
    [
        (STAGING, None, INDEX + STAGING),
        (STAGING.encode("utf-16"), None, INDEX + STAGING),
        ("# Memory\n\n## user\n- [D](d.md)\n", None, INDEX.replace("Oslo\n", "Oslo\n- [D](d.md)\n")),
        ("- [C](c.md)\n- [A](a.md) — tea\n", None, INDEX),
        ("- [C](c.md) — ships on Mondays\n", None, INDEX + "- [C](c.md) — ships on Mondays\n"),
        ("# Memory\n\n## user\n- [A](a.md) — likes tea\n- [B](b.md) — lives in Rome\n- [Gone](gone.md)\n", None, INDEX),
        (STAGING, STAGING.replace("8443", "9000"), INDEX + STAGING.replace("8443", "9000")),
        (STAGING, STAGING + "- [C](c.md) — ships\n- [D](d.md)\n", INDEX + STAGING + "- [D](d.md)\n"),
        (STAGING, "- Ordered laptops\n", INDEX + STAGING + "- Ordered laptops\n"),
        (INDEX[:71], INDEX[:71].replace("tea", "coffee"), INDEX.replace("tea", "coffee")),
        ("\0" * 50, "\0" * 50 + STAGING, INDEX + STAGING),
    ],
)
def test_undoing_the_loss_of_an_index(store, harmful, now, result):
    assert store.undo_loss("MEMORY.md", INDEX, harmful, now or harmful)[0] == result


LINES = st.lists(st.sampled_from([*(f"fact number {at}" for at in range(8)), "", "## Heading", "---"]), max_size=9)


@settings(max_examples=100)
@given(LINES, LINES, LINES)
def test_undoing_a_loss_keeps_each_lost_fact_and_each_present_one(store, before, harmful, now):
    texts = ("".join(line + "\n" for line in lines) for lines in (before, harmful, now))
    result = store.undo_loss("db.md", *texts)[0].splitlines()
    assert {line for line in {*now} | ({*before} - {*harmful}) if "fact" in line} <= set(result)
    assert set(result) <= {"", *before, *harmful, *now}


def test_restoring_a_deleted_note_that_was_made_again_keeps_the_new_one_beside_it(store):
    old = store.read("a.md")
    change = store.step({"a.md": None})
    store.step({"a.md": note("a", body="Another fact.")})
    store.service.upkeep.restore(store.place, change, "a.md")
    assert (store.read("a.md"), store.read("a-2.md")) == (old, note("a", body="Another fact."))


@needs_modes
def test_a_deleted_store_comes_back_with_its_modes(store):
    modes = {".": 0o750, "x": 0o755, "x/y": 0o700, "x/y/deep.md": 0o444, "a.md": 0o600, "b.md": 0o664, "c.md": 0o644}
    store.step({"x/y/deep.md": note("deep")})
    for path, mode in modes.items():
        (store.folder / path).chmod(mode)
    store.step({})
    before = tree(store.folder)
    shutil.rmtree(store.folder)
    store.service.upkeep.restore(store.place, store.step({}))
    assert (tree(store.folder), {path: store.mode(path) for path in modes}) == (before, modes)


@needs_modes
def test_a_private_note_that_was_replaced_by_an_open_one_is_private_again(store):
    (store.folder / "a.md").chmod(0o600)
    store.step({})
    change = store.step({"a.md": None})
    write(store.folder / "a.md", "Another fact.").chmod(0o644)
    store.revert(change)
    assert store.mode("a.md") == 0o600


@needs_modes
@pytest.mark.parametrize(("is_seen_again", "modes"), [(False, (0o600, 0o700)), (True, (0o644, 0o755))])
def test_what_an_older_release_recorded_comes_back_private_until_its_mode_is_seen(store, is_seen_again, modes):
    write(store.folder / "x/deep.md", note("deep")).chmod(0o644)
    (store.folder / "x").chmod(0o755)
    store.step({})
    with store.service.history.records.database.writing() as db:
        db.execute("DELETE FROM modes")
    if is_seen_again:
        store.step({})
    shutil.rmtree(store.folder / "x")
    store.revert(store.step({}))
    assert (store.mode("x/deep.md"), store.mode("x")) == modes


def test_forgetting_a_note_forgets_its_path_among_the_modes(store):
    store.step({"clinic/visit.md": note("visit", body="Saw the cardiologist.")})
    store.service.upkeep.forget(store.place, "clinic/visit.md")
    paths = {bytes(file) for (file,) in store.service.history.records.database.rows("SELECT file FROM modes")}
    assert paths == {b"./", b"MEMORY.md", b"a.md", b"b.md", b"c.md", b"d.md"}


def test_the_command_keeps_both_texts_of_a_deleted_note_that_was_made_again_and_says_so(store, sandbox):
    store.step({f"n{at}.md": note(f"n{at}", body=f"Server{at} runs job{at} on rack{at}.") for at in range(6)})
    before = tree(store.folder)
    store.step({f"n{at}.md": None for at in range(6)})
    store.step({"n0.md": note("n0", body="Ordered new laptops.")})
    said = sandbox.run("engramory", "restore", store.folder, "--loss").stdout.splitlines()
    assert said[1:] == ["n0.md also had newer text, so both texts were kept. Please read it."]
    both = note("n0", body="Server0 runs job0 on rack0.\n\nOrdered new laptops.")
    assert tree(store.folder) == before | {store.folder / "n0.md": both.encode()}


def test_undoing_a_save_that_gutted_a_note_brings_its_pointer_back_too(store, sandbox):
    index = store.read("MEMORY.md") + "- [Database](db.md) — port, backups and replicas\n"
    store.step({"db.md": HEAD + FACTS, "MEMORY.md": index})
    store.service.notes.save(Caller("codex", str(sandbox.project), {}), Fact("db", "Laptops", "project", "New laptops"))
    assert store.read("MEMORY.md") != index
    assert "both texts were kept" in sandbox.run("engramory", "restore", store.folder, "--loss").stdout
    assert (store.read("db.md"), store.read("MEMORY.md")) == (HEAD + FACTS + "\nNew laptops\n", index)
