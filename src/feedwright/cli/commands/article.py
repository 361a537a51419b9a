"""feedwright article: one story's full text."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from feedwright.cli import options
from feedwright.cli.output import write_output
from feedwright.cli.reading_options import read_local

if TYPE_CHECKING:
    from feedwright.model.response import Response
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
    from feedwright.model.response import Response

    local = read_local(file, base_url, settings, has_url=url is not None)
    chain = build_chain(settings)
    page = Response(url=local.url, body=local.content) if local else _fetch(url or "", settings)
    read_options = settings.read_options(page.fetched_at, page.headers.get("content-language"))
    reading = read_article(page.body, page.url, page.content_type, chain, read_options, KnownFacts())
    write_output(format_article(reading.article, fmt, read_options.zone), output)


def _fetch(typed: str, settings: Settings) -> Response:
    import asyncio

    from feedwright.fetch.fetcher import Fetcher
    from feedwright.fetch.options import FetchOptions
    from feedwright.model.addresses import normalize_address

    async def fetch(url: str) -> Response:
        async with Fetcher() as fetcher:
            return await fetcher.fetch(url, FetchOptions.from_settings(settings).for_source(url, typed=True))

    return asyncio.run(fetch(normalize_address(typed)))
