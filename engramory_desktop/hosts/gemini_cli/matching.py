"""Predicts the result of Gemini CLI's `replace` tool.

Gemini looks for the old text in four ways, and uses the first that finds it: exactly, despite different indentation,
despite different spacing, and despite typos. After a loose match it indents the new text like the text that it
replaces. Matching is done with CRLF turned into LF.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from math import isqrt
from typing import NamedTuple

from engramory_desktop.files.reading import MIB
from engramory_desktop.guard.edits import Splice, replace, with_crlf, with_lf
from engramory_desktop.hosts.loose_matching import SPACES, Distance
from engramory_desktop.store.cap import utf8, utf16_units

_ODD_BREAKS = "\r\u2028\u2029"  # These end a line too, to JavaScript.
_NO_SPACES = dict.fromkeys(map(ord, SPACES))

# Gemini's own limits for a match despite typos.
_TYPO_SHARE = 0.1  # The share of characters that may differ.
_SPACE_WEIGHT = 0.1  # What a difference in white space counts as.
_TYPO_MIN_LENGTH = 10
_TYPO_MAX_WORK = 400_000_000

_STEPS = 1_000_000  # The limit for the two searches that are not linear in time. A full index needs fewer steps.
_BUILD_LIMIT = 16 * MIB


class _Match(NamedTuple):
    start: int
    end: int
    indentation: str  # What the new text is indented by.
    ending: str  # What follows the new text: a newline, or nothing.


class _TooCostly(Exception):
    pass


def replaced(file: str, old: str, new: str, every: bool) -> Splice | None:
    """Return the file's text after the replacement, or None if Gemini would refuse or the search takes too long."""
    crlf, given_length = "\r\n" in file, utf16_units(old)
    file, old, new = with_lf(file), with_lf(old), with_lf(new)
    if not old or old == new:
        return None
    if old in file:
        result = replace(file, old, new, every)
    else:
        lines = _lines(file)
        text = "".join(lines)
        try:
            matches = list(_despite_indentation(lines, old, new))
            if not matches and (matches := list(_despite_spacing(file, old))):
                text = file
            elif not matches and given_length >= _TYPO_MIN_LENGTH and len(lines) * given_length**2 <= _TYPO_MAX_WORK:
                matches = _despite_typos(lines, old)
        except _TooCostly:
            return None
        result = _reindented(text, matches, new) if len(matches) == 1 or (matches and every) else None
    if result is None:
        return None
    result = _with_final_newline(result, file.endswith("\n"))
    return with_crlf(result) if crlf else result


def _lines(text: str) -> list[str]:
    """Split a text into lines that keep their newlines.

    Like Gemini, this loses whatever comes before a lone CR, U+2028 or U+2029 in a line.
    """
    lines = text.split("\n")
    for mark in _ODD_BREAKS:
        if mark in text:
            lines = [line.rpartition(mark)[2] for line in lines]
    whole = [f"{line}\n" for line in lines[:-1]]
    return [*whole, lines[-1]] if lines[-1] else whole


