"""JSON Feed 1.1."""

from __future__ import annotations

import re

from feedwright.formats.json import to_json
from feedwright.formats.view import ItemView, feed_content, view_feed
from feedwright.model.feed import Feed

_DURATION = re.compile(r"(\d{1,6}(?::\d\d?){0,2})(?:\.\d+)?")


def write(feed: Feed, public_url: str | None) -> str:
    view = view_feed(feed, public_url)
    head = _present(
        version="https://jsonfeed.org/version/1.1",
        title=view.title,
        home_page_url=view.link,
        feed_url=view.public_url,
        description=view.description,
        language=view.language,
        icon=view.image or view.icon,
        favicon=view.icon,
        authors=view.author and [{"name": view.author}],
    )
    return to_json(head | {"items": [_item(item) for item in view.items]}, indent=2) + "\n"


def _item(item: ItemView) -> dict[str, object]:
    html = feed_content(item)
    is_html = bool(html) and not (item.text and html == item.html)
    return _present(
        id=item.id,
        title=item.title,
        url=item.link,
        summary=item.summary if html else None,
        content_html=html if is_html else None,
        content_text=None if is_html else item.text or item.summary or item.title,
        date_published=item.published and item.published.isoformat(),
        date_modified=item.revised and item.revised.isoformat(),
        authors=item.byline and [{"name": item.byline}],
        tags=list(dict.fromkeys(item.categories + _keywords(item))),
        image=item.image,
        attachments=[
            _present(
                url=each.url,
                mime_type=each.media_type,
                size_in_bytes=each.length,
                duration_in_seconds=None if each.media_type.startswith("image/") else _duration(item),
            )
            for each in item.attachments
        ],
        _feedwright=_present(comments=item.comments, source=item.source),
    )


def _extension(item: ItemView, name: str) -> str:
    return next((each["text"] for each in item.extensions if each["name"] == name), "")


def _keywords(item: ItemView) -> list[str]:
    return [word for part in _extension(item, "itunes:keywords").split(",") if (word := part.strip())]


def _duration(item: ItemView) -> int | None:
    if not (parts := _DURATION.fullmatch(_extension(item, "itunes:duration"))):
        return None
    return sum(int(part) * 60**place for place, part in enumerate(reversed(parts[1].split(":"))))


def _present(**fields: object) -> dict[str, object]:
    """The format has no nulls: what is unknown is left out."""
    return {name: value for name, value in fields.items() if value}
