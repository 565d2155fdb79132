import json
import os
import shutil
import sqlite3
import subprocess
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engramory_desktop.db.database import set_aside_in
from engramory_desktop.messages import UserError
from engramory_desktop.service.agents.calls import Caller
from engramory_desktop.service.history import losses
from engramory_desktop.store.edits import FILE_LIMIT, Stale
from engramory_desktop.upkeep.editing import moves
from tests.support.calls import check_call, first_delivery
from tests.support.losses import (
    LOSSES,
    archive_behind_a_list,
    body,
    index,
    merge_twins,
    pointer,
    remove_a_wrong_note,
    rename_notes,
    rename_the_store,
    rich_store,
    shorten_lines,
    switch_to_a_small_branch,
    with_a_small_branch,
)
from tests.support.sandbox import lines, make_store, note, tree, write


class Watched:
    def __init__(self, service, folder):
        self.service, self.folder, self.upkeep = service, folder, service.upkeep
        self.place = service.place_named(str(folder))
        self.record()

    def record(self):
        self.service.history.record(self.place)
        return self.service.history.changes(self.place)

    def losses(self):
        self.record()
        self.upkeep.losses.judge(self.place)
        return self.upkeep.losses.open_in(self.place)

    def undo(self):
        for loss in reversed(self.losses()):
            self.upkeep.losses.undo(self.place, loss)


@pytest.fixture
def watched(service, sandbox, monkeypatch):
    monkeypatch.setattr(losses, "QUIET_SECONDS", 0)
    return Watched(service, rich_store(sandbox.global_store))


def app_bytes(sandbox):
    return b"".join(tree(sandbox.app).values())


@pytest.mark.parametrize("name", LOSSES)
def test_a_loss_is_alerted_and_undone_byte_for_byte(watched, name):
    before, (rule, lose) = tree(watched.folder), LOSSES[name]
    lose(watched.folder)
    assert [loss.rule for loss in watched.losses()] == [rule]
    watched.undo()
    assert tree(watched.folder) == before
    assert watched.losses() == []


def test_undo_keeps_what_was_added_since(watched):
    write(watched.folder / "MEMORY.md", index(range(20)))
    assert watched.losses()
    write(watched.folder / "fact-99.md", note("fact-99"))
    write(watched.folder / "MEMORY.md", index([*range(20), 99]))
    watched.undo()
    assert (watched.folder / "MEMORY.md").read_bytes() == index([*range(30), 99]).encode()


def test_notes_that_go_one_by_one_within_a_minute_count_together(watched):
    for number in range(5):
        assert not watched.losses()
        (watched.folder / f"fact-{number}.md").unlink()
        write(watched.folder / "MEMORY.md", index(range(number + 1, 30)))
    assert [(loss.rule, loss.number) for loss in watched.losses()] == [("notes", 5)]


def test_a_loss_is_not_judged_until_the_store_is_quiet(watched, monkeypatch):
    monkeypatch.setattr(losses, "QUIET_SECONDS", 1000)
    write(watched.folder / "MEMORY.md", "")
    assert not watched.losses()
    write(watched.folder / "MEMORY.md", index(range(30)))
    monkeypatch.setattr(losses, "QUIET_SECONDS", 0)
    assert not watched.losses()


@pytest.mark.parametrize(
    "work", [merge_twins, archive_behind_a_list, rename_notes, shorten_lines, remove_a_wrong_note, rename_the_store]
)
def test_honest_work_raises_no_alert(watched, work):
    work(watched.folder)
    assert watched.losses() == []


def test_a_switch_of_branches_raises_no_alert(watched, sandbox):
    with_a_small_branch(watched.folder)
    switch_to_a_small_branch(watched.folder)
    assert len(watched.record()[0].versions) == 29
    assert watched.losses() == []


def test_a_store_whose_drive_is_away_has_not_changed(watched):
    before = watched.record()
    shutil.move(watched.folder.parent, watched.folder.parent.with_name("unplugged"))
    assert (watched.record(), watched.losses()) == (before, [])
    with pytest.raises(UserError):
        watched.upkeep.restore(watched.place, before[0].id)
    assert not watched.folder.parent.exists()


