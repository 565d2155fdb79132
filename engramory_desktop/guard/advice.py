"""Writes the part of a denial that tells the agent how to make the index smaller.

The advice never says "lines" or "bytes", so that the only unit in a denial is the one that is over its cap.
"""

import heapq
from collections import Counter
from collections.abc import Iterable, Sequence

_SHOWN = 5
_LONGEST = 3
_EXCERPT = 60


def advise(texts: Sequence[str], targets: Sequence[Sequence[str]], dead: Iterable[str], pinned: bool) -> str:
    """Return the advice as a list of steps.

    `texts` are the index as it is and as it would be, and `targets` holds the files that each of them points to. `dead`
    are the targets that do not exist. `pinned` says that the user named this file with `indexPath`, so it is certainly
    an index.
    """
    numbers: dict[str, int] = {}
    for text in texts:
        for number, line in enumerate(text.split("\n"), 1):
            if line := line.strip():
                numbers.setdefault(line, number)
    repeated = [target for found in targets for target, count in Counter(found).items() if count > 1]
    steps = []
    if longest := heapq.nlargest(_LONGEST, numbers, key=len):
        quoted = "; ".join(f'line {numbers[line]} "{_excerpt(line)}"' for line in longest)
        steps.append(f"Shorten the longest entries, moving their detail into notes: {quoted}.")
    if repeated:
        steps.append(f"Drop the duplicate pointers to: {_some(repeated)}.")
    if missing := _some(dead):
        steps.append(f"Remove or mend the dead pointers to: {missing}.")
    steps.append(
        "Merge twin notes, and move cold ones to archive/ behind one pointer. If there are too many entries, do this, "
        "as shorter ones will not help. Never drop the new fact."
    )
    advice = "".join(f"\n- {step}" for step in steps)
    if not pinned:
        advice += (
            "\nIf this file is not a memory index and only shares its name, the user can exempt it "
            "with the `unguarded` setting of Engramory Desktop, or pin the real one with `indexPath`."
        )
    return advice


def _excerpt(text: str) -> str:
    return text if len(text) <= _EXCERPT else text[:_EXCERPT] + "…"


def _some(names: Iterable[str]) -> str:
    """List the first few distinct names, and count the rest."""
    distinct = list(dict.fromkeys(names))
    more = f" and {len(distinct) - _SHOWN} more" if len(distinct) > _SHOWN else ""
    return ", ".join(name[:200] for name in distinct[:_SHOWN]) + more
