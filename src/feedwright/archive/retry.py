"""Try the page of one archived story again."""

from __future__ import annotations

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
    draft = Draft(
        title=record.title,
        link=record.link,
        description=record.summary,
        pubdate=record.published_at,
        image=record.image,
        author=record.author,
        categories=list(record.categories),
        content=paragraphs_to_html(record.full_content) if record.full_content else None,
    )
    (item,) = finish_items([draft], record.link, native=True)
    item["link"] = record.link
    return (await archivist.keep(source, [item], [])).get(record.link)


def _former_source(record: Record) -> Source:
    return Source(
        id=record.source_id,
        slug="",
        url=record.link,
        name=record.source,
        saved=False,
        paused=False,
        typed=False,
        options=SourceOptions(),
        state=PollState(),
    )
