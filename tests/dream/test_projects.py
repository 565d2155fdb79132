"""Records belong to a project, wherever it is checked out, and Dream keeps out of a paused one."""

import contextlib
import json
import shutil
import sqlite3
import time
from pathlib import Path

import pytest

from engramory_desktop.dream.ledger import Query
from engramory_desktop.dream.outcomes import latest_runs
from engramory_desktop.service.daemon import dream_jobs
from tests.dream.test_observing import InPlace
from tests.support.dream_model import item, merging
from tests.support.dream_rig import EVIDENCE, HERON, at
from tests.support.repositories import clone, make_repository

ORIGIN = "https://example.invalid/team/billing.git"
RELEASED = Path(__file__).parents[1] / "db" / "release_1" / "dream.sql"


@pytest.fixture
def billing(rig):
    folder = make_repository(rig.sandbox.home / "src" / "billing", ORIGIN)
    rig.open("billing", cwd=str(folder))
    return folder


@pytest.fixture
def registry(rig):
    return rig.service.requests.databases.projects()


@pytest.fixture
def seen(rig):
    """Gives the titles and paths of the records that a new conversation in a folder finds."""

    def seen(folder):
        rig.open(session := f"{folder} {time.time_ns()}", cwd=str(folder))
        assert rig.call("status", session)["projectId"] == folder.as_posix()
        return {record["title"]: record["scope"].get("projectId") for record in rig.records(session)}

    return seen


@pytest.fixture
def jobs(rig, monkeypatch):
    monkeypatch.setattr(dream_jobs, "Workers", InPlace)
    sessions = rig.service.requests.databases.sessions()
    return lambda: dream_jobs.DreamJobs(rig.dreaming, sessions, rig.service.events, lambda: None)


def write_as_released(rig, folder, title):
    """An older release files a record under its path, and knows of no owners."""
    fields = {"kind": "project-fact", "title": title, "content": f"About {title}.", "evidence": EVIDENCE}
    return rig.dreaming.ledger.create(folder.as_posix(), fields)


def test_records_follow_a_rename_and_are_listed_by_the_new_name(rig, billing, seen):
    record = rig.create(session="billing")
    renamed = billing.rename(billing.with_name("invoices"))
    assert seen(renamed) == {"Heron": renamed.as_posix()}
    assert rig.service.dream_records.projects() == [renamed.as_posix()]
    rig.open("renamed", cwd=str(renamed))
    assert "About Heron." in rig.recall("Restart Heron.", "renamed")
    assert rig.call("records.update", "renamed", **at(record), title="New")["scope"]["projectId"] == renamed.as_posix()
    exported = json.loads(rig.sandbox.run("engramory", "records", "export").stdout)["records"]
    assert [one["scope"]["projectId"] for one in exported] == [renamed.as_posix()]


@pytest.mark.parametrize("visited_first", [True, False])
@pytest.mark.parametrize("was_adopted", [True, False])
def test_an_unrelated_repository_at_the_old_path_gets_nothing(rig, billing, registry, seen, visited_first, was_adopted):
    registry.project_at(str(billing))
    write_as_released(rig, billing, "Heron")
    if was_adopted:
        seen(billing)
    renamed = billing.rename(billing.with_name("invoices"))
    if visited_first:
        registry.project_at(str(renamed))
    make_repository(billing, text="Something else.")
    assert seen(billing) == {}
    rig.open("other", cwd=str(billing))
    rig.create("Egret", "other")
    assert (seen(renamed), seen(billing)) == ({"Heron": renamed.as_posix()}, {"Egret": billing.as_posix()})
    assert rig.service.dream_records.projects() == [billing.as_posix(), renamed.as_posix()]


def test_two_projects_that_swap_their_folders_keep_their_own_records(rig, billing, seen):
    blog = make_repository(billing.with_name("blog"))
    rig.open("blog", cwd=str(blog))
    rig.create("Of billing", "billing"), rig.create("Of blog", "blog")
    aside = billing.rename(billing.with_name("aside"))
    blog.rename(billing), aside.rename(blog)
    assert ([*seen(billing)], [*seen(blog)]) == (["Of blog"], ["Of billing"])


def test_clones_share_records_and_an_older_release_still_finds_each_where_it_left_it(rig, billing, seen):
    second = clone(billing, billing.with_name("second"), ORIGIN)
    write_as_released(rig, billing, "Heron"), write_as_released(rig, second, "Egret")
    assert seen(second) == dict.fromkeys(("Heron", "Egret"), second.as_posix())
    write_as_released(rig, second, "Later")
    assert seen(billing) == dict.fromkeys(("Heron", "Egret", "Later"), billing.as_posix())
    filed = {record["title"]: record["scope"]["projectId"] for record in rig.book.select("1")}
    assert filed == {"Heron": billing.as_posix(), "Egret": second.as_posix(), "Later": second.as_posix()}
    assert len(rig.service.dream_records.projects()) == 1


def test_a_fork_shares_nothing_until_it_is_joined(rig, billing, registry, seen):
    fork = clone(billing, billing.with_name("fork"), "https://example.invalid/other/billing.git")
    rig.open("fork", cwd=str(fork))
    rig.create("Heron", "billing"), rig.create("Egret", "fork")
    assert [*seen(fork)] == ["Egret"]
    registry.join(registry.project_at(str(fork)).id, registry.project_at(str(billing)).id)
    assert {*seen(fork)} == {*seen(billing)} == {"Heron", "Egret"}


