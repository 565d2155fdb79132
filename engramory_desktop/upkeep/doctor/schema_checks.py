"""Checks a note for the fields and lines that Engramory's format asks for."""

import re
from collections.abc import Iterator

from engramory_desktop.messages import Message, say
from engramory_desktop.store.dates import field_date
from engramory_desktop.store.fields import Fields, body_of
from engramory_desktop.store.note_types import UNTYPED
from engramory_desktop.upkeep.doctor.finding import Finding

_SCOPES = ("global", "repo")
_EXPLAINED_TYPES = ("feedback", "project")


def _label(words: str) -> re.Pattern[str]:
    """Match these words before a colon, as a heading or in bold. At a line's start, `Why it matters:` counts too."""
    word = rf"(?:{words})(?![a-z])"
    forms = (
        rf"(?<![a-z]){word}[*_ ]{{0,4}}[:：]",
        rf"^[-+>*_\d. \t]{{0,12}}{word}[^:：\n]{{0,40}}[:：]",
        rf"(?:^#{{1,6}} |\*\*|__){word}",
    )
    return re.compile("|".join(forms), re.IGNORECASE | re.MULTILINE)


_WHY = _label("why|为什么|為什麼|原因")
_HOW = _label("how[ -]to[ -]apply|怎么用|怎麼用|如何应用|如何應用|如何使用")


def field_faults(file: str, text: str, read: Fields) -> Iterator[Finding]:
    """Yield a finding for each frontmatter field that is missing or has a bad value."""
    fields, unread = read
    if unread:
        yield _fault(file, "frontmatter", say("Its frontmatter is not read. Remove what stands above the first ---."))
        return
    for field in ("name", "description"):
        if not fields.get(field, "").strip():
            yield _fault(file, field, say("It has no {field} field. Add one to its frontmatter.", field=field))
    for field in ("created", "updated"):
        if field not in fields:
            yield _fault(file, field, say("It has no {field} date. Add one, written as 2026-03-05.", field=field))
        elif field_date(fields[field]) is None:
            message = say("Its {field} date is not one real, certain day. Write it as 2026-03-05.", field=field)
            yield _fault(file, field, message, _line_of(field, text))
    if "scope" in fields and fields["scope"].strip().lower() not in _SCOPES:
        message = say("Its scope is neither global nor repo. Make it one of them, or remove it.")
        yield _fault(file, "scope", message, _line_of("scope", text))


def label_faults(file: str, text: str) -> Iterator[Finding]:
    """Find missing Why and How lines in any note. `faults_for_type` later decides whether its type needs them."""
    body = body_of(text)
    if not _WHY.search(body):
        yield _fault(file, "why", say("It has no “Why:” line. Add one that gives the reason."))
    if not _HOW.search(body):
        yield _fault(file, "how", say("It has no “How to apply:” line. Add one that says what to do."))


def faults_for_type(file: str, kind: str, labels: tuple[Finding, ...]) -> tuple[Finding, ...]:
    """Return the findings that a note's type calls for: that it has none, or that it lacks its Why or How line."""
    if kind == UNTYPED:
        message = say("It has no known type. Set its type field to user, feedback, project or reference.")
        return (_fault(file, "type", message),)
    return labels if kind in _EXPLAINED_TYPES else ()


def _fault(file: str, part: str, message: Message, line: int = 1) -> Finding:
    return Finding("schema", "problem", file, message, line, detail=part)


def _line_of(field: str, text: str) -> int:
    found = re.search(rf"^[ \t]*{field}[ \t]*:", text, re.IGNORECASE | re.MULTILINE)
    return text.count("\n", 0, found.start()) + 1 if found else 1
