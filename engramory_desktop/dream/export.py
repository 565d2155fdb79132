"""Writes records out as JSON or markdown, for the user to keep."""

import json
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from itertools import groupby

from engramory_desktop.dream.records import Record, project_of


def moment_of(milliseconds: int) -> datetime:
    """Turn epoch milliseconds into a date and time in UTC. Times far in the future are capped."""
    return datetime.fromtimestamp(0, UTC) + timedelta(milliseconds=min(milliseconds, 32_000_000_000_000))


def as_json_text(records: Sequence[Record]) -> str:
    return json.dumps({"records": records}, indent=2, ensure_ascii=False) + "\n"


def as_markdown(records: Sequence[Record]) -> str:
    """Return a document with one section for each project, and one subsection for each record."""
    blocks = ["# Dream's records"]
    for project, own in groupby(sorted(records, key=project_of), project_of):
        blocks += [f"## {_line(project) or 'Global'}", *(block for record in own for block in _blocks(record))]
    return "\n\n".join(blocks) + "\n"


def _blocks(record: Record) -> Iterator[str]:
    """Yield the paragraphs for one record: its heading, its content, and a list of its other fields."""
    yield f"### {_line(record['title'])}"
    yield "\n".join(f"> {line}" for line in record["content"].splitlines())  # Quoted, so that it opens no section.
    facts = {
        key: record.get(key)
        for key in ("id", "kind", "status", "source", "updatedAt", "expiresAt", "tags", "exceptions", "supersedes")
    }
    facts |= record.get("context", {}) | record.get("procedure", {})
    lines = [f"- {key}: {_shown(value)}" for key, value in facts.items() if value]
    yield "\n".join(lines + [f"- quote: “{_line(one['excerpt'])}”" for one in record["evidence"] if one.get("excerpt")])


def _shown(value: object) -> str:
    """Spell a field's value on one line. Every whole number in a record's fields is a time."""
    if isinstance(value, int):
        return moment_of(value).isoformat(timespec="seconds")
    return _line("; ".join(value) if isinstance(value, list) else str(value))


def _line(text: str) -> str:
    return " ".join(text.split())
