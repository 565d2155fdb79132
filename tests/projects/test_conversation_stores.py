import json
import shutil
from pathlib import Path

import pytest

from engramory_desktop.messages import Refusal
from engramory_desktop.service.agents.calls import Caller
from engramory_desktop.upkeep.editing.saving import Fact
from tests.support.calls import check_call, context_of, skill_of
from tests.support.repositories import clone, commit, make_repository
from tests.support.sandbox import lines, make_store, tree, write

ORIGIN = "git@example.invalid:team/shop.git"


@pytest.fixture
def shop(sandbox):
    return make_repository(sandbox.project, ORIGIN)


@pytest.fixture
def save(service):
    def save(folder, host="codex", name="test-command", kind="reference", scope="repo", body="Run make."):
        reply = service.notes.save(Caller(host, str(folder), {}), Fact(name, f"In {folder.name}", kind, body, scope))
        return Path(reply["store"])

    return save


@pytest.fixture
def knows(service):
    def knows(folder, name, host="codex"):
        """Whether the agent is given the note, and can find and read it. It must be all three or none."""
        caller = Caller(host, str(folder), {})
        is_found = any(hit["name"] == name for hit in service.notes.search(caller, name)["results"])
        assert (f"({name}.md)" in context_of(service, caller)[0]) == is_found
        assert not is_found or service.notes.read(caller, name)["text"]
        return is_found

    return knows


def is_kept(sandbox, store):
    return store.parent == sandbox.home / ".engramory" / "projects"


def test_a_fact_stays_in_its_project_and_reaches_every_agent_there(sandbox, shop, save, knows):
    blog = make_repository(sandbox.home / "blog")
    assert not knows(shop, "test-command")
    assert not (sandbox.home / ".engramory").exists()
    stores = save(shop), save(blog, body="Run npm test.")
    assert all(is_kept(sandbox, store) for store in stores)
    assert ["Run make." in (store / "test-command.md").read_text() for store in stores] == [True, False]
    save(shop, name="goal", kind="project", scope="")
    assert [knows(shop, "goal", host) for host in ("dsh", "claude-code", "gemini-cli")] == [True] * 3
    assert not knows(blog, "goal")
    assert not sandbox.global_store.exists()
    assert {Path(store["path"]) for store in sandbox.status()["stores"]} == {*stores}


def test_what_is_not_about_the_project_goes_to_the_global_store(sandbox, shop, save):
    assert save(shop, name="tea", kind="user", scope="") == sandbox.global_store
    assert save(shop, name="aim", kind="project", scope="global") == sandbox.global_store
    assert save(shop, name="aim", kind="project", scope="") == sandbox.global_store  # It is known there.
    assert save(sandbox.home) == sandbox.global_store


def test_new_facts_go_to_the_first_store_that_is_fit_and_nothing_gets_hidden(sandbox, shop, save, knows):
    (sandbox.home / ".claude").mkdir()
    assert is_kept(sandbox, save(shop, name="first"))
    assert save(shop, "claude-code", name="second") == sandbox.claude_memory()
    assert not knows(shop, "second")
    sandbox.configure(shareClaudeMemoryWith=["codex"])
    assert save(shop, name="third") == sandbox.claude_memory()
    assert sandbox.run("engramory", "init", shop).returncode == 0
    assert save(shop, name="fourth") == shop / ".engramory-memory"
    assert [knows(shop, name) for name in ("first", "second", "third", "fourth")] == [True] * 4
    assert not knows(shop, "second", "gemini-cli")
    assert is_kept(sandbox, save(shop, name="first", body="Changed."))


def test_a_tracked_store_is_given_but_takes_new_notes_only_once_listed(sandbox, shop, save, knows):
    store = make_store(shop / ".engramory-memory", ["team"])
    commit(shop, ".engramory-memory/team.md", (store / "team.md").read_text())
    assert knows(shop, "team")
    assert is_kept(sandbox, save(shop))
    sandbox.configure(stores=[store])
    assert save(shop, name="listed") == store


