"""`feedwright channels`: see and try delivery channels."""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from typing import TYPE_CHECKING

import click

from feedwright.cli.channel_options import recipient_options
from feedwright.cli.options import pass_settings
from feedwright.cli.output import EXIT_FAILURE, write_output

if TYPE_CHECKING:
    from feedwright.deliver.outlets import ChannelState, Outlets
    from feedwright.settings import Settings


@click.group()
def command() -> None:
    """List delivery channels, or send one a test."""


@command.command("list")
@pass_settings
def list_channels(settings: Settings) -> None:
    """Show every channel, with its recipient or what it still needs. Nothing is sent.

    Exits 1 if a named channel is wrong.
    """
    import asyncio

    from feedwright.cli.output import text_table

    async def describe() -> list[ChannelState]:
        async with _outlets(settings) as outlets:
            return await outlets.describe_with_health()

    channels = asyncio.run(describe())
    rows = [(channel.name, channel.kind, channel.state, channel.detail) for channel in channels]
    write_output("\n".join(text_table(("NAME", "TYPE", "STATE", "DETAIL"), rows)))
    if any(channel.state == "wrong" for channel in channels):
        raise click.exceptions.Exit(EXIT_FAILURE)


@command.command("test")
@click.argument("name")
@recipient_options
@pass_settings
def test_channel(settings: Settings, name: str, **flags: str) -> None:
    """Send one sample story through the channel NAME, with its template."""
    import asyncio

    from feedwright.deliver.outlets import send_sample

    async def send() -> str:
        async with _outlets(settings, **flags) as outlets:
            return await send_sample(outlets.get(name))

    click.echo(asyncio.run(send()), err=True)


@asynccontextmanager
async def _outlets(settings: Settings, **flags: str) -> AsyncIterator[Outlets]:
    """No database is made just to find that it holds no channel."""
    from feedwright.deliver.channels import ChannelFlags
    from feedwright.deliver.outlets import every_outlet
    from feedwright.fetch.fetcher import Fetcher
    from feedwright.store.database import Store, sqlite_file

    file = sqlite_file(settings)
    with nullcontext() if file and not file.exists() else Store(settings) as store:
        async with Fetcher() as fetcher:
            yield every_outlet(settings, fetcher, ChannelFlags(**flags), store)
