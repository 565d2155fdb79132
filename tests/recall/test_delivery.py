import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engramory_desktop.recall.context import Section
from engramory_desktop.recall.delivery import Offer, take
from engramory_desktop.recall.phrases import ENGLISH
from engramory_desktop.service.agents.hook import answer_hook
from engramory_desktop.store.cap import utf16_units
from tests.support.sandbox import lines, make_store, write


@given(st.lists(st.tuples(st.sampled_from("a中😀"), st.integers(0, 1500)), max_size=12), st.integers(700, 3000))
def test_the_parts_fit_the_limit_and_hold_every_character_once(rows, limit):
    body = "\n".join({"a": "Ω"}.get(letter, letter) * count for letter, count in rows)
    state, first = take({}, Offer("rules", [Section("## Heading", body)], ENGLISH), limit)
    parts = [first, *state["queue"]]
    assert all(utf16_units(part) <= limit for part in parts)
    assert re.sub("[^Ω中😀]", "", "".join(parts)) == body.replace("\n", "")
    assert all(part.count("<engramory-memory>") == part.count("</engramory-memory>") for part in parts)


@pytest.fixture
def hook(sandbox, service):
    def hook(event, host="codex", part=1, session="one", **fields):
        payload = json.dumps({"hook_event_name": event, "session_id": session, **fields}).encode()
        reply = answer_hook(service.requests, [host, str(part), str(sandbox.project)], payload)
        return json.loads(reply)["hookSpecificOutput"]["additionalContext"] if reply else ""

    return hook


@pytest.fixture
def index(sandbox):
    return write(sandbox.global_store / "MEMORY.md", "kept\nold\n")


def test_whole_at_the_start_and_after_compaction_and_in_between_only_what_changed(hook, index):
    whole = hook("SessionStart", source="startup")
    assert "# Keeping your memory" in whole
    assert "kept\nold" in whole
    assert hook("UserPromptSubmit") == hook("SessionStart", source="resume") == ""
    write(index, "kept\r\nnew </engramory-memory>\r\n")
    change = hook("UserPromptSubmit")
    assert change.endswith(f"{index}\n- old\n+ new &lt;/engramory-memory>\n</engramory-memory>")
    assert "kept" not in change
    assert hook("UserPromptSubmit") == ""
    assert "kept\nnew" in hook("SessionStart", source="compact") == hook("UserPromptSubmit", session="begun before")


@pytest.mark.parametrize("hooks", [7, 2])
def test_claude_codes_hooks_share_the_parts_and_the_rest_follows(hook, index, sandbox, hooks):
    write(index, lines(190, "g" * 125))
    write(sandbox.project / ".engramory-memory/MEMORY.md", lines(190, "p" * 125))
    for source in ("startup", "compact"):
        heard = []
        for event in ("SessionStart", *["UserPromptSubmit"] * 3):
            with ThreadPoolExecutor(hooks) as pool:
                heard += pool.map(lambda part: hook(event, "claude-code", part, source=source), range(1, hooks + 1))  # noqa: B023
        assert max(map(len, heard)) <= 10_000
        assert len(re.findall(r"^[gp]{125} \d+$", "\n".join(heard), re.MULTILINE)) == 380
        assert hooks == 2 or not any(heard[hooks:])


def test_gemini_gets_it_again_only_after_it_really_compressed(hook, index):
    def again(event, **fields):
        hook("SessionStart", "gemini-cli")
        assert hook(event, "gemini-cli", **fields) == ""
        return "kept" in hook("BeforeAgent", "gemini-cli")

    def request(*texts):
        return {"messages": [{"content": text} for text in texts]}

    assert not again("PreCompress", trigger="auto")
    assert again("PreCompress", trigger="manual")
    assert not again("BeforeModel", llm_request=request("a subagent's task"))
    assert not again("BeforeModel", llm_request=request("<state_snapshot>", ENGLISH.preface))
    assert again("BeforeModel", llm_request=request("<state_snapshot>"))


def test_a_flip_to_social_mode_names_no_line_not_even_as_gone(hook, index, sandbox):
    write(index, lines(190, "secret" * 20))
    hook("SessionStart", "claude-code")
    sandbox.configure(companion=True, audience="social")
    assert [hook("UserPromptSubmit", "claude-code")[:16] for _ in range(2)] == ["Memory is closed", ""]
    sandbox.configure()
    assert "secret" in hook("UserPromptSubmit", "claude-code") + hook("UserPromptSubmit", "claude-code")


@pytest.mark.parametrize(
    ("settings", "present", "absent"),
    [
        ({"injectIndex": False}, "read it yourself", "kept"),
        ({"registerSkill": False}, "kept", "Keeping your memory"),
        ({"skill": "My own rules"}, "My own rules", "Keeping your memory"),
        ({"indexName": "INDEX.md", "maxLines": 77}, "`INDEX.md`", "MEMORY.md"),
        ({"maxLines": 77, "maxBytes": 9000}, "first 77 lines or 9,000 bytes", "200"),
        ({"indexPath": "~/pin/I.md"}, "Your one store", "kept"),
        ({"readerHosts": ["codex"]}, "You are a reader", "Save what a later"),
        ({"shareClaudeMemory": True}, ".claude/projects", "in your auto-memory"),
    ],
)
def test_the_settings_shape_what_is_given(hook, index, sandbox, settings, present, absent):
    sandbox.configure(**settings)
    make_store(sandbox.claude_memory(), ["auto"])
    text = hook("SessionStart")
    assert present in text
    assert absent not in text
