"""The loss trials on stores kept by real agents. Collected only when ENGRAMORY_TEST_STORES names a folder of them."""

from pathlib import Path

import pytest

from tests.conftest import OUTSIDE_STORES
from tests.loss_trials.harms import HARMS
from tests.loss_trials.tidy_ups import TIDY_UPS
from tests.loss_trials.trial import run_trial, stores_in


@pytest.mark.parametrize("store", stores_in(Path(OUTSIDE_STORES)), ids=lambda store: store.name)
@pytest.mark.parametrize(("actions", "wanted"), [(HARMS, "undone"), (TIDY_UPS, "quiet")], ids=["harms", "tidy-ups"])
def test_every_trial_ends_as_it_should(store, actions, wanted):
    assert [action.__name__ for action in actions if run_trial(store, action, 0) not in (wanted, None)] == []
