"""A feed as the document formats show it: printable text, http(s) links, sanitised HTML and small print.

Feeds also come from plugins and from callers of `format_feed`, so no key is taken for granted here.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from datetime import UTC, datetime, time
from html import escape, unescape
from urllib.parse import unquote
from uuid import NAMESPACE_URL, uuid5

from feedwright.formats.text import lines_to_html, one_line, printable
from feedwright.model.feed import EXTENSION_NAMESPACES, Enclosure, Extension, Feed, Item, ItemSource, Picture
from feedwright.model.identity import fallback_id
from feedwright.model.links import as_uri, resolve_link
from feedwright.model.public import public_feed
from feedwright.model.secrets import redact

_is_language_tag = re.compile(r"[a-zA-Z]{2,8}(?:-[a-zA-Z0-9]{1,8})*").fullmatch
_MEDIA_TYPE = re.compile(r"[-\w.+]+/[-\w.+]+", re.ASCII)
_is_xml_name = re.compile(r"[A-Za-z][-\w]*", re.ASCII).fullmatch
# Sanitised HTML has one spelling.
_SHOWN_PICTURE = re.compile(r'<img [^<>]*?\bsrc="([^"]*)"')
_SIZE_AND_TYPE = re.compile(r"(?:[-_]\d+x\d+|-scaled|@\dx)?\.(?:jpe?g|png|gif|webp|avif)$", re.IGNORECASE)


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
    revised: datetime | None
    summary: str
    """Plain text on one line, or empty."""
    summary_lines: str
    """The same with its line breaks."""
    text: str
    """The content where it is plain text, or empty."""
    html: str
    """The content of either kind as safe HTML, or empty."""
    image: str | None
    author: str
    categories: list[str]
    attachments: list[Attachment]
    pictures: list[Picture]
    comments: str | None
    source: ItemSource | None
    extensions: list[Extension]

    @property
    def lead_picture(self) -> str | None:
        """Its picture, if the text shows none. One with pictures mostly has it, at another address."""
        if self.image and "<img" in self.html:
            from feedwright.page.markup import has_picture

            if has_picture(self.html) or _picture_key(self.image) in _pictures_in(self.html):
                return None
        return None if self.pictures else self.image

    @property
    def summary_html(self) -> str:
        return lines_to_html(self.summary_lines)

    @property
    def byline(self) -> str:
        """Few readers show an item's source, and all show its author."""
        return self.author or (self.source["title"] if self.source else "")


@dataclass(frozen=True, slots=True, kw_only=True)
class FeedView:
    title: str
    link: str | None
    id: str | None
    """Unlike `link`, it differs between the feeds of one site."""
    public_url: str | None
    description: str
    language: str | None
    updated: datetime | None
    """The newest item's date."""
    icon: str | None
    image: str | None
    author: str
    copyright: str
    extensions: list[Extension]
    items: list[ItemView]


def view_feed(feed: Feed, public_url: str | None) -> FeedView:
    feed_id, feed = _feed_id(feed), public_feed(feed)
    link = _link("", feed.get("link"))
    items = [view_item(item, link or "") for item in feed.get("items", [])]
    language = one_line(feed.get("language")).replace("_", "-")
    return FeedView(
        title=one_line(feed.get("title")) or link or "Untitled feed",
        link=link,
        id=feed_id or link,
        public_url=_link("", public_url),
        description=one_line(feed.get("description")),
        language=language if _is_language_tag(language) else None,
        updated=max((date for item in items if (date := item.revised or item.published)), default=None),
        icon=_link("", feed.get("icon")),
        image=_link("", feed.get("image")),
        author=one_line(feed.get("author")),
        copyright=one_line(feed.get("copyright")),
        extensions=_extensions(feed.get("extensions")),
        items=items,
    )


def address_id(address: str) -> str:
    """A name for what is at `address` that does not tell it."""
    return uuid5(NAMESPACE_URL, printable(redact(address))).urn


def _feed_id(feed: Feed) -> str | None:
    if "id" in feed:
        return one_line(feed["id"])
    provenance = feed.get("provenance")
    if not (provenance and (address := _link("", provenance.get("effective_url")))):
        return None
    return address_id(address) if "native_format" in feed else redact(address)


