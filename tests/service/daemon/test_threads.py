import threading

from engramory_desktop.files.probing import probed
from engramory_desktop.service.daemon.workers import Workers
from tests.support.sandbox import wait_for


def test_probes_that_hang_wait_side_by_side_and_the_rest_answer():
    all_began, release = threading.Barrier(4), threading.Event()

    def probe(path):
        if path.startswith("slow"):
            all_began.wait(30)
        if path == "hung":
            release.wait(30)
        return path.upper()

    slow = [f"slow {number}" for number in range(4)]
    assert probed(probe, [*slow, "quick"], 30) == {path: path.upper() for path in [*slow, "quick"]}
    assert probed(probe, ["hung", "quick"], 0.5) == {"quick": "QUICK"}
    release.set()
    wait_for(lambda: probed(probe, ["hung"], 0.5) == {"hung": "HUNG"})


def test_two_searches_for_stores_at_once_both_end():
    paths, results = [*map(str, range(200))], []
    for _ in range(4):
        threading.Thread(target=lambda: results.append(probed(len, paths, 60)), daemon=True).start()
    wait_for(lambda: len(results) == 4)
    assert [*map(len, results)] == [200] * 4


def test_a_worker_that_was_relieved_leaves_and_no_job_is_lost():
    workers, threads, ends = Workers(), {}, {"first": threading.Event(), "second": threading.Event()}

    def job(name):
        threads[name] = threading.current_thread()
        if name == "second":
            ends["first"].set()
        if name in ends:
            ends[name].wait(30)

    for name in ("first", "second", "third"):
        workers.submit(name, lambda name=name: job(name))
    wait_for(lambda: "third" in threads)
    ends["second"].set()
    assert len({*threads.values()}) == 3
