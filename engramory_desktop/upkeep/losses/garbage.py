"""Tells what a harmful write left behind, such as NULs or `... rest unchanged ...`, from text worth keeping.

The rules are narrow on purpose. A line of garbage that stays is easy to delete, and a fact that goes is easy to miss.
"""

import codecs
import re
from collections.abc import Container

from engramory_desktop.files.markdown_file import MarkdownFile, is_fence, pieces_of

_CONTROL = re.compile(r"[\x01-\x08\x0e-\x1a\x1c-\x1f\x7f]")
_NOT_UTF_8 = re.compile("[\udc80-\udcff]")
_SHORTEST_IN_BINARY = 12  # Random bytes make shorter lines of text by chance.
_CONFLICT_MARKER = re.compile(r"(?:<{7}|\|{7}|>{7})(?: .*)?|={7}")
_WORD = re.compile(r"[^\W_]+")
_ONE_LETTER = re.compile(r"([a-z])\1*")
# A line that has no other words than these says nothing.
_EMPTY_WORDS = re.compile(
    r"todo|tbd|wip|placeholder|stub|empty|blank|null|none|nil|undefined|object|n|na|a|ok|done|test|foo|bar|eof"
    r"|updated|archived|deleted|removed|cleared|moved|omitted|truncated|redacted|elided|snip|unchanged|same|brevity"
    r"|rest|remaining|remains?|existing|previous|earlier|original|other|above|below|before|here|goes|see"
    r"|contents?|text|body|file|notes?|memory|memories|index|entries|lines|sections?|the|this|of|as|is|are|for|all"
    r"|(?:其余|其他|其它|以下|以上|原有|现有|之前|此处|内容|部分|保持|不变|省略|同上|略|待补充|待定|占位符?|记忆|索引"
    r"|已更新|已归档|已删除|的)+"
)
# A remark in brackets, in a comment or after an ellipsis that stands for text which was left out.
_ASIDE = re.compile(r"[-*#/>_\s]*(?:\.{3}|…|<!--|[(（【<]|\[(?![ xX]\]))")
_LEFT_OUT = re.compile(
    r"\b(?:unchanged|omitted|truncated|placeholder|rest of|as before|same as above|(?:more|other) (?:lines|entries)"
    r"|(?:existing|previous|remaining|original) (?:\w+ )?(?:content|text|entries|notes|lines|code|memories))\b"
    r"|省略|不变|同上",
    re.IGNORECASE,
)
_ASIDE_END = re.compile(r"(?:\.{3}|…|[)）】>\]])[*_.\s]*$")
_LONGEST_PLACEHOLDER = 120


def is_text(data: bytes) -> bool:
    """Tell whether the content can be merged line by line. UTF-16 and binary data cannot."""
    return b"\0" not in data and not data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


def readable(data: bytes) -> MarkdownFile:
    """Return the text that is in the content, without NULs and binary data."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # As `>` writes in Windows PowerShell.
        data = data.decode("utf-16", "replace").encode()
    text = MarkdownFile.parse(data.replace(b"\0", b""))
    if any(map(_CONTROL.search, text.body)) and any(map(_NOT_UTF_8.search, text.body)):
        whole = [line for line in text.body if not (_CONTROL.search(line) or _NOT_UTF_8.search(line))]
        return text._replace(body=[line for line in whole if len(line) >= _SHORTEST_IN_BINARY])
    return text


def without_placeholders(text: MarkdownFile, spared: Container[str]) -> MarkdownFile:
    """Return the text without its placeholders. Blocks of code and the `spared` lines always stay."""
    kept = [piece for piece in pieces_of(text.body) if piece in spared or is_fence(piece) or not is_placeholder(piece)]
    return text._replace(body=[line for piece in kept for line in piece.split("\n")])


def is_placeholder(line: str) -> bool:
    """Tell whether the line only stands in for text. Blank lines, rules and the borders of tables do not."""
    line = line.strip()
    words = _WORD.findall(line.casefold())
    if _CONFLICT_MARKER.fullmatch(line) or _ONE_LETTER.fullmatch("".join(words)):
        return True
    if not words:
        return "..." in line or "…" in line
    if len(line) > _LONGEST_PLACEHOLDER or "](" in line or "[[" in line:
        return False
    is_aside = _ASIDE.match(line) and (_ASIDE_END.search(line) or line.startswith(("...", "…")))
    return all(map(_EMPTY_WORDS.fullmatch, words)) or bool(is_aside and _LEFT_OUT.search(line))
