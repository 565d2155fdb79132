"""A character's conversations have records of their own."""

import json

import pytest

from engramory_desktop.dream.ledger import Query
from engramory_desktop.dream.projects import project_path
from tests.support.dream_model import merging, noting
from tests.support.dream_rig import GUEST, HERON, OWNER, at
from tests.support.sandbox import make_store

FISH = {"characters.fish.presets": ["fish"]}
SNOW = {'characters."小雪".profiles': ["snow"], 'characters."小雪".audience': "social"}


@pytest.fixture
def rig(rig, model):
    """Has the conversations `s` and `fish` in one project, and `snow` in the home folder."""
    rig.configure(top=FISH | SNOW)
    rig.open("snow", profile="snow", cwd=str(rig.sandbox.home))
    rig.open("fish", preset="fish")
    rig.tell("ok", session="snow", source=OWNER)
    model.default = noting("Heron")
    return rig


def contents(records):
    return sorted(record["content"] for record in records)


def test_each_learns_is_shown_and_recalls_only_its_own(rig, model):
    rig.create(content="Heron is global.", **{"global": True})
    said = {session: f"Heron belongs to {session}." for session in ("s", "snow", "fish")}
    for session, text in said.items():
        rig.turn(text, session=session, source=OWNER)
        assert model.requests[-1].data["known"] == []
    rig.restart()
    rig.open("home", cwd=str(rig.sandbox.home))
    seen = {"s": [said["s"], "Heron is global."], "home": ["Heron is global."]}
    for session, own in (seen | {name: [said[name]] for name in ("snow", "fish")}).items():
        assert contents(rig.records(session)) == contents(rig.call("status", session)["records"]) == own
        assert contents(rig.call("records.recall", session, query="Heron")) == own
        assert contents(map(json.loads, rig.recall("Heron", session).splitlines()[2:-1])) == own


def test_nothing_crosses_by_the_global_flag_by_promoting_or_by_an_id(rig):
    shared, own = rig.create("Shared", **{"global": True}), rig.create("Own", "fish", **{"global": True})
    assert rig.records("fish", **{"global": True}) == [own]
    assert rig.records() == [shared]
    assert rig.refusal("records.promote", "fish", **at(own)) == "SCOPE"
    for session, other in (("fish", shared), ("s", own), ("snow", own)):
        assert rig.refusal("records.revoke", session, **at(other)) == "NOT_FOUND"
    rig.configure(top=FISH)
    assert rig.call("status", None)["records"] == [shared]
    assert rig.call("status", None, host="dsh", preset="fish")["records"] == []


def test_merging_shows_the_model_only_the_characters_records_and_hides_other_plans(rig, model):
    rig.create("Shared", **{"global": True})
    model.script = [{"proposals": []}]
    global_plan = rig.dreaming.preview("")
    model.script = [merging(rig.create("One", "fish"), rig.create("Two", "fish"))]
    plan = rig.call("dream.run", "fish")
    assert {record["title"] for record in model.requests[-1].data["records"]} == {"One", "Two"}
    assert contents(rig.records("fish", statuses=["active"])) == ["Both."]
    assert rig.call("status", "fish")["dreams"] == [plan]
    assert rig.call("status")["dreams"] == [global_plan]
    assert rig.refusal("dream.cancel", "fish", **at(global_plan)) == "NOT_FOUND"


def test_a_guest_of_a_social_character_gets_no_record(rig):
    rig.create(session="snow")
    rig.tell("Heron?", session="snow", source=GUEST)
    assert (rig.recall("Heron", "snow"), rig.refusal("records.list", "snow")) == ("", "CLOSED")


def test_records_follow_the_store_when_the_name_changes(rig):
    record = rig.create(session="fish")
    store = str(rig.sandbox.home / ".engramory" / "characters" / "fish")
    rig.configure(top={"characters.Carp.presets": ["fish"], "characters.Carp.store": store})
    records = rig.service.dream_records
    assert rig.records("fish") == records.find(Query(records.character_named("carp"))) == [record]


def test_what_a_removed_character_was_told_is_not_learned_for_the_project(rig, model):
    rig.tell(HERON, session="fish", source=OWNER)
    rig.configure()
    rig.dreaming.observe("fish")
    assert (model.requests, rig.dreaming.inbox.waiting("fish")) == ([], [])


def test_an_older_release_finds_no_ripe_message_and_no_folder_of_a_character(rig):
    rig.tell(HERON, session="fish", source=OWNER)
    assert "fish" in rig.dreaming.inbox.ripe()
    assert rig.book.rows("SELECT 1 FROM messages WHERE ripe") == []
    store = str(rig.sandbox.home / ".engramory" / "characters" / "fish")
    assert rig.create(session="fish")["scope"]["projectId"] not in (project_path(store), rig.project)


def test_forgetting_for_good_offers_only_the_records_of_the_notes_owner(rig):
    store = make_store(rig.sandbox.home / ".engramory" / "characters" / "fish", ["heron"])
    make_store(rig.sandbox.global_store, ["heron"])
    own, projects = rig.create(session="fish"), rig.create()
    for folder, record in ((store, own), (rig.sandbox.global_store, projects)):
        assert rig.service.records_like(rig.service.place_named(str(folder)), "heron.md") == [record]


def test_the_commands_pick_a_character_and_bring_a_record_back(rig, model):
    def run(*arguments, status=0):
        result = rig.sandbox.run("engramory", *arguments)
        assert result.returncode == status, result.stderr
        return result.stdout + result.stderr

    rig.create("Shared", **{"global": True})
    record = json.loads(run("records", "add", "--title", "雪", "--content", "白", "--character", "小雪", "--json"))
    rig.call("records.revoke", "snow", **at(record))
    assert "active, character 小雪" in run("records", "restore", record["id"][:8])
    assert "Shared" not in run("records", "list", "--character", "小雪")
    for session, title in [("snow", "冰"), ("snow", "霜"), ("s", "Heron"), ("s", "Kiwi")]:
        rig.create(title, session)
    run("dream", "run", "--character", "小雪")
    assert {one["title"] for one in model.requests[-1].data["records"]} == {"冰", "霜"}
    assert "no character named nobody" in run("records", "list", "--character", "nobody", status=1)
