"""feedwright article: one story's full text."""

from __future__ import annotations

from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from feedwright.cli import options
from feedwright.cli.logs import log
from feedwright.cli.output import write_output
from feedwright.cli.reading_options import read_local

if TYPE_CHECKING:
    from feedwright.article.extraction import ArticleReading
    from feedwright.settings import Settings


@click.command()
@click.argument("url", required=False)
@options.format_option("json", "markdown", "text", "html", default="json")
@options.setting_option(
    "--extractor", setting="content_extractor", metavar="NAME", help="The extractor to try first."
)
@options.local_options
@options.net_options
@options.output_option
@options.pass_settings
def command(
    settings: Settings, url: str | None, fmt: str, file: str | None, base_url: str | None, output: Path | None
) -> None:
    """Print a story's full text, with its title, authors and date."""
    from feedwright.article.document import format_article
    from feedwright.article.extraction import KnownFacts, read_article
    from feedwright.article.extractors import build_chain

    local = read_local(file, base_url, settings, has_url=url is not None)
    chain = build_chain(settings)
    read_options = settings.read_options(datetime.now(UTC))
    if local:
        reading = read_article(local.content, local.url, None, chain, read_options, KnownFacts())
    else:
        reading = _fetch(url or "", settings)
    if wall := reading.paywall:
        log.warning("%s", wall.message, extra={"code": wall.code, "hint": wall.hint})
    write_output(format_article(reading.article, fmt, read_options.zone), output)


def _fetch(typed: str, settings: Settings) -> ArticleReading:
    import asyncio

    from feedwright.fetch.fetcher import Fetcher
    from feedwright.fetch.options import FetchOptions
    from feedwright.model.addresses import normalize_address
    from feedwright.pipeline.full_text import fetch_article
    from feedwright.pipeline.pages import PageLoader

    async def fetch(url: str) -> ArticleReading:
        fetch_options = FetchOptions.from_settings(settings).for_source(url, typed=True)
        async with Fetcher() as fetcher:
            return await fetch_article(PageLoader(fetcher), url, fetch_options, settings)

    return asyncio.run(fetch(normalize_address(typed)))
