"""Turn any news page into a feed. The names here are the whole public library."""

from importlib import import_module
from typing import TYPE_CHECKING

from feedwright.model.version import __version__ as __version__

if TYPE_CHECKING:
    from feedwright.api.archive import crawl_all_feeds as crawl_all_feeds
    from feedwright.api.archive import crawl_rss_feed as crawl_rss_feed
    from feedwright.api.articles import extract_article as extract_article
    from feedwright.api.feeds import BaseExtractorPlugin as BaseExtractorPlugin
    from feedwright.api.feeds import extract as extract
    from feedwright.api.feeds import format_feed as format_feed
    from feedwright.api.feedsearch import FeedInfo as FeedInfo
    from feedwright.api.feedsearch import output_opml as output_opml
    from feedwright.api.feedsearch import search as search
    from feedwright.api.feedsearch import search_async as search_async
    from feedwright.api.feedsearch import search_async_with_info as search_async_with_info
    from feedwright.api.feedsearch import search_with_info as search_with_info
    from feedwright.api.grouping import group_stories as group_stories
    from feedwright.api.newsworker import FeedExtractor as FeedExtractor
    from feedwright.api.newsworker import FeedsFinder as FeedsFinder
    from feedwright.api.newsworker import SpecAnalyzer as SpecAnalyzer
    from feedwright.api.newsworker import SpecExtractor as SpecExtractor
    from feedwright.api.newsworker import format_scan as format_scan
    from feedwright.api.service import AsyncFeedService as AsyncFeedService
    from feedwright.api.service import Failure as Failure
    from feedwright.api.service import FeedService as FeedService
    from feedwright.api.specs import FeedSpec as FeedSpec
    from feedwright.extraction.spec import NoListingError as NoListingError
    from feedwright.extraction.spec import SpecError as SpecError
    from feedwright.model.article import Article as Article
    from feedwright.model.article import PlainHit as PlainHit
    from feedwright.model.article import PlainRecord as PlainRecord
    from feedwright.model.delivery import DeliveryResult as DeliveryResult
    from feedwright.model.errors import ContentError as ContentError
    from feedwright.model.errors import FeedwrightError as FeedwrightError
    from feedwright.model.errors import InputError as InputError
    from feedwright.model.errors import MissingExtraError as MissingExtraError
    from feedwright.model.errors import SettingsError as SettingsError
    from feedwright.model.feed import Feed as Feed
    from feedwright.model.feed import Item as Item
    from feedwright.model.fetch_errors import FetchError as FetchError
    from feedwright.settings import Settings as Settings
    from feedwright.store import StoreError as StoreError

# A module is imported when one of its names is first used, so `import feedwright` costs nothing.
_EXPORTS = {
    "api.archive": ["crawl_all_feeds", "crawl_rss_feed"],
    "api.articles": ["extract_article"],
    "api.feeds": ["BaseExtractorPlugin", "extract", "format_feed"],
    "api.feedsearch": [
        "FeedInfo",
        "output_opml",
        "search",
        "search_async",
        "search_async_with_info",
        "search_with_info",
    ],
    "api.grouping": ["group_stories"],
    "api.newsworker": ["FeedExtractor", "FeedsFinder", "SpecAnalyzer", "SpecExtractor", "format_scan"],
    "api.service": ["AsyncFeedService", "Failure", "FeedService"],
    "api.specs": ["FeedSpec"],
    "extraction.spec": ["NoListingError", "SpecError"],
    "model.fetch_errors": ["FetchError"],
    "model.article": ["Article", "PlainHit", "PlainRecord"],
    "model.delivery": ["DeliveryResult"],
    "model.errors": ["ContentError", "FeedwrightError", "InputError", "MissingExtraError", "SettingsError"],
    "model.feed": ["Feed", "Item"],
    "settings": ["Settings"],
    "store": ["StoreError"],
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names}

if not TYPE_CHECKING:
    __all__ = ["__version__", *sorted(_MODULE_OF)]

    def __getattr__(name: str) -> object:
        if name not in _MODULE_OF:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = value = getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return __all__
