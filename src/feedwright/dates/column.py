"""Settle what single dates leave open, by reading a listing's dates together.

Moments here are naive, on the page's own clock, until the last step.
"""

from __future__ import annotations

from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from itertools import pairwise
from typing import NamedTuple, get_args

from feedwright.dates.match import DateMatch, DayReading, Order

DAY = timedelta(days=1)
YEAR = timedelta(days=365)

# As shares of a cycle: a step back that any list may take, and the longest that a slow one may.
_ORDINARY_STEP, _LONGEST_STEP = 0.2, 0.8
# A step this many times the list's usual one is a break, as between sections, not a pause.
_BREAK_FACTOR = 4

# A page's clock can be 14 hours ahead of ours, and some date their evening's news tomorrow.
FUTURE_ALLOWANCE = timedelta(hours=36)
# Later than the zero of Unix time, which pages show for a missing date.
_EARLIEST = datetime(1970, 1, 3, tzinfo=UTC)
_CLOCK_DRIFT = timedelta(minutes=10)
_WEEKDAY_YEARS = 7

# What each sign costs a convention, such as "day first". The page's language costs its rivals 1 to 2.
_IMPOSSIBLE, _IN_THE_FUTURE, _WRONG_WEEKDAY, _OUT_OF_ORDER, _UNLIKELY_PATTERN = 20.0, 3.0, 3.0, 1.6, 2.5
_RECENT_YEARS = 2


class Recurring(NamedTuple):
    """A moment that comes round every year or every day."""

    #: Its last occurrence that is not in the future.
    latest: datetime
    cycle: timedelta

    @classmethod
    def daily(cls, clock: time, limit: datetime) -> Recurring:
        return cls(cls(datetime.combine(limit.date(), clock), DAY).at_or_before(limit), DAY)

    @classmethod
    def yearly(cls, month: int, day: int, clock: time, limit: datetime) -> Recurring:
        in_a_leap_year = datetime.combine(limit.date().replace(2000, month, day), clock)
        return cls(cls(in_a_leap_year, YEAR).at_or_before(limit), YEAR)

    def at_or_before(self, limit: datetime) -> datetime:
        if self.cycle == DAY:
            return limit - (limit - self.latest) % DAY
        leap_day = (self.latest.month, self.latest.day) == (2, 29)
        year = limit.year
        while (leap_day and (year % 4 or year % 400 in (100, 200, 300))) or self.latest.replace(
            year=year
        ) > limit:
            year -= 1
        return self.latest.replace(year=year)


Entry = datetime | Recurring


