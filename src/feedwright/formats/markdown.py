"""A feed as a CommonMark document, one section an item."""

from __future__ import annotations

import re
from collections.abc import Iterator

from feedwright.formats.text import paragraphs
from feedwright.formats.view import (
    ItemView,
    attachment_label,
    credits_of,
    date_label,
    further_pictures,
    view_feed,
)
from feedwright.model.feed import Feed

_INLINE_MARK = re.compile(r"[\\`*_\[\]<>|~#$]|&(?=#?\w+;)")
_BLOCK_MARK = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+=]))")
_ENDS_DESTINATION = re.compile(r"[()\\`|]|(?<=&)#|(?<=\w);")


def write(feed: Feed, public_url: str | None) -> str:
    view = view_feed(feed, public_url)
    blocks = [f"# {linked(view.title, view.link)}"]
    if view.description != view.title:
        blocks.append(escape_markdown(view.description))
    for item in view.items:
        blocks.extend(_item_blocks(item))
    return "\n\n".join(filter(None, blocks)) + "\n"


def escape_markdown(line: str) -> str:
    """One line of text, written so that Markdown shows it as it is."""
    return _BLOCK_MARK.sub(r"\1\\", _INLINE_MARK.sub(r"\\\g<0>", line))


def _item_blocks(item: ItemView) -> Iterator[str]:
    yield f"## {linked(item.title, item.link)}"
    dates = [date_label(item.published)] if item.published else []
    yield escape_markdown(" · ".join(dates + credits_of(item)))
    if lead := item.lead_picture:
        yield f"![]({_destination(lead)})"
    if item.html and (not item.text or "<pre>" in item.html):
        from feedwright.page.markup import html_to_markdown

        yield html_to_markdown(item.html)
    else:
        yield from map(escape_markdown, paragraphs(item.text or item.summary_lines))
    for picture in further_pictures(item):
        yield f"![{escape_markdown(picture['description'])}]({_destination(picture['url'])})"
    yield "\n".join(f"- {linked(attachment_label(each), each.url)}" for each in item.attachments)


def linked(text: str, url: str | None) -> str:
    return f"[{escape_markdown(text)}]({_destination(url)})" if url else escape_markdown(text)


def _destination(url: str) -> str:
    # Backslashes keep the address as it is, where percent signs might name another one.
    return _ENDS_DESTINATION.sub(r"\\\g<0>", url)
