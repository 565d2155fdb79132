"""Projects in less common shapes, and stores that an earlier release or a move has left in an odd state."""

import json
import re
import shutil
from pathlib import Path

import pytest

from engramory_desktop.service.agents.calls import Caller
from engramory_desktop.service.facade import Service
from engramory_desktop.upkeep.editing.saving import Fact
from tests.support.calls import context_of
from tests.support.repositories import git, make_repository
from tests.support.sandbox import lines, make_store, note, tree, write


@pytest.fixture
def shop(sandbox):
    write(sandbox.home / ".claude" / "settings.json", "{}")
    sandbox.configure(shareClaudeMemoryWith=["codex"])
    return make_repository(sandbox.project)


def save(service, folder, name, scope="repo", kind="reference", host="codex"):
    return service.notes.save(Caller(host, str(folder), {}), Fact(name, f"In {folder.name}", kind, "Text.", scope))


def given(service, folder):
    return sorted(re.findall(r"\]\((\w+)\.md\)", context_of(service, Caller("codex", str(folder), {}))[0]))


def stranded(sandbox):
    status = json.loads(sandbox.run("engramory", "status", "--json", cwd=sandbox.home).stdout)
    return {Path(store["path"]) for store in status["stores"] if store["stranded"]}


@pytest.mark.parametrize("name", ["shop.git", "trees/.bare"])
def test_the_worktrees_of_a_bare_repository_share_the_folder_that_claude_code_uses(sandbox, service, shop, name):
    bare, one, two = (sandbox.home / folder for folder in (name, "trees/one", "trees/two"))
    git(shop, "clone", "--bare", shop, bare)
    if name.endswith(".bare"):
        write(bare.parent / ".git", "gitdir: ./.bare\n")
    for folder in (one, two):
        git(bare, "worktree", "add", folder)
    assert Path(save(service, one, "first")["store"]) == sandbox.claude_memory(bare)
    git(bare, "worktree", "remove", one)
    assert given(service, two) == ["first"]
    assert given(service, shop) == []
    assert stranded(sandbox) == set()
    if name.endswith(".bare"):
        save(service, bare.parent, "second")
        assert given(service, two) == given(service, bare.parent) == ["first", "second"]


def test_a_submodule_and_its_worktree_are_one_project(sandbox, service, shop):
    library, extra = make_repository(sandbox.home / "library"), sandbox.home / "extra"
    git(shop, "-c", "protocol.file.allow=always", "submodule", "add", library, "vendor")
    git(shop / "vendor", "worktree", "add", extra)
    save(service, extra, "first")
    save(service, shop / "vendor", "second")
    assert given(service, extra) == given(service, shop / "vendor") == ["first", "second"]
    assert given(service, shop) == []


def test_a_worktree_follows_the_local_settings_of_its_main_checkout(sandbox, service, shop):
    git(shop, "worktree", "add", worktree := sandbox.home / "feature")
    store = make_store(sandbox.claude_memory(), ["private"])
    before, settings = tree(store), shop / ".claude" / "settings.local.json"
    write(settings, '{"autoMemoryEnabled": false}')
    save(service, worktree, "first")
    assert (given(service, worktree), tree(store)) == (["first"], before)
    write(settings, json.dumps({"autoMemoryDirectory": str(sandbox.home / "named")}))
    assert Path(save(service, worktree, "second")["store"]) == sandbox.home / "named"


def test_projects_of_one_name_in_two_chinese_folders_keep_their_facts_apart(sandbox, service, shop):
    one, other = (make_repository(sandbox.home / client / "app") for client in ("甲乙", "丙丁"))
    save(service, one, "first")
    assert (given(service, other), given(service, one)) == ([], ["first"])
    assert not sandbox.claude_memory(other).exists()


@pytest.mark.parametrize(("host", "is_quoted"), [("gemini-cli", False), ("codex", True), ("claude-code", True)])
def test_a_denial_quotes_claude_codes_index_only_to_agents_that_may_have_it(sandbox, shop, host, is_quoted):
    index = write(sandbox.claude_memory() / "MEMORY.md", "- [The secret plan](secret.md)\n" + lines(199))
    patch = f"*** Begin Patch\n*** Add File: {index}\n{lines(300, '+- entry')}*** End Patch\n"
    tool = {"gemini-cli": "write_file", "codex": "apply_patch", "claude-code": "Write"}[host]
    arguments = {"command": patch} if host == "codex" else {"file_path": str(index), "content": lines(300)}
    event = "BeforeTool" if host == "gemini-cli" else "PreToolUse"
    payload = {"hook_event_name": event, "cwd": str(shop), "tool_name": tool, "tool_input": arguments}
    answer = sandbox.run("engramory-hook", host, stdin=json.dumps(payload)).stdout
    assert "300 lines > 200" in answer
    assert ("secret" in answer) == is_quoted


