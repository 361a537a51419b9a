"""Clock times, zones and weekdays, beside a day or on their own. Patterns read the context view."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import UTC, date, time, timedelta, timezone, tzinfo

from feedwright.dates.calendars import set_year
from feedwright.dates.match import DateCandidate, DayReading, Proof
from feedwright.dates.shape import Shape

_CLOCK = re.compile(
    r"(?:(?P<period_before>P)[ c]{0,3})?(?:h\.? ?)?(?P<hour>[012]?\d)"
    r"(?:(?P<mark> ?: ?|\.)(?P<minute>[0-5]\d)(?:[:.](?P<second>[0-5]\d)(?:[.,:]\d{1,9})?)?(?![\d$]|[./]\d)"
    r"(?: ?h)?| ?(?P<hour_mark>h)(?: ?(?P<marked_minute>[0-5]?\d)(?!\d)(?: ?i(?: ?\d\d? ?i)?)?)?|(?= ?P))"
    r"(?:(?<!\d\d h) ?(?P<period>P)(?:\.(?!\d))?)?"  # not the "am" of "12:30 Uhr am 4. März"
)
_ZONE = re.compile(
    r"[ ,]{0,2}(?P<bracket>\()?(?P<name>Z)?"
    r"(?: ?(?P<sign>[-+])(?P<hours>\d\d?)(?P<colon>:)?(?P<minutes>\d\d)?(?!\d|[./]\d)(?: Z| \(Z\))?)?"
    r"(?(bracket)\))"
)
_TO_CLOCK = re.compile(r"[-,.:|/() cZ]{0,8}")
# No table has every word for "at", and parted from "yesterday" a time would be today's. Czech's is "v".
_WORD_TO_CLOCK = re.compile(r"(?:(?<=D),? (?:c )?x|,? n)[ -](?:c )?(?=\d\d?:\d\d)")
_FROM_CLOCK = re.compile(r"[-,.|/() cWP]{0,9}")
_WEEKDAY_BEFORE = re.compile(r"[WD][-,.|/ c]{0,5}$")
_WEEKDAY_AFTER = re.compile(r"[,. ]{0,3}(?:\( ?W\.? ?\)|W(?![xW]))")
_YEAR_AFTER_CLOCK = re.compile(r",? ((?:19|20)\d\d)(?!\d)")
_UNREAD_DAY = re.compile(r"\d{4}\W{0,3}\w?\W{0,3}$|\d[-./]\d\d?[-./]\d")
# Before a day, "04.03." begins a span, "2.10" is a version and "1h 6m" a duration.
_OTHER_FIGURE = re.compile(r"\d\d?\.\d\d\.(?!\d)|\d\.\d\d(?! ?[hPZ])|\dh \d\D")
_DAY_WORD = re.compile("[DW]")
_LONGEST_CLOCK = 36


def add_surroundings(candidate: DateCandidate, shape: Shape) -> None:
    """Extend a day over the weekday, time and zone beside it."""
    has_more = candidate.end < len(shape.context)
    if has_more and not candidate.relative:
        _add_weekday_after(candidate, shape)
    if has_more:
        _add_clock_after(candidate, shape)
    if candidate.start and not candidate.relative:
        _add_weekday_before(candidate, shape)
    if candidate.start > 2 and not candidate.has_time:
        _add_clock_before(candidate, shape)


def _add_weekday_after(candidate: DateCandidate, shape: Shape) -> None:
    if found := _WEEKDAY_AFTER.match(shape.context, candidate.end):
        _take_weekday(candidate, shape, shape.context.index("W", candidate.end))
        candidate.end = found.end()


def _add_weekday_before(candidate: DateCandidate, shape: Shape) -> None:
    if found := _WEEKDAY_BEFORE.search(shape.context, max(0, candidate.start - 6), candidate.start):
        _take_weekday(candidate, shape, found.start())
        candidate.start = found.start()


def _take_weekday(candidate: DateCandidate, shape: Shape, position: int) -> None:
    senses = shape.words[position].senses.get("weekday")
    if senses and (senses[0].native or len(senses) == 1):
        candidate.weekday = int(senses[0].value)


def _add_clock_after(candidate: DateCandidate, shape: Shape) -> None:
    joint = _WORD_TO_CLOCK.match(shape.context, candidate.end) or _TO_CLOCK.match(
        shape.context, candidate.end
    )
    found = _CLOCK.match(shape.context, joint.end()) if joint else None
    if not found or not (end := _take_clock(candidate, shape, found)):
        return
    candidate.end = end
    # As in "Wed Mar 4 15:30:00 UTC 2026".
    year = None if candidate.relative or candidate.has_year else _YEAR_AFTER_CLOCK.match(shape.context, end)
    if year and set_year(candidate, int(year[1])):
        candidate.end = year.end()


def _add_clock_before(candidate: DateCandidate, shape: Shape) -> None:
    view = shape.context
    for found in _CLOCK.finditer(view, max(0, candidate.start - _LONGEST_CLOCK), candidate.start):
        if _OTHER_FIGURE.match(view, found.start()):
            continue
        trial = DateCandidate(found.start(), found.end())
        end = _take_clock(trial, shape, found) if _starts_number(view, found.start()) else 0
        if end and _FROM_CLOCK.fullmatch(view, min(end, candidate.start), candidate.start):
            candidate.start, candidate.has_time = found.start(), True
            candidate.clock, candidate.zone = trial.clock, trial.zone
            return


def _starts_number(view: str, position: int) -> bool:
    before = view[max(0, position - 2) : position]
    return not before.rstrip(".,:/")[-1:].isdigit() and not before.endswith(("$", "#", "+"))


def _take_clock(candidate: DateCandidate, shape: Shape, found: re.Match[str]) -> int:
    """Set the candidate's time and zone, and give the position after them; 0 if this is no time."""
    hour = int(found["hour"])
    if hour > 24:
        return 0
    period = "period" if found["period"] else "period_before"
    if found[period] and hour <= 12:
        hour = _hour_of_day(hour, shape.words[found.start(period)].value("period"))
    minute = int(found["minute"] or found["marked_minute"] or 0)
    candidate.clock = time(hour % 24, minute, int(found["second"] or 0))
    candidate.has_time = True
    candidate.zone, end = _zone(shape, found)
    return end


