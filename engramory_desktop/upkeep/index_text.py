"""Holds an index, or a list in the archive, as lines to edit. Lines that are not edited keep their exact bytes."""

import re
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import quote

from engramory_desktop.files.writing import line_ending
from engramory_desktop.store.model import Note
from engramory_desktop.store.note_types import CHINESE_NAMES, type_named
from engramory_desktop.store.pointers import Pointer, find_pointers

HOOK_LENGTH = 100
_BOM = "\ufeff"
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(.*)")
_FENCE = re.compile(r" {0,3}(```|~~~)")
_LINK = re.compile(r"\[\[[^\[\]]{1,300}\]\]|\[(?:[^\[\]\\]|\\.){0,500}\]\((?:[^()]|\([^()]*\)){1,1000}\)")
_PLAIN_LINK = re.compile(r"\[[^\[\]\\`<\n]*\]\((\w[\w./-]*\.md)\)")  # It needs no parser, which is slow.


@lru_cache(maxsize=2)  # One edit asks about the text before it and the text after it several times.
def _pointers_in(text: str) -> tuple[Pointer, ...]:
    return tuple(find_pointers(text))


class IndexText:
    """The lines of an index, which can be edited and turned back into bytes."""

    def __init__(self, data: bytes) -> None:
        text = data.decode("utf-8", "surrogateescape")  # This keeps bytes that are not UTF-8, for `data` to return.
        self._bom = _BOM if text.startswith(_BOM) else ""
        self.ending = line_ending(text)
        self.lines: list[str] = re.findall(r"[^\n]*\n|[^\n]+", text.removeprefix(_BOM))  # Each with its own ending.

    def data(self) -> bytes:
        return (self._bom + "".join(self.lines)).encode("utf-8", "surrogateescape")

    def is_wide(self) -> bool:
        """Tell whether the file is UTF-16, as Windows PowerShell writes it. Such a file cannot be edited here."""
        return bool(self.lines) and (
            self.lines[0].startswith(("\udcff\udcfe", "\udcfe\udcff")) or "\0" in self.lines[0]
        )

    def pointers(self) -> list[Pointer]:
        """Return the pointers. A pointer's `line` counts from 1, while all other positions here count from 0."""
        return list(_pointers_in("".join(self.lines)))

    def headings(self) -> list[tuple[int, int, str]]:
        """Return the position, level and title of each heading."""
        found, fence = [], None
        for at, line in enumerate(self.lines):
            if mark := _FENCE.match(line):
                fence = None if fence == mark[1] else fence or mark[1]
            elif fence is None and (heading := _HEADING.match(line)):
                found.append((at, len(heading[1]), heading[2].strip().rstrip("#").strip(" *_")))
        return found

    def insert(self, at: int, lines: Iterable[str]) -> None:
        if at and not self.lines[at - 1].endswith("\n"):
            self.lines[at - 1] += self.ending
        self.lines[at:at] = [line.rstrip("\r\n") + self.ending for line in lines]

    def insert_items(self, at: int, lines: Iterable[str]) -> None:
        """Insert list items, with a blank line first if a table or an HTML block above would swallow them."""
        is_swallowed = at > 0 and self.lines[at - 1].lstrip().startswith(("|", "<"))
        self.insert(at, ["", *lines] if is_swallowed else lines)

    def add(self, line: str, kind: str, chinese: bool) -> int:
        """Add a line at the end of its type's section, and return its position.

        The section is made if the index is empty or has sections for other types. Otherwise the line goes last.
        """
        headings = self.headings()
        own = next((at for at, _, title in headings if type_named(title) == kind), None)
        end = next((at for at, _, _ in headings if own is not None and at > own), len(self.lines))
        while end and not self.lines[end - 1].strip():
            end -= 1
        lines = [line]
        if own is None and kind in CHINESE_NAMES and (not end or any(type_named(title) for *_, title in headings)):
            heading = f"## {CHINESE_NAMES[kind] if chinese else kind}"
            lines = ["", heading, line] if end else [heading, line]
        elif end and self.lines[end - 1].lstrip().startswith(("|", "<")):  # A table or HTML block would swallow it.
            lines = ["", line]
        self.insert(end, lines)
        return end + len(lines) - 1

    def take_out(self, pointers: Iterable[Pointer]) -> list[str]:
        """Remove these pointers, and return what went: a whole line, or just the link if others share its line."""
        going, taken = set(pointers), list[str]()
        shared = {pointer.line for pointer in self.pointers() if pointer not in going}
        targets = {(pointer.target, pointer.wiki) for pointer in going}
        for number in sorted({pointer.line for pointer in going}, reverse=True):
            if number not in shared:
                taken.append(self.lines.pop(number - 1).rstrip("\r\n"))
                continue
            line = self.lines[number - 1]
            for link, pointer in reversed(links_in(line)):
                if (pointer.target, pointer.wiki) in targets:
                    taken.append(f"- {link[0]}")
                    line = line[: link.start()] + line[link.end() :]
            self.lines[number - 1] = line
        return taken[::-1]


def links_in(line: str) -> list[tuple[re.Match[str], Pointer]]:
    """Return where a line's pointers stand. One written as a reference, `[text][name]`, is not found."""
    return [(link, found[0]) for link in _LINK.finditer(line) if (found := _pointers_of(link[0]))]


def _pointers_of(link: str) -> list[Pointer]:
    return [Pointer(1, plain[1], False, None)] if (plain := _PLAIN_LINK.fullmatch(link)) else find_pointers(link)


def link_target(file: str) -> str:
    """Escape a file's path for use as the target of a markdown link."""
    return re.sub(r"[\x00-\x20%#()<>\[\]\\|:&?`*]", lambda mark: quote(mark[0], safe=""), file)


def pointer_line(name: str, file: str, hook: str = "") -> str:
    """Return an index line with exactly one pointer, whatever markup the name and the hook hold."""
    hook = " ".join(hook.split())
    hook = hook if len(hook) <= HOOK_LENGTH else hook[: HOOK_LENGTH - 1].rstrip() + "…"
    return f"- [{escaped(name) or escaped(file)}]({link_target(file)})" + (f" — {escaped(hook)}" if hook else "")


def pointer_to(note: Note, file: str | None = None) -> str:
    """Return a note's index line. That of a moment starts its hook with the day. `file` is for a note that moves."""
    hook = note.description
    if note.type == "moment" and note.day and not hook.startswith(day := note.day.isoformat()) and day not in note.name:
        hook = f"{day}: {hook}" if hook else day
    return pointer_line(note.name, file or note.file, hook)


def escaped(text: str) -> str:
    """Return the text on one line, with nothing in it that markdown would read as a link, a tag or code."""
    text = text.encode(errors="replace").decode()  # A quoted field can spell half a character.
    return re.sub(r"[\[\]\\`<]", r"\\\g<0>", " ".join(text.split()))
