"""One feed from several requests: merged, then filtered, and only then given full text."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from feedwright.model.errors import FeedwrightError
from feedwright.model.feed import Feed, Item
from feedwright.query.filters import ItemFilter

if TYPE_CHECKING:
    from feedwright.extraction.responses import Result
    from feedwright.model.report import Report
    from feedwright.pipeline.builder import FeedBuilder, Held
    from feedwright.pipeline.definition import FeedRequest


class Selection(NamedTuple):
    feed: Feed | None
    """None if every request failed."""
    found: int
    """How many items there were before the filter."""
    errors: list[FeedwrightError]
    reports: list[Report]

    @classmethod
    def of_page(cls, result: Result, wanted: ItemFilter) -> Selection:
        reports = [result.report] if result.report else []
        if result.failure:
            return cls(None, 0, [result.failure], reports)
        return cls(wanted.apply(result.feed), len(result.feed["items"]), [], reports)


async def select_items(
    builder: FeedBuilder, requests: Sequence[FeedRequest], held: Held | None = None
) -> Selection:
    """The first request's filter holds for all."""
    # A saved page is read without these, which bring in the network's modules.
    import asyncio

    from feedwright.pipeline.builder import each
    from feedwright.pipeline.merge import merge_feeds

    errors, reports, read = [], [], []
    results = await each(requests, lambda request: builder.gather(request, held))
    for request, result in zip(requests, results, strict=True):
        if isinstance(result, FeedwrightError):
            errors.append(result)
            continue
        reports += [result.report] if result.report else []
        if result.failure:
            errors.append(result.failure)
        else:
            read.append((request, result.feed))
    if not read:
        return Selection(None, 0, errors, reports)
    merged = merge_feeds([feed for _, feed in read])
    chosen = requests[0].wanted.apply(merged)
    items = chosen["items"]

    # A story is fetched with the headers and the trust of the source that listed it.
    owners = {item["link"]: request for request, feed in reversed(read) for item in feed["items"]}

    async def fill(request: FeedRequest) -> list[Item]:
        return await builder.with_full_text(request, [one for one in items if owners[one["link"]] is request])

    parts = await asyncio.gather(*(fill(request) for request, _ in read))
    filled = {item["unique_id"]: item for part in parts for item in part}
    chosen["items"] = [filled[item["unique_id"]] for item in items]
    return Selection(chosen, len(merged["items"]), errors, reports)
