"""What the real Claude Code saves on one machine, the real Codex knows on another."""

import shutil
import tempfile
from pathlib import Path

import pytest

from tests.e2e.test_tools import RUN, call, connect
from tests.support.machines import ORIGIN, World
from tests.support.repositories import clone
from tests.support.sandbox import note, wait_for


@pytest.fixture
def world():
    """The hosts' sandboxes let them write in the temporary folder, so these homes are elsewhere."""
    yield World(root := Path(tempfile.mkdtemp(prefix="ed", dir="/var/tmp")))
    shutil.rmtree(root, ignore_errors=True)


@pytest.mark.parametrize("has_claude_too", [False, True])
def test_claude_code_saves_on_one_machine_and_codex_knows_it_on_another(world, has_claude_too):
    laptop, desk = world.machine("laptop"), world.machine("desk")
    here = laptop.check_out("src/shop-api")
    connect(laptop, "claude-code")
    assert laptop.command("sync", "setup", world.repository, "--yes").returncode == 0
    memory = laptop.claude_memory(here)
    script = [
        ("Write", {"file_path": str(memory / "port.md"), "content": note("port", "project", "It is 8421.")}),
        ("Write", {"file_path": str(memory / "MEMORY.md"), "content": "- [port](port.md) — staging is on 8421\n"}),
        call("claude-code", "save", name="tea", description="They drink oolong", type="user", body="Oolong."),
    ]
    with laptop.running():
        RUN["claude-code"](laptop.env, here, script)
        wait_for(lambda: all(text in str(world.files()) for text in ("staging is on", "They drink oolong")), 60)

    if has_claude_too:
        desk.install_claude()
    connect(desk, "codex", "--share-claude-memory")
    assert desk.command("sync", "setup", world.repository, "--yes").returncode == 0
    there = clone(world.upstream(), desk.home / "api", ORIGIN)  # The app has not met this checkout yet.
    heard = RUN["codex"](desk.env, there).heard(0)
    assert (heard.count("staging is on 8421"), heard.count("They drink oolong")) == (1, 1)
    assert "8421" not in RUN["codex"](desk.env, desk.project).heard(0)
    assert str(world.root) not in world.everything_ever()
