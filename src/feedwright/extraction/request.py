"""What a reading is told besides the response. Plain data, so that it can go to another process."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Literal

from feedwright.settings import Settings

if TYPE_CHECKING:
    from feedwright.extraction.spec import Bridge, Hint, Spec
    from feedwright.model.plugins import Plugin
    from feedwright.model.source import Learned

Origin = Literal["url", "rendered", "file", "prefetched"]
"""How the bytes came, for the feed's provenance."""


@dataclass(frozen=True, slots=True)
class ReadRequest:
    address: str
    """What was asked for. The response's own address is where the redirects ended."""
    settings: Settings
    _: KW_ONLY
    origin: Origin = "url"
    spec: Spec | None = None
    """The user's own, which is never replaced."""
    hint: Hint | None = None
    chosen_list: Spec | None = None
    """The list that the user picked. It heals, but stays that list."""
    first_page_spec: Spec | None = None
    """For a later page of a listing that was read automatically."""
    learn: bool = False
    """Say what to remember for the next reading."""
    learned: Learned | None = None
    """What the last reading said to remember."""
    refresh: bool = False
    """Read anew, whatever was learned automatically."""
    plugins: tuple[Plugin, ...] | None = None
    """None for those that are installed."""
    bridges: tuple[Bridge, ...] | None = None
    """None for the user's and the bundled ones."""
    max_pages: int = 1
    explain: bool = False
    """Give a report and a spec too."""

    @property
    def is_directed(self) -> bool:
        """Whether the user has said which list to read."""
        return bool(self.spec or self.hint or self.chosen_list)
