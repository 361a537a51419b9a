"""Sources as the pages show them: each with its title, standing, tags and items per day."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Literal

from feedwright.model.fetch_errors import RobotsError
from feedwright.model.source import Source, SourceStatus
from feedwright.settings import Settings
from feedwright.settings.reading import find_zone
from feedwright.store import Connection, overview, sources
from feedwright.web.pages.wording import short_address

Standing = SourceStatus | Literal["waiting"]

_CHART_DAYS = 28


@dataclass(frozen=True, slots=True)
class Shown:
    source: Source
    tags: tuple[str, ...]
    days: list[tuple[date, int]]
    """Oldest first, up to today."""

    @property
    def title(self) -> str:
        return title_of(self.source)

    @property
    def standing(self) -> Standing:
        return standing_of(self.source)

    @property
    def is_kept_out(self) -> bool:
        """By robots.txt. A poll stores its error's advice, and not its kind."""
        return self.source.state.error_hint == RobotsError.advice and not self.source.options.ignore_robots


def title_of(source: Source) -> str:
    return source.title or short_address(source.url)


def standing_of(source: Source) -> Standing:
    """Its status, or `waiting` while the site has only asked for a pause."""
    state = source.state
    if source.paused or not state.error:
        return source.status
    is_held = state.hold_until and state.hold_until > datetime.now(UTC)
    is_held_at_once = is_held and state.trouble == "failing" and not state.last_success_at
    return "waiting" if is_held_at_once or not state.trouble else source.status


def with_activity(connection: Connection, found: Sequence[Source], settings: Settings) -> list[Shown]:
    ids = [source.id for source in found]
    zone = find_zone(settings.default_timezone)
    today = datetime.now(zone).date()
    days = [today + timedelta(days=step) for step in range(1 - _CHART_DAYS, 2)]
    counts = overview.count_items(connection, ids, [datetime.combine(day, time.min, zone) for day in days])
    tags = sources.tags_of(connection, ids)
    return [Shown(one, tags[one.id], list(zip(days[:-1], counts[one.id], strict=True))) for one in found]
