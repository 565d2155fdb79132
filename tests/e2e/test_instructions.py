"""A real host overwrites an instruction file that history has never seen."""

import contextlib
import json

import pytest

from tests.e2e.test_connected import RUN, connect, saving
from tests.service.history.test_instructions import OVERWRITE, RULES
from tests.support.hosts import name_of
from tests.support.sandbox import write


@pytest.mark.parametrize(("host", "running"), [*((host, False) for host in RUN), ("claude-code", True)])
def test_what_a_connected_host_overwrites_can_be_brought_back(sandbox, host, running):
    path = write(sandbox.project / "api" / "AGENTS.md", RULES)
    connect(sandbox, host)
    with sandbox.running() if running else contextlib.nullcontext():
        RUN[host](sandbox.env, sandbox.project, saving(host, path, OVERWRITE))
    assert path.read_text() == OVERWRITE
    changes = json.loads(sandbox.run("engramory", "history", path, "--json").stdout)["changes"]
    assert [change.get("host") for change in changes] == [name_of(host), None]
    sandbox.run("engramory", "restore", path, "--loss")
    assert path.read_text() == RULES + OVERWRITE