def _indentation(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def _despite_indentation(lines: list[str], old: str, new: str) -> Iterator[_Match]:
    """Find the old text as whole lines, ignoring white space at both ends of each line."""
    wanted = [line.strip(SPACES) for line in old.split("\n")]
    text, needle = "\n".join(["", *(line.strip(SPACES) for line in lines), ""]), "\n".join(["", *wanted, ""])
    offsets = list(accumulate(map(len, lines), initial=0))
    ends_itself = not new or ("\n" in new and not new.rpartition("\n")[2].strip(SPACES))
    position = last = 0
    while (found := text.find(needle, position)) >= 0:
        first = last + text.count("\n", position, found)
        position, last = found + len(needle) - 1, first + len(wanted)
        ending = "\n" if lines[last - 1].endswith("\n") and not ends_itself else ""
        yield _Match(offsets[first], offsets[last], _indentation(lines[first]), ending)


def _despite_spacing(file: str, old: str) -> Iterator[_Match]:
    """Find the old text from the start of a line, with any spacing between words and around brackets, `:` and `=`."""
    bare = old.translate(_NO_SPACES)
    if not bare or bare not in file.translate(_NO_SPACES):
        return
    marks = r"()\[\]{}<>:="
    words = re.findall(f"[{marks}]|[^{marks}{SPACES}]+", old)
    gap = re.compile(f"[{SPACES}]*")
    steps = end = 0
    for start in re.finditer(f"(?<![^\n{_ODD_BREAKS}])[ \t]*+(?={re.escape(bare[0])})", file):
        if start.start() < end:
            continue
        position = start.end()
        for word in words:
            spacing = gap.match(file, position)
            after = spacing.end() if spacing else position
            steps += 1 + (after - position + len(word)) // 256
            if steps > _STEPS:
                raise _TooCostly
            if not file.startswith(word, after):
                break
            position = after + len(word)
        else:
            end = position
            yield _Match(start.start(), end, start.group(), "")


def _despite_typos(lines: list[str], old: str) -> list[_Match]:
    """Find the runs of lines that differ from the old text by at most a tenth, measured as edit distance.

    Of two runs that overlap, the one that is more like the old text counts.
    """
    wanted = [_in_units(line.rstrip(SPACES)) for line in _lines(old)]
    needle, count = "\n".join(wanted), len(wanted)
    if not needle:
        return []
    if len(lines) > _STEPS // 4:
        raise _TooCostly
    bare_needle = needle.translate(_NO_SPACES)
    trimmed = [_in_units(line.rstrip(SPACES)) for line in lines]
    lengths = list(accumulate((len(line) + 1 for line in trimmed), initial=0))
    distance, bare_distance = Distance(needle), Distance(bare_needle)
    scores = []
    steps = 0
    for first in range(len(lines) - count + 1):
        if lengths[first + count] - lengths[first] - 1 > 2 * len(needle):
            continue
        run = "\n".join(trimmed[first : first + count])
        bare = run.translate(_NO_SPACES)
        steps += 4 + len(run) // 8
        if abs(len(bare) - len(bare_needle)) / len(needle) <= _TYPO_SHARE:
            steps += 2 * len(run) * (1 + len(needle) // 2048)
            typos = bare_distance.to(bare)
            if typos / len(needle) <= _TYPO_SHARE:
                score = (typos + (distance.to(run) - typos) * _SPACE_WEIGHT) / len(needle)
                if score <= _TYPO_SHARE:
                    scores.append((score, first))
        if steps > _STEPS:
            raise _TooCostly
    offsets = list(accumulate(map(len, lines), initial=0))
    taken: set[int] = set()
    matches = []
    for _, first in sorted(scores):
        last = first + count - 1
        if first not in taken and last not in taken:
            taken.update(range(first, last + 1))
            ending = "\n" if lines[last].endswith("\n") else ""
            matches.append(_Match(offsets[first], offsets[last + 1], _indentation(lines[first]), ending))
    return sorted(matches)


def _in_units(text: str) -> str:
    """Return the text with one character for each UTF-16 unit, so that lengths are counted as in JavaScript."""
    if utf16_units(text) == len(text):
        return text
    return "".join(map(chr, memoryview(text.encode("utf-16", "surrogatepass")).cast("H")[1:]))


def _reindented(text: str, matches: list[_Match], new: str) -> Splice:
    """Put the new text in place of each match, indented like the match. Its blank lines are emptied."""
    own = _indentation(new)
    lines = [
        (line[len(own) :] if line.startswith(own) else line.lstrip(SPACES)) if line.strip(SPACES) else ""
        for line in new.split("\n")
    ]

    @cache
    def indented(indentation: str) -> str:
        return "\n".join(line and indentation + line for line in lines)

    kept = [text[: matches[0].start]]
    starts = [*(match.start for match in matches[1:]), len(text)]
    kept += [match.ending + text[match.end : start] for match, start in zip(matches, starts, strict=True)]
    rest = "".join(kept)
    size = len(utf8(rest)) + len(matches) * len(utf8(indented("")))
    size += sum(len(match.indentation) for match in matches) * sum(map(bool, lines))
    if size > _BUILD_LIMIT:
        return _stand_in(size, rest.count("\n") + len(matches) * (len(lines) - 1), kept[-1].endswith("\n"))
    return Splice(
        [kept[0] + "".join(indented(match.indentation) + part for match, part in zip(matches, kept[1:], strict=True))]
    )


def _stand_in(size: int, newlines: int, ends_in_newline: bool) -> Splice:
    """Return a made-up text with this many bytes and newlines.

    It is measured in place of a result that is too large to build, and that no single `Splice` can describe.
    """
    count = isqrt(size)
    letters, breaks = size - newlines, newlines
    if ends_in_newline:  # The last character is written separately below.
        breaks -= 1
    else:
        letters -= 1
    letters, last_letters = divmod(letters, count)
    breaks, last_breaks = divmod(breaks, count)
    last = "\n" * last_breaks + "x" * last_letters + ("\n" if ends_in_newline else "x")
    return Splice([*[""] * count, last], "\n" * breaks + "x" * letters)


def _with_final_newline(splice: Splice, wanted: bool) -> Splice:
    """Make the result end in a newline, or not, as the file did before."""
    # The last filler is moved into the last part, so that this part holds the last character.
    cut = len(splice.parts) - 2 if splice.filler else 0
    last = splice.filler.join(splice.parts[cut:])
    ending = "\n" if wanted else ""
    return Splice([*splice.parts[:cut], last.removesuffix("\n") + ending], splice.filler)
