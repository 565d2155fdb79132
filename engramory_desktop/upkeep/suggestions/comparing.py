"""Decides whether two notes say the same, or the opposite.

Shared words are not enough. Agents write many notes on one pattern, such as "The staging database is on db1" and "The
production database is on db2", so the words that differ decide. If they are rejected in one note and wanted in the
other, or are rival answers or numbers, the notes conflict. If they name different subjects, the notes are unrelated.
"""

import re
from typing import Literal

from engramory_desktop.upkeep.suggestions import vocabulary
from engramory_desktop.upkeep.suggestions.model import ReadNote
from engramory_desktop.upkeep.suggestions.wording import (
    RIVALS,
    SUBJECTS,
    Wording,
    are_of_one_group,
    is_commit,
    likeness,
    terms_of,
)

# `same` notes can stand for each other. `close` ones say nearly the same, but one may hold something of its own.
Relation = Literal["same", "close", "opposite"]

_NEARLY_ALL, _MOST, _HALF, _SOME = 0.8, 0.65, 0.5, 0.3
_SHORT_NOTE = 60  # Terms. A longer note holds more than its description and its first paragraph tell.
_LONG_PATTERN = 5  # With this many terms in common, one swapped word is likelier a synonym than another subject.
_MEASURED = terms_of(vocabulary.MEASURED)
_CODE = re.compile(r"`[^`\s][^`\n]{0,200}`|https?://[^\s)>]{1,200}[\w/]")


def relation(one: ReadNote, other: ReadNote) -> Relation | None:
    """Return how two notes are related, or None if a person would not want to see them together."""
    headlines, leads = (one.headline, other.headline), (one.lead, other.lead)
    in_headline, in_lead = (likeness(first.terms, second.terms) for first, second in (headlines, leads))
    if _have_other_subjects(one, other):
        return None
    in_whole = likeness(one.terms, other.terms)
    is_short = min(len(one.terms), len(other.terms)) <= _SHORT_NOTE
    if conflict(*headlines) and (is_short or in_whole >= _SOME):
        return "opposite"
    if _are_on_one_pattern(one, other):
        return None
    if conflict(*leads) and in_headline >= _SOME:
        return "opposite"
    # Under the same rule, the bodies may well tell different stories of how it was learned.
    is_one_rule = in_headline >= _NEARLY_ALL and is_short and _states_a_rule(one) and _states_a_rule(other)
    is_bare = not (one.lead.terms and other.lead.terms)
    share_headline = in_headline >= _MOST and len(one.headline.terms & other.headline.terms) > 1
    share_lead = in_lead >= _MOST and len(one.lead.terms & other.lead.terms) > 2 and in_headline >= _SOME
    share_half = min(in_headline, in_lead) >= _HALF and len(one.terms & other.terms) > 2
    if is_short:
        is_alike = (share_headline and (is_bare or max(in_lead, in_whole) >= _SOME)) or share_lead or share_half
    else:
        is_alike = (share_headline or share_lead) and in_whole >= _HALF
    if not (is_one_rule or is_alike or (in_whole >= _NEARLY_ALL and len(one.terms) > _LONG_PATTERN)):
        return None
    if _differ_in_detail(*headlines) or _differ_in_detail(*leads) or _differ_in_code(one, other):
        return "close"
    bodies_agree = is_bare or max(in_lead, in_whole) >= _HALF
    return "same" if is_one_rule or (bodies_agree and max(in_headline, in_lead, in_whole) >= _MOST) else "close"


def conflict(one: Wording, other: Wording) -> bool:
    """Say whether two sentences are about the same thing and disagree about it."""
    shared, own, others = one.terms & other.terms, one.terms - other.terms, other.terms - one.terms
    alike, flipped = likeness(one.terms, other.terms), _flipped(one, other)
    if flipped & one.rejected and flipped & other.rejected and alike >= _HALF and 3 * len(flipped) >= len(shared):
        return True
    if flipped and (alike >= _NEARLY_ALL or (alike >= _MOST and 2 * len(flipped) >= len(shared))):
        return True
    if alike >= _NEARLY_ALL and _differ_in_order(one, other):
        return True
    values = {term for term in own | others if term in RIVALS or term[0].isdigit()}
    rest = likeness(one.terms - values, other.terms - values) if (own | others) - values else 1
    # If each has a further word of its own, that may be why their values differ.
    is_rest_alike = rest >= (_NEARLY_ALL if own - values and others - values else _MOST)
    wanted, wanted_by_other = one.terms - one.rejected, other.terms - other.rejected
    has_rivals = are_of_one_group(wanted - wanted_by_other, wanted_by_other - wanted, RIVALS)
    has_other_number = bool(shared and own & one.numbers and others & other.numbers)
    is_rival_rejected = any(term in RIVALS for term in flipped) and alike >= _SOME
    return (is_rest_alike and (has_rivals or has_other_number)) or (has_rivals and is_rival_rejected)


