"""The channels that one process can send to, and a way to list and try them."""

from __future__ import annotations

import secrets
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from feedwright.deliver.channels import ChannelFlags, build_channel, channel_types, type_of_channel
from feedwright.deliver.channels.stdout import StdoutChannel
from feedwright.deliver.compose import notice_as_item
from feedwright.fetch.fetcher import Fetcher
from feedwright.model.delivery import Channel, Notice
from feedwright.model.errors import FeedwrightError
from feedwright.settings import Settings
from feedwright.store.outbox import Route

STDOUT = StdoutChannel.destination


def route_of(channel: Channel) -> Route:
    return Route(channel.name, channel.destination)


class Outlets:
    def __init__(
        self,
        settings: Settings,
        fetcher: Fetcher,
        names: Sequence[str] = (),
        flags: ChannelFlags | None = None,
    ) -> None:
        """`names`, else the setting `watch_channels`, serve the sources that name no channel.

        These and the alert channel are built at once, so that a mistake shows before anything is polled.
        """
        self._settings, self._fetcher, self._flags = settings, fetcher, flags
        self._built: dict[str, Channel] = {}
        self.defaults = [self.get(name) for name in dict.fromkeys(names or settings.watch_channels)]
        self.alerts = self.get(settings.alert_channel) if settings.alert_channel else None

    def get(self, name: str) -> Channel:
        if name not in self._built:
            self._built[name] = build_channel(name, self._settings, self._fetcher, self._flags)
        return self._built[name]

    def for_route(self, route: Route) -> Channel | None:
        """None if the settings have no such channel now, or it has another recipient."""
        try:
            channel = self.get(route.channel)
        except FeedwrightError:
            return None
        return channel if route_of(channel) == route else None


class DeliveryError(FeedwrightError):
    code = "delivery_failed"


class ChannelState(NamedTuple):
    name: str
    kind: str
    state: Literal["ready", "unset", "wrong"]
    detail: str


async def describe_channels(settings: Settings) -> list[ChannelState]:
    """The named channels, then each type under its own name."""
    async with Fetcher() as fetcher:
        names = dict.fromkeys([*settings.channels, *channel_types()])
        return [_describe(name, settings, fetcher) for name in names]


def _describe(name: str, settings: Settings, fetcher: Fetcher) -> ChannelState:
    kind = type_of_channel(name, settings)
    try:
        channel = build_channel(name, settings, fetcher)
    except FeedwrightError as error:
        problem = error.message.removeprefix(f"Channel '{name}': ")
        return ChannelState(name, kind, "wrong" if name in settings.channels else "unset", problem)
    schedule = f", {channel.digest} digest" if channel.digest in ("hourly", "daily") else ""
    return ChannelState(name, kind, "ready", channel.destination + schedule)


async def send_sample(name: str, settings: Settings, flags: ChannelFlags) -> str:
    """Send one made-up story and say where it went, or raise `DeliveryError`."""
    text = f"If you can read this, the channel '{name}' works."
    sample = notice_as_item(
        Notice("A test from Feedwright", text, secrets.token_hex(32), "https://example.org/")
    )
    sample.item["pubdate"] = datetime.now(UTC).replace(microsecond=0)
    async with Fetcher() as fetcher:
        channel = build_channel(name, settings, fetcher, flags)
        result = await channel.send(sample)
    if result.status == "success":
        return f"Sent a test to {channel.destination}. {result.detail}".strip()
    hint = "`watch` would try again." if result.status == "retryable" else "Check the channel's settings."
    raise DeliveryError(f"Channel '{name}' did not deliver the test: {result.detail}", hint)
