"""Builds a companion's calendar. It states today's date and what is due, so the model need not work out dates."""

from collections.abc import Iterable
from datetime import date
from operator import itemgetter

from engramory_desktop.recall.context import Section
from engramory_desktop.recall.phrases import Phrases
from engramory_desktop.store.model import Note, Store

MOST_DUE = 50
_LONGEST = 160


def calendar_section(stores: Iterable[Store], today: date, phrases: Phrases) -> Section:
    """List the `upcoming` notes that are past or nearly due. Of more than `MOST_DUE`, the oldest are only counted."""
    due = [
        (note.current_day(today) or today, store.place.path_of(note.file), note)
        for store in stores
        for note in store.due_plans(today)
    ]
    due.sort(key=itemgetter(0, 1))
    lines = [phrases.today.format(day=today)]
    lines += [_line(note, path, day, today, phrases) for day, path, note in due[-MOST_DUE:]]
    if len(due) > MOST_DUE:
        lines.append(phrases.more_due.format(count=len(due) - MOST_DUE))
    return Section(f"## {phrases.calendar}", "\n".join(lines))


def _line(note: Note, path: str, day: date, today: date, phrases: Phrases) -> str:
    days = (day - today).days
    template = phrases.past if days < 0 else {0: phrases.due_today, 1: phrases.due_tomorrow}.get(days, phrases.due)
    words = " — ".join(text[:_LONGEST] for text in (note.name, note.description) if text)
    line = template.format(day=day, what=f"{' '.join(words.split())} ({' '.join(path.splitlines())})")
    return f"- {line} {phrases.yearly.format(first=note.stated)}" if note.is_yearly else f"- {line}"
