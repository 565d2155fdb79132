import json
import shutil
import subprocess

import pytest

from engramory_desktop.service.facade import Service
from engramory_desktop.store.projects import STORE_FOLDER
from tests.support.sandbox import make_store, write


@pytest.fixture
def found(sandbox):
    def found(env=None):
        places = (store.place for store in Service(sandbox.env | (env or {})).survey().stores)
        return [
            (place.kind, place.name) + ("stranded",) * place.stranded + ("unusable",) * (not place.usable)
            for place in places
        ]

    return found


def git(folder, *arguments):
    subprocess.run(
        ["git", "-c", "user.name=t", "-c", "user.email=t@example.org", *arguments],
        cwd=folder,
        check=True,
        capture_output=True,
    )


def test_nothing_is_found_or_made_in_an_empty_home(found, sandbox):
    assert found() == []
    assert not sandbox.global_store.exists()


def test_the_global_store_follows_dsh_home_and_the_setting(found, sandbox):
    make_store(sandbox.root / "dsh" / STORE_FOLDER)
    assert found({"DSH_HOME": str(sandbox.root / "dsh")}) == [("global", "Global")]
    make_store(sandbox.home / "memory")
    sandbox.configure(globalStore="~/memory", stores=["~/memory"])
    assert found() == [("global", "Global")]


def test_projects_come_from_the_settings_and_from_each_host(found, sandbox, service):
    one, two, three, four, _unknown = (make_store(sandbox.home / name / STORE_FOLDER).parent for name in "abcde")
    sandbox.configure(projects=[one, "\\\\server\\share"])
    write(
        sandbox.home / ".dsh/storages/workspace.json",
        json.dumps({"tables": {"workspaces": {"1": {"path": str(two)}, "2": 7}}}),
    )
    sandbox.claude_memory(three).parent.mkdir(parents=True)
    service.catalog.add_project(str(four))
    assert found() == [("project", name) for name in "abcd"]


def test_every_store_up_to_the_git_root(found, sandbox):
    deep = sandbox.project / "a" / "b"
    deep.mkdir(parents=True)
    make_store(sandbox.project.parent / STORE_FOLDER)
    sandbox.configure(projects=[deep])
    write(sandbox.project / ".git", "gitdir: nowhere")
    assert found() == []
    make_store(sandbox.project / STORE_FOLDER)
    assert found() == [("project", "shop")]
    make_store(deep.parent / STORE_FOLDER)
    assert found() == [("project", "a"), ("project", "shop")]
    (sandbox.project / ".git").unlink()
    assert found() == [("project", "shop")]  # It is a known project by now, and has notes.


def test_a_worktree_uses_the_store_of_its_main_checkout(found, sandbox):
    git(sandbox.project, "init")
    git(sandbox.project, "commit", "--allow-empty", "-m", "first")
    git(sandbox.project, "worktree", "add", "../side")
    make_store(sandbox.project / STORE_FOLDER)
    sandbox.configure(projects=[sandbox.project.parent / "side"])
    assert found() == [("project", "shop")]


def test_a_store_that_leaves_its_project_is_used_only_once_it_is_listed(found, sandbox):
    synced = make_store(sandbox.home / "synced")
    (sandbox.project / STORE_FOLDER).symlink_to(synced)
    sandbox.configure(projects=[sandbox.project])
    assert found() == [("project", "shop", "unusable")]
    assert sandbox.status()["stores"] == []
    sandbox.configure(projects=[sandbox.project], stores=[synced])
    assert found() == [("project", "shop")]


def test_a_project_replaced_by_a_link_is_skipped(found, sandbox):
    (sandbox.home / "link").symlink_to(make_store(sandbox.project / STORE_FOLDER).parent)
    sandbox.configure(projects=["~/link"])
    assert found() == []


def test_a_pin_replaces_all_but_the_listed_stores(found, sandbox, service):
    for folder in (sandbox.global_store, sandbox.claude_memory(), sandbox.home / "extra"):
        make_store(folder)
    write(sandbox.home / "pin" / "INDEX.md", "a\nb\n")
    sandbox.configure(indexPath="~/pin/INDEX.md", stores=["~/extra"])
    assert found() == [("pinned", "pin"), ("folder", "extra")]
    assert service.survey().stores[0].gauge.size.lines == 2
    sandbox.configure(indexPath="notes/INDEX.md")
    assert found() == []
    assert "relative" in str(service.survey().notices[0])


def test_claude_codes_folders_are_shown_under_their_projects_names(found, sandbox):
    project = sandbox.home / "my.work" / "shop-api 中"
    for folder in (
        sandbox.claude_memory(project),
        sandbox.home / ".claude/agent-memory/writer",
        project / ".claude/agent-memory/reviewer",
        project / ".claude/agent-memory-local/tester",
    ):
        make_store(folder)
    sandbox.claude_memory().mkdir(parents=True)
    names = ["Claude Code / writer", "shop-api 中", "shop-api 中 / reviewer", "shop-api 中 / tester"]
    assert found() == [("claude-code", name) for name in names]


def test_memory_whose_project_is_gone_is_stranded(found, sandbox):
    project = sandbox.home / "src" / "old_shop"
    project.mkdir()
    memory = make_store(sandbox.claude_memory(project))
    shutil.rmtree(project)
    assert found() == [("claude-code", "old-shop", "stranded")]
    write(memory.parent / "1.jsonl", json.dumps({"cwd": str(project / "sub")}))
    assert found() == [("claude-code", "old_shop", "stranded")]


def test_claude_codes_own_settings_move_its_memory(found, sandbox):
    make_store(sandbox.home / "moved")
    write(sandbox.root / "config/settings.json", b"\xef\xbb\xbf" + b'{"autoMemoryDirectory": "~/moved"}')
    assert found({"CLAUDE_CONFIG_DIR": str(sandbox.root / "config")}) == [("claude-code", "Claude Code")]


def test_no_store_is_left_out_among_hundreds_of_projects(sandbox, service):
    sandbox.configure(projects=[make_store(sandbox.home / str(n) / STORE_FOLDER).parent for n in range(203)])
    survey = service.survey()
    assert len(survey.stores) == 203
    assert survey.notices == ()
