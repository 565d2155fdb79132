import json
import os

import pytest

from engramory_desktop.messages import UserError
from engramory_desktop.service.facade import Service
from engramory_desktop.service.suggestions import reading
from tests.support.repositories import commit, git
from tests.support.sandbox import tree, write
from tests.support.suggestions import codes, remember, repositories, suggested

RULE = "Never add Co-Authored-By lines to commits"


def own(folder):
    return folder / ".engramory-memory"


def notes_of(*stores):
    return {path: data for store in stores for path, data in tree(store).items()}


def connect(sandbox, *hosts):
    for host in hosts:
        done = sandbox.run("engramory", "connect", host)
        assert done.returncode == 0, done.stderr


@pytest.fixture
def copies(sandbox):
    remember(sandbox.global_store, "role", "Works on payments")
    stores = [own(folder) for folder in repositories(sandbox)]
    for store in stores:
        remember(store, "no-coauthor", RULE)
    return stores


def test_a_repeated_rule_moves_to_global_and_one_undo_restores_every_store(sandbox, service, copies):
    for store in copies:
        file = store / "no-coauthor.md"
        write(file, file.read_text().replace("type:", "scope: repo\ntype:"))
    before = notes_of(sandbox.global_store, *copies)
    (suggestion,) = suggested(service)

    steps = service.suggestions.carry_out(suggestion)

    assert "scope: global" in (sandbox.global_store / "no-coauthor.md").read_text()
    assert f"(no-coauthor.md) — {RULE}" in (sandbox.global_store / "MEMORY.md").read_text()
    for store in copies:
        assert (store / "archive/retired/no-coauthor.md").read_bytes() == before[store / "no-coauthor.md"]
        assert "no-coauthor" not in (store / "MEMORY.md").read_text()
    assert codes(service) == []
    service.suggestions.undo(steps)
    assert notes_of(sandbox.global_store, *copies) == before
    for store in service.survey().stores:
        service.upkeep.look_for_losses(store.place)
        assert service.upkeep.open_losses(store.place) == []


def test_the_global_store_is_made_if_need_be(sandbox, service):
    for folder in repositories(sandbox):
        remember(own(folder), "先测试", "提交前必须先运行测试")
    steps = service.suggestions.carry_out(*suggested(service))
    assert "提交前必须先运行测试" in (sandbox.global_store / "MEMORY.md").read_text("utf-8")
    service.suggestions.undo(steps)
    (made,) = (store for store in service.survey().stores if store.place.kind == "global")
    assert (made.has_index, made.problem, made.notes) == (True, None, ())


def test_a_copy_in_global_is_the_one_that_stays(sandbox, service, copies):
    remember(sandbox.global_store, "trailers", RULE)
    (suggestion,) = suggested(service)
    before = tree(sandbox.global_store)
    service.suggestions.carry_out(suggestion)
    assert tree(sandbox.global_store) == before
    assert not any((store / "no-coauthor.md").exists() for store in copies)


def test_a_rule_is_only_moved_once_its_agents_are_connected_and_new_readers_are_named(sandbox, service):
    for folder in repositories(sandbox):
        remember(sandbox.claude_memory(folder), "no-coauthor", RULE)
    connect(sandbox, "codex")
    assert codes(service) == []
    connect(sandbox, "claude-code")
    (suggestion,) = suggested(service)
    assert str(suggestion.message).endswith("newly reach Codex.")
    service.settings_file.update({"companion": True, "audience": "social"})
    assert codes(service) == []