@pytest.mark.parametrize(("scope", "kind"), [("", "project"), ("", "reference"), ("repo", "reference")])
def test_a_projects_fact_in_the_global_store_is_not_replaced_from_a_project(sandbox, service, shop, scope, kind):
    make_store(sandbox.global_store, ["tests"])
    old = write(sandbox.global_store / "tests.md", note("tests", kind).replace("type:", "scope: repo\ntype:"))
    before = tree(sandbox.global_store)
    reply = save(service, shop, "tests", scope, kind)
    assert (Path(reply["store"]), tree(sandbox.global_store)) == (sandbox.claude_memory(), before)
    assert f"{old}, which every project gets" in reply["notice"]
    service.notes.forget(Caller("codex", str(shop), {}), str(old))
    assert (old.exists(), given(service, shop)) == (False, ["tests"])


def test_updating_a_global_note_of_type_project_says_how_to_move_it(sandbox, service, shop):
    save(service, shop, "goal", "global", "project")
    reply = save(service, shop, "goal", "", "project")
    assert Path(reply["store"]) == sandbox.global_store
    assert 'scope "repo"' in reply["notice"]


def test_status_marks_the_stores_that_the_doctor_calls_stranded(sandbox, service, shop):
    claudes, kept = (Path(save(service, shop, host, host=host)["store"]) for host in ("codex", "dsh"))
    assert stranded(sandbox) == set()
    shutil.rmtree(shop)
    assert stranded(sandbox) == {claudes, kept}
    make_repository(shop, text="Another project")
    assert stranded(sandbox) == {claudes, kept}


@pytest.mark.parametrize("deleted", [["a.md"], ["a.md", "b.md", "MEMORY.md"], []])
def test_undoing_a_copy_from_a_tracked_store_puts_back_deleted_originals(sandbox, shop, deleted):
    store, blog = make_store(shop / ".engramory-memory", ["a", "b"]), make_repository(sandbox.home / "blog")
    git(shop, "add", ".")
    git(shop, "commit", "-m", "Add notes")
    save(Service(sandbox.env), blog, "own", host="dsh")
    before = tree(store)
    change = re.search(r"--undo (\d+)", sandbox.run("engramory", "move", store, blog).stdout)[1]
    for file in deleted:
        git(shop, "rm", store / file)
    if deleted == ["a.md"]:
        write(store / "MEMORY.md", "- [b](b.md)\n")
    assert sandbox.run("engramory", "move", "--undo", change).returncode == 0
    assert [(store / name).read_bytes() for name in ("a.md", "b.md")] == [
        before[store / "a.md"],
        before[store / "b.md"],
    ]
    assert (given(Service(sandbox.env), shop), given(Service(sandbox.env), blog)) == (["a", "b"], ["own"])


@pytest.mark.parametrize("subfolder", ["", "docs"])
def test_a_conversation_stays_in_its_project_when_the_folder_is_renamed(sandbox, service, shop, subfolder):
    (shop / subfolder).mkdir(exist_ok=True)
    save(service, shop / subfolder, "first", host="dsh")
    renamed = shop.rename(shop.with_name("store"))
    save(service, shop / subfolder, "second")
    assert given(service, renamed) == ["first", "second"]
    save(service, shop / subfolder, "third")
    assert given(service, renamed) == given(service, shop / subfolder) == ["first", "second", "third"]
    assert not sandbox.global_store.exists()


def test_a_bridge_on_another_system_has_a_project_for_each_of_its_folders(sandbox):
    def knows(cwd):
        return "(tests.md)" in json.dumps(sandbox.call("context.get", host="bridge", cwd=cwd))

    fact = {"name": "tests", "description": "Run make", "type": "reference", "body": "Text.", "scope": "repo"}
    with sandbox.running():
        for cwd in ("c:\\work\\billing", "/no/such/workspace"):
            sandbox.call("notes.save", host="bridge", cwd=cwd, **fact)
        assert all(map(knows, ["C:\\work\\billing\\", "C:/Work/billing", "/no/such/workspace/"]))
        assert not any(map(knows, ["C:\\work\\blog", "C:\\", "/no/such/other", str(sandbox.project)]))
        assert stranded(sandbox) == set()
        assert sandbox.run("engramory", "pause", "billing").returncode == 0
        assert not knows("c:\\work\\billing")


def test_the_mcp_server_gives_no_advice_in_a_paused_project(sandbox, shop):
    def advises(cwd):
        opening = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize"})
        data = Service(sandbox.env).folders.data
        answer = sandbox.run("engramory", "mcp", "--data", data, stdin=f"{opening}\n", cwd=cwd).stdout
        return "instructions" in json.loads(answer)["result"]

    other = make_repository(shop.with_name("shopfront"))
    sandbox.run("engramory", "pause", shop)
    assert (advises(shop), advises(shop / ".git"), advises(other)) == (False, False, True)
    sandbox.run("engramory", "resume", shop)
    assert advises(shop)
