"""A source that the user is adding, with the address that is best to poll."""

from __future__ import annotations

import logging
from dataclasses import replace
from typing import NamedTuple

from feedwright.discover.choice import choose_source
from feedwright.fetch.fetcher import Fetcher
from feedwright.fetch.options import origin_of
from feedwright.model.addresses import host_of
from feedwright.model.errors import FeedwrightError
from feedwright.model.source import SourceEntry
from feedwright.pipeline.definition import FeedDefinition, source_settings
from feedwright.settings import Settings

log = logging.getLogger(__name__)


class Chosen(NamedTuple):
    entry: SourceEntry
    reason: str = ""
    typed: bool = True
    """False for a host that a page named and the user did not, which may therefore not be private."""


async def choose_entry(entry: SourceEntry, typed_url: str, settings: Settings) -> Chosen:
    """`entry` stays as it is if the site is down, or if its options are meant for that very page."""
    options = entry.options
    if options.own_spec or options.render:
        return Chosen(entry)
    request = FeedDefinition(typed_url, source_settings(options, settings), typed=True)
    try:
        async with Fetcher() as fetcher:
            choice = await choose_source(fetcher, request)
    except FeedwrightError as error:
        log.warning("The address is saved unchecked. %s", error)
        return Chosen(entry)
    if options.headers and origin_of(choice.url) != origin_of(entry.url):
        return Chosen(entry, "The address is kept, so that its headers go to no other site.")
    return Chosen(replace(entry, url=choice.url), choice.reason, host_of(choice.url) == host_of(entry.url))