@pytest.mark.parametrize("case", ["paused", "tracked", "hidden", "character", "opposite", "disputed"])
def test_a_copy_that_must_stay_does_not_count(sandbox, service, copies, case):
    folder = copies[0].parent
    assert codes(service) == ["repeated"]
    if case == "paused":
        assert sandbox.run("engramory", "pause", folder).returncode == 0
    elif case == "tracked":
        git(folder, "add", "-f", ".")
    elif case == "hidden":
        service.settings_file.set_member("hiddenStores", str(copies[0]), True)
    elif case == "character":
        table = f"\n[characters.Fish]\nfolders = [{json.dumps(str(folder))}]\n"
        write(sandbox.settings, "companion = true\n" + sandbox.settings.read_text() + table)
    else:
        store = copies[0] if case == "opposite" else sandbox.global_store
        remember(store, "no-coauthor", "Always add Co-Authored-By lines to commits")
    assert "repeated" not in codes(service)


def test_a_secret_is_neither_quoted_nor_spread(sandbox, service):
    rule = f"Always deploy with the token ghp_{'aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6'}"
    for folder in repositories(sandbox):
        remember(own(folder), "deploy", rule)
    remember(own(folder), "deploy-again", rule)
    (suggestion,) = suggested(service)
    assert suggestion.code == "similar"
    assert "aB3dE6" not in str(suggestion.quotes) + service.suggestions.text_of(suggestion.notes[0])


def test_a_fact_that_projects_happen_to_share_is_no_rule(sandbox, service):
    for folder in repositories(sandbox):
        remember(own(folder), "database", "The data lives in Postgres 16", kind="project")
    assert codes(service) == []


def test_nothing_changes_if_a_note_was_written_meanwhile_or_global_is_full(sandbox, service, copies):
    (suggestion,) = suggested(service)
    remember(copies[2], "no-coauthor", RULE, f"{RULE}\n\nExcept when pairing.")
    before = notes_of(sandbox.global_store, *copies)
    with pytest.raises(UserError, match="has changed"):
        service.suggestions.carry_out(suggestion)
    assert notes_of(sandbox.global_store, *copies) == before
    write(sandbox.global_store / "MEMORY.md", "- a line\n" * 200)
    before = notes_of(sandbox.global_store, *copies)
    with pytest.raises(UserError, match="no room"):
        service.suggestions.carry_out(*suggested(service))
    assert notes_of(sandbox.global_store, *copies) == before


def test_a_dismissal_lasts_even_when_another_project_gets_a_copy(sandbox, service, copies):
    service.suggestions.set_dismissed(*suggested(service))
    (fourth,) = repositories(sandbox, ["docs"])
    remember(own(fourth), "no-coauthor", RULE)
    assert codes(Service(sandbox.env)) == []


def test_only_notes_that_one_agent_is_given_are_paired(sandbox, service):
    shop, blog = repositories(sandbox, ["shop", "blog"])
    remember(own(shop), "npm", "Use npm, not pnpm")
    remember(own(blog), "pnpm", "Use pnpm, not npm")
    remember(shop / ".claude/agent-memory/reviewer", "pnpm", "Use pnpm, not npm")
    remember(sandbox.claude_memory(shop), "pnpm", "Use pnpm, not npm")
    fish = remember(sandbox.home / "fish", "pnpm", "Use pnpm, not npm").parent
    table = f"\n[characters.Fish]\npresets = ['fish']\nstore = {json.dumps(str(fish))}\n"
    write(sandbox.settings, "companion = true\n" + sandbox.settings.read_text() + table)
    assert codes(service) == []
    connect(sandbox, "claude-code")
    (suggestion,) = suggested(service)
    assert {one.place.path for one in suggestion.notes} == {str(own(shop)), str(sandbox.claude_memory(shop))}


def test_the_note_that_stays_gets_a_pointer_if_only_the_other_had_one(sandbox, service):
    (shop,) = repositories(sandbox, ["shop"])
    remember(own(shop), "pnpm", "Use pnpm, not npm")
    write(own(shop) / "MEMORY.md", "")
    remember(sandbox.global_store, "npm", "Use npm, not pnpm")
    (suggestion,) = suggested(service)
    assert "other projects have neither" in str(suggestion.cautions[1])
    service.suggestions.carry_out(suggestion, 1)
    assert "(pnpm.md)" in (own(shop) / "MEMORY.md").read_text()
    assert (sandbox.global_store / "archive/retired/npm.md").exists()


