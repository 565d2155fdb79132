"""Shows what changed in files as a unified diff, for a person to read."""

from collections.abc import Iterable

from engramory_desktop.files.matching import Difference, differences
from engramory_desktop.files.reading import as_text
from engramory_desktop.store.edits import FileEdit

_CONTEXT = 2  # Unchanged lines that are shown above and below each change.


def diff_of(edits: Iterable[FileEdit]) -> str:
    """Return the diff of each edit that changes its file. Line endings and a byte order mark are not compared."""
    return "\n\n".join("\n".join(_diff_lines(edit)) for edit in edits if edit.before != edit.after)


def _diff_lines(edit: FileEdit) -> list[str]:
    old, new = as_text(edit.before or b"").splitlines(), as_text(edit.after or b"").splitlines()
    lines = [
        f"--- {'/dev/null' if edit.before is None else edit.file}",
        f"+++ {'/dev/null' if edit.after is None else edit.file}",
    ]
    hunks: list[list[Difference]] = []
    for difference in differences(old, new):
        if hunks and difference.old_start - hunks[-1][-1].old_end <= 2 * _CONTEXT:
            hunks[-1].append(difference)
        else:
            hunks.append([difference])
    for hunk in hunks:
        lines += _hunk_lines(old, new, hunk)
    return lines


def _hunk_lines(old: list[str], new: list[str], hunk: list[Difference]) -> list[str]:
    first, last = hunk[0], hunk[-1]
    above, below = min(_CONTEXT, first.old_start), min(_CONTEXT, len(old) - last.old_end)
    old_range = _range(first.old_start - above, last.old_end + below)
    new_range = _range(first.new_start - above, last.new_end + below)
    lines, at = [f"@@ -{old_range} +{new_range} @@"], first.old_start - above
    for difference in hunk:
        lines += (" " + line for line in old[at : difference.old_start])
        lines += ("-" + line for line in old[difference.old_start : difference.old_end])
        lines += ("+" + line for line in new[difference.new_start : difference.new_end])
        at = difference.old_end
    return lines + [" " + line for line in old[at : at + below]]


def _range(start: int, end: int) -> str:
    """Write a range of lines as a hunk's header does. An empty range is named by the line above it."""
    if end - start == 1:
        return str(end)
    return f"{start + 1 if end > start else start},{end - start}"
