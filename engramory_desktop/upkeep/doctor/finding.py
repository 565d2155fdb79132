"""Defines what the doctor reports, and the fixes that it can offer."""

import hashlib
from typing import Literal, NamedTuple

from engramory_desktop.messages import Message

Severity = Literal["problem", "hint"]
Fix = Literal[
    "compact",
    "restore",
    "archive-line",
    "add-pointer",
    "drop-line",
    "keep-both",
    "keep-original",
    "keep-copy",
    "ignore",
    "move",
]


class Finding(NamedTuple):
    """One thing that is wrong in a store, with the fixes that apply to it."""

    code: str
    severity: Severity
    file: str
    message: Message
    line: int | None = None
    target: str | None = None  # What a pointer names, a conflict copy's original, or a stranded store's project.
    fixes: tuple[Fix, ...] = ()
    detail: str = ""  # Tells apart findings with the same code, file and target. It is never shown.

    @property
    def key(self) -> str:
        """Identifies the finding even when lines shift. It is a hash, because it stays stored after a note is
        forgotten.
        """
        identity = "\0".join((self.code, self.file, self.target or "", self.detail))
        return hashlib.sha256(identity.encode("utf-8", "surrogatepass")).hexdigest()[:32]
