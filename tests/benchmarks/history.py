import hashlib
import itertools

from engramory_desktop.service.facade import Service
from tests.benchmarks.corpus import make_stores, read_all
from tests.benchmarks.timing import Row, medians


def first_sight(sandbox, folders):
    """A job that records them all in a new database."""
    homes, places = itertools.count(), [Service(sandbox.env).place_named(str(folder)) for folder in folders]

    def record():
        history = Service(
            sandbox.env | {"ENGRAMORY_HOME": str(sandbox.root / f"app-{id(homes)}-{next(homes)}")}
        ).history
        for place in places:
            history.record(place)

    return record


def measure(sandbox):
    for what, shape in (("one store", (1, 5_000)), ("200 stores", (200, 25))):
        folders = make_stores(sandbox.home / what, *shape)
        times = medians(7, ours=first_sight(sandbox, folders), base=lambda: read_all(folders, hashlib.sha256))  # noqa: B023
        yield Row(f"First sight of 5,000 notes in {what}", "reading and hashing them", 5, *times)
