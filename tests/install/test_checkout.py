"""The socket or pipe, the hook, the tools and the menu entry, in a form that holds on Windows too."""

import sys
from pathlib import Path

import pytest

from tests.install.uses import test_the_hook_runs_as_wired, test_the_tools_run_as_wired  # noqa: F401
from tests.support.sandbox import tree


@pytest.fixture
def copy():
    return Path(sys.prefix)


def test_the_menu_entry_comes_and_goes(sandbox):
    def ours():
        return [file for file in tree(sandbox.home) if "engramory" in str(file.relative_to(sandbox.home)).lower()]

    assert sandbox.run("engramory", "menu").stdout == "The menu entry is off.\n"
    assert sandbox.run("engramory", "menu", "on").stdout == "The menu entry is on.\n"
    assert ours()
    assert sandbox.run("engramory", "menu", "off").stdout == "The menu entry is off.\n"
    assert not ours()
