"""What a reader of pages or feeds needs to know besides the bytes."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo


@dataclass(frozen=True, slots=True, kw_only=True)
class ReadOptions:
    now: datetime
    """When the bytes were fetched, aware. Relative dates and missing years count from it."""
    zone: tzinfo = UTC
    """For dates that name no zone."""
    language: str | None = None
    """The user's choice, which outranks what the page says."""
    header_language: str | None = None
    """From Content-Language, which ranks below what the page says."""
    undated: bool = True
    structured_data: bool = True
    native_feeds: bool = True
