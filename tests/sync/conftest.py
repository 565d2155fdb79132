import contextlib
import sys
import tempfile
from pathlib import Path

import pytest

from tests.support import quick
from tests.support.machines import World
from tests.support.reused_worlds import ReusedWorld


@pytest.fixture(scope="session")
def new_reused_world():
    with tempfile.TemporaryDirectory(prefix="ed", dir=quick.scratch_folder()) as folder:
        snapshots = {}
        yield lambda: ReusedWorld(Path(folder).resolve(), snapshots)


@pytest.fixture
def world(sandbox, new_reused_world):
    if quick.is_on and sys.platform == "linux":
        with contextlib.closing(new_reused_world()) as reused:
            yield reused
    else:
        yield World(sandbox.root)


@pytest.fixture
def laptop(world):
    return world.machine("laptop")


@pytest.fixture
def desk(world):
    return world.machine("desk")
