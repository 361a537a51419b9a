"""Options that say where watched items go."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import click

from feedwright.cli.options import combine, format_option, setting_option
from feedwright.formats import FORMATS

if TYPE_CHECKING:
    from feedwright.deliver.channels import ChannelFlags
    from feedwright.settings import Settings

recipient_options = combine(
    click.option("--webhook", metavar="URL", help="The address for the channel 'webhook'."),
    click.option("--smtp-recipient", metavar="ADDRESS", help="The recipient for the channel 'smtp'."),
    click.option("--telegram-chat-id", metavar="ID", help="The chat for the channel 'telegram'."),
)

channel_options = combine(
    click.option("--channel", "channels", multiple=True, metavar="NAME", help="Where items go; repeatable."),
    recipient_options,
    setting_option(
        "--alert-channel", setting="alert_channel", metavar="NAME", help="Hears when a source breaks."
    ),
    format_option(*FORMATS, default="json"),
)


def default_channels(given: Mapping[str, Any], settings: Settings) -> Sequence[str]:
    """For the sources that name none. Empty if neither a flag nor the settings choose any."""
    return given["channels"] or (["webhook"] if given["webhook"] else settings.watch_channels)


def channel_flags(given: Mapping[str, Any]) -> ChannelFlags:
    from feedwright.deliver.channels import ChannelFlags

    flags = {name: given[name] for name in ("webhook", "smtp_recipient", "telegram_chat_id")}
    return ChannelFlags(**flags, format=given["fmt"])
