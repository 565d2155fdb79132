import hashlib
import tempfile

from engramory_desktop.service.facade import Service
from tests.benchmarks.corpus import make_stores, read_all
from tests.benchmarks.timing import Row, medians
from tests.support.first_release import Checkout
from tests.support.losses import index, rich_store
from tests.support.sandbox import note, write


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


def with_index_versions(sandbox, folder, count):
    """Record a store whose index has this many versions, each with a pointer to `home.md`.

    Returns a job that forgets that note with the command, and takes the variables that choose the app's code.
    """
    home = {"ENGRAMORY_HOME": tempfile.mkdtemp(dir=sandbox.root)}
    service = Service(sandbox.env | home)
    write(rich_store(folder) / "home.md", note("home", body="The spare key lies under the blue flowerpot."))
    place = service.place_named(str(folder))
    for number in range(count):
        write(folder / "MEMORY.md", f"{index(range(150))}- [Home](home.md) — key\n- Build {number} passed\n")
        service.history.record(place)
    service.history.records.database.close()

    def forget(env):
        done = sandbox.run("engramory", "forget", folder, "home.md", "--yes", env=env | home, timeout=600)
        assert done.returncode == 0, done

    return forget


def forgetting(sandbox):
    ours, released = (with_index_versions(sandbox, sandbox.home / name, 1_000) for name in ("today", "released"))
    first_release = Checkout(sandbox).install_first_release()
    times = medians(1, ours=lambda: ours({}), base=lambda: released(first_release.env))
    return Row("Forget for good, with 1,000 kept versions of the index", "version 0.1.0", 0.1, *times)


def measure(sandbox):
    yield forgetting(sandbox)
    for what, shape, most in (("one store", (1, 5_000), 5), ("200 stores", (200, 25), 10)):
        folders = make_stores(sandbox.home / what, *shape)
        times = medians(7, ours=first_sight(sandbox, folders), base=lambda: read_all(folders, hashlib.sha256))  # noqa: B023
        yield Row(f"First sight of 5,000 notes in {what}", "reading and hashing them", most, *times)