CORRECTIONS = [
    # The hook, the note before and after as description and body, and the hook that is then right.
    ("port 5432", ("Staging runs on port 5432",), ("Staging runs on port 6543",), "port 6543"),
    ("DB on 5432", ("The database", "It is on 5432."), ("The database", "It is on 6543 (was 5432)."), "DB on 6543"),
    (None, ("Port is 5432",), ("Port is 5432", "Port is 6543"), "Port is 6543"),
    ("ask Priya", ("Priya owns the billing code",), ("Marco owns the billing code",), "ask Marco"),
    (None, ("Deploys go to Heroku",), ("We ship on Fly.io now",), "We ship on Fly.io now"),
    (None, ("Use npm, not pnpm",), ("Use pnpm, not npm",), "Use pnpm, not npm"),
    (None, ("Mock the database in tests",), ("Never mock the database in tests",), "Never mock the database in tests"),
    (None, ("Launch is on 2026-03-05",), ("Launch is on 2026-04-12",), "Launch is on 2026-04-12"),
    ("API at api.old.dev", ("Base URL: api.old.dev/v1",), ("Base URL: api.new.dev/v1",), "API at api.new.dev"),
    ("端口5432", ("数据库端口是5432",), ("数据库端口是6543",), "端口6543"),
    (None, ("用户住在杭州",), ("用户住在苏州",), "用户住在苏州"),
    ("周二发版", ("每周二发布新版本",), ("每周四发布新版本",), "周四发版"),
    (None, ("Keep replies brief",), ("Keep replies concise and friendly",), None),
    (None, ("Staging runs on port 5432",), ("Staging runs on port 5432", "It is on 5432. Redis is on 6379."), None),
    (None, ("Run the tests before a commit",), ("Before each commit, run all tests",), None),
    ("3 things to know", ("Uploads", "Retry at most 3 times."), ("Uploads", "Retry at most 5 times."), None),
    ("at most 3 tries", ("Uploads", "Try at most 3 times."), ("Uploads", "Try at most 5 times."), "at most 5 tries"),
    ("DB on 5432", ("Port is 5432", "Connect to 5432."), ("Port is 6543", "Connect to 5432."), "DB on 6543"),
    ("was 5432, now 6543", ("Port is 5432",), ("Port is 6543",), None),
    ("uses npm", ("Install with npm",), ("Install with pnpm, not npm",), "uses pnpm"),
    (None, ("The user's cat is called Mochi",), ("The user's cat is called Miso",), "The user's cat is called Miso"),
    (None, ("Timeout is 30s",), ("Timeout is 2 minutes",), "Timeout is 2 minutes"),
    (None, ("部署在阿里云",), ("部署在腾讯云",), "部署在腾讯云"),
    (None, ("The API is rate limited",), ("The API is rate limited to 100 calls a minute",), None),
    ("how we deploy", ("Deploy with make ship",), ("Deploy with make release",), None),
    (None, ("Use pnpm", "We got burned in 2024."), ("Use pnpm", "We got burned in 2025."), None),
]


@pytest.mark.parametrize(("hook", "old", "new", "right"), CORRECTIONS)
def test_an_index_line_follows_a_corrected_note(sandbox, service, hook, old, new, right):
    store = sandbox.global_store
    remember(store, "fact", *old, hook=hook)
    index = store / "MEMORY.md"
    write(index, b"\xef\xbb\xbf# Memory\r\n" + index.read_bytes().replace(b"\n", b"\r\n") + b"\xff odd")
    assert codes(service) == []
    remember(store, "fact", *new)
    assert codes(service) == ["outdated-pointer"] * bool(right)
    if right:
        service.suggestions.carry_out(*suggested(service))
        assert index.read_bytes() == f"\ufeff# Memory\r\n- [fact](fact.md) — {right}\r\n".encode() + b"\xff odd"
        assert codes(service) == []


