"""Settings of how a page or feed is read."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo

from feedwright.model.errors import SettingsError
from feedwright.model.options import ReadOptions
from feedwright.settings.values import Seconds, setting

_LANGUAGE = re.compile(r"(?:[a-z]{2,3}(?:[-_][a-z\d]{1,8})*)?", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class ReadSettings:
    default_language: str = setting("", "The language of pages, such as `de`. Empty: detect it.")
    default_timezone: str = setting("UTC", "The zone of dates that name none, such as `Europe/Paris`.")
    structured_data: bool = setting(True, "Read JSON-LD, microdata and embedded JSON.")
    native_feeds: bool = setting(True, "Read RSS, Atom and JSON Feed as feeds.")
    undated_fallback: bool = setting(True, "Accept a listing that shows no dates.")
    parse_timeout: Seconds = setting(
        60, "The longest that a reader process may take for one page.", minimum=1
    )
    parse_max_memory: int = setting(
        1024 * 1024 * 1024, "The most bytes of memory for a reader process, on Linux. 0: no limit."
    )
    filtered_text_length: int = setting(150, "No effect: accepted from newsworker's files.")

    def read_options(self, now: datetime, header_language: str | None = None) -> ReadOptions:
        return ReadOptions(
            now=now,
            zone=find_zone(self.default_timezone),
            language=self.default_language or None,
            header_language=header_language,
            undated=self.undated_fallback,
            structured_data=self.structured_data,
            native_feeds=self.native_feeds,
        )


def find_zone(name: str) -> tzinfo:
    """The zone with this IANA name, in any letter case."""
    if name.upper() in ("", "UTC"):
        return UTC
    from zoneinfo import ZoneInfo, available_timezones

    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        names = {known.lower(): known for known in sorted(available_timezones())}
    typed = name.strip().lower().replace(" ", "_")
    if typed in names:
        return ZoneInfo(names[typed])
    city = next((known for key, known in names.items() if key.endswith(f"/{typed}")), None)
    hint = f"Did you mean {city}?" if city else "Use a name such as Europe/Paris or UTC."
    raise SettingsError(f"There is no time zone '{name}'.", hint)


def language_code(typed: str) -> str:
    """A tag as feeds spell it. A language's name would go into them as it is, and match no table of dates."""
    language, *rest = re.split("[-_]", typed.strip())
    if not _LANGUAGE.fullmatch(typed.strip()):
        raise SettingsError(f"'{typed}' is no language code.", "Use a code such as en, de or pt-BR.")
    return "-".join([language.lower(), *rest])
