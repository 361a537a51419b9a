"""The figures behind a coverage chart: stories by day and outlet."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta, tzinfo
from functools import cached_property
from typing import NamedTuple

from feedwright.model.article import Scope
from feedwright.store import Connection
from feedwright.store.archive import finding
from feedwright.store.archive.tables import articles
from feedwright.topics.feed import Origins
from feedwright.web.pages.wording import counted

_MOST_STRIPS = 7


class Series(NamedTuple):
    name: str
    counts: list[int]
    """For each day."""

    @property
    def total(self) -> int:
        return sum(self.counts)


@dataclass(frozen=True)
class Chart:
    days: list[date]
    outlets: list[Series]
    """The one with the most stories first."""

    @cached_property
    def whole(self) -> Series:
        return self._joined("All outlets", self.outlets)

    @cached_property
    def strips(self) -> list[Series]:
        """The outlets as they are drawn, with the smallest in one strip."""
        if len(self.outlets) <= _MOST_STRIPS:
            return self.outlets
        named, rest = self.outlets[: _MOST_STRIPS - 1], self.outlets[_MOST_STRIPS - 1 :]
        return [*named, self._joined(counted(len(rest), "other outlet"), rest)]

    @property
    def busiest_day(self) -> tuple[int, date]:
        return max(zip(self.whole.counts, self.days, strict=True))

    def _joined(self, name: str, parts: list[Series]) -> Series:
        return Series(name, [sum(one.counts[at] for one in parts) for at in range(len(self.days))])


def last_days(scope: Scope, count: int, zone: tzinfo) -> Scope:
    """Whole days, of which today is the last."""
    today = datetime.now(zone).date()
    since = datetime.combine(today - timedelta(days=count - 1), time.min, zone)
    return replace(scope, since=since, until=datetime.combine(today, time.max, zone))


def chart_of(connection: Connection, scope: Scope, zone: tzinfo) -> Chart:
    """`scope` has both its dates."""
    assert scope.since and scope.until
    first, last = (moment.astimezone(zone).date() for moment in (scope.since, scope.until))
    days = [first + timedelta(days=at) for at in range((last - first).days + 1)]
    columns = (articles.c.source_id, articles.c.source, articles.c.dated_at)
    origins, by_outlet = Origins(connection), defaultdict[str, Counter[date]](Counter)
    for row in connection.execute(finding.within(connection, scope).add_columns(*columns)):
        by_outlet[origins.name(row.source_id, row.source)][row.dated_at.astimezone(zone).date()] += 1
    outlets = [Series(name, [counts[day] for day in days]) for name, counts in by_outlet.items()]
    return Chart(days, sorted(outlets, key=lambda one: (-one.total, one.name)))
