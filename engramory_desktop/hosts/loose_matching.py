"""What the predictions of edit tools share, where a tool written in JavaScript matches a text loosely."""

# White space as JavaScript knows it.
SPACES = " \t\n\v\f\r\xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(map(chr, range(0x2000, 0x200B)))


class Distance:
    """Measures the edit distance from one text to others.

    It uses Myers's bit-parallel method, in which a column of the usual table is held as the bits of two integers.
    """

    def __init__(self, text: str) -> None:
        self._all = (1 << len(text)) - 1
        self._places: dict[str, int] = {}
        for place, character in enumerate(text):
            self._places[character] = self._places.get(character, 0) | 1 << place

    def to(self, other: str) -> int:
        mask, places = self._all, self._places
        rises, falls = mask, 0
        for character in other:
            equal = places.get(character, 0) | falls
            level = ((equal & rises) + rises ^ rises) | equal
            gains, losses = (falls | ~(level | rises)) << 1 | 1, (rises & level) << 1
            rises, falls = (losses | ~(level | gains)) & mask, gains & level & mask
        return len(other) + rises.bit_count() - falls.bit_count()
