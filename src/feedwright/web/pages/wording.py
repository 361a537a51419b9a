"""Times, counts and remedies as the pages word them."""

from __future__ import annotations

from datetime import UTC, datetime, time, tzinfo

from feedwright.model.secrets import redact
from feedwright.web.problems import Problem

_UNITS = (("day", 86400), ("hour", 3600), ("minute", 60))
# These errors' own hints name a command, where the app has a page.
_REMEDIES = {
    "duplicate_source": "Edit that source, or remove it first.",
    "no_such_message": "It has been sent or dropped in the meantime.",
    "no_such_source": "It may have been removed.",
}


def plain(message: str) -> str:
    """A failure's cause, without secrets or the marks of a terminal."""
    return redact(message).replace("`", "")


def remedy(problem: Problem) -> str:
    return _REMEDIES.get(problem.code, problem.hint)


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or f'{one}s'}"


def is_timed(moment: datetime, zone: tzinfo) -> bool:
    """Midnight stands for a day whose time the source does not give."""
    return moment.astimezone(zone).time() != time.min


def date_text(moment: datetime, zone: tzinfo) -> str:
    local = moment.astimezone(zone)
    day = f"{local.day} {local:%b %Y}"
    return f"{day}, {local:%H:%M %Z}" if is_timed(moment, zone) else day


def distance(moment: datetime) -> str:
    seconds = (moment - datetime.now(UTC)).total_seconds()
    for unit, size in _UNITS:
        if abs(seconds) >= size:
            span = counted(round(abs(seconds) / size), unit)
            return f"in {span}" if seconds > 0 else f"{span} ago"
    return "in a moment" if seconds > 0 else "just now"


def interval_text(seconds: float | None) -> str:
    """In the form that the settings take, such as `15m`."""
    if seconds is None:
        return ""
    whole = (f"{seconds // size:.0f}{unit[0]}" for unit, size in _UNITS if seconds % size == 0)
    return next(whole, f"{seconds}".removesuffix(".0") + "s")
