import subprocess
import sys

import pytest

from tests.faults.limits import TRIALS
from tests.support import quick
from tests.support.sandbox import ROOT


@pytest.mark.parametrize("name", TRIALS)
def test_input_past_a_limit_is_turned_away_within_caps_on_memory_and_time(sandbox, name):
    command = [sys.executable, "-m", "tests.faults.limits", name, sandbox.root / "t"]
    if quick.is_on:
        command.append("--quick")
    result = subprocess.run(command, env=sandbox.env, cwd=ROOT, capture_output=True, text=True, timeout=120)
    assert result.returncode == 0, result.stderr


def test_every_limit_in_the_docs_has_its_trial():
    section = (ROOT / "docs" / "interface.md").read_text("utf-8").partition("\n## Limits\n")[2].partition("\n## ")[0]
    rows = [line.split("|")[1].strip() for line in section.splitlines() if line.startswith("| ")][1:]
    assert sorted(rows) == sorted(row for _, passed in TRIALS.values() for row in passed)
