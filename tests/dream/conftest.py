import time
import types

import keyring
import pytest
from keyring.backends import fail

from engramory_desktop.dream import records
from tests.support.dream_model import DreamModel
from tests.support.dream_rig import Rig
from tests.support.keyring import MemoryKeyring


@pytest.fixture(autouse=True)
def no_keyring(monkeypatch):
    """A scratch home does not hide the system's own keyring."""
    monkeypatch.setattr(keyring.core, "_keyring_backend", fail.Keyring())


@pytest.fixture
def ring(no_keyring):
    keyring.set_keyring(backend := MemoryKeyring())
    return backend


@pytest.fixture
def model():
    with DreamModel() as model:
        yield model


@pytest.fixture
def rig(sandbox, model):
    rig = Rig(sandbox, model)
    yield rig
    model.release()
    rig.background.shutdown()


@pytest.fixture
def set_time(monkeypatch):
    """Stops the records' clock at that millisecond."""
    clock = types.SimpleNamespace(time=time.time)
    monkeypatch.setattr(records, "time", clock)
    return lambda milliseconds: setattr(clock, "time", lambda: (milliseconds + 0.5) / 1000)
