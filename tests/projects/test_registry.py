import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engramory_desktop.projects.checkouts import normalised_origin
from engramory_desktop.projects.matches import possible_matches
from engramory_desktop.projects.registry import ProjectRegistry
from tests.support.repositories import clone, commit, git, make_repository
from tests.support.sandbox import tree, write

ORIGIN = "https://example.invalid/team/shop.git"


@pytest.fixture
def registry(sandbox):
    return ProjectRegistry(str(sandbox.app), str(sandbox.home))


@pytest.fixture
def id_of(registry):
    return lambda folder: (project := registry.project_at(str(folder), seconds=20)) and project.id


@pytest.fixture
def shop(sandbox):
    return make_repository(sandbox.project, ORIGIN)


def test_subfolders_worktrees_and_links_are_one_project_and_nothing_is_written_there(sandbox, shop, id_of):
    git(shop, "worktree", "add", sandbox.home / "feature")
    (shop / "src").mkdir()
    (sandbox.home / "link").symlink_to(shop)
    before = tree(shop)
    assert len({id_of(folder) for folder in (shop / "src", sandbox.home / "feature", sandbox.home / "link", shop)}) == 1
    assert tree(shop) == before


def test_the_home_folder_is_no_project_even_as_a_repository(sandbox, id_of):
    make_repository(sandbox.home)
    (other := sandbox.home / "notes").mkdir()
    assert [id_of(sandbox.home), id_of(sandbox.root.anchor), id_of(sandbox.home / "missing")] == [None] * 3
    assert None is not id_of(sandbox.project) != id_of(other)


def test_clones_are_one_project_however_their_origin_is_spelt(sandbox, shop, id_of, registry):
    second = clone(shop, sandbox.home / "api", "git@Example.invalid:team/shop")
    third = clone(shop, sandbox.home / "ci", "https://bot:s3cr3t@example.invalid:443/team/shop.git/")
    assert id_of(shop) == id_of(second) == id_of(third)
    assert b"s3cr3t" not in (sandbox.app / "projects.db").read_bytes()
    assert possible_matches(registry.all().values()) == []


@pytest.mark.parametrize("kind", ["fork", "shallow", "rewritten"])
def test_half_a_match_shares_nothing_until_it_is_confirmed(sandbox, shop, id_of, registry, kind):
    commit(shop, "second.md")
    other = sandbox.home / "other"
    if kind == "rewritten":
        make_repository(other, ORIGIN)
    else:
        clone(shop, other, *(["https://example.invalid/me/shop"] if kind == "fork" else [ORIGIN, "--depth=1"]))
    first, second = id_of(shop), id_of(other)
    assert first != second
    assert [(one.project.id, one.other.id) for one in possible_matches(registry.all().values())] == [(second, first)]
    assert registry.join(second, first).former_ids == (second,)
    assert (id_of(other), possible_matches(registry.all().values())) == (first, [])


def test_a_refused_match_is_not_proposed_again(sandbox, shop, id_of, registry):
    registry.keep_apart(*reversed([id_of(shop), id_of(clone(shop, sandbox.home / "fork", "host:me/shop"))]))
    assert possible_matches(registry.all().values()) == []


def test_a_checkout_keeps_its_id_through_every_change(sandbox, id_of, registry):
    folder = sandbox.project
    first = id_of(folder)
    make_repository(folder)
    assert id_of(folder) == first
    git(folder, "commit", "--amend", "-m", "Another root")
    git(folder, "remote", "add", "origin", ORIGIN)
    folder = folder.rename(sandbox.home / "store")
    assert id_of(folder) == first
    assert (registry.all()[first].name, registry.all()[first].paths) == ("store", [str(folder)])
    assert id_of(clone(folder, sandbox.home / "clone", ORIGIN)) == first


def test_a_clone_is_recognised_although_the_first_checkout_gained_its_remote_unseen(sandbox, id_of):
    first = id_of(make_repository(sandbox.project))
    git(sandbox.project, "remote", "add", "origin", ORIGIN)
    assert id_of(clone(sandbox.project, sandbox.home / "clone", ORIGIN)) == first


def test_a_move_to_another_drive_keeps_the_id_and_a_copy_does_not_take_it(sandbox, id_of):
    first = id_of(make_repository(sandbox.project))
    assert id_of(shutil.copytree(sandbox.project, sandbox.home / "copy")) != first
    moved = shutil.copytree(sandbox.project, sandbox.home / "moved")
    shutil.rmtree(sandbox.home / "copy")
    shutil.rmtree(sandbox.project)
    assert id_of(moved) == first


@pytest.mark.parametrize("was_repository", [True, False])
def test_an_unrelated_repository_at_an_old_path_inherits_nothing(sandbox, id_of, was_repository):
    first = id_of(make_repository(sandbox.project) if was_repository else sandbox.project)
    shutil.rmtree(sandbox.project)
    assert id_of(make_repository(sandbox.project, text="Something else")) != first


def test_a_checkout_is_found_again_after_another_took_its_place(sandbox, shop, id_of):
    first, moved = id_of(shop), shop.rename(sandbox.home / "old")
    assert id_of(make_repository(shop, text="Something else")) != first
    assert id_of(moved) == first != id_of(shop)


def test_a_plain_folder_keeps_its_id_when_renamed_and_gives_it_to_no_other(sandbox, id_of):
    first, moved = id_of(sandbox.project), sandbox.project.rename(sandbox.home / "moved")
    assert id_of(moved) == first
    moved.rmdir()
    sandbox.project.mkdir()  # This often gets the deleted folder's inode.
    assert id_of(sandbox.project) != first


def test_the_empty_git_folders_that_codexs_sandbox_makes_for_a_while_change_no_project(sandbox, id_of):
    (shared := sandbox.root / "shared").mkdir()
    shared.chmod(0o1777)
    (one := shared / "one").mkdir()
    (other := shared / "other").mkdir()
    before = id_of(one), id_of(other)
    for round_number in range(2):
        for folder in (shared, one):
            (folder / ".git").mkdir()
        assert (id_of(one), id_of(other)) == before
        for folder in (shared, one):
            (folder / ".git").rename(sandbox.root / f"gone-{folder.name}-{round_number}")


def test_many_first_calls_at_once_make_one_project(sandbox, shop):
    def first_call(_):
        return ProjectRegistry(str(sandbox.app), str(sandbox.home)).project_at(str(shop), 20).id

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(first_call, range(4)))) == 1


def test_a_kept_store_finds_its_project_after_the_apps_files_are_deleted(sandbox, shop, registry):
    store = registry.store_for_saving(registry.project_at(str(shop)))
    write(sandbox.home / ".engramory" / "projects" / "junk.json", '{"format": 1, "id": 3, "checkouts": 4}')
    shutil.rmtree(sandbox.app)
    moved = shop.rename(sandbox.home / "moved")
    assert registry.store_paths(registry.project_at(str(moved))) == [store]
    assert len(registry.all()) == 1


WORD = st.text("abcxyz019-_", min_size=2, max_size=8)


@given(WORD, WORD, WORD, st.text("abc%:@!", min_size=1, max_size=8))
def test_every_spelling_of_a_remote_is_one_origin_without_its_credentials(host, owner, name, password):
    spellings = (
        f"https://{host}/{owner}/{name}",
        f"https://me:{password}@{host.upper()}/{owner}/{name}.git/\n",
        f"ssh://git@{host}:2222/{owner}/{name}.git",
        f"git@{host}:{owner}/{name}.git",
    )
    assert {normalised_origin(url, "/") for url in spellings} == {f"{host}/{owner}/{name}"}
