import itertools
import random
import subprocess

from engramory_desktop.service.facade import Service
from tests.benchmarks.corpus import prose, usual_home
from tests.benchmarks.timing import Row, medians


def words(count):
    """As they occur in the notes, so common ones among them."""
    return prose(random.Random(2), count).split()


def measure(sandbox):
    usual_home(sandbox)
    service = Service(sandbox.env)
    places = service.catalog.find(service.command_settings()).places
    service.search.find_afresh("", places, 1)
    ours, theirs = itertools.cycle(words(20)), itertools.cycle(words(20))

    def search():
        assert service.search.find(next(ours), places, 100)

    def grep():
        subprocess.run(["grep", "-ril", next(theirs), sandbox.home / "src"], capture_output=True, check=True)

    yield Row("Search, median of 20 words", "`grep -ril`", 0.1, *medians(100, ours=search, grep=grep))