FILES = st.sampled_from(["MEMORY.md", "a.md", "笔记.md", "user/b.md", "archive/a.md"])
STEPS = st.lists(st.dictionaries(FILES, st.none() | st.binary(max_size=6), min_size=1), min_size=1, max_size=6)


@settings(max_examples=40)
@given(STEPS, st.randoms(use_true_random=False))
def test_a_restore_to_any_point_gives_that_points_bytes(service, sandbox, steps, chance):
    folder = sandbox.home / f"store-{time.monotonic_ns()}"
    write(folder / "MEMORY.md", "start")
    watched, points = Watched(service, folder), {}
    for step in steps:
        before, newest = tree(folder), watched.record()[0].id
        for file, data in step.items():
            (folder / file).unlink(missing_ok=True) if data is None else write(folder / file, data)
        if (change := watched.record()[0].id) != newest:
            points[change] = before
    for change in chance.sample(sorted(points), len(points)):
        before = tree(folder)
        if own := watched.upkeep.restore(watched.place, change):
            points[own] = before
        assert tree(folder) == points[change]
    for change, files in points.items():
        watched.upkeep.restore(watched.place, change)
        assert tree(folder) == files


def test_one_file_is_restored_and_an_unrecorded_edit_is_recorded_first(watched):
    before = tree(watched.folder)
    write(watched.folder / "fact-1.md", "one")
    write(watched.folder / "fact-2.md", "two")
    change = watched.record()[0].id
    write(watched.folder / "fact-1.md", "never seen")
    own = watched.upkeep.restore(watched.place, change, "fact-1.md")
    assert tree(watched.folder) == before | {watched.folder / "fact-2.md": b"two"}
    watched.upkeep.revert(watched.place, own)
    assert (watched.folder / "fact-1.md").read_text() == "never seen"


def test_undoing_our_change_keeps_a_line_that_an_agent_added_after_it(watched):
    before = tree(watched.folder)
    change = watched.upkeep.change(watched.place, lambda draft: moves.archive_note(draft, "fact-4.md"), "move")
    late = write(watched.folder / "fact-99.md", note("fact-99"))
    write(watched.folder / "MEMORY.md", (watched.folder / "MEMORY.md").read_bytes() + pointer(99).encode())
    watched.upkeep.revert(watched.place, change)
    gained = {late: late.read_bytes(), watched.folder / "MEMORY.md": index([*range(30), 99]).encode()}
    assert tree(watched.folder) == before | gained


def test_a_plan_that_an_agent_overtook_writes_nothing(watched):
    write(watched.folder / "MEMORY.md", index(range(30)) + lines(250))
    draft, _ = watched.upkeep.plan_compaction(watched.place, {})
    write(watched.folder / "MEMORY.md", index(range(30)) + lines(251))
    before = tree(watched.folder)
    with pytest.raises(Stale):
        watched.service.history.apply(draft, "compact")
    assert tree(watched.folder) == before


def test_a_write_that_the_guard_saw_names_its_host(watched, sandbox):
    path = watched.folder / "fact-1.md"
    check_call(
        watched.service, Caller("codex2", str(sandbox.project), {}), "write", {"file_path": str(path), "content": "x"}
    )
    write(path, "x")
    assert watched.record()[0].host == "codex2"
    write(path, "by hand")
    assert watched.record()[0].host is None


def test_forgetting_leaves_the_text_in_none_of_the_apps_files(watched, sandbox):
    for text in ("lives at zebrastreet\n" * 900, "moved to quaggalane"):
        write(watched.folder / "address.md", note("address", body=text))
        write(watched.folder / "MEMORY.md", index(range(30)) + f"- [Home](address.md) — okapihook {text[:20]}\n")
        watched.record()
        watched.service.search.follow(watched.place)
        first_delivery(watched.service, Caller("codex", str(sandbox.project), {}, "s"))
    watched.upkeep.change(watched.place, lambda draft: moves.archive_note(draft, "address.md"), "move")
    words = b"zebrastreet", b"quaggalane", b"okapihook"
    assert all(word in app_bytes(sandbox) for word in words)
    done = sandbox.run("engramory", "forget", watched.folder, "archive/address.md", "--yes")
    assert (done.returncode, done.stderr) == (0, "")
    everything = app_bytes(sandbox) + b"".join(tree(watched.folder).values())
    assert [word for word in words if word in everything] == []
    assert b"word3x0x0" in app_bytes(sandbox)
    assert watched.losses() == []


