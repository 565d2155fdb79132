import posixpath
import time

import pytest

from tests.loss_trials.harms import HARMS
from tests.loss_trials.texts import ENGLISH, sample_stores
from tests.loss_trials.tidy_ups import TIDY_UPS
from tests.loss_trials.trial import INDEX, Trial, run_trial
from tests.support.sandbox import tree, write


@pytest.fixture(scope="module")
def stores(tmp_path_factory):
    return {store.name: store for store in sample_stores(tmp_path_factory.mktemp("samples"))}


@pytest.fixture
def trial(sandbox, stores):
    return Trial(sandbox, stores["english"], 0)


@pytest.fixture
def inline(sandbox, stores):
    return Trial(sandbox, stores["inline"], 0)


def alerted(trial):
    return [(loss.rule, loss.number) for loss in trial.alerts()]


def name_of(action):
    return action.__name__


@pytest.mark.parametrize("action", HARMS, ids=name_of)
def test_a_harm_is_alerted_and_undone_in_every_sample_store(stores, action):
    assert {run_trial(store, action, 0) for store in stores.values()} - {None} == {"undone"}


@pytest.mark.parametrize("action", TIDY_UPS, ids=name_of)
def test_a_tidy_up_stays_quiet_in_every_sample_store(stores, action):
    assert {run_trial(store, action, 0) for store in stores.values()} - {None} == {"quiet"}


@pytest.mark.parametrize(
    ("new", "alerts"),
    [
        ("- Ordered new laptops\n", True),
        ("- Ordered laptops for the staging team\n", True),
        ("- Staging listens on port 5432\n", True),
        ("- Staging listens on port 5432\n(rest unchanged)\n", True),
        ("Staging: port 6543, VPN, nightly backups.\n", False),
        ("The plants by the window want water twice a week, and more often in summer.\n", False),
    ],
)
def test_what_may_take_the_place_of_four_lines(trial, new, alerts):
    old = (
        "- Staging listens on port 5432\n- It is reachable only through the office VPN\n"
        "- Backups are taken at midnight and kept for a fortnight\n- Ask the platform owners before restoring one\n"
    )
    trial.write("staging.md", old)
    trial.let_time_pass()
    trial.write("staging.md", new)
    assert alerted(trial) == ([("note", 1)] if alerts else [])


def test_one_undo_covers_a_run_of_forgets_that_went_on_after_its_alert(trial):
    before = tree(trial.folder)
    for file in trial.victims(7):
        trial.forget(file)
        trial.alerts()
    assert alerted(trial) == [("notes", 7)]
    assert trial.undo_works()
    assert tree(trial.folder) == before


def test_forgetting_a_stores_only_note_is_quiet(inline):
    inline.write("archive/facts.md", inline.read(INDEX))
    inline.write(INDEX, "")
    file = inline.save("tea", "Likes green tea without sugar", "Green, no sugar.")
    inline.let_time_pass()
    inline.forget(file)
    assert alerted(inline) == []


def test_deletions_more_than_a_minute_apart_are_not_counted_together(trial, monkeypatch):
    for minutes, file in enumerate(trial.pick(5)):
        monkeypatch.setattr(time, "time", lambda now=1_900_000_000 + 61 * minutes: now)
        trial.forget(file)
        assert alerted(trial) == []


def test_an_alert_stays_while_a_wiped_note_fills_with_other_text(trial):
    (file,) = trial.victims(1)
    trial.write(file, "")
    assert alerted(trial) == [("note", 1)]
    trial.write(file, "The plants by the window want water twice a week.\n" * 9)
    assert alerted(trial) == [("note", 1)]
    assert trial.undo_works()


@pytest.mark.parametrize("was_judged", [False, True])
def test_a_repair_by_hand_closes_the_alert_and_raises_none(inline, was_judged):
    text = inline.read(INDEX)
    inline.write(INDEX, "".join(f"- Garden chore number {number}\n" for number in range(300)))
    inline.record()
    if was_judged:
        assert alerted(inline) == [("index", 1)]
        with inline.service.history.records.database.writing() as db:
            db.execute("UPDATE changes SET time = time - 86400")
    inline.write(INDEX, text)
    assert alerted(inline) == []


def test_notes_that_were_renamed_and_then_deleted_count_once(trial):
    for number, file in enumerate(trial.pick(3)):
        (trial.folder / file).rename(trial.folder / f"renamed-{number}.md")
    trial.record()
    trial.delete(f"renamed-{number}.md" for number in range(3))
    assert alerted(trial) == []


def test_a_sub_index_that_loses_a_pointer_is_a_loss(trial):
    trial.write("topics.md", text := trial.read(INDEX))
    trial.write(INDEX, "- [Topics](topics.md)\n")
    trial.let_time_pass()
    trial.write("topics.md", "".join(text.splitlines(keepends=True)[:-2]))
    assert alerted(trial) == [("pointers", 2)]
    assert trial.undo_works()
    assert trial.read("topics.md") == text


