"""JSON posted to an address, signed as Standard Webhooks lays down."""

# ruff: noqa: RUF009  # `option` makes a dataclass field.

from __future__ import annotations

import base64
import hmac
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from feedwright.deliver.channels.base import Options, option
from feedwright.deliver.channels.http import HttpChannel, encode_json
from feedwright.deliver.compose import by_feed, entries_of, notice_as_document, pack_by_size
from feedwright.fetch.options import check_headers
from feedwright.model.delivery import DeliveryResult, Digest, ItemMessage, Message, Notice
from feedwright.model.errors import SettingsError

MAX_DIGEST_BYTES = 20_000
"""What Standard Webhooks advises. A single item is never cut."""
SHORTEST_KEY = 24


@dataclass(frozen=True, kw_only=True, repr=False)
class WebhookOptions(Options):
    url: str = option("The address that gets each story as JSON.", secret=True, server=True)
    secret: list[str] = option(
        "Signs requests: whsec_ and 24 or more bytes in base64.", factory=list, secret=True
    )
    """More than one while a key is being replaced."""
    headers: dict[str, str] = option("Further request headers.", factory=dict, secret=True)


class WebhookChannel(HttpChannel[WebhookOptions]):
    options_type = WebhookOptions
    defaults: ClassVar = {"url": "webhook_url", "secret": "webhook_secret"}

    def _prepare(self, options: WebhookOptions) -> None:
        self._use_secret_url(options.url)
        self._keys = [_signing_key(secret) for secret in options.secret]
        check_headers(options.headers)
        for value in options.headers.values():
            self._secrets += [value, value.rpartition(" ")[2]]
        self._secrets += options.secret
        self._headers = options.headers

    def pack(self, entries: Sequence[ItemMessage]) -> list[Digest]:
        # A payload names one feed.
        digests = []
        for group in by_feed(entries):
            room = MAX_DIGEST_BYTES - len(encode_json({"feed": group[0].feed, "items": []}))
            digests += pack_by_size(group, lambda entry: len(encode_json(entry.item)) + 1, room)
        return digests

    async def _exchange(self, message: Message) -> DeliveryResult:
        body, key = encode_json(_payload(message)), message.idempotency_key
        headers = {"Idempotency-Key": key}
        if self._keys:
            headers |= self._signature_headers(key, body)
        # A receiver that is being deployed answers 404, and Standard Webhooks advises to retry.
        return (await self._request("POST", self._url, body, headers)).result(passing=(404,))

    def _signature_headers(self, message_id: str, body: bytes) -> dict[str, str]:
        timestamp = str(int(time.time()))
        signed = f"{message_id}.{timestamp}.".encode() + body
        signatures = (base64.b64encode(hmac.digest(key, signed, "sha256")).decode() for key in self._keys)
        return {
            "webhook-id": message_id,
            "webhook-timestamp": timestamp,
            "webhook-signature": " ".join(f"v1,{signature}" for signature in signatures),
        }


def _payload(message: Message) -> dict[str, Any]:
    if isinstance(message, Notice):
        return notice_as_document(message)
    entries = entries_of(message)
    return {"feed": entries[0].feed, "items": [entry.item for entry in entries]}


def _signing_key(secret: str) -> bytes:
    encoded = secret.strip().removeprefix("whsec_").rstrip("=")
    try:
        key = base64.b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)
    except ValueError:
        key = b""
    if len(key) < SHORTEST_KEY:
        raise SettingsError(
            f"`secret` must be whsec_ and at least {SHORTEST_KEY} bytes in base64.",
            'Make one with: echo "whsec_$(openssl rand -base64 32)"',
        )
    return key