def test_every_clone_has_the_stores_of_the_others_also_after_a_rename(sandbox, shop, save, knows):
    sandbox.configure(shareClaudeMemoryWith=["codex"])
    make_store(sandbox.claude_memory(), ["auto"])
    make_store(shop / ".engramory-memory", ["local"])
    assert knows(shop, "auto")
    second = clone(shop, sandbox.home / "second", ORIGIN)
    assert [knows(second, "auto"), knows(second, "local"), knows(second, "auto", "claude-code")] == [True] * 3
    assert knows(shop.rename(sandbox.home / "renamed"), "auto")


def test_an_unrelated_repository_gets_nothing_that_the_old_path_had(sandbox, shop, save, knows):
    sandbox.configure(shareClaudeMemoryWith=["codex"])
    assert is_kept(sandbox, save(shop, name="kept"))
    make_store(sandbox.claude_memory(), ["auto"])
    shutil.rmtree(shop)
    make_repository(shop, text="Something else")
    assert [knows(shop, "kept"), knows(shop, "auto")] == [False, False]
    assert is_kept(sandbox, save(shop, name="new"))


@pytest.mark.parametrize("names", [("甲乙", "丙丁"), ("my-app", "my_app")])
def test_projects_with_one_claude_folder_share_no_facts(sandbox, save, knows, names):
    sandbox.configure(shareClaudeMemoryWith=["codex"])
    one, other = (make_repository(sandbox.home / name) for name in names)
    make_store(sandbox.claude_memory(one), ["auto"])
    assert is_kept(sandbox, save(one, "claude-code"))
    assert [knows(one, "test-command"), knows(other, "test-command"), knows(other, "auto")] == [True, False, False]


@pytest.mark.parametrize("where", ["tracked", "switched off", "for all projects"])
def test_a_claude_folder_that_is_not_the_projects_own_is_neither_written_nor_shared(
    sandbox, service, shop, save, where
):
    sandbox.configure(shareClaudeMemoryWith=["codex"])
    folder = make_store(sandbox.claude_memory() if where == "switched off" else sandbox.home / "mem", ["auto"])
    setting = json.dumps({"autoMemoryEnabled": False} if where == "switched off" else {"autoMemoryDirectory": "~/mem"})
    write(sandbox.home / ".claude" / "settings.json", "{}" if where == "tracked" else setting)
    if where == "tracked":
        commit(shop, ".claude/settings.json", setting)
    before = tree(folder)
    assert is_kept(sandbox, save(shop, "claude-code"))
    assert is_kept(sandbox, save(shop, name="auto"))
    assert tree(folder) == before
    assert str(folder) not in context_of(service, Caller("codex", str(shop), {}))[0]


def test_the_users_own_folder_for_one_project_is_used(sandbox, shop, save):
    write(shop / ".claude" / "settings.local.json", '{"autoMemoryDirectory": "~/mem"}')
    assert save(shop, "claude-code") == sandbox.home / "mem"


def test_a_pinned_index_replaces_every_store(sandbox, shop, save, knows):
    save(shop, name="kept")
    sandbox.configure(indexPath=sandbox.home / "pin" / "MEMORY.md")
    assert save(shop) == sandbox.home / "pin"
    assert not knows(shop, "kept")


def test_a_paused_project_gets_nothing_while_the_guard_goes_on(sandbox, service, shop, save):
    store, caller, registry = save(shop), Caller("dsh", str(shop), {}), service.requests.databases.projects()
    registry.set_paused(registry.project_at(str(shop)).id, True)
    assert (context_of(service, caller)[0], skill_of(service, caller)) == ("", None)
    with pytest.raises(Refusal, match="paused"):
        service.notes.search(caller, "make")
    assert check_call(service, caller, "write", {"file_path": str(store / "MEMORY.md"), "content": lines(300)}).reason


def test_a_projects_fact_is_refused_rather_than_made_global_when_projects_cannot_be_recorded(sandbox, shop, save):
    (sandbox.app / "projects.db").mkdir(parents=True)
    with pytest.raises(Refusal, match="cannot be set up"):
        save(shop)
    assert not sandbox.global_store.exists()


def test_a_guest_is_kept_out_of_the_kept_stores(sandbox, service, shop, save):
    store = save(shop)
    sandbox.configure(companion=True, audience="social")
    for path in (store / "test-command.md", store.with_suffix(".json")):
        assert check_call(service, Caller("dsh", str(shop), {}), "read", {"file_path": str(path)}).reason
