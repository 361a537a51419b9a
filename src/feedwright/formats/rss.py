"""RSS 2.0."""

from __future__ import annotations

from email.utils import format_datetime
from html import escape

from lxml import etree

from feedwright.formats.view import ItemView, feed_content, view_feed
from feedwright.formats.xml import (
    ATOM,
    GENERATOR,
    MEDIA,
    Element,
    add,
    add_extensions,
    add_pictures,
    add_text,
    to_xml,
)
from feedwright.model.feed import Feed

_CONTENT = "http://purl.org/rss/1.0/modules/content/"
_DUBLIN_CORE = "http://purl.org/dc/elements/1.1/"


def write(feed: Feed, public_url: str | None) -> str:
    view = view_feed(feed, public_url)
    namespaces = {"atom": ATOM, "content": _CONTENT, "dc": _DUBLIN_CORE, "media": MEDIA}
    root = etree.Element("rss", version="2.0", nsmap=namespaces)
    channel = add(root, "channel")
    add(channel, "title", view.title)
    add(channel, "link", view.link or view.public_url)
    add(channel, "description", view.description or view.title)
    if view.public_url:
        add(channel, f"{{{ATOM}}}link", href=view.public_url, rel="self", type="application/rss+xml")
    add_text(channel, "language", view.language)
    add_text(channel, "lastBuildDate", format_datetime(view.updated) if view.updated else None)
    add(channel, "generator", GENERATOR)
    add_text(channel, "copyright", view.copyright)
    add_text(channel, f"{{{_DUBLIN_CORE}}}creator", view.author)
    if logo := view.image or view.icon:
        image = add(channel, "image")
        add(image, "url", logo)
        add(image, "title", view.title)
        add(image, "link", view.link or view.public_url)
    if view.icon and view.image:
        add(channel, f"{{{ATOM}}}icon", view.icon)
    add_extensions(channel, view.extensions)
    for item in view.items:
        _add_item(add(channel, "item"), item)
    return to_xml(root)


def _add_item(element: Element, item: ItemView) -> None:
    add(element, "title", item.title)
    add_text(element, "link", item.link)
    # Readers take a description for HTML, so plain text is escaped once for that and once for XML.
    add_text(element, "description", escape(item.summary, quote=False))
    add_text(element, f"{{{_CONTENT}}}encoded", feed_content(item))
    add(element, "guid", item.id, isPermaLink="false")
    add_text(element, "pubDate", format_datetime(item.published) if item.published else None)
    add_text(element, f"{{{ATOM}}}updated", item.revised.isoformat() if item.revised else None)
    add_text(element, "comments", item.comments)
    if item.source and item.source["link"]:
        add(element, "source", item.source["title"], url=item.source["link"])
    # RSS's own author element must hold an email address.
    add_text(element, f"{{{_DUBLIN_CORE}}}creator", item.byline)
    for category in item.categories:
        add(element, "category", category)
    # An item may have one enclosure, and a podcast app wants that to be the recording.
    attachments = sorted(item.attachments, key=lambda each: each.media_type.startswith("image/"))
    for first in attachments[:1]:
        add(element, "enclosure", url=first.url, type=first.media_type, length=str(first.length or 0))
    for other in attachments[1:]:
        size = str(other.length or "")
        add(element, f"{{{MEDIA}}}content", url=other.url, type=other.media_type, fileSize=size)
    add_pictures(element, item)
    add_extensions(element, item.extensions)
