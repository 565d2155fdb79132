import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engramory_desktop.dream.inbox import Said
from engramory_desktop.dream.model.replies import listed_in
from engramory_desktop.dream.observation import survivors
from engramory_desktop.dream.projects import project_path
from engramory_desktop.dream.records import ACTIVITY_MS, now_ms
from engramory_desktop.service.daemon import dream_jobs
from tests.support.dream_model import item, merging
from tests.support.dream_rig import GUEST, HERON, OWNER, at
from tests.support.sandbox import wait_for, write

SOCIAL = {"companion": True, "audience": "social"}


class InPlace:
    def submit(self, _, job):
        job()


@pytest.fixture
def start(rig, monkeypatch):
    """Gives a clock whose jobs are over when `tick` returns."""
    monkeypatch.setattr(dream_jobs, "Workers", InPlace)
    return lambda: dream_jobs.DreamJobs(
        rig.dreaming, rig.service.requests.databases.sessions(), rig.service.events, lambda: None
    )


def test_an_observed_record(rig):
    (record,) = rig.turn(HERON, items=[item("Heron", HERON, kind="activity", aliases=["billing"])])
    assert (record["source"], record["status"], record["tags"]) == ("memory", "active", ["context-schema:1"])
    assert record["evidence"] == [{"sessionId": "s", "seq": 1, "kind": "user", "excerpt": HERON}]
    assert record["context"].items() >= {"subject": "user", "domain": "general", "activityStatus": "unknown"}.items()
    assert (record["scope"]["projectId"], record["expiresAt"]) == (rig.project, record["createdAt"] + ACTIVITY_MS)


@pytest.mark.parametrize(
    "change",
    [
        *({name: "Crane"} for name in ("key", "subject", "domain", "eventTime")),
        *({"aliases": ["Crane"]}, {"kind": "lesson"}, {"title": "x" * 161}, {"content": "x" * 2001}, {"key": None}),
        *({"evidence": item("", *quotes)["evidence"]} for quotes in ([HERON] * 5, [HERON, "H"], [(2, HERON)])),
        {"evidence": []},
    ],
)
def test_an_item_that_fails_a_check_is_dropped(change):
    assert survivors([item("Heron", HERON) | change], [Said(1, HERON)], "s") == []


@pytest.mark.parametrize(
    ("said", "is_kept"),
    [
        *(
            (said, True)
            for said in ("X is done.", "X has finished", "X已经完成", "X做完了", "Not Y. X is done. And Z?")
        ),
        *(
            (said, False)
            for said in ("X is not done", "If X is done, go", "X will be done", "X做完了吗", "X还没做完了")
        ),
        *((said, False) for said in ("X is nice", "X is done...?", "X is done!?", "If v1.2 of X is done, go")),
    ],
)
def test_completed_needs_affirmative_wording(said, is_kept):
    quote = "X is done" if "X is done" in said else said
    found = survivors([item("X", quote, kind="activity", activityStatus="completed")], [Said(1, said)], "s")
    assert bool(found) == is_kept


def test_only_eight_items_count_and_the_latest_message_wins():
    said = [Said(1, "tea a b c d e f g h"), Said(2, "Tea again")]
    items = [item("Tea", "Tea again", seq=2), *(item(key, said[0].text) for key in said[0].text.split())]
    assert sorted(found["title"] for found in survivors(items, said, "s")) == ["Tea", *"abcdef"]


def test_a_secret_is_not_stored(rig):
    said = "Heron takes sk-" + "aB3dE5fG7hJ9kL1mN2pQ4rS6"
    assert (rig.turn(said, items=[item("Heron", said)]), rig.files_with(said)) == ([], [])


def test_four_known_records_go_along_cut_short(rig, model):
    said = "aa bb cc dd ee"
    rig.turn(said, items=[item(key, said, content="x" * 300) for key in said.split()])
    rig.create("Manual")
    rig.turn("More.")
    known = [(one["key"], len(one["content"])) for one in model.requests[1].data["known"]]
    assert known == [(key, 240) for key in ("ee", "dd", "cc", "bb")]


def test_acknowledgements_advance_the_cursor_without_a_call(rig, model):
    rig.turn("OK.")
    rig.turn("Thanks!", "继续", "好的。", " ")
    assert (rig.cursor(), model.requests) == (4, [])


def test_a_promotion_during_observation_discards_the_result(rig, model):
    record = rig.learn()
    model.script.append({"items": [item("Heron", HERON, seq=2)]})
    finish = rig.held(rig.turn, HERON)
    promoted = rig.call("records.promote", **at(record))
    assert finish() == [promoted]


