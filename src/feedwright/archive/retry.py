"""Try the page of one archived story again."""

from __future__ import annotations

from dataclasses import replace

from feedwright.fetch.options import origin_of
from feedwright.formats.text import paragraphs_to_html
from feedwright.model.article import Record
from feedwright.model.errors import FeedwrightError
from feedwright.model.feed import Draft
from feedwright.model.identity import finish_items
from feedwright.model.source import PollState, Source, SourceOptions
from feedwright.store import sources
from feedwright.watch.archivist import Archivist


async def retry_story(archivist: Archivist, record: Record) -> FeedwrightError | None:
    """Gives the failure, if any. It works from the record, which outlives its item and its source."""
    source = await archivist.store.read(sources.get_source, record.source_id) or _former_source(record)
    feeds_text = None if record.crawled_at else record.full_content
    draft = Draft(
        title=record.title,
        link=record.link,
        description=record.summary,
        pubdate=record.published_at,
        image=record.image,
        author=record.author,
        categories=list(record.categories),
        content=paragraphs_to_html(feeds_text) if feeds_text else None,
    )
    (item,) = finish_items([draft], record.link, native=True)
    item["link"] = record.link
    # The cache keeps a page that had no story.
    afresh = replace(archivist, settings=archivist.settings.replace(full_text_ttl=0))
    return (await afresh.keep(source, [item], [])).get(record.link)


def _former_source(record: Record) -> Source:
    return Source(
        id=record.source_id,
        slug="",
        url=f"{origin_of(record.link)}/",
        name=record.source,
        saved=False,
        paused=False,
        typed=False,
        options=SourceOptions(),
        state=PollState(),
    )
