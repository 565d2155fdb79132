"""Gives a fact's text before and after its steps, as a person wants to read it."""

import posixpath
import unicodedata
from typing import NamedTuple

from engramory_desktop.files.reading import as_text
from engramory_desktop.store.fields import body_of, read_fields
from engramory_desktop.upkeep.history.new_text import LIST_ITEM
from engramory_desktop.upkeep.index_text import links_in
from engramory_desktop.upkeep.review.facts import ChangedFact, Content
from engramory_desktop.upkeep.secrets import without_secrets

_NOTHING = "", ""
_BOOKKEEPING = ("created", "updated", "modified", "originsessionid", "node_type")


class Wording(NamedTuple):
    """A fact's name, and its texts. Each pair holds the text before and after."""

    name: str
    description: tuple[str, str] = _NOTHING
    body: tuple[str, str] = _NOTHING  # It starts with any other fields that changed.
    index_line: tuple[str, str] = _NOTHING  # Empty where it says nothing that the note does not.

    @property
    def texts(self) -> tuple[tuple[str, str], ...]:
        return self.description, self.body, self.index_line


def wording_of(fact: ChangedFact, content: Content) -> Wording:
    """Return a fact's texts. Passwords and keys are masked, since the page shows these texts without being asked."""
    removed, added = (without_secrets("\n".join(map(plain_line, lines))) for lines in fact.lines())
    if not fact.has_note:
        return Wording(fact.file, body=(removed, added))
    versions = fact.versions()
    old = without_secrets(as_text(next((content(one.before) or b"" for one in versions if one.before), b"")))
    new = without_secrets(as_text(next((content(one.after) or b"" for one in versions if one.after), b"")))
    was, now = read_fields(old).values, read_fields(new).values
    name = (now or was).get("name") or posixpath.basename(fact.file).removesuffix(".md")
    description = was.get("description", ""), now.get("description", "")
    changed = [key for key in was | now if old and new and key != "description" and was.get(key) != now.get(key)]
    shown = [key for key in changed if key not in _BOOKKEEPING]
    body = _body(old, was, shown), _body(new, now, shown)
    if description[0] == description[1] and body[0] == body[1]:  # Then the bookkeeping is all that there is to show.
        body = _body(old, was, changed), _body(new, now, changed)
    follows_note = old != new and (bool(removed), bool(added)) == (bool(old), bool(new))
    if follows_note and all(map(_is_said_in, (removed, added), description, (was, now))):
        removed = added = ""
    if body[0] != body[1] and [*map(_bare, description)] == [*map(_bare, body)]:
        description = _NOTHING  # The body says the same.
    return Wording(name, description, body, (removed, added))


def _body(text: str, fields: dict[str, str], shown: list[str]) -> str:
    lines = [f"{key}: {fields[key]}" for key in shown if key in fields]
    lines += (body_of(text) if fields else text).splitlines()
    return "\n".join(line.rstrip() for line in lines if line.strip())


def plain_line(line: str) -> str:
    """Return an index line without its bullet, and with each link as its text."""
    for link, pointer in reversed(links_in(line)):
        text = pointer.target if pointer.wiki else link[0][1 : link[0].index("](")]
        line = line[: link.start()] + text + line[link.end() :]
    return line[bullet.end() :] if (bullet := LIST_ITEM.match(line)) else line


def _is_said_in(line: str, description: str, fields: dict[str, str]) -> bool:
    hook = line.partition(" — ")[2] or line.partition(" - ")[2] or line
    return _bare(hook.removeprefix(f"{fields.get('date')}: ")) in _bare(description)


def _bare(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip().rstrip(".。").casefold()
