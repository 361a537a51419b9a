"""What the user has chosen so far. It travels in each page's address, so the server keeps none of it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime

from feedwright.extraction.spec import Hint
from feedwright.model.errors import InputError
from feedwright.pipeline.builder import Built, FeedRequest
from feedwright.web.context import Context
from feedwright.web.served.query import FeedQuery


def lines_of(text: str) -> tuple[str, ...]:
    return tuple(line.strip() for line in text.splitlines() if line.strip())


def parse_choices(fields: Iterable[tuple[str, object]]) -> FeedQuery:
    """A form has one rule on each line, where a feed's address repeats the parameter."""
    pairs = [("format", "rss")]
    for name, value in fields:
        if isinstance(value, str):
            pairs += ((name, one) for one in (lines_of(value) if name in ("include", "exclude") else [value]))
    query = FeedQuery.parse(pairs)
    return replace(query, urls=tuple(url.strip() for url in query.urls[:1]))


def pairs_of(query: FeedQuery, *, example: str | None) -> list[tuple[str, str]]:
    """The parameters that lead to these choices with another example."""
    choices = replace(query, example=example).choices()
    return [*(("url", url) for url in query.urls), ("format", query.format), *choices]


def request_for(query: FeedQuery, context: Context) -> FeedRequest:
    """Never marked as typed, so a private address is refused unless the settings allow it."""
    if not query.urls:
        raise InputError("No address was given.", "Paste the address of a page that lists stories.")
    return FeedRequest(
        query.urls[0],
        context.settings.replace(full_text=query.full_text),
        hint=Hint(examples=(query.example,)) if query.example else None,
        explain=True,
    )


async def read_page(query: FeedQuery, context: Context) -> Built:
    """All of the page's stories, before any filter, with the report on its lists."""
    query.check(context.settings, datetime.now(UTC))
    return await context.builder.gather(request_for(query, context))
