"""What the XML formats share."""

from __future__ import annotations

from lxml import etree

from feedwright.formats.view import ItemView
from feedwright.model.feed import EXTENSION_NAMESPACES, Extension

Element = etree._Element

ATOM = "http://www.w3.org/2005/Atom"
MEDIA = "http://search.yahoo.com/mrss/"
GENERATOR = "Feedwright"


def add(parent: Element, tag: str, text: str | None = None, **attributes: str | None) -> Element:
    """A new last child of `parent`, with those of `attributes` that have a value."""
    child = etree.SubElement(parent, tag, {name: value for name, value in attributes.items() if value})
    child.text = text
    return child


def add_text(parent: Element, tag: str, text: str | None, **attributes: str | None) -> None:
    """Like `add`, but adds nothing where there is no text."""
    if text:
        add(parent, tag, text, **attributes)


def add_extensions(parent: Element, extensions: list[Extension]) -> None:
    for each in extensions:
        prefix, _, name = each["name"].partition(":")
        child = etree.SubElement(parent, f"{{{EXTENSION_NAMESPACES[prefix]}}}{name}", each["attributes"])
        child.text = each["text"] or None
        add_extensions(child, each["children"])


def add_pictures(parent: Element, item: ItemView) -> None:
    """For the readers that show a picture in their list of items."""
    for picture in item.pictures:
        content = add(parent, f"{{{MEDIA}}}content", url=picture["url"], medium="image")
        add_text(content, f"{{{MEDIA}}}description", picture["description"])
    if item.image:
        add(parent, f"{{{MEDIA}}}thumbnail", url=item.image)


def to_xml(root: Element) -> str:
    """Declares at the root, under their usual prefixes, the extensions that are used."""
    own = [prefix for prefix in root.nsmap if prefix]
    etree.cleanup_namespaces(root, top_nsmap=EXTENSION_NAMESPACES, keep_ns_prefixes=own)
    body = etree.tostring(root, encoding="unicode", pretty_print=True)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}'