def test_raw_messages_leave_the_files_once_observed(rig):
    rig.tell("A private aside.", "Another private aside. " * 80)
    assert rig.files_with("private aside")
    rig.dreaming.observe("s")
    assert rig.files_with("private aside") == []


@pytest.mark.parametrize("has_app", [True, False])
@pytest.mark.parametrize("change", [{"dreamIdleEnabled": False}, {"defaultModel": None}])
def test_no_message_is_kept_while_dream_is_off_or_has_no_model(rig, model, start, change, has_app):
    rig.call("session.message", host="dsh", text="A private aside.")
    rig.configure(**change)
    start().tick() if has_app else rig.tell("A second private aside.", session="other")
    assert (rig.files_with("private aside"), model.requests) == ([], [])


def test_cursors_and_waiting_messages_outlast_a_restart(rig, model, start):
    rig.turn("One")
    rig.tell("Two")
    rig.restart()
    rig.tell("Three")
    rig.restart()
    start().tick()
    assert ([request.texts for request in model.requests], rig.cursor()) == ([["One"], ["Two", "Three"]], 3)


@pytest.mark.parametrize("flag", ["injectEnabled", "dreamIdleEnabled"])
def test_switching_either_flag_off_cancels_model_work(rig, model, flag):
    model.script.append(merging(rig.create(), rig.create()))
    before, works = rig.records(), [rig.held(rig.call, "dream.run"), rig.held(rig.turn, HERON)]
    rig.call("settings.update", expectedRevision=rig.call("status")["settings"]["revision"], settings={flag: False})
    plan, after = (finish(release=False) for finish in works)
    assert (plan["status"], after, rig.cursor()) == ("cancelled", before, None)
    assert rig.call("records.update", **at(before[0]), title="Edited")["revision"] == 2


@pytest.mark.parametrize(
    ("source", "is_human"),
    [(None, True), (OWNER, True), (GUEST, False), ({"kind": "schedule"}, False)]
    + [({"speaker": {"role": role, "chat": "group"}}, role == "owner") for role in ("owner", "guest", "none")],
)
def test_who_is_human_under_private_access(rig, model, source, is_human):
    rig.create()
    rig.turn(HERON, source=source)
    assert (bool(model.requests), bool(rig.recall())) == (is_human, is_human)


def test_a_subagent_is_not_observed(rig, model):
    rig.open("child", parent="s")
    rig.turn(HERON, "And more.", session="child", source=OWNER)
    assert (model.requests, rig.kept()) == ([], [])


def test_hooks_keep_only_what_a_human_wrote(rig):
    rig.hook("claude-code", "UserPromptSubmit", prompt="<task-notification>\nDone")
    rig.hook("claude-code", "UserPromptSubmit", prompt="A task.", agent_id="a")
    rig.hook("claude-code", "UserPromptSubmit", "ENGRAMORY_SPEAKER=guest", prompt="A guest.")
    for part in (1, 2):
        rig.hook(
            "gemini-cli", "BeforeAgent", session="g", part=part, prompt=f"<hook_context>X</hook_context>\n\n{HERON}"
        )
    rig.hook("gemini-cli", "AfterAgent", session="g", stop_hook_active=False)
    rig.hook("gemini-cli", "BeforeAgent", session="g", prompt="A stop hook's reason.")
    rig.hook("gemini-cli", "AfterAgent", session="g", stop_hook_active=True)
    assert rig.kept() == [HERON]


@pytest.mark.parametrize(("host", "event"), [("claude-code", "UserPromptSubmit"), ("gemini-cli", "BeforeAgent")])
def test_a_hook_gives_a_record_again_only_once_it_is_changed_or_lost(rig, host, event):
    def is_given():
        return "About Heron." in rig.hook(host, event, prompt="Heron?")

    record = rig.create()
    assert [is_given(), is_given()] == [True, False]
    rig.call("records.update", **at(record), tags=["bird"])
    assert [is_given(), is_given()] == [True, False]
    rig.hook(host, "SessionStart", source="compact")
    assert is_given()


def test_in_social_mode_a_guests_arrival_discards_the_owners_message(rig, model):
    rig.configure(top=SOCIAL)
    model.script.append({"items": [item("Heron", HERON)]})
    rig.tell(HERON, source=OWNER)
    finish = rig.held(rig.dreaming.observe, "s")
    rig.tell("Hi.", source=GUEST)
    finish()
    rig.tell("Mine again.", source=OWNER)
    assert (rig.book.select("1"), rig.kept(), rig.cursor()) == ([], [], None)


