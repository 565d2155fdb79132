"""Points out what a careless edit leaves behind: a blank name, two frontmatter blocks, or a repeated line."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from engramory_desktop.messages import say
from engramory_desktop.store.fields import body_of, frontmatter_lines, read_fields
from engramory_desktop.store.pointers import block_tokens
from engramory_desktop.upkeep.doctor.finding import Finding

_BLANK_NAME = re.compile(r"""^name[ \t]*:[ \t]*(?:"[ \t]*"|'[ \t]*')?[ \t]*\r?$""", re.IGNORECASE | re.MULTILINE)
_BLOCK = re.compile(
    r"^---+[ \t]*\r?\n(?:[\w-]+:.*\n|[ \t].*\n){0,30}?[ \t]*(?:name|description|type)[ \t]*:.*\n"
    r"(?:[\w-]+:.*\n|[ \t].*\n|\r?\n){0,30}?---+[ \t]*\r?$",
    re.MULTILINE,
)
_MARKER = re.compile(r"^[\s>]*(?:(?:[-*+]|\d+[.)])\s+)?")
_NO_PROSE = re.compile(r"`[^`]*`|<!--.*|^\*\*[^*]*\*\*$|^.*[:：][*_]*$|^.*(?:\]\(|\[\[).*|^[!-~]+$")
# How many bytes of words a line needs for its repeat to be no chance. A short one may well stand in several sections.
_SHORTEST = 7
_SHORTEST_ACROSS_SECTIONS = {"index": 16, "note": 60}


def frontmatter_hints(file: str, text: str) -> Iterator[Finding]:
    """Point out a `name` that was emptied, and a second frontmatter block."""
    length = frontmatter_lines(text)
    if not length:
        return
    head = "\n".join(text.split("\n", length)[:length])
    if (blank := _BLANK_NAME.search(head)) and not read_fields(text).values.get("name", "").strip():
        message = say("Its name is blank, so wikilinks and saves by that name miss it. Write the name again.")
        yield Finding("frontmatter", "hint", file, message, head.count("\n", 0, blank.start()) + 1, detail="name")
    body = body_of(text)
    if second := _BLOCK.search(body):
        at = body.count("\n", 0, second.start())
        code = (token.map for token in block_tokens(body) if token.type in ("fence", "code_block") and token.map)
        if not any(start <= at < end for start, end in code):
            message = say("It has a second frontmatter block, whose fields are not read. Merge it into the first.")
            yield Finding("frontmatter", "hint", file, message, length + at + 1, detail="second")


def repeated_prose(file: str, text: str, role: str) -> Iterator[Finding]:
    """Point out the first repeat of each line of prose. Headings, rules, labels, tables and code are no prose."""
    counts = Counter(_words(line) for line in text.split("\n"))
    repeated = {words for words, count in counts.items() if count > 1 and _weight(words) >= _SHORTEST}
    if not repeated:  # Most files end here, and are spared the slow parser.
        return
    first: dict[tuple[str, int], int] = {}
    for number, words, section, item in _prose(text):
        if words not in repeated:
            continue
        is_telling = _weight(words) >= _SHORTEST_ACROSS_SECTIONS[role]
        earlier = first.setdefault((words, item or (0 if is_telling else section)), number)
        if earlier != number:
            repeated.remove(words)
            message = say("This line repeats line {first}. Drop it.", first=earlier)
            yield Finding("repeated", "hint", file, message, number, detail=words)


def _prose(text: str) -> Iterator[tuple[int, str, int, int]]:
    """Yield each line of prose: its number, its words, and the lines of its heading and of the item that it is under.

    The same detail under two list items, such as `status: done`, says two different things.
    """
    tokens, section, items = block_tokens(text), 0, list[int]()
    for token, inside in pairwise(tokens):
        start = token.map[0] + 1 if token.map else 0
        if token.type == "heading_open":
            section = start
        elif token.type == "list_item_open":
            items.append(start)
        elif token.type == "list_item_close":
            items.pop()
        elif token.type == "paragraph_open":
            for number, line in enumerate(inside.content.split("\n"), start):
                under = [item for item in items if item != number]
                yield number, _words(line), section, under[-1] if under else 0


def _words(line: str) -> str:
    return " ".join(_MARKER.sub("", line).split())


def _weight(words: str) -> int:
    """Count the bytes of a line's letters, so that a Chinese character weighs about as much as a short word."""
    return len(re.sub(r"[\W\d_]", "", _NO_PROSE.sub("", words[:500])).encode())