def _hour_of_day(hour: int, period: str) -> int:
    afternoon = {"am": False, "pm": True, "day": hour <= 7 or hour == 12, "night": 6 < hour < 12}[period]
    return hour % 12 + 12 * afternoon


def _zone(shape: Shape, clock: re.Match[str]) -> tuple[tzinfo | None, int]:
    found = _ZONE.match(shape.context, clock.end()) if clock.end() < len(shape.context) else None
    if not found or not (found["name"] or found["sign"]):
        return None, clock.end()
    if found["sign"]:
        # "10:00-12:00" is a span of hours.
        is_offset = (
            found["name"]
            or clock["second"]
            or found["sign"] == "+"
            or (found["minutes"] and not found["colon"])
        )
        hours, minutes = int(found["hours"]), int(found["minutes"] or 0)
        if not is_offset or hours > 14 or minutes not in (0, 30, 45):
            return None, clock.end()
        offset = timedelta(hours=hours, minutes=minutes)
        return timezone(-offset if found["sign"] == "-" else offset), found.end()
    position = found.start("name")
    word, spelling = shape.words[position], shape.cells[position]
    if "everyday" in word.senses and not spelling.isupper():
        return None, clock.end()
    return _named_zone(word.value("zone")), found.end()


def _named_zone(value: str) -> tzinfo:
    """`value` is hours east of Greenwich, or an IANA name where the offset depends on the season."""
    if "/" not in value:
        return timezone(timedelta(hours=float(value))) if float(value) else UTC
    from zoneinfo import ZoneInfo  # Costs milliseconds, and few pages need it.

    return ZoneInfo(value)


def worded_days(shape: Shape, today: date) -> Iterator[DateCandidate]:
    """Words like "yesterday" and "Monday", which mean the latest such day."""
    for found in _DAY_WORD.finditer(shape.context):
        word = shape.words[found.start()]
        by_weekday = found[0] == "W"
        sense = word.senses["weekday" if by_weekday else "day"][0]
        back = (today.weekday() - int(sense.value)) % 7 if by_weekday else int(sense.value)
        day = today - timedelta(days=back)
        candidate = DateCandidate(*found.span(), (DayReading(day.year, day.month, day.day),), relative=True)
        add_surroundings(candidate, shape)
        candidate.proof = Proof.WORDED if candidate.has_time else Proof.FRAGMENT
        if by_weekday:
            candidate.weekday = int(sense.value)
        if not candidate.has_time:
            # "hier" is French for yesterday, and German for here.
            if (by_weekday and len(word.key) < 3) or not (
                sense.native or _is_distinctive(word.key, by_weekday)
            ):
                continue
            candidate.weak, candidate.needs = by_weekday, "apart"
        elif by_weekday and len(word.key) < 3:
            candidate.needs = "apart"
        yield candidate


def _is_distinctive(key: str, is_weekday: bool) -> bool:
    return not is_weekday and (len(key) > 4 or not key.isascii())


def bare_clocks(shape: Shape) -> Iterator[DateCandidate]:
    view = shape.context
    for found in _CLOCK.finditer(view):
        introduced = view.endswith(("c ", "c. "), 0, found.start())
        zoned = view.startswith(" Z", found.end())
        worded = "P" in found[0] or bool(found["minute"] and ("h" in found[0] or introduced or zoned))
        # "14.30" needs a word to be a time, as in "kl. 14.30"; "5h" is an age.
        if not worded and (found["mark"] == "." or not (found["minute"] or found["marked_minute"])):
            continue
        if _UNREAD_DAY.search(view, max(0, found.start() - 14), found.start()):
            continue  # The time of a day that could not be read is not today's.
        candidate = DateCandidate(found.start(), found.end(), relative=True)
        if _starts_number(view, found.start()) and (end := _take_clock(candidate, shape, found)):
            candidate.end = end
            candidate.weak = True
            candidate.proof = Proof.WORDED if worded else Proof.TWO_NUMBERS
            candidate.needs = "edge" if found["minute"] and (worded or len(found["hour"]) == 2) else "apart"
            yield candidate
