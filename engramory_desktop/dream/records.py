"""Defines what a record may hold, and checks it.

A record is a plain dictionary, because it is stored as the same JSON that the socket returns.
"""

import time
import unicodedata
from collections.abc import Callable, Collection, Mapping
from datetime import date, datetime
from typing import Any

from engramory_desktop.messages import Refusal, say

Record = dict[str, Any]
DESCRIPTIVE = ("preference", "project-fact", "decision", "vocabulary", "activity")
KINDS = (*DESCRIPTIVE, "lesson")
STATUSES = ("candidate", "active", "rejected", "superseded", "revoked", "deleted")
ACTIVITY_STATUSES = ("planned", "in-progress", "blocked", "paused", "completed", "cancelled", "unknown")
ACTIVITY_MS = 7 * 86_400_000
TITLE, CONTENT, EXCEPTION, LABEL = 160, 4_000, 200, 160  # The most characters that each may have.
OBSERVED_TAG, MERGED_TAG = "context-schema:1", "dream"  # Dream puts these on the records that it makes.

Check = Callable[[Any, str], None]  # Takes a value and its name, and raises Refusal if the value is not valid.


def now_ms() -> int:
    return int(time.time() * 1000)


def end_of(day: date) -> int:
    """Return the last millisecond of a day, in local time."""
    return int(
        datetime.combine(min(max(day, date(1971, 1, 1)), date(2999, 1, 1)), datetime.max.time()).timestamp() * 1000
    )


def project_of(record: Record) -> str:
    """Return the path of the record's project, or an empty text for a global record."""
    return str(record["scope"].get("projectId", ""))


def scope_for(project: str) -> dict[str, str]:
    return {"kind": "project", "projectId": project} if project else {"kind": "global"}


def with_path(record: Record, new_path: Callable[[str], str]) -> Record:
    """Return a copy of the record whose project's path has been put through `new_path`."""
    return record | {"scope": scope_for(new_path(project_of(record)))}


def is_expired(record: Record, now: int) -> bool:
    return bool(record.get("expiresAt", now + 1) <= now)


def internal_tags(record: Record) -> list[str]:
    """Return the tags that Dream put on the record for its own use. The user neither sees nor edits them."""
    is_merged = record["source"] == "dream"
    return [tag for tag in record["tags"] if tag == OBSERVED_TAG or (is_merged and tag == MERGED_TAG)]


def visible_tags(record: Record) -> list[str]:
    return [tag for tag in record["tags"] if tag not in internal_tags(record)]


def normal(label: str) -> str:
    """Return a label in the form in which labels are compared."""
    return unicodedata.normalize("NFC", label).strip().lower()


def identity(record: Record) -> tuple[str, ...] | None:
    """Return what an observed record is about, or None for a record with no context.

    A newer record with the same identity supersedes the older one.
    """
    context = record.get("context")
    if not context:
        return None
    labels = (normal(context[name]) for name in ("subject", "domain", "key"))
    return (project_of(record), record["kind"], *labels)


def is_text(value: object, longest: int, shortest: int = 1) -> bool:
    """Say whether a value is valid Unicode text of this length, with no NUL.

    It may be blank only if `shortest` is 0.
    """
    if not (isinstance(value, str) and shortest <= len(value) <= longest and (value.strip() or not shortest)):
        return False
    return "\0" not in value and value.encode(errors="replace").decode() == value


def _rule(holds: Callable[[Any], object], expected: str) -> Check:
    def check(value: object, name: str) -> None:
        if not holds(value):
            raise Refusal("INVALID", f"{name} must be {expected}.")

    return check


def text(longest: int, shortest: int = 1) -> Check:
    return _rule(lambda value: is_text(value, longest, shortest), f"a text of {shortest} to {longest} characters")


def whole(least: int, most: int = 2**53) -> Check:
    """Return a check for a whole number in this range."""
    return _rule(lambda value: type(value) is int and least <= value <= most, f"a whole number from {least} to {most}")


