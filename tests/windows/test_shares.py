"""Stores on network shares. The share is this machine's own drive, as `\\\\localhost\\C$`."""

import os

import pytest

from engramory_desktop.files import shares
from engramory_desktop.service.agents.calls import Caller
from engramory_desktop.service.facade import Service
from engramory_desktop.upkeep.editing.saving import Fact
from tests.support.calls import check_call, context_of
from tests.support.sandbox import lines, make_store

FACT = Fact("Port", "The port is 81", "project", "It is 81.", scope="repo")


def on_share(path):
    return rf"\\localhost\{path.drive[0]}${str(path)[2:]}"


@pytest.fixture(autouse=True)
def no_share_is_known(monkeypatch):
    monkeypatch.setattr(shares, "_known_shares", set())


@pytest.fixture(params=["share", "mapped drive"])
def spelt(request, sandbox, monkeypatch):
    """Give the spelling of a path under `root/remote`. A mapped drive is a local path that resolves to a share."""
    if request.param == "share":
        return on_share
    realpath, remote = os.path.realpath, sandbox.root / "remote"

    def resolving_to_the_share(path):
        return realpath(path).replace(str(remote), on_share(remote))

    monkeypatch.setattr(os.path, "realpath", resolving_to_the_share)
    return str


def write_index(service, caller, index, count):
    return check_call(service, caller, "write", {"file_path": index, "content": lines(count)})


def test_a_named_store_is_given_and_its_index_may_shrink_but_not_grow(sandbox, spelt):
    store = spelt(make_store(sandbox.root / "remote" / "memory", ["tea"], padding=300))
    sandbox.configure(globalStore=store)
    service, caller = Service(sandbox.env), Caller("dsh", str(sandbox.project), {})
    assert "entry 0" in context_of(service, caller)[0]
    assert write_index(service, caller, store + r"\MEMORY.md", 250).reason is None
    assert write_index(service, caller, store + r"\MEMORY.md", 350).reason


def test_a_conversation_on_a_share_reads_and_saves_its_projects_memory(sandbox, service, spelt):
    store = make_store(sandbox.root / "remote" / "shop" / ".engramory-memory", ["tea"])
    caller = Caller("dsh", spelt(store.parent), {})
    assert "tea.md" in context_of(service, caller)[0]
    service.notes.save(caller, FACT)
    assert "(port.md)" in (store / "MEMORY.md").read_text("utf-8")


def test_a_share_that_only_a_tool_call_names_is_not_opened(sandbox, service):
    index = on_share(make_store(sandbox.root / "remote", padding=300) / "MEMORY.md")
    assert write_index(service, Caller("dsh", str(sandbox.project), {}), index, 250).reason  # Its size is not known.
    assert shares.is_unknown_share(index)


def test_a_share_is_known_in_every_spelling_and_opens_no_other():
    shares.allow_share(r"\\wsl.localhost\Ubuntu\home\me")
    for path in (r"\\WSL.localhost\ubuntu", "//wsl.localhost/Ubuntu/etc", r"\\?\UNC\wsl.localhost\Ubuntu\home"):
        assert not shares.is_unknown_share(path)
    for path in (r"\\wsl.localhost\Debian\home\me", r"\\other\Ubuntu\home\me", r"\\?\UNC\other\Ubuntu"):
        assert shares.is_unknown_share(path)
