"""feedwright briefing"""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from feedwright.cli.channel_options import recipient_options
from feedwright.cli.options import format_option, output_option, pass_settings
from feedwright.cli.output import warn_if_misnamed, write_output

if TYPE_CHECKING:
    from feedwright.settings import Settings
    from feedwright.store import Store

_FORMATS = ("markdown", "html", "json")


@click.command()
@click.option("--topic", "names", multiple=True, metavar="NAME", help="Only this topic; repeatable.")
@click.option("--since", default="24h", show_default=True, metavar="DATE", help="Such as 3d or 2026-03-01.")
@format_option(*_FORMATS, default="markdown")
@output_option
@click.option("--send", metavar="CHANNEL", help="Send it there, in place of printing it.")
@recipient_options
@pass_settings
def command(
    settings: Settings,
    names: tuple[str, ...],
    since: str,
    fmt: str,
    output: Path | None,
    send: str | None,
    **flags: str,
) -> None:
    """Write each topic's events, the most covered first, with a summary and the outlets' links."""
    import asyncio

    from feedwright.deliver.channels import ChannelFlags
    from feedwright.deliver.outlets import every_outlet
    from feedwright.fetch.fetcher import Fetcher
    from feedwright.formats.json import to_json
    from feedwright.settings.reading import find_zone
    from feedwright.store import Store
    from feedwright.topics import documents
    from feedwright.topics.briefing import write_briefing
    from feedwright.topics.language_model import LanguageModel
    from feedwright.topics.sending import send_briefing

    async def brief(store: Store) -> None:
        async with Fetcher() as fetcher:
            channel = send and every_outlet(settings, fetcher, ChannelFlags(**flags), store).get(send)
            briefing = await write_briefing(
                store, settings, names, since, LanguageModel.of(settings, fetcher)
            )
            if output or not channel:
                write = documents.to_html if fmt == "html" else documents.to_markdown
                zone = find_zone(settings.default_timezone)
                write_output(
                    to_json(asdict(briefing), indent=2) if fmt == "json" else write(briefing, zone), output
                )
            if channel:
                is_sent = await send_briefing(store, settings, fetcher, briefing, channel)
                click.echo(f"The briefing was {'sent to' if is_sent else 'queued for'} {send}.", err=True)

    warn_if_misnamed(output, "markdown", _FORMATS)
    with Store(settings) as store:
        asyncio.run(brief(store))
