"""What changed in a file, for a person to read."""

import difflib
from collections.abc import Iterable

from engramory_desktop.files.reading import as_text
from engramory_desktop.store.edits import FileEdit

_MOST_COMPARED = 2_000  # difflib's time grows with the square of the lines that differ.
_CONTEXT = 2


def diff_of(edits: Iterable[FileEdit]) -> str:
    return "\n\n".join("\n".join(_lines(edit)) for edit in edits if edit.before != edit.after)


def _lines(edit: FileEdit) -> list[str]:
    old, new = (as_text(data or b"").splitlines() for data in edit[1:])
    header = [
        f"{mark} {'/dev/null' if data is None else edit.file}"
        for mark, data in (("---", edit.before), ("+++", edit.after))
    ]
    start, end = _shared(old, new), _shared(old[::-1], new[::-1])
    end = min(end, len(old) - start, len(new) - start)
    if max(len(old), len(new)) - start - end <= _MOST_COMPARED:
        # Lines that both share are made distinct, which keeps the numbering and costs no comparisons.
        for lines in (old, new):
            for at in (*range(start - _CONTEXT), *range(_CONTEXT - end, 0)):
                lines[at] = f"\n{at}"
        return header + [*difflib.unified_diff(old, new, n=_CONTEXT, lineterm="")][2:]
    gone, came = old[start : len(old) - end], new[start : len(new) - end]
    hunk = f"@@ -{start + 1},{len(gone)} +{start + 1},{len(came)} @@"
    return [*header, hunk, *("-" + line for line in gone), *("+" + line for line in came)]


def _shared(old: list[str], new: list[str]) -> int:
    pairs = enumerate(zip(old, new, strict=False))
    return next((at for at, (one, other) in pairs if one != other), min(len(old), len(new)))
