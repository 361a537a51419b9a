"""Items, and pages that list them, for tests of watching."""

from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from xml.sax.saxutils import escape

from feedwright.model.feed import Draft
from feedwright.model.identity import finish_items

PAGE = "https://harbour.example/news"
START = datetime(2026, 3, 2, 9, tzinfo=UTC)


def story(number, **changes):
    """Story `number`, published that many hours after START."""
    published = START + timedelta(hours=number)
    fields = {
        "title": f"Harbour story number {number}",
        "link": f"https://harbour.example/news/story-{number}",
        "description": f"What happened in story {number}.",
        "pubdate": published,
        "date_text": published.isoformat(),
    }
    return Draft(**fields | changes)


def stories(*numbers):
    return [story(number) for number in numbers]


def items(drafts):
    return finish_items(drafts, PAGE, native=any(draft.native_id for draft in drafts))


def rss(drafts):
    def entry(draft):
        parts = {
            "title": draft.title,
            "link": draft.link,
            "description": draft.description,
            "guid": draft.native_id,
            "pubDate": draft.pubdate and format_datetime(draft.pubdate),
        }
        return "".join(f"<{name}>{escape(text)}</{name}>" for name, text in parts.items() if text)

    entries = "".join(f"<item>{entry(draft)}</item>" for draft in drafts)
    channel = f"<title>Harbour news</title><link>{PAGE}</link><description>Notices</description>{entries}"
    return f'<?xml version="1.0" encoding="UTF-8"?><rss version="2.0"><channel>{channel}</channel></rss>'
