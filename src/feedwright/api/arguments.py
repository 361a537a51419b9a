"""Clear errors for the slips that callers make, which types would catch only under a checker."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from datetime import UTC, date, datetime

from feedwright.model.errors import InputError
from feedwright.settings import Settings
from feedwright.settings.values import suggest

When = str | date | int | None
"""A day or a time, a year, or text as the command takes it."""


def given_period(since: When, until: When, settings: Settings) -> tuple[datetime | None, datetime | None]:
    from feedwright.query.periods import parse_period

    first, last = (None if one is None else str(one) for one in (since, until))
    return parse_period(first, last, settings.read_options(datetime.now(UTC)))


def given_texts(texts: Iterable[str] | None) -> tuple[str, ...]:
    """One text will do for a list of them, and a compiled regex for its text."""
    listed = [texts] if isinstance(texts, str | re.Pattern) else texts or ()
    return tuple(str(getattr(text, "pattern", text)) for text in listed)


def given_choices(choices: Mapping[str, object], kind: type) -> None:
    """Refuses a misspelt keyword, as Python does where they are listed."""
    for name in choices.keys() - kind.__annotations__.keys():
        raise TypeError(f"There is no keyword argument '{name}'.{suggest(name, kind.__annotations__)}")


def given_settings(settings: object) -> Settings:
    if settings is None:
        return Settings()
    if not isinstance(settings, Settings):
        raise InputError(
            f"settings must be a Settings, not a {type(settings).__name__}.",
            "Make one with Settings(**values), or with Settings.resolve(path) from a file.",
        )
    return settings


def given_address(url: object) -> str:
    """The text of an address. Other libraries' URL objects will do."""
    if url is None or isinstance(url, bytes | list | tuple | set | dict):
        raise InputError(f"url must be one address as text, not {type(url).__name__}.")
    return str(url)
