"""Reads the date of a companion's note in the ways that people and agents write dates.

A date that could mean two different days, such as 03/05/2026, is not guessed.
"""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from datetime import date
from itertools import product

from engramory_desktop.messages import Message, say

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(_MONTHS, 1)}
_MONTH = r"(?<![a-z])(?P<name>" + "|".join(f"{name}|{name[:3]}" for name in _MONTHS) + r"|sept)\.?"
_YEAR, _DAY = r"(?<!\d)(?P<year>\d{4})(?!\d)", r"(?<!\d)(?P<day>\d\d?)(?!\d)(?:st|nd|rd|th)?"
_IN_PROSE = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_YEAR}(?P<mark>[-/])(?P<month>\d\d?)(?P=mark){_DAY}",
        rf"{_YEAR} ?年 ?(?P<month>\d\d?) ?月 ?{_DAY}",
        rf"{_MONTH} {_DAY},? {_YEAR}",
        rf"{_DAY}[ -]{_MONTH},?[ -]{_YEAR}",
    )
]
# These forms count only in a field. In prose they are more likely to be a version or a plain number.
_IN_A_FIELD = [
    re.compile(rf"^{_YEAR}\.(?P<month>\d\d?)\.{_DAY}"),
    re.compile(r"^(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)(?!\d)"),
]
_YEAR_LAST = re.compile(rf"(\d\d?)[-/.](\d\d?)[-/.]{_YEAR}")
_FOUR_DIGITS = re.compile(r"\d{4}")

YEARLY, NEVER = "yearly", "never"
_REPEATS = {
    **dict.fromkeys((YEARLY, "year", "every year", "annual", "annually", "每年"), YEARLY),
    **dict.fromkeys((NEVER, "no", "none", "once", "false", "不重复"), NEVER),
}


def repeat_named(spelt: str) -> str | None:
    """Return `YEARLY` or `NEVER` for the value of a `repeat` field, or None if it means neither."""
    return _REPEATS.get(spelt.strip().casefold())


def without_date(text: str) -> tuple[date | None, str]:
    """Return the first date in a search text, and the text without that date."""
    plain = unicodedata.normalize("NFKC", text).strip()
    if not _FOUR_DIGITS.search(plain):
        return None, text
    for pattern in _IN_PROSE + _IN_A_FIELD:
        for found in pattern.finditer(plain):
            if day := _first(found[0], [pattern]):
                return day, f"{plain[: found.start()]} {plain[found.end() :].lstrip('日号')}".strip()
    return None, text


def spellings(day: date) -> list[str]:
    """Return the ways in which prose spells a day. Punctuation is left out, because a search ignores it."""
    year, name = day.year, _MONTHS[day.month - 1]
    months, days = {str(day.month), f"{day.month:02}"}, {str(day.day), f"{day.day:02}"}
    ending = {1: "st", 2: "nd", 3: "rd", 21: "st", 22: "nd", 23: "rd", 31: "st"}.get(day.day, "th")
    found = [f"{day:%Y%m%d}"]
    for month, number in product(months, days):
        found += [f"{year} {month} {number}", f"{year} 年 {month} 月 {number}"]
    for month, number in product({name, name[:3], name.replace("september", "sept")}, {*days, f"{day.day}{ending}"}):
        found += [f"{month} {number} {year}", f"{number} {month} {year}"]
    return sorted(found)


def stated_date(fields: Mapping[str, str], name: str, body: str) -> tuple[date | None, Message | None]:
    """Return a note's date, and a message if its `date` field cannot be read.

    Without a `date` field, the first date in the name, the description or the body is used.
    """
    if spelt := fields.get("date"):
        found = field_date(spelt)
        unread = say("Its date, {value}, is not one certain day. Write it as 2026-03-05.", value=spelt[:40])
        return found, None if found else unread
    texts = (name, fields.get("description", ""), body)
    return next(filter(None, (_first(text, _IN_PROSE) for text in texts)), None), None


def field_date(spelt: str) -> date | None:
    """Parse a field's value as a date. Return None unless it means exactly one day."""
    if found := _YEAR_LAST.match(spelt):
        first, second, year = map(int, found.groups())
        readings = {_real(year, first, second), _real(year, second, first)} - {None}
        return readings.pop() if len(readings) == 1 else None
    return _first(spelt, _IN_PROSE + _IN_A_FIELD)


def _first(text: str, patterns: list[re.Pattern[str]]) -> date | None:
    """Return the date that stands first in the text, whichever pattern finds it."""
    if not _FOUR_DIGITS.search(text):
        return None
    text = unicodedata.normalize("NFKC", text)  # This turns full-width digits and marks into plain ones.
    firsts = [first for pattern in patterns if (first := next(_dates(text, pattern), None))]
    return min(firsts)[1] if firsts else None


def _dates(text: str, pattern: re.Pattern[str]) -> Iterator[tuple[int, date]]:
    """Yield the position and the value of each valid date that the pattern finds."""
    for found in pattern.finditer(text):
        name = found.groupdict().get("name", "")[:3].casefold()
        month = _MONTH_NUMBERS.get(name, 0) if name else int(found["month"])
        if day := _real(int(found["year"]), month, int(found["day"])):
            yield found.start(), day


def _real(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None
