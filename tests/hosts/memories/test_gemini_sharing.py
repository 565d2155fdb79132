"""Gemini CLI's store is one of its project's, and reaches another agent only by a consent of its own."""

import pytest

from engramory_desktop.service.agents.calls import Caller
from engramory_desktop.upkeep.editing.saving import Fact
from tests.support.agent_memories import gemini
from tests.support.sandbox import lines, make_store, tree, write


def finds(service, host, cwd):
    return bool(service.notes.search(Caller(host, str(cwd), {}), "zeppelin")["results"])


@pytest.mark.parametrize("host", ["dsh", "claude-code", "codex"])
def test_only_its_own_consent_shares_it_and_disconnecting_ends_that(sandbox, service, host):
    gemini(sandbox)
    sandbox.configure(shareClaudeMemory=True)

    def is_given():
        is_found = finds(service, host, sandbox.project)
        assert is_found == ("zeppelin" in service.owner_context(str(sandbox.project), host))
        return is_found

    assert not is_given()
    assert sandbox.run("engramory", "connect", host, "--share-gemini-memory").returncode == 0
    assert is_given()
    assert not finds(service, "opencode", sandbox.project)
    sandbox.run("engramory", "disconnect", host)
    assert not is_given()


def test_gemini_can_search_it_but_is_not_given_the_index_twice(sandbox, service):
    gemini(sandbox)
    assert finds(service, "gemini-cli", sandbox.project)
    assert "zeppelin" not in service.owner_context(str(sandbox.project), "gemini-cli")


def test_a_subfolders_store_is_the_projects_and_a_nested_repositorys_is_not(sandbox, service):
    sandbox.configure(shareGeminiMemoryWith=["codex"])
    for repository in (sandbox.project, sandbox.project / "vendor"):
        write(repository / ".git" / "HEAD", "ref: refs/heads/main\n")
    gemini(sandbox, sandbox.project / "vendor", "vendor")
    assert not finds(service, "codex", sandbox.project)
    gemini(sandbox, write(sandbox.project / "api" / "main.py", "").parent, "api")
    assert finds(service, "codex", sandbox.project)
    assert "zeppelin" in service.owner_context(str(sandbox.project), "gemini-cli")
    assert {store["project"]["name"] for store in sandbox.status()["stores"]} == {"shop", "vendor"}


def test_new_facts_do_not_go_there_and_a_long_index_is_cut_for_others(sandbox, service):
    sandbox.configure(shareGeminiMemoryWith=["codex"])
    store = gemini(sandbox)
    write(store / "MEMORY.md", lines(3_000))
    before = tree(store)
    service.notes.save(Caller("gemini-cli", str(sandbox.project), {}), Fact("port", "The port", "project", "8080"))
    assert tree(store) == before
    context = service.owner_context(str(sandbox.project), "codex")
    assert ("entry 199" in context, "entry 200" in context) == (True, False)


def test_a_projects_folder_still_names_its_other_store(sandbox, service):
    store = gemini(sandbox)
    assert service.place_named(str(sandbox.project)).path == str(store)
    ours = make_store(sandbox.project / ".engramory-memory")
    assert service.place_named(str(sandbox.project)).path == str(ours)


def test_the_store_of_a_folder_that_is_gone_is_stranded_and_can_be_moved(sandbox, service):
    store = gemini(sandbox, sandbox.home / "src" / "old", "old")
    write(sandbox.project / ".git" / "HEAD", "ref: refs/heads/main\n")
    assert [one["stranded"] for one in sandbox.status()["stores"]] == [True]
    moved = sandbox.run("engramory", "move", store, sandbox.project)
    assert "only gets these notes while connected" in moved.stdout, moved.stderr
    assert finds(service, "gemini-cli", sandbox.project)
