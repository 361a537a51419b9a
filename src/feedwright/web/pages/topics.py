"""The list of topics, one topic's coverage, and the briefing."""

from __future__ import annotations

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request
from starlette.responses import Response

from feedwright.archive.selection import topic_scope
from feedwright.deliver.stored import list_channels
from feedwright.formats.csv import to_csv
from feedwright.formats.text import one_line
from feedwright.model.article import Scope
from feedwright.model.errors import InputError
from feedwright.model.topic import Topic
from feedwright.settings.reading import find_zone
from feedwright.store import Connection, topics
from feedwright.store.archive import finding
from feedwright.topics.briefing import write_briefing
from feedwright.topics.language_model import LanguageModel
from feedwright.web.context import Context, ServerContext
from feedwright.web.pages.archive import attachment
from feedwright.web.pages.chart import Chart, chart_of, last_days
from feedwright.web.pages.checklists import source_checklist
from feedwright.web.pages.matches import newest_matches, unarchived_matches
from feedwright.web.pages.rendering import render
from feedwright.web.problems import NotFoundError, Problem

router = APIRouter()

_PAGE_SIZE = 20
_LISTED_DAYS = 14
_LATEST_EVENTS = 10


async def _saved(slug: str, context: ServerContext) -> Topic:
    if topic := await context.store.read(topics.by_slug, slug):
        return topic
    raise NotFoundError("There is no such topic.", "It may have been removed.")


Saved = Annotated[Topic, Depends(_saved)]
Days = Annotated[int, Query(ge=1, le=366)]


@router.get("/topics")
async def list_topics(
    request: Request, context: ServerContext, page: Annotated[int, Query(ge=1)] = 1
) -> Response:
    def read(connection: Connection) -> tuple[list[tuple[Topic, Chart]], int]:
        known = sorted(topics.all_topics(connection), key=lambda one: one.name.casefold())
        shown = known[(page - 1) * _PAGE_SIZE : page * _PAGE_SIZE]
        return [(one, _chart(connection, context, one, _LISTED_DAYS)) for one in shown], len(known)

    rows, total = await context.store.read(read)
    return render(
        request, "topics.html", rows=rows, total=total, page=page, has_more=total > page * _PAGE_SIZE
    )


@router.get("/topics/{slug}")
async def show(request: Request, context: ServerContext, topic: Saved, days: Days = 30) -> Response:
    def read(connection: Connection) -> dict[str, object]:
        scope, entry = topic_scope(connection, topic, Scope()), topic.entry
        assert scope.query and scope.topic
        period = last_days(scope, days, find_zone(context.settings.default_timezone))
        tones = finding.count_by_tone(connection, period, topic.id)
        return {
            "chart": _chart(connection, context, topic, days),
            "tones": tones if any(tones) else {},
            "matches": newest_matches(connection, scope, _LATEST_EVENTS),
            "unarchived": unarchived_matches(connection, scope.query, scope.topic.source_ids, _LATEST_EVENTS),
            "covered": len(scope.topic.source_ids),
            "sources": [one for one in source_checklist(connection, entry.sources) if one.is_ticked],
            "channels": {one.name: one for one in list_channels(connection, context.outlets)},
        }

    await context.outlets.refresh()
    feed_address = context.links(request).topic(topic.slug)
    return render(
        request,
        "topic.html",
        topic=topic,
        days=days,
        feed_address=feed_address,
        **await context.store.read(read),
    )


@router.get("/topics/{slug}/coverage.csv")
async def export_coverage(context: ServerContext, topic: Saved, days: Days = 30) -> Response:
    chart = await context.store.read(_chart, context, topic, days)
    series = [chart.whole, *chart.outlets]
    rows = ([day.isoformat(), *(one.counts[at] for one in series)] for at, day in enumerate(chart.days))
    # The heading goes in as a row, since outlets name themselves and a spreadsheet must not run a name.
    table = to_csv((), [["Day", *(one.name for one in series)], *rows]).lstrip()
    return Response(table.encode("utf-8-sig"), headers=attachment("coverage", "csv"), media_type="text/csv")


def _chart(connection: Connection, context: Context, topic: Topic, days: int) -> Chart:
    zone = find_zone(context.settings.default_timezone)
    return chart_of(connection, topic_scope(connection, topic, last_days(Scope(), days, zone)), zone)


@router.get("/briefing")
async def briefing(
    request: Request, context: ServerContext, topic: str = "", since: str = "24h", written: bool = False
) -> Response:
    """A language model is slow, so its summaries come with a second request, which is `written`."""
    model = LanguageModel.of(context.settings, context.fetcher)
    known = await context.store.read(topics.all_topics)
    topic, since = one_line(topic), one_line(since) or "24h"
    found = problem = None
    try:
        if known:
            names = [topic] if topic else []
            found = await write_briefing(
                context.store, context.settings, names, since, model if written else None
            )
    except InputError as error:
        problem = Problem.of(error)
    return render(
        request,
        "briefing.html",
        problem.status if problem else 200,
        briefing=found,
        problem=problem,
        topics=known,
        topic=topic,
        since=since,
        model=model and model.name,
        written=written,
    )
