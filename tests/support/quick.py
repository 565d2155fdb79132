"""The rule for `--quick`: a test is left out at the moment that it asks for a real host, a display or a package build.

The helpers that provide those three call `needs`, so a new test follows the rule without being marked.
"""

import pytest

LEFT_OUT = "left out by --quick"
is_on = False


def needs(what):
    """End the running test here, as left out, if this is a quick run."""
    if is_on:
        pytest.skip(f"{LEFT_OUT}: needs {what}")


def was_left_out(report):
    return report.skipped and LEFT_OUT in str(report.longrepr)
