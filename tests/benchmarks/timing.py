import random
import statistics
import time
from typing import NamedTuple


class Row(NamedTuple):
    what: str
    against: str
    most: float | None
    ours: float
    base: float
    unit: str = "ms"


def medians(rounds, clock=time.perf_counter, **jobs):
    """In milliseconds. The jobs take turns in shuffled order, so that a busy moment hits them all alike."""
    times, order, chance = {name: [] for name in jobs}, list(jobs), random.Random(0)
    for _ in range(rounds):
        chance.shuffle(order)
        for name in order:
            start = clock()
            jobs[name]()
            times[name].append((clock() - start) * 1000)
    return [statistics.median(taken) for taken in times.values()]
