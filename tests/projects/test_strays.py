"""Memory follows a project that was renamed or moved, and the doctor reports stores that are in the wrong place."""

import json
import os
import re
import shutil
import time

import pytest
from typer.testing import CliRunner

from engramory_desktop.cli.commands import app
from engramory_desktop.files.birth import birth_time
from engramory_desktop.service.facade import Service
from engramory_desktop.service.stores.scans import scanned
from tests.support.repositories import clone, make_repository
from tests.support.sandbox import make_store, note, tree, write

ORIGIN = "https://example.invalid/team/ledger.git"


@pytest.fixture
def billing(sandbox):
    folder = make_repository(sandbox.home / "src" / "billing", ORIGIN)
    make_store(sandbox.claude_memory(folder), ("a", "b"))
    return folder


def run(*arguments):
    done = CliRunner().invoke(app, [*map(str, arguments)])
    return done.output + str(done.exception or "")


def findings(sandbox, store):
    service = Service(sandbox.env)
    found = service.upkeep.examine(scanned(service.place_named(str(store)))).findings
    return {finding.code: finding for finding in found}


def meet(sandbox, folder):
    return Service(sandbox.env).projects.named(str(folder))


def notes_given(sandbox, folder):
    return sorted(re.findall(r"\]\((\w[\w-]*)\.md\)", (sandbox.claude_memory(folder) / "MEMORY.md").read_text()))


@pytest.mark.parametrize("new", ["src/invoices", "src/work/billing", "billing"])
def test_a_checkout_that_moved_while_the_app_was_closed_is_found_for_certain(sandbox, billing, new):
    meet(sandbox, billing)
    shutil.copytree(billing, billing.with_name("billing-copy"))
    (sandbox.home / new).parent.mkdir(exist_ok=True)
    moved = billing.rename(sandbox.home / new)
    finding = findings(sandbox, sandbox.claude_memory(billing))["stranded"]
    assert finding.target == str(moved) and "is now at" in str(finding.message)


def test_moving_and_undoing_on_the_command_line(sandbox, billing):
    meet(sandbox, billing)
    moved = billing.rename(billing.with_name("invoices"))
    make_store(sandbox.claude_memory(moved), ("c",))
    before = tree(sandbox.home / ".claude")
    assert "engramory move" in run("doctor", sandbox.claude_memory(billing))
    output = run("move", billing, moved)
    assert notes_given(sandbox, moved) == ["a", "b", "c"]
    listed = [store.place.path for store in Service(sandbox.env).survey().stores]
    assert listed == [str(sandbox.claude_memory(moved))] and not findings(sandbox, moved)
    assert "are back" in run(*output.partition("To undo it: engramory ")[2].split())
    assert tree(sandbox.home / ".claude") == before


@pytest.mark.parametrize("sign", ["name", "similar name", "origin", "transcript", "renamed"])
def test_a_project_that_the_app_never_met_is_guessed(sandbox, billing, sign):
    for name in ("blog", "site"):
        make_repository(billing.with_name(name))
    write(billing / "tax/rates.py", "")
    new = {"name": "work/billing", "similar name": "billing-v2", "origin": "invoices"}.get(sign, "accounts")
    if sign == "origin":
        (billing / ".git/config").write_text((billing / ".git/config").read_text().replace("ledger", "billing"))
    if sign == "transcript":
        line = {"cwd": str(billing), "input": {"file_path": str(billing / "tax/rates.py")}}
        write(sandbox.claude_memory(billing).parent / "one.jsonl", json.dumps(line))
    time.sleep(0.02)
    (billing.parent / new).parent.mkdir(exist_ok=True)
    moved = billing.rename(billing.parent / new)
    if sign != "renamed":
        write(moved / "later.txt", "")
    finding = findings(sandbox, sandbox.claude_memory(billing))["stranded"]
    assert finding.target == str(moved) and "probably" in str(finding.message)


