"""Edits the text of a JSON document, with or without comments, so that everything else stays byte for byte.

`remove` takes out exactly what `append` put in.
"""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_COMMENT_OR_STRING = re.compile(rf"{_STRING}|//[^\r\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_TOKEN = re.compile(rf"{_STRING}|[\[\]{{}}]|[^\s,:\[\]{{}}]+")


class Node(NamedTuple):
    """A JSON value, and where it stands in the text."""

    key: str | None
    start: int  # Where its key starts, or the value itself if it has no key.
    value_start: int
    end: int
    children: list["Node"]

    def child(self, key: str) -> "Node | None":
        return next((child for child in reversed(self.children) if child.key == key), None)


def without_comments(text: str) -> str:
    """Return the text with its comments turned into spaces, so that every position stays the same."""
    return _COMMENT_OR_STRING.sub(lambda found: found[0] if found[0][0] == '"' else re.sub(".", " ", found[0]), text)


def load(text: str, comments: bool) -> Any:
    """Parse the text. Raises ValueError, naming the line, if it is not JSON."""
    return json.loads(without_comments(text) if comments else text)


def locate(text: str, *keys: str) -> Node | None:
    """Return the node at this path, or None. The text must be known to parse."""
    tokens = _TOKEN.finditer(without_comments(text))
    node: Node | None = _node(next(tokens), tokens, None)
    for key in keys:
        node = node and node.child(key)
    return node


def append(text: str, container: Node, key: str | None, value: object) -> str:
    """Add a last item to an object, or to a list if `key` is None, indented like its neighbours."""
    close = container.end - 1
    at = len(text[:close].rstrip())
    outer = _indent_at(text, container.start)
    inner = outer + _indent_unit(text)
    if container.children and _starts_line(text, container.children[-1].start):
        inner = _indent_at(text, container.children[-1].start)
    added = f"\n{inner}{'' if key is None else json.dumps(key) + ': '}{_dumped(text, value, inner)}"
    if not container.children:
        return text[:at] + _ended(text, added + ("" if "\n" in text[at:close] else f"\n{outer}")) + text[at:]
    last = container.children[-1].end  # The comma goes before a comment that follows the last value.
    return f"{text[:last]},{text[last:at]}{_ended(text, added)}{text[at:]}"


def replace(text: str, node: Node, value: object) -> str:
    return (
        text[: node.value_start] + _ended(text, _dumped(text, value, _indent_at(text, node.start))) + text[node.end :]
    )


def remove(text: str, container: Node, position: int) -> str:
    """Remove one item of an object or list, with its comma and the spacing before it."""
    children, bare = container.children, without_comments(text)
    node = children[position]
    start, end = len(text[: node.start].rstrip()), node.end
    if "\n" not in text[end : len(text) - len(text[end:].lstrip(" \t\r\n,"))] and _ends_in_comment(text[:start]):
        start = node.start  # What follows on this line must not slip into the comment above.
    if position + 1 < len(children):
        comma = bare.index(",", end)
        return text[:start] + text[end:comma] + text[comma + 1 :]
    if position:
        comma = bare.index(",", children[position - 1].end)
        return text[:comma] + text[comma + 1 : start] + text[end:]
    return text[:start] + text[end:]


def inside(text: str, container: Node) -> str:
    """Return the text between a container's brackets."""
    return text[container.value_start + 1 : container.end - 1]


def with_inside(text: str, container: Node, content: str) -> str:
    return text[: container.value_start + 1] + content + text[container.end - 1 :]


def _node(token: re.Match[str], tokens: Iterator[re.Match[str]], key: re.Match[str] | None) -> Node:
    """Read the value that starts at `token`, taking its further tokens from `tokens`."""
    children, last = [], token
    if token[0] in ("{", "["):
        while (last := next(tokens))[0] not in ("}", "]"):
            children.append(_node(next(tokens), tokens, last) if token[0] == "{" else _node(last, tokens, None))
    return Node(json.loads(key[0]) if key else None, (key or token).start(), token.start(), last.end(), children)


def _dumped(text: str, value: object, indent: str) -> str:
    return json.dumps(value, indent=_indent_unit(text), ensure_ascii=False).replace("\n", f"\n{indent}")


def _ended(text: str, addition: str) -> str:
    """Give an addition the line endings that the text uses."""
    return addition.replace("\n", "\r\n") if "\r\n" in text else addition


def _ends_in_comment(text: str) -> bool:
    """Say whether a character appended to the text would fall inside a comment."""
    return not without_comments(text + "x").endswith("x")


def _indent_unit(text: str) -> str:
    found = re.search(r'^([ \t]+)"', text, re.MULTILINE)
    return found[1] if found else "  "


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip())]


def _starts_line(text: str, position: int) -> bool:
    return not text[text.rfind("\n", 0, position) + 1 : position].strip()
