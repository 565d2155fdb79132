"""Gives a fact's text before and after its steps, as a person wants to read it."""

import posixpath
from typing import NamedTuple

from engramory_desktop.files.reading import as_text
from engramory_desktop.store.fields import body_of, read_fields
from engramory_desktop.upkeep.history.new_text import LIST_ITEM
from engramory_desktop.upkeep.index_text import links_in
from engramory_desktop.upkeep.review.facts import ChangedFact, Content
from engramory_desktop.upkeep.secrets import without_secrets

_BOOKKEEPING = ("created", "updated", "modified", "originsessionid", "node_type")


class Wording(NamedTuple):
    """A fact's name, and its texts. Each pair holds the text before and after."""

    name: str
    text: tuple[str, str]
    index_line: tuple[str, str]  # Empty where it says nothing that the note does not.


def wording_of(fact: ChangedFact, content: Content) -> Wording:
    """Return a fact's texts. Passwords and keys are masked, since the page shows these texts without being asked."""
    removed, added = (without_secrets("\n".join(map(_plain, lines))) for lines in fact.lines())
    if not fact.has_note:
        return Wording(fact.file, (removed, added), ("", ""))
    versions = fact.versions()
    old = as_text(next((content(one.before) or b"" for one in versions if one.before), b""))
    new = as_text(next((content(one.after) or b"" for one in versions if one.after), b""))
    name = read_fields(new or old).values.get("name") or posixpath.basename(fact.file).removesuffix(".md")
    text = _readable(without_secrets(old), without_secrets(new))
    if _is_said_in(removed, text[0]) and _is_said_in(added, text[1]) and fact.kind in ("added", "removed"):
        removed = added = ""
    return Wording(name, text, (removed, added))


def _readable(old: str, new: str) -> tuple[str, str]:
    """Return each text as its description, the other fields that changed, and its body."""
    was, now = read_fields(old), read_fields(new)
    changed = [key for key in was.values | now.values if was.values.get(key) != now.values.get(key)]
    shown = [key for key in changed if key not in ("description", *_BOOKKEEPING)] if old and new else []

    def readable(text: str, fields: dict[str, str]) -> str:
        body = body_of(text) if fields else text
        description = "" if fields.get("description", "") in body else fields["description"]
        lines = [description, *(f"{key}: {fields[key]}" for key in shown if key in fields), *body.splitlines()]
        return "\n".join(line.rstrip() for line in lines if line.strip())

    texts = readable(old, was.values), readable(new, now.values)
    if texts[0] == texts[1]:
        shown = changed
        texts = readable(old, was.values), readable(new, now.values)
    return texts


def _plain(line: str) -> str:
    """Return an index line without its bullet, and with each link as its text."""
    for link, pointer in reversed(links_in(line)):
        text = pointer.target if pointer.wiki else link[0][1 : link[0].index("](")]
        line = line[: link.start()] + text + line[link.end() :]
    return line[bullet.end() :] if (bullet := LIST_ITEM.match(line)) else line


def _is_said_in(line: str, text: str) -> bool:
    hook = line.partition(" — ")[2] or line.partition(" - ")[2] or line
    return hook.rstrip("….").casefold() in text.casefold()
