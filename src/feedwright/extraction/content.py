"""The one extraction path: the bytes of a page, a feed or a JSON response, to a feed. No I/O."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from feedwright.dates import DateReader
from feedwright.extraction.collector import collector_paused
from feedwright.extraction.listing.analysis import Analysis, analyse
from feedwright.extraction.native import looks_like_feed, read_feed
from feedwright.extraction.pager import next_page
from feedwright.model.feed import Draft, Feed, Provenance
from feedwright.model.identity import finish_items
from feedwright.model.options import ReadOptions
from feedwright.page import Page
from feedwright.page.language import text_language

if TYPE_CHECKING:
    from feedwright.extraction.embedded import DataList
    from feedwright.extraction.spec import Guidance, Memory, Spec

_JSON_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:\{\s*[\"}]|\[\s*[\[{\]])")
_LOW_CONFIDENCE = 0.5


@dataclass
class Extraction:
    feed: Feed
    page: Page | None = None
    analysis: Analysis | None = None
    """None where a spec gave the items."""
    data: DataList | None = None
    """The list of a JSON response."""
    memory: Memory | None = None
    """To store for the next reading's `Guidance`. None says to keep what is stored."""
    repair: Spec | None = None
    """A spec that fits the page, where the user's or the bridge's no longer seems to."""
    used: Spec | None = None
    """The spec that gave the items, or that was learned from them."""
    options: ReadOptions | None = None

    @cached_property
    def spec(self) -> Spec | None:
        """The spec that gives these items. None for a native feed, and where no list was found."""
        found = self.analysis or self.data
        if self.used or not (found and found.drafts and self.options):
            return self.used
        from feedwright.extraction.spec.applying import JsonResponse
        from feedwright.extraction.spec.deriving import derive_spec

        return derive_spec(found, self.page or JsonResponse(b"", self.feed["link"]), self.options)


@collector_paused()
def read_content(
    content: bytes, url: str, content_type: str | None, options: ReadOptions, guidance: Guidance | None = None
) -> Extraction:
    """Raises `NoListingError` where a lesson matches nothing."""
    is_told = guidance and (guidance.hint or guidance.spec)
    if options.native_feeds and not is_told and looks_like_feed(content, content_type):
        return Extraction(read_feed(content, url, content_type, options))
    page = None if _JSON_START.match(content) else Page(content, url, content_type)
    if guidance:
        return _read_guided(guidance, page, content, url, options)
    if page is None:
        return _read_json(content, url, options)
    analysis = analyse(page, options)
    feed = build_feed(analysis.drafts, url, analysis.strategy, analysis.confidence, options)
    describe_page(feed, page, analysis.survey.language)
    return Extraction(feed, page, analysis, options=options)


def _read_json(content: bytes, url: str, options: ReadOptions) -> Extraction:
    from feedwright.extraction.embedded import json_lists

    language = options.language or options.header_language
    found = json_lists(content, url, DateReader(now=options.now, zone=options.zone, language=language))
    if not found:
        return Extraction(build_feed([], url, "none", 0, options))
    data = found[0]
    feed = build_feed(data.drafts, url, data.strategy, data.confidence, options)
    _describe_response(feed, language, data.next_url)
    return Extraction(feed, data=data, options=options)


def _read_guided(
    guidance: Guidance, page: Page | None, content: bytes, url: str, options: ReadOptions
) -> Extraction:
    from feedwright.extraction.spec import Memory
    from feedwright.extraction.spec.applying import JsonResponse
    from feedwright.extraction.spec.guided import read_guided

    outcome = read_guided(guidance, page or JsonResponse(content, url), options)
    feed = build_feed(outcome.drafts, url, outcome.strategy, outcome.confidence, options)
    feed["provenance"]["warnings"] += outcome.warnings
    spec = outcome.used
    if page:
        describe_page(feed, page, outcome.language, find_next=not (spec and spec.next))
        feed["next_url"] = feed["next_url"] or outcome.next_url
    else:
        _describe_response(
            feed, outcome.language or options.language or options.header_language, outcome.next_url
        )
    if spec and spec.title:
        feed["title"] = spec.title
    if guidance.memory:
        guidance.memory.keep_ids(feed["items"])
    found, learned = outcome.found, outcome.to_remember
    return Extraction(
        feed,
        page,
        analysis=found if isinstance(found, Analysis) else None,
        data=None if isinstance(found, Analysis) else found,
        memory=Memory.of(learned, feed["items"]) if learned and feed["items"] else None,
        repair=outcome.repair,
        used=spec or learned,
        options=options,
    )


def _describe_response(feed: Feed, language: str | None, next_url: str | None) -> None:
    feed["language"] = language or text_language(" ".join(item["title"] for item in feed["items"][:20]))
    feed["next_url"] = next_url


def build_feed(drafts: list[Draft], url: str, strategy: str, confidence: float, options: ReadOptions) -> Feed:
    warnings = []
    dated = drafts if options.undated else [draft for draft in drafts if draft.pubdate]
    if len(dated) < len(drafts):
        warnings.append(f"Left out {len(drafts) - len(dated)} of {len(drafts)} items, which have no date.")
    if not drafts:
        warnings.append("No list of stories was found.")
    elif confidence < _LOW_CONFIDENCE:
        warnings.append("This may be the wrong list, or only a part of the right one.")
    title = f"News from {url}"
    return Feed(
        title=title,
        language=None,
        link=url,
        description=title,
        items=finish_items(dated, url),
        provenance=Provenance(
            source="prefetched",
            strategy=strategy,
            confidence=round(confidence, 2),
            warnings=warnings,
            effective_url=url,
        ),
        next_url=None,
    )


def describe_page(feed: Feed, page: Page, language: str | None, *, find_next: bool = True) -> None:
    """Gives the feed the page's own title, description, language and next page."""
    meta = page.meta
    feed["title"] = page.title or meta.get("og:title") or feed["title"]
    feed["description"] = meta.get("description") or meta.get("og:description") or feed["title"]
    feed["language"] = language
    if find_next and feed["items"]:
        feed["next_url"] = next_page(page, items=[item["link"] for item in feed["items"]])
