"""`feedwright channels`: see and try delivery channels."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from feedwright.cli.channel_options import recipient_options
from feedwright.cli.options import pass_settings
from feedwright.cli.output import EXIT_FAILURE, write_output

if TYPE_CHECKING:
    from feedwright.settings import Settings


@click.group()
def command() -> None:
    """List delivery channels, or send one a test."""


@command.command("list")
@pass_settings
def list_channels(settings: Settings) -> None:
    """Show every channel, with its recipient or what it still needs. Nothing is sent.

    Exits 1 if a channel under `channels` in the settings is wrong.
    """
    import asyncio

    from feedwright.cli.output import text_table
    from feedwright.deliver.outlets import describe_channels

    channels = asyncio.run(describe_channels(settings))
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

    from feedwright.deliver.channels import ChannelFlags
    from feedwright.deliver.outlets import send_sample

    click.echo(asyncio.run(send_sample(name, settings, ChannelFlags(**flags))), err=True)
