"""The channels that one process can send to, and a way to list and try them."""

from __future__ import annotations

import secrets
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from feedwright.deliver.channels import (
    ChannelFlags,
    build_channel,
    build_stored,
    channel_types,
    type_of_channel,
)
from feedwright.deliver.compose import notice_as_item
from feedwright.deliver.documents import DigestWriter
from feedwright.fetch.fetcher import Fetcher
from feedwright.model.delivery import NAMED, Channel, Notice, Route
from feedwright.model.delivery import STDOUT as STDOUT
from feedwright.model.errors import FeedwrightError
from feedwright.settings import Settings
from feedwright.store import Connection, Store, channels
from feedwright.store.channel_roles import Roles, read_roles
from feedwright.store.channels import StoredChannel


class ChannelState(NamedTuple):
    name: str
    kind: str
    state: Literal["ready", "failing", "unset", "wrong"]
    detail: str


class Outlets:
    def __init__(
        self,
        settings: Settings,
        fetcher: Fetcher,
        names: Sequence[str] = (),
        flags: ChannelFlags | None = None,
        *,
        store: Store | None = None,
        otherwise: Sequence[str] = (),
    ) -> None:
        """A source that names no channel gets `names`, else `watch_channels`, the store's defaults or `otherwise`.

        These and the alert channel are built at once, so that a mistake shows before anything is polled.
        Without `store`, the channels can be listed and tried, but nothing may be queued for them.
        """
        self.write_digest: DigestWriter | None = None
        self._settings, self._fetcher, self._flags, self._store = settings, fetcher, flags, store
        self._default_names = list(dict.fromkeys(names or settings.watch_channels))
        self._otherwise = otherwise
        self._built: dict[str, Channel] = {}
        self._stored: dict[str, StoredChannel] = {}
        self._roles = Roles()
        if store:
            with store.reading() as connection:
                self._stored = self._read_stored(connection)
                self._roles = read_roles(connection)
            self._settle_routes(store)
        for name in filter(None, [*(self._default_names or otherwise), settings.alert_channel]):
            self.get(name)

    @property
    def names(self) -> list[str]:
        """The channels of the settings, then those of the store."""
        return [*self._settings.channels, *self._stored]

    @property
    def defaults(self) -> list[Channel]:
        names = self._default_names or self._roles.defaults or self._otherwise
        return [channel for name in names if (channel := self._find(name))]

    @property
    def alerts(self) -> Channel | None:
        name = self._settings.alert_channel or self._roles.alerts
        return self._find(name) if name else None

    async def refresh(self) -> None:
        """Take up what any process has changed among the stored channels."""
        if self._store:
            self._roles = await self._store.read(read_roles)
        if self._store and (stored := await self._store.read(self._read_stored)) != self._stored:
            for name in stored.keys() | self._stored.keys():
                if stored.get(name) != self._stored.get(name):
                    self._built.pop(name, None)
            self._stored = stored

    def get(self, name: str) -> Channel:
        if name not in self._built:
            channel: Channel
            if stored := self._stored.get(name):
                channel = build_stored(name, stored.kind, stored.options, self._settings, self._fetcher)
                channel.route = Route(name, stored.keyed_by)
            else:
                channel = build_channel(name, self._settings, self._fetcher, self._flags, self.names)
            self._built[name] = channel
        return self._built[name]

    def is_in_settings(self, name: str) -> bool:
        return name in self._settings.channels

    def route_for(self, name: str) -> Route:
        """A named channel's route, even while it cannot be built."""
        if channel := self._find(name):
            return channel.route
        return Route(name, self._stored[name].keyed_by if name in self._stored else NAMED)

    def for_route(self, route: Route) -> Channel | None:
        """None if there is no such channel now, or flags give it another recipient."""
        channel = self._find(route.channel)
        return channel if channel and channel.route == route else None

    def describe(self, *, named_only: bool = False) -> list[ChannelState]:
        """The named channels, then each type under its own name."""
        types = () if named_only else channel_types()
        return [self._describe(name) for name in dict.fromkeys([*self.names, *types])]

    async def describe_with_health(self) -> list[ChannelState]:
        """As `describe`, with the error of each channel whose last attempt failed."""

        def with_health(connection: Connection, row: ChannelState) -> ChannelState:
            error = row.state == "ready" and channels.health_of(connection, self.route_for(row.name)).error
            return row._replace(state="failing", detail=f"{row.detail}: {error}") if error else row

        rows = self.describe()
        return [await self._store.read(with_health, row) for row in rows] if self._store else rows

    def _describe(self, name: str) -> ChannelState:
        kind = self._stored[name].kind if name in self._stored else type_of_channel(name, self._settings)
        try:
            channel = self.get(name)
        except FeedwrightError as error:
            problem = error.message.removeprefix(f"Channel '{name}': ")
            return ChannelState(name, kind, "wrong" if name in self.names else "unset", problem)
        schedule = f", {channel.digest} digest" if channel.digest in ("hourly", "daily") else ""
        return ChannelState(name, kind, "ready", channel.destination + schedule)

    def _find(self, name: str) -> Channel | None:
        try:
            return self.get(name)
        except FeedwrightError:
            return None

    def _read_stored(self, connection: Connection) -> dict[str, StoredChannel]:
        stored = channels.list_stored(connection)
        return {name: one for name, one in stored.items() if name not in self._settings.channels}

    def _settle_routes(self, store: Store) -> None:
        with store.reading() as connection:
            known = channels.known_routes(connection)
        for channel in filter(None, map(self._find, self._settings.channels)):
            name, recipient = channel.name, channel.destination
            if channel.route.destination != NAMED:
                continue
            if name in known and known[name][1] == recipient:
                channel.route = Route(name, known[name][0])
                continue
            is_type = name.lower() == type_of_channel(name, self._settings).lower()
            with store.writing() as connection:
                channel.route = channels.settle_route(connection, name, recipient, shared_with_flags=is_type)


def every_outlet(
    settings: Settings, fetcher: Fetcher, flags: ChannelFlags | None, store: Store | None
) -> Outlets:
    """For a command that looks at the channels, and so must not fail over a wrong one."""
    return Outlets(settings.replace(watch_channels=[], alert_channel=""), fetcher, (), flags, store=store)


class DeliveryError(FeedwrightError):
    code = "delivery_failed"


async def send_sample(channel: Channel) -> str:
    """Send one made-up story and say where it went, or raise `DeliveryError`."""
    text = f"If you can read this, the channel '{channel.name}' works."
    sample = notice_as_item(
        Notice("A test from Feedwright", text, secrets.token_hex(32), "https://example.org/")
    )
    sample.item["pubdate"] = datetime.now(UTC).replace(microsecond=0)
    result = await channel.send(sample)
    if result.status == "success":
        return f"Sent a test to {channel.destination}. {result.detail}".strip()
    hint = (
        "A story would be tried again." if result.status == "retryable" else "Check the channel's settings."
    )
    raise DeliveryError(f"Channel '{channel.name}' did not deliver the test: {result.detail}", hint)
