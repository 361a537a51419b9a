"""Bytes to an article, with no I/O."""

from __future__ import annotations

from datetime import UTC, datetime

from feedwright.api.arguments import given_settings
from feedwright.article.extraction import KnownFacts, NoArticleError, read_article
from feedwright.article.extractors import build_chain
from feedwright.model.addresses import normalize_address
from feedwright.model.article import Article
from feedwright.settings import Settings


def extract_article(
    content: bytes | str,
    url: str,
    *,
    content_type: str | None = None,
    title_hint: str | None = None,
    settings: Settings | None = None,
) -> Article | None:
    """The story on a page that you already hold, or None if it has none.

    `url` is where it came from, for relative links. `title_hint` helps to find the headline, and stands in
    where the page has none. `settings` choose the extractors, the language and the time zone.
    """
    address = normalize_address(url)
    settings = given_settings(settings)
    options = settings.read_options(datetime.now(UTC))
    try:
        reading = read_article(
            content, address, content_type, build_chain(settings), options, KnownFacts(title=title_hint)
        )
    except NoArticleError:
        return None
    return {**reading.article, "url": url}
