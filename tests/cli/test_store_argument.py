"""What the STORE of a command may be."""

import json

import pytest

from engramory_desktop.hosts.claude_code.memory import slug
from engramory_desktop.messages import UserError
from tests.support.sandbox import make_store, tree, write


@pytest.fixture
def repository(sandbox):
    (sandbox.project / ".git").mkdir()
    write(sandbox.project / "node_modules/left-pad/CHANGES.md", "Changes.\n")
    write(sandbox.project / "docs/guide.md", "A guide.\n")
    write(sandbox.project / "src/main.py", "")
    return sandbox.project


def claude_memory(sandbox, project):
    return make_store(sandbox.home / ".claude/projects" / slug(str(project)) / "memory", ["a"])


def test_fixing_a_repository_fixes_its_memory_and_leaves_its_files_alone(sandbox, repository):
    memory, before = claude_memory(sandbox, repository), tree(repository)
    write(memory / "b.md", "Text.\n")
    done = sandbox.run("engramory", "doctor", ".", "--fix")
    assert (done.returncode, tree(repository)) == (0, before)
    assert memory.parent.name in done.stderr
    assert "(b.md)" in (memory / "MEMORY.md").read_text()


@pytest.mark.parametrize("folder", [".", "docs"])
def test_no_index_is_made_in_a_folder_that_is_no_store(sandbox, repository, folder):
    before = tree(repository)
    sandbox.run("engramory", "history", folder)  # Having been looked at makes no folder a store.
    done = sandbox.run("engramory", "doctor", folder, "--fix")
    assert (done.returncode, tree(repository)) == (1, before)
    assert "memory" in done.stderr


def test_every_command_takes_a_project_or_a_name(sandbox, repository):
    store = make_store(repository / ".engramory-memory", ["a", "b"])
    sandbox.configure(projects=[repository])
    shown = json.loads(sandbox.run("engramory", "status", ".", repository.name.upper(), "--json").stdout)
    assert [one["path"] for one in shown["stores"]] == [str(store)]
    for command in (["history", "."], ["compact", repository.name], ["restore", ".", "--loss"]):
        assert sandbox.run("engramory", *command).returncode == 0
    sandbox.run("engramory", "forget", ".", "b.md", "--yes")
    assert sorted(path.name for path in store.iterdir()) == ["MEMORY.md", "a.md"]


def test_a_folder_below_the_top_means_the_project_unless_it_is_markdown_meant_as_it_is(
    service, repository, monkeypatch
):
    store, inner = make_store(repository / ".engramory-memory"), make_store(repository / "notes")
    meant = [service.place_named(str(repository / folder)).path for folder in ("src", "docs", "notes")]
    assert meant == [str(store), str(repository / "docs"), str(inner)]
    monkeypatch.chdir(repository / "docs")
    assert service.place_named(".").path == str(store)


def test_a_name_that_two_stores_share_lists_them(sandbox, service):
    stores = [make_store(sandbox.home / owner / "shop/.engramory-memory") for owner in ("one", "two")]
    sandbox.configure(projects=[store.parent for store in stores])
    with pytest.raises(UserError, match=r"several stores.*one.shop.*two.shop"):
        service.place_named("shop")


def test_a_repository_with_an_index_of_its_own_and_memory_elsewhere_is_not_guessed(sandbox, service, repository):
    index = write(repository / "MEMORY.md", "")
    assert [note.file for note in service.survey([str(repository)]).stores[0].notes] == ["docs/guide.md"]
    claude_memory(sandbox, repository)
    with pytest.raises(UserError, match=r"several stores.*MEMORY\.md"):
        service.place_named(str(repository))
    assert service.place_named(str(index)).path == str(repository)


def test_a_store_that_lost_its_index_is_still_a_store(sandbox, service):
    store = make_store(sandbox.home / "notes", ["a"])
    service.history.record(service.place_named(str(store)))
    (store / "MEMORY.md").unlink()
    service.history.record(service.place_named(str(store)))
    assert service.place_named(str(store), may_make_index=True).path == str(store)
