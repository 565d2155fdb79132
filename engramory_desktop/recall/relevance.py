"""Decides whether a note bears on a message. Most messages should bring no note.

A note must share two different words with the message, and those must carry enough weight. A word weighs more the rarer
it is among the conversation's notes. It weighs less if it is an everyday word, or stands only somewhere in a long text.
A longer message and a larger store need more weight, because more words are then shared by chance.

One rare word is enough in three cases:

- It is an identifier, which nobody types by chance.
- It stands in a short Chinese message, which seldom has a second, and in the note's name or description.
- The message uses it as a name, and it is the note's name.
"""

import math
from collections import defaultdict
from collections.abc import Sequence, Set
from itertools import islice
from typing import NamedTuple

from engramory_desktop.recall.clues import Clue, apart

_UNSEEN_NOTES = 30  # Added to the number of notes, so that a word in a store's only note does not count as common.
_COMMON_SHARE, _FEW = 0.1, 30  # A word is common if it is in more than this share of the notes, and in more than a few.
_RARE_SHARE, _VERY_FEW = 0.002, 5
_EVERYDAY_WEIGHT = 0.3
_SHORT_TEXT = 300  # Characters. In a text up to this long, a word weighs as much as in the description.
_LENGTH_POWER = 0.75  # How fast that weight falls in a longer one.
_BRIEF_DISCOUNT = 0.4  # A note with a short text needs this much less weight, unless the message is long.
_LONG_MESSAGE = 15  # Telling words.
_COUNTED_WORDS = 5  # Only the heaviest. Otherwise the common words of a long message would add up.
# The weight needed by a message of up to three words, and what each doubling of its length adds.
_NEEDED, _NEEDED_PER_DOUBLING, _SHORT_MESSAGE = 0.6, 0.45, 3
_MORE_PER_DOUBLING, _SMALL_STORE = 0.15, 600  # The share by which that grows for each doubling of the notes.


class Match(NamedTuple):
    """A clue, with the ids of the notes that have it."""

    clue: Clue
    anywhere: Set[int]
    in_heading: Set[int]  # In the name or the description.


class Relevance:
    """Judges notes against one message. `words` is the message's number of words, and `notes` the number of notes."""

    def __init__(self, matches: Sequence[Match], words: int, notes: int) -> None:
        self._notes = notes
        self._is_long = words > _LONG_MESSAGE
        self._discount = 0 if self._is_long else _BRIEF_DISCOUNT
        for_message = _NEEDED + _NEEDED_PER_DOUBLING * math.log2(max(words / _SHORT_MESSAGE, 1))
        self._needed = for_message * (1 + _MORE_PER_DOUBLING * math.log2(max(notes / _SMALL_STORE, 1)))
        weighed = ((self._weight(match), match) for match in matches if match.anywhere)
        self._weighed = sorted(weighed, key=lambda one: -one[0])
        self._alone = [(match.clue, found) for match in matches if (found := self._where_alone(match))]

    def candidates(self, most: int) -> list[int]:
        """Return the notes that may bear on the message, depending on their name and length, the likeliest first."""
        few = max(_FEW, self._notes * _COMMON_SHARE)
        uncommon = set[int]().union(*(match.anywhere for _, match in self._weighed if len(match.anywhere) <= few))
        weights: dict[int, list[float]] = defaultdict(list)
        for weight, match in self._weighed:
            for note in match.anywhere & uncommon:
                weights[note].append(weight)
        least = self._needed * (1 - self._discount)
        totals = {note: total for note, each in weights.items() if len(each) > 1 and (total := sum(each)) >= least}
        totals |= {note: math.inf for _, notes in self._alone for note in notes}
        return sorted(totals, key=lambda note: -totals[note])[:most]

    def holds(self, note: int, name: str, length: int) -> bool:
        """Say whether a note bears on the message. `length` is that of its text, in characters."""
        alone = (clue for clue, notes in self._alone if note in notes)
        if any(clue.is_identifier or clue.is_short_chinese or clue.is_name_of(name) for clue in alone):
            return True
        in_text: float = (_SHORT_TEXT / max(length, _SHORT_TEXT)) ** _LENGTH_POWER
        weights = {
            match.clue: weight if note in match.in_heading else weight * in_text
            for weight, match in self._weighed
            if note in match.anywhere
        }
        words = [*islice(apart(sorted(weights, key=lambda clue: -weights[clue])), _COUNTED_WORDS)]
        if len(words) < 2 or all(word.is_everyday for word in words):
            return False
        return sum(weights[word] for word in words) >= self._needed * (1 - self._discount * in_text)

    def _weight(self, match: Match) -> float:
        """Return 1 for a word that one note has, and less the more notes have it."""
        notes = self._notes + _UNSEEN_NOTES
        rarity = math.log(notes / len(match.anywhere)) / math.log(notes)
        return rarity * _EVERYDAY_WEIGHT if match.clue.is_everyday else rarity

    def _where_alone(self, match: Match) -> Set[int]:
        """Return the notes for which this one word may be enough."""
        clue = match.clue
        if clue.is_everyday or len(match.anywhere) > max(_VERY_FEW, self._notes * _RARE_SHARE):
            return set()
        if clue.is_identifier:  # Pasted code is full of names that some note mentions in passing, unlike numbered ones.
            is_in_passing = self._is_long and not any(map(str.isdigit, clue.term))
            return match.in_heading if is_in_passing else match.anywhere
        return match.in_heading if clue.is_short_chinese or clue.may_be_name else set()
