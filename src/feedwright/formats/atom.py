"""Atom 1.0 (RFC 4287)."""

from __future__ import annotations

from datetime import UTC, datetime
from urllib.parse import quote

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

# Atom demands `updated`. This stands where no caller has told when the item was first seen.
_UNKNOWN_TIME = datetime(1970, 1, 1, tzinfo=UTC)


def write(feed: Feed, public_url: str | None) -> str:
    view = view_feed(feed, public_url)
    root = etree.Element("feed", {"xmlns": ATOM}, nsmap={"media": MEDIA})
    if view.language:
        root.set("{http://www.w3.org/XML/1998/namespace}lang", view.language)
    add(root, "id", view.id or view.public_url or f"urn:feedwright:{quote(view.title)}")
    add(root, "title", view.title)
    add_text(root, "subtitle", view.description)
    add(root, "updated", (view.updated or _UNKNOWN_TIME).isoformat())
    if view.link:
        add(root, "link", href=view.link, rel="alternate")
    if view.public_url:
        add(root, "link", href=view.public_url, rel="self", type="application/atom+xml")
    # Every entry needs an author, and those that name none inherit this one.
    add(add(root, "author"), "name", view.author or view.title)
    add(root, "generator", GENERATOR)
    add_text(root, "icon", view.icon or view.image)
    add_text(root, "logo", view.image)
    add_text(root, "rights", view.copyright)
    add_extensions(root, view.extensions)
    for item in view.items:
        _add_entry(add(root, "entry"), item)
    return to_xml(root)


def _add_entry(entry: Element, item: ItemView) -> None:
    # RFC 4287 asks for an IRI. The bare id is what newsworker's subscribers have marked as read.
    add(entry, "id", item.id)
    add(entry, "title", item.title)
    if item.link:
        add(entry, "link", href=item.link, rel="alternate")
    add_text(entry, "published", item.published.isoformat() if item.published else None)
    add(entry, "updated", (item.revised or item.published or _UNKNOWN_TIME).isoformat())
    if item.byline:
        add(add(entry, "author"), "name", item.byline)
    if item.comments:
        add(entry, "link", href=item.comments, rel="replies", type="text/html")
    if item.source:
        source = add(entry, "source")
        add(source, "title", item.source["title"])
        if item.source["link"]:
            add(source, "link", href=item.source["link"], rel="alternate")
    for category in item.categories:
        add(entry, "category", term=category)
    add_text(entry, "summary", item.summary)
    if content := feed_content(item):
        add(entry, "content", content, type="html")
    elif not item.link:
        add(entry, "content", item.summary or item.title)
    for each in item.attachments:
        add(
            entry, "link", href=each.url, rel="enclosure", type=each.media_type, length=str(each.length or "")
        )
    add_pictures(entry, item)
    add_extensions(entry, item.extensions)


def entry_times(document: bytes) -> dict[str, str]:
    """The times that a document from `write` gives its undated entries, by id."""
    try:
        entries = etree.fromstring(document, etree.XMLParser(resolve_entities=False)).iterfind("{*}entry")
        times = {
            entry.findtext("{*}id", ""): datetime.fromisoformat(entry.findtext("{*}updated", ""))
            for entry in entries
            if entry.find("{*}published") is None
        }
    except (etree.XMLSyntaxError, ValueError):
        return {}
    return {name: time.isoformat() for name, time in times.items() if time != _UNKNOWN_TIME}
