"""Predicts the result of the `edit` tool of OpenCode 1.

It has a row of ways to look for the old text, from exact to very loose. Each proposes passages of the file. The first
passage that stands there only once is replaced, or with `replaceAll` the first that stands there at all.
"""

import re
from collections.abc import Callable, Iterator

from engramory_desktop.guard.edits import Splice, with_lf
from engramory_desktop.hosts.codex.patch import Budget, TooCostly
from engramory_desktop.hosts.loose_matching import SPACES, Distance

_SPACE_RUN = re.compile(f"[{SPACES}]+")
_ESCAPE = re.compile(r"""\\([ntr'"`\\\n$])""")
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r"}
_DOLLAR_PATTERN = re.compile(r"\$([$&`'])")
_SIMILAR_ENOUGH = 0.65
_WORK = 40_000_000  # In characters handled. The loosest edit of a full index takes less.
_LINE_COST = 16


def replaced(file: str, old: str, new: str, every: bool) -> Splice | None:
    """Return the file's text after the edit, or None if it is refused or would take too long to work out."""
    ending = "\r\n" if "\r\n" in file else "\n"
    old, new = (with_lf(text).replace("\n", ending) for text in (old, new))
    if old == new:
        return None
    budget = Budget(_WORK)
    try:
        for passage in _Search(file, old, budget).passages():
            budget.spend(len(file) // 16)
            if (start := file.find(passage)) < 0:
                continue
            if _is_far_larger(passage, old):
                return None
            if every:
                return _replace_all(file, passage, new, budget)
            if start == file.rfind(passage):
                return Splice([file[:start], file[start + len(passage) :]], new)
    except TooCostly:
        return None
    return None


def _is_far_larger(passage: str, old: str) -> bool:
    lines, length = old.count("\n") + 1, len(_trim(old))
    if passage.count("\n") + 1 >= max(lines + 3, lines * 2):
        return True
    return lines > 1 and len(_trim(passage)) > max(length + 500, length * 4)


def _replace_all(file: str, passage: str, new: str, budget: Budget) -> Splice:
    """Replace as JavaScript does, for which `$&` in the new text is the match, and `$'` is all that follows it."""
    parts = file.split(passage) if passage else ["", *file, ""]

    def filler(start: int) -> str:
        meanings = {"$": "$", "&": passage, "`": file[:start], "'": file[start + len(passage) :]}
        budget.spend(len(file) + len(new) + sum(len(meanings[sign]) for sign in _DOLLAR_PATTERN.findall(new)))
        return _DOLLAR_PATTERN.sub(lambda found: meanings[found[1]], new)

    if "$`" not in new and "$'" not in new:
        return Splice(parts, filler(0) if "$" in new else new)
    pieces, start = [parts[0]], len(parts[0])
    for part in parts[1:]:
        pieces += [filler(start), part]
        start += len(passage) + len(part)
    return Splice(["".join(pieces)])


class _Search:
    """The ways in which OpenCode looks for the old text in one file."""

    def __init__(self, file: str, old: str, budget: Budget) -> None:
        self._old = old
        self._budget = budget
        self._lines = file.split("\n")
        self._trimmed = [_trim(line) for line in self._lines]
        self._height = old.count("\n") + 1
        self._wanted = [_trim(line) for line in old.removesuffix("\n").split("\n")]

    def passages(self) -> Iterator[str]:
        """Yield the passages that the old text may mean, in the order in which OpenCode tries them."""
        old = self._old
        yield old
        yield from self._alike(_trim_lines, old.removesuffix("\n"))
        yield from self._with_similar_middle()
        yield from self._despite_spacing()
        yield from self._alike(_dedent, old)
        yield _unescape(old)
        yield from (run for run in self._runs(_unescape(old).count("\n") + 1) if _unescape(run) == _unescape(old))
        if _trim(old) != old:
            yield _trim(old)
            yield from self._alike(_trim, old)
        yield from self._with_half_the_middle()

    def _runs(self, height: int) -> Iterator[str]:
        for start in range(len(self._lines) - height + 1):
            run = "\n".join(self._lines[start : start + height])
            self._budget.spend(len(run) + _LINE_COST * height)
            yield run

    def _alike(self, view: Callable[[str], str], text: str) -> Iterator[str]:
        """Yield the runs of whole lines that equal the text when both are seen in this way."""
        wanted = view(text)
        return (run for run in self._runs(text.count("\n") + 1) if view(run) == wanted)

    def _despite_spacing(self) -> Iterator[str]:
        wanted = _squeeze(self._old)
        for line in self._lines:
            if _squeeze(line) == wanted:
                yield line
            elif wanted in _squeeze(line):
                self._budget.spend(len(line) * len(wanted))
                if found := re.search(_SPACE_RUN.pattern.join(map(re.escape, wanted.split(" "))), line):
                    yield found[0]
        if self._height > 1:
            yield from self._alike(_squeeze, self._old)

    def _blocks(self) -> Iterator[tuple[int, int]]:
        """Yield the start and end of each run of three or more lines that begins and ends as the old text does."""
        if self._height < 3:
            return
        for start, line in enumerate(self._trimmed):
            if line == self._wanted[0]:
                try:
                    end = self._trimmed.index(self._wanted[-1], start + 2) + 1
                except ValueError:
                    return
                self._budget.spend(_LINE_COST * (end - start))
                yield start, end

    def _middles(self, start: int, end: int) -> list[tuple[str, str]]:
        return list(zip(self._trimmed[start + 1 : end - 1], self._wanted[1:-1], strict=False))

    def _with_similar_middle(self) -> Iterator[str]:
        height = len(self._wanted)
        blocks = [(start, end) for start, end in self._blocks() if abs(end - start - height) <= max(1, height // 4)]
        scores = [self._similarity(*block) for block in blocks]
        if scores and max(scores) >= _SIMILAR_ENOUGH:
            start, end = blocks[scores.index(max(scores))]
            yield "\n".join(self._lines[start:end])

    def _similarity(self, start: int, end: int) -> float:
        pairs, total = self._middles(start, end), 0.0
        for line, wanted in pairs:
            if longest := max(len(line), len(wanted)):
                self._budget.spend(longest * (_LINE_COST + longest // 256))
                total += 1 - (Distance(wanted).to(line) if wanted else longest) / longest
        return total / len(pairs) if pairs else 1

    def _with_half_the_middle(self) -> Iterator[str]:
        for start, end in self._blocks():
            same = [line == wanted for line, wanted in self._middles(start, end) if line or wanted]
            if end - start == len(self._wanted) and 2 * sum(same) >= len(same):
                yield "\n".join(self._lines[start:end])


def _trim(text: str) -> str:
    return text.strip(SPACES)


def _trim_lines(text: str) -> str:
    return "\n".join(map(_trim, text.split("\n")))


def _squeeze(text: str) -> str:
    return _SPACE_RUN.sub(" ", text).strip(" ")


def _dedent(text: str) -> str:
    lines = text.split("\n")
    depth = min((len(line) - len(line.lstrip(SPACES)) for line in lines if _trim(line)), default=0)
    return "\n".join(line[depth:] if _trim(line) else line for line in lines)


def _unescape(text: str) -> str:
    return _ESCAPE.sub(lambda found: _ESCAPED.get(found[1], found[1]), text)
