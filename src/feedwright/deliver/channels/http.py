"""What channels that speak HTTP share: one guarded request, and what its answer means."""

from __future__ import annotations

import json
import math
import re
from abc import abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cached_property
from urllib.parse import parse_qsl, unquote, urlsplit

from feedwright.deliver.channels.base import BaseChannel, OptionsT, fingerprint
from feedwright.fetch.options import FetchOptions, basic_authorization
from feedwright.fetch.policy import AddressPolicy
from feedwright.formats.json import to_json
from feedwright.model.addresses import AddressError, host_of, normalize_address, without_credentials
from feedwright.model.delivery import DeliveryResult, Message
from feedwright.model.errors import FeedwrightError, SettingsError
from feedwright.model.fetch_errors import BlockedAddressError
from feedwright.model.response import MAX_RETRY_AFTER, Response
from feedwright.settings import Settings

_PASSING_REFUSALS = frozenset({408, 425, 429})
_ADDRESS_FAULTS = frozenset({401, 402, 404, 405, 407})
"""No other message would fare better."""
_GONE_REST = min(86400.0, MAX_RETRY_AFTER)
_SHORTEST_TOKEN = 8
"""Shorter parts of a secret address are words such as `hooks`."""


def is_passing(status: int) -> bool:
    return status >= 500 or status in _PASSING_REFUSALS


class ServiceReply:
    """A service's reply, whose body may be JSON, a bare word or anything else."""

    def __init__(self, response: Response) -> None:
        self.status = response.status
        self.headers = response.headers
        self._response = response

    @property
    def allowance_spent(self) -> bool:
        return self.status == 429 or self.headers.get("x-ratelimit-remaining") == "0"

    def field(self, *path: str) -> object:
        value = self._json
        for key in path:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def result(
        self, wait: float | None = None, *, gone: Collection[int] = (410,), passing: Collection[int] = ()
    ) -> DeliveryResult:
        """`wait` is the pause that the service asks for in its own way, besides Retry-After.

        `gone` are the statuses by which it says that the address takes no message any more.
        `passing` are retried, besides those that always are.
        """
        wait = max((pause for pause in (wait, self._response.retry_after) if pause is not None), default=None)
        if 200 <= self.status < 300:
            return DeliveryResult("success", retry_after=wait)
        detail = f"HTTP {self.status}: {self._explanation()}".removesuffix(": ")
        if is_passing(self.status) or self.status in passing:
            return DeliveryResult("retryable", detail, wait)
        if self.status in gone:
            return DeliveryResult("terminal", detail, _GONE_REST, "channel")
        if self.status < 400 or self.status in _ADDRESS_FAULTS:
            return DeliveryResult("terminal", detail, blame="channel")
        # A firewall also answers 403 to the words of one story.
        return DeliveryResult("terminal", detail, blame="either" if self.status == 403 else "message")

    @cached_property
    def _json(self) -> object:
        try:
            return json.loads(self._response.body)
        except (ValueError, RecursionError):
            return None

    def _explanation(self) -> str:
        if 300 <= self.status < 400:
            return "Redirects are not followed. Give the channel the final address."
        for key in ("description", "error", "message"):
            if isinstance(words := self.field(key), str):
                return words
        text = self._response.body.decode(errors="replace").strip()
        return "" if text.startswith("<") else text


class HttpChannel(BaseChannel[OptionsT]):
    _url: str
    _headers: Mapping[str, str] = {}

    @property
    def host(self) -> str:
        return host_of(self._url)

    @abstractmethod
    async def _exchange(self, message: Message) -> DeliveryResult: ...

    async def _attempt(self, message: Message) -> DeliveryResult:
        try:
            return await self._exchange(message)
        except (BlockedAddressError, AddressError) as error:
            return DeliveryResult("terminal", str(error), blame="channel")
        except FeedwrightError as error:
            return DeliveryResult("retryable", error.message)

    async def _request(
        self, method: str, url: str, payload: object, headers: Mapping[str, str] | None = None
    ) -> ServiceReply:
        """`payload` is the body's bytes, or a value to send as JSON."""
        response = await self._surroundings.fetcher.send(
            method,
            url,
            self._fetch_options,
            body=payload if isinstance(payload, bytes) else encode_json(payload),
            headers={"Content-Type": "application/json", **self._headers, **(headers or {})},
        )
        return ServiceReply(response)

    @cached_property
    def _fetch_options(self) -> FetchOptions:
        return service_options(
            self._surroundings.settings, self.host, is_trusted=self._surroundings.is_trusted
        )

    def _use_bearer_token(self, token: str) -> None:
        self._secrets = [token]
        self._headers = {"Authorization": f"Bearer {token}"}

    def _use_secret_url(self, typed: str) -> None:
        """Post to an address that is itself the credential."""
        self._url = checked_url(typed, "url")
        parts = urlsplit(self._url)
        pieces = [parts.path, parts.query, *parts.path.split("/"), *dict(parse_qsl(parts.query)).values()]
        tokens = [piece for piece in pieces if len(piece) >= _SHORTEST_TOKEN]
        login = [parts.password or "", *basic_authorization(self._url).values()]
        self._secrets = [form for secret in (*tokens, *login) for form in (secret, unquote(secret))]
        identity = fingerprint(without_credentials(self._url))
        self.destination = f"{self._surroundings.kind}:{parts.hostname}#{identity}"


def service_options(settings: Settings, host: str, *, is_trusted: bool) -> FetchOptions:
    options = replace(FetchOptions.from_settings(settings), max_bytes=settings.delivery_max_response_bytes)
    if is_trusted:
        options = replace(options, policy=options.policy.trusting(host))
    try:
        AddressPolicy().check_host(host)
    except BlockedAddressError:
        # A proxy would look for a private address on its own network.
        return replace(options, proxy="", trust_env_proxy=False)
    return options


def checked_url(typed: str, option: str) -> str:
    try:
        return normalize_address(typed)
    except AddressError:
        raise SettingsError(f"`{option}` is no http or https address.") from None


def checked_server(typed: str, option: str) -> str:
    """An address to put a path after."""
    return checked_url(typed, option).rstrip("/")


def checked_token(typed: str) -> str:
    token = typed.strip()
    if not re.fullmatch(r"[\w:.~+/=-]+", token, re.ASCII):
        raise SettingsError("`token` holds a space or another character that no token has.")
    return token


def encode_json(value: object) -> bytes:
    return to_json(value).encode()


def seconds(value: object, per_second: int = 1) -> float | None:
    """A pause from a service's answer, or None where it is no number."""
    try:
        number = float(str(value)) / per_second
    except ValueError:
        return None
    return min(max(number, 0), MAX_RETRY_AFTER) if math.isfinite(number) else None
