"""From what a strategy found to a feed, and the reason where that is empty."""

from __future__ import annotations

from feedwright.extraction.outcome import Job, Outcome
from feedwright.extraction.pager import next_page
from feedwright.extraction.single_story import is_single_story, listing_of
from feedwright.model.errors import ContentError, FeedwrightError
from feedwright.model.feed import Feed, Provenance, within_item_limit
from feedwright.model.identity import finish_items
from feedwright.model.response import Response
from feedwright.model.secrets import redact
from feedwright.page import Page
from feedwright.page.images import site_icon
from feedwright.page.language import text_language

LOW_CONFIDENCE = 0.5


class NotHtmlError(ContentError):
    code = "not_html"

    @classmethod
    def of(cls, response: Response, kind: str) -> NotHtmlError:
        return cls(
            f"The content of {redact(response.url)} is {kind}, not an HTML page or a feed.",
            "Give the page that lists the stories.",
        )


def feed_from(outcome: Outcome, job: Job) -> Feed:
    feed, subject, spec = bare_feed(outcome, job), job.subject, outcome.used
    items = feed["items"]
    feed["language"], feed["next_url"] = outcome.language, outcome.next_url
    if isinstance(subject, Page):
        meta = subject.meta
        feed["title"] = subject.title or meta.get("og:title") or feed["title"]
        feed["description"] = meta.get("description") or meta.get("og:description") or feed["title"]
        if icon := site_icon(subject):
            feed["icon"] = icon
        if items and not (spec and spec.next):
            feed["next_url"] = next_page(subject, items=[item["link"] for item in items]) or outcome.next_url
    elif not outcome.language:
        told = job.options.language or job.options.header_language
        feed["language"] = told or text_language(" ".join(item["title"] for item in items[:20]))
    if not outcome.drafts and (listing := listing_for_story(outcome)):
        feed["provenance"]["warnings"].append(
            f"This page is a single story. Its listing may be {redact(listing)}"
        )
    if spec and spec.title:
        feed["title"] = spec.title
    if job.memory:
        job.memory.keep_ids(items)
    return feed


def listing_for_story(outcome: Outcome) -> str | None:
    """Where to look instead, if the page was read automatically and is one story."""
    page_index = outcome.analysis.page_index if outcome.analysis else None
    return listing_of(page_index.page) if page_index and is_single_story(page_index) else None


def bare_feed(outcome: Outcome, job: Job) -> Feed:
    """The items, without what the page says of itself."""
    url, warnings = job.response.url, list[str]()
    drafts = within_item_limit(outcome.drafts, warnings)
    dated = drafts if job.options.undated else [draft for draft in drafts if draft.pubdate]
    if len(dated) < len(drafts):
        warnings.append(f"Left out {len(drafts) - len(dated)} of {len(drafts)} items, which have no date.")
    if not drafts:
        warnings.append("No list of stories was found.")
    elif outcome.confidence < LOW_CONFIDENCE:
        warnings.append("This may be the wrong list, or only a part of the right one.")
    title = f"News from {url}"
    return Feed(
        title=title,
        language=None,
        link=url,
        description=title,
        items=finish_items(dated, url),
        provenance=Provenance(
            source=job.request.origin,
            strategy=outcome.strategy,
            confidence=round(outcome.confidence, 2),
            warnings=warnings + outcome.warnings,
            effective_url=url,
        ),
        next_url=None,
    )


def obstacle_on(page: Page, job: Job) -> FeedwrightError | None:
    """Why a page gave no items, where it is not merely without a list."""
    from feedwright.model.fetch_errors import obstacle_error
    from feedwright.page.obstacles import find_obstacle

    text, response = page.source, job.response
    if obstacle := find_obstacle(page, response.headers):
        error = obstacle_error(obstacle, response.url, response.status)
        if error.code == "javascript_shell" and job.request.origin == "rendered":
            error.hint = "It was still empty in the browser. Raise render_timeout, or pass --cookies."
        return error
    if "\0" in text[:1024]:
        return NotHtmlError.of(response, "binary data")
    if "<" not in text and "html" not in (response.content_type or ""):
        return NotHtmlError.of(response, "plain text" if text.strip() else "empty")
    return None
