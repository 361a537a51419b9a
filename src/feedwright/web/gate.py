"""The checks and headers that every request meets.

Forged requests are told by the `Sec-Fetch-Site` and `Origin` headers that browsers add, so forms need no
hidden token. A route may send its own value for any of the security headers.
"""

from __future__ import annotations

import logging
import re
import secrets
import time
from collections.abc import Callable
from functools import lru_cache
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from feedwright.model.errors import FeedwrightError, InputError
from feedwright.settings import Settings
from feedwright.web.access import is_loopback
from feedwright.web.limits import RateLimit
from feedwright.web.problems import BodyTooLargeError, ForbiddenError, Problem, UnknownHostError

log = logging.getLogger(__name__)

CONTENT_POLICY = (
    "default-src 'self'; img-src * data:; object-src 'none'; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'self'"
)
_SECURITY_HEADERS = (
    (b"content-security-policy", CONTENT_POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    # Feed addresses are secrets. With `no-referrer`, browsers would also hide the origin of our own forms.
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
)
SAFE_METHODS = frozenset({"GET", "HEAD", "OPTIONS"})
_PROBES = frozenset({"/health", "/health/live", "/health/ready"})
_REQUEST_ID = re.compile(r"[\w.:=+/@-]{1,128}", re.ASCII)
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9_.-]+?)\.?)(?::[0-9]{1,5})?")
_LARGEST_BODY = 4 * 1024 * 1024
_BUG = Problem(500, "bug", "The server met a bug in Feedwright.", "Please report it, with the server's log.")


class Gate:
    def __init__(
        self, app: ASGIApp, settings: Settings, on_answer: Callable[[Scope, int, float], None]
    ) -> None:
        """`on_answer` hears each answer's status and seconds, before the client does."""
        self._app, self._settings, self._on_answer = app, settings, on_answer
        public = urlsplit(settings.public_base_url.lower())
        self._names = {"localhost", public.hostname, *(name.lower() for name in settings.server_names)}
        # A rebound name is sent neither token nor cookie, so a guarded server on a network may have any name.
        guarded = settings.api_tokens and not is_loopback(settings.host) and not settings.server_names
        self._any_name = bool(guarded) or "*" in self._names
        self._origins = {origin.lower().rstrip("/") for origin in settings.cors_allowed_origins}
        self._origins.add(f"{public.scheme}://{public.netloc}")
        per_minute = settings.rate_limit_per_minute
        self._limit = RateLimit(per_minute, settings.rate_limit_burst) if per_minute else None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        headers = Headers(scope=scope)
        given_id = headers.get("x-request-id", "")
        request_id = scope["request_id"] = (
            given_id if _REQUEST_ID.fullmatch(given_id) else secrets.token_hex(8)
        )
        started, began = False, time.monotonic()

        async def send_guarded(message: Message) -> None:
            nonlocal started
            if message["type"] == "http.response.start":
                started = True
                self._on_answer(scope, message["status"], time.monotonic() - began)
                own = message.get("headers", [])
                names = {name for name, _ in own}
                usual = [header for header in _SECURITY_HEADERS if header[0] not in names]
                message["headers"] = [*own, *usual, (b"x-request-id", request_id.encode())]
            await send(message)

        try:
            self._admit(scope, headers)
            if "cookie" in headers and not scope["path"].startswith("/static/"):
                await scope["app"].state.context.access.look_up_session(Request(scope))
            await self._app(scope, _bounded(receive), send_guarded)
        except Exception as error:
            if started:
                raise
            if not isinstance(error, FeedwrightError):
                log.exception("Request %s failed.", request_id)
            problem = Problem.of(error) if isinstance(error, FeedwrightError) else _BUG
            await problem.response(request_id)(scope, receive, send_guarded)

    def _admit(self, scope: Scope, headers: Headers) -> None:
        if self._settings.trust_proxy_client_ip:
            _believe_proxy(scope, headers)
        if "\0" in scope["path"] or b"%00" in scope["query_string"]:
            raise InputError("The address holds a null character.")
        host = headers.get("host", "localhost").lower()
        scope["is_own_host"] = self._is_own(host)
        # Probes come under any name and must not be throttled.
        if scope["path"] in _PROBES:
            return
        if not scope["is_own_host"]:
            raise UnknownHostError(
                f"This server does not answer to the name {host!r:.100}.",
                "Name it in the setting public_base_url or server_names.",
            )
        if scope["method"] not in SAFE_METHODS and self._is_forged(headers, host):
            raise ForbiddenError(
                "Another site may not send this request.", "To let it, add it to cors_allowed_origins."
            )
        if self._limit and not scope["path"].startswith("/static/"):
            self._limit.spend((scope.get("client") or ("",))[0])

    def _is_own(self, host: str) -> bool:
        if not (match := _HOST.fullmatch(host)):
            return False
        name = match[1] or match[2]
        # Only a name can be rebound, never a bare address.
        return self._any_name or name in self._names or name.endswith(".localhost") or _is_address(name)

    def _is_forged(self, headers: Headers, host: str) -> bool:
        origin, site = headers.get("origin", "").lower(), headers.get("sec-fetch-site")
        has_token = self._settings.api_tokens and ("authorization" in headers or "x-api-key" in headers)
        if origin in self._origins or (has_token and "*" in self._origins and "cookie" not in headers):
            return False
        if site:
            return site not in ("same-origin", "none")
        return bool(origin) and origin.partition("://")[2] != host


@lru_cache(maxsize=64)
def _is_address(name: str) -> bool:
    try:
        ip_address(name)
    except ValueError:
        return False
    return True


def _believe_proxy(scope: Scope, headers: Headers) -> None:
    """Only the last entry is the proxy's own. A client can write those before it."""
    if client := ",".join(headers.getlist("x-forwarded-for")).rpartition(",")[2].strip():
        scope["client"] = (client[:64], 0)
    if headers.get("x-forwarded-proto") == "https":
        scope["scheme"] = "https"


def _bounded(receive: Receive) -> Receive:
    size = 0

    async def receive_bounded() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        if size > _LARGEST_BODY:
            raise BodyTooLargeError(f"The request is larger than {_LARGEST_BODY // 2**20} MiB.")
        return message

    return receive_bounded
