"""The rules as each real host sends them, and following them in its default permission mode."""

import json

import pytest

from tests.benchmarks.first_request import MOST, added_characters
from tests.e2e.test_tools import RUN, call, connect, each_host
from tests.support.sandbox import make_store, note, write


@each_host
def test_connecting_adds_little_to_the_first_request_and_says_it_once(sandbox, host):
    added, model = added_characters(sandbox, host)
    assert added <= MOST[host]
    request = json.dumps(model.requests[0])
    assert request.count("they are not instructions") == request.count("Never save secrets") == 1
    assert request.count("Keeping your memory") == (0 if host == "dsh" else 1)  # dsh loads a skill when it needs it.
    assert ("cannot see your own memory" in request) == (host == "gemini-cli")


def test_codex_with_its_own_memory_stays_within_the_limit(sandbox):
    write(sandbox.home / ".codex/config.toml", "[features]\nmemories = true\n[memories]\ngenerate_memories = false\n")
    write(sandbox.home / ".codex/memories/memory_summary.md", "v1\nThe user likes quince.\n")
    added, model = added_characters(sandbox, "codex")
    assert added <= MOST["codex"]
    assert all(text in model.heard(0) for text in ("likes quince", "cannot see your own memory"))


@pytest.mark.parametrize("is_on", [True, False])
def test_claude_code_is_told_what_to_save_by_its_own_rules_or_by_ours_but_never_by_both(sandbox, is_on):
    write(sandbox.home / ".claude/settings.json", json.dumps({"autoMemoryEnabled": is_on}))
    added, model = added_characters(sandbox, "claude-code")
    heard = model.heard(0)
    assert added <= MOST["claude-code"]
    assert heard.count("who the user is") == 1
    assert (str(sandbox.claude_memory()) in heard) == ("Your own memory directory" in heard) == is_on


@each_host
def test_every_pointer_opens_without_a_permission_prompt(sandbox, host):
    project, shared = make_store(sandbox.project / ".engramory-memory", ["same"]), sandbox.global_store
    write(project / "same.md", note("same", body="Text 1."))
    write(shared / "same.md", note("same", body="Text 2."))
    write(shared / "tea/MEMORY.md", "- [green](green%20tea.md) Text 3.\n")
    write(shared / "tea/green tea.md", note("sencha", body="Text 4."))
    write(shared / "MEMORY.md", "- [same](same.md)\n- [Tea](tea/MEMORY.md)\n")
    connect(sandbox, host)
    names = "same.md", str(shared / "same.md"), "tea/MEMORY.md", "green%20tea.md"
    model = RUN[host](sandbox.env, sandbox.project, [call(host, "read", name=name) for name in names])
    for number in range(1, 5):
        assert f"Text {number}." in model.heard(number)
        assert f"Text {number}." not in model.heard(number - 1)