def unroll(entries: Sequence[Entry], cycle: timedelta, now: datetime) -> list[Entry]:
    """Settle the entries that recur with `cycle`; the others stay, and the settled ones guide."""
    result = list(entries)
    places = [n for n, entry in enumerate(entries) if isinstance(entry, datetime) or entry.cycle == cycle]
    chain = [entries[place] for place in places]
    if len(chain) < 2 or all(isinstance(entry, datetime) for entry in chain):
        return result
    if cycle == DAY:
        # A day with no time says nothing about the hours around it.
        places = [place for place in places if not _is_midnight(entries[place])]
        chain = [entries[place] for place in places]
    steps = [_step_back(earlier, later, cycle) for earlier, later in pairwise(chain)]
    if 2 * sum(step > cycle / 2 for step in steps) > sum(map(bool, steps)) > 1:
        places.reverse()
        chain.reverse()
        steps = [-step % cycle for step in steps]
    usual = sorted(steps)[(len(steps) - 1) // 2] if steps else cycle
    reach = min(max(usual * _BREAK_FACTOR, cycle * _ORDINARY_STEP), cycle * _LONGEST_STEP)
    for place, moment in zip(places, _newest_first(chain, cycle, reach, now), strict=True):
        result[place] = moment
    return result


def _is_midnight(entry: Entry) -> bool:
    return isinstance(entry, datetime) and entry.time() == time()


def _latest(entry: Entry) -> datetime:
    return entry if isinstance(entry, datetime) else entry.latest


def _step_back(earlier: Entry, later: Entry, cycle: timedelta) -> timedelta:
    """How far back `later` lies from `earlier` within one cycle."""
    start = _latest(earlier)
    return start - Recurring(_latest(later), cycle).at_or_before(start)


def _newest_first(chain: list[Entry], cycle: timedelta, reach: timedelta, now: datetime) -> list[datetime]:
    moments: list[datetime] = []
    cursor, in_step = max(now, _latest(chain[0])), 0
    for entry, following in zip(chain, [*chain[1:], None], strict=True):
        moment = entry if isinstance(entry, datetime) else _place(entry, cursor, reach, in_step)
        moments.append(moment)
        # An entry is out of place, as a pinned one is, if the next lies between it and the one before.
        detour = isinstance(following, Recurring) and _is_detour(cursor, moment, following, reach)
        if not detour:
            in_step = in_step + 1 if moment <= cursor else 0
            cursor = moment
    return _drawn_to_first_dated(chain, moments, cycle)


def _is_detour(cursor: datetime, moment: datetime, following: Recurring, reach: timedelta) -> bool:
    direct, onward = following.at_or_before(cursor), following.at_or_before(moment)
    return moment > cursor + reach or (moment < direct and cursor - direct <= min(reach, moment - onward))


def _place(entry: Recurring, cursor: datetime, reach: timedelta, in_step: int) -> datetime:
    behind = min(entry.at_or_before(cursor), entry.latest)
    if cursor - behind <= reach:
        return behind
    ahead = min(entry.at_or_before(cursor + entry.cycle * (1 - _LONGEST_STEP)), entry.latest)
    if ahead > cursor:
        return ahead
    deep_in_an_archive = in_step > 2 and entry.latest - cursor > entry.cycle
    return behind if deep_in_an_archive else entry.latest


def _drawn_to_first_dated(chain: list[Entry], moments: list[datetime], cycle: timedelta) -> list[datetime]:
    """Entries that lead straight into one with a year are of its time, however long ago that is."""
    first = next((n for n, entry in enumerate(chain) if isinstance(entry, datetime)), 0)
    if cycle == YEAR and first:
        cursor = moments[first]
        for index in reversed(range(first)):
            near = Recurring(moments[index], YEAR).at_or_before(cursor + YEAR * _ORDINARY_STEP)
            if not cursor <= near < moments[index]:
                break
            cursor = moments[index] = near
    return moments


class Column:
    def __init__(self, now: datetime, zone: tzinfo, hours_ahead: float) -> None:
        self._zone = zone
        self._latest = now + FUTURE_ALLOWANCE
        self._now = now.astimezone(zone).replace(tzinfo=None)
        # UTC is what a caller gives when the page's zone is unknown, and then its clock may be ahead.
        self._latest_clock = self._now + _CLOCK_DRIFT + timedelta(hours=hours_ahead if zone is UTC else 0)

    def settle(self, matches: Sequence[DateMatch | None], order: str | None) -> list[datetime | None]:
        present = [match for match in matches if match]
        convention = order or self._convention(present)
        entries = [self._entry(match, convention) for match in present]
        settled = iter(unroll(unroll(entries, YEAR, self._now), DAY, self._now))
        return [self._in_utc(match, next(settled)) if match else None for match in matches]

    def _convention(self, matches: list[DateMatch]) -> str | None:
        """The field order, or the language of month names, that explains the column best."""
        open_to_doubt = [match for match in matches if len(match.readings) > 1]
        if not open_to_doubt:
            return None
        rivals = dict.fromkeys(
            convention
            for match in sorted(open_to_doubt, key=lambda match: -len(match.readings))
            for reading in match.readings
            for convention in reading.conventions
        )
        costs = {
            rival: self._cost(matches, rival) + 2 * rank / (rank + 1) for rank, rival in enumerate(rivals)
        }
        return min(costs, key=costs.__getitem__, default=None)

    def _cost(self, matches: list[DateMatch], convention: str) -> float:
        cost, days = 0.0, []
        for match in matches:
            entry = self._entry(match, convention)
            day = entry.latest if isinstance(entry, Recurring) else entry
            days.append(day)
            reading = _reading(match, convention)
            if reading and reading.conventions:
                cost += _IMPOSSIBLE * (convention not in reading.conventions)
                cost += _IN_THE_FUTURE * (day > self._now + FUTURE_ALLOWANCE)
                cost += _WRONG_WEEKDAY * self._misses_weekday(match, reading, day)
        steps = [
            later.date() > earlier.date()
            for earlier, later in pairwise(days)
            if later.date() != earlier.date()
        ]
        # Oldest first is an order too, but a rarer one.
        cost += _OUT_OF_ORDER * min(sum(steps), len(steps) - sum(steps) + 0.5)
        distinct = {day.date() for day in days}
        monthly = len(distinct) > 3 and len({day.day for day in distinct}) == 1 and days[0].day > 1
        # An old archive is rarer than a day mistaken for a year, but commoner than a count mistaken for one.
        stale = max(days).year < self._now.year - _RECENT_YEARS and convention in get_args(Order)
        return cost + _UNLIKELY_PATTERN * (monthly + stale)

    def _misses_weekday(self, match: DateMatch, reading: DayReading, day: datetime) -> bool:
        if match.weekday is None:
            return False
        return day.weekday() != match.weekday or (reading.year is None and self._now - day > YEAR)

    def _entry(self, match: DateMatch, convention: str | None) -> datetime | Recurring:
        if match.moment:
            return match.moment.astimezone(self._zone).replace(tzinfo=None)
        clock = match.clock or time()
        reading = _reading(match, convention)
        if reading is None:
            return Recurring.daily(clock, self._latest_clock_in(match.zone))
        if reading.year is not None:
            moment = datetime.combine(date(reading.year, reading.month, reading.day), clock)
            by_weekday = match.relative and match.weekday is not None
            return moment - timedelta(weeks=1) if by_weekday and moment > self._latest_clock else moment
        yearly = Recurring.yearly(reading.month, reading.day, clock, self._now + FUTURE_ALLOWANCE)
        return yearly if match.weekday is None else _on_weekday(yearly, match.weekday)

    def _latest_clock_in(self, zone: tzinfo | None) -> datetime:
        if zone is None:
            return self._latest_clock
        return (self._latest - FUTURE_ALLOWANCE + _CLOCK_DRIFT).astimezone(zone).replace(tzinfo=None)

    def _in_utc(self, match: DateMatch, local: datetime | Recurring) -> datetime | None:
        local = local.latest if isinstance(local, Recurring) else local
        moment = (match.moment or local.replace(tzinfo=match.zone or self._zone)).astimezone(UTC)
        return moment if _EARLIEST <= moment <= self._latest else None


def _reading(match: DateMatch, convention: str | None) -> DayReading | None:
    for reading in match.readings:
        if convention in reading.conventions:
            return reading
    return match.readings[0] if match.readings else None


def _on_weekday(yearly: Recurring, weekday: int) -> datetime | Recurring:
    """Next year's is tried too, so that a coming event is dropped and not put six years back."""
    moment = yearly.at_or_before(yearly.latest + YEAR + DAY)
    for _ in range(_WEEKDAY_YEARS):
        if moment.weekday() == weekday:
            return moment
        moment = yearly.at_or_before(moment - DAY)
    return yearly
