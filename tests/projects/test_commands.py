"""Projects as the commands show and change them, with the app closed and running."""

import contextlib
import json
import shutil
import subprocess

import pytest

from engramory_desktop.messages import UserError
from engramory_desktop.service.agents.calls import Caller
from engramory_desktop.service.facade import Service
from engramory_desktop.upkeep.editing.saving import Fact
from tests.support.calls import context_of
from tests.support.repositories import clone, make_repository
from tests.support.sandbox import SCRIPTS, lines, make_store, wait_for, write

ORIGIN = "git@example.invalid:team/shop.git"


@pytest.fixture
def shop(sandbox):
    return make_repository(sandbox.project, ORIGIN)


@pytest.fixture
def fork(sandbox, shop):
    return clone(shop, sandbox.home / "fork", "git@example.invalid:other/shop.git")


def save(service, folder, name):
    return service.notes.save(Caller("codex", str(folder), {}), Fact(name, "A fact", "project", "Run make.", "repo"))


def given(service, folder):
    return context_of(service, Caller("dsh", str(folder), {}))[0]


def listing(sandbox):
    return json.loads(sandbox.run("engramory", "projects", "--json").stdout)


def claude_knows(sandbox, *folders):
    write(sandbox.home / ".claude.json", json.dumps({"projects": {str(folder): {} for folder in folders}}))


def test_every_store_of_a_project_names_it_and_no_other_store_does(sandbox, service, shop):
    kept = save(service, shop, "goal")["store"]
    own = [make_store(shop / ".engramory-memory"), make_store(sandbox.claude_memory()), kept]
    others = [make_store(sandbox.global_store), make_store(shop / ".claude/agent-memory/reviewer")]
    (project,) = listing(sandbox)["projects"]
    tags = {store["path"]: store["project"] for store in sandbox.status()["stores"]}
    tag = {"id": project["id"], "name": "shop", "paused": False}
    assert tags == {str(path): tag for path in own} | {str(path): None for path in others}
    assert (project["checkouts"], sorted(project["stores"])) == ([str(shop)], sorted(map(str, own)))


def test_a_folder_named_in_the_projects_own_settings_belongs_to_it(sandbox, shop):
    folder = make_store(sandbox.home / "notes")
    write(shop / ".claude/settings.local.json", json.dumps({"autoMemoryDirectory": str(folder)}))
    claude_knows(sandbox, shop)
    assert [store["project"]["name"] for store in sandbox.status()["stores"]] == ["shop"]


def test_a_folder_that_two_projects_share_belongs_to_neither(sandbox):
    folders = [make_repository(sandbox.home / name) for name in ("甲乙", "丙丁")]
    make_store(sandbox.claude_memory(folders[0]))
    claude_knows(sandbox, *folders)
    assert [project["stores"] for project in listing(sandbox)["projects"]] == [[], []]


def test_a_project_with_notes_stays_listed_when_it_is_old_renamed_or_gone(sandbox, service, shop):
    save(service, shop, "goal")
    make_store(shop / ".engramory-memory")
    for number in range(200):
        service.requests.databases.records().add_project(f"/nowhere/{number}")
    sandbox.project = sandbox.home  # Where the commands are run.
    first = [store["project"] for store in sandbox.status()["stores"]]
    assert len(first) == 2
    renamed = shop.rename(shop.with_name("market"))
    assert [store["project"] for store in sandbox.status()["stores"]] == [first[0] | {"name": "market"}] * 2
    shutil.rmtree(renamed)
    assert [store["project"]["id"] for store in sandbox.status()["stores"] if store["notes"]] == [first[0]["id"]]


def test_a_store_in_a_subfolder_stays_listed_after_many_other_folders_were_used(sandbox, service, shop):
    (shop / "api").mkdir()
    assert sandbox.run("engramory", "init", "api").returncode == 0
    for number in range(200):
        service.requests.databases.records().add_project(f"/nowhere/{number}")
    assert [(store["name"], store["project"]["name"]) for store in sandbox.status()["stores"]] == [("api", "shop")]


def test_the_app_registers_repositories_and_folders_with_notes_and_follows_a_rename(sandbox, service, shop):
    plain, downloads = sandbox.home / "essay", sandbox.home / "Downloads"
    for folder in (plain, downloads):
        folder.mkdir()
    make_store(sandbox.claude_memory(plain))
    claude_knows(sandbox, downloads, sandbox.home, sandbox.home / "gone", shop, plain)
    with sandbox.running():
        wait_for(lambda: len(service.projects.all()) >= 2)
        before = {project.name: project.id for project in service.projects.all()}
        shop.rename(shop.with_name("market"))
        wait_for(lambda: "market" in [project.name for project in service.projects.all()], 30)
    after = {project.name: project.id for project in service.projects.all()}
    assert after == {"market": before["shop"], "essay": before["essay"]}


