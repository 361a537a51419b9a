"""An address in the frontier of a site crawl."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from enum import IntEnum
from typing import Literal

Kind = Literal["page", "sitemap", "feed", "wordpress"]
State = Literal["waiting", "story", "read", "failed", "skipped", "held"]
"""`skipped` is ruled out by this run's choices, and `held` by the bound on pages that lead to no story."""


class Standing(IntEnum):
    """How surely those that link to an address call it a story."""

    LINKED = 0
    MAPPED = 1
    LISTED = 2
    LISTED_WITH_DATE = 3
    IN_FEED = 4
    NAMED = 5
    """By the user, by a spider's rule, by the site's API, or by its own page in an earlier run."""


@dataclass(slots=True, kw_only=True)
class Target:
    id: int = 0
    key: int
    """The same for all spellings of the address."""
    url: str
    kind: Kind = "page"
    state: State = "waiting"
    priority: int = 0
    """The lowest comes first."""
    depth: int = 0
    standing: int = Standing.LINKED
    shape: int | None = None
    """The same for addresses of one pattern."""
    parent_shape: int | None = None
    """That of the page that led to it."""
    title: str | None = None
    published: datetime | None = None
    latest: datetime | None = None
    """Nothing on the page was published after this."""
    run: int = 0
    """The run that last fetched it."""
    attempts: int = 0
    revisit: bool = False
    """Each run reads it again, since new stories appear on it."""
    digest: int | None = None
    etag: str | None = None
    last_modified: str | None = None
