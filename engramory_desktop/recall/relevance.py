"""Decides whether a note bears on a message. Most messages should bring no note.

A note must share two different words with the message, and those must carry enough weight. A word weighs more the rarer
it is among the conversation's notes. It weighs less if it is an everyday word, or stands only somewhere in a long text.
A longer message needs more weight, because it shares more words by chance.

One rare word is enough in three cases:

- It is an identifier, which nobody types by chance.
- It stands in a short Chinese message, which seldom has a second, and in the note's name or description.
- The message uses it as a name, and it is the note's name.
"""

import math
from collections import defaultdict
from collections.abc import Sequence, Set
from typing import NamedTuple

from engramory_desktop.recall.clues import Clue, apart

_UNSEEN_NOTES = 30  # Added to the number of notes, so that a word in a store's only note does not count as common.
_COMMON_SHARE, _FEW = 0.1, 30  # A word is common if it is in more than this share of the notes, and in more than a few.
_RARE_SHARE, _VERY_FEW = 0.002, 5
_EVERYDAY_WEIGHT = 0.3
_SHORT_TEXT = 300  # Characters. In a text up to this long, a word weighs as much as in the description.
_LENGTH_POWER = 0.75
_BRIEF_DISCOUNT = 0.4
_NEEDED, _NEEDED_PER_DOUBLING, _SHORT_MESSAGE = 0.6, 0.45, 3


class Match(NamedTuple):
    """A clue, with the ids of the notes that have it."""

    clue: Clue
    anywhere: Set[int]
    in_heading: Set[int]  # In the name or the description.


class Relevance:
    """Judges notes against one message. `words` is the message's number of words, and `notes` the number of notes."""

    def __init__(self, matches: Sequence[Match], words: int, notes: int) -> None:
        self._notes = notes
        self._needed = _NEEDED + _NEEDED_PER_DOUBLING * math.log2(max(words / _SHORT_MESSAGE, 1))
        weighed = [(self._weight(match), match) for match in matches if match.anywhere]
        most = max(_FEW, notes * _COMMON_SHARE)
        uncommon = {note for _, match in weighed if len(match.anywhere) <= most for note in match.anywhere}
        self._shared: dict[int, list[tuple[float, Match]]] = defaultdict(list)
        for weight, match in weighed:
            for note in match.anywhere & uncommon:
                self._shared[note].append((weight, match))

    def candidates(self, most: int) -> list[int]:
        """Return the notes that may bear on the message, depending on their length. The likeliest come first."""
        totals = {}
        for note, shared in self._shared.items():
            total = sum(weight for weight, _ in shared) if len(shared) > 1 else 0
            if any(self._may_stand_alone(match, note) for _, match in shared):
                totals[note] = total + self._needed
            elif total >= self._needed * (1 - _BRIEF_DISCOUNT):
                totals[note] = total
        return sorted(totals, key=lambda note: -totals[note])[:most]

    def holds(self, note: int, name: str, length: int) -> bool:
        """Say whether a note bears on the message. `length` is that of its text, in characters."""
        shared = self._shared[note]
        alone = (match.clue for _, match in shared if self._may_stand_alone(match, note))
        if any(clue.is_identifier or clue.is_short_chinese or clue.is_name_of(name) for clue in alone):
            return True
        in_text = (_SHORT_TEXT / max(length, _SHORT_TEXT)) ** _LENGTH_POWER
        weights = {match.clue: weight * (1 if note in match.in_heading else in_text) for weight, match in shared}
        words = [*apart(sorted(weights, key=lambda clue: -weights[clue]))]
        if len(words) < 2 or all(word.is_everyday for word in words):
            return False
        # A note that is brief shares fewer words by chance.
        return bool(sum(weights[word] for word in words) >= self._needed * (1 - _BRIEF_DISCOUNT * in_text))

    def _weight(self, match: Match) -> float:
        """Return 1 for a word that one note has, and less the more notes have it."""
        notes = self._notes + _UNSEEN_NOTES
        rarity = math.log(notes / len(match.anywhere)) / math.log(notes)
        return rarity * _EVERYDAY_WEIGHT if match.clue.is_everyday else rarity

    def _may_stand_alone(self, match: Match, note: int) -> bool:
        clue = match.clue
        if not (clue.is_identifier or ((clue.is_short_chinese or clue.may_be_name) and note in match.in_heading)):
            return False
        return not clue.is_everyday and len(match.anywhere) <= max(_VERY_FEW, self._notes * _RARE_SHARE)
