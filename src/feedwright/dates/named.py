"""Days whose month is a word or has a mark: "4 March 2026", "Mar 4", "2026年3月4日", "4 tháng 3"."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import date

from feedwright.dates.calendars import converted, full_year, gregorian, is_approximate
from feedwright.dates.match import DateCandidate, DayReading, Proof
from feedwright.dates.shape import Shape
from feedwright.dates.vocabulary import UNKNOWN, Sense, common_languages, is_unspaced

# Each pattern reads outward from the month, in the calendar view.
# Arabic often gives a month both of its names.
_MONTH = re.compile(
    r"M(?: ?/ ?M| ?\(M\))?|(?<!\d)(?P<marked>\d\d?)(?:-c)? ?m|t\.? ?(?P<prefixed>\d\d?)(?!\d)|R"
)
_JOINT = r"(?:\(c)?[-./,' cyd]{0,6}"
_NOT_A_CLOCK = r"(?!\d|[:.]\d\d(?![./\d])|[xE]\d\d)"
_ERA = r"(?:(?P<era>E)[. ]{0,2})?"
_DAY_BEFORE = re.compile(
    r"(?:d ?)?(?<![\d$#])(?<!\d[:.,])(?P<day>\d\d?)(?:[.c]? ?[-u&] ?\d\d?)?(?! ?y)" + _JOINT + "$"
)
_YEAR_BEFORE = re.compile(
    _ERA + r"(?<![\d$#])(?<!\d[:.,])(?P<year>\d{4}|\d{1,3}(?= ?y|\(\d{4}))"
    r"(?:y?\(E?\d{1,4}y?\))?" + _JOINT + "$"  # 2025年(令和7年)
)
_DAY_AFTER = re.compile(
    _JOINT + r"(?P<day>\d\d?)(?![\d$]|[:xE]\d\d|,\d{3}(?!\d)|\.\d(?!\d))(?:-?c| ?d)?"
    r"(?: ?[-u&] ?\d\d?(?![\d:.]| ?[Mm])[cd]?(?=,? \d{4}|$))?"
)
_YEAR_AFTER = re.compile(
    _JOINT + _ERA + r"(?P<year>\d{4}(?:(?![\d$])|(?=\d\d?(?::\d\d| x)))"
    r"|(?:(?<=['/E])|(?<=[M\d]-)|(?<=M))\d\d" + _NOT_A_CLOCK + r"|\d\d" + _NOT_A_CLOCK + r"(?! ?[xM$]))"
    r"(?:\.? ?y\.?| ?E)?"
)
_LEAF = re.compile(r"(?=.*\d{4})(?=.*[|(x])(?!.*M.*M)[\dMx|(),. ]{1,16}")
_DIGIT = re.compile(r"\d")
_LOOK_BACK = 22
_DISTINCTIVE_LENGTH = 5

_Part = re.Match[str] | None


def named_days(shape: Shape, today: date) -> Iterator[DateCandidate]:
    view = _leaf_view(shape) or shape.calendar
    for month in _MONTH.finditer(view):
        for day, year in _layouts(view, *month.span()):
            if candidate := _candidate(shape, month, day, year, today):
                yield candidate


def _leaf_view(shape: Shape) -> str | None:
    """In a text that holds nothing but a full date, any sign or a weekday may stand between its parts."""
    if not _LEAF.fullmatch(shape.calendar):
        return None
    cells = zip(shape.calendar, shape.context, strict=True)
    return "".join(" " if symbol in "|()" or symbol + role == "xW" else symbol for symbol, role in cells)


def _layouts(view: str, start: int, end: int) -> Iterator[tuple[_Part, _Part]]:
    """The ways in which the numbers around a month can be its day and year."""
    day_before, day_after = _before(_DAY_BEFORE, view, start), _DAY_AFTER.match(view, end)
    year_after = _YEAR_AFTER.match(view, end)
    if day_before:
        yield day_before, year_after
        if not _is_surely_year(year_after):
            yield day_before, _before(_YEAR_BEFORE, view, day_before.start())
        if year_after and not day_after:
            return
    year_before = _before(_YEAR_BEFORE, view, start)
    if day_after:
        if year := year_before or _YEAR_AFTER.match(view, day_after.end()):
            yield day_after, year
            if _is_surely_year(year):
                return
        # In "4 Mar 12 comments", the second number belongs to the word after it.
        if not (day_before and view.startswith(" x", day_after.end())):
            yield day_after, None
    elif year := year_after or year_before:
        yield _badge_day(view, min(start, year.start()), max(end, year.end())), year


def _is_surely_year(year: _Part) -> bool:
    """Any other number may be a count of views or comments."""
    return year is not None and 1500 <= int(year["year"]) < 2700


def _before(pattern: re.Pattern[str], view: str, end: int) -> _Part:
    # Looking for the digit first is several times quicker.
    if not _DIGIT.search(view, max(0, end - 9), end):
        return None
    return pattern.search(view, max(0, end - _LOOK_BACK), end)


def _badge_day(view: str, start: int, end: int) -> _Part:
    """The day of a calendar leaf that holds nothing else: "Mar 2026 04", "04 2026年3月"."""
    if start == 0 and (day := _DAY_AFTER.fullmatch(view, end)) and view[end] == " ":
        return day
    return _DAY_BEFORE.fullmatch(view, 0, start) if end == len(view) else None


def _candidate(
    shape: Shape, month: re.Match[str], day: _Part, year: _Part, today: date
) -> DateCandidate | None:
    number = month["marked"] or month["prefixed"]
    word = UNKNOWN if number else shape.words[month.start()]
    written_in_full = year is not None and (len(year["year"]) == 4 or bool(year["era"] or month["marked"]))
    if month[0] == "R":
        if not (
            day and written_in_full and day.start() < month.start() and shape.cells[month.start()].isupper()
        ):
            return None
        number = word.value("roman")
    if not day and not written_in_full:
        return None
    senses = [Sense(number, (), True)] if number else word.senses["month"]
    readings = _readings(shape, senses, int(day["day"]) if day else 1, year, today)
    if not readings:
        return None
    if year and _could_be_a_count(shape, year, readings[0]):
        with_year = readings[0]._replace(conventions=("short year",))
        readings = with_year, with_year._replace(year=None, conventions=("no year",))
    parts = [part for part in (month, day, year) if part]
    candidate = DateCandidate(
        start=min(part.start() for part in parts),
        end=max(part.end() for part in parts),
        readings=readings,
        proof=_proof(day, year, written_in_full),
        has_day=bool(day),
        weak=not day,
    )
    if number:
        return candidate
    candidate.approximate = is_approximate(senses[0].value.partition(" ")[0])
    return _with_doubt(candidate, shape, month.start(), complete=written_in_full and bool(day))


def _could_be_a_count(shape: Shape, year: re.Match[str], reading: DayReading) -> bool:
    """Only the column can tell whether "7 Mar 25" ends in a year or in a number of comments."""
    bare = len(year[0]) == 3 and year[0][0] == " " and year[0][1] != "0"
    return bare and not reading.conventions and ":" not in shape.calendar[year.end() :]


def _proof(day: _Part, year: _Part, written_in_full: bool) -> int:
    if not day:
        return Proof.WORDED
    return Proof.FULL_DATE if written_in_full else Proof.SHORT_YEAR if year else Proof.DAY


def _readings(
    shape: Shape, senses: list[Sense], day: int, year: _Part, today: date
) -> tuple[DayReading, ...]:
    if senses[0].native:
        senses = senses[:1]
    readings = []
    for sense in senses:
        calendar, _, month = sense.value.rpartition(" ")
        if calendar:
            reading = converted(calendar, int(year["year"]) if year else None, int(month), day, today)
        else:
            conventions = () if sense.native else sense.languages
            reading = gregorian(
                _year(shape, year, sense, today) if year else None, int(month), day, conventions
            )
        if reading:
            readings.append(reading)
    return tuple(readings)


def _year(shape: Shape, year: re.Match[str], month: Sense, today: date) -> int:
    digits = year["year"]
    if year["era"] and (len(digits) < 4 or digits > "2400"):
        offset = int(shape.words[year.start("era")].value("era"))
        if offset > 0:
            return int(digits) + offset
    # The month's own language says more about a short year than the page's does.
    return full_year(digits, today, month.languages[0] if month.languages else "zh")


def _with_doubt(
    candidate: DateCandidate, shape: Shape, position: int, *, complete: bool
) -> DateCandidate | None:
    """Month names of other languages, and some of the page's own, are everyday words too."""
    word = shape.words[position]
    sense = word.senses["month"][0]
    everyday = "everyday" in word.senses
    if not complete and is_unspaced(word.key[0]) and shape.calendar.startswith("x", position + 1):
        return None  # Only the start of a longer word.
    if sense.native:
        # "5 may be", "el mar 5 veces"
        ordinary = (everyday and "en" in sense.languages) or position == candidate.start
        if ordinary and not candidate.has_year and shape.cells[position].islower():
            candidate.needs = "apart"
        return candidate
    common = sense.languages[0] in common_languages()
    distinctive = len(word.key) >= _DISTINCTIVE_LENGTH or not word.key.isascii()
    if common and distinctive and not everyday:
        return candidate
    joined = "c" in shape.calendar[candidate.start : position]  # "12 de ago"
    if not (complete or joined) and (everyday or not (common or distinctive)):
        return None
    candidate.proof -= 1
    candidate.needs = "apart"
    candidate.weak = not complete
    return candidate
