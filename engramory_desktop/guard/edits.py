"""What a tool call means, and what a file would hold after it.

A result is described before it is built, so that a replace-all which would produce gigabytes is judged by arithmetic.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from engramory_desktop.store.cap import Cap, Size, utf8, utf16_units


class Splice(NamedTuple):
    """The text `filler.join(parts)`."""

    parts: Sequence[str]
    filler: str = ""

    def length(self) -> int:
        return self._total(len)

    def text(self) -> str:
        return self.filler.join(self.parts)

    def size(self, cap: Cap) -> Size:
        if len(self.parts) == 1 or self.length() <= cap.read_limit:
            return cap.measure(utf8(self.text()))
        # Far past the cap. Lines and bytes are exact; what a host would leave uncounted is not looked for.
        ending = self.parts[-1] or self.filler or next((part for part in reversed(self.parts) if part), "\n")
        return Size(
            self._total(lambda text: text.count("\n")) + (ending[-1] != "\n"),
            self._total(lambda text: len(utf8(text))),
            self._total(utf16_units) if cap.host_cap else 0,
        )

    def _total(self, measure: Callable[[str], int]) -> int:
        return measure("".join(self.parts)) + measure(self.filler) * (len(self.parts) - 1)


# From the file's text, BOM included (None if there is no file), to its next text (None if the tool would refuse).
Edit = Callable[[str | None], Splice | None]


class Write(NamedTuple):
    """With neither `content` nor `edit`, an edit whose result cannot be worked out.

    With both, a whole-file write that adapts to the file it replaces: `edit` counts if that file can be read.
    """

    path: str
    content: str | None = None
    edit: Edit | None = None


class Call(NamedTuple):
    """One tool call. Where the arguments can be read in several ways, `writes` holds every reading."""

    writes: tuple[Write, ...] = ()
    paths: tuple[str, ...] = ()  # Every path that it names, for reading or writing.
    walks_folders: bool = False
    needs_path: bool = False


def unchanged(file: str | None) -> Splice | None:
    return None if file is None else Splice([file])


def replace(text: str, old: str, new: str, every: bool) -> Splice | None:
    """Literal, non-overlapping matches; exactly one unless `every`."""
    parts = text.split(old) if old else []
    return Splice(parts, new) if len(parts) == 2 or (every and len(parts) > 2) else None


def with_lf(text: str) -> str:
    return text.replace("\r\n", "\n")


def mostly_crlf(text: str) -> bool:
    """As the hosts decide it: by the first 4,096 characters, and LF on a tie."""
    return 2 * text.count("\r\n", 0, 4096) > text.count("\n", 0, 4096)


def with_crlf(splice: Splice) -> Splice:
    return Splice(
        [with_lf(part).replace("\n", "\r\n") for part in splice.parts], with_lf(splice.filler).replace("\n", "\r\n")
    )