def test_what_is_learned_in_one_clone_supersedes_what_was_learned_in_another(rig, billing):
    rig.open("second", cwd=str(clone(billing, billing.with_name("second"), ORIGIN)))
    rig.turn(HERON, items=[item("Heron", HERON)], session="billing")
    records = rig.turn(HERON, items=[item("Heron", HERON)], session="second")
    assert sorted(record["status"] for record in records) == ["active", "superseded"]


def test_changes_in_all_clones_add_up_and_are_merged_together(rig, model, billing, jobs):
    rig.open("second", cwd=str(clone(billing, billing.with_name("second"), ORIGIN)))
    model.script.append(merging(*(rig.create(session=session) for session in ("billing", "billing", "second"))))
    for session in ("billing", "second"):
        rig.dreaming.intake.note(session, active=time.time() - 3600)
    jobs().tick()
    assert (len(model.requests), len(rig.records("billing", statuses=["active"]))) == (1, 1)


def test_records_outlive_the_list_of_projects(rig, billing, seen):
    rig.create(session="billing")
    assert seen(billing)
    (rig.sandbox.app / "projects.db").unlink()
    rig.restart()
    assert [*seen(billing)] == ["Heron"]


def test_the_first_releases_data_is_adopted_at_the_start_and_then_follows_its_project(rig, billing, seen, jobs):
    dump = RELEASED.read_text("utf-8")
    old, new = "/home/ada/src/shop", billing.as_posix()
    for spell in (str, lambda path: path.encode().hex().upper()):
        dump = dump.replace(spell(old), spell(new))
    with contextlib.closing(sqlite3.connect(rig.sandbox.app / "dream.db")) as db:
        db.executescript(f"BEGIN; {dump} DELETE FROM messages; COMMIT;")
    before = rig.dreaming.ledger.find(Query(None))
    jobs().tick(), jobs().tick()
    assert (rig.dreaming.ledger.find(Query(None)), rig.book.value("PRAGMA user_version")) == (before, 1)

    renamed = Path(shutil.move(billing, billing.with_name("invoices")))
    make_repository(billing, text="Something else.")
    rig.open("other", cwd=str(billing)), rig.open("renamed", cwd=str(renamed))
    assert (seen(billing), rig.call("status", "other")["dreams"], rig.book.changes(new)) == (
        {"Everywhere": None},
        [],
        0,
    )
    assert seen(renamed) == {"Everywhere": None} | dict.fromkeys(("Heron", "Egret", "白鹭"), renamed.as_posix())
    assert (rig.book.changes(renamed.as_posix()), len(latest_runs(rig.book))) == (5, 2)
    assert {run.project for run in rig.service.dream_models.status().runs} == {renamed.as_posix()}
    (plan,) = rig.call("status", "renamed")["dreams"]
    applied = rig.call("dream.apply", "renamed", **at(plan))
    assert (applied["status"], applied["projectId"]) == ("applied", renamed.as_posix())


@pytest.fixture
def pause(rig, registry):
    return lambda paused=True: registry.set_paused(registry.project_at(rig.project).id, paused)


def test_a_paused_project_keeps_and_recalls_nothing(rig, model, billing, pause):
    record = rig.create()
    rig.create("Heron everywhere", **{"global": True})
    rig.tell("This one was waiting.")
    pause()
    rig.dreaming.observe("s")
    rig.tell(HERON)
    rig.hook("codex", "UserPromptSubmit", prompt=HERON)
    assert (model.requests, rig.kept(), rig.recall(HERON)) == ([], [], "")
    calls = {"records.list": {}, "records.recall": {}, "records.remove": at(record), "dream.run": {}, "status": {}}
    assert {rig.refusal(method, **params) for method, params in calls.items()} == {"PAUSED"}
    assert [one["title"] for one in rig.call("status", None)["records"]] == ["Heron everywhere"]
    assert "Heron everywhere" in rig.recall(HERON, "billing")
    pause(False)
    assert "About Heron." in rig.recall(HERON)


def test_a_paused_project_is_not_merged(rig, model, pause, jobs):
    rig.create(), rig.create(), rig.create()
    rig.dreaming.intake.note("s", active=time.time() - 3600)
    pause()
    jobs().tick()
    assert model.requests == []


def test_pausing_discards_what_a_model_is_working_on(rig, model, pause):
    model.script.append({"items": [item("Heron", HERON)]})
    rig.tell(HERON)
    finish = rig.held(rig.dreaming.observe, "s")
    pause()
    finish()
    assert (rig.book.select("1"), rig.kept()) == ([], [])


def test_a_bridge_that_names_what_it_has_gets_only_other_records(rig):
    def ask(**params):
        return rig.call("context.get", host="dsh", text="Heron and Egret", **params)

    rig.create("Heron")
    first = ask(recalled=[])
    rig.create("Egret")
    second = ask(recalled=first["recallKeys"])
    assert ("Egret" in second["recall"], "Heron" in second["recall"]) == (True, False)
    assert ask(recalled=first["recallKeys"]) == second
    assert ask(recalled=first["recallKeys"] + second["recallKeys"])["recall"] == ""
    assert "Heron" in ask()["recall"]
