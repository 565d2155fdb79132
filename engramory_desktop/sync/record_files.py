"""Writes one of Dream's records as a markdown file, reads it back, and merges two versions of it.

The body is the record's content, and the frontmatter has each other field on a line, as JSON. The record's scope is a
path of one machine, so it is left out: the file's folder stands for it. `edited` says that the user has edited it.
"""

import json
import uuid
from collections.abc import Iterator

from engramory_desktop.dream.records import Record, validate
from engramory_desktop.messages import UserError, say
from engramory_desktop.sync.layout import blob_id

EDITED = "edited"
_FIRST = ("title", "kind", "status")
_TEXTS = ("title", "content", "tags", "exceptions", "procedure")  # What someone wrote, as against bookkeeping.
_RULE = "---\n"


def file_of(record: Record) -> bytes:
    names = (*_FIRST, *sorted(record.keys() - {*_FIRST, "content", "scope"}))
    lines = (f"{name}: {json.dumps(record[name], ensure_ascii=False, sort_keys=True)}\n" for name in names)
    return f"{_RULE}{''.join(lines)}{_RULE}\n{record['content']}\n".encode()


def tombstone_file(record_id: str) -> bytes:
    return f'{_RULE}id: "{record_id}"\nstatus: "deleted"\n{_RULE}'.encode()


def record_in(data: bytes, record_id: str) -> Record:
    """Return the record that a file holds, without a scope. Raises UserError if it holds none."""
    text = data.decode("utf-8-sig", errors="replace").lstrip()
    if text.startswith("---\r\n"):
        text = text.replace("\r\n", "\n")
    head, rule, body = text.removeprefix(_RULE).partition(f"\n{_RULE}")
    if not (text.startswith(_RULE) and rule):
        raise UserError(say("It has no frontmatter."))
    fields = (line.partition(":") for line in head.split("\n") if line.strip())
    record = {name.strip(): _value(value.strip()) for name, _, value in fields if name.strip() != "scope"}
    record |= {"id": record_id, "content": body.removeprefix("\n").removesuffix("\n")}
    was_edited = record.pop(EDITED, False) is True
    validate(record | {"scope": {"kind": "global"}})
    return record | {EDITED: True} if was_edited else record


def texts_in(value: object) -> Iterator[str]:
    """Yield every text in a record, as it was written."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from texts_in(part)


def merge_records(base: Record, ours: Record, theirs: Record) -> list[Record]:
    """Merge field by field. Where both changed a field, the later change counts. `base` may be empty.

    If that would drop a text, the earlier version becomes a second record, with the same id on every machine.
    """
    earlier, later = sorted((ours, theirs), key=lambda record: (record["updatedAt"], file_of(record)))
    fields = {
        name: earlier.get(name) if base and later.get(name) == base.get(name) else later.get(name)
        for name in {*ours, *theirs}
    }
    merged = {name: value for name, value in fields.items() if value is not None}
    merged["revision"] = max(ours["revision"], theirs["revision"]) + 1
    if earlier.get(EDITED):
        merged[EDITED] = True
    if not base and earlier["revision"] < later["revision"] and not earlier.get(EDITED):
        return [later]  # The earlier one is only an old copy.
    if any(earlier.get(name) not in (base.get(name), merged.get(name), None, []) for name in _TEXTS):
        return [merged, earlier | {"id": str(uuid.uuid5(uuid.NAMESPACE_OID, blob_id(file_of(earlier))))}]
    return [merged]


def _value(text: str) -> object:
    """Read a field as JSON. A person who edits the file may have left the quotes out."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text
