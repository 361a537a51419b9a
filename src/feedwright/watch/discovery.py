"""A source that the user is adding, with the address that is best to poll."""

from __future__ import annotations

import logging
from concurrent.futures import Executor
from contextlib import nullcontext
from dataclasses import replace
from typing import NamedTuple

from feedwright.discover.choice import choose_source
from feedwright.fetch.fetcher import Fetcher
from feedwright.fetch.options import origin_of
from feedwright.model.addresses import host_of
from feedwright.model.errors import FeedwrightError
from feedwright.model.fetch_errors import RobotsError
from feedwright.model.source import SourceEntry
from feedwright.pipeline.definition import FeedDefinition, source_settings
from feedwright.settings import Settings

log = logging.getLogger(__name__)

_ROBOTS_HINT = "If you may read it, remove the source and add it again with --ignore-robots."


class Chosen(NamedTuple):
    entry: SourceEntry
    reason: str = ""
    typed: bool = True
    """False for a host that a page named and the user did not, which may therefore not be private."""
    checked: bool = True
    """False if the site could not be reached."""


async def choose_entry(
    entry: SourceEntry,
    typed_url: str,
    settings: Settings,
    *,
    fetcher: Fetcher | None = None,
    typed: bool = True,
    executor: Executor | None = None,
) -> Chosen:
    """`entry` stays as it is if the site is down, or if its options are meant for that very page."""
    options = entry.options
    if options.own_spec or options.render:
        return Chosen(entry, typed=typed)
    request = FeedDefinition(typed_url, source_settings(options, settings), typed=typed)
    try:
        async with nullcontext(fetcher) if fetcher else Fetcher() as used:
            choice = await choose_source(used, request, executor)
    except FeedwrightError as error:
        if isinstance(error, RobotsError) and not error.passing:
            log.warning(
                "Every poll of this source will fail. %s", error.message, extra={"hint": _ROBOTS_HINT}
            )
        else:
            log.warning("The address is saved unchecked. %s", error)
        return Chosen(entry, typed=typed, checked=False)
    if choice.forbidden_feed:
        log.warning("A feed that robots.txt forbids was left unread.", extra={"hint": _ROBOTS_HINT})
    if options.headers and origin_of(choice.url) != origin_of(entry.url):
        return Chosen(entry, "The address is kept, so that its headers go to no other site.", typed)
    return Chosen(
        replace(entry, url=choice.url), choice.reason, typed and host_of(choice.url) == host_of(entry.url)
    )
