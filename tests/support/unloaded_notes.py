"""A store with one note of each kind that recall tells apart."""

from tests.support.sandbox import lines, write

# The prompt that each note bears on, its file, and its description.
PAST_CUT = "How do I restart the heron importer?", "heron.md", "The heron importer restarts only after a drain"
ARCHIVED = "Where is the osprey certificate?", "archive/osprey.md", "The osprey certificate lies in the blue safe"
UNINDEXED = "Who approves plover invoices?", "plover.md", "Plover invoices are approved on Fridays"
LOADED = "Is the kestrel cluster down?", "kestrel.md", "The kestrel cluster runs in the basement"
RETIRED = "Which curlew gateway is it?", "archive/retired/curlew.md", "The curlew gateway is the old one"


def save(store, file, description, body="See above.", **fields):
    fields = {"description": description, "type": "project", "updated": "2026-03-09", **fields}
    head = "".join(f"{key}: {value}\n" for key, value in fields.items() if value)
    return write(store / file, f"---\n{head}---\n{body}\n")


def make_unloaded_notes(store):
    for _, file, description in (PAST_CUT, ARCHIVED, UNINDEXED, LOADED, RETIRED):
        save(store, file, description)
    write(store / "archive/index.md", f"- [Osprey](osprey.md) — {ARCHIVED[2]}\n")
    write(store / "MEMORY.md", f"- [Kestrel](kestrel.md)\n{lines(205)}- [Heron](heron.md)\n")
    return store
