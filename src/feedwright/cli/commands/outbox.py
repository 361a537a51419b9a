"""feedwright outbox"""

from __future__ import annotations

from datetime import UTC, datetime
from typing import TYPE_CHECKING

import click

from feedwright.cli.logs import log
from feedwright.cli.options import combine, format_option, pass_settings
from feedwright.cli.output import EXIT_FAILURE, write_output

if TYPE_CHECKING:
    from feedwright.settings import Settings
    from feedwright.store.outbox import QueuedMessage

_channel_option = click.option("--channel", metavar="NAME", help="Only this channel's messages.")
_choice = combine(
    click.argument("ids", nargs=-1, type=int, metavar="[ID]..."),
    _channel_option,
    click.option("--all", "everything", is_flag=True, help="Every pending and parked message."),
)


@click.group()
def command() -> None:
    """See, retry or drop the messages that have not gone out."""


@command.command("list")
@_channel_option
@format_option("text", "json", default="text")
@pass_settings
def list_messages(settings: Settings, channel: str | None, fmt: str) -> None:
    """Show pending messages, and parked ones with the reason for their refusal."""
    from feedwright.cli.output import relative_time, text_table
    from feedwright.deliver.backlog import describe_message
    from feedwright.formats.json import to_json
    from feedwright.store import Store, outbox

    with Store(settings) as store, store.reading() as connection:
        entries = outbox.list_messages(connection, channel=channel)
    now = datetime.now(UTC)

    def row(entry: QueuedMessage) -> tuple[object, ...]:
        note = entry.error or (f"Digest {relative_time(entry.due_at, now)}" if entry.due_at > now else "")
        queued = relative_time(entry.created_at, now)
        source = (entry.source_name or entry.source or "")[:25]
        return entry.id, entry.status, entry.channel, source, queued, entry.attempts, entry.title[:50], note

    if fmt == "json":
        write_output(to_json(list(map(describe_message, entries)), indent=2))
    elif entries:
        headings = ("ID", "STATUS", "CHANNEL", "SOURCE", "QUEUED", "TRIES", "TITLE", "REASON")
        write_output("\n".join(text_table(headings, map(row, entries))))
    else:
        click.echo("No message is waiting.", err=True)


@command.command()
@_choice
@click.option("--to", metavar="NAME", help="Send them to this channel instead.")
@click.option("--webhook", metavar="URL", help="Send them to this address.")
@pass_settings
def retry(
    settings: Settings,
    ids: tuple[int, ...],
    channel: str | None,
    everything: bool,
    to: str | None,
    webhook: str | None,
) -> None:
    """Send messages now, all of them unless some are named, or say why they cannot go.

    Exits 1 if a channel was tried and failed.
    """
    import asyncio

    from feedwright.deliver import backlog
    from feedwright.deliver.channels import ChannelFlags
    from feedwright.deliver.outlets import Outlets
    from feedwright.fetch.fetcher import Fetcher
    from feedwright.store import Store
    from feedwright.topics.sending import digest_writer

    async def send(store: Store) -> backlog.Retried:
        async with Fetcher() as fetcher:
            flags = ChannelFlags(webhook=webhook)
            outlets = Outlets(settings.replace(watch_channels=[]), fetcher, flags=flags, store=store)
            outlets.write_digest = digest_writer(store, settings, fetcher)
            target = outlets.get(to or "webhook").route if to or webhook else None
            return await backlog.retry(
                store, outlets, settings, () if everything else ids, channel, target=target
            )

    with Store(settings) as store:
        retried = asyncio.run(send(store))
    write_output(f"Queued again: {retried.queued}.\nSent: {retried.sent}.")
    for reason in retried.reasons:
        log.warning("%s", reason)
    if retried.has_failed:
        raise click.exceptions.Exit(EXIT_FAILURE)


@command.command()
@_choice
@pass_settings
def drop(settings: Settings, ids: tuple[int, ...], channel: str | None, everything: bool) -> None:
    """Give up on messages for good."""
    from feedwright.deliver.backlog import choose_messages
    from feedwright.store import Store, outbox

    if not (ids or channel or everything):
        raise click.UsageError("Say which: ids from `outbox list`, --channel NAME or --all.")
    with Store(settings) as store, store.writing() as connection:
        entries = choose_messages(connection, () if everything else ids, channel)
        count = outbox.finish(connection, [entry.id for entry in entries], "dropped", datetime.now(UTC))
    write_output(f"Dropped: {count}.")
