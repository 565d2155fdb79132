"""Finds the pointers of an index: its links to local `.md` files and its wikilinks, outside code and comments."""

import os
import posixpath
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

from engramory_desktop.files.paths import is_within
from engramory_desktop.store.fields import frontmatter_lines
from engramory_desktop.store.note_types import type_named

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token

# The most tokens for a text's blocks, and again for their content. A pointer line takes five of each.
MOST_STEPS = 200_000
_LONGEST_ADDRESS = 2_000  # One definition can give its address to any number of links.
_WIKILINK = re.compile(r"\[\[([^\[\]\n]{1,300})\]\](?!\()")
# CommonMark wants <…> around a name with spaces. Agents leave them out, and follow such links all the same.
_SPACED_LINK = re.compile(r"\[[^\[\]\n]{0,300}\]\(([^()<>\n]{1,300}\.md)\)", re.IGNORECASE)
_URL = re.compile(r"[a-z][a-z0-9+.-]+:|//", re.IGNORECASE)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)


class Pointer(NamedTuple):
    """A link from an index to a note. `wiki` is true for the `[[name]]` form."""

    line: int
    target: str
    wiki: bool
    heading_type: str | None  # The type that the nearest heading above names.

    def file_in(self, store: str) -> str | None:
        """Return the file that a link names, relative to the store, or None if it leaves the store."""
        target = self.target
        if os.path.isabs(target) or target.startswith(("/", "~/")):
            full = os.path.normpath(os.path.expanduser(target))
            return os.path.relpath(full, store).replace(os.sep, "/") if is_within(full, store) else None
        file = posixpath.normpath(target)
        return None if file.partition("/")[0] == ".." or file[1:2] == ":" else file


class _OutOfSteps(Exception):
    """Raised to stop the parser once it has taken `MOST_STEPS`."""


class _LimitedTokens(list["Token"]):
    """A list of tokens that stops the parser when it gets too long, since a single byte can make dozens of tokens."""

    left = MOST_STEPS

    def spend(self) -> None:
        self.left -= 1
        if self.left < 0:
            raise _OutOfSteps

    def append(self, token: "Token") -> None:
        self.spend()
        super().append(token)


def find_pointers(text: str) -> list[Pointer]:
    """List the pointers of a text. If it takes more than `MOST_STEPS` to parse, the rest of it is left out."""
    parser, blocks, spans = _parser(), _LimitedTokens(), _LimitedTokens()
    env: dict[str, object] = {"spans": spans}
    pointers: list[Pointer] = []
    heading_type, in_heading = None, False
    with suppress(_OutOfSteps):
        parser.block.parse(_for_the_parser(text), parser, env, blocks)
    for token in blocks:
        if token.map and token.type in ("inline", "html_block") and (in_heading or "[" in token.content):
            content = token.content
            if token.type == "html_block":
                content = without_comments(content)
            spans.clear()
            with suppress(_OutOfSteps):
                parser.inline.parse(content, parser, env if token.type == "inline" else {"spans": spans}, spans)
            if in_heading:
                heading_type = type_named("".join(span.content for span in spans))
            pointers += (
                Pointer(token.map[0] + 1 + below, target, wiki, heading_type)
                for below, target, wiki in _links(content, spans)
            )
        in_heading = token.type == "heading_open"
    return pointers


def block_tokens(text: str) -> list["Token"]:
    """Parse the headings, paragraphs, lists and code blocks of a text, but not its frontmatter or what is inline."""
    parser, blocks, front = _parser(), _LimitedTokens(), frontmatter_lines(text)
    body = "\n" * front + "".join(text.split("\n", front)[front:])
    with suppress(_OutOfSteps):
        parser.block.parse(_for_the_parser(body), parser, {}, blocks)
    return blocks


def without_comments(text: str) -> str:
    """Remove the HTML comments of a text, and keep every line at its number."""
    return _COMMENT.sub(lambda found: "\n" * found[0].count("\n"), text)


def _for_the_parser(text: str) -> str:
    # The parser takes a lone CR for a line end, which would shift the line numbers.
    return text.replace("\r\n", "\n").replace("\r", " ").replace("\0", "\ufffd")


def _links(content: str, spans: list["Token"]) -> Iterator[tuple[int, str, bool]]:
    """Yield the links of a block: how many lines down each stands, its target, and whether it is a wikilink."""
    below = position = 0
    for child in spans:
        if "position" not in child.meta:
            continue
        below += content.count("\n", position, child.meta["position"])
        position = child.meta["position"]
        if child.type == "wikilink":
            if name := re.split(r"\\?\||#", child.content)[0].strip():
                yield below, name, True
        elif len(address := str(child.attrs["href"])) <= _LONGEST_ADDRESS and not _URL.match(address):
            target = unquote(address.partition("#")[0]).replace("\\", "/")
            if target.lower().endswith(".md") and "\0" not in target:
                yield below, target, False


def _pointer_rule(link: Callable[["StateInline", bool], bool], state: "StateInline", silent: bool) -> bool:
    """Parse a link or a wikilink, and note where it starts, since inline tokens carry no position of their own."""
    start, first_new = state.pos, len(state.tokens)
    if state.src[start] != "[":
        return False
    state.env["spans"].spend()
    if not silent and (found := _WIKILINK.match(state.src, start, state.posMax)):
        state.push("wikilink", "", 0).content = found[1]
        state.pos = found.end()
    elif not link(state, silent):
        if silent or not (found := _SPACED_LINK.match(state.src, start, state.posMax)):
            state.pos = start
            return False
        state.push("spaced_link", "", 0).attrs = {"href": found[1].strip()}
        state.pos = found.end()
    if not silent:
        next(token for token in state.tokens[first_new:] if token.type != "text").meta["position"] = start
    return True


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import rules_inline

    from engramory_desktop.files.markdown_parser import MarkdownIt

    parser = MarkdownIt("commonmark").enable("table")
    parser.inline.ruler.at("link", partial(_pointer_rule, rules_inline.link))
    # The parser builds its rule tables at first use, which is not thread-safe. So use it once before sharing it.
    parser.parse("[a](b)", {"spans": _LimitedTokens()})
    return parser
