"""What one response holds of a story: its text, a wall, or the way to it."""

from __future__ import annotations

from typing import NamedTuple

from feedwright.article.continuation import NextPage, next_page
from feedwright.article.extraction import ArticleReading, KnownFacts, NoArticleError, read_article
from feedwright.article.extractors import build_chain
from feedwright.article.pdf import is_pdf
from feedwright.article.wrappers import wrapped_address
from feedwright.model.errors import FeedwrightError
from feedwright.model.fetch_errors import obstacle_error
from feedwright.model.response import Response
from feedwright.page import Page
from feedwright.page.obstacles import find_obstacle
from feedwright.settings import Settings

# In words. A longer text is a story, whatever form or redirect its page also has.
_LONGEST_WALL = 1000
_LONGEST_WRAPPER = 100


class Part(NamedTuple):
    outcome: ArticleReading | FeedwrightError
    wrapped: str | None = None
    """Where the story is, if this page only leads to it."""
    next_page: NextPage | None = None


def read_part(response: Response, settings: Settings, known: KnownFacts, number: int = 1) -> Part:
    """Reads a story's `number`th page. No I/O and plain data on both sides, for a thread or a process."""
    options = settings.read_options(response.fetched_at, response.headers.get("content-language"))
    url, content_type = response.url, response.content_type
    is_page = "html" in (content_type or "html") and not is_pdf(response.body)
    page = Page(response.body, url, content_type) if is_page else None
    outcome: ArticleReading | FeedwrightError
    try:
        chain = {} if is_pdf(response.body) else build_chain(settings)
        outcome = read_article(
            page or response.body, url, content_type, chain, options, known, is_opening=number == 1
        )
        words = outcome.article["word_count"]
    except NoArticleError as error:
        outcome, words = error, 0
    obstacle = find_obstacle(page, response.headers) if page and words <= _LONGEST_WALL else None
    # A script's shell often holds the whole story in its markup for robots.
    is_wall = obstacle not in (None, "javascript_shell")
    if obstacle and (is_wall or not words):
        outcome = obstacle_error(obstacle, url, response.status)
    if is_wall:
        return Part(outcome)
    wrapped = None
    if words <= _LONGEST_WRAPPER:
        refresh = response.headers.get("refresh", "")
        wrapped = wrapped_address(page or Page("", url), refresh, has_text=words > 0)
    return Part(outcome, wrapped, next_page(page, number) if page and words else None)
