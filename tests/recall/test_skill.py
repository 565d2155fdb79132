import json

import pytest

from engramory_desktop.messages import Refusal
from engramory_desktop.service.agents.calls import Caller
from engramory_desktop.service.agents.context import offer
from tests.support.sandbox import make_store, note, write


@pytest.fixture
def rules(sandbox, service):
    def rules(host, project=sandbox.project):
        return offer(service.requests.resolver.resolve(Caller(host, str(project), {}))).rules

    return rules


def test_claude_code_keeps_its_folder_only_where_the_projects_facts_belong_there(sandbox, rules):
    stays, shares = "go on keeping this project's facts there", "not where agents share facts"
    assert stays in rules("claude-code")
    (confusable := sandbox.home / "甲乙").mkdir()
    assert shares in rules("claude-code", confusable)
    make_store(sandbox.project / ".engramory-memory")
    assert shares in rules("claude-code")
    assert not (sandbox.home / ".engramory").exists()


def test_a_folder_that_all_projects_use_is_not_called_this_projects(sandbox, rules):
    write(sandbox.home / ".claude/settings.json", json.dumps({"autoMemoryDirectory": "~/all"}))
    assert "Other projects do not see it" not in rules("claude-code")


def test_codex_hears_of_its_own_memory_only_when_it_has_one(sandbox, rules):
    assert "your own memory" not in rules("codex")
    (sandbox.home / ".codex/memories").mkdir(parents=True)
    assert "cannot see your own memory" in rules("codex")


@pytest.mark.parametrize("host", ["claude-code", "codex", "gemini-cli", "dsh"])
def test_a_reader_is_never_told_to_save_and_a_pin_has_no_scope(sandbox, rules, host):
    sandbox.configure(readerHosts=[host])
    assert "memory_save" not in rules(host)
    sandbox.configure(indexPath="~/pin/I.md")
    assert "scope" not in rules(host)


def test_an_unknown_bridge_gets_the_whole_file_format(rules):
    assert "name: small-commits" in rules("some-bridge")
    assert "name: small-commits" not in rules("codex")


@pytest.fixture
def read(sandbox, service):
    store = make_store(sandbox.global_store, ["top", "C#"])
    for file in ("tea/deep/green tea.md", "feedback_short_replies.md", "archive/2025/old.md", ".git/hidden.md"):
        write(store / file, note("other words"))
    write(store / "tea/MEMORY.md", "- [green](deep/green%20tea.md)\n- [top](../top.md)\n")
    write(store.parent / "outside.md", note("outside"))
    return lambda name: service.notes.read(Caller("codex", str(sandbox.project), {}), name)


@pytest.mark.parametrize(
    ("pointer", "file"),
    [
        ("top.md#why", "top.md"),
        ("../top.md", "top.md"),
        ("[Top](top.md)", "top.md"),
        ("[[top|the top]]", "top.md"),
        ("~/.dsh/.engramory-memory/top.md", "top.md"),
        ("C#", "C#.md"),
        ("C%23.md", "C#.md"),
        ("[[short-replies]]", "feedback_short_replies.md"),
        ("tea\\MEMORY.md", "tea/MEMORY.md"),
        ("deep/green%20tea.md", "tea/deep/green tea.md"),
        ("<tea/deep/green tea.md>", "tea/deep/green tea.md"),
        ("2025/old.md", "archive/2025/old.md"),
    ],
)
def test_a_pointer_opens_however_it_is_written(read, pointer, file):
    assert read(pointer)["file"] == file


@pytest.mark.parametrize("name", ["../outside.md", "%2e%2e/outside.md", "~/.dsh/outside.md", ".git/hidden.md", "\0.md"])
def test_nothing_outside_the_notes_opens(read, name):
    with pytest.raises(Refusal, match="no note named"):
        read(name)


def test_a_name_that_two_stores_have_leads_to_both(sandbox, read):
    project = make_store(sandbox.project / ".engramory-memory", ["top"])
    for name in ("top", "top.md"):
        assert read(name)["store"] == str(project)
        assert read(name)["notice"].endswith(str(sandbox.global_store / "top.md"))
    assert "notice" not in read(str(sandbox.global_store / "top.md"))
