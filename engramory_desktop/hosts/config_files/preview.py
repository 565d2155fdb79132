"""Shows a change to a configuration file as a diff, with the keys and tokens that such files hold masked."""

import difflib
import re
from collections import Counter

from engramory_desktop.upkeep.secrets import without_secrets

_SECRET = re.compile(r"""((?:key|token|secret|password|authorization)["']? *[:=] *["']?)[^"'\n,}]+""", re.IGNORECASE)
_QUOTED = re.compile(r"""(?P<text>"(?:[^"\\\n]|\\.)*+"|'[^'\n]*')(?P<is_key> *[:=])?""")
_HUNK_START = re.compile(r"(?<= [-+])\d+")
_MARGIN = 20  # Equal lines that are left at each end, for difflib to align by.


def masked_diff(old: str, new: str, old_name: str, new_name: str, *, hides_values: bool) -> str:
    """Return a unified diff of two texts, with secrets masked.

    With `hides_values`, every quoted value that is neither added nor removed is masked too, whatever its name.
    """
    lines = _diff(old.splitlines(), new.splitlines())
    if not lines:
        return ""
    shown = "\n".join(lines)
    if hides_values:
        added, removed = (
            Counter(found["text"] for line in lines if line[0] == sign for found in _QUOTED.finditer(line))
            for sign in "+-"
        )

        def mask(found: re.Match[str]) -> str:
            text = found["text"]
            return found[0] if found["is_key"] or added[text] != removed[text] else f"{text[0]}…{text[0]}"

        shown = _QUOTED.sub(mask, shown)
    return f"--- {old_name}\n+++ {new_name}\n" + _SECRET.sub(r"\1…", without_secrets(shown))


def _diff(old: list[str], new: list[str]) -> list[str]:
    """Return a diff's lines, with one line of context.

    The equal lines at both ends are cut off first, because difflib takes minutes over a large file.
    """
    head = max(_shared(old, new) - _MARGIN, 0)
    tail = max(_shared(old[:head:-1], new[:head:-1]) - _MARGIN, 0)
    lines = difflib.unified_diff(old[head : len(old) - tail], new[head : len(new) - tail], n=1, lineterm="")
    return [
        _HUNK_START.sub(lambda start: str(int(start[0]) + head), line) if line.startswith("@@") else line
        for line in list(lines)[2:]
    ]


def _shared(old: list[str], new: list[str]) -> int:
    """Count the equal lines at the start of two lists."""
    pairs = enumerate(zip(old, new, strict=False))
    return next((at for at, (one, other) in pairs if one != other), min(len(old), len(new)))
