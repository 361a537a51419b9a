"""The span of time that a user means by "since" and "until"."""

from __future__ import annotations

from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta

from feedwright.model.options import ReadOptions
from feedwright.query.filters import FilterError
from feedwright.settings.values import parse_seconds

_Span = tuple[datetime, datetime]
_HINT = "Write it like 2026-03-01, '1 March 2026', yesterday or 3d."
# Beyond these, a time cannot be told in every zone.
_EARLIEST, _LATEST = datetime(1, 1, 3, tzinfo=UTC), datetime(9999, 12, 29, tzinfo=UTC)


def parse_period(
    since: str | None, until: str | None, options: ReadOptions
) -> tuple[datetime | None, datetime | None]:
    """Inclusive bounds. A day or a month counts whole, in the zone of `options`."""
    start = _span(since, options)[0] if since is not None else None
    end = _span(until, options)[1] if until is not None else None
    if start and end and start > end:
        raise FilterError("The 'since' date is later than the 'until' date.")
    return _bounded(start), _bounded(end)


def _bounded(moment: datetime | None) -> datetime | None:
    return moment and min(max(moment, _EARLIEST), _LATEST)


def _span(typed: str, options: ReadOptions) -> _Span:
    text = typed.strip(" \t\"'")
    with suppress(ValueError):
        return _days(date.fromisoformat(text), options)
    with suppress(ValueError):
        return _month(date.fromisoformat(f"{text}-01"), options)
    with suppress(ValueError):
        return _moment(datetime.fromisoformat(text), options)
    if len(text) == 4 and text.isdecimal() and int(text):
        return _days(date(int(text), 1, 1), options, last=date(int(text), 12, 31))
    if text[-1:].isalpha():
        with suppress(ValueError, OverflowError):
            return _moment(options.now - timedelta(seconds=parse_seconds(text)), options)
    return _in_words(text, options)


def _in_words(text: str, options: ReadOptions) -> _Span:
    from feedwright.dates import DateReader

    reader = DateReader(now=options.now, zone=options.zone, language=options.language)
    match = reader.machine(text)
    if match is None or match.rest:
        raise FilterError(f"'{text}' is not a date.", _HINT)
    days = dict.fromkeys(reading[:3] for reading in match.readings)
    if len(days) > 1:
        raise FilterError(f"The date '{text}' can be read in more than one way.", _HINT)
    if match.has_year and days and not match.has_time:
        # Not left to the reader, which drops a day in the future.
        year, month, day = next(iter(days))
        first = date(year or options.now.year, month, day)
        return _days(first, options) if match.has_day else _month(first, options)
    if (moment := reader.settle([match])[0]) is None:
        raise FilterError(f"'{text}' is not a date in the past.", _HINT)
    if match.has_time:
        return moment, moment
    return _days(moment.astimezone(options.zone).date(), options)


def _moment(moment: datetime, options: ReadOptions) -> _Span:
    moment = moment if moment.tzinfo else moment.replace(tzinfo=options.zone)
    return moment, moment


def _days(first: date, options: ReadOptions, last: date | None = None) -> _Span:
    return datetime.combine(first, time.min, options.zone), datetime.combine(
        last or first, time.max, options.zone
    )


def _month(day: date, options: ReadOptions) -> _Span:
    from calendar import monthrange

    return _days(day.replace(day=1), options, last=day.replace(day=monthrange(day.year, day.month)[1]))
