"""Dates written for programs: ISO 8601, Unix times, compact digits, and days in addresses."""

from __future__ import annotations

import re
from datetime import UTC, date, datetime, timedelta

from feedwright.dates.calendars import calendar_of_year, converted, full_year, gregorian
from feedwright.dates.match import DateMatch, DayReading
from feedwright.dates.vocabulary import Vocabulary

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# From 1990 to 2100. Smaller numbers are ids and counts far more often than times.
_UNIX_SECONDS = range(631_152_000, 4_102_444_800)
_NUMBER = re.compile(r"(?:/Date\()?(\d{8,19})(?:\.\d+)?(?:[-+]\d{4})?(?:\)/)?", re.ASCII)

_YEAR = r"(?P<year>(?:199|20\d)\d)"
_ENDS = r"(?![\da-z])"
# Most telling first. They are compiled when first needed.
_URL_FORMS = (
    rf"(?<!\d){_YEAR}(?P<mark>[-/_.])(?P<month>\d\d?|[a-z]{{3,9}})(?P=mark)(?P<day>\d\d?)(?=[/?&]|\.[a-z]|$)",
    rf"(?<!\d){_YEAR}(?P<mark>[-_.])(?P<month>\d\d)(?P=mark)(?P<day>\d\d)(?!\d)",
    rf"/{_YEAR}(?:-?(?P<month>\d\d))/(?P<day>\d\d)/",
    rf"/{_YEAR}[-/](?P<month>\d\d)-?(?P<day>\d\d)(?=/|_\d)",
    # A stamp may go on as a time or a serial number, but may not lie inside a hash.
    rf"(?:(?<![\da-z])[a-z]{{0,5}}){_YEAR}(?P<month>[01]\d)(?P<day>[0-3]\d)(?P<serial>\d*)(?![a-f]+\d)",
    rf"(?<![\da-z])(?P<day>\d\d?)(?P<mark>[-/_.])(?P<month>\d\d|[a-z]{{3,9}})(?P=mark){_YEAR}{_ENDS}",
    r"/(?P<year>1[34]\d\d)/(?P<month>\d\d)/(?P<day>\d\d)/",
    r"/(?P<year>[0-3]\d)/(?P<month>[01]\d)(?P<day>[0-3]\d)/",
    r"[/_](?P<recent>(?P<year>[12]\d)(?P<month>[01]\d)(?P<day>[0-3]\d))(?:[-_][a-z\d]{1,3})?\.(?:s?html?|pdf)",
    rf"/{_YEAR}[-/](?P<month>\d\d?|[a-z]{{3,9}})/",
    rf"/{_YEAR}(?P<month>[01]\d)/",
)
_PATH = re.compile(r"(?:[a-z][a-z\d+.-]*:)?//[^/?#]*")
_MIGHT_HOLD_DAY = re.compile(r"(?:199|20\d|/1[34]\d)\d|/\d\d/\d{4}/|[/_][12]\d{5}")
_LONGEST_URL = 2000


def timestamp(value: str) -> DateMatch | None:
    """A value that is nothing but a timestamp in one of the strict forms."""
    if number := _NUMBER.fullmatch(value):
        digits = number[1]
        if len(digits) in (8, 12, 14) and (
            compact := _iso(f"{digits[:8]}T{digits[8:]}".rstrip("T"), len(value))
        ):
            return compact
        return _unix(digits, len(value))
    looks_iso = value[:4].isdigit() and (value[4:5] == value[7:8] == "-" or value[8:9] == "T")
    # `fromisoformat` would take "2026-03-04 12" and "2026-03-04+01:00" for times.
    doubtful = value[10:11] in ("-", "+") or len(value) == len("2026-03-04 12")
    return _iso(value, len(value)) if looks_iso and not doubtful else None


def _iso(value: str, length: int) -> DateMatch | None:
    try:
        moment = datetime.fromisoformat(value)
    except ValueError:
        return None
    reading = gregorian(moment.year, moment.month, moment.day)
    if not reading:
        return None
    has_time = len(value) > len("2026-03-04")
    clock = moment.time().replace(microsecond=0) if has_time else None
    return DateMatch(
        0, length, has_year=True, has_time=has_time, readings=(reading,), clock=clock, zone=moment.tzinfo
    )


def _unix(digits: str, length: int) -> DateMatch | None:
    for per_second in (1, 10**3, 10**6, 10**9):
        if (seconds := int(digits) // per_second) in _UNIX_SECONDS:
            return DateMatch(
                0, length, has_year=True, has_time=True, moment=_EPOCH + timedelta(seconds=seconds)
            )
    return None


def day_in_url(url: str, today: date, vocabulary: Vocabulary) -> DateMatch | None:
    address = url[:_LONGEST_URL].lower().partition("#")[0]
    start = host.end() if (host := _PATH.match(address)) else 0
    if not _MIGHT_HOLD_DAY.search(address, start):
        return None
    for form in _URL_FORMS:
        for found in re.compile(form).finditer(address, start):
            if match := _url_match(found, today, vocabulary):
                return match
    return None


def _url_match(found: re.Match[str], today: date, vocabulary: Vocabulary) -> DateMatch | None:
    fields = found.groupdict()
    has_day = "day" in fields
    day, month = int(fields.get("day", 1)), _month_number(fields["month"], vocabulary)
    readings: list[DayReading | None]
    if calendar := calendar_of_year(int(fields["year"]), today):
        readings = [converted(calendar, int(fields["year"]), month, day, today)]
    else:
        year = full_year(fields["year"], today, "")
        readings = [gregorian(year, month, day)]
        if has_day and found.start("day") < found.start("year") and fields["month"].isdigit():
            readings = [gregorian(year, month, day, ("dmy",)), gregorian(year, day, month, ("mdy",))]
            if vocabulary.orders[0] == "mdy":
                readings.reverse()
        if "recent" in fields and year < today.year - 1:
            return None  # Six digits are an id, unless they happen to be a day of late.
    latest = (today + timedelta(days=1)).timetuple()[:3]
    possible = tuple(reading for reading in readings if reading and reading[:3] <= latest)
    if not possible or _is_an_id(found):
        return None
    weak = not has_day or len(fields["year"]) == 2 or bool(fields.get("serial"))
    return DateMatch(found.start(), found.end(), has_year=True, has_day=has_day, weak=weak, readings=possible)


def _month_number(month: str, vocabulary: Vocabulary) -> int:
    if month.isdigit():
        return int(month)
    senses = vocabulary[month].senses.get("month")
    return int(senses[0].value) if senses and senses[0].native and senses[0].value.isdigit() else 0


def _is_an_id(found: re.Match[str]) -> bool:
    """Digits that a parameter calls an id or a version, or that are one group of a UUID."""
    before = found.string[: found.start()]
    if "?" in before and before.endswith("="):
        name = re.split("[?&]", before)[-1]
        return not any(word in name for word in ("date", "day", "time"))
    return re.match(r"-[\da-f]{4}-[\da-f]{4}-", found.string[found.end() :]) is not None
