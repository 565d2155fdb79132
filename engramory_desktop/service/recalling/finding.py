"""Finds the unloaded notes that bear on a message, in the search index as it stands."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from engramory_desktop.db.search import SearchIndex, is_index_line
from engramory_desktop.db.word_matches import WordMatches, stems_in, stems_of
from engramory_desktop.recall.clues import Clue, clues_in, count_words
from engramory_desktop.recall.everyday_words import EVERYDAY
from engramory_desktop.recall.relevance import Match, Relevance
from engramory_desktop.service.recalling.unloaded import facts_past_cut, is_plainly_linked, loaded_text, may_be_recalled
from engramory_desktop.store.model import Place

_MOST_CANDIDATES = 100  # Loaded notes are among them.
_MOST_FOUND = 15
_TOO_COMMON = 1_000  # A word in more notes weighs so little that it does not matter where it stands.


def find(index: SearchIndex, places: Sequence[Place], message: str) -> list[tuple[Place, str]]:
    """Return the notes that bear on a message, best first. Some may be gone, or be loaded by an unusual pointer."""
    if not (clues := _distinct(clues_in(message))):
        return []
    with index.database.reading() as db:
        if db is None:
            return []
        with db:
            db.execute("BEGIN")
            by_real = {place.real: place for place in places}
            facts = {place.real: facts_past_cut(place) for place in places}
            return [*islice(_bearing(WordMatches(db, by_real, facts), by_real, clues), _MOST_FOUND)]


def _bearing(words: WordMatches, places: Mapping[str, Place], clues: list[Clue]) -> Iterator[tuple[Place, str]]:
    matches = [
        Match(clue, anywhere, words.holding_in_heading(clue.query) if len(anywhere) <= _TOO_COMMON else set())
        for clue in clues
        if (anywhere := words.holding(clue.query))
    ]
    relevance = Relevance(matches, count_words(clues), len(words.notes))
    if not (candidates := relevance.candidates(_MOST_CANDIDATES)):
        return
    loaded = {real: loaded_text(place) for real, place in places.items()}
    for note, store, file, name, length in words.ranked(" OR ".join(match.clue.query for match in matches), candidates):
        is_unloaded_note = may_be_recalled(places[store], file) and not is_plainly_linked(file, loaded[store])
        if (is_unloaded_note or is_index_line(file)) and relevance.holds(note, name, length):
            yield places[store], file


def _distinct(clues: list[Clue]) -> list[Clue]:
    """Keep one clue for each stem, so that `test` and `tests` are not two words, and mark the everyday ones."""
    by_stem: dict[str, Clue] = {}
    for clue, stem in zip(clues, stems_of([clue.term for clue in clues]) if clues else (), strict=True):
        by_stem.setdefault(stem, clue._replace(is_everyday=True) if stem in stems_in(EVERYDAY) else clue)
    return [*by_stem.values()]