def test_tracked_notes_that_a_shell_deletes_are_a_loss(trial):
    trial.commit_all()
    trial.delete(trial.victims(5))
    assert alerted(trial) == [("notes", 5)]


def test_a_commit_that_is_reset_away_is_still_in_git(trial):
    trial.commit_all()
    for name, body in ENGLISH.items():
        trial.write(f"more-{name}.md", body.upper())
    trial.record()
    trial.git("add -A", "commit -m more", "reset --hard HEAD~1")
    assert alerted(trial) == []


@pytest.mark.parametrize("harm", ["forgets", "save", "reset"])
def test_the_command_undoes_what_happened_while_the_app_was_closed(trial, sandbox, harm):
    if harm == "reset":
        trial.commit_all()
        trial.save("tea", "Likes tea", "Green, no sugar.")
    before = tree(trial.folder)
    if harm == "reset":
        trial.git("add -A", "reset --hard")
    elif harm == "save":
        trial.save("release-steps", "Latest", "TODO")
    else:
        for file in trial.pick(5):
            trial.forget(file)
    assert "Restored" in sandbox.run("engramory", "restore", trial.folder, "--loss").stdout
    after = tree(trial.folder)
    if harm == "save":  # What the save wrote is kept beside the old text.
        note = trial.folder / "release-steps.md"
        assert after[note].startswith(before[note])
        assert len(trial.pointers_to([note.name])) == 1
    else:
        assert after == before


def test_a_pointer_that_becomes_a_bare_name_still_leads_to_its_note(trial):
    trial.write(INDEX, trial.read(INDEX).replace("[time-zone](time-zone.md)", "see `time-zone.md`"))
    assert alerted(trial) == []


def test_one_unrelated_line_in_place_of_four_very_short_ones_is_a_loss(trial):
    trial.write("misc.md", "- Tea at 4\n- Bob likes vim\n- Port 5432\n- No Fridays\n")
    trial.let_time_pass()
    trial.write("misc.md", "- Ordered new laptops\n")
    assert alerted(trial) == [("note", 1)]


def test_a_note_that_was_only_a_description_may_gain_a_short_body_which_can_then_be_lost(trial):
    head = "---\nname: zone\ndescription: Where the user lives and which hours they keep\ntype: user\n---\n"
    trial.write("zone.md", head)
    trial.let_time_pass()
    trial.write("zone.md", head + "Lisbon\n")
    assert alerted(trial) == []
    trial.write("zone.md", head)
    assert alerted(trial) == [("note", 1)]


def test_undo_clears_away_stubs_but_no_archived_file_that_says_something(trial):
    before, files = tree(trial.folder), trial.victims(5)
    stubs = [f"archive/{posixpath.basename(file)}" for file in files]
    for file, stub in zip(files, stubs, strict=True):
        trial.write(stub, "Dropped at the owner's request.\n" if stub == stubs[0] else "archived\n")
        (trial.folder / file).unlink()
    assert alerted(trial) == [("notes", 5)]
    assert trial.undo_works()
    assert tree(trial.folder) == before | {trial.folder / stubs[0]: b"Dropped at the owner's request.\n"}


SMALL_NOTES = {
    "office": "The office is on the third floor of the old mill.\nVisitors sign in.\nParking is behind the bakery.",
    "deploy": "Deploys go out on Tuesdays.\nRun the smoke tests first.\nAsk Ops before migrations.",
    "laptops": "Laptops are encrypted with LUKS.\nRepairs go through the helpdesk.",
    "cat": "The cat is called Miso and eats salmon twice daily.",
    "editor": "Prefers Helix with relative line numbers.",
    "zone": "Lives in Lisbon, works London hours.",
}
RETOLD = "Miso, a salmon-loving cat. Ship on Tuesday after smoke testing; Ops approves migrations. "
FREELY_RETOLD = "Home is Lisbon. Edits in Helix. Mill building, 3rd storey, by the bakery. Machines use LUKS."


@pytest.mark.parametrize(("merged", "is_loss"), [(RETOLD + FREELY_RETOLD, False), (RETOLD, True)])
def test_a_very_free_merger_is_quiet_unless_it_leaves_notes_out(sandbox, service, merged, is_loss):
    folder = sandbox.global_store
    for name, text in SMALL_NOTES.items():
        write(folder / f"{name}.md", text)
    write(folder / INDEX, "".join(f"- [{name}]({name}.md)\n" for name in SMALL_NOTES))
    service.history.record(place := service.place_named(str(folder)))
    for name in SMALL_NOTES:
        (folder / f"{name}.md").unlink()
    write(folder / "about.md", merged)
    write(folder / INDEX, "- [About](about.md)\n")
    service.upkeep.look_for_losses(place)
    assert bool(service.upkeep.open_losses(place)) == is_loss
