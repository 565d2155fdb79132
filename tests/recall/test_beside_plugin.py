"""Beside the dsh-engramory plugin, dsh is given exactly the project stores that the plugin leaves out."""

import pytest

from engramory_desktop.service.agents.socket_methods import public_methods
from tests.support.sandbox import make_store

RULE = 'scope: "repo"'


@pytest.fixture
def given(sandbox, service):
    make_store(sandbox.global_store, ["everywhere"])
    make_store(sandbox.project / ".engramory-memory", ["in-repository"])

    def given(*plugins_stores):
        text = "\n".join((store / "MEMORY.md").read_text() for store in plugins_stores)
        others = [{"name": "engramory-index", "text": text}]
        return public_methods(service.requests)["context.get"](
            {"host": "dsh", "cwd": str(sandbox.project), "others": others}
        )["text"]

    return given


@pytest.fixture
def usual(sandbox):
    return sandbox.global_store, sandbox.project / ".engramory-memory"


def test_nothing_is_added_where_the_plugin_gives_every_store(given, usual):
    assert given(*usual) == ""


def test_the_other_stores_come_with_the_rule_for_saving(sandbox, service, given, usual):
    registry = service.requests.databases.projects()
    make_store(sandbox.home / registry.store_for_saving(registry.project_at(str(sandbox.project))), ["kept-by-app"])
    make_store(sandbox.claude_memory(), ["from-claude"])
    sandbox.configure(shareClaudeMemory=True)
    text = given(*usual)
    expected = {"kept-by-app.md": 1, "from-claude.md": 1, RULE: 1, "everywhere.md": 0, "in-repository.md": 0}
    assert {part: text.count(part) for part in expected} == expected
    sandbox.configure(readerHosts=["dsh"])
    assert ("kept-by-app.md" in given(*usual), RULE in given(*usual)) == (True, False)


def test_a_pin_of_the_plugins_alone_hides_no_project_store(sandbox, given):
    pinned = make_store(sandbox.home / "pinned", ["pinned"])
    assert ("in-repository.md" in given(pinned), "everywhere.md" in given(pinned)) == (True, False)
    sandbox.configure(indexPath=str(pinned / "MEMORY.md"))
    assert given(pinned) == ""