@pytest.mark.parametrize("limit", ["days", "size"])
def test_retention_drops_old_versions_but_never_a_last_known_one(watched, sandbox, monkeypatch, limit):
    (watched.folder / "fact-0.md").unlink()
    deletion = watched.record()[0].id
    for letter in "abcd":
        write(watched.folder / "big.md", ("same words".ljust(989) + f"\nversion-{letter}\n") * 600)
        watched.record()
    assert watched.losses() == []
    write(sandbox.settings, "[history]\nmaxMegabytes = 1\n" if limit == "size" else "")
    now = time.time() + 91 * 86_400 * (limit == "days")
    monkeypatch.setattr(time, "time", lambda: now)
    watched.service.history.prune()
    watched.service.history.records.database.settle()
    assert [letter for letter in "abcd" if f"version-{letter}".encode() in app_bytes(sandbox)] == ["d"]
    watched.upkeep.restore(watched.place, deletion, "fact-0.md")
    assert body(0) in (watched.folder / "fact-0.md").read_text()
    with pytest.raises(UserError, match="does not know the whole store"):
        watched.upkeep.restore(watched.place, deletion)


def test_switched_off_nothing_is_recorded(watched, sandbox):
    write(sandbox.settings, "[history]\nenabled = false\n")
    write(watched.folder / "fact-1.md", "private")
    assert len(watched.record()) == 1
    assert b"private" not in app_bytes(sandbox)


def test_a_file_above_the_limit_is_left_out_and_the_doctor_says_so(watched):
    write(watched.folder / "fact-1.md", note("fact-1", body="x\n" * FILE_LIMIT))
    assert len(watched.record()) == 1
    health = watched.upkeep.examine(watched.upkeep.draft(watched.place).store, schema=False)
    assert [(finding.code, finding.file) for finding in health.findings] == [("too-large", "fact-1.md")]


def test_a_damaged_database_is_set_aside_and_a_new_one_begun(watched, sandbox):
    watched.service.history.records.database.close()
    write(sandbox.app / "history.db", b"not a database" * 500)
    first, second = (sandbox.run("engramory", "history", watched.folder, "--json") for _ in range(2))
    assert "Traceback" not in first.stderr
    assert "set aside" in first.stderr
    assert len(json.loads(second.stdout)["changes"][0]["files"]) == 31
    (aside,) = set_aside_in(str(sandbox.app))
    with open(aside, "rb") as file:
        assert file.read() == b"not a database" * 500
    assert aside in sandbox.run("engramory", "forget", watched.folder, "fact-1.md", "--yes").stderr


def test_history_is_for_the_user_alone_and_one_from_a_newer_release_is_left_alone(watched, sandbox):
    assert {os.stat(path).st_mode & 0o077 for path in sandbox.app.glob("history.db*")} == {0}
    db = sqlite3.connect(sandbox.app / "history.db")
    db.execute("PRAGMA user_version = 99")
    db.close()
    assert "newer release" in sandbox.run("engramory", "history", watched.folder).stderr
    assert not set_aside_in(str(sandbox.app))


def test_an_agent_is_told_once_when_a_shell_pushed_its_index_over_the_cap(watched, sandbox):
    payload = {"hook_event_name": "PostToolUse", "tool_name": "Bash", "session_id": "s", "cwd": str(sandbox.project)}

    def after_shell():
        return sandbox.run("engramory-hook", "claude-code", stdin=json.dumps(payload)).stdout

    assert after_shell() == ""
    write(watched.folder / "MEMORY.md", lines(230))
    assert "230" in after_shell()
    assert after_shell() == ""


