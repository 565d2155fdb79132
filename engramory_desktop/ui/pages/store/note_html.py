"""Turns a note into the rich text that the reading pane shows. It uses no Qt, and so can run on any thread.

A note is written by agents, from anything that they have read. So every tag in the result is made here, and all of the
note's own text is escaped: its HTML is shown as text. An image is shown as its address and is never loaded. Only links
to notes of the same store can be clicked. Any other link is shown as its text with its address.
"""

import posixpath
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from html import escape
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

from engramory_desktop.recall.terms import is_unspaced
from engramory_desktop.store.contents.backlinks import link_targets
from engramory_desktop.store.contents.sub_indexes import rooted
from engramory_desktop.store.fields import body_of, frontmatter_lines, read_fields
from engramory_desktop.store.model import Note, Store
from engramory_desktop.store.pointers import Pointer

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_core import StateCore
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token

LONGEST_RENDERED = 64_000  # In characters. A longer note is shown as plain text, which takes far less time.
_MOST_TOKENS = 10_000  # A short table can stand for a great many cells.
_MOST_FIELDS, _LONGEST_FIELD = 30, 1_000
_WIKILINK = re.compile(r"\[\[([^\[\]\n]{1,300})\]\](?!\()")
_TASK = re.compile(r"(?<=<li>)(\s*(?:<p>)?)\[([ xX])\] ")
# The time that Qt takes to wrap a line grows with the square of its length, so very long lines are broken up.
_LONG_RUN = re.compile(r"^.{10000,}", re.MULTILINE)
_RUN = 10_000
_WRAPPED_WIDTH = 50  # In columns. A shorter line was ended on purpose.
_ENDS_A_LINE = re.compile(r"(?:[.!?:。！？：][*_)]*|  |\\)$")
_LABEL = re.compile(r"[*_]*[^\Wa-z_][\w ]{0,24}[*_]*(?:：|:[*_]*\s)")  # As in `**Why:** …`.


class NotePage(NamedTuple):
    """A note, ready to be shown. The address of a link in `body` is a position in `targets`."""

    description: str
    fields: Mapping[str, str]  # The others, as plain text.
    body: str
    targets: Sequence[str]


def note_page(store: Store, note: Note, text: str) -> NotePage:
    """Render a note's text. Frontmatter that cannot be read as fields stays in the body, so that nothing is hidden."""
    fields = read_fields(text).values if frontmatter_lines(text) else {}
    body = wrappable(body_of(text) if fields else text)
    shown = {key[:40]: value[:_LONGEST_FIELD] for key, value in [*fields.items()][:_MOST_FIELDS]}
    description = shown.pop("description", "")
    parser, folder = _parser(), posixpath.dirname(note.file)
    if len(body) > LONGEST_RENDERED or len(tokens := parser.parse(body)) > _MOST_TOKENS:
        return NotePage(description, shown, f"<pre>{escape(body)}</pre>", ())
    spans = [span for token in tokens for span in token.children or ()]
    pointers = {id(span): rooted(pointer, folder) for span in spans if (pointer := _pointer_of(span))}
    led = link_targets(store, [*pointers.values()])
    files = {key: led[pointer] for key, pointer in pointers.items() if pointer in led}
    positions = {file: at for at, file in enumerate(dict.fromkeys(files.values()))}
    _render_links(spans, {key: positions[file] for key, file in files.items()})
    html = parser.renderer.render(tokens, parser.options, {})
    html = _TASK.sub(lambda task: task[1] + ("☐ " if task[2] == " " else "☑ "), html)
    html = html.replace("<table>", '<table class="grid" cellspacing="0" cellpadding="4">')
    return NotePage(description, shown, html.replace("\n</code></pre>", "</code></pre>"), [*positions])


def wrappable(text: str) -> str:
    """Break up lines that are so long that Qt would hang while wrapping them."""
    return _LONG_RUN.sub(_broken_up, text)


def _broken_up(run: re.Match[str]) -> str:
    line = run[0]
    return "\n".join(line[at : at + _RUN] for at in range(0, len(line), _RUN))


def _pointer_of(span: "Token") -> Pointer | None:
    if span.type == "wikilink":
        return Pointer(0, re.split(r"\\?\||#", span.content)[0].strip(), True, None)
    if span.type == "link_open":
        target = unquote(str(span.attrs["href"]).partition("#")[0]).replace("\\", "/")
        return Pointer(0, target, False, None) if target.lower().endswith(".md") and "\0" not in target else None
    return None


def _render_links(spans: Iterable["Token"], positions: Mapping[int, int]) -> None:
    """Replace each link and image by markup of our own. `positions` has the target of each link to a note, by `id`."""
    closing = ""
    for span in spans:
        position = positions.get(id(span))
        address = escape(unquote(str(span.attrs.get("href", span.attrs.get("src", "")))))
        if span.type == "wikilink" and position is None:
            markup = f'<span class="muted">[[{escape(span.content)}]]</span>'
        elif span.type == "wikilink":
            markup = f'<a href="{position}">{escape(span.content.rpartition("|")[2] or span.content)}</a>'
        elif span.type == "link_open" and position is None:
            markup, closing = "", "" if span.markup == "autolink" else f' <span class="muted">({address})</span>'
        elif span.type == "link_open":
            markup, closing = f'<a href="{position}">', "</a>"
        elif span.type == "link_close":
            markup = closing
        elif span.type == "image":
            markup = f'<span class="muted">![{escape(span.content)}]({address})</span>'
        else:
            continue
        span.type, span.content = "html_inline", markup


def _wikilink_rule(state: "StateInline", silent: bool) -> bool:
    found = _WIKILINK.match(state.src, state.pos, state.posMax)
    if found and not silent:
        state.push("wikilink", "", 0).content = found[1]
        state.pos = found.end()
    return bool(found) and not silent


def _unwrapping_rule(state: "StateCore") -> None:
    """Join the lines of a sentence that was wrapped to fit an editor, since the pane wraps at its own width."""
    for token in state.tokens:
        if token.type == "inline" and len(token.content) < _RUN:
            lines = token.content.split("\n")
            token.content = lines[0] + "".join(_after(line, following.lstrip()) for line, following in pairwise(lines))


def _after(line: str, following: str) -> str:
    """Return the following line, with what must stand between the two."""
    width = len(line) + sum(map(is_unspaced, line))
    if width < _WRAPPED_WIDTH or not following or _ENDS_A_LINE.search(line) or _LABEL.match(following):
        return f"\n{following}"
    return following if is_unspaced(following[0]) and not line[-1].isascii() else f" {following}"


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # A link's definition would vanish from the page, and a line of dashes would turn the text above it into a heading.
    parser = MarkdownIt("js-default", {"breaks": True, "html": False, "maxNesting": 30}).disable(
        ["reference", "lheading"]
    )
    parser.core.ruler.before("inline", "unwrapping", _unwrapping_rule)
    parser.inline.ruler.before("link", "wikilink", _wikilink_rule)
    parser.parse("[a](b)")  # The parser builds its rule tables at first use, which is not thread-safe.
    return parser
