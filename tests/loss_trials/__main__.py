"""Measure the loss alerts: `python -m tests.loss_trials [--rounds N] [--seed N] [FOLDER]`.

FOLDER holds stores, one in each subfolder; without it the built-in samples are used. Exits 1 if any trial goes wrong.
"""

import argparse
import sys
import tempfile
from collections import Counter
from itertools import product
from pathlib import Path

from tests.loss_trials.harms import HARMS
from tests.loss_trials.texts import sample_stores
from tests.loss_trials.tidy_ups import TIDY_UPS
from tests.loss_trials.trial import run_trial, stores_in


def outcomes(stores, actions, seeds, wanted):
    """Count the outcomes of all trials, and print each trial whose outcome is not the wanted one."""
    counts = Counter()
    for store, action, seed in product(stores, actions, seeds):
        if outcome := run_trial(store, action, seed):
            counts[outcome] += 1
            if outcome != wanted:
                print(f"{outcome}: {action.__name__} in {store.name}, seed {seed}", flush=True)
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seed", type=int, default=0, help="the seed of the first round")
    given = parser.parse_args()
    seeds = range(given.seed, given.seed + given.rounds)
    with tempfile.TemporaryDirectory() as scratch:
        stores = stores_in(given.folder) if given.folder else sample_stores(Path(scratch))
        harms, tidy_ups = outcomes(stores, HARMS, seeds, "undone"), outcomes(stores, TIDY_UPS, seeds, "quiet")
    alarms = tidy_ups.total() - tidy_ups["quiet"]
    print(f"Harms: {harms.total() - harms['quiet']} of {harms.total()} alerted, {harms['undone']} undone")
    print(f"Tidy-ups: {alarms} of {tidy_ups.total()} raised a false alarm")
    return int(bool(alarms) or harms["undone"] < harms.total())


if __name__ == "__main__":
    sys.exit(main())
