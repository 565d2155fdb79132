from engramory_desktop.service.facade import Service
from tests.benchmarks.corpus import usual_home
from tests.benchmarks.timing import Row, medians
from tests.support.sandbox import Sandbox


def jobs(sandbox, notes):
    """Finding the suggestions from nothing, and finding them again."""
    usual_home(sandbox, notes)
    service = Service(sandbox.env)
    survey = service.survey()
    assert sum(len(store.notes) for store in survey.stores) == 200 * notes

    def again():
        service.suggestions.find(survey.stores, survey.projects)

    def first():
        service.release_suggestions()
        again()

    return first, again


def measure(sandbox, notes=25):
    first, again = jobs(sandbox, notes)
    first()
    yield Row("Suggestions again, nothing changed", "the first time", 0.2, *medians(3, again=again, first=first))
    large, _ = jobs(Sandbox(sandbox.root / "large"), 10 * notes)
    yield Row("Suggestions with ten times the notes", "the usual size", 12, *medians(3, large=large, usual=first))
