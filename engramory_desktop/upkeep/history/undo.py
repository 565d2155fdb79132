"""Undoing a loss: what was lost comes back, and what was added since stays."""

from collections.abc import Sequence

from engramory_desktop.store.resolving import resolved
from engramory_desktop.upkeep.draft import Draft
from engramory_desktop.upkeep.history.loss import Damage, Write
from engramory_desktop.upkeep.index_text import IndexText


def undo(damage: Damage, draft: Draft) -> None:
    for file, run in damage.files.items():
        now = draft.read(file)
        if file == draft.place.index_name:
            draft.write(file, _index(run, IndexText(now or b""), draft))
        else:
            restored = IndexText(run[0].before or b"")
            if added := _note_additions(run, now or b""):
                restored.insert(len(restored.lines), added)
            draft.write(file, restored.data())


def revert(writes: Sequence[Write], draft: Draft) -> None:
    """Takes back one change. A file that was written again since keeps what it gained."""
    later = {write.file: [write] for write in writes if draft.read(write.file) != write.after}
    for write in writes:
        if write.file not in later:
            draft.write(write.file, write.before)
            if write.before is None:
                draft.notes.pop(write.file, None)
    undo(Damage("notes", len(later), {file: run for file, run in later.items() if run[0].before}), draft)


def _note_additions(run: list[Write], now: bytes) -> list[str]:
    known = _lines(run[0].before) | _lines(run[0].after)
    return [line for line in IndexText(now).lines if line.strip() not in known]


def _index(run: list[Write], now: IndexText, draft: Draft) -> bytes:
    restored, present = IndexText(run[0].before or b""), _lines(now.data())
    removed_since = _lines(run[-1].after) - present
    restored.lines = [line for line in restored.lines if not line.strip() or line.strip() not in removed_since]
    # Of the write that did the harm, only pointers to further notes are kept: the rest is an older or broken index.
    known = _lines(run[0].before) | _lines(run[0].after)
    _take_over(restored, now, [at for at, line in enumerate(now.lines) if line.strip() not in known])
    for version in (now, *(IndexText(write.before or b"") for write in reversed(run[1:]))):
        _take_over(restored, version, _further_pointers(restored, version, draft))
    return restored.data()


def _further_pointers(restored: IndexText, other: IndexText, draft: Draft) -> list[int]:
    notes = [*draft.notes.values()]
    have = {file for _, file in resolved(restored.pointers(), notes, draft.place)}
    return sorted(
        {pointer.line - 1 for pointer, file in resolved(other.pointers(), notes, draft.place) if file not in have}
    )


def _take_over(restored: IndexText, other: IndexText, positions: Sequence[int]) -> None:
    """Each line goes to the end of the section that it stands in now."""
    titles, sections = {at: title for at, _, title in other.headings()}, dict[str | None, list[str]]()
    title, wanted = None, set(positions)
    for at, line in enumerate(other.lines):
        title = titles.get(at, title)
        if at in wanted:
            sections.setdefault(title, []).append(line)
    for title, lines in sections.items():
        headings = restored.headings()
        own = next((at for at, _, name in headings if name == title), len(restored.lines))
        end = next((at for at, _, _ in headings if at > own), len(restored.lines))
        while end > own + 1 and not restored.lines[end - 1].strip():
            end -= 1
        restored.insert(end, lines)


def _lines(data: bytes | None) -> set[str]:
    return {"", *(line.strip() for line in IndexText(data or b"").lines)}
