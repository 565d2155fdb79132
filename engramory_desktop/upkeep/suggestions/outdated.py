"""Finds index lines that still hold a value which their note has corrected, and works out the line that is true now.

An index line is often a summary in other words, so a word that the note lacks proves nothing. The evidence is one of:

- History shows that the note once had the line's words, and that others took their place.
- The line is the note's former description, and the note no longer says that.
- Without history, the line and the note have the same words around different numbers or rival answers, or the line
  says the opposite of the description.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import chain
from typing import NamedTuple

from engramory_desktop.files.reading import as_text
from engramory_desktop.messages import say
from engramory_desktop.store.fields import read_fields
from engramory_desktop.store.model import Store
from engramory_desktop.upkeep.archive_lists import leads
from engramory_desktop.upkeep.index_text import IndexText, escaped, links_in, pointer_to
from engramory_desktop.upkeep.outline import MARKER
from engramory_desktop.upkeep.suggestions.comparing import conflict
from engramory_desktop.upkeep.suggestions.model import ReadNote, Suggestion
from engramory_desktop.upkeep.suggestions.wording import HAN, RIVALS, are_of_one_group, likeness, terms_of, wording

_LONGEST_LINE = 1_000
_LONGEST_VALUE = 6  # In words or Chinese characters.
_MOST_WORDS = 400  # Of the lines that differ between two versions. Comparing more is slow, and is no correction.
_WORD = re.compile(rf"[{HAN}]|[^\W{HAN}]+(?:(?:[.@-]|(?<=\d):(?=\d\d\b))[^\W{HAN}]+)*")
_NO_LONGER = re.compile(
    r"(?:\b(?:was|were|formerly|previously|used to be|no longer|not|instead of|(?:moved|changed|switched|migrated|up"
    r"|down|upgraded|raised|lowered) from|replac\w+|the old)\b|原来|原先|原为|以前|之前|不再|不是|从)"
    r"[^,.;()\n，。；（）]{0,40}",
    re.IGNORECASE,
)
_CONTINUATION = re.compile(r"[ \t]+(?![-*+]\s|\d+[.)]\s)[^\s\[][^\[]*$")


class _Line(NamedTuple):
    """An index line with one pointer, cut into the link and the text on either side."""

    before: str
    link: str
    after: str

    @property
    def hook(self) -> str:
        """What the line says about the note. A word that was cut short at its end is left out."""
        return re.sub(r"\S{0,20}…\s*$", "", self.after).strip(" \t\r\n—–-:：|")

    def replacing(self, old: str, new: str) -> "_Line":
        """Replace whole words everywhere but in the link's target."""
        start = r"(?<![A-Za-z0-9_])(?<![A-Za-z0-9][.-])" if old[0].isascii() else ""
        end = r"(?![A-Za-z0-9_]|[.-][A-Za-z0-9])" if old[-1].isascii() else ""
        pattern = re.compile(start + re.escape(old) + end, re.IGNORECASE)
        label, bracket, target = self.link.rpartition("](")
        before, label, after = (pattern.sub(lambda _: escaped(new), text) for text in (self.before, label, self.after))
        is_marker = MARKER.fullmatch(self.before)
        return _Line(self.before if is_marker else before, label + bracket + target, after)


def outdated_pointers(
    store: Store, index: IndexText, notes: Sequence[ReadNote], earlier: Callable[[ReadNote], Sequence[bytes]]
) -> Iterator[Suggestion]:
    """Yield a suggestion for each outdated line. `earlier` gives a note's former versions, newest first."""
    linked = {at: links[0] for at, line in enumerate(index.lines) if len(links := links_in(line[:_LONGEST_LINE])) == 1}
    files = leads([pointer for _, pointer in linked.values()], store.notes, store.place)
    by_file = {one.note.file: one for one in notes}
    real_lines: set[int] | None = None  # Those outside code and comments. Finding them takes the slow parser.
    for at, (link, pointer) in linked.items():
        note, end = by_file.get(files.get(pointer, "")), at + 1
        while end < len(index.lines) and _CONTINUATION.match(index.lines[end]):
            end += 1
        text = "".join(index.lines[at:end]).rstrip("\r\n")
        if note is None or len(text) > _LONGEST_LINE:
            continue
        line = _Line(text[: link.start()], link[0], text[link.end() :])
        if (corrected := _corrected(line, note, earlier(note))) != line:
            real_lines = {one.line - 1 for one in index.pointers()} if real_lines is None else real_lines
            if at in real_lines:
                message = say(
                    "The index line of “{name}” no longer agrees with the note. Agents load the line.",
                    name=note.note.name,
                )
                yield Suggestion("outdated-pointer", (note.named(),), message, (), text, "".join(corrected))


