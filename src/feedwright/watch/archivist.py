"""Fetch a source's stories into the archive. Both `crawl` and `watch` come through here."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from feedwright.article.boilerplate import STORIES_TO_REMEMBER
from feedwright.article.extraction import ArticleReading
from feedwright.article.words import count_words
from feedwright.article.worth import is_worse, own_text
from feedwright.formats.text import paragraphs_to_html
from feedwright.model.article import Record
from feedwright.model.errors import FeedwrightError
from feedwright.model.feed import Item
from feedwright.model.fetch_errors import HostBusyError
from feedwright.model.secrets import redact
from feedwright.model.source import Source
from feedwright.pipeline.definition import FeedDefinition
from feedwright.pipeline.full_text import FullText, Outcome, with_article
from feedwright.settings import Settings
from feedwright.store import Store
from feedwright.store.archive import records
from feedwright.watch.head import public_head

OnKept = Callable[[Record, Record | None], None]
"""Hears of each record, uncut, as it is saved, with the record of this same call that it corrects, if any."""


@dataclass(frozen=True, slots=True)
class Archivist:
    store: Store
    full_text: FullText
    settings: Settings
    clock: Callable[[], datetime]

    async def keep(
        self, source: Source, items: Sequence[Item], listed: Sequence[Item], on_kept: OnKept | None = None
    ) -> dict[str, FeedwrightError]:
        """Saves each record as soon as its page is read, so an interruption loses none. Gives the failures."""
        failures: dict[str, FeedwrightError] = {}
        if source.state.habits.positional is not None:
            # A position that a story has left leads to another story.
            places = set(map(_place, listed))
            items = [item for item in items if _place(item) in places]
        for start in range(0, len(items), STORIES_TO_REMEMBER):
            failures |= await self._keep_batch(
                source, items[start : start + STORIES_TO_REMEMBER], listed, on_kept
            )
        return failures

    async def _keep_batch(
        self, source: Source, items: Sequence[Item], listed: Sequence[Item], on_kept: OnKept | None
    ) -> dict[str, FeedwrightError]:
        saved: dict[str, Record] = {}

        async def save(item: Item, outcome: Outcome) -> None:
            record, earlier = self.record(source, item, outcome), saved.get(item["link"])
            if earlier and earlier.full_content == record.full_content:
                return
            marks = outcome.fingerprints if isinstance(outcome, ArticleReading) else None
            is_attempt = not (earlier or isinstance(outcome, HostBusyError))
            await self.store.write(
                records.save,
                self.cut(record),
                marks,
                counts_as_attempt=is_attempt,
                correcting=earlier is not None,
            )
            saved[item["link"]] = record
            if on_kept:
                on_kept(record, earlier)

        links = [item["link"] for item in items]
        known = await self.store.read(records.site_stories, links, STORIES_TO_REMEMBER)
        definition = FeedDefinition.of_source(source, self.settings)
        outcomes = await self.full_text.read_each(items, definition, listed, known, save)
        for item, outcome in zip(items, outcomes, strict=True):
            await save(item, outcome)
        return {link: error for link, one in zip(links, outcomes, strict=True) if (error := _failure(one))}

    def record(self, source: Source, item: Item, outcome: Outcome | None) -> Record:
        """With no `outcome`, of what the feed gave."""
        now, article = self.clock(), outcome.article if isinstance(outcome, ArticleReading) else None
        # A teaser leaves the story unread, so that a crawl with a subscriber's cookies asks for it again.
        is_read = article and not article["metadata"].get("paywalled")
        if article and not is_worse(article, item):
            text, html = article["content"], article["content_html"]
        else:
            text, html = own_text(item) if is_read or "content" in item else "", ""
        filled = with_article(item, article) if article else item
        record = Record(
            title=item["title"] or (article["title"] if article else ""),
            link=item["link"],
            summary=item["description"] or (article["metadata"]["summary"] if article else None),
            full_content=text or None,
            content_html=html or None,
            word_count=count_words(text),
            source=name_of(source),
            source_id=source.id,
            author=filled.get("author"),
            language=(article and article["language"])
            or (source.state.feed and source.state.feed["language"])
            or None,
            keywords=tuple(article["metadata"]["keywords"]) if article else (),
            categories=tuple(item.get("categories", ())),
            image=filled["image"],
            published_at=filled["pubdate"],
            crawled_at=now if is_read else None,
            created_at=now,
        )
        failure = _failure(outcome)
        return replace(record, error=redact(failure.message, self.settings.secrets())) if failure else record

    def may_be_cut(self, record: Record) -> bool:
        return 0 < self.settings.archive_max_chars <= len(record.full_content or "")

    def cut(self, record: Record) -> Record:
        whole = record.full_content or ""
        if not 0 < self.settings.archive_max_chars < len(whole):
            return record
        text = whole[: self.settings.archive_max_chars]
        html = record.content_html and paragraphs_to_html(text)
        return replace(record, full_content=text, content_html=html, word_count=count_words(text))


def _place(item: Item) -> tuple[str, str]:
    return item["unique_id"], item["link"].partition("#")[0]


def _failure(outcome: Outcome | None) -> FeedwrightError | None:
    return outcome.shortfall if isinstance(outcome, ArticleReading) else outcome


def name_of(source: Source) -> str:
    return public_head(source)["title"][:200]
