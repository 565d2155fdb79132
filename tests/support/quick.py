"""The rule for `--quick`: a test is left out at the moment that it asks for a real host, a display or a package build.

The helpers that provide those three call `needs`, so a new test follows the rule without being marked. A test
whose own body calls a function that runs a host is left out even before its setup, which would be wasted time.
"""

import inspect
import re

import pytest

LEFT_OUT = "left out by --quick"
_RUNS_A_HOST = re.compile(r"\b(?:RUN\[\w+\]|run_claude|run_codex|run_dsh|run_gemini)\(")
is_on = False


def needs(what):
    """End the running test here, as left out, if this is a quick run."""
    if is_on:
        pytest.skip(f"{LEFT_OUT}: needs {what}")


def leave_out_early(test_function):
    if is_on and _RUNS_A_HOST.search(inspect.getsource(test_function).partition("def ")[2]):
        needs("a real host")


def was_left_out(report):
    return report.skipped and LEFT_OUT in str(report.longrepr)
