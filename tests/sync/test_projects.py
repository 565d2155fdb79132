"""Projects' stores find their project and their kind of place on each machine."""

import json
import shutil
import subprocess

import pytest

from tests.support.machines import ORIGIN, files_of
from tests.support.repositories import clone, commit, make_repository
from tests.support.sandbox import make_store, note, write


def states(status):
    return sorted(store.state for store in status.stores)


@pytest.fixture
def saved(world, laptop):
    """Claude Code's store for a project on the laptop, already sent."""

    def steps():
        laptop.install_claude()
        make_store(laptop.claude_memory(laptop.check_out("src/shop-api")), ["deploys"])
        laptop.set_up()

    world.prepare(steps)
    return laptop.claude_memory(laptop.home / "src/shop-api")


def test_clones_at_different_paths_get_the_same_memory(world, laptop, desk, saved):
    desk.install_claude()
    there = desk.claude_memory(desk.check_out("work/api", "git@example.invalid:Team/shop"))
    desk.set_up()
    assert files_of(there) == files_of(saved)

    write(there / "tests.md", note("tests"))
    desk.sync(), laptop.sync()
    assert files_of(there) == files_of(saved) and "tests.md" in files_of(saved)
    assert str(world.root) not in world.everything_ever() and "-home-" not in world.everything_ever()
    assert not [*laptop.home.glob(".claude/**/.git"), *desk.kept.glob("*")]


def test_joining_gives_the_union(world, laptop, desk, saved):
    desk.install_claude()
    there = make_store(desk.claude_memory(desk.check_out("work/api")), ["tests"])
    desk.set_up(), laptop.sync()
    assert files_of(there) == files_of(saved)
    assert sorted(files_of(saved)["MEMORY.md"].splitlines()) == ["- [deploys](deploys.md)", "- [tests](tests.md)"]
    assert len([path for path in world.files() if path.endswith("project.json")]) == 1


def test_without_its_agent_a_store_keeps_its_rule_of_sharing(laptop, desk, saved):
    project = desk.check_out("work/api")
    desk.set_up()
    (stand_in,) = (path for path in desk.kept.iterdir() if path.is_dir())
    assert files_of(stand_in) == files_of(saved) and not (desk.home / ".claude").exists()
    assert "deploys" not in desk.context(project, "codex")

    with desk.service() as service:
        assert service.connections.agents().could_share_with("codex")  # So that the window offers the choice.

    desk.configure(shareClaudeMemoryWith=["codex"])
    assert "deploys" in desk.context(project, "codex")
    assert "deploys" not in desk.context(project, "dsh") + desk.context(desk.project, "codex")
    with desk.service() as service:
        registry = service.requests.databases.projects()
        assert registry.store_for_saving(registry.project_at(str(project))) != str(stand_in)


def test_a_stand_in_hands_over_once_its_agent_is_installed(laptop, desk, saved):
    project = desk.check_out("work/api")
    desk.set_up()
    (stand_in,) = (path for path in desk.kept.iterdir() if path.is_dir())
    write(stand_in / "unsent.md", note("unsent"))
    desk.install_claude()
    make_store(desk.claude_memory(project), ["own"])

    desk.sync(), laptop.sync()
    assert set(files_of(saved)) == {"MEMORY.md", "deploys.md", "unsent.md", "own.md"}
    assert files_of(desk.claude_memory(project)) == files_of(saved)
    assert not list(desk.kept.iterdir())
    assert [store["path"] for store in desk.status()["stores"]] == [str(desk.claude_memory(project))]


def test_memory_waits_and_is_there_for_the_first_agent(laptop, desk, saved):
    desk.install_claude()
    assert states(desk.set_up()) == ["waiting"]
    assert "deploys" not in desk.context(desk.project, "claude-code")

    project = desk.check_out("work/api")
    assert "deploys" in desk.context(project, "claude-code")
    assert states(desk.sync()) == ["synced"]
    assert files_of(desk.claude_memory(project)) == files_of(saved)


