"""Group a list of stories by event."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from datetime import UTC, date, datetime, time
from typing import Any

from feedwright.archive.grouping import Headline, group_headlines
from feedwright.model.errors import InputError


def group_stories(items: Iterable[Mapping[str, Any]]) -> list[list[int]]:
    """Which of `items` tell of the same event, as lists of their indexes. Every index is in exactly one.

    An item is a feed's item, an archive's record, or any mapping with a `title`. A `description` and a
    `pubdate` help.
    """
    return group_headlines([_headline(index, item) for index, item in enumerate(items)])


def _headline(index: int, item: object) -> Headline:
    if not isinstance(item, Mapping) or "title" not in item:
        raise InputError(f"Item {index} is not a mapping with a title.", 'For a feed, pass feed["items"].')
    teaser = item.get("description") or item.get("summary")
    given = item.get("pubdate") or item.get("published_at")
    try:
        moment = datetime.fromisoformat(given) if isinstance(given, str) else given
    except ValueError:
        moment = given
    if isinstance(moment, date) and not isinstance(moment, datetime):
        moment = datetime.combine(moment, time.min)
    if moment is not None and not isinstance(moment, datetime):
        raise InputError(f"The date of item {index} is neither a datetime nor ISO 8601 text.")
    moment = moment and (moment if moment.tzinfo else moment.replace(tzinfo=UTC))
    return Headline(str(item["title"] or ""), teaser and str(teaser), moment)
