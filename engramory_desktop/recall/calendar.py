"""Builds a companion's calendar. It states today's date and what is due, so the model need not work out dates."""

from collections.abc import Iterable
from datetime import date

from engramory_desktop.recall.context import Section
from engramory_desktop.recall.phrases import Phrases
from engramory_desktop.store.model import Store

MOST_DUE = 50
_LONGEST = 160


def calendar_section(stores: Iterable[Store], today: date, phrases: Phrases) -> Section:
    """List the `upcoming` notes that are past or nearly due. Of more than `MOST_DUE`, the oldest are only counted."""
    due = sorted(
        (note.day or today, store.place.path_of(note.file), note.name, note.description)
        for store in stores
        for note in store.notes
        if note.is_due(today)
    )
    lines = [phrases.today.format(day=today)]
    for day, path, *words in due[-MOST_DUE:]:
        what = " — ".join(text[:_LONGEST] for text in words if text)
        template = phrases.past if day < today else phrases.due
        lines.append("- " + template.format(day=day, what=f"{' '.join(what.split())} ({' '.join(path.splitlines())})"))
    if len(due) > MOST_DUE:
        lines.append(phrases.more_due.format(count=len(due) - MOST_DUE))
    return Section(f"## {phrases.calendar}", "\n".join(lines))
