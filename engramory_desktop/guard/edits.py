"""Describes what a tool call would write, in a form that is the same for every host.

The result of an edit is kept as a `Splice` and not built at once. So a replace-all that would produce gigabytes can be
measured by arithmetic.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from engramory_desktop.store.cap import Cap, Size, utf8, utf16_units


class Splice(NamedTuple):
    """A text that is not built yet. It stands for `filler.join(parts)`."""

    parts: Sequence[str]
    filler: str = ""

    def length(self) -> int:
        return self._total(len)

    def text(self) -> str:
        return self.filler.join(self.parts)

    def size(self, cap: Cap) -> Size:
        """Measure the text as the cap does. A text above the read limit is measured without being built."""
        if len(self.parts) == 1 or self.length() <= cap.read_limit:
            return cap.measure(utf8(self.text()))
        # The text is far past the cap. Its lines and bytes are exact, but its characters include the parts that a
        # host would not count.
        ending = self.parts[-1] or self.filler or next((part for part in reversed(self.parts) if part), "\n")
        newlines = self._total(lambda text: text.count("\n"))
        return Size(
            newlines if ending.endswith("\n") else newlines + 1,
            self._total(lambda text: len(utf8(text))),
            self._total(utf16_units) if cap.host_cap else 0,
        )

    def _total(self, measure: Callable[[str], int]) -> int:
        return measure("".join(self.parts)) + measure(self.filler) * (len(self.parts) - 1)


# Takes the file's text with its BOM, or None if there is no file. Returns the text after the edit, or None if the tool
# would refuse the edit.
Edit = Callable[[str | None], Splice | None]


class Write(NamedTuple):
    """One change to one file.

    With `content` alone it replaces the whole file, and with `edit` alone it edits the file. With neither, it is an
    edit whose result cannot be worked out. With both, it is a whole-file write that adapts to the file it replaces, for
    example to its line endings: `edit` is used if that file can be read, and `content` otherwise.
    """

    path: str
    content: str | None = None
    edit: Edit | None = None


class Call(NamedTuple):
    """What one tool call would write and read. If its arguments can be read in several ways, `writes` has them all."""

    writes: tuple[Write, ...] = ()
    paths: tuple[str, ...] = ()  # Every path that it names, for reading or writing.
    walks_folders: bool = False  # It reads what lies below its paths too, as a search does.
    needs_path: bool = False  # It is a file tool, so a guest is refused if no path can be found in the call.


def unchanged(file: str | None) -> Splice | None:
    """The edit that leaves a file as it is."""
    return None if file is None else Splice([file])


def replace(text: str, old: str, new: str, every: bool) -> Splice | None:
    """Replace literal, non-overlapping matches of `old`. Returns None if there is none, or several without `every`."""
    parts = text.split(old) if old else []
    return Splice(parts, new) if len(parts) == 2 or (every and len(parts) > 2) else None


def with_lf(text: str) -> str:
    return text.replace("\r\n", "\n")


def mostly_crlf(text: str) -> bool:
    """Say whether most lines end in CRLF. Like the hosts, it looks at 4,096 characters and takes LF on a tie."""
    return 2 * text.count("\r\n", 0, 4096) > text.count("\n", 0, 4096)


def with_crlf(splice: Splice) -> Splice:
    return Splice(
        [with_lf(part).replace("\n", "\r\n") for part in splice.parts], with_lf(splice.filler).replace("\n", "\r\n")
    )