@pytest.mark.parametrize(
    ("line", "description", "right"),
    [
        ("- [DB](fact.md) — on port 5432", "Staging is on port 6543", "- [DB](fact.md) — on port 6543"),
        ("| [DB](fact.md) | on port 5432 |", "Staging is on port 6543", "| [DB](fact.md) | on port 6543 |"),
        ("- [Node 18](fact.md) — needs Node 18", "Needs Node 22", "- [Node 22](fact.md) — needs Node 22"),
        ("- [[fact]]: use npm, not pnpm", "Use pnpm, not npm", "- [[fact]] — Use pnpm, not npm"),
        ("- [DB](fact.md) — 3 things to know", "Staging is on port 6543", None),
        ("```\n- [DB](fact.md) — on port 5432\n```", "Staging is on port 6543", None),
    ],
)
def test_a_line_that_was_outdated_before_history_began(sandbox, service, line, description, right):
    remember(sandbox.global_store, "fact", description)
    write(sandbox.global_store / "MEMORY.md", f"{line}\n")
    assert [one.new_line for one in suggested(service)] == ([right] if right else [])


def test_a_path_is_missing_only_if_the_repository_once_had_it(sandbox, service):
    (shop,) = repositories(sandbox, ["shop"])
    for file in ("src/pay/old.py", "src/legacy/a.py", "a/util.py", "b/util.py", ".env.local", "文档/部署.md"):
        commit(shop, file)
    bodies = {
        "plain": "Refunds start in `src/pay/old.py:12`.",
        "bare": "See old.py.",
        "absolute": f"Open {shop}/src/pay/old.py first",
        "chinese": "退款逻辑在src/pay/old.py里。",
        "quoted": "步骤见 `文档/部署.md`",
        "folder": "Leave src/legacy/ alone",
        "fine-never-had": "Make src/pay/new.py",
        "fine-namesake": "Helpers live in util.py",
        "fine-ignored": "Keys are in .env.local",
        "fine-knows": "src/pay/old.py was removed in March.",
        "fine-address": "https://example.invalid/src/pay/old.py",
    }
    for name, body in bodies.items():
        remember(own(shop), name, name, body, "reference")
    assert "missing-path" not in codes(service)
    git(shop, "rm", "-r", "src/legacy", "a/util.py", ".env.local", "文档")
    git(shop, "mv", "src/pay/old.py", "src/pay/refunds.py")
    commit(shop, ".gitignore", ".env.local\n")

    found = {one.notes[0].note.name: one for one in suggested(service) if one.code == "missing-path"}

    assert found.keys() == {name for name in bodies if not name.startswith("fine")}
    service.suggestions.carry_out(found["plain"])
    assert (own(shop) / "archive/retired/plain.md").exists()


def test_only_a_changed_note_is_read_again(sandbox, service, copies, monkeypatch):
    suggested(service)
    read, read_file = [], reading.read_file
    monkeypatch.setattr(reading, "read_file", lambda root, file: read.append(file) or read_file(root, file))
    suggested(service)
    assert read == []
    remember(copies[0], "other", "Refunds need two approvals")
    suggested(service)
    assert read == ["other.md", "MEMORY.md"]


def test_the_command_prints_them_and_the_doctor_does_not(sandbox, copies):
    (printed,) = json.loads(sandbox.run("engramory", "review", "--json").stdout)["suggestions"]
    assert printed.keys() == {"code", "notes", "message"}
    assert printed["code"] == "repeated"
    assert sorted(os.path.join(one["store"], one["file"]) for one in printed["notes"]) == sorted(
        str(store / "no-coauthor.md") for store in copies
    )
    done = sandbox.run("engramory", "review")
    assert done.returncode == 0, done.stderr
    assert printed["message"] in done.stdout
    assert "repeated" not in sandbox.run("engramory", "doctor", copies[0]).stdout
