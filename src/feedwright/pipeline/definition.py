"""What a user asked of one feed. Flags, a feed's address, a saved source and MCP all parse into this."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass, field, replace
from functools import lru_cache
from typing import TYPE_CHECKING, Literal

from feedwright.extraction.request import Origin, ReadRequest
from feedwright.model.addresses import normalize_address
from feedwright.query.filters import ItemFilter
from feedwright.settings import Settings

if TYPE_CHECKING:
    from feedwright.extraction.spec import Bridge, Hint, Spec
    from feedwright.fetch.options import FetchOptions
    from feedwright.model.feed import Item
    from feedwright.model.plugins import Plugin
    from feedwright.model.source import Source, SourceOptions


@dataclass(frozen=True, slots=True)
class FeedDefinition:
    url: str
    """As the user gave it; a bare host will do."""
    settings: Settings
    """They also say whether to render the page, and whether to add full text."""
    typed: bool = False
    """The user named it on the command line or in code, so its host may be private. Never for a server."""
    refresh: bool = False
    """Fetch and analyse anew, whatever the cache holds."""
    _: KW_ONLY
    more_urls: tuple[str, ...] = ()
    """Their items are merged with those of `url`."""
    spec: Spec | None = None
    hint: Hint | None = None
    chosen_list: Spec | None = None
    max_pages: int = 1
    wanted: ItemFilter = field(default_factory=ItemFilter)
    order: Literal["page", "newest"] = "page"
    plugins: tuple[Plugin, ...] | None = None
    """None for those that are installed."""
    bridges: tuple[Bridge, ...] | None = None
    """None for the user's and the bundled ones."""
    explain: bool = False
    """Give a report and a spec too. A page that cannot be read is then reported, and raises nothing."""

    @classmethod
    def of_source(cls, source: Source, settings: Settings) -> FeedDefinition:
        options = source.options
        return cls(
            source.url,
            source_settings(options, settings),
            typed=source.typed,
            spec=_parsed_spec(options.spec) if options.spec else None,
            chosen_list=_parsed_spec(options.chosen_list) if options.chosen_list else None,
            max_pages=options.max_pages or settings.watch_max_pages,
            wanted=source_filter(options),
        )

    @property
    def address(self) -> str:
        return normalize_address(self.url)

    def parts(self) -> list[FeedDefinition]:
        """One definition for each address."""
        return [replace(self, url=url, more_urls=()) for url in (self.url, *self.more_urls)]

    def may_want(self, item: Item, language: str | None = None) -> bool:
        """Whether the filter lets through an item as its page lists it, or may once its text has come."""
        wanted = self.wanted.in_language(language)
        return wanted.before_text(item) is not False if self.settings.full_text else wanted.accepts(item)

    def fetch_options(self) -> FetchOptions:
        # Reading a saved page should not pay for the network's modules.
        from feedwright.fetch.options import FetchOptions

        return FetchOptions.from_settings(self.settings).for_source(self.address, typed=self.typed)

    def read_request(self, origin: Origin = "url") -> ReadRequest:
        return ReadRequest(
            self.address,
            self.settings,
            origin=origin,
            spec=self.spec,
            hint=self.hint,
            chosen_list=self.chosen_list,
            refresh=self.refresh,
            plugins=self.plugins,
            bridges=self.bridges,
            max_pages=self.max_pages,
            explain=self.explain,
        )


def source_filter(options: SourceOptions) -> ItemFilter:
    return ItemFilter.parse(options.include, options.exclude, query=options.query)


def has_full_text(options: SourceOptions, settings: Settings) -> bool:
    return settings.full_text if options.full_text is None else options.full_text


@lru_cache(maxsize=1024)
def _parsed_spec(text: str) -> Spec:
    from feedwright.extraction.spec import parse_spec

    return parse_spec(text, "The source's spec")


def source_settings(options: SourceOptions, settings: Settings) -> Settings:
    """The settings with a source's own choices in place."""
    own: dict[str, object] = {
        "extra_headers": options.headers and settings.extra_headers | options.headers,
        "cookies_file": options.cookies_file,
        "proxy": options.proxy,
        "default_timezone": options.timezone,
        "default_language": options.language,
        "content_extractor": options.content_extractor,
        "extractors": options.extractors and {**options.extractors, **settings.extractors},
    }
    switches = {"render": options.render, "full_text": options.full_text}
    changes: dict[str, object] = {name: value for name, value in own.items() if value}
    changes |= {name: value for name, value in switches.items() if value is not None}
    if options.ignore_robots:
        changes["respect_robots"] = False
    return settings.replace(**changes) if changes else settings
