import os

import pytest

from engramory_desktop.messages import UserError
from engramory_desktop.store.opening import checked_path
from tests.support.sandbox import make_store, write


@pytest.fixture
def listed(sandbox, service):
    folder = make_store(sandbox.root / "real", ["a", "sub/b"])
    (sandbox.root / "store").symlink_to(folder)
    return folder, service.survey([str(sandbox.root / "store")]).stores[0]


def swap(path, make):
    path.rename(path.with_name("moved"))
    make(path)


def test_a_listed_file_opens_even_if_the_store_itself_is_a_link(listed):
    folder, store = listed
    assert [checked_path(store, file) for file in ("sub/b.md", "MEMORY.md")] == [
        str(folder / "sub/b.md"),
        str(folder / "MEMORY.md"),
    ]


@pytest.mark.parametrize(
    ("file", "change", "reason"),
    [
        ("a.md", lambda folder: swap(folder / "a.md", lambda path: path.symlink_to("moved")), "a.md is a link"),
        ("sub/b.md", lambda folder: swap(folder / "sub", lambda path: path.symlink_to("moved")), "sub is a link"),
        ("a.md", lambda folder: swap(folder / "a.md", os.mkfifo), "not a regular file"),
        ("a.md", lambda folder: swap(folder / "a.md", str), "no longer there"),
        ("a.md", lambda folder: swap(folder, make_store), "moved or replaced"),
        ("a.md", lambda folder: swap(folder, lambda path: path.symlink_to("moved")), "moved or replaced"),
        ("run.sh", lambda folder: write(folder / "run.sh", ""), "not a markdown file"),
        ("../out.md", lambda folder: write(folder.parent / "out.md", ""), "not a markdown file"),
    ],
)
def test_what_changed_since_the_listing_is_refused(listed, file, change, reason):
    folder, store = listed
    change(folder)
    with pytest.raises(UserError, match=reason):
        checked_path(store, file)
