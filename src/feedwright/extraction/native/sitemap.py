"""A sitemap as a feed: its news if it has any, or else all its pages."""

from __future__ import annotations

import re
from urllib.parse import unquote

from feedwright.extraction.native.parsed import FeedFacts, FeedFormatError, ParsedEntry, ParsedFeed
from feedwright.extraction.native.values import address, spelled_link, squeezed, untyped_text
from feedwright.extraction.native.xmltree import Element, Fields, local_name
from feedwright.model.secrets import redact

_ENDING = re.compile(r"(?:/(?:index|default))?\.(?:s?html?|php|aspx?|jsp)$", re.IGNORECASE)
_SITEMAPS_NAMED = 5


def read_sitemap(root: Element, url: str) -> ParsedFeed:
    if local_name(root) == "sitemapindex":
        raise _only_an_index(Fields(root, url))
    pages = Fields(root, url).within("url")
    stories = [(page, news) for page in pages for news in page.within("news:news")[:1]]
    facts = FeedFacts(version="sitemap" if pages and not stories else "news-sitemap", link=address(url, "/"))
    if not stories:
        return ParsedFeed(facts=facts, entries=list(map(_page_entry, pages)))
    for publication in stories[0][1].within("publication"):
        facts.title = untyped_text(publication.text("name"))
        facts.language = publication.text("language") or None
    return ParsedFeed(facts=facts, entries=[_news_entry(page, news) for page, news in stories])


def _only_an_index(index: Fields) -> FeedFormatError:
    newest = sorted(index.within("sitemap"), key=lambda sitemap: sitemap.text("lastmod"), reverse=True)
    named = filter(None, (address(index.base, each.text("loc")) for each in newest[:_SITEMAPS_NAMED]))
    return FeedFormatError(
        "This sitemap is an index, which lists other sitemaps and no pages.",
        redact(f"Give one of those: {' '.join(named)}") if newest else "",
    )


def _news_entry(page: Fields, news: Fields) -> ParsedEntry:
    entry = _page_entry(page)
    entry.title = untyped_text(news.text("title"))
    entry.dates[:0] = news.texts("publication_date")
    entry.categories = list(map(untyped_text, news.text("keywords").split(",")))
    return entry


def _page_entry(page: Fields) -> ParsedEntry:
    images = (address(page.base, image.text("loc")) for image in page.within("image:image"))
    link = spelled_link(page.base, page.text("loc"))
    return ParsedEntry(
        title=_words_of(link or ""),
        link=link,
        dates=page.texts("lastmod"),
        image=next(filter(None, images), None),
    )


def _words_of(link: str) -> str:
    """The last part of the path that has words, which is the nearest that a sitemap has to a title."""
    parts = _ENDING.sub("", re.split("[?#]", link)[0]).split("/")[3:]
    worded = [part for part in map(unquote, parts) if any(map(str.isalpha, part))]
    words = squeezed(re.sub("[-_+]", " ", worded[-1])) if worded and "?" not in link else ""
    return words[:1].upper() + words[1:]
