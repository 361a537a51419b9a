"""Settings of the store and the watcher."""

from __future__ import annotations

from dataclasses import dataclass

from feedwright.model.errors import SettingsError
from feedwright.settings.values import Seconds, setting


@dataclass(frozen=True, kw_only=True)
class WatchSettings:
    database_url: str = setting(
        "", "A postgresql:// address or a SQLite file. Empty: feedwright.db in `home`.", secret=True
    )
    watch_interval: Seconds = setting(300.0, "The time between polls of an address named to `watch`.")
    watch_min_interval: Seconds = setting(
        300.0, "The least time between polls of a source that adapts.", minimum=1
    )
    watch_max_interval: Seconds = setting(
        21600.0, "The most time between polls of a source that adapts or keeps failing."
    )
    watch_max_pages: int = setting(1, "Pages of a listing that each poll reads.", minimum=1)
    watch_catch_up_pages: int = setting(
        20, "Further pages that a poll reads until it meets a known story. 0 reads none."
    )
    watch_concurrency: int = setting(128, "Sources that one process polls at a time.", minimum=1)
    watch_channels: list[str] = setting([], "Channels for the sources that name none.")
    worker_takeover: Seconds = setting(
        30.0, "The silence after which other workers take over a worker's hosts.", minimum=1
    )
    deliver_updates: bool = setting(False, "Also deliver edits to an item's title or text.")
    alert_channel: str = setting("", "The channel that hears when a source breaks and when it recovers.")
    alert_after_failures: int = setting(
        3, "Polls in a row that must fail or be empty before an alert.", minimum=1
    )
    digest_hour: int = setting(8, "The hour, in `default_timezone`, at which daily digests go out.")
    delivery_retries: int = setting(
        3, "Attempts at a message before a bounded run leaves it for the next.", minimum=1
    )
    delivery_backoff: Seconds = setting(1.0, "The wait before a message's second attempt. It doubles.")
    delivery_retry_days: float = setting(7.0, "Days of failed attempts before a message is parked.")
    delivered_retention_days: int = setting(30, "Days to remember a sent message. 0 is for ever.")
    history_retention_days: int = setting(365, "Days to keep a story after it left its page. 0 is for ever.")

    def __post_init__(self) -> None:
        if self.digest_hour > 23:
            raise SettingsError(f"digest_hour cannot be {self.digest_hour}.", "Give an hour from 0 to 23.")
