"""Moves notes and text within a store, or to another store, so that every link still leads where it did."""

import os
import posixpath
import re
from collections.abc import Iterator, Mapping
from urllib.parse import unquote

from engramory_desktop.messages import UserError
from engramory_desktop.store.pointers import Pointer
from engramory_desktop.store.resolving import resolved
from engramory_desktop.upkeep.archive_lists import is_absolute, leads, rooted
from engramory_desktop.upkeep.draft import Draft
from engramory_desktop.upkeep.index_text import link_target

_URL = re.compile(r"[a-z][a-z0-9+.-]+:|//", re.IGNORECASE)
# Code and escapes are matched only to be passed over. A named group is a link's target, without its anchor and its
# title, so those two stay as they are when the target is replaced.
_MARKUP = re.compile(
    r"""^[ \t]*+(`{3,}+(?!.*`)|~{3,}+)(?s:.*?)(?:^[ \t]*+\1|\Z)
    | \\. | (`++).{1,1000}?(?<!`)\2(?!`)
    | \[\[(?P<wiki>[^\[\]\n|\#\\]{1,300}+)[^\[\]\n]{0,300}+\]\](?!\()
    | (?:\]\(|^[ ]{0,3}\[[^\[\]\n]{1,300}\]:)[ \t]*+<(?P<angled>[^<>\n\#]{1,1000})
    | \]\([ \t]*+(?P<inline>(?:[^()\n\#]|\([^()\n]{0,300}\)){1,1000}?)
      (?=\#|[ \t]{0,9}\)|\s{1,9}["']|(?<=\.md)[ \t]{1,9}\([^()\n]{0,300}\)[ \t]{0,9}\))
    | ^[ ]{0,3}\[[^\[\]\n]{1,300}\]:[ \t]*+(?P<defined>[^\s\#]{1,1000})""",
    re.MULTILINE | re.VERBOSE,
)


