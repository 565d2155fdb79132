import gc
import os
import secrets
import shutil
import subprocess
import sys
import tempfile

import pytest
from hypothesis import HealthCheck, settings

from engramory_desktop.service.agents.calls import Caller
from engramory_desktop.service.facade import Service
from tests.support import quick
from tests.support.sandbox import Sandbox

OUTSIDE_STORES = os.environ.get("ENGRAMORY_TEST_STORES")
collect_ignore_glob = [] if OUTSIDE_STORES else ["*/test_outside_*.py"]
collect_ignore = [] if sys.platform == "win32" else ["windows"]

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=200,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail the run if any test is skipped")
    parser.addoption("--quick", action="store_true", help="leave out what needs a real host, display or package build")
    parser.addoption("--window", action="store_true", help="with --quick, also test the window, off screen")
    parser.addoption("--fresh-seed", action="store_true", help="try new examples in the property tests")


@pytest.hookimpl(tryfirst=True)  # The seed must be chosen before Hypothesis reads it.
def pytest_configure(config):
    quick.is_on = config.getoption("--quick")
    if quick.is_on and sys.platform == "linux":
        from tests.support import preloaded

        subprocess.Popen = preloaded.Popen
    if hasattr(config, "workerinput"):
        config.option.hypothesis_seed = config.workerinput["hypothesis_seed"]
    elif config.getoption("--fresh-seed") and config.option.hypothesis_seed is None:
        config.option.hypothesis_seed = str(secrets.randbelow(10**9))
    if config.option.hypothesis_seed is not None:
        settings.register_profile("given seed", settings.get_profile("seeded"), derandomize=False)
        settings.load_profile("given seed")


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node):
    """Give each worker of a parallel run the main process's seed."""
    node.workerinput["hypothesis_seed"] = node.config.option.hypothesis_seed


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Keep the garbage collector off the collected tests and their modules, which all last until the end.

    Afterwards it runs less often than usual, which saves time too.
    """
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.set_threshold(20_000)
        gc.enable()


def pytest_terminal_summary(terminalreporter, config):
    if (seed := config.option.hypothesis_seed) is not None:
        terminalreporter.write_line(f"To try the same examples again, run with --hypothesis-seed={seed}")


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    quick.leave_out_early(item.function)
    if quick.is_on and item.config.option.hypothesis_seed is None:
        quick.try_few_examples(item.function)


@pytest.hookimpl(tryfirst=True)
def pytest_report_teststatus(report):
    """Count the tests that `--quick` leaves out apart from the skipped ones, so that `--no-skips` allows them."""
    return ("left out", "-", "LEFT OUT") if quick.was_left_out(report) else None


def pytest_sessionfinish(session):
    if hasattr(session.config, "workerinput"):  # In a parallel run, the main process has every worker's results.
        return
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.config.getoption("--no-skips") and reporter.stats.get("skipped"):
        reporter.write_line("\nTests were skipped, which --no-skips does not allow.", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(autouse=True)
def sandbox(monkeypatch):
    """Every test gets a scratch home and a clean environment, in this process too."""
    root = tempfile.mkdtemp(prefix="ed", dir=quick.scratch_folder())  # Short, because a socket's path must be.
    box = Sandbox(root)
    for name in set(os.environ) - {"PYTEST_CURRENT_TEST"}:
        monkeypatch.delenv(name)
    for name, value in box.env.items():
        monkeypatch.setenv(name, value)
    yield box
    shutil.rmtree(root, ignore_errors=True)


@pytest.fixture
def service(sandbox):
    return Service(sandbox.env)


@pytest.fixture
def check(service, sandbox):
    def check(tool, host="dsh", cwd=sandbox.project, env=None, **arguments):
        spelt = {key: str(value) if isinstance(value, os.PathLike) else value for key, value in arguments.items()}
        call = service.requests.resolver.resolve(Caller(host, cwd and str(cwd), env or {}))
        return service.requests.guard.check(call, tool, spelt)

    return check
