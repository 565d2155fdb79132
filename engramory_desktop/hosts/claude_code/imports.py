"""Finds the `@file` imports in one of Claude Code's instruction files."""

import os
import re
from collections.abc import Iterator

from engramory_desktop.files.shares import is_unknown_share
from engramory_desktop.hosts.loading import looks_like_a_file

_MENTION = re.compile(r"(?:^|\s)@((?:[^\s\\\0]|\\ )+)")
_PUNCTUATION = ".,;:!?)"
# Claude Code imports a file with no ending, or with one that it knows as text. These are the common ones.
_TEXT_ENDINGS = (
    "md txt text json yaml yml toml xml csv html htm css scss sass less js ts tsx jsx mjs cjs mts cts py pyi rb erb "
    "go rs java kt kts scala c cpp cc h hpp cs swift sh bash zsh fish ps1 bat cmd env ini cfg conf config "
    "properties sql graphql gql proto vue svelte astro php pl lua r dart ex exs erl clj hs elm ml cmake gradle rst "
    "adoc org tex lock log diff patch "
)


def imports_in(text: str, folder: str) -> dict[str, str]:
    """Return the files that a text in `folder` imports, each with the name that it is written as."""
    found: dict[str, str] = {}
    for mention in dict.fromkeys(_mentions(text)):
        name = mention.partition("#")[0].replace("\\ ", " ")
        if not name or is_unknown_share(name):
            continue
        if not os.path.lexists(_path(name, folder)):
            name = name.rstrip(_PUNCTUATION)
        if os.path.isfile(_path(name, folder)) or looks_like_a_file(name):
            found.setdefault(_path(name, folder), name)
    return found


def is_understood(name: str) -> bool:
    """Say whether Claude Code takes `@name` for an import. One that starts with a Chinese letter needs `./`."""
    return bool(re.match(r"[A-Za-z0-9._/-]|~/", name))


def is_text(path: str) -> bool:
    ending = os.path.splitext(path)[1][1:].lower()
    return not ending or ending in _TEXT_ENDINGS.split()


def _path(name: str, folder: str) -> str:
    return os.path.normpath(os.path.join(folder, os.path.expanduser(name) if name.startswith("~/") else name))


def _mentions(text: str) -> Iterator[str]:
    """Yield what follows each `@` that starts a word, outside code and HTML."""
    if not _MENTION.search(re.sub(r"[*_\[>]", " ", text)):
        return
    from engramory_desktop.files.markdown_parser import MarkdownIt

    for block in MarkdownIt().parse(text):
        for token in block.children or ():
            if token.type == "text":
                yield from _MENTION.findall(token.content)
