"""What is sent to a model: each vendor's fields, and questions of a size that fits."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engramory_desktop.dream import consolidation
from engramory_desktop.dream.block import tokens_of
from engramory_desktop.dream.model.vendors import PRESETS, model_options
from engramory_desktop.settings.dream import Provider, Route
from tests.support.dream_model import merging

OFF = {"thinking": {"type": "disabled"}}


@pytest.mark.parametrize(
    ("vendor", "model", "effort", "sent"),
    [
        ("deepseek", "deepseek-flash", None, OFF),
        ("deepseek", "deepseek-v4-pro", "none", OFF),
        ("deepseek", "deepseek-flash", "high", {"reasoning_effort": "high"}),
        ("deepseek", "deepseek-chat", None, OFF | {"model": "deepseek-flash"}),
        ("ollama", "deepseek-v4-flash", "none", OFF | {"reasoning_effort": "none"}),
        ("ollama", "deepseek-chat", None, {}),
        ("ollama", "qwen3", "none", {"reasoning_effort": "none"}),
    ],
)
def test_each_vendor_gets_its_own_fields(vendor, model, effort, sent):
    options = model_options(Provider("mine", PRESETS[vendor].base_url), Route("mine", model, effort), 9)
    assert options == {"model": model, "max_tokens": 9} | sent


def test_openai_gets_the_newer_name_of_the_token_limit():
    preset = PRESETS["openai"]
    options = model_options(Provider("mine", preset.base_url), Route("mine", preset.model, preset.effort), 9)
    assert options == {"model": preset.model, "max_completion_tokens": 9, "reasoning_effort": "none"}


def test_records_that_cannot_merge_are_not_sent(rig, model):
    rig.create("Alone", kind="decision")
    rig.create("Unbacked", evidence=[])
    for _ in range(2):
        rig.create("Global", **{"global": True})
    assert (rig.call("dream.run")["status"], model.requests) == ("noop", [])
    rig.create("One")
    rig.create("Two")
    rig.call("dream.run")
    assert [{one["title"] for one in request.data["records"]} for request in model.requests] == [{"One", "Two"}]


def test_sixty_four_records_go_in_batches_that_fit_and_twins_stay_together(rig, model):
    for copy in ("", " Really."):
        for number in range(32):
            rig.create(f"t{number}", content=" ".join(f"word{number}x{at}" for at in range(30)) + copy)

    def merge_twins(request):
        twins = {}
        for record in request.data["records"]:
            twins.setdefault(record["title"], []).append(record)
        return {"proposals": [merging(*pair)["proposals"][0] for pair in twins.values() if len(pair) == 2]}

    model.default = merge_twins
    plan = rig.call("dream.run")
    assert (plan["status"], len(plan["proposals"])) == ("applied", 32)
    for request in model.requests:
        assert sum(tokens_of(one["content"]) for one in request.body["messages"]) + request.body["max_tokens"] < 3_600


def test_long_chinese_messages_are_observed_one_at_a_time(rig, model):
    rig.turn("你好。")
    said = [word * 2_000 for word in "甲乙丙"]
    rig.turn(*said)
    assert [request.texts for request in model.requests[1:]] == [[text] for text in said]


@given(st.lists(st.tuples(st.sampled_from(["decision", "preference"]), st.sampled_from("a字"), st.integers(1, 4_000))))
def test_any_batch_fits_and_holds_each_record_once_beside_a_partner(shapes):
    records = [
        {"id": str(number), "kind": kind, "title": "t", "content": letter * length, "evidence": [{}]}
        | {"scope": {"kind": "global"}}
        for number, (kind, letter, length) in enumerate(shapes)
    ]
    batches = consolidation.batches(records, [""])
    sent = [record["id"] for batch in batches for record in batch]
    assert len(sent) == len(set(sent))
    for batch in batches:
        kinds = [record["kind"] for record in batch]
        assert min(map(kinds.count, kinds)) > 1
        assert tokens_of(consolidation.question(batch)) <= consolidation.BATCH_TOKENS
