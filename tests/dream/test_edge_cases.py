import pytest

from engramory_desktop.dream.records import now_ms
from engramory_desktop.service.daemon.dream_jobs import DreamJobs
from tests.support.dream_model import item, merging, noting
from tests.support.dream_rig import HERON, at
from tests.support.sandbox import wait_for

FACT = {"kind": "project-fact", "title": "T", "content": "C"}


def activity(key, quote, status, **more):
    return item(key, quote, kind="activity", activityStatus=status, **more)


def test_01_a_manual_record_needs_a_project_or_global(rig):
    rig.open("nowhere", cwd=None)
    assert rig.refusal("records.create", "nowhere", **FACT) == "SCOPE"
    assert rig.create(session="nowhere", **{"global": True})["scope"] == {"kind": "global"}


@pytest.mark.parametrize("cwd", [None, "", "  "])
def test_02_without_a_directory_there_is_no_call_and_no_cursor(rig, model, cwd):
    rig.open("nowhere", cwd=cwd)
    rig.turn(HERON, session="nowhere")
    assert (model.requests, rig.cursor("nowhere"), rig.kept()) == ([], None, [])


@pytest.mark.parametrize("field", ["id", "projectId"])
def test_03_create_takes_no_id_or_project(rig, field):
    assert rig.refusal("records.create", **FACT, **{field: "x"}) == "INVALID"
    assert rig.records() == []


def test_04_update_takes_no_status(rig):
    record = rig.create()
    assert rig.refusal("records.update", **at(record), status="revoked") == "INVALID"
    assert rig.records() == [record]


def test_05_the_second_edit_at_one_revision_conflicts(rig):
    record = rig.create()
    first = rig.call("records.update", **at(record), title="First")
    assert rig.refusal("records.update", **at(record), title="Second") == "CONFLICT"
    assert (rig.records(), first["revision"]) == ([first], 2)


def test_06_two_spellings_are_one_project(rig):
    rig.open("a", cwd="C:\\work\\")
    rig.open("b", cwd="C:/work")
    record = rig.create(session="a")
    assert (record["scope"]["projectId"], rig.records("b"), rig.records()) == ("C:/work", [record], [])


def test_07_the_first_observation_reads_the_latest_message_only(rig, model):
    rig.turn(*(f"Message {number}" for number in range(1, 11)))
    assert ([request.texts for request in model.requests], rig.cursor(), rig.kept()) == ([["Message 10"]], 10, [])


def test_08_of_six_unread_the_newest_four_are_read(rig, model):
    rig.turn("First")
    rig.turn(*"abcdef")
    assert (model.requests[1].texts, rig.cursor(), rig.kept()) == ([*"cdef"], 7, [])


def test_09_one_invented_quote_drops_the_item(rig):
    items = [item("Heron", HERON, "Heron is written in Go."), item("billing", HERON)]
    assert [record["title"] for record in rig.turn(HERON, items=items)] == ["billing"]


def test_10_a_quote_beyond_character_2000_drops_the_item(rig, model):
    text = HERON.rjust(2000, "x") + " Crane is our queue."
    items = [item("Crane", "Crane is our queue."), item("Heron", HERON)]
    assert [record["title"] for record in rig.turn(text, items=items)] == ["Heron"]
    assert model.requests[0].texts == [text[:2000]]


def test_11_a_day_rewritten_as_a_date_drops_the_item(rig):
    said = "The launch and the demo are on Friday."
    items = [
        activity(key, said, "planned", eventTime=day) for key, day in (("launch", "2027-01-01"), ("demo", "Friday"))
    ]
    assert [record["context"]["eventTime"] for record in rig.turn(said, items=items)] == ["Friday"]


@pytest.mark.parametrize("quote", ["It is done?", "It is done"])
def test_12_a_question_is_no_completion(rig, quote):
    assert rig.turn("It is done?", items=[activity("It", quote, "completed")]) == []
    assert len(rig.turn("It is done.", items=[activity("It", "It is done", "completed", seq=2)])) == 1


def test_13_a_malformed_reply_stores_nothing_and_advances(rig, model):
    model.script.append('{"items": [{"kind": ')
    assert (rig.turn(HERON), rig.cursor(), rig.outcome()) == ([], 1, "malformed")


def test_14_two_simultaneous_turn_hooks_make_one_call(rig, model, monkeypatch):
    observe, finished = rig.dreaming.observe, []
    monkeypatch.setattr(rig.dreaming, "observe", lambda session: finished.append(observe(session)))
    DreamJobs(rig.dreaming, rig.service.requests.databases.sessions(), rig.service.events, lambda: None)
    model.hold()
    rig.tell(HERON)
    model.wait_for_request()
    rig.tell()
    model.release()
    wait_for(lambda: len(finished) == 2)
    assert (len(model.requests), rig.cursor()) == (1, 1)


def test_15_the_same_key_with_another_subject_leaves_both_active(rig):
    rig.turn("Ann likes tea.", items=[item("tea", "Ann likes tea.", subject="Ann")])
    found = rig.turn("Bob likes tea.", items=[item("tea", "Bob likes tea.", seq=2, subject="Bob")])
    assert [record["status"] for record in found] == ["active", "active"]


def test_16_a_task_later_paused_supersedes_the_earlier_activity(rig):
    rig.turn("I work on the Export.", items=[activity("Export", "I work on the Export.", "in-progress")])
    rig.turn("The export is paused.", items=[activity("export", "The export is paused.", "paused", seq=2)])
    (old,), (new,) = (rig.records(statuses=[status]) for status in ("superseded", "active"))
    assert (new["context"]["activityStatus"], new["supersedes"]) == ("paused", [old["id"]])


