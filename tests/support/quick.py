"""The rule for `--quick`: a test is left out at the moment that it asks for a real host, a display or a package build.

The helpers that provide those three call `needs`, so a new test follows the rule without being marked. A test
whose own body calls a function that runs a host is left out even before its setup, which would be wasted time.

A quick run also tries fewer examples in property tests, and keeps its scratch homes in memory where it can.
"""

import inspect
import math
import os
import re
import shutil

import pytest
from hypothesis import is_hypothesis_test, settings

LEFT_OUT = "left out by --quick"
_RUNS_A_HOST = re.compile(r"\b(?:RUN\[\w+\]|run_claude|run_codex|run_dsh|run_gemini)\(")
_RAM_DISK = "/dev/shm"
_MOST_EXAMPLES = 15
is_on = False


def needs(what):
    """End the running test here, as left out, if this is a quick run."""
    if is_on:
        pytest.skip(f"{LEFT_OUT}: needs {what}")


def leave_out_early(test_function):
    if is_on and _RUNS_A_HOST.search(inspect.getsource(test_function).partition("def ")[2]):
        needs("a real host")


def try_few_examples(test_function):
    """Cut a property test's examples to a fifth, and to 15 at most. Hypothesis has no public way to do that."""
    if is_hypothesis_test(test_function):
        own = test_function._hypothesis_internal_use_settings
        if not hasattr(test_function, "few_examples"):  # The cases of a parametrized test share one function.
            test_function.few_examples = min(math.ceil(own.max_examples / 5), _MOST_EXAMPLES)
        test_function._hypothesis_internal_use_settings = settings(own, max_examples=test_function.few_examples)


def rounds(usual, few):
    """Return how often a test repeats a random trial in this run."""
    return few if is_on else usual


def stride(steps):
    """Return how far apart the steps are that a test tries, if the full run tries every one."""
    return steps if is_on else 1


def scratch_folder():
    """Return the RAM disk, where syncing a file takes no time, or None for the usual temporary folder.

    A container's RAM disk is often too small, and may forbid running the scripts that tests write.
    """
    if not (is_on and os.access(_RAM_DISK, os.W_OK)):
        return None
    has_room = shutil.disk_usage(_RAM_DISK).free > 2**30
    return _RAM_DISK if has_room and not os.statvfs(_RAM_DISK).f_flag & os.ST_NOEXEC else None


def was_left_out(report):
    return report.skipped and LEFT_OUT in str(report.longrepr)
