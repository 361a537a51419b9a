"""Years and days of other calendars, and short years, as Gregorian ones."""

from __future__ import annotations

from collections.abc import Callable
from datetime import date, timedelta
from typing import NamedTuple

from feedwright.dates.match import DateCandidate, DayReading

_MINGUO_OFFSET = 1911
_BUDDHIST_OFFSET = -543
_BIKRAM_2000 = 709403.04
_BIKRAM_MONTH_STARTS = (0, 30.93, 62.35, 94.0, 125.47, 156.49, 186.93, 216.83, 246.32, 275.64, 305.09, 334.91)
_DAYS_IN_MONTH = (0, 31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)


def _persian_ordinal(year: int, month: int, day: int) -> int:
    """By the 33-year rule for leap years."""
    before_month = 31 * (month - 1) if month <= 7 else 30 * (month - 1) + 6
    return 226894 + 365 * (year - 1) + (8 * year + 21) // 33 + before_month + day


def _hijri_ordinal(year: int, month: int, day: int) -> int:
    """By the tabular calendar. Months that begin with a sighting of the moon differ by a day or two."""
    return 227014 + 354 * (year - 1) + (3 + 11 * year) // 30 + 29 * (month - 1) + month // 2 + day


def _ethiopic_ordinal(year: int, month: int, day: int) -> int:
    return 2795 + 365 * (year - 1) + year // 4 + 30 * (month - 1) + day


def _bikram_ordinal(year: int, month: int, day: int) -> int:
    """By the mean entry of the sun into each sign. Nepal's almanac now and then differs by a day."""
    return int(_BIKRAM_2000 + 365.258756 * (year - 2000) + _BIKRAM_MONTH_STARTS[month - 1]) + day


class _Calendar(NamedTuple):
    ordinal: Callable[[int, int, int], int]
    days_in_year: float
    longest_months: tuple[int, ...]

    def year_of(self, day: date) -> int:
        """Right, or one too high."""
        return int((day.toordinal() + 3 - self.ordinal(1, 1, 1)) / self.days_in_year) + 1


_CALENDARS = {
    "persian": _Calendar(_persian_ordinal, 365.2424, (31,) * 6 + (30,) * 6),
    "hijri": _Calendar(_hijri_ordinal, 354.3667, (30,) * 12),
    "ethiopic": _Calendar(_ethiopic_ordinal, 365.25, (30,) * 12 + (6,)),
    "bikram": _Calendar(_bikram_ordinal, 365.258756, (32,) * 5 + (31,) * 7),
}


def is_approximate(calendar: str) -> bool:
    return calendar in ("hijri", "bikram")


def gregorian(year: int | None, month: int, day: int, conventions: tuple[str, ...] = ()) -> DayReading | None:
    """The reading, if there is such a day in a year that a page could mean."""
    if not (1 <= month <= 12 and 1 <= day <= _DAYS_IN_MONTH[month]):
        return None
    if year is not None and (not 1900 < year < 2100 or (month == 2 and day == 29 and year % 4)):
        return None
    return DayReading(year, month, day, conventions)


def set_year(candidate: DateCandidate, year: int) -> bool:
    """Give a day the year that stands elsewhere in its text, if that year has such a day."""
    readings = tuple(filter(None, (gregorian(year, *reading[1:]) for reading in candidate.readings)))
    candidate.readings = readings or candidate.readings
    return bool(readings)


def converted(name: str, year: int | None, month: int, day: int, today: date) -> DayReading | None:
    """A day of the calendar `name`. Without a year it is the latest such day, and stays without one."""
    calendar = _CALENDARS[name]
    if not (1 <= month <= len(calendar.longest_months) and 1 <= day <= calendar.longest_months[month - 1]):
        return None
    this_year = calendar.year_of(today)
    if year is None:
        tomorrow = (today + timedelta(days=1)).toordinal()
        ordinals = (calendar.ordinal(this_year - back, month, day) for back in range(-1, 3))
        ordinal = next(ordinal for ordinal in ordinals if ordinal <= tomorrow)
    else:
        if year < 100:
            year = this_year + 1 - (this_year + 1 - year) % 100
        if abs(year - this_year) > 70:
            return None
        ordinal = calendar.ordinal(year, month, day)
    if not 0 < ordinal <= date.max.toordinal():
        return None
    found = date.fromordinal(ordinal)
    return gregorian(None if year is None else found.year, found.month, found.day)


def calendar_of_year(year: int, today: date, language: str = "") -> str | None:
    """The calendar, if not the Gregorian, in which `year` is about now."""
    if language == "ne" and today.year + 20 < year < today.year + 60:
        return "bikram"
    if not 1340 <= year < 1500:
        return None
    return "persian" if year <= _CALENDARS["persian"].year_of(today) + 5 else "hijri"


def full_year(digits: str, today: date, language: str) -> int:
    """The Gregorian year that `digits` mean on a page in `language`; 0 if they are no year."""
    year = int(digits)
    if len(digits) == 4:
        return year + _BUDDHIST_OFFSET if year > 2400 else year
    if len(digits) == 3:
        return year + _MINGUO_OFFSET if language == "zh" and year + _MINGUO_OFFSET <= today.year + 5 else 0
    if len(digits) != 2:
        return 0
    if language in ("th", "lo") and 2500 + year + _BUDDHIST_OFFSET >= 1995:
        return 2500 + year + _BUDDHIST_OFFSET
    if language == "zh" and year >= 80:
        return year + _MINGUO_OFFSET
    return 1900 + year if year >= 70 and 2000 + year > today.year + 1 else 2000 + year