def _flipped(one: Wording, other: Wording) -> frozenset[str]:
    """Return the terms that one sentence rejects and the other wants.

    "Tests must not sleep" and "Never sleep in tests" have none: the same ban only names its topic in another place.
    """
    flipped = one.terms & other.terms & (one.rejected ^ other.rejected)
    is_reordered = flipped <= one.topics - one.rejected or flipped <= other.topics - other.rejected
    is_same_ban = is_reordered and one.rejected & other.rejected and flipped.isdisjoint(RIVALS)
    return frozenset() if is_same_ban else flipped


def _differ_in_order(one: Wording, other: Wording) -> bool:
    """Say whether one sentence has "A before B", and the other "A after B" or "B before A"."""
    if one.later & other.earlier or one.earlier & other.later:
        return True
    return bool(one.later & other.terms and other.later & one.terms and one.later.isdisjoint(other.later))


def _have_other_subjects(one: ReadNote, other: ReadNote) -> bool:
    """Say whether each description names a thing that the other does not, such as a ticket, a person or a platform."""
    own, others = one.headline.terms - other.headline.terms, other.headline.terms - one.headline.terms
    if are_of_one_group(own, others, SUBJECTS) or any(map(is_commit, own | others)):
        return True
    return bool((own & one.headline.labels) - RIVALS.keys() and (others & other.headline.labels) - RIVALS.keys()) or (
        _is_numbered(one, other) and _is_numbered(other, one)
    )


def _is_numbered(note: ReadNote, other: ReadNote) -> bool:
    """Say whether a number in the note's name tells it from the other, as in a series of "migration 12"."""
    numbers = (note.headline.numbers - other.headline.terms) & note.name_terms
    return bool(numbers) and note.headline.terms.isdisjoint(_MEASURED)


def _are_on_one_pattern(one: ReadNote, other: ReadNote) -> bool:
    """Say whether the descriptions are one sentence with another word filled in, which each note is then about."""
    first, second = one.headline, other.headline
    own, others = first.terms - other.terms, second.terms - one.terms
    if not (own and others):
        return False
    pattern, other_pattern = _blanked(first, second), _blanked(second, first)
    is_in_names = bool(own & one.name_terms and others & other.name_terms)
    return pattern == other_pattern and (is_in_names or len(first.terms & second.terms) < _LONG_PATTERN)


def _blanked(sentence: Wording, other: Wording) -> str:
    """Return a sentence's terms with one blank for each stretch that the other sentence lacks."""
    return re.sub(r"_(?: _)+", "_", " ".join(term if term in other.terms else "_" for term in sentence.order))


def _states_a_rule(note: ReadNote) -> bool:
    """Say whether a description is the rule itself, and not only a topic such as "Testing conventions"."""
    is_sentence = note.note.type in ("feedback", "user") and len(note.headline.terms) > 3
    return bool(note.note.description) and (note.is_worded_as_rule or is_sentence or bool(note.headline.rejected))


def _differ_in_detail(one: Wording, other: Wording) -> bool:
    """Say whether two sentences that are alike differ in a number, a choice, or what they reject."""
    own, others = one.terms - other.terms - one.rejected, other.terms - one.terms - other.rejected
    is_flipped = bool(_flipped(one, other))
    differ = is_flipped or one.numbers != other.numbers or are_of_one_group(own, others, RIVALS)
    return differ and likeness(one.terms, other.terms) >= _HALF


def _differ_in_code(one: ReadNote, other: ReadNote) -> bool:
    """Say whether each note gives a command or an address that the other does not.

    Examples of a tool that the description names do not count, such as `pnpm add` under "Use pnpm".
    """
    code, other_code = (
        {words for words in _CODE.findall(note.opening) if note.headline.terms.isdisjoint(terms_of(words.split()[0]))}
        for note in (one, other)
    )
    return bool(code - other_code and other_code - code)