@pytest.mark.parametrize("answer", ["join", "apart"])
def test_a_fork_is_asked_about(world, laptop, desk, saved, answer):
    desk.install_claude()
    there = make_store(desk.claude_memory(desk.check_out("fork", "https://example.invalid/me/shop")), ["mine"])
    status = desk.set_up()
    assert states(status) == ["unsure", "waiting"] and "same first commit" in str(status.notices[0].message)
    assert "deploys.md" not in files_of(there) and "mine" not in world.everything_ever()

    (question,) = json.loads(desk.command("projects", "--json").stdout)["questions"]
    assert desk.command("projects", answer, question["project"], question["other"]).returncode == 0
    assert not desk.sync().notices and not laptop.sync().notices
    assert "mine" in world.everything_ever()
    assert ("deploys.md" in files_of(there)) == ("mine.md" in files_of(saved)) == (answer == "join")
    assert json.loads(laptop.command("projects", "--json").stdout)["questions"] == []


def test_plain_folders_of_one_name_are_asked_about(laptop, desk):
    make_store(laptop.work_in(laptop.project) / ".engramory-memory", ["one"])
    make_store(desk.work_in(desk.project) / ".engramory-memory", ["two"])
    laptop.set_up()
    assert "same name" in str(desk.set_up().notices[0].message)


def test_an_unrelated_repository_of_the_same_name_gets_nothing(desk, saved):
    desk.install_claude()
    other = desk.work_in(make_repository(desk.home / "src" / "shop-api", "https://example.invalid/else/shop-api"))
    assert not desk.set_up().notices
    assert "deploys" not in desk.context(other, "claude-code") and not desk.claude_memory(other).exists()


def test_each_kind_travels_separately_and_nothing_is_made_in_a_checkout(world, laptop, desk, saved):
    here, there = laptop.home / "src/shop-api", desk.check_out("work/api")
    make_store(here / ".engramory-memory", ["top"])
    make_store(here / "web" / "前端" / ".engramory-memory", ["buttons"])
    laptop.work_in(here / "web" / "前端")
    laptop.sync(), desk.set_up()
    slots = {path.split("/")[2] for path in world.files() if path.count("/") == 3}
    assert slots == {"claude-code", "folder", "folder@web%2F前端"}
    assert not list(there.rglob(".engramory-memory"))
    assert "top" in desk.context(there, "codex") and "buttons" not in desk.context(there, "codex")
    (there / "web" / "前端").mkdir(parents=True)
    assert "buttons" in desk.context(there / "web" / "前端", "codex")

    desk.command("init", there)
    desk.sync()
    assert "top.md" in files_of(there / ".engramory-memory")


def test_the_store_that_the_app_keeps_is_one_store_on_both(laptop, desk):
    stores = []
    for machine, name in ((laptop, "one"), (desk, "two")):
        project = machine.check_out()
        with machine.service() as service:
            registry = service.requests.databases.projects()
            stores.append(
                make_store(machine.kept / registry.store_for_saving(registry.project_at(str(project))), [name])
            )
        machine.set_up()
    laptop.sync()
    assert files_of(stores[0]) == files_of(stores[1]) and len(files_of(stores[0])) == 3


def test_gemini_clis_store_reaches_its_folder(laptop, desk):
    def memory_of(machine, project):
        return write(machine.home / ".gemini" / "tmp" / "api" / ".project_root", str(project)).parent / "memory"

    here, project = make_store(memory_of(laptop, laptop.check_out()), ["gem"]), desk.check_out("work/api")
    laptop.set_up(), desk.set_up()
    assert "gem" in desk.context(project, "gemini-cli") and "[gem]" not in desk.context(project, "codex")
    there = memory_of(desk, project)
    desk.sync()
    assert files_of(there) == files_of(here)


def test_a_store_that_git_tracks_is_left_out(world, laptop):
    project = laptop.check_out()
    commit(project, ".engramory-memory/MEMORY.md", "- the team's\n")
    make_store(laptop.global_store)
    assert states(laptop.set_up()) == ["left out", "synced"]
    assert "team" not in world.everything_ever()


