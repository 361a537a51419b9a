"""What a server answered, as plain data that can be cached or sent to another process."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, fields
from datetime import UTC, datetime
from typing import Any, NamedTuple

from feedwright.model.addresses import without_credentials

# A mistaken header must not silence a source for good.
MAX_RETRY_AFTER = 2 * 86400.0


class Validators(NamedTuple):
    etag: str | None = None
    last_modified: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Response:
    url: str
    """Where the redirects ended, without credentials."""
    body: bytes = field(repr=False)
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    """Names in lower case; repeated ones joined by commas. Set-Cookie is left out."""
    fetched_at: datetime = field(default_factory=lambda: datetime.now(UTC))
    moved_permanently: bool = False
    """There were redirects and all were permanent, so `url` may replace the address asked for."""

    def __reduce__(self) -> tuple[Any, ...]:
        """The time crosses to a reader process as text: tools that shift the clock make a datetime unpicklable."""
        values = {one.name: getattr(self, one.name) for one in fields(self)}
        return _unpickled, (self.fetched_at.isoformat(), values | {"fetched_at": None})

    @property
    def not_modified(self) -> bool:
        return self.status == 304

    @property
    def content_type(self) -> str | None:
        return self.headers.get("content-type")

    @property
    def validators(self) -> Validators:
        return Validators(self.headers.get("etag"), self.headers.get("last-modified"))

    @property
    def max_age(self) -> float | None:
        """Seconds for which the server says that this stays fresh."""
        found = re.search(r'(?<![\w-])max-age="?([0-9]{1,10})', self.headers.get("cache-control", "").lower())
        return float(found[1]) if found else None

    @property
    def retry_after(self) -> float | None:
        """Seconds that the server asks us to wait, given as a number or a date."""
        text = self.headers.get("retry-after", "").strip()
        if re.fullmatch(r"[0-9]+(\.[0-9]+)?", text):
            return min(float(text), MAX_RETRY_AFTER)
        if (then := _http_date(text)) is None:
            return None
        # Counting from the server's own clock forgives one that is set wrong.
        now = _http_date(self.headers.get("date", "")) or self.fetched_at
        return min(max((then - now).total_seconds(), 0), MAX_RETRY_AFTER)


def _http_date(text: str) -> datetime | None:
    from email.utils import parsedate_to_datetime

    try:
        moment = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def held_response(content: bytes, url: str) -> Response:
    """For a page that the user saved or fetched."""
    return Response(url=without_credentials(url), body=content)


def _unpickled(fetched_at: str, values: dict[str, Any]) -> Response:
    values["fetched_at"] = datetime.fromisoformat(fetched_at)
    return Response(**values)
