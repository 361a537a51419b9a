"""A feed as the document formats show it: printable text, http(s) links, sanitised HTML and small print.

Feeds also come from plugins and from callers of `format_feed`, so no key is taken for granted here.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import UTC, datetime, time
from urllib.parse import unquote

from feedwright.formats.text import one_line, paragraphs_to_html, printable
from feedwright.model.feed import Enclosure, Feed, Item
from feedwright.model.identity import fallback_id
from feedwright.model.links import resolve_link

_is_language_tag = re.compile(r"[a-zA-Z]{2,8}(?:-[a-zA-Z0-9]{1,8})*").fullmatch
_MEDIA_TYPE = re.compile(r"[-\w.+]+/[-\w.+]+", re.ASCII)


@dataclass(frozen=True, slots=True, kw_only=True)
class Attachment:
    url: str
    media_type: str
    length: int | None


@dataclass(frozen=True, slots=True, kw_only=True)
class ItemView:
    id: str
    title: str
    link: str | None
    published: datetime | None
    summary: str
    """Plain text, or empty."""
    text: str
    """The content where it is plain text, or empty."""
    html: str
    """The content of either kind as safe HTML, or empty."""
    image: str | None
    author: str
    categories: list[str]
    attachments: list[Attachment]


@dataclass(frozen=True, slots=True, kw_only=True)
class FeedView:
    title: str
    link: str | None
    source_url: str | None
    """The address that was read. Unlike `link`, it differs between the feeds of one site."""
    public_url: str | None
    description: str
    language: str | None
    updated: datetime | None
    """The newest item's date."""
    items: list[ItemView]


def view_feed(feed: Feed, public_url: str | None) -> FeedView:
    link = _link("", feed.get("link"))
    items = [_view_item(item, link or "") for item in feed.get("items", [])]
    language = one_line(feed.get("language")).replace("_", "-")
    provenance = feed.get("provenance")
    return FeedView(
        title=one_line(feed.get("title")) or link or "Untitled feed",
        link=link,
        source_url=_link("", provenance.get("effective_url") if provenance else None) or link,
        public_url=_link("", public_url),
        description=one_line(feed.get("description")),
        language=language if _is_language_tag(language) else None,
        updated=max((item.published for item in items if item.published), default=None),
        items=items,
    )


def item_image(item: Item) -> str | None:
    if "image" in item:
        return item["image"]
    # newsworker's items, which its plugins still return, only list their images.
    return next(iter(item.get("extra", {}).get("images") or []), None)


def in_utc(moment: datetime | str | None) -> datetime | None:
    """A string is what a date has become in a feed that was saved as JSON."""
    if not moment:
        return None
    if isinstance(moment, str):
        moment = datetime.fromisoformat(moment)
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def _view_item(item: Item, base: str) -> ItemView:
    link = _link(base, item.get("link"))
    title = one_line(item.get("title")) or link or "Untitled"
    content = printable(item.get("content") or "").strip()
    is_html = item.get("content_kind") == "html"
    return ItemView(
        id=one_line(item.get("unique_id")) or fallback_id(link, title),
        title=title,
        link=link,
        published=in_utc(item.get("pubdate")),
        summary=one_line(item.get("description")),
        text="" if is_html else content,
        html=_safe_html(content, link or base) if is_html else paragraphs_to_html(content),
        image=_link(base, item_image(item)),
        author=one_line(item.get("author")),
        categories=[name for name in map(one_line, item.get("categories") or []) if name],
        attachments=[found for each in item.get("enclosures") or [] if (found := _attachment(each, base))],
    )


def _link(base: str, href: str | None) -> str | None:
    return resolve_link(base, href) if href else None


def _attachment(enclosure: Enclosure, base: str) -> Attachment | None:
    if not (url := _link(base, enclosure.get("url"))):
        return None
    named = _MEDIA_TYPE.match(enclosure.get("type") or "")
    media_type = named[0] if named else "application/octet-stream"
    return Attachment(url=url, media_type=media_type, length=enclosure.get("length"))


def _safe_html(html: str, base: str) -> str:
    from feedwright.page.markup import sanitize_html

    # A character reference may have stood for a control character.
    return printable(sanitize_html(html, base))


def date_label(moment: datetime) -> str:
    """Midnight stands for a day whose time the source does not give."""
    day = moment.date().isoformat()
    return day if moment.time() == time.min else f"{day} {moment:%H:%M} UTC"


def credits_of(item: ItemView) -> list[str]:
    return [label for label in (item.author, ", ".join(item.categories)) if label]


def attachment_label(attachment: Attachment) -> str:
    return one_line(unquote(attachment.url.partition("?")[0].rpartition("/")[2])) or attachment.media_type
