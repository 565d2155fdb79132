"""Picks the words of a text that can go into the name of a file or a folder."""

import unicodedata


def words_of(text: str, also: str = "") -> list[str]:
    """Return the runs of letters, digits and characters in `also`. Letters keep their vowel signs and accents."""
    kept = [" "]
    for character in text:
        is_on_a_letter = unicodedata.category(character) in ("Mn", "Mc") and kept[-1] != " "
        if "VARIATION SELECTOR" not in unicodedata.name(character, ""):  # It is invisible, and nobody could type it.
            kept.append(character if character.isalnum() or character in also or is_on_a_letter else " ")
    return "".join(kept).split()
