import pytest

from tests.support.machines import World


@pytest.fixture
def world(sandbox):
    return World(sandbox.root)


@pytest.fixture
def laptop(world):
    return world.machine("laptop")


@pytest.fixture
def desk(world):
    return world.machine("desk")
