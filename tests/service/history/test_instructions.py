"""Instruction files have search, history and loss alerts, and the app writes them only to undo."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from engramory_desktop.messages import UserError
from engramory_desktop.store.edits import FILE_LIMIT
from tests.support.first_release import Checkout, memory_tools
from tests.support.repositories import commit, git, make_repository
from tests.support.sandbox import make_store, tree, wait_for, write

RULES = """# Shop

- Run the linter before every commit, and never skip the hooks.
- Refunds are rounded with the banker's method, in whole cents.
- The staging database is reachable only through the office VPN.
- Migrations need a rollback script and a review by the platform team.
- Keep customer addresses out of logs and error messages.
- Release on Tuesdays, after the zeppelin checklist is complete.
"""
OVERWRITE = "- Prefer pnpm to npm.\n"


@pytest.fixture
def repository(sandbox):
    sandbox.configure(projects=[sandbox.project])
    return make_repository(sandbox.project)


@pytest.fixture
def rules(repository):
    return write(repository / "CLAUDE.md", RULES)


@pytest.fixture
def alerts(service):
    def alerts(path):
        place = service.instructions.named(str(path)).place
        service.upkeep.look_for_losses(place)
        return [(loss.rule, loss.number) for loss in service.upkeep.open_losses(place)]

    return alerts


def changes(sandbox, path):
    return json.loads(sandbox.run("engramory", "history", path, "--json").stdout)["changes"]


def listed(sandbox):
    return {Path(one["path"], file["file"]): file for one in sandbox.status()["instructions"] for file in one["files"]}


def hook(sandbox, **payload):
    payload |= {"session_id": "s", "cwd": str(sandbox.project)}
    program, *arguments = sandbox.hook_command()
    assert sandbox.run(program, *arguments, stdin=json.dumps(payload)).returncode == 0


def test_every_agents_files_are_searched_and_none_is_a_store(sandbox, repository):
    names = "CLAUDE.md", "AGENTS.md", "GEMINI.md", "CLAUDE.local.md", ".claude/CLAUDE.md", ".claude/rules/api/style.md"
    users = ".claude/CLAUDE.md", ".claude/rules/tone.md", ".codex/AGENTS.md", ".gemini/GEMINI.md", ".dsh/AGENTS.md"
    paths = {*(repository / name for name in names), *(sandbox.home / name for name in users)}
    paths.add(repository.parent / "CLAUDE.md")
    for path in (*paths, repository / "docs" / "other.md"):
        write(path, RULES)
    hits = json.loads(sandbox.run("engramory", "search", "zeppelin", "--json").stdout)["results"]
    assert sorted(Path(hit["store"], hit["file"]) for hit in hits) == sorted(paths)
    assert listed(sandbox).keys() == paths
    assert sandbox.status()["stores"] == []


@pytest.mark.parametrize("new", [None, "", OVERWRITE, "(rest unchanged)\n", RULES[:140], b"\0" * 400])
@pytest.mark.parametrize("name", ["src/shop/CLAUDE.md", "src/shop/.claude/rules/a.md", ".codex/AGENTS.md"])
def test_a_loss_is_alerted_and_undone(sandbox, service, repository, alerts, name, new):
    path = write(sandbox.home / name, RULES)
    assert alerts(path) == []
    before = tree(repository)
    path.unlink() if new is None else write(path, new)
    assert alerts(path) == [("notes" if new is None else "note", 1)]
    service.upkeep.undo_open_losses(service.instructions.named(str(path)).place)
    assert path.read_text().startswith(RULES)
    assert (OVERWRITE in path.read_text()) == (new == OVERWRITE)
    assert tree(repository) | {path: b""} == before | {path: b""}
    assert alerts(path) == []


def test_the_commands_take_the_file_or_its_project(sandbox, rules):
    make_store(sandbox.project / ".engramory-memory")
    changes(sandbox, "CLAUDE.md")
    write(rules, "")
    number = changes(sandbox, "CLAUDE.md")[0]["id"]
    assert "-- Release on Tuesdays" in sandbox.run("engramory", "history", ".", "--show", number).stdout
    assert sandbox.run("engramory", "restore", ".", "CLAUDE.md", "--before", number).returncode == 0
    assert rules.read_text() == RULES
    rules.unlink()
    assert "Restored." in sandbox.run("engramory", "restore", ".", "--loss").stdout
    assert rules.read_text() == RULES


def test_a_folder_that_stood_for_a_store_still_does(sandbox):
    write(make_store(sandbox.global_store).parent / "AGENTS.md", RULES)
    assert [one["file"] for one in changes(sandbox, sandbox.global_store.parent)[0]["files"]] == ["MEMORY.md", "a.md"]


def test_a_file_has_one_history_wherever_agents_start(sandbox, service):
    paths = [write(folder / ".claude" / "CLAUDE.md", RULES) for folder in (sandbox.home, sandbox.project)]
    places = service.instructions.places([str(path.parent) for path in paths])
    assert [Path(place.path_of(file)) for place in places for file in place.files] == paths
    service.history.record(places[1])
    make_repository(sandbox.project.parent)
    assert len(changes(sandbox, write(paths[1], OVERWRITE))) == 2


def test_status_names_an_open_loss(sandbox, rules, alerts):
    alerts(rules)
    rules.unlink()
    alerts(rules)
    said = sandbox.run("engramory", "status").stdout
    assert "1 instruction file was deleted." in said
    assert f"engramory restore {sandbox.project} --loss" in said
    assert "Instructions in shop: 1 instruction file was deleted." in sandbox.run("engramory", "review").stdout
    assert "missing" in listed(sandbox)[rules]["problem"]


@pytest.mark.parametrize("kept", ["committed", "staged", "stashed", "on another branch"])
def test_what_git_can_bring_back_raises_no_alert(sandbox, repository, rules, alerts, kept):
    alerts(rules)
    git(repository, "checkout", "-b", "work")
    git(repository, "add", "CLAUDE.md") if kept in ("staged", "stashed") else commit(repository, "CLAUDE.md", RULES)
    if kept in ("stashed", "on another branch"):
        git(repository, *(["stash"] if kept == "stashed" else ["checkout", "main"]))
    write(rules, OVERWRITE)
    assert alerts(rules) == []
    assert len(changes(sandbox, rules)) == 2


def test_text_that_was_never_committed_raises_an_alert(repository, rules, alerts):
    commit(repository, "CLAUDE.md", "# Shop\n")
    alerts(write(rules, RULES))
    git(repository, "checkout", "CLAUDE.md")
    assert alerts(rules) == [("note", 1)]


@pytest.mark.parametrize(
    "files",
    [
        {"CLAUDE.md": RULES.replace("Tuesdays", "Fridays").replace("\n", "\r\n")},
        {"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": RULES},
        {"CLAUDE.md": "See @docs/rules.md\n", "docs/rules.md": RULES},
        {"CLAUDE.md": RULES[:75], ".claude/rules/rest.md": RULES[75:]},
    ],
)
def test_an_edit_or_a_move_raises_no_alert(repository, rules, alerts, files):
    alerts(rules)
    for name, text in files.items():
        write(repository / name, text)
    assert alerts(rules) == []


def test_taking_out_the_apps_own_block_raises_no_alert(sandbox, repository, alerts):
    path = write(repository / "AGENTS.md", OVERWRITE)
    make_store(sandbox.global_store)
    assert sandbox.run("engramory", "connect", "rules", "--file", path).returncode == 0
    alerts(path)
    sandbox.run("engramory", "disconnect", "rules", "--file", path)
    assert alerts(path) == []
    assert len(changes(sandbox, path)) == 2


def test_a_deleted_project_is_no_loss_and_is_not_made_again(sandbox, service, rules, alerts):
    alerts(rules)
    place = service.instructions.named(str(rules)).place
    shutil.rmtree(sandbox.project)
    service.upkeep.look_for_losses(place)
    assert service.upkeep.open_losses(place) == []
    with pytest.raises(UserError):
        service.upkeep.restore(place, 1)
    assert not sandbox.project.exists()


def test_the_users_file_comes_back_after_the_agents_home_was_deleted(sandbox, alerts):
    alerts(path := write(sandbox.home / ".claude" / "CLAUDE.md", RULES))
    shutil.rmtree(path.parent)
    sandbox.run("engramory", "restore", path, "--loss")
    assert path.read_text() == RULES


@pytest.mark.skipif(os.name == "nt", reason="needs links")
@pytest.mark.parametrize("reason", ["is a link", "is larger than"])
def test_a_linked_or_huge_file_is_shown_with_the_reason_and_never_changed(sandbox, rules, alerts, reason):
    alerts(rules)
    write(rules, RULES + OVERWRITE)
    number, target = changes(sandbox, rules)[0]["id"], write(sandbox.root / "elsewhere.md", "walrus\n")
    rules.unlink()
    rules.symlink_to(target) if reason == "is a link" else write(rules, "x" * (FILE_LIMIT + 1))
    before = rules.read_bytes()
    assert reason in listed(sandbox)[rules]["problem"]
    assert alerts(rules) == []
    assert reason in sandbox.run("engramory", "restore", rules, "--before", number).stderr
    assert rules.read_bytes() == before
    assert "No note matches" in sandbox.run("engramory", "search", "walrus").stdout


def test_nothing_but_undo_writes_them(sandbox, service, rules, alerts):
    alerts(rules)
    place, before = service.instructions.named(str(rules)).place, tree(sandbox.project)
    for act in (
        lambda: service.upkeep.forget(place, "CLAUDE.md"),
        lambda: service.upkeep.plan_compaction(place, {}),
        lambda: service.upkeep.fix(place, []),
        lambda: service.upkeep.change(place, lambda draft: draft.write("CLAUDE.md", b""), "save"),
    ):
        with pytest.raises(UserError, match="only to undo"):
            act()
    for command in (("doctor", ".", "--fix"), ("compact", rules, "--apply"), ("forget", ".", "CLAUDE.md", "--yes")):
        assert sandbox.run("engramory", *command).returncode
    assert tree(sandbox.project) == before


def test_a_folder_named_as_a_store_keeps_its_instruction_files(sandbox):
    path = write(make_store(sandbox.home / "notes") / "AGENTS.md", RULES)
    sandbox.run("engramory", "doctor", path.parent, "--fix")
    assert "only to undo" in sandbox.run("engramory", "forget", path.parent, "AGENTS.md", "--yes").stderr
    assert path.read_text() == RULES


def test_going_back_deletes_only_what_the_app_brought_back(sandbox, service, repository, rules, alerts):
    alerts(rules)
    rules.unlink()
    other = write(repository / "AGENTS.md", OVERWRITE)
    alerts(rules)
    place = service.instructions.named(str(rules)).place
    restored = service.upkeep.restore(place, service.history.changes(place)[0].id)
    assert (rules.read_text(), other.read_text()) == (RULES, OVERWRITE)
    service.upkeep.revert(place, restored)
    assert not rules.exists()


def test_the_memory_tools_do_not_reach_them(sandbox, rules):
    make_store(sandbox.global_store)
    assert "CLAUDE.md" in sandbox.run("engramory", "search", "zeppelin").stdout
    with memory_tools(sandbox, sandbox.project) as call:
        assert "CLAUDE" not in call("search", query="zeppelin")[1]
        assert call("read", name="CLAUDE.md")[0]
        assert call("forget", name="CLAUDE.md")[0]
    assert rules.read_text() == RULES


@pytest.mark.parametrize("name", ["CLAUDE.md", "api/CLAUDE.md", ".claude/rules/a.md"])
def test_the_hook_alone_keeps_the_version_before_an_overwrite(sandbox, name):
    path = write(make_repository(sandbox.project) / name, RULES)
    hook(sandbox, hook_event_name="PreToolUse", tool_name="Write", tool_input={"file_path": str(path), "content": ""})
    write(path, "")
    assert changes(sandbox, path)[0]["host"] == "claude-code"
    sandbox.run("engramory", "restore", path, "--loss")
    assert path.read_text() == RULES


def test_the_running_app_looks_when_an_agent_calls_and_holds_nothing_open(sandbox, service):
    make_repository(sandbox.project)
    write(sandbox.home / ".gemini" / "settings.json", '{"context": {"fileName": "CONTEXT.md"}}')
    path = write(sandbox.project / "CONTEXT.md", RULES)
    with sandbox.running() as app:
        hook(sandbox, hook_event_name="SessionStart")
        place = service.instructions.named(str(path)).place
        wait_for(lambda: service.history.changes(place))
        write(path, "")
        wait_for(lambda: hook(sandbox, hook_event_name="Stop") or len(service.history.changes(place)) == 2, 6)
        if sys.platform == "linux":
            watches = "".join(one.read_text() for one in Path(f"/proc/{app.pid}/fdinfo").iterdir() if one.exists())
            assert f" ino:{sandbox.project.stat().st_ino:x} " not in watches
            assert not [one for one in Path(f"/proc/{app.pid}/fd").iterdir() if "shop" in os.path.realpath(one)]


def test_the_first_release_lists_no_repository_as_a_store(sandbox, service, rules, alerts):
    alerts(rules)
    rules.unlink()
    assert alerts(rules)
    old = Checkout(sandbox).install_first_release()
    store = make_store(sandbox.global_store)
    with sandbox.running(env=old.env):
        wait_for(lambda: service.history.records.store(str(store)))
        assert [one["kind"] for one in sandbox.status(env=old.env)["stores"]] == ["global"]
    assert service.history.records.store(str(sandbox.project)) is None
    sandbox.run("engramory", "restore", rules, "--loss")
    assert rules.read_text() == RULES


@settings(max_examples=20, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.none() | st.binary(max_size=60), min_size=1, max_size=3))
def test_any_version_comes_back_exactly_and_no_other_file_is_touched(sandbox, service, rules, versions):
    place = service.instructions.named(str(write(rules, RULES))).place
    service.history.record(place)
    before, start = tree(sandbox.project), service.history.changes(place)[0].id
    for data in versions:
        rules.unlink(missing_ok=True) if data is None else write(rules, data)
        service.history.record(place)
    service.upkeep.restore(place, start + 1, "CLAUDE.md")
    assert tree(sandbox.project) == before


def test_review_finds_a_loss_from_while_the_app_was_closed(sandbox, rules):
    assert "Instructions" not in sandbox.run("engramory", "review").stdout
    write(rules, OVERWRITE)
    assert "Instructions in shop: 1 instruction file lost most" in sandbox.run("engramory", "review").stdout
