"""Where known platforms keep their feeds, and where other sites usually do."""

from __future__ import annotations

import re
from collections.abc import Iterable
from urllib.parse import urlsplit

from feedwright.discover.addresses import home_of, is_home
from feedwright.discover.candidates import DOUBTFUL, KNOWN, Candidate
from feedwright.model.links import resolve_link
from feedwright.page import Page

_YOUTUBE_CHANNEL = r"/feeds/videos.xml?channel_id=\1"
_GITHUB_REPOSITORY = r"github\.com/([\w.-]+/[\w.-]+?)(?:\.git)?"
# A pattern for the address without its scheme or "www.", and the feeds' paths. The first match wins.
_BY_ADDRESS: list[tuple[str, tuple[str, ...]]] = [
    (r"(?:m\.)?youtube\.com/channel/(UC[\w-]+).*", (_YOUTUBE_CHANNEL,)),
    (r"(?:m\.)?youtube\.com/.*[?&]list=([\w-]+).*", (r"/feeds/videos.xml?playlist_id=\1",)),
    (rf"{_GITHUB_REPOSITORY}/(releases|tags|commits(?:/[^?]+?)?)/?(?:\?.*)?", (r"/\1/\2.atom",)),
    (rf"{_GITHUB_REPOSITORY}(?:[/?].*)?", (r"/\1/releases.atom", r"/\1/tags.atom", r"/\1/commits.atom")),
    (r"github\.com/([\w-]+)/?(?:\?.*)?", (r"/\1.atom",)),
    (r"(?:old\.|new\.)?reddit\.com/(r/[\w+]+(?:/(?:new|top|hot|rising))?)(?:[/?].*)?", (r"/\1/.rss",)),
    (r"(?:old\.|new\.)?reddit\.com/u(?:ser)?/([\w-]+).*", (r"/user/\1/.rss",)),
    (r"bsky\.app/profile/([^/?]+).*", (r"/profile/\1/rss",)),
    (r"medium\.com/(?!feed/)(tag/[^/?]+|[^/?]+).*", (r"/feed/\1",)),
    (r"[\w-]+\.(?:substack|medium|wordpress)\.com/.*", ("/feed",)),
    (r"[\w-]+\.blogspot\.com/.*", ("/feeds/posts/default",)),
    (r"[\w-]+\.tumblr\.com/.*", ("/rss",)),
]
_SHARED_HOSTS = re.compile(r"(?:^|\.)(?:youtube\.com|github\.com|reddit\.com|bsky\.app)$|^medium\.com$")
_CHANNEL_ID = re.compile(r'(?:"(?:externalId|channelId)":\s*"|youtube\.com/channel/)(UC[\w-]{22})')

# A mark in the generator's name or the markup, and the feeds' paths. `{page}` is the page's own path.
_BY_SOFTWARE: list[tuple[str, str, tuple[str, ...]]] = [
    ("wordpress", r"/wp-(?:content|includes|json)/", ("{page}/feed/", "/feed/", "/?feed=rss2")),
    ("ghost", r"/ghost/api/|data-ghost=", ("{page}/rss/", "/rss/")),
    ("blogger", r"blogger\.com/static/", ("/feeds/posts/default",)),
    ("discourse", r"data-discourse-setup|discourse_theme_id", ("{page}.rss", "/latest.rss")),
    ("mastodon", r"id=[\"']mastodon[\"']", ("{page}.rss",)),
    ("substack", r"substackcdn\.com", ("/feed",)),
    ("hugo", "", ("{page}/index.xml", "/index.xml")),
    ("jekyll", "", ("/feed.xml",)),
    ("drupal", r"data-drupal-", ("/rss.xml",)),
    ("joomla", "", ("{page}?format=feed&type=rss",)),
    ("squarespace", r"static1\.squarespace\.com", ("{page}?format=rss",)),
    ("shopify", r"cdn\.shopify\.com", ("{page}.atom", "/blogs/news.atom")),
    ("wix.com", "", ("/blog-feed.xml",)),
]
_ACCOUNT_PATH = re.compile(r"/@[\w.]+")

_SECTION_PATHS = ("feed", "rss", "feed.xml", "rss.xml", "index.xml", "atom.xml")
COMMON_PATHS = (*_SECTION_PATHS, "feed.json", "feeds")
FURTHER_PATHS = (
    *("atom", "index.rss", "index.atom", "index.rdf", "index.json"),
    *("?feed=rss2", "?feed=atom", "feeds/posts/default", "rss-feeds", "about/feeds"),
)
RARE_PATHS = (
    *("feed/", "rss/", "feed.atom", "feed.rss", "rss.php"),
    *("rdf", "?feed=rss", "?feed=rdf", "feeds/default", "feed/default", "data/rss"),
    *("blog/feed", "blog/feed.xml", "blog/rss.xml", "news/feed", "news/rss", "news/rss.xml", "about"),
)


def is_shared_host(url: str) -> bool:
    """On such a host the home page and the usual paths say nothing about one account."""
    return bool(_SHARED_HOSTS.search(urlsplit(url).netloc.removeprefix("www.")))


def address_candidates(url: str) -> list[Candidate]:
    """The feeds that follow from the address alone."""
    bare = url.partition("://")[2].removeprefix("www.").partition("#")[0]
    for pattern, paths in _BY_ADDRESS:
        if match := re.fullmatch(pattern, bare):
            return _known(url, map(match.expand, paths))
    return []


def software_candidates(page: Page) -> list[Candidate]:
    """The feeds that the software behind a page offers, whether or not its theme shows them."""
    if urlsplit(page.url).netloc.endswith("youtube.com"):
        channel = _CHANNEL_ID.search(page.source)
        return _known(page.url, [channel.expand(_YOUTUBE_CHANNEL)] if channel else [])
    generator, path = page.meta.get("generator", "").lower(), urlsplit(page.url).path.rstrip("/")
    paths = [f"{path}.rss"] if _ACCOUNT_PATH.fullmatch(path) else []
    for name, markup, templates in _BY_SOFTWARE:
        if name in generator or (markup and re.search(markup, page.source)):
            paths += [template.format(page=path) for template in templates]
            break
    return _known(page.url, (path for path in paths if not path.startswith(".")))


def guessed_candidates(url: str, paths: Iterable[str]) -> list[Candidate]:
    """`paths` at the root of the site of `url`."""
    urls = (resolve_link(home_of(url), path) for path in paths)
    return [Candidate(guess, "common-path", DOUBTFUL) for guess in urls if guess]


def section_candidates(url: str) -> list[Candidate]:
    """The usual names, under the folder of a page that is not the home page."""
    folder = re.sub(r"/[^/]*\.[a-z]{2,5}$", "", urlsplit(url).path).rstrip("/")
    if not folder:
        return []
    own = [] if is_home(url) else [f"{folder}.rss", f"{folder}.xml"]
    return guessed_candidates(url, [f"{folder}/{name}" for name in _SECTION_PATHS] + own)


def wordpress_posts(api_root: str, query: str = "per_page=20") -> str:
    """The newest posts in WordPress's REST API, whose root is `/wp-json/` or `/?rest_route=/`."""
    return f"{api_root.rstrip('/')}/wp/v2/posts{'&' if '?' in api_root else '?'}{query}"


def _known(base: str, paths: Iterable[str]) -> list[Candidate]:
    urls = dict.fromkeys(resolve_link(base, path) for path in paths)
    return [Candidate(url, "platform", KNOWN) for url in urls if url]
