"""Finds the notes that say the same or the opposite, without comparing each note with every other.

Two sentences that share most of their terms also share some of their rarest ones. So a note is filed under each pair of
its rarest terms, and is compared only with the few notes that were last filed under one of those. The work for a note
thus has a limit, however many notes there are.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, combinations

from engramory_desktop.store.model import Place
from engramory_desktop.upkeep.suggestions.comparing import Relation, relation
from engramory_desktop.upkeep.suggestions.model import ReadNote
from engramory_desktop.upkeep.suggestions.wording import RIVALS, Wording, likeness

_RAREST = 5
_SHORT_SENTENCE = 4  # Terms. A sentence with no more is also filed under each single term.
_NEIGHBOURS = 6
_WORTH_COMPARING = 0.5
_EVENTS = ("moment", "upcoming")  # Two dinners read alike, and are still two.

# The positions of notes, by the hash of one or two terms. Plain numbers spare the garbage collector from visiting them.
_Shelf = dict[int, tuple[int, ...]]


class Lookalikes:
    """Compares the notes of all stores."""

    def __init__(self, notes: Iterable[ReadNote]) -> None:
        self._notes = [one for one in notes if one.note.type not in _EVENTS]
        self._positions = {one: at for at, one in enumerate(self._notes)}
        self._terms = {one: (_filed_terms(one.headline), _filed_terms(one.lead)) for one in self._notes}
        self._counts = Counter(chain.from_iterable(headline | lead for headline, lead in self._terms.values()))
        self._keys = {one: self._keys_of(first) + self._keys_of(second) for one, (first, second) in self._terms.items()}

    def pairs(
        self, are_given_together: Callable[[Place, Place], bool]
    ) -> Iterator[tuple[ReadNote, ReadNote, Relation]]:
        """Yield the related notes of a store, of a project's stores, and of a project and the global store.

        A note is paired with at most one earlier note that agrees with it, and one that does not. So five copies make
        four pairs and not ten.
        """
        families = defaultdict[str, list[ReadNote]](list)
        for one in self._notes:
            families[one.place.project.id if one.place.project else one.place.real].append(one)
        global_shelf: _Shelf = {}
        for family in sorted(families.values(), key=lambda notes: notes[0].place.kind != "global"):
            is_global = family[0].place.kind == "global"
            shelf = global_shelf if is_global else {}
            for one in family:
                found: dict[bool, tuple[ReadNote, ReadNote, Relation]] = {}
                for other in self._near(one, [shelf] if is_global else [shelf, global_shelf]):
                    if (related := relation(other, one)) and are_given_together(other.place, one.place):
                        found.setdefault(related == "opposite", (other, one, related))
                yield from found.values()
                self._file(one, shelf)

    def copies(self, counts: Callable[[Place], bool]) -> list[list[ReadNote]]:
        """Group the rules that say the same, in the stores that count. The first of a group can stand for them all.

        That is the global store's copy if there is one, and otherwise the fullest.
        """
        rules = [one for one in self._notes if _is_rule(one) and counts(one.place)]
        rules.sort(key=lambda one: (one.place.kind != "global", -len(one.body), -one.note.modified))
        groups: dict[ReadNote, list[ReadNote]] = {}
        shelf: _Shelf = {}
        for one in rules:
            if first := next((other for other in self._near(one, [shelf]) if relation(other, one) == "same"), None):
                groups[first].append(one)
            else:
                groups[one] = [one]
                self._file(one, shelf)
        return [group for group in groups.values() if len(group) > 1]

    def _keys_of(self, terms: frozenset[str]) -> tuple[int, ...]:
        shared = sorted((count, term) for term in terms if (count := self._counts[term]) > 1)
        rarest = sorted(term for _, term in shared[:_RAREST])
        singles = rarest if len(terms) <= _SHORT_SENTENCE else ()
        return (*map(hash, combinations(rarest, 2)), *map(hash, singles))

    def _file(self, note: ReadNote, shelf: _Shelf) -> None:
        for key in self._keys[note]:
            shelf[key] = (*shelf.get(key, ())[1 - _NEIGHBOURS :], self._positions[note])

    def _near(self, note: ReadNote, shelves: Sequence[_Shelf]) -> list[ReadNote]:
        """Return the filed notes that are worth comparing with this one, the likeliest first."""
        hits = Counter(chain.from_iterable(shelf.get(key, ()) for shelf in shelves for key in self._keys[note]))
        filed = (self._notes[at] for at in sorted(hits, key=hits.__getitem__, reverse=True)[:_NEIGHBOURS])
        scores = {other: max(map(likeness, self._terms[note], self._terms[other])) for other in filed}
        likely = [other for other, score in scores.items() if score >= _WORTH_COMPARING]
        return sorted(likely, key=lambda other: -scores[other])


def _filed_terms(sentence: Wording) -> frozenset[str]:
    """Return a sentence's terms with one stand-in for all rival answers, so that "npm" is filed beside "pnpm"."""
    if sentence.terms.isdisjoint(RIVALS):
        return sentence.terms
    return frozenset(f"?{RIVALS[term]}" if term in RIVALS else term for term in sentence.terms)


def _is_rule(one: ReadNote) -> bool:
    """Say whether a note could hold everywhere. A fact that three projects happen to share does not."""
    return one.note.type in ("feedback", "user") or one.is_worded_as_rule