def display_html(item: ItemView, *, shows_attachments: bool = False) -> str:
    """All that a reader shows of an item, as safe HTML: its content or summary, and each picture once.

    With `shows_attachments`, a picture that is attached is left to whatever shows those.
    """
    body = item.html or item.summary_html
    attached = {_picture_key(each.url) for each in item.attachments if shows_attachments}
    if (lead := item.lead_picture) and _picture_key(lead) not in attached:
        body = _picture_html(Picture(url=lead, description="")) + body
    further = (one for one in further_pictures(item) if _picture_key(one["url"]) not in attached)
    return body + "".join(map(_picture_html, further))


def feed_content(item: ItemView) -> str:
    """The content for RSS, Atom and JSON Feed. Empty where the summary says it all."""
    html = display_html(item, shows_attachments=True)
    return html if item.html or "\n" in item.summary_lines or html != item.summary_html else ""


def further_pictures(item: ItemView) -> list[Picture]:
    """Those of the item's attached pictures that its text does not show."""
    # A single one is the item's own picture, which a text with pictures has at another address.
    if len(item.pictures) == 1 and not replace(item, pictures=[]).lead_picture:
        return []
    shown = _pictures_in(item.html) if item.pictures else set()
    return [one for one in item.pictures if _picture_key(one["url"]) not in shown]


def _pictures_in(html: str) -> set[str]:
    return {_picture_key(unescape(address)) for address in _SHOWN_PICTURE.findall(html)}


def _picture_key(address: str) -> str:
    """The same for the sizes of one picture."""
    address = unquote(address).partition("://")[2]
    name, is_file = _SIZE_AND_TYPE.subn("", address.partition("?")[0])
    return name if is_file else address


def _picture_html(picture: Picture) -> str:
    return f'<p><img src="{escape(picture["url"])}" alt="{escape(picture["description"])}"></p>'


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


def view_item(item: Item, base: str = "") -> ItemView:
    published, revised = in_utc(item.get("pubdate")), in_utc(item.get("revised"))
    source, summary = item.get("source"), printable(item.get("description") or "").strip()
    link = _link(base, item.get("link"))
    title = one_line(item.get("title")) or link or "Untitled"
    content = printable(item.get("content") or "").strip()
    is_html = item.get("content_kind") == "html"
    return ItemView(
        id=one_line(item.get("unique_id")) or fallback_id(link, title),
        title=title,
        link=link,
        published=published,
        revised=revised if revised and not (published and revised <= published) else None,
        summary=one_line(summary),
        summary_lines=summary if "\n" in summary else one_line(summary),
        text="" if is_html else content,
        html=_safe_html(content, link or base) if is_html else lines_to_html(content),
        image=_link(base, item_image(item)),
        author=one_line(item.get("author")),
        categories=[name for name in map(one_line, item.get("categories") or []) if name],
        attachments=[found for each in item.get("enclosures") or [] if (found := _attachment(each, base))],
        pictures=[
            Picture(url=url, description=one_line(each.get("description")))
            for each in item.get("pictures") or []
            if (url := _link(base, each.get("url")))
        ],
        comments=_link(base, item.get("comments")),
        source=_source(source) if isinstance(source, dict) else None,
        extensions=_extensions(item.get("extensions")),
    )


def _link(base: str, href: str | None) -> str | None:
    link = resolve_link(base, href) if href else None
    return link and as_uri(link)


def _source(source: ItemSource) -> ItemSource:
    return ItemSource(title=one_line(source.get("title")), link=_link("", source.get("link")) or "")


def _extensions(given: list[Extension] | None) -> list[Extension]:
    kept = []
    for each in given or []:
        prefix, _, name = each.get("name", "").partition(":")
        if prefix in EXTENSION_NAMESPACES and _is_xml_name(name):
            text = printable(each.get("text", ""))
            attributes = {
                key: (_link("", value) or "") if key in ("href", "url") else printable(value)
                for key, value in each.get("attributes", {}).items()
                if _is_xml_name(key) and key != "xmlns"
            }
            # Podcast apps show some of these as HTML.
            text = _safe_html(text, "") if "<" in text else text
            children = _extensions(each.get("children"))
            kept.append(Extension(name=each["name"], text=text, attributes=attributes, children=children))
    return kept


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
    source = item.source["title"] if item.source else ""
    return [label for label in dict.fromkeys((source, item.author, ", ".join(item.categories))) if label]


def attachment_label(attachment: Attachment) -> str:
    return one_line(unquote(attachment.url.partition("?")[0].rpartition("/")[2])) or attachment.media_type
