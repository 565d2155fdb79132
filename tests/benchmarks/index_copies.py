"""How many copies of an unchanged index the tenth request holds, when each turn recalls another record."""

import contextlib
import io

from tests.benchmarks.timing import Row
from tests.support.recall_turns import INDEX_LINE, TEN_TURNS, ten_turns
from tests.support.sandbox import Sandbox


def measure(sandbox):
    for host in TEN_TURNS:
        (root := sandbox.root / host).mkdir()
        with contextlib.redirect_stdout(io.StringIO()):  # dsh's log would land in the table.
            copies = ten_turns(Sandbox(root), host).count(INDEX_LINE)
        assert copies, f"{host} was not given the index"
        yield Row(
            f"An unchanged index after ten turns in which recall changes, {host}", "one copy", 1, copies, 1, "copies"
        )