def test_a_private_note_stays_private_in_another_store(watched, sandbox):
    other = watched.service.place_named(str(make_store(sandbox.home / "other")))
    (watched.folder / "fact-1.md").chmod(0o600)
    watched.service.note_editing.move(watched.place, ["fact-1.md"], other)
    assert os.stat(other.path_of("fact-1.md")).st_mode & 0o777 == 0o600


def test_forgetting_follows_a_note_to_the_store_that_it_came_from_and_spares_a_namesake(watched, sandbox):
    other = Watched(watched.service, write(sandbox.home / "other/MEMORY.md", "- [Home](fact-1.md) — okapi\n").parent)
    write(other.folder / "fact-1.md", note("home", body="zebra"))
    watched.service.search.follow(other.place)
    watched.service.note_editing.move(other.place, ["fact-1.md"], watched.place)
    watched.upkeep.forget(watched.place, "fact-1-2.md")
    assert [word for word in (b"okapi", b"zebra") if word in app_bytes(sandbox)] == []
    assert (watched.folder / "MEMORY.md").read_bytes() == index(range(30)).encode()


def test_an_alert_outlasts_an_undo_while_the_drive_is_away(watched):
    before, drive = tree(watched.folder), watched.folder.parent
    write(watched.folder / "MEMORY.md", index(range(28)))
    (loss,) = watched.losses()
    away = drive.rename(drive.with_name("unplugged"))
    with pytest.raises(UserError, match="Offline"):
        watched.upkeep.losses.undo(watched.place, loss)
    away.rename(drive)
    watched.undo()
    assert tree(watched.folder) == before


def test_undo_replaces_nothing_while_history_is_off(watched, sandbox):
    write(watched.folder / "fact-1.md", "one line")
    assert watched.losses()
    write(sandbox.settings, "[history]\nenabled = false\n")
    with pytest.raises(UserError, match="switched off"):
        watched.undo()


def test_the_command_undoes_a_loss_that_no_app_was_there_to_see(watched, sandbox):
    before = tree(watched.folder)
    write(watched.folder / "MEMORY.md", "")
    assert "Restored" in sandbox.run("engramory", "restore", watched.folder, "--loss").stdout
    assert tree(watched.folder) == before


def test_a_store_whose_folder_was_renamed_is_restored_whole(watched):
    before = tree(watched.folder)
    write(watched.folder / "fact-1.md", "one")
    change = watched.record()[0].id
    watched.folder.rename(watched.folder.with_name("old"))
    watched.upkeep.restore(watched.place, change)
    assert tree(watched.folder) == before


def test_restoring_a_file_that_grew_too_large_says_so(watched):
    write(watched.folder / "fact-2.md", "two")
    change = watched.record()[0].id
    write(watched.folder / "fact-1.md", "x\n" * FILE_LIMIT)
    with pytest.raises(UserError, match="larger than"):
        watched.upkeep.restore(watched.place, change, "fact-1.md")


@pytest.mark.parametrize("by_git", [False, True])
def test_a_store_that_git_once_tracked_is_lost_unless_git_took_it_away(watched, by_git):
    def git(*arguments):
        command = ["git", "-c", "user.name=a", "-c", "user.email=a@example.org", *arguments]
        env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
        subprocess.run(command, cwd=watched.folder.parent, env=env, check=True, capture_output=True)

    for step in ("init", "add .", "commit -m all", "branch tracked", f"rm -r --cached {watched.folder.name}"):
        git(*step.split())
    write(watched.folder.parent / ".gitignore", watched.folder.name)
    for step in ("add .", "commit -m ignore", *(["checkout tracked", "checkout -"] if by_git else ["clean -fdx"])):
        git(*step.split())
    assert [loss.rule for loss in watched.losses()] == ([] if by_git else ["store"])


def archive_with_a_link(watched):
    watched.upkeep.change(watched.place, lambda draft: moves.archive_note(draft, "home.md"), "move")
    return "archive/home.md"


