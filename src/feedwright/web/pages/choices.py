"""What the user has chosen so far. It travels in each page's address, so the server keeps none of it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from feedwright.extraction.spec import Hint, Spec, dump_spec, parse_spec
from feedwright.model.errors import InputError
from feedwright.pipeline.definition import FeedDefinition
from feedwright.pipeline.selection import FeedResult
from feedwright.store import sources
from feedwright.web.context import Context
from feedwright.web.pages.rendering import path
from feedwright.web.served.query import FeedQuery
from feedwright.web.served.refresh import spec_of_list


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


def pairs_of(query: FeedQuery) -> list[tuple[str, str]]:
    return [*(("url", url) for url in query.urls), ("format", query.format), *query.choices()]


def to_preview(request: Request, query: FeedQuery) -> Response:
    return RedirectResponse(path(request, "/", pairs_of(query)), 303)


def without_list(query: FeedQuery) -> FeedQuery:
    return replace(query, example=None, chosen_list=None)


def request_for(query: FeedQuery, context: Context) -> FeedDefinition:
    """Never marked as typed, so a private address is refused unless the settings allow it."""
    if not query.urls:
        raise InputError("No address was given.", "Paste the address of a page that lists stories.")
    return FeedDefinition(query.urls[0], context.settings, explain=True)


async def read_page(query: FeedQuery, context: Context, group: int | None = None) -> FeedResult:
    """The page as it is now, with the report on its lists. `group` is the rank of one to take, from 0."""
    query.check(context.settings, datetime.now(UTC))
    definition = request_for(query, context)
    if query.example or group is not None:
        hint = Hint(examples=(query.example,)) if query.example else Hint(group=group)
        definition = replace(definition, hint=hint)
    elif spec := await chosen_spec(query, context):
        definition = replace(definition, chosen_list=parse_spec(spec))
    return await context.pipeline.read(definition)


async def chosen_spec(query: FeedQuery, context: Context) -> str | None:
    return await context.store.read(spec_of_list, query.chosen_list)


async def with_list(query: FeedQuery, context: Context, group: int | None = None) -> FeedQuery:
    """The same choices, with the id of the list in place of the click that pointed at it."""
    if not query.example and group is None:
        return query
    built = await read_page(query, context, group)
    if built.failure:
        raise built.failure
    return await with_spec(query, context, built.spec)


async def with_spec(query: FeedQuery, context: Context, spec: Spec | None) -> FeedQuery:
    if spec is None:
        return without_list(query)
    # Without the note of when it was made, the same list gets the same id.
    list_id = await context.store.write(sources.save_chosen_list, dump_spec(replace(spec, source={})))
    return replace(query, example=None, chosen_list=list_id)