def test_17_an_edit_during_observation_survives(rig, model):
    record = rig.learn()
    model.script.append({"items": [item("Heron", "Heron is the queue.", seq=2)]})
    finish = rig.held(rig.turn, "Heron is the queue.")
    edited = rig.call("records.update", **at(record), content="By hand.")
    assert (finish(), rig.cursor(), rig.outcome()) == ([edited], 2, "changed")


def test_18_a_removed_record_is_not_replayed_after_a_restart(rig, model):
    record = rig.learn()
    rig.call("records.remove", **at(record))
    rig.restart()
    assert (rig.turn(HERON, seq=1), len(model.requests)) == ([], 1)
    assert rig.refusal("records.revoke", **at(record)) == "TOMBSTONE"


def test_19_a_session_beyond_the_cap_is_unobserved(rig, model):
    rig.configure(maxSessions=512)
    with rig.book.writing() as db:
        db.executemany("INSERT INTO cursors VALUES (?, 1, 0)", [(b"%d" % number,) for number in range(511)])
    rig.turn("Number 512")
    rig.open("late")
    rig.turn("Number 513", session="late")
    rig.turn("Still here")
    assert [request.texts for request in model.requests] == [["Number 512"], ["Still here"]]
    assert (rig.cursor("late"), rig.kept(), rig.dreaming.inbox.is_full(512)) == (None, [], True)


def test_20_continue_at_expiry_omits_the_activity_and_leaves_it_be(rig, model, set_time):
    (record,) = rig.turn("I work on the export.", items=[activity("export", "I work on the export.", "in-progress")])
    set_time(record["expiresAt"] - 1)
    assert "export" in rig.recall("continue")
    set_time(record["expiresAt"])
    assert (rig.turn("continue"), rig.recall(), len(model.requests)) == ([record], "", 1)


def test_21_merging_active_and_candidate_gives_a_candidate(rig):
    sources = [rig.create(), rig.store(status="candidate")]
    rig.call("dream.apply", **at(rig.preview(merging(*sources))))
    merged, *others = rig.records()
    assert (merged["status"], merged["source"], others) == ("candidate", "dream", sources[::-1])


def test_22_accepting_after_a_basis_edit_is_stale(rig):
    sources = [rig.create(), rig.store(status="candidate")]
    rig.call("dream.apply", **at(rig.preview(merging(*sources))))
    merged = rig.records()[0]
    rig.call("records.update", **at(sources[0]), title="Edited")
    assert rig.refusal("records.accept", **at(merged)) == "STALE"


def test_23_a_snapshot_record_that_expires_makes_the_plan_stale(rig, set_time):
    bystander = rig.create(expiresAt=now_ms() + 10**7)
    plan, before = rig.preview(merging(rig.create(), rig.create())), rig.records()
    set_time(bystander["expiresAt"])
    assert rig.refusal("dream.apply", **at(plan)) == "STALE"
    assert (rig.records(), rig.call("status")["dreams"][0]["status"]) == (before, "stale")


def test_24_a_proposal_with_an_evidence_free_record_is_dropped(rig):
    backed, other = rig.create(), rig.create()
    assert rig.preview(merging(backed, rig.create(evidence=[])))["proposals"] == []
    assert len(rig.preview(merging(backed, other))["proposals"]) == 1


def test_25_a_project_plan_merges_no_global_records(rig):
    plan = rig.preview(merging(*(rig.create(**{"global": True}) for _ in range(2))))
    assert (len(plan["snapshot"]), plan["proposals"]) == (2, [])


def test_26_a_reply_after_cancellation_is_ignored(rig, model):
    model.script.append(merging(rig.create(), rig.create()))
    before, finish = rig.records(), rig.held(rig.call, "dream.run")
    cancelled = rig.call("dream.cancel", **at(rig.call("status")["dreams"][0]))
    assert (finish(), cancelled["status"], rig.records()) == (cancelled, "cancelled", before)


def test_27_a_failed_save_during_apply_changes_nothing(rig):
    plan, before = rig.preview(merging(rig.create(), rig.create())), rig.records()
    rig.book.rows("CREATE TRIGGER full BEFORE UPDATE ON plans BEGIN SELECT raise(ABORT, 'the disk is full'); END")
    assert rig.refusal("dream.apply", **at(plan)) == "SAVE_FAILED"
    status = rig.call("status")
    assert (status["records"], status["dreams"], status["storageFailed"]) == (before, [plan], True)
    rig.book.rows("DROP TRIGGER full")
    assert (rig.call("dream.apply", **at(plan))["status"], rig.call("status")["storageFailed"]) == ("applied", False)


def test_28_smaller_matches_follow_one_that_exceeds_the_budget(rig):
    rig.create("Large", content="heron billing " * 280)
    small = rig.create("Small", content="A heron, among many other words.")
    assert rig.call("records.recall", query="heron billing") == [small]
    assert "among many other words" in rig.recall("heron billing")


@pytest.mark.parametrize("order", [("s", "later"), ("later", "s")])
def test_of_two_messages_that_waited_the_later_one_counts(rig, model, set_time, order):
    model.default, start = noting("Heron"), now_ms()
    rig.open("later")
    for minute, (session, text) in enumerate({"s": "Heron is in Go.", "later": "Heron is in Rust."}.items()):
        set_time(start + minute * 60_000)
        rig.tell(text, session=session)
    for session in order:
        rig.dreaming.observe(session)
    statuses = {record["content"]: record["status"] for record in rig.records(statuses=["active", "superseded"])}
    assert statuses == {"Heron is in Go.": "superseded", "Heron is in Rust.": "active"}
