from time import process_time

from engramory_desktop.service.facade import Service
from engramory_desktop.service.stores.scans import scanned
from tests.benchmarks.corpus import usual_home
from tests.benchmarks.timing import Row, medians
from tests.support.sandbox import Sandbox


def jobs(sandbox, notes):
    """Finding the suggestions from nothing, and finding them again."""
    usual_home(sandbox, notes)
    service = Service(sandbox.env)
    survey = service.survey()
    stores = [scanned(store.place) for store in survey.stores]  # A survey gives up on a store if the machine is busy.
    assert sum(len(store.notes) for store in stores) == 200 * notes

    def again():
        service.suggestions.find(stores, survey.projects)

    def first():
        service.release_suggestions()
        again()

    return first, again


def measure(sandbox, notes=25):
    first, again = jobs(sandbox, notes)
    first()
    times = medians(3, process_time, again=again, first=first)
    yield Row("Suggestions again with nothing changed, in processor time", "the first time", 0.2, *times)
    large, _ = jobs(Sandbox(sandbox.root / "large"), 10 * notes)
    times = medians(3, process_time, large=large, usual=first)
    yield Row("Suggestions with ten times the notes, in processor time", "the usual size", 12, *times)
