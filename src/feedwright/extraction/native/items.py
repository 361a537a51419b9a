"""From a feed's bytes to its items, whatever its kind."""

from __future__ import annotations

from datetime import datetime
from html import unescape

from w3lib.encoding import html_to_unicode

from feedwright.extraction.native.jsonfeed import read_json_feed
from feedwright.extraction.native.parsed import DescribedFeed, FeedFormatError, ParsedEntry, ParsedFeed
from feedwright.extraction.native.rss_atom import read_channel
from feedwright.extraction.native.sitemap import read_sitemap
from feedwright.extraction.native.values import FeedDates, has_markup, in_lines, squeezed
from feedwright.extraction.native.xmltree import BROKEN_OFF_HINT, local_name, parse_xml
from feedwright.model.feed import (
    Draft,
    Enclosure,
    Feed,
    FeedDetails,
    Provenance,
    add_details,
    within_item_limit,
)
from feedwright.model.identity import finish_items
from feedwright.model.options import ReadOptions
from feedwright.model.public import Cover
from feedwright.page.markup import html_to_text, read_fragment, readable_text

# Characters taken from an entry's text to stand in for what it lacks.
_TITLE_LENGTH = 100
_TEASER_LENGTH = 500


def read(content: bytes, url: str, content_type: str | None, options: ReadOptions) -> DescribedFeed:
    parsed = _parse(html_to_unicode(content_type, content, url=url)[1], url)
    facts = parsed.facts
    language = options.language or facts.language or options.header_language
    dates = FeedDates(options, language)
    [(facts.updated, _)] = dates.read([parsed.dates])
    dated = zip(parsed.entries, dates.read([entry.dates for entry in parsed.entries]), strict=True)
    site = Cover([url], facts.link, is_native=True).link
    drafts = [_draft(entry, site, *date) for entry, date in dated]
    # Most revision dates repeat the entry's only date, and need no reading.
    revisions = dates.read(
        [[] if one.revisions[:1] == one.dates[:1] else one.revisions for one in parsed.entries]
    )
    for draft, (revised, spelling) in zip(drafts, revisions, strict=True):
        if revised and spelling and draft.pubdate and revised > draft.pubdate:
            draft.details["revised"] = revised
    drafts = [draft for draft in drafts if draft.title]
    if facts.version == "sitemap":
        drafts.sort(key=lambda draft: -draft.pubdate.timestamp() if draft.pubdate else 0)
    title = facts.title or f"News from {url}"
    feed = Feed(
        title=title,
        language=language,
        link=facts.link or url,
        description=facts.description or title,
        items=finish_items(within_item_limit(drafts, parsed.warnings), url, native=True),
        provenance=Provenance(
            source="prefetched",
            strategy="native_feed",
            confidence=1.0,
            warnings=parsed.warnings,
            effective_url=url,
        ),
        next_url=facts.next_url,
        native_format=facts.version,
    )
    add_details(feed, {name: getattr(facts, name) for name in FeedDetails.__annotations__})
    return DescribedFeed(feed, facts)


def _parse(text: str, url: str) -> ParsedFeed:
    if (stripped := text.lstrip("\ufeff \t\r\n")).startswith("{"):
        return read_json_feed(stripped, url)
    document = parse_xml(text)
    read_root = read_sitemap if local_name(document.root) in ("urlset", "sitemapindex") else read_channel
    parsed = read_root(document.root, url)
    if document.is_unfinished and not parsed.entries:
        raise FeedFormatError(
            f"The feed breaks off before its first entry ({document.fault}).", BROKEN_OFF_HINT
        )
    if document.is_cut_short:
        parsed.warnings.append("The feed breaks off in the middle of an entry, which is left out.")
    elif document.fault:
        parsed.warnings.append(f"The feed is not well-formed XML and was repaired ({document.fault}).")
    parsed.facts.bozo = document.fault is not None
    return parsed


def _draft(entry: ParsedEntry, site: str, pubdate: datetime | None, date_text: str) -> Draft:
    draft = Draft(
        title=entry.title,
        link=entry.link,
        pubdate=pubdate,
        date_text=date_text,
        image=entry.image,
        author=", ".join(dict.fromkeys(entry.authors)) or None,
        categories=list(dict.fromkeys(filter(None, entry.categories))),
        enclosures=_distinct(entry.enclosures),
        native_id=entry.id or None,
        details=entry.details,
        shown_title=entry.shown_title,
        shown_link=entry.original_link,
    )
    _add_body(draft, entry, entry.original_link or entry.link or site)
    stand_in = entry.link or next((file["url"] for file in entry.enclosures), "")
    draft.title = entry.title or _shortened(draft.description or "", _TITLE_LENGTH) or stand_in
    if draft.description == draft.title:
        draft.description = None
        if draft.shown_description == draft.title:
            draft.shown_description = None
    return draft


def _add_body(draft: Draft, entry: ParsedEntry, story: str) -> None:
    base = entry.base or story
    # A description is plain text, so a summary's links and pictures live on as the content.
    summary_is_body = not (entry.content_html or entry.content_text) and has_markup(entry.summary_html)
    html = entry.summary_html if summary_is_body else entry.content_html
    summary = "" if summary_is_body else entry.summary_html
    words = text = ""
    if html:
        fragment = read_fragment(html if "<" in html else in_lines(html).replace("\n", "<br>"), base, story)
        draft.content, words, text = fragment.html, fragment.words, fragment.text
        draft.image = draft.image or fragment.image
    elif entry.content_text:
        draft.content, draft.content_kind = entry.content_text, "text"
        words = text = squeezed(entry.content_text)
    if not draft.image and "<img" in summary:
        draft.image = read_fragment(summary, base).image
    if told := html_to_text(summary):
        draft.description = told
        if "<" not in summary and "\n" in summary and not draft.content:
            draft.shown_description = in_lines(unescape(summary))
        elif words and "<" in summary:
            draft.shown_description = readable_text(summary)
    else:
        draft.description = _shortened(words, _TEASER_LENGTH) or None
        draft.shown_description = _shortened(text, _TEASER_LENGTH) or None


def _distinct(enclosures: list[Enclosure]) -> list[Enclosure]:
    by_url: dict[str, Enclosure] = {}
    for file in enclosures:
        by_url.setdefault(file["url"], file)
    return list(by_url.values())


def _shortened(text: str, length: int) -> str:
    if len(text) <= length:
        return text
    # Scripts without spaces are cut anywhere.
    space = text.rfind(" ", length // 2, length)
    return text[: space if space > 0 else length - 1] + "…"
