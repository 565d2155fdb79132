"""Forgetting from a chat also revokes Dream's records."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engramory_desktop.dream.sameness import Forgotten
from engramory_desktop.messages import Refusal
from engramory_desktop.service.agents.calls import Caller
from engramory_desktop.upkeep.editing.saving import Fact
from tests.support.dream_model import item, noting
from tests.support.dream_rig import at

PILLS = ("medication", "Takes 50mg of sertraline daily", "The user takes sertraline, 50 mg, after breakfast.")
PILLS_ZH = ("用药", "每天吃舍曲林", "用户每天早上服用舍曲林50mg，医生让饭后吃。")
TEA = ("tea", "Likes green tea", "The user likes green tea in the morning.")
CAT_ZH = ("猫", "养了一只猫", "主人养了一只猫，名字叫团子。")
DEPLOYS = (
    "deploys",
    "Heron is deployed on Fridays",
    "A long script in Python builds images, tags them and ships them.",
)


@pytest.mark.parametrize(
    ("note", "title", "content", "is_same"),
    [
        (PILLS, "Sertraline", "The user takes sertraline every morning.", True),
        (PILLS, "Sertraline", "User takes sertraline for anxiety.", True),
        (PILLS, "Medication", "Is on 50 mg sertraline.", True),
        (PILLS, "Vitamin D", "The user takes vitamin D daily.", False),
        (PILLS, "Breakfast", "The user skips breakfast.", False),
        (PILLS, "Medication", "The user takes ibuprofen daily.", False),
        (PILLS_ZH, "舍曲林", "用户在吃舍曲林。", True),
        (PILLS_ZH, "服药", "用户因为焦虑每天服用舍曲林，已经半年。", True),
        (PILLS_ZH, "跑步", "用户每天早上跑步。", False),
        (PILLS_ZH, "维生素", "用户每天早上服用维生素。", False),
        (PILLS_ZH, "医生", "用户的姐姐是医生。", False),
        (TEA, "Tea", "Prefers green tea.", True),
        (TEA, "Coffee", "The user likes coffee in the morning.", False),
        (TEA, "Green", "The user's car is green.", False),
        (CAT_ZH, "团子", "用户的猫叫团子。", True),
        (CAT_ZH, "狗", "用户养了一只狗。", False),
        (DEPLOYS, "Heron", "They deploy Heron every Friday.", True),
        (DEPLOYS, "Heron", "Heron is the billing service.", False),
        (DEPLOYS, "Heron", "Heron uses Postgres.", False),
        (DEPLOYS, "Python", "The user likes Python.", False),
    ],
)
def test_which_records_say_the_same(note, title, content, is_same):
    assert Forgotten(*note).is_said_by({"title": title, "content": content, "evidence": []}) == is_same


@given(
    st.lists(st.sampled_from(["sertraline", "舍曲林", "Postgres", "香菜", "heron", "团子"]), unique=True, min_size=2),
    st.sampled_from(["The user likes {}.", "Takes {} every morning", "用户每天都吃{}。", "我最喜欢{}"]),
)
def test_a_sentence_matches_itself_and_never_the_same_sentence_about_something_else(things, sentence):
    forgotten = Forgotten("note", sentence.format(things[0]))
    records = [{"title": thing, "content": sentence.format(thing), "evidence": []} for thing in things]
    assert [record["title"] for record in records if forgotten.is_said_by(record)] == things[:1]


def caller(rig, session="s"):
    return Caller("dsh", str(rig.sandbox.project), {}, session)


def save(rig, note, session="s"):
    name, description, body = note
    rig.service.notes.save(caller(rig, session), Fact(name, description, "user", body))


def forget(rig, name, session="s"):
    return rig.service.notes.forget(caller(rig, session), name)


def active(rig, session="s"):
    return sorted(record["title"] for record in rig.records(session, statuses=["active"]))


def test_forgetting_a_note_revokes_its_records_says_so_and_can_be_undone(rig):
    said = "我每天吃舍曲林，我讨厌香菜，妈妈也吃舍曲林"
    items = [
        item("舍曲林", said, content="用户每天吃舍曲林"),
        item("香菜", said, content="用户讨厌香菜"),
        item("舍曲林", said, title="妈妈的药", content="妈妈吃舍曲林", subject="妈妈"),
    ]
    rig.turn(said, items=items)
    save(rig, PILLS_ZH)
    reply = forget(rig, "用药")
    (revoked,) = rig.records(statuses=["revoked"])
    assert reply["revoked"] == [{"id": revoked["id"], "title": "舍曲林"}]
    assert "revoked 1 record" in reply["notice"]
    assert active(rig) == ["妈妈的药", "香菜"]
    assert "用户每天吃舍曲林" not in rig.recall("舍曲林")
    assert rig.call("records.restore", **at(revoked))["status"] == "active"


@pytest.mark.parametrize(("session", "left"), [("s", ["fish", "other"]), ("fish", ["global", "other", "s"])])
def test_only_the_conversations_own_records_are_revoked(rig, session, left):
    rig.configure(top={"characters.fish.presets": ["fish"]})
    rig.open("fish", preset="fish")
    rig.open("other", cwd=str(rig.sandbox.home))
    for owner in ("s", "fish", "other"):
        rig.create(owner, owner, content="Likes green tea.")
    rig.create("global", content="Likes green tea.", **{"global": True})
    save(rig, TEA, session)
    forget(rig, "tea", session)
    assert sorted(record["title"] for record in rig.book.select("status = 'active'")) == left


def test_the_request_to_forget_is_not_learned_again(rig, model):
    model.default = noting("sertraline")
    save(rig, PILLS)
    rig.tell("I take sertraline.")
    rig.call("session.message", host="dsh", text="Please stop remembering anything about my sertraline pills.")
    assert forget(rig, "medication").keys() == {"store", "file"}
    assert rig.turn() == []


@pytest.mark.parametrize("field", ["title", "id", "content"])
def test_a_record_with_no_note_is_forgotten_by_its_name(rig, field):
    record, _ = rig.create("Heron"), rig.create("Kiwi")
    assert forget(rig, record[field].upper())["revoked"] == [{"id": record["id"], "title": "Heron"}]
    assert active(rig) == ["Kiwi"]


def test_a_wrong_or_ambiguous_name_changes_nothing_and_says_what_to_give(rig):
    first = rig.create("Heron", content="Heron is the billing service.")
    rig.create("Heron", content="Heron is deployed on Fridays.")
    with pytest.raises(Refusal, match="give its title: “Heron”"):
        forget(rig, "billing-service")
    with pytest.raises(Refusal, match=first["id"]):
        forget(rig, "Heron")
    assert active(rig) == ["Heron", "Heron"]


@pytest.mark.parametrize(
    ("note", "reworded", "unrelated"),
    [
        (PILLS_ZH, "最近医生给我开了舍曲林，每天吃一片", "用户每天早上吃两个鸡蛋"),
        (PILLS, "A clinic in town started them on sertraline last spring.", "Runs 50 km every week."),
    ],
)
def test_a_record_that_may_say_the_same_in_other_words_is_named(rig, note, reworded, unrelated):
    rig.create("Reworded", content=reworded)
    rig.create("Unrelated", content=unrelated)
    save(rig, note)
    notice = forget(rig, note[0])["notice"]
    assert "“Reworded”" in notice
    assert "Unrelated" not in notice