def decoded(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def encoded(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def readable(draft: Draft, file: str) -> bytes | None:
    """Return a file's content, or None if it is missing or cannot be read."""
    try:
        return draft.read(file)
    except UserError:
        return None


def rebased(draft: Draft, text: str, source: str, target: str) -> str:
    """Rewrite the relative links of a text that moves from the folder `source` to the folder `target`."""
    changes = []
    for span, pointer in _links(text) if source != target else ():
        if not pointer.wiki and _is_relative_link(draft, pointer := rooted(pointer, source)):
            changes.append((span, _address(pointer.target, target)))
    return _changed(text, changes)


def redirected(link: str, file: str) -> str:
    """Return a markdown link that leads to `file` instead, with its text, its anchor and its title unchanged."""
    return _changed(link, [(span, link_target(file)) for span, _ in _links(link)][-1:])


def move_notes(draft: Draft, wanted: Mapping[str, str]) -> dict[str, str]:
    """Move notes to the wanted paths, and update the links to them and in them. No note's age changes.

    Returns the path that each note got, which is a numbered one if a different file has the wanted path.
    """
    before = [*draft.notes.values()]
    files = [draft.place.index_name, *draft.notes]
    texts = {file: decoded(data) for file in files if (data := readable(draft, file)) and b"]" in data}
    links = {
        file: [(span, rooted(pointer, posixpath.dirname(file))) for span, pointer in _links(text)]
        for file, text in texts.items()
    }
    pointers = {pointer for found in links.values() for _, pointer in found}
    led = dict(resolved(pointers, before, draft.place))

    def relinked(file: str, moved: Mapping[str, str], astray: Mapping[Pointer, str]) -> bytes:
        folder, changes = posixpath.dirname(moved.get(file, file)), []
        for span, pointer in links.get(file, ()):
            if pointer.wiki:
                if pointer in astray:
                    changes.append((span, astray[pointer][:-3]))
            elif led.get(pointer) in moved:
                changes.append((span, _address(moved[led[pointer]], folder)))
            elif folder != posixpath.dirname(file) and _is_relative_link(draft, pointer):
                changes.append((span, _address(pointer.target, folder)))
        return encoded(_changed(texts[file], changes)) if changes else draft.read(file) or b""

    moved: dict[str, str] = {}
    for file, name in wanted.items():
        # An interrupted move leaves a twin: the same note at the wanted path already.
        is_twin = name in draft.notes and readable(draft, name) in (draft.read(file), relinked(file, wanted, {}))
        moved[file] = name if is_twin else draft.free_name(name)
        draft.write(moved[file], draft.read(file))
        draft.keep_age(moved[file], file)
    for file, name in moved.items():
        draft.notes[name] = draft.notes.pop(file)._replace(file=name)
    meant = {pointer: moved.get(file, file) for pointer, file in led.items() if pointer.wiki}
    now = dict(resolved(meant, [*draft.notes.values()], draft.place))
    astray = {pointer: file for pointer, file in meant.items() if now.get(pointer) != file}
    twins = set(moved.values())
    for file in [file for file in texts if file not in twins]:
        draft.write(moved.get(file, file), relinked(file, moved, astray))
        if file != draft.place.index_name:
            draft.keep_age(moved.get(file, file), file)
    for file in moved:
        draft.write(file, None)
    return moved


def relinked_for_merge(
    origin: Draft, texts: Mapping[str, str], names: Mapping[str, str], merged: Draft
) -> dict[str, str]:
    """Rewrite texts of the store `origin`, so that in the store `merged` their links lead where they did.

    `names` gives the new name of each file that leaves `origin`. A file keeps its folder, and `merged.notes` must
    already list the notes of both stores. Links to files that stay behind become absolute.
    """
    links = {
        file: [(span, rooted(pointer, posixpath.dirname(file))) for span, pointer in _links(text)]
        for file, text in texts.items()
    }
    pointers = [*{pointer for found in links.values() for _, pointer in found}]
    led = leads(pointers, [*origin.store.notes, *origin.store.archive], origin.place)
    led_now = leads([pointer for pointer in pointers if pointer.wiki], [*merged.notes.values()], merged.place)

    def new_target(pointer: Pointer, folder: str) -> str | None:
        if pointer.wiki:
            meant = names.get(led[pointer], led[pointer]) if pointer in led else None
            return meant[:-3] if meant and led_now.get(pointer) != meant else None
        file = led.get(pointer) or pointer.file_in(origin.place.path) or pointer.file_in(origin.place.real)
        if file and file in names:
            return _address(names[file], folder) if names[file] != file or is_absolute(pointer.target) else None
        outside = os.path.normpath(os.path.join(origin.place.path, pointer.target))
        is_left_behind = origin is not merged and not is_absolute(pointer.target) and os.path.isfile(outside)
        return link_target(outside.replace(os.sep, "/")) if is_left_behind else None

    def relinked(file: str) -> str:
        targets = ((span, new_target(pointer, posixpath.dirname(file))) for span, pointer in links[file])
        return _changed(texts[file], [(span, target) for span, target in targets if target])

    return {file: relinked(file) for file in texts}


def _links(text: str) -> Iterator[tuple[tuple[int, int], Pointer]]:
    for found in _MARKUP.finditer(text):
        if (group := found.lastgroup) is None:
            continue
        if group == "wiki":
            yield found.span(group), Pointer(0, found[group].strip(), True, None)
        elif not _URL.match(found[group]):
            target = unquote(re.sub(r"\\([()_])", r"\1", found[group]), errors="surrogateescape")
            yield found.span(group), Pointer(0, target.replace("\\", "/"), False, None)


def _is_relative_link(draft: Draft, pointer: Pointer) -> bool:
    """Tell a real relative link from prose such as `handlers[0](event)`, which only has the shape of one."""
    if is_absolute(pointer.target):
        return False
    return pointer.target.lower().endswith(".md") or os.path.lexists(os.path.join(draft.place.real, pointer.target))


def _address(file: str, folder: str) -> str:
    down, up = file.split("/"), folder.split("/") if folder else []
    while up and len(down) > 1 and up[0] == down[0]:
        del up[0], down[0]
    return link_target("../" * len(up) + "/".join(down))


def _changed(text: str, changes: list[tuple[tuple[int, int], str]]) -> str:
    parts, done = [], 0
    for (start, end), new in changes:
        parts += [text[done:start], new]
        done = end
    return "".join(parts) + text[done:]