def rename_with_its_field(watched):
    old = watched.folder / "home.md"
    write(watched.folder / "flat.md", old.read_text().replace("name: home", "name: flat"))
    old.unlink()
    write(watched.folder / "MEMORY.md", index(range(30)) + "- [Flat](flat.md) — okapi\n")
    return "flat.md"


def rename_and_reuse_the_name(watched):
    rename_with_its_field(watched)
    watched.record()
    write(watched.folder / "home.md", note("home", body="another fact"))
    write(watched.folder / "MEMORY.md", index(range(30)) + "- [Flat](flat.md) — okapi\n- [New](home.md)\n")
    return "flat.md"


def settle_a_conflict(watched):
    copy = write(watched.folder / "home.sync-conflict-20260301-101010-ABCDEFG.md", note("home", body="zebra too"))
    watched.record()
    copy.unlink()
    return "home.md"


def rename_the_folder(watched):
    watched.__init__(watched.service, watched.folder.rename(watched.folder.with_name("renamed")))
    return "home.md"


@pytest.mark.parametrize(
    "past",
    [archive_with_a_link, rename_with_its_field, rename_and_reuse_the_name, settle_a_conflict, rename_the_folder],
)
def test_forgetting_reaches_what_the_note_was_before(watched, sandbox, past):
    write(watched.folder / "home.md", note("home", body="zebra, see [one](fact-1.md)"))
    write(watched.folder / "MEMORY.md", index(range(30)) + "- [Home](home.md) — okapi\n")
    watched.record()
    file = past(watched)
    watched.upkeep.forget(watched.place, file)
    assert [word for word in (b"zebra", b"okapi") if word in app_bytes(sandbox)] == []
    if past is rename_and_reuse_the_name:
        assert (watched.folder / "MEMORY.md").read_bytes() == (index(range(30)) + "- [New](home.md)\n").encode()
        assert b"another fact" in app_bytes(sandbox)


def test_forgetting_spares_a_deleted_note_that_was_wiped_by_the_same_line(watched):
    before = (watched.folder / "fact-2.md").read_bytes()
    for file in ("fact-1.md", "fact-2.md"):
        write(watched.folder / file, "TODO\n")
    change = watched.record()[0].id
    (watched.folder / "fact-2.md").unlink()
    watched.upkeep.forget(watched.place, "fact-1.md")
    watched.upkeep.restore(watched.place, change, "fact-2.md")
    assert (watched.folder / "fact-2.md").read_bytes() == before


@pytest.mark.parametrize(
    ("entry", "left"),
    [
        ("- [Home](home.md) — okapi\n  and more okapi\n", ""),
        ("- [Home](home.md) — okapi, see [[fact-1]]\n", ""),
        ("- [Home](h%6Fme.md) — okapi; [Work](work.md) — job\n", "- [Work](work.md) — job\n"),
        ("- [Home](home.md) — okapi\n    - [Work](work.md)\n", "- [Work](work.md)\n"),
    ],
)
def test_forgetting_takes_the_whole_entry_and_leaves_other_pointers(watched, sandbox, entry, left):
    for name in ("home", "work"):
        write(watched.folder / f"{name}.md", note(name))
    aside = write(watched.folder / "archive/old.md", note("old", body="- We chose tabs, as [[home]] says."))
    before = aside.read_bytes()
    write(watched.folder / "MEMORY.md", entry + index(range(30)))
    watched.upkeep.forget(watched.place, "home.md")
    assert (watched.folder / "MEMORY.md").read_bytes() == (left + index(range(30))).encode()
    assert b"okapi" not in app_bytes(sandbox)
    assert aside.read_bytes() == before


def test_forgetting_takes_a_link_from_a_line_that_also_holds_a_reference(watched):
    write(watched.folder / "home.md", note("home"))
    write(watched.folder / "MEMORY.md", "- [One][1] [Home](home.md)\n\n[1]: fact-1.md\n")
    watched.upkeep.forget(watched.place, "home.md")
    assert (watched.folder / "MEMORY.md").read_text() == "- [One][1] \n\n[1]: fact-1.md\n"
