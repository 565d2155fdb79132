import itertools
import time

from engramory_desktop.service.facade import Service
from engramory_desktop.store.listing import SETTLED_SECONDS
from engramory_desktop.store.scan import Scanner
from tests.benchmarks.corpus import make_stores, read_all, usual_home
from tests.benchmarks.history import first_sight, fresh_service
from tests.benchmarks.search import words
from tests.benchmarks.timing import Row, medians


def jobs(sandbox, folders):
    places = [store.place for store in Service(sandbox.env).survey([*map(str, folders)]).stores]
    search, queries = fresh_service(sandbox).search, itertools.cycle(words(20))
    search.find_afresh("", places, 1)
    return {
        "Scan": lambda: [Scanner(place).scan() for place in places],
        "Search": lambda: [search.find(next(queries), places, 100) for _ in range(20)],
        "History": first_sight(sandbox, folders),
    }


def measure(sandbox):
    folders, large = usual_home(sandbox), make_stores(sandbox.home / "large", 200, 250)
    time.sleep(SETTLED_SECONDS)
    usual = jobs(sandbox, folders)
    scanners = [
        Scanner(place) for place in Service(sandbox.env).catalog.find(Service(sandbox.env).command_settings()).places
    ]
    assert sum(len(scanner.scan().notes) for scanner in scanners) == 5_000
    first, again, read = medians(
        11, first=usual["Scan"], again=lambda: [scanner.scan() for scanner in scanners], read=lambda: read_all(folders)
    )
    yield Row("First scan", "reading the same files", 15, first, read)
    yield Row("Rescan with nothing changed", "the same", 1, again, read)
    for name, job in jobs(sandbox, large).items():
        yield Row(f"{name} with ten times the notes", "the usual size", 12, *medians(5, large=job, usual=usual[name]))
