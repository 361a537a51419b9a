"""A story's page to an `Article`: the first extractor that answers, then our own metadata."""

from __future__ import annotations

import logging
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

from feedwright.article.blocks import layout_of, plain_text, text_blocks, tidied
from feedwright.article.boilerplate import fingerprints, recurring_blocks
from feedwright.article.byline import find_author, names_in
from feedwright.article.extractors import SHORTEST_ARTICLE, Candidate, Chain
from feedwright.article.metadata import Declared, find_title, lines_around
from feedwright.article.published import find_date
from feedwright.article.summary import summarize
from feedwright.article.words import count_words
from feedwright.dates import DateReader
from feedwright.model.article import Article
from feedwright.model.errors import ContentError
from feedwright.model.options import ReadOptions
from feedwright.page import Page
from feedwright.page.language import page_language
from feedwright.page.markup import read_fragment, sanitize_html

log = logging.getLogger(__name__)

_NOT_A_PAGE = re.compile(
    r"\s*((?:image|audio|video|font)/|application/(?!x?html|xml|octet-stream))", re.IGNORECASE
)
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0e-\x1a]")
_SNIFFED_LENGTH = 1024


class NoArticleError(ContentError):
    code = "no_article"


@dataclass(frozen=True, slots=True, kw_only=True)
class KnownFacts:
    """What is known of a story before its page is read."""

    title: str | None = None
    date: datetime | None = None


class ArticleReading(NamedTuple):
    article: Article
    fingerprints: list[str]
    """For `without_boilerplate`, when it is given the site's other stories."""


def read_article(
    content: bytes | str,
    url: str,
    content_type: str | None,
    chain: Chain,
    options: ReadOptions,
    hints: KnownFacts,
) -> ArticleReading:
    """Raises NoArticleError, which says what each extractor found."""
    page = _story_page(content, url, content_type)
    source, story = _first_answer(page, chain)
    html = story.html
    blocks = text_blocks(layout_of(html))
    text = plain_text(blocks)

    declared = Declared(page)
    title, headline = find_title(declared, hints.title)
    title = story.title or title
    lines = lines_around(headline)
    language = options.language or page_language(page, options.header_language)
    dates = DateReader(now=options.now, zone=options.zone, language=language)
    keywords, summary = summarize(title, text)
    article = Article(
        url=url,
        title=title,
        content=text,
        content_html=html,
        author=", ".join(names_in([story.author or ""])) or story.author or find_author(declared, lines),
        published_date=(dates.read(story.date) if story.date else None)
        or find_date(declared, lines, dates, hints.date),
        word_count=count_words(text),
        language=language,
        source=source,
        metadata={"top_image": _top_image(declared, html), "keywords": keywords, "summary": summary},
    )
    return ArticleReading(article, fingerprints(blocks))


def without_boilerplate(article: Article, site_stories: Sequence[Collection[str]]) -> Article:
    """`article` less what recurs in the stories with these fingerprints. It may itself be among them."""
    layout = layout_of(article["content_html"])
    blocks = text_blocks(layout)
    recurring = recurring_blocks(blocks, site_stories)
    if not recurring:
        return article
    text = plain_text([block for block in blocks if block not in recurring])
    layout.keep_only(set(layout.blocks) - recurring)
    keywords, summary = summarize(article["title"], text)
    return {
        **article,
        "content": text,
        "content_html": layout.root.element.inner_html,
        "word_count": count_words(text),
        "metadata": {**article["metadata"], "keywords": keywords, "summary": summary},
    }


def _story_page(content: bytes | str, url: str, content_type: str | None) -> Page:
    if content_type and _NOT_A_PAGE.match(content_type):
        raise NoArticleError(f"{url} is {content_type.partition(';')[0].strip()}, not a web page.")
    page = Page(content, url, content_type)
    start = page.source[:_SNIFFED_LENGTH]
    if start.startswith("%PDF-"):
        raise NoArticleError(f"{url} is a PDF, not a web page.")
    if len(_CONTROL_CHARACTERS.findall(start)) > len(start) / 50:
        raise NoArticleError(f"{url} holds binary data, not a web page.")
    return page


def _first_answer(page: Page, chain: Chain) -> tuple[str, Candidate]:
    """The name of the first extractor that finds enough text, and its story with the markup made safe."""
    outcomes = []
    for name, extract in chain.items():
        try:
            story = extract(page) or Candidate("")
        except Exception as error:  # noqa: BLE001 - a plugin's or library's fault must not stop the chain
            log.warning("The extractor %s failed on %s: %r", name, page.url, error)
            outcomes.append(f"{name} failed ({error!r})")
            continue
        html = tidied(sanitize_html(story.html, page.base_url))
        length = len(plain_text(text_blocks(layout_of(html))))
        if length >= SHORTEST_ARTICLE:
            return name, replace(story, html=html)
        outcomes.append(f"{name} found {length} characters")
    raise NoArticleError(
        f"No story of {SHORTEST_ARTICLE} characters or more is on {page.url}: {', '.join(outcomes)}.",
        "The page may be behind a paywall or need a browser. If it shows the text, give a custom extractor.",
    )


def _top_image(declared: Declared, html: str) -> str | None:
    page = declared.page
    stated = declared.meta("og:image", "og:image:url", "twitter:image") + declared.texts("image", "url")
    return next(filter(None, map(page.resolve, stated)), None) or read_fragment(html, page.base_url).image
