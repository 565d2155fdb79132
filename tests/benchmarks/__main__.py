"""Speed, as ratios within one run: `python -m tests.benchmarks [PART…]`. Exits 1 if a target is missed."""

import contextlib
import importlib
import io
import sys
import tempfile

from tests.benchmarks.timing import Row
from tests.support.sandbox import Sandbox

PARTS = (
    "calls",
    "agents",
    "first_request",
    "tray",
    "review",
    "suggestions",
    "scans",
    "history",
    "search",
    "note_recall",
    "dream",
    "index_copies",
    "sync",
)


def main(*parts):
    missed = False
    print("| What | Against | Measured | Ratio | At most |\n|---|---|---|---|---|")
    for part in parts or PARTS:
        with tempfile.TemporaryDirectory() as root, contextlib.redirect_stderr(io.StringIO()):  # The app lists stores.
            for found in importlib.import_module(f"tests.benchmarks.{part}").measure(Sandbox(root)):
                what, against, most, ours, base, unit = Row(*found)
                missed |= bool(most and ours / base > most)
                shares = f"{ours / base:.2%} | {most:.1%}" if unit == "s" else f"{ours / base:.2f}× | {most}×"
                shares = shares.removesuffix("None×")  # A row that only informs has no target.
                figures = f"{ours:.2f} / {base:.2f} {unit} | {shares}"
                print(f"| {what} | {against} | {figures} |", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
