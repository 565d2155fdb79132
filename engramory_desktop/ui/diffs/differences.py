"""Works out what a drawn diff shows: its rows, and which of their words changed. Nothing here draws."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from engramory_desktop.files.matching import Difference, differences

Mark = Literal["same", "removed", "added", "match"]
RowKind = Literal["file", "gap", "same", "removed", "added"]

NO_FILE = "/dev/null"
_KINDS: dict[str, RowKind] = {"-": "removed", "+": "added"}
_HUNK = re.compile(r"@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@")
# Chinese and Japanese have no spaces between words, so each of their characters is compared by itself.
_WORD = re.compile(r"[^\W\u3040-\u9fff]+|\s+|.", re.DOTALL)
_LONGEST_COMPARED = 20_000  # Characters. In a longer passage, single words are not marked.
_LEAST_SHARED = 0.3  # Passages that share less than this were rewritten, and marking their words would be noise.
_CONTEXT = 60  # Unchanged characters that are kept on each side of a change, where room is short.


class Span(NamedTuple):
    """A run of text that is drawn in one way."""

    text: str
    mark: Mark = "same"


class Row(NamedTuple):
    """One line of a drawn diff. A row of the kind `file` names a file, and its mark tells if that is new or deleted."""

    kind: RowKind
    spans: tuple[Span, ...] = ()

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)


def diff_rows(lines: Sequence[str]) -> list[Row]:
    """Turn the lines of a unified diff into rows, and mark the words that differ between removed and added lines."""
    rows: list[Row] = []
    for _, run in groupby(_unmarked_rows(lines), key=lambda row: row.kind in ("removed", "added")):
        rows += _with_marked_words(list(run))
    return rows


def changed_words(before: str, after: str) -> list[Span]:
    """Return one paragraph that holds both texts, with long unchanged stretches cut short."""
    spans = compared(" ".join(before.split()), " ".join(after.split()))
    if len(spans) < 2:
        return spans
    shown: list[Span] = []
    for at, span in enumerate(spans):
        if span.mark == "added" and shown and shown[-1].mark == "removed":
            shown.append(Span(" "))
        if span.mark == "same":
            span = Span(_shortened(span.text, keeps_start=at > 0, keeps_end=at < len(spans) - 1))
        shown.append(span)
    return shown


def _shortened(text: str, *, keeps_start: bool, keeps_end: bool) -> str:
    if len(text) <= _CONTEXT * (keeps_start + keeps_end + 0.5):
        return text
    start = text[:_CONTEXT].rsplit(" ", 1)[0] + " " if keeps_start else ""
    end = " " + text[-_CONTEXT:].split(" ", 1)[-1] if keeps_end else ""
    return f"{start}…{end}"


def _unmarked_rows(lines: Sequence[str]) -> Iterator[Row]:
    at, left_in_hunk, has_lines = 0, 0, False
    while at < len(lines):
        line, following = lines[at], [*lines[at + 1 : at + 3], "", ""]
        # Inside a hunk, a removed `-- a` and an added `++ b` look like a file's header.
        # A hunk is shorter than it says if a secret of several lines was masked.
        is_between_hunks = left_in_hunk <= 0 or (left_in_hunk > 2 and following[1].startswith("@@"))
        if line.startswith("--- ") and following[0].startswith("+++ ") and is_between_hunks:
            yield _file_row(line[4:], following[0][4:])
            at, has_lines = at + 1, False
        elif hunk := _HUNK.match(line):
            left_in_hunk = int(hunk[1] or 1) + int(hunk[2] or 1)
            if has_lines:
                yield Row("gap")
        elif line:
            kind = _KINDS.get(line[0], "same")
            yield Row(kind, (Span(line[1:]),))
            left_in_hunk, has_lines = left_in_hunk - (2 if kind == "same" else 1), True
        elif following[0][:1] in _KINDS and not following[0].startswith("--- "):
            yield Row("gap")
        at += 1


def _file_row(old: str, new: str) -> Row:
    if new == NO_FILE:
        return Row("file", (Span(old, "removed"),))
    return Row("file", (Span(new, "added" if old == NO_FILE else "same"),))


def _with_marked_words(rows: list[Row]) -> list[Row]:
    """Mark the words that differ, if these are removed and added rows."""
    before, after = ("\n".join(row.text for row in rows if row.kind == kind) for kind in ("removed", "added"))
    spans = compared(before, after)
    if not (before and after and any(span.mark == "same" for span in spans)):
        return rows
    removed = _as_rows("removed", (span for span in spans if span.mark != "added"))
    return removed + _as_rows("added", (span for span in spans if span.mark != "removed"))


def _as_rows(kind: RowKind, spans: Iterable[Span]) -> list[Row]:
    lines: list[list[Span]] = [[]]
    for span in spans:
        first, *others = span.text.split("\n")
        lines[-1].append(Span(first, span.mark))
        lines += ([Span(text, span.mark)] for text in others)
    return [Row(kind, tuple(span for span in line if span.text)) for line in lines]


def compared(before: str, after: str) -> list[Span]:
    """Return spans that give `before` without the added ones, and `after` without the removed ones."""
    whole = [span for span in (Span(before, "removed"), Span(after, "added")) if span.text]
    if before == after:
        return [Span(before)] if before else []
    if len(before) + len(after) > _LONGEST_COMPARED:
        return whole
    old, new = _WORD.findall(before), _WORD.findall(after)
    spans, at = [], 0
    for change in _phrases(old, differences(old, new)):
        spans.append(Span("".join(old[at : change.old_start])))
        spans.append(Span("".join(old[change.old_start : change.old_end]), "removed"))
        spans.append(Span("".join(new[change.new_start : change.new_end]), "added"))
        at = change.old_end
    spans.append(Span("".join(old[at:])))
    shared = sum(len(span.text) for span in spans if span.mark == "same")
    if shared < _LEAST_SHARED * min(len(before), len(after)):
        return whole
    return [span for span in spans if span.text]


def _phrases(old: Sequence[str], changes: Iterable[Difference]) -> list[Difference]:
    """Join changes that only a space separates, so that a new phrase reads as one."""
    joined: list[Difference] = []
    for change in changes:
        if joined and "".join(old[joined[-1].old_end : change.old_start]) == " ":
            joined[-1] = joined[-1]._replace(old_end=change.old_end, new_end=change.new_end)
        else:
            joined.append(change)
    return joined
