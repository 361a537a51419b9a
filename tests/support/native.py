"""Small feeds for tests, and reading them."""

from datetime import UTC, datetime

from feedwright.extraction.native import describe_feed
from feedwright.model.options import ReadOptions

URL = "https://example.org/press/feed.xml"
NOW = datetime(2026, 1, 5, 12, tzinfo=UTC)
NAMESPACES = (
    'xmlns:atom="http://www.w3.org/2005/Atom" xmlns:dc="http://purl.org/dc/elements/1.1/" '
    'xmlns:content="http://purl.org/rss/1.0/modules/content/" xmlns:media="http://search.yahoo.com/mrss/" '
    'xmlns:itunes="http://www.itunes.com/dtds/podcast-1.0.dtd" '
    'xmlns:sy="http://purl.org/rss/1.0/modules/syndication/"'
)


def rss(*items, head=""):
    body = "".join(f"<item>{item}</item>\n" for item in items)
    return f'<rss version="2.0" {NAMESPACES}><channel><title>Town</title>{head}\n{body}</channel></rss>'


def atom(*entries, head=""):
    body = "".join(f"<entry>{entry}</entry>\n" for entry in entries)
    return f'<feed xmlns="http://www.w3.org/2005/Atom" {NAMESPACES}><title>Town</title>{head}\n{body}</feed>'


def describe(document, **options):
    content = document if isinstance(document, bytes) else document.encode()
    return describe_feed(content, URL, None, ReadOptions(now=NOW, **options))


def items_of(document, **options):
    return describe(document, **options).feed["items"]


def item_of(document, **options):
    [item] = items_of(document, **options)
    return item
