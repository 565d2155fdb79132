"""Undoes changes to a file that is a list of entries, entry by entry, so that it stays in its agent's layout."""

from engramory_desktop.files.reading import as_text
from engramory_desktop.store.other_formats.own_format import entries_of, joined_entries
from engramory_desktop.upkeep.losses.garbage import is_placeholder, readable


def with_newer_entries(lost: bytes, newer: list[bytes], separator: str) -> bytes:
    """Return the lost entries, followed by those of the newer texts that say something else."""
    old = entries_of(as_text(lost), separator)
    found = (entry for data in newer for entry in entries_of(as_text(readable(data).data()), separator))
    added = [
        entry
        for entry in dict.fromkeys(found)
        if not is_placeholder(entry) and not any(entry.removesuffix(separator).strip() in one for one in old)
    ]
    return joined_entries(old + added, separator).encode() if added else lost


def without_change(before: bytes, after: bytes, now: bytes, separator: str) -> bytes:
    """Return the entries as they were before a change, with what was added and removed since."""
    old, base, current = (entries_of(as_text(data), separator) for data in (before, after, now))
    removed_since, known = set(base) - set(current), {*old, *base}
    kept = [entry for entry in old if entry not in removed_since]
    return joined_entries(kept + [entry for entry in current if entry not in known], separator).encode()
