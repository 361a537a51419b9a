"""A news sitemap as a feed."""

from __future__ import annotations

from feedwright.extraction.native.parsed import FeedFacts, FeedFormatError, ParsedEntry, ParsedFeed
from feedwright.extraction.native.values import address, spelled_link, untyped_text
from feedwright.extraction.native.xmltree import Element, Fields


def read_sitemap(root: Element, url: str) -> ParsedFeed:
    pages = Fields(root, url).within("url")
    stories = [(page, news) for page in pages for news in page.within("news:news")[:1]]
    if pages and not stories:
        raise FeedFormatError(
            "This sitemap lists pages but no news.",
            "Give the address of the site's news page or news sitemap.",
        )
    facts = FeedFacts(version="news-sitemap", link=address(url, "/"))
    if stories:
        for publication in stories[0][1].within("publication"):
            facts.title = untyped_text(publication.text("name"))
            facts.language = publication.text("language") or None
    return ParsedFeed(facts=facts, entries=[_entry(page, news) for page, news in stories])


def _entry(page: Fields, news: Fields) -> ParsedEntry:
    images = (address(page.base, image.text("loc")) for image in page.within("image:image"))
    return ParsedEntry(
        base=page.base,
        title=untyped_text(news.text("title")),
        link=spelled_link(page.base, page.text("loc")),
        dates=news.texts("publication_date") + page.texts("lastmod"),
        categories=list(map(untyped_text, news.text("keywords").split(","))),
        image=next(filter(None, images), None),
    )