def test_a_store_that_was_left_out_stays_so_when_its_project_moves(world, laptop):
    project = laptop.check_out()
    make_store(laptop.global_store)
    laptop.set_up(left_out=[make_store(project / ".engramory-memory", ["client"])])
    laptop.work_in(project.rename(project.with_name("renamed")))
    assert states(laptop.sync()) == ["left out", "synced"]
    assert "client" not in world.everything_ever() and "shop" not in world.everything_ever()


def test_a_moved_project_keeps_its_folder_in_the_repository(world, laptop, desk, saved):
    old = laptop.home / "src/shop-api"
    make_store(old / ".engramory-memory", ["top"])
    laptop.sync()
    before = world.files()
    new = laptop.work_in(old.rename(old.with_name("renamed")))
    assert laptop.command("move", saved, new).returncode == 0
    assert not laptop.sync().notices
    assert set(world.files()) == set(before)
    write(laptop.claude_memory(new) / "later.md", note("later"))
    laptop.sync()
    assert [path for path in world.files() if path.endswith("/claude-code/later.md")]


def test_merging_two_stores_travels(world, laptop, desk, saved):
    project = laptop.home / "src/shop-api"
    own = make_store(project / ".engramory-memory", ["top", "b", "c", "d", "e", "f"])
    laptop.sync()
    with laptop.service() as service:
        service.upkeep.move_store(service.place_named(str(own)), service.place_named(str(saved)))
    assert not laptop.sync().notices
    assert [path.split("/")[2] for path in world.files() if path.endswith("top.md")] == ["claude-code"]
    assert not own.exists()


def test_a_deleted_checkout_deletes_nothing_and_a_new_clone_gets_its_memory(world, laptop):
    project = laptop.check_out()
    make_store(project / ".engramory-memory", ["top"])
    laptop.set_up()
    shutil.rmtree(project)
    laptop.sync()
    assert "top" in laptop.context(laptop.check_out("again"), "codex")


def test_an_origin_that_is_a_folder_is_not_named(world, laptop, desk):
    for machine in (laptop, desk):
        make_store(machine.check_out("api", str(world.upstream())) / ".engramory-memory", [machine.name])
        machine.set_up()
    assert "laptop.md" in files_of(desk.home / "api" / ".engramory-memory")
    assert str(world.root) not in world.everything_ever()


def test_a_deleted_home_gets_every_note_back(world, laptop, saved):
    make_store(laptop.global_store, ["me", "archive/old"])
    make_store(laptop.work_in(laptop.project) / ".engramory-memory", ["plain"])
    laptop.sync()
    before = files_of(laptop.global_store), files_of(saved)
    shutil.rmtree(laptop.root)

    laptop = world.machine("laptop")
    assert laptop.command("sync", "setup", world.repository, "--yes").returncode == 0
    assert files_of(laptop.global_store) == before[0]
    assert {path.name for path in laptop.kept.rglob("*.md")} == {"MEMORY.md", "deploys.md", "plain.md"}
    laptop.install_claude()
    project = laptop.check_out("elsewhere", ORIGIN)
    laptop.sync()
    assert files_of(laptop.claude_memory(project)) == before[1]


def test_losing_the_apps_files_adds_no_second_copy(world, laptop, desk, saved):
    desk.check_out()
    desk.set_up()
    before = world.files()
    for machine in (laptop, desk):
        shutil.rmtree(machine.app)
        machine.work_in(machine.home / "src/shop-api")
        assert states(machine.set_up()) == ["synced"]
    assert world.files() == before


def test_a_link_that_takes_a_stores_place_is_not_followed(world, laptop):
    store = make_store(laptop.check_out() / ".engramory-memory")
    laptop.set_up()
    shutil.rmtree(store)
    store.symlink_to(make_store(laptop.home / "diary", ["dreams"]))
    laptop.sync()
    assert "dreams" not in world.everything_ever()


