"""The addresses of feeds. A reader cannot send a token, so each of these is enough by itself."""

from __future__ import annotations

import hmac
from dataclasses import replace
from functools import lru_cache
from urllib.parse import quote

from feedwright.settings import Settings
from feedwright.web.served.query import DEFAULT_FORMAT, FeedQuery

_SIGNATURE_DIGITS = 32


class Links:
    def __init__(self, settings: Settings, base: str = "") -> None:
        """`base` is where the server was reached. The setting `public_base_url` goes before it."""
        self._settings = settings
        self.base = (settings.public_base_url or base or listening_address(settings)).rstrip("/")

    def feed(self, query: FeedQuery, signature: str | None = None) -> str:
        """The /feed address. Unless a `signature` is given, it is signed if the server has a key or a token."""
        pairs = [*(("url", url) for url in query.urls), ("format", query.format), *query.choices()]
        if signature is None and (keys := _keys(self._settings)):
            signature = _signature(keys[0], query)
        if signature:
            pairs.append(("sig", signature))
        return f"{self.base}/feed?{_encoded(pairs)}"

    def source(self, slug: str, query: FeedQuery | None = None) -> str:
        return self._short(f"/s/{slug}", query or FeedQuery())

    def tag(self, slug: str, query: FeedQuery | None = None) -> str:
        return self._short(f"/t/{slug}", query or FeedQuery())

    def topic(self, slug: str, query: FeedQuery | None = None) -> str:
        return self._short(f"/q/{slug}", query or FeedQuery())

    def _short(self, path: str, query: FeedQuery) -> str:
        query = replace(query, full_text=False, example=None, chosen_list=None)  # A saved source has its own.
        pairs = [("format", query.format)] * (query.format != DEFAULT_FORMAT) + query.choices()
        return self.base + path + (f"?{_encoded(pairs)}" if pairs else "")


def listening_address(settings: Settings) -> str:
    host = {"0.0.0.0": "127.0.0.1", "": "127.0.0.1", "::": "::1"}.get(settings.host, settings.host)
    return f"http://[{host}]:{settings.port}" if ":" in host else f"http://{host}:{settings.port}"


def is_signed(settings: Settings, query: FeedQuery, signature: str) -> bool:
    given = signature.lower().encode()
    return any(hmac.compare_digest(_signature(key, query).encode(), given) for key in _keys(settings))


def _keys(settings: Settings) -> list[bytes]:
    """The first one signs. Links made with a token stay good after a key is set, until that token goes."""
    from_tokens = [hmac.digest(token.encode(), b"feed links", "sha256") for token in settings.api_tokens]
    return [settings.feed_signing_key.encode(), *from_tokens] if settings.feed_signing_key else from_tokens


def _signature(key: bytes, query: FeedQuery) -> str:
    choices = query.choices()
    if len(query.urls) == 1 and not choices:
        # newsworker's form, so that its links stay good.
        message = f"{query.format}\n{query.urls[0]}"
    else:
        # With no line break in it, this cannot be mistaken for the other form.
        message = _encoded([("format", query.format), *(("url", url) for url in query.urls), *choices])
    return hmac.digest(key, message.encode(errors="replace"), "sha256").hex()[:_SIGNATURE_DIGITS]


def _encoded(pairs: list[tuple[str, str]]) -> str:
    return "&".join(f"{name}={_quoted(value)}" for name, value in pairs)


@lru_cache(maxsize=4096)
def _quoted(value: str) -> str:
    return quote(value, safe="", errors="replace")
