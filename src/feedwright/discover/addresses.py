"""What an address alone tells: whose it is, and whether it looks like a feed's. It only guides the search."""

from __future__ import annotations

import re
from urllib.parse import unquote, urlsplit

from feedwright.model.addresses import host_of
from feedwright.model.links import clean_link

_SHARED_SECOND_LEVELS = frozenset(
    {"ac", "co", "com", "edu", "go", "gob", "gouv", "gov", "ne", "net", "or", "org"}
)
_FEED_HOST = re.compile(r"(?:rss|feeds?|feedproxy|atom)\d?\.|feedpress\.me$|feeds?\w*\.feedburner\.com$")
_FEED_PATH = re.compile(
    r"""
    \.(?:rss|atom|rdf)$
    | /(?:rss|atom|rdf|feeds?|syndication)[\d.]*(?:\.(?:xml|json|php|aspx?|ashx|cms|cfm|jsp|do))?/?$
    | /(?:rss|atom|feeds?)\d?/(?!.{0,200}\.html?$)(?!(?:[^/-]{0,40}-){3})
    | (?:rss|(?<![a-z])atom|feeds?(?!back)|/index|/podcast)[^/]{0,60}\.xml$
    | (?<![a-z])(?:json)?feed\.json$
    """,
    re.VERBOSE,
)
_FEED_QUERY = re.compile(
    r"(?:^|&)(?:(?:feed|rss|atom)(?:_?id)?(?:[=&]|$)|(?!utm_)\w+=(?:rss|atom|feed)[\d._]*(?:&|$))"
)
_FEED_WORD = re.compile(r"(?<![a-z])(?:rss|(?:news|web)?feeds?(?![a-z])|syndication)|rss(?![a-z])")
_MEDIA_FILE = re.compile(r"\.(?:png|gif|jpe?g|svg|webp|ico|pdf|zip|mp[34]|m4a|docx?|xlsx?)$")
_NO_FEED = re.compile(r"\.(?:css|js|xslt?)$|sitemap(?![^/]{0,20}(?:rss|atom))|opensearch|wlwmanifest|oembed")
# Their "feed" addresses are timelines and share buttons.
_NO_FEED_HOST = re.compile(r"(?:^|\.)(?:facebook|linkedin|twitter|x|instagram)\.com$|^(?:feed)?validator\.")
_DATA_WORD = re.compile(r"(?<![a-z])(?:atom|xml|rdf|json(?:feed)?)(?![a-z])")
_MOST_WORDS_IN_A_NAME = 3


def site_of(url: str) -> str:
    """The domain that a site's hosts share: `example.co.uk` for `rss.example.co.uk`."""
    labels = host_of(url).split(".")
    if len(labels) < 3 or labels[-1].isdigit():
        return ".".join(labels)
    is_shared = len(labels[-1]) == 2 and labels[-2] in _SHARED_SECOND_LEVELS
    return ".".join(labels[-3 if is_shared else -2 :])


def same_site(one: str, other: str) -> bool:
    return site_of(one) == site_of(other)


def home_of(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}/"


def is_home(url: str) -> bool:
    """The front page, also where that is `/en/` or `/index.html`."""
    parts = urlsplit(clean_link(url))
    front = r"(?:/[a-z]{2}(?:[-_][a-z]{2})?)?(?:/(?:index|default|home)(?:\.\w+)?)?/?"
    return not parts.query and bool(re.fullmatch(front, parts.path.lower()))


def comparable(url: str) -> str:
    """The same for two spellings of one story's or page's address."""
    bare = unquote(clean_link(url)).partition("://")[2].removeprefix("www.")
    return bare.partition("#")[0].rstrip("/")


def is_unlikely_feed(url: str) -> bool:
    parts = urlsplit(url.lower())
    return is_media_file(url) or bool(_NO_FEED.search(parts.path) or _NO_FEED_HOST.search(parts.netloc))


def is_media_file(url: str) -> bool:
    return bool(_MEDIA_FILE.search(urlsplit(url).path.lower()))


def is_feed_address(url: str) -> bool:
    parts = urlsplit(url.lower())
    if _FEED_HOST.match(parts.netloc) and parts.path != "/":
        return True
    return bool(_FEED_PATH.search(parts.path) or _FEED_QUERY.search(parts.query))


def mentions_feeds(url: str) -> bool:
    """True of `/help/rss-feeds.html`, but not of a story at `/how-to-feed-a-city`."""
    return bool(_FEED_HOST.match(urlsplit(url).netloc)) or any(map(_FEED_WORD.search, _short_names(url)))


def mentions_data(url: str) -> bool:
    """True of `/xml/7`, `/export?format=json` and any `.xml` or `.json` file."""
    return is_data_file(url) or any(map(_DATA_WORD.search, _short_names(url)))


def is_data_file(url: str) -> bool:
    return urlsplit(url).path.endswith((".xml", ".json"))


def _short_names(url: str) -> list[str]:
    parts = urlsplit(clean_link(url).lower())
    names = re.split(r"[/&]", f"{parts.path}/{parts.query}")
    return [name for name in names if name.count("-") < _MOST_WORDS_IN_A_NAME]
