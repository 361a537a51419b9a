"""Settings of the server."""

from __future__ import annotations

from dataclasses import dataclass
from urllib.parse import urlsplit

from feedwright.model.errors import SettingsError
from feedwright.settings.values import Seconds, setting

_SHORTEST_KEY = 16
_LAST_PORT = 65535


@dataclass(frozen=True, kw_only=True)
class ServerSettings:
    host: str = setting("127.0.0.1", "The interface that `serve` listens on.")
    port: int = setting(8787, "The port that `serve` listens on. 0: any free one.")
    public_base_url: str = setting(
        "", "The address at which readers reach the server, such as https://feeds.example.org."
    )
    server_names: list[str] = setting([], "Further host names that the server answers to.")
    api_tokens: list[str] = setting([], "Tokens that open the web app, the API and /feed.", secret=True)
    open_access: bool = setting(False, "Serve on an interface other than loopback without a token.")
    feed_signing_key: str = setting(
        "", "The key of signed feed links, of 16 characters or more. Empty: the first token.", secret=True
    )
    rate_limit_per_minute: int = setting(0, "Requests that one client may make in a minute. 0: no limit.")
    rate_limit_burst: int = setting(20, "Requests that one client may make at once.", minimum=1)
    trust_proxy_client_ip: bool = setting(
        False, "Believe the X-Forwarded-For and X-Forwarded-Proto headers of one reverse proxy."
    )
    cors_allowed_origins: list[str] = setting([], "Origins whose scripts may call the server, or `*`.")
    metrics_enabled: bool = setting(False, "Serve Prometheus metrics at /metrics.")
    max_concurrent_builds: int = setting(8, "Pages that the server fetches at a time for readers.", minimum=1)
    feed_max_items: int = setting(200, "The most items in a served feed.", minimum=1)
    feed_wait: Seconds = setting(
        45, "How long a reader waits for a page that the server has not read before.", minimum=0.001
    )
    feed_retention_days: float = setting(
        30.0, "Days to keep the stories of a /feed address that nobody asks for.", minimum=1
    )
    feed_memory_bytes: int = setting(64 * 1024 * 1024, "The most bytes of rendered feeds kept in memory.")
    serve_polling: bool = setting(True, "Let `serve` poll the saved sources and deliver their items.")

    def __post_init__(self) -> None:
        if self.port > _LAST_PORT:
            raise SettingsError(f"port cannot be {self.port}.", f"Give a number up to {_LAST_PORT}.")
        if 0 < len(self.feed_signing_key) < _SHORTEST_KEY:
            raise SettingsError(f"feed_signing_key must have at least {_SHORTEST_KEY} characters.")
        if not all(token.strip() for token in self.api_tokens):
            raise SettingsError("api_tokens holds an empty token.")
        if self.public_base_url and not _is_base_address(self.public_base_url):
            raise SettingsError(
                "public_base_url is not an http or https address without a query.",
                "Write it like https://feeds.example.org.",
            )


def _is_base_address(text: str) -> bool:
    try:
        parts = urlsplit(text)
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and bool(parts.hostname) and not (parts.query or parts.fragment)
