"""How many stories there were on each day, from each source, under each tag or in each tone."""

from __future__ import annotations

from collections import Counter
from datetime import timedelta

from feedwright.model.article import Scope
from feedwright.model.errors import InputError
from feedwright.model.options import ReadOptions
from feedwright.store import Connection, sources
from feedwright.store.archive import finding
from feedwright.store.archive.tables import articles

Row = tuple[str | None, int]


def coverage(connection: Connection, scope: Scope, by: str, options: ReadOptions) -> list[Row]:
    """By `day` in order, or by `source`, `tag` or `tone` with the most first. None stands for no tag or tone."""
    if by == "day":
        return _by_day(connection, scope, options)
    if by == "source":
        counts = finding.count_by(connection, scope, articles.c.source)
    elif by == "tag":
        counts = _by_tag(connection, scope)
    elif scope.topic:
        counts = finding.count_by_tone(connection, scope, scope.topic.topic_id)
    else:
        raise InputError("A tone is how a story speaks of a topic, so name the topic.", "Add: --topic NAME")
    return sorted(counts.items(), key=lambda row: (-row[1], row[0] or ""))


def _by_day(connection: Connection, scope: Scope, options: ReadOptions) -> list[Row]:
    """Where the period has a start, its days without a story count too, from the archive's first day on."""
    zone = options.zone
    counts = Counter(moment.astimezone(zone).date() for moment in finding.dates(connection, scope))
    if scope.since and (earliest := finding.first_date(connection)):
        first = max(scope.since, earliest).astimezone(zone).date()
        last = min(scope.until or options.now, options.now).astimezone(zone).date()
        counts.update({first + timedelta(days): 0 for days in range((last - first).days + 1)})
    return [(day.isoformat(), count) for day, count in sorted(counts.items())]


def _by_tag(connection: Connection, scope: Scope) -> Counter[str | None]:
    by_source = finding.count_by(connection, scope, articles.c.source_id)
    tags, counts = sources.tags_of(connection, list(by_source)), Counter[str | None]()
    for source_id, count in by_source.items():
        counts.update(dict.fromkeys(tags[source_id] or [None], count))
    return counts