def _corrected(line: _Line, note: ReadNote, versions: Sequence[bytes]) -> _Line:
    """Return the line as it should be, which is the line itself if nothing shows it to be outdated."""
    description, corrected = note.note.description, line
    for data in versions:
        former = read_fields(as_text(data)).values.get("description", "")
        old = ReadNote(note.place, note.note._replace(description=former), data)
        for was, now in ((former, description), (old.body, note.body)):
            # "Port 6543 (was 5432)" replaces 5432, although the word is still there.
            for before, after in chain(_replacements(was, now), _replacements(was, _NO_LONGER.sub("", now))):
                # One part of a note may be corrected alone, and leave the other as outdated as the line.
                stated = now if _are_rival_values(before, after) or was != former else f"{now}\n{note.body}"
                if _has_only(corrected, before, after) and _means_the_same(before, line, was):
                    corrected = corrected.replacing(before, after) if _is_dropped(before, stated) else corrected
        if _was_description(line, former) and former != description and _is_withdrawn(corrected, note):
            return _described(corrected, note)
        if corrected != line:
            return corrected
    if not line.hook or line.hook in description:
        return line
    for before, after in chain(_replacements(line.hook, description), _replacements(line.hook, note.opening)):
        if not (_are_rival_values(before, after) and _has_only(line, before, after)):
            continue
        stated = f"{description}\n{note.body}"
        if _means_the_same(after, line.replacing(before, after), stated) and _is_dropped(before, stated):
            corrected = corrected.replacing(before, after)
    said = wording(corrected.hook)
    is_opposite = said.terms == note.headline.terms and conflict(said, note.headline) and said != note.lead
    return _described(corrected, note) if is_opposite else corrected


def _replacements(old: str, new: str) -> Iterator[tuple[str, str]]:
    """Yield each short stretch of words that another took the place of, in a text that otherwise stayed."""
    old_lines, new_lines = old.splitlines(), new.splitlines()
    kept = set(old_lines) & set(new_lines)
    old, new = ("\n".join(line for line in lines if line not in kept) for lines in (old_lines, new_lines))
    old_words, new_words = [*_WORD.finditer(old)], [*_WORD.finditer(new)]
    if max(len(old_words), len(new_words)) > _MOST_WORDS:
        return
    first, second = ([word[0].casefold() for word in words] for words in (old_words, new_words))
    matcher = SequenceMatcher(None, first, second, autojunk=False)
    for kind, start, end, new_start, new_end in matcher.get_opcodes():
        if kind != "replace":
            continue
        values = [(one[0], other[0]) for one in old_words[start:end][:9] for other in new_words[new_start:new_end][:9]]
        rivals = [pair for pair in values if _are_rival_values(*pair)]
        if rivals and 3 * sum(block.size for block in matcher.get_matching_blocks()) >= len(old_words):
            yield rivals[0]
        elif max(end - start, new_end - new_start) <= _LONGEST_VALUE and matcher.ratio() >= 0.5:
            if end - start == 1 and start and new_start and not old_words[start][0].isascii():
                start, new_start = start - 1, new_start - 1  # One Chinese character alone could stand anywhere.
            before = old[old_words[start].start() : old_words[end - 1].end()]
            yield before, new[new_words[new_start].start() : new_words[new_end - 1].end()]


def _are_rival_values(one: str, other: str) -> bool:
    """Say whether two words answer the same question: two numbers of one form, or two rival answers."""
    if any(map(str.isdigit, one)):
        return one != other and _form(one) == _form(other)
    return terms_of(one) != terms_of(other) and are_of_one_group(terms_of(one), terms_of(other), RIVALS)


def _form(value: str) -> str:
    return re.sub(r"\d+(?:\.\d+)*", "0", value.casefold())


def _means_the_same(value: str, line: _Line, text: str) -> bool:
    """Say whether a value is about the same thing in the line as in a text.

    A small number or an everyday word could be about anything, so it must have the same word beside it in both.
    """
    if not re.fullmatch(r"\d\d?|[a-z]+", value) or not terms_of(value).isdisjoint(RIVALS):
        return True
    return not _neighbours(value, "".join(line)).isdisjoint(_neighbours(value, text))


def _neighbours(value: str, text: str) -> frozenset[str]:
    words = _WORD.findall(text.casefold())
    near = (word for at, one in enumerate(words) if one == value for word in words[max(at - 2, 0) : at + 3])
    return terms_of(" ".join(near)) - terms_of(value)


def _has_only(line: _Line, old: str, new: str) -> bool:
    """Say whether a line has the old value and not the new. One with both already tells of the change."""
    return line.replacing(old, "") != line and line.replacing(new, "") == line


def _is_dropped(words: str, text: str) -> bool:
    """Say whether a text no longer states these words, except perhaps as what used to be."""
    return bool(terms_of(words) - terms_of(_NO_LONGER.sub(" ", text)))


def _was_description(line: _Line, former: str) -> bool:
    return bool(line.hook) and (line.hook in escaped(former) or likeness(terms_of(line.hook), terms_of(former)) >= 0.6)


def _is_withdrawn(line: _Line, note: ReadNote) -> bool:
    """Say whether the note now contradicts the line, or has lost a name, a number or half the terms of it."""
    said = wording(line.hook)
    lost = said.terms - terms_of(_NO_LONGER.sub(" ", f"{note.note.description}\n{note.body}")) - said.rejected
    has_lost_value = not lost.isdisjoint({*said.labels, *said.numbers, *RIVALS})
    return conflict(said, note.headline) or has_lost_value or (bool(lost) and 2 * len(lost) >= len(said.terms))


def _described(line: _Line, note: ReadNote) -> _Line:
    """Return the line with the note's description as its hook. In a table, that is the cell after the link."""
    hook = pointer_to(note.note).partition(") — ")[2]
    if not hook:
        return line
    if line.before.lstrip().startswith("|"):
        cells = line.after.split("|")
        longest = max(range(len(cells)), key=lambda at: len(cells[at]))
        cells[longest] = " " + hook.replace("|", r"\|") + " "
        return line._replace(after="|".join(cells))
    emphasis = line.after[: len(line.after) - len(line.after.lstrip("*_"))]
    return line._replace(after=f"{emphasis} — {hook}")