def test_a_fresh_clone_is_proposed_and_an_unrelated_namesake_is_not(sandbox, billing):
    meet(sandbox, billing)
    make_repository(billing.parent / "work" / "billing")
    elsewhere = clone(billing, sandbox.root / "far-away", ORIGIN)
    shutil.rmtree(billing)
    assert findings(sandbox, sandbox.claude_memory(billing))["stranded"].target is None
    meet(sandbox, elsewhere)
    assert findings(sandbox, sandbox.claude_memory(billing))["stranded"].target == str(elsewhere)


def test_a_repository_that_took_the_old_path_keeps_only_its_own_notes(sandbox, billing):
    if birth_time(str(billing)) is None:
        pytest.skip("This file system keeps no time of creation.")
    meet(sandbox, billing)
    moved, store = billing.rename(billing.with_name("invoices")), sandbox.claude_memory(billing)
    time.sleep(0.02)
    make_repository(billing, text="Another project.")
    write(store / "theirs.md", note("theirs"))
    write(store / "MEMORY.md", (store / "MEMORY.md").read_text() + "- [theirs](theirs.md)\n")
    before = tree(store)
    assert findings(sandbox, store)["stranded"].target == str(moved)
    output = run("move", store, moved)
    assert (notes_given(sandbox, moved), notes_given(sandbox, billing)) == (["a", "b"], ["theirs"])
    assert not findings(sandbox, store) and sorted(os.listdir(store)) == ["MEMORY.md", "theirs.md"]
    run(*output.partition("To undo it: engramory ")[2].split())
    assert tree(store) == before


def test_a_rename_that_keeps_the_folder_name_strands_nothing(sandbox):
    old = make_repository(sandbox.home / "src" / "my-app")
    store = make_store(sandbox.claude_memory(old))
    meet(sandbox, old)
    old.rename(old.with_name("my_app"))
    assert not findings(sandbox, store)


def test_two_chinese_names_share_one_folder(sandbox):
    first = make_repository(sandbox.home / "src" / "甲乙")
    store = make_store(sandbox.claude_memory(first))
    assert not findings(sandbox, store)
    make_repository(first.with_name("丙丁"))
    message = str(findings(sandbox, store)["shared-folder"].message)
    assert "甲乙" in message and "丙丁" in message


@pytest.mark.parametrize("settings", ["src/billing/.claude/settings.local.json", ".claude/settings.json"])
def test_notes_left_in_the_default_folder_are_unused(sandbox, billing, settings):
    write(sandbox.home / settings, json.dumps({"autoMemoryDirectory": "~/mem"}))
    assert findings(sandbox, billing)["unused"].target == str(billing)
    run("move", sandbox.claude_memory(billing), billing)
    # A folder that all projects load takes no project's notes.
    assert (sandbox.home / "mem/a.md").exists() == ("local" in settings)
    assert "(a.md)" in Service(sandbox.env).owner_context(str(billing), "claude-code") or "local" in settings
    assert not sandbox.claude_memory(billing).exists()


def test_the_store_that_the_app_keeps_for_a_deleted_project_can_go_to_another(sandbox, service):
    old, new = (make_repository(sandbox.home / "src" / name) for name in ("old", "blog"))
    kept = service.requests.databases.projects().store_for_saving(meet(sandbox, old))
    make_store(sandbox.root / kept)
    (sandbox.home / ".claude").mkdir()
    assert not findings(sandbox, kept)
    shutil.rmtree(old)
    assert "stranded" in findings(sandbox, kept)
    assert "Moved" in run("move", "old", new)
    assert "(a.md)" in Service(sandbox.env).owner_context(str(new), "codex") and not os.path.exists(kept)


def test_bad_arguments_change_nothing(sandbox, billing):
    write(billing / "docs/guide.md", "A guide.\n")
    other, store = make_repository(billing.with_name("blog")), sandbox.claude_memory(billing)
    before = tree(store), tree(billing / "docs")
    assert "already at" in run("move", store, billing)
    assert "names no project" in run("move", store, "nowhere")
    assert "not a project" in run("move", store, sandbox.home)
    assert "neither a store" in run("move", billing / "docs", other)
    assert "no move" in run("move", "--undo", 99)
    assert (tree(store), tree(billing / "docs")) == before
