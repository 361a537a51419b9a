"""Times, counts and remedies as the pages word them."""

from __future__ import annotations

import re
from dataclasses import fields
from datetime import UTC, datetime, time, tzinfo

from feedwright.model.secrets import redact
from feedwright.settings import Settings
from feedwright.web.problems import Problem

_UNITS = (("day", 86400), ("hour", 3600), ("minute", 60))
# These errors' own hints name a command, where the app has a page.
_REMEDIES = {
    "duplicate_source": "Edit that source, or remove it first.",
    "no_such_channel": "It may have been removed.",
    "no_such_message": "It has been sent or dropped in the meantime.",
    "no_such_source": "It may have been removed.",
}
# The options of channels and sources, where the name alone would not do as a label.
_LABELS = {
    "api_url": "Bot API server",
    "chat_id": "Chat",
    "chosen_list": "Chosen list",
    "host": "Mail server",
    "html": "HTML",
    "html_template": "HTML template",
    "ignore_robots": "Ignore robots.txt",
    "instance": "Server",
    "max_characters": "Longest post",
    "max_pages": "Pages per poll",
    "min_interval": "Time between messages",
    "secret": "Signing secret",
    "thread_id": "Thread",
    "url": "Address",
}
_SETTINGS = "|".join(one.name for one in fields(Settings) if "_" in one.name)
# Each stands as a word of its own, so that no part of an address is taken for one.
_TERMINAL_WORDS = re.compile(
    rf"(?<![^\s`(])(?:--[a-z][a-z-]+|(?:FEEDWRIGHT|MONGODB)_\w+|(?:{_SETTINGS})\b|feedwright [a-z]+|pip install)"
)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
_OPTION = re.compile(r"`(\w+)`")


def label(option: str) -> str:
    return _LABELS.get(option) or option.replace("_", " ").capitalize()


def plain(message: str) -> str:
    """A failure as a screen words it: without secrets, or the advice that needs a terminal.

    Errors are stored as text, also by older releases, so this works on the text.
    """
    cause, *advice = _SENTENCE_END.split(redact(message))
    text = " ".join([cause, *(one for one in advice if not _TERMINAL_WORDS.search(one))])
    text = _OPTION.sub(lambda option: f"“{label(option[1])}”", text)
    return _TERMINAL_WORDS.sub(lambda word: re.sub("[-_]+", " ", word[0]).strip(), text).replace("`", "")


def remedy(problem: Problem) -> str:
    return plain(_REMEDIES.get(problem.code, problem.hint))


def short_address(url: str) -> str:
    return redact(url).partition("://")[2].removeprefix("www.").removesuffix("/")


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
