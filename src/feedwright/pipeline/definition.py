"""All that a caller can ask of one feed. Plain data, so that it can go to another process."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING

from feedwright.extraction.request import Origin, ReadRequest
from feedwright.model.addresses import normalize_address
from feedwright.query.filters import ItemFilter
from feedwright.settings import Settings

if TYPE_CHECKING:
    from feedwright.extraction.spec import Bridge, Hint, Spec
    from feedwright.fetch.options import FetchOptions
    from feedwright.model.plugins import Plugin


@dataclass(frozen=True, slots=True)
class FeedRequest:
    url: str
    """As the user gave it; a bare host will do."""
    settings: Settings
    """They also say whether to render the page, and whether to add full text."""
    typed: bool = False
    """The user named it on the command line or in code, so its host may be private. Never for a server."""
    refresh: bool = False
    """Fetch and analyse anew, whatever the cache holds."""
    _: KW_ONLY
    spec: Spec | None = None
    hint: Hint | None = None
    max_pages: int = 1
    wanted: ItemFilter = field(default_factory=ItemFilter)
    plugins: tuple[Plugin, ...] | None = None
    """None for those that are installed."""
    bridges: tuple[Bridge, ...] | None = None
    """None for the user's and the bundled ones."""
    first_page_spec: Spec | None = None
    """For a later page of a listing that was read automatically."""
    explain: bool = False
    """Give a report and a spec too. A page that cannot be read is then reported, and raises nothing."""

    @property
    def address(self) -> str:
        return normalize_address(self.url)

    def fetch_options(self) -> FetchOptions:
        # Reading a saved page should not pay for the network's modules.
        from feedwright.fetch.options import FetchOptions

        return FetchOptions.from_settings(self.settings).for_source(self.address, typed=self.typed)

    def reading(self, origin: Origin) -> ReadRequest:
        return ReadRequest(
            self.address,
            self.settings,
            origin=origin,
            spec=self.spec,
            hint=self.hint,
            first_page_spec=self.first_page_spec,
            refresh=self.refresh,
            plugins=self.plugins,
            bridges=self.bridges,
            max_pages=self.max_pages,
            explain=self.explain,
        )
