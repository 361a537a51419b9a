"""A watched source: what its user chose, and what polling has learned of it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Literal
from unicodedata import normalize

from feedwright.model.feed import FeedHead
from feedwright.model.response import MAX_RETRY_AFTER
from feedwright.model.secrets import redact
from feedwright.model.story import Habits


@dataclass(frozen=True, slots=True)
class Learned:
    memory: str
    """The spec and what it gave last, as the text of `specs.Memory`."""
    since: float
    """The Unix time at which the spec was learned."""


Trouble = Literal["failing", "challenge", "empty", "replaced", "gone", "silent"]
SourceStatus = Literal["new", "ok", "paused"] | Trouble

LONGEST_TAG = 200
LONGEST_INTERVAL = 366 * 86400
CLOCK_SLACK = timedelta(minutes=5)
"""How far the clocks of a store's machines may differ before one counts as wrong."""
LONGEST_HOLD = timedelta(seconds=MAX_RETRY_AFTER) + CLOCK_SLACK
ANY_CHANNEL = "*"
"""The route of a cursor for the channels that have none: where an imported history ends."""


@dataclass(frozen=True, slots=True, kw_only=True)
class SourceOptions:
    """One source's own choices. What is left unset comes from the settings."""

    interval: float | None = None
    """Seconds between polls. None adapts to the source."""
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    query: str | None = None
    spec: str | None = None
    """The text of a spec, not its path, so that every machine of a cluster has it."""
    chosen_list: str | None = None
    """The spec of a list that was picked. Unlike `spec`, which outranks it, it heals when the page changes."""
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    cookies_file: str | None = None
    proxy: str | None = field(default=None, repr=False)
    timezone: str | None = None
    language: str | None = None
    max_pages: int | None = None
    render: bool | None = None
    full_text: bool | None = None
    content_extractor: str | None = None
    extractors: dict[str, dict[str, object]] = field(default_factory=dict)
    """Named extractors that came with the source, so that it does not depend on the file that it came from."""
    ignore_robots: bool | None = None
    channels: tuple[str, ...] = ()

    @property
    def own_spec(self) -> str | None:
        return self.spec or self.chosen_list


@dataclass(frozen=True, slots=True, kw_only=True)
class SourceEntry:
    """A source as a person describes it, in a command, a form or a list."""

    url: str
    name: str | None = None
    tags: tuple[str, ...] = ()
    paused: bool = False
    options: SourceOptions = field(default_factory=SourceOptions)
    written: str = field(default="", compare=False, repr=False)
    """The address as a list spells it."""


@dataclass(frozen=True, slots=True)
class Cursor:
    """How far a channel has followed a source, whichever process did the polling."""

    revision: int
    baseline: int | None = None
    """The revision at which the channel began, for as long as what was there then has not been backfilled."""


@dataclass(frozen=True, slots=True, kw_only=True)
class PollState:
    """Everything that a poll may change."""

    next_poll_at: datetime | None = None
    """None while nothing schedules the source: it is unsaved or paused."""
    hold_until: datetime | None = None
    """The end of the wait that the server asked for."""
    last_poll_at: datetime | None = None
    last_success_at: datetime | None = None
    last_new_at: datetime | None = None
    changed_at: datetime | None = None
    """When the stored stories last changed."""
    revision: int = 0
    """Counts the polls that changed the stored stories."""
    cursors: dict[str, Cursor] = field(default_factory=dict)
    """By the text of a channel's route."""
    etag: str | None = None
    last_modified: str | None = None
    verified_at: datetime | None = None
    """When the server last sent the whole page. None while its validators are known to be stuck."""
    unverified: int = 0
    """How often it has said "not modified" since."""
    body_digest: str | None = None
    page_url: str | None = field(default=None, repr=False)
    """Where the redirects last ended. It may hold a secret."""
    moved_at: datetime | None = None
    """Since when they have been permanent and ended there."""
    gap_since: datetime | None = None
    """The time of the poll that later pages have yet to be followed back to."""
    reader: str | None = None
    """The release that last read the page."""
    habits: Habits = field(default_factory=Habits)
    options_digest: str | None = None
    """Of the options that the page was last read with. Validators hold only while it is the same."""
    feed: FeedHead | None = None
    item_count: int = 0
    """On the last page that showed any, before filters."""
    post_times: tuple[int, ...] = ()
    """The latest Unix times at which the source posted, oldest first."""
    failures: int = 0
    """Polls in a row that met `trouble`."""
    trouble: Trouble | None = None
    error: str | None = None
    error_hint: str | None = None
    error_remedy: str | None = None
    """The hint for someone who has no command line."""
    alerted: Trouble | None = None
    """The trouble that was announced and whose end has not been."""
    learned: Learned | None = field(default=None, repr=False)

    def cursor_of(self, route: object) -> Cursor | None:
        return self.cursors.get(str(route)) or self.cursors.get(ANY_CHANNEL)


@dataclass(frozen=True, slots=True, kw_only=True)
class Source:
    id: int
    slug: str
    """A short random id, for commands and feed addresses. It never changes."""
    url: str
    """Where the source is now, after any permanent redirect that has lasted."""
    name: str | None
    saved: bool
    """False for an address that was only named to `watch` or to the server."""
    paused: bool
    typed: bool
    """The user named it on the command line or in code, so its host may be private."""
    options: SourceOptions
    state: PollState

    @property
    def title(self) -> str | None:
        return self.name or (self.state.feed["title"] if self.state.feed else None)

    @property
    def label(self) -> str:
        """What a log calls it."""
        return self.name or redact(self.url)

    @property
    def status(self) -> SourceStatus:
        if self.paused:
            return "paused"
        return self.state.trouble or ("ok" if self.state.last_success_at else "new")


def clean_tags(names: Iterable[str]) -> tuple[str, ...]:
    """Each tag once, on one line, and without the commas that part tags in a list."""
    composed = (normalize("NFC", name) for name in names)
    spaced = ("".join(c if c.isprintable() and c != "," else " " for c in name) for name in composed)
    return tuple(dict.fromkeys(filter(None, (" ".join(name.split())[:LONGEST_TAG] for name in spaced))))