def test_a_project_that_git_is_slow_to_identify_is_still_matched(laptop, desk, saved, monkeypatch):
    desk.install_claude()
    project = clone(laptop.world.upstream(), desk.home / "api", ORIGIN)
    there = make_store(desk.claude_memory(project), ["own"])
    monkeypatch.setattr("engramory_desktop.service.catalog.CALL_SECONDS", 0)
    assert states(desk.set_up()) == ["synced"] and "deploys.md" in files_of(there)


@pytest.mark.parametrize("name", ["दुकान", "商店", "my shop.v2", "---", "x" * 200])
def test_a_project_of_any_name_is_sent_once(world, laptop, desk, name):
    make_store(laptop.check_out(name) / ".engramory-memory", ["top"])
    laptop.set_up(), laptop.sync(), desk.set_up()
    assert not laptop.sync().notices and len([path for path in world.files() if path.endswith("top.md")]) == 1
    assert "top" in desk.context(desk.check_out(), "codex")


def test_the_stores_of_two_checkouts_stay_two_and_both_arrive(world, laptop, desk, saved):
    second = make_store(laptop.claude_memory(laptop.check_out("src/second")), ["other"])
    laptop.sync()
    desk.install_claude()
    project = desk.check_out("work/api")
    desk.set_up(), desk.sync(), laptop.sync()
    assert files_of(desk.claude_memory(project)) == files_of(saved) != files_of(second)
    assert "[other]" in desk.context(project, "claude-code")
    assert desk.sync().sent == laptop.sync().sent == 0


def test_the_hook_gives_waiting_memory_to_the_first_conversation_with_the_app_closed(laptop, desk, saved):
    desk.set_up()
    project = clone(laptop.world.upstream(), desk.home / "api", ORIGIN)
    payload = {"hook_event_name": "SessionStart", "source": "startup", "session_id": "s", "cwd": str(project)}
    with desk.service() as service:
        command = service.connections.installation().hook_arguments("claude-code")
    done = subprocess.run(command, input=json.dumps(payload), env=desk.env, capture_output=True, text=True, check=True)
    assert "[deploys](deploys.md)" in done.stdout


def test_a_project_that_was_left_out_whole_keeps_its_later_stores_too(world, laptop):
    laptop.install_claude()
    project = laptop.check_out()
    make_store(laptop.global_store)
    laptop.set_up(left_out=[make_store(project / ".engramory-memory", ["client"])])
    make_store(laptop.claude_memory(project), ["client"])
    laptop.sync()
    assert laptop.command("sync", "setup", world.repository, "--yes").stdout.count("LEFT OUT") == 2
    assert "client" not in world.everything_ever()


def test_a_store_that_is_away_stays_left_out_when_setup_is_run_again(world, laptop):
    store = make_store(laptop.check_out() / ".engramory-memory", ["client"])
    make_store(laptop.global_store)
    laptop.set_up(left_out=[store])
    away = (laptop.home / "src").rename(laptop.root / "away")
    assert laptop.command("sync", "setup", world.repository, "--yes", cwd=laptop.home).returncode == 0
    away.rename(laptop.home / "src")
    laptop.sync()
    assert "client" not in world.everything_ever()


def test_memory_arrives_where_an_agent_that_is_not_connected_has_worked(laptop, desk, saved):
    desk.install_claude()
    desk.set_up()
    project = clone(laptop.world.upstream(), desk.home / "api", ORIGIN)
    write(desk.claude_memory(project).parent / "talk.jsonl", json.dumps({"cwd": str(project)}) + "\n")
    desk.sync()
    assert files_of(desk.claude_memory(project)) == files_of(saved)


def test_a_shallow_clone_with_no_memory_of_its_own_is_asked_about(desk, saved):
    desk.check_out("api", ORIGIN, "--depth=1")
    (notice,) = desk.set_up().notices
    assert notice.code == "question" and "same git remote" in str(notice.message)