def idle(rig, session="s", minutes=16):
    rig.dreaming.intake.note(session, active=time.time() - minutes * 60)


def test_an_idle_run_needs_each_of_its_gates(rig, model, start, set_time):
    def runs(clock):
        before = len(model.requests)
        clock.tick()
        return len(model.requests) - before

    clock = start()
    rig.create(), rig.create(), rig.create(kind="lesson"), idle(rig)
    assert runs(clock) == 0
    rig.create(), idle(rig, minutes=14)
    rig.open("child", parent="s")
    idle(rig, "child")
    assert runs(clock) == 0
    rig.configure(dreamIdleEnabled=False), idle(rig)
    assert runs(clock) == 0
    rig.configure()
    assert [runs(clock), runs(clock)] == [1, 0]
    set_time(now_ms() + dream_jobs.REST_MS)
    rig.call("records.remove", **at(rig.create()))
    assert runs(clock) == 0
    rig.create()
    assert runs(clock) == 1
    rig.create(), rig.create(), rig.create()
    assert runs(clock) == 0
    rig.open("other", cwd=str(rig.sandbox.home))
    for _ in range(3):
        rig.create(session="other")
    idle(rig, "other")
    assert runs(clock) == 1


def test_no_idle_run_starts_beside_a_manual_one(rig, model, start):
    rig.create(), rig.create(), rig.create(), idle(rig)
    finish = rig.held(rig.call, "dream.preview")
    ticking = rig.background.submit(start().tick)
    wait_for(lambda: ticking.done() or len(model.requests) > 1)
    finish()
    assert len(model.requests) == 1


def test_subfolders_and_worktrees_share_a_project_and_a_repository_at_home_does_not_count(sandbox):
    write(sandbox.home / ".git/HEAD", "")
    write(sandbox.project / ".git/worktrees/w/commondir", "../..")
    worktree = write(sandbox.home / "w/.git", f"gitdir: {sandbox.project}/.git/worktrees/w").parent
    assert {project_path(f"{folder}/a/") for folder in (sandbox.project, worktree)} == {str(sandbox.project)}
    spellings = f" {sandbox.home}/Notes// ", "/", "C:\\", " "
    assert [*map(project_path, spellings)] == [f"{sandbox.home}/Notes", "/", "C:/", ""]


SAID = {1: "Ann says Heron is done.", 2: "Crane is for Friday"}
WORDS = st.sampled_from([*SAID.values(), "Heron", "Ann", "Crane", "Friday", "heron", "Stork", "user", "", "\ud800"])
ODD = st.recursive(st.none() | st.booleans() | st.integers(0, 3) | WORDS, lambda inner: st.lists(inner, max_size=2))
QUOTES = st.lists(st.fixed_dictionaries({"seq": st.integers(1, 2), "quote": WORDS}), max_size=2)
FIELDS = st.sampled_from(["kind", "title", "key", "subject", "domain", "eventTime", "aliases", "activityStatus"])
ITEMS = st.builds(
    lambda kind, odd, more: item("Heron", SAID[1], kind=kind) | odd | more,
    st.sampled_from(["vocabulary", "activity"]),
    st.dictionaries(FIELDS, WORDS | ODD, max_size=2),
    st.fixed_dictionaries({}, optional={"evidence": QUOTES | ODD}),
)


@settings(max_examples=150)
@given(st.lists(ITEMS | ODD, max_size=4))
def test_no_reply_stores_an_unquoted_claim(rig, items):
    for found in survivors(items, [*map(Said._make, SAID.items())], "s"):
        record = rig.dreaming.ledger.create(rig.project, found)
        quotes, context = [one["excerpt"] for one in record["evidence"]], record["context"]
        assert quotes and all(one["excerpt"] in SAID[one["seq"]] for one in record["evidence"])
        optional = {context["subject"], context["domain"], context.get("eventTime")} - {"user", "general", None}
        assert all(
            any(label in quote for quote in quotes) for label in (context["key"], *context["aliases"], *optional)
        )


@given(st.lists(st.sampled_from([*'{}[]",: \\1', '"items"', '{"items":', "<think>", "</think>", "```"])).map("".join))
def test_any_reply_gives_a_list_or_nothing(reply):
    assert isinstance(listed_in(reply, "items"), list | None)
