"""Dream learns only from the owner, and replaces the owner's edits only with their consent."""

import json

import pytest

from tests.support.dream_model import merging, noting
from tests.support.dream_rig import HERON, OWNER, at

BRIDGE, BARE = {"kind": "plugin:dsh-onebot"}, {"kind": "user"}
TYPED = BARE | {"rpcId": "1", "clientTimeZone": "Asia/Shanghai"}


@pytest.fixture(autouse=True)
def learning(model):
    model.default = noting("Heron")


def by_status(rig):
    found = {}
    for record in rig.records():
        found.setdefault(record["status"], []).append(record["content"])
    return found


def newest(rig, status):
    return rig.records(statuses=[status])[0]


@pytest.mark.parametrize(
    ("source", "profile", "is_observed"),
    [
        (BRIDGE, "work", False),
        (BRIDGE | OWNER, "qq", True),
        (BRIDGE | {"speaker": "owner"}, "work", False),
        (BARE, "work", True),
        (BARE, "qq", False),
        (None, "qq", False),
        (TYPED, "qq", True),
    ],
)
def test_a_bridges_message_is_observed_only_with_the_owners_stamp(rig, model, source, profile, is_observed):
    rig.configure(top={"chatProfiles": ["qq"]})
    rig.open("chat", profile=profile)
    rig.tell(HERON, session="chat", source=source)
    assert bool(rig.kept()) == is_observed
    rig.dreaming.observe("chat")
    assert bool(model.requests) == is_observed


def test_the_owner_is_still_heard_beside_a_friend(rig, model):
    rig.tell(HERON, source=BRIDGE | OWNER)
    rig.turn("Heron 是我讨厌的香菜", source=BRIDGE)
    assert [said["text"] for said in model.requests[0].data["messages"]] == [HERON]


@pytest.mark.parametrize("told", ["profile", "group"])
def test_a_waiting_message_is_dropped_once_the_chat_is_known_to_have_others(rig, model, told):
    rig.open("chat", profile="qq")
    rig.tell(HERON, session="chat", source=BARE)
    if told == "profile":
        rig.configure(top={"chatProfiles": ["qq"]})
    else:
        rig.service.requests.databases.sessions().set_group("chat", True)
    rig.dreaming.observe("chat")
    assert (model.requests, rig.kept()) == ([], [])


@pytest.mark.parametrize(("source", "is_observed"), [(BRIDGE, False), (BRIDGE | OWNER, True), (BARE, True)])
def test_a_message_that_an_older_release_stored_is_judged_by_its_conversation(rig, model, source, is_observed):
    rig.tell("", source=source)
    with rig.book.writing() as db:
        db.execute("INSERT INTO messages VALUES (?, 1, ?, 1, 1)", (b"s", HERON))
    rig.dreaming.observe("s")
    assert (bool(model.requests), rig.kept()) == (is_observed, [])


def test_an_edited_record_gives_way_only_when_the_latest_candidate_is_accepted(rig):
    rig.call("records.update", **at(rig.learn()), content="Heron, edited.")
    rig.turn("Heron is second.")
    rig.turn("Heron is third.")
    assert by_status(rig) == {
        "active": ["Heron, edited."],
        "candidate": ["Heron is third."],
        "superseded": ["Heron is second."],
    }
    assert "edited" in rig.recall("Heron")
    rig.call("records.accept", **at(newest(rig, "candidate")))
    assert by_status(rig)["active"] == ["Heron is third."]
    rig.turn("Heron is fourth.")
    assert by_status(rig)["active"] == ["Heron is fourth."]


def test_an_edit_by_an_older_release_counts(rig):
    edited = rig.learn() | {"revision": 2, "content": "Edited."}
    with rig.book.writing() as db:
        db.execute("UPDATE texts SET json = ?", (json.dumps(edited),))
    rig.turn("Heron is new.")
    assert by_status(rig) == {"active": ["Edited."], "candidate": ["Heron is new."]}


@pytest.mark.parametrize(("answer", "active"), [("accept", ["Both."]), ("reject", ["About Two.", "Edited."])])
def test_merging_an_edited_record_asks_once(rig, model, answer, active):
    sources = rig.call("records.update", **at(rig.create()), content="Edited."), rig.create("Two")
    model.default = merging(*sources)
    rig.call("dream.run")
    rig.call("dream.run")
    assert by_status(rig) == {"candidate": ["Both."], "active": ["About Two.", "Edited."]}
    rig.call(f"records.{answer}", **at(newest(rig, "candidate")))
    assert rig.call("dream.run")["status"] == "noop"
    assert by_status(rig)["active"] == active


def test_a_restored_record_takes_the_place_of_the_one_that_replaced_it(rig):
    rig.learn()
    rig.turn("Heron is wrong.")
    restored = rig.call("records.restore", **at(newest(rig, "superseded")))
    assert by_status(rig) == {"active": [HERON], "superseded": ["Heron is wrong."]}
    assert "billing" in rig.recall("Heron")
    assert rig.refusal("records.restore", **at(restored)) == "INVALID"


def test_restoring_a_source_keeps_the_merged_record(rig, model):
    model.script = [merging(rig.create(), rig.create("Two"))]
    rig.call("dream.run")
    source = rig.call("records.restore", **at(newest(rig, "superseded")))
    assert {*by_status(rig)["active"]} == {"Both.", source["content"]}


@pytest.mark.parametrize("kind", ["activity", "decision"])
def test_a_revoked_record_comes_back_even_if_it_has_expired(rig, kind):
    revoked = rig.call("records.revoke", **at(rig.create(kind=kind, expiresAt=1)))
    rig.call("records.restore", **at(revoked))
    assert "About Heron" in rig.recall("Heron")


def test_internal_tags_survive_an_edit_and_the_users_own_can_go(rig):
    assert rig.call("records.update", **at(rig.learn()), tags=["mine"])["tags"] == ["context-schema:1", "mine"]
    assert rig.call("records.update", **at(rig.create(tags=["dream"])), tags=[])["tags"] == []