def one_of(choices: Collection[str]) -> Check:
    return _rule(lambda value: isinstance(value, str) and value in choices, f"one of {', '.join(choices)}")


def listing(most: int, each: Check) -> Check:
    """Return a check for a list of at most `most` items, each of which passes `each`."""

    def check(value: Any, name: str) -> None:
        _rule(lambda _: isinstance(value, list) and len(value) <= most, f"a list of at most {most}")(value, name)
        for item in value:
            each(item, f"Each of {name}")

    return check


def fields(needed: Mapping[str, Check], optional: Mapping[str, Check]) -> Check:
    """Return a check for an object that has all the needed fields, and besides them only optional ones."""

    def check(value: Any, name: str) -> None:
        _rule(lambda _: isinstance(value, dict), "an object")(value, name)
        for key in {**needed, **value}:
            if key not in needed and key not in optional:
                raise Refusal("INVALID", f"{name} cannot have the field {key[:40]!r}.")
            (needed.get(key) or optional[key])(value.get(key), key)

    return check


FLAG = _rule(lambda value: isinstance(value, bool), "true or false")
_STEPS = listing(32, text(1_000))
_EVIDENCE = fields(
    {"sessionId": text(200), "seq": whole(0), "kind": one_of(("user", "tool", "turn", "manual"))},
    {"excerpt": text(400, 0)},
)
_CONTEXT = fields(
    {
        **dict.fromkeys(("subject", "domain", "key"), text(LABEL)),
        "aliases": listing(8, text(LABEL)),
        "observedAt": whole(0),
    },
    {"eventTime": text(LABEL), "activityStatus": one_of(ACTIVITY_STATUSES)},
)
_RECORD = fields(
    {
        "id": text(36),
        "revision": whole(1),
        "createdAt": whole(0),
        "updatedAt": whole(0),
        "scope": fields({"kind": one_of(("global", "project"))}, {"projectId": text(4_096)}),
        "kind": one_of(KINDS),
        "status": one_of(STATUSES[:-1]),
        "source": one_of(("user", "memory", "dream", "self-improvement")),
        "title": text(TITLE),
        "content": text(CONTENT),
        "tags": listing(16, text(40)),
        "exceptions": listing(16, text(EXCEPTION)),
        "evidence": listing(16, _EVIDENCE),
    },
    {
        "expiresAt": whole(0),
        "supersedes": listing(32, text(36)),
        "basis": listing(16, fields({"id": text(36), "revision": whole(1)}, {})),
        "context": _CONTEXT,
        "procedure": fields(
            {"origin": one_of(("instruction", "observation")), "goal": text(CONTENT)},
            dict.fromkeys(("when", "steps", "avoid", "verify"), _STEPS),
        ),
    },
)


def validate(record: Record) -> None:
    """Raise Refusal unless the record's fields are valid and agree with each other."""
    _RECORD(record, "A record")
    is_lesson, is_activity, context = record["kind"] == "lesson", record["kind"] == "activity", record.get("context")
    for is_broken, rule in (
        ((record["scope"]["kind"] == "project") != bool(project_of(record)), "Only a project's scope has a projectId."),
        (is_lesson and record["source"] in ("memory", "dream"), "A lesson comes from the user or self-improvement."),
        (not is_lesson and record["source"] == "self-improvement", "self-improvement writes only lessons."),
        (is_lesson and context, "A lesson has no context."),
        (not is_lesson and "procedure" in record, "Only a lesson has a procedure."),
        (is_activity and "expiresAt" not in record, "An activity needs expiresAt."),
        (is_activity and context and "activityStatus" not in context, "An activity's context needs activityStatus."),
    ):
        if is_broken:
            raise Refusal("INVALID", rule)
    if not (is_lesson or record["source"] == "user" or record["evidence"]):
        raise Refusal("EVIDENCE", say("A record that the user did not write needs evidence."))