def test_a_project_is_named_by_a_folder_in_it_its_name_or_its_id(sandbox, service, shop):
    (shop / "blog").mkdir()
    project, blog = (
        service.projects.named(str(shop)),
        service.projects.named(str(make_repository(sandbox.home / "blog"))),
    )
    assert {service.projects.named(one).id for one in (str(shop / "blog"), "SHOP", project.id)} == {project.id}
    assert "~/blog) is paused" in sandbox.run("engramory", "pause", "blog").stdout.replace("\\", "/")
    assert [one.id for one in service.projects.all() if one.paused] == [blog.id]
    service.projects.named(str(make_repository(sandbox.home / "work/shop")))
    for argument, problem in (
        ("shop", "several"),
        ("nothing", "no project"),
        ("", "no project"),
        ("~", "not a project"),
    ):
        with pytest.raises(UserError, match=problem):
            service.projects.named(argument)


@pytest.mark.parametrize("is_running", [False, True])
def test_pause_and_resume_take_effect_in_the_middle_of_a_conversation(sandbox, service, shop, is_running):
    def hook(event, **fields):
        payload = json.dumps({"hook_event_name": event, "session_id": "s", "cwd": str(shop), **fields})
        command = sandbox.hook_command()
        return subprocess.run(command, input=payload, env=sandbox.env, capture_output=True, text=True).stdout

    store = make_store(shop / ".engramory-memory", ["first"])
    search = {"tool_name": "mcp__engramory__memory_search", "tool_input": {"query": "first"}}
    with sandbox.running() if is_running else contextlib.nullcontext():
        assert "first.md" in hook("SessionStart")
        assert "own memory" in sandbox.run("engramory", "pause", ".").stdout
        make_store(store, ["first", "second"])
        assert hook("UserPromptSubmit", prompt="Hello") == ""
        assert "paused" in hook("PreToolUse", **search)
        too_long = {"file_path": str(store / "MEMORY.md"), "content": lines(300)}
        assert "deny" in hook("PreToolUse", tool_name="Write", tool_input=too_long)
        assert "Paused: shop" in sandbox.run("engramory", "status").stdout
        done = sandbox.run("engramory", "context")
        assert (done.stdout.strip(), "paused" in done.stderr) == ("", True)
        if is_running:
            assert sandbox.call("context.get", host="dsh", cwd=str(shop))["text"] == ""
        assert "resumed" in sandbox.run("engramory", "resume", "shop").stdout
        again = hook("UserPromptSubmit", prompt="Hello")
        assert ("second.md" in again, "first.md" in again) == (True, False)
        assert "deny" not in hook("PreToolUse", **search)


def test_an_mcp_server_that_is_already_running_follows_pause_and_resume(sandbox, service, shop):
    save(service, shop, "goal")
    project, pipes = service.projects.named("shop"), {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [SCRIPTS / "engramory", "mcp", "--host", "codex"], env=sandbox.env, cwd=shop, **pipes
    ) as server:

        def ask(method, **params):
            print(
                json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}),
                file=server.stdin,
                flush=True,
            )
            return json.dumps(json.loads(server.stdout.readline())["result"])

        ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "test", "version": "1"})
        calls = {"memory_context": {}, "memory_search": {"query": "goal"}, "memory_read": {"name": "goal"}}
        for is_paused in (False, True, False):
            service.projects.set_paused(project.id, is_paused)
            for tool, arguments in calls.items():
                reply = ask("tools/call", name=tool, arguments=arguments)
                assert ("paused" in reply, "A fact" in reply) == (is_paused, not is_paused), tool


def test_a_fork_with_no_store_shares_nothing_until_joined_and_can_be_separated_again(sandbox, service, shop, fork):
    save(service, shop, "ours")
    assert "ours" not in given(service, fork)
    before = listing(sandbox)
    ids = {project["name"]: project["id"] for project in before["projects"]}
    question = {"project": ids["fork"], "other": ids["shop"], "sameOrigin": False, "sameRootCommit": True}
    assert before["questions"] == [question]
    assert sandbox.run("engramory", "projects", "join", "fork", "shop").returncode == 0
    assert ("ours" in given(service, fork), listing(sandbox)["questions"]) == (True, [])
    assert sandbox.run("engramory", "projects", "apart", shop, fork).returncode == 0
    assert ("ours" in given(service, fork), listing(sandbox)) == (False, before | {"questions": []})


def test_separating_gives_each_project_its_own_store_back_even_after_the_apps_files_were_deleted(
    sandbox, service, shop, fork
):
    save(service, shop, "ours")
    save(service, fork, "theirs")
    one, other = service.projects.named("fork"), service.projects.named("shop")
    service.projects.join(one.id, other.id)
    fork = fork.rename(fork.with_name("moved"))
    assert "ours" in given(service, fork)
    (sandbox.app / "projects.db").unlink()
    service = Service(sandbox.env)
    service.projects.set_apart(one.id, other.id)
    known = [[name in given(service, folder) for name in ("ours.md", "theirs.md")] for folder in (shop, fork)]
    assert known == [[True, False], [False, True]]
    with pytest.raises(UserError, match="not two projects"):
        service.projects.set_apart("shop", str(shop))
