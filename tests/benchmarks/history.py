import hashlib
import tempfile

from engramory_desktop.service.facade import Service
from tests.benchmarks.corpus import make_stores, read_all
from tests.benchmarks.timing import Row, medians


def first_sight(sandbox, folders):
    """A job that records them all in a new database."""
    service = Service(sandbox.env)
    places = [store.place for store in service.survey([*map(str, folders)]).stores]

    def record():
        history = fresh_service(sandbox).history
        for place in places:
            history.record(place)

    return record


def fresh_service(sandbox):
    return Service(sandbox.env | {"ENGRAMORY_HOME": tempfile.mkdtemp(dir=sandbox.root)})


def measure(sandbox):
    for what, shape, most in (("one store", (1, 5_000), 5), ("200 stores", (200, 25), 10)):
        folders = make_stores(sandbox.home / what, *shape)
        times = medians(7, ours=first_sight(sandbox, folders), base=lambda: read_all(folders, hashlib.sha256))  # noqa: B023
        yield Row(f"First sight of 5,000 notes in {what}", "reading and hashing them", most, *times)
