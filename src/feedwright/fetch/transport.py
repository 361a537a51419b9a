"""One request and its answer, over a connection that the address policy allows."""

from __future__ import annotations

import os
import socket
import ssl
import zlib
from collections import OrderedDict
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import lru_cache
from time import monotonic
from typing import Any, NamedTuple
from urllib.parse import SplitResult, unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
import aiohttp_socks
from aiohttp.abc import AbstractResolver, ResolveResult
from aiohttp.http_exceptions import HttpProcessingError
from yarl import URL

from feedwright.fetch.options import FetchOptions, basic_authorization, login_in
from feedwright.fetch.policy import is_public, look_up, private_address_error
from feedwright.model import fetch_errors
from feedwright.model.addresses import without_credentials
from feedwright.model.errors import SettingsError
from feedwright.model.response import Response
from feedwright.settings.folders import expand_path

_PROXY_SCHEMES = ("http", "https", "socks4", "socks4a", "socks5", "socks5h")

# Enough of an error page to tell a bot challenge.
_ERROR_PAGE_BYTES = 256 * 1024
# Content security policies outgrow aiohttp's 8 KiB.
_MAX_HEADER_BYTES = 64 * 1024
# Cookies and preload links outnumber aiohttp's 128.
_MOST_HEADERS = 1000
# OpenSSL's codes for a certificate whose issuer is neither sent nor known.
_ISSUER_MISSING = frozenset({2, 20, 21})
# aiohttp puts no bound on idle connections, and thousands of hosts would use up the file descriptors.
_MAX_IDLE_HOSTS = 100
_KEEP_ALIVE_SECONDS = 5
# The text of an OSError, because the failures of a host's several addresses are joined as text.
_PRIVATE_MARK = "private address refused"
_SENT_BACK = frozenset({"location", "etag", "last-modified"})
_SOCKS_ERRORS = (
    aiohttp_socks.ProxyError,
    aiohttp_socks.ProxyConnectionError,
    aiohttp_socks.ProxyTimeoutError,
)


def choose_proxy(url: str, options: FetchOptions) -> SplitResult | None:
    text = options.proxy.strip()
    if not text and options.trust_env_proxy:
        target, proxies = urlsplit(url), getproxies()
        if not proxy_bypass(target.netloc):
            text = proxies.get(target.scheme) or proxies.get("all", "")
    return _parse_proxy(text) if text else None


def _parse_proxy(text: str) -> SplitResult:
    try:
        proxy = urlsplit(text if "://" in text else f"http://{text}")
        if proxy.scheme in _PROXY_SCHEMES and proxy.hostname and proxy.port != 0:
            return proxy
    except ValueError:
        pass
    # The address is left out because it may hold a password.
    raise SettingsError(
        "The proxy's address is not valid.",
        f"Write it as SCHEME://[USER:PASSWORD@]HOST:PORT, with one of {', '.join(_PROXY_SCHEMES)}.",
    )


class Answer(NamedTuple):
    response: Response
    set_cookies: list[str]


class Transport:
    def __init__(self) -> None:
        # Two pools, so that a request which must stay public never reuses a connection to a private host.
        self._sessions: dict[bool, aiohttp.ClientSession] = {}
        self._kept_alive: OrderedDict[str, float] = OrderedDict()

    async def close(self) -> None:
        while self._sessions:
            await self._sessions.popitem()[1].close()

    async def exchange(
        self,
        method: str,
        url: str,
        headers: Mapping[str, str],
        body: bytes | None,
        options: FetchOptions,
        on_head: Callable[[Response], None] | None = None,
    ) -> Answer:
        """Errors name the host alone, since a path may hold a token. The caller sets the deadline.

        `on_head` is given the answer before its body is read.
        """
        target = URL(url, encoded=True)
        host = target.raw_host or ""
        options.policy.check_host(host)
        proxy = choose_proxy(url, options)
        private = options.policy.allows_private(host)
        if proxy and not private and not options.trusted_proxy:
            await options.policy.resolve(host)
        arguments: dict[str, Any] = {"headers": dict(headers), "data": body, "ssl": _tls(options)}
        if login := login_in(headers):
            arguments["middlewares"] = [aiohttp.DigestAuthMiddleware(*login)]
        if not self._may_keep_alive(host):
            arguments["headers"]["Connection"] = "close"
        if proxy and proxy.scheme.startswith("http"):
            arguments["proxy"] = without_credentials(proxy.geturl())
            proxy_login = basic_authorization(proxy.geturl(), "Proxy-Authorization")
            # Inside a tunnel, a request's own headers would reach the site.
            arguments.setdefault("proxy_headers" if target.scheme == "https" else "headers", {}).update(
                proxy_login
            )
        try:
            async with (
                self._session(proxy, private) as session,
                session.request(method, target, allow_redirects=False, **arguments) as reply,
            ):
                if proxy and reply.status == 407:
                    raise fetch_errors.ProxyError("The proxy wants a user name and password that it knows.")
                head = Response(url=url, status=reply.status, headers=_headers(reply), body=b"")
                if on_head:
                    on_head(head)
                response = replace(head, body=await _body(reply, host, options))
                return Answer(response, reply.headers.getall("Set-Cookie", []))
        except (aiohttp.ClientError, HttpProcessingError, OSError, EOFError, *_SOCKS_ERRORS) as error:
            raise _explain(error, host, proxy is not None) from None

    @asynccontextmanager
    async def _session(
        self, proxy: SplitResult | None, private: bool
    ) -> AsyncIterator[aiohttp.ClientSession]:
        if proxy and proxy.scheme.startswith("socks"):
            # A SOCKS connector serves one proxy, and each source may have its own.
            async with _new_session(_socks_connector(proxy)) as session:
                yield session
            return
        private = private or proxy is not None
        if private not in self._sessions:
            connector = aiohttp.TCPConnector(
                limit=0,
                keepalive_timeout=_KEEP_ALIVE_SECONDS,
                resolver=_Resolver(),
                socket_factory=None if private else _public_socket,
            )
            self._sessions[private] = _new_session(connector)
        yield self._sessions[private]

    def _may_keep_alive(self, host: str) -> bool:
        now, recent = monotonic(), self._kept_alive
        while recent and next(iter(recent.values())) < now - _KEEP_ALIVE_SECONDS:
            recent.popitem(last=False)
        if host not in recent and len(recent) >= _MAX_IDLE_HOSTS:
            return False
        recent[host] = now
        recent.move_to_end(host)
        return True


class _Resolver(AbstractResolver):
    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        return [
            ResolveResult(
                hostname=host,
                host=address,
                port=port,
                family=socket.AF_INET6 if ":" in address else socket.AF_INET,
                proto=0,
                flags=socket.AI_NUMERICHOST,
            )
            for address in await look_up(host)
        ]

    async def close(self) -> None:
        """There is nothing to release."""


def _public_socket(address: aiohttp.AddrInfoType) -> socket.socket:
    """Checking here, as the socket is made, leaves no gap for a name to resolve differently."""
    family, kind, protocol, _, destination = address
    if not is_public(str(destination[0])):
        raise OSError(_PRIVATE_MARK)
    return socket.socket(family, kind, protocol)


def _new_session(connector: aiohttp.BaseConnector) -> aiohttp.ClientSession:
    return aiohttp.ClientSession(
        connector=connector,
        cookie_jar=aiohttp.DummyCookieJar(),
        timeout=aiohttp.ClientTimeout(),
        max_line_size=_MAX_HEADER_BYTES,
        max_field_size=_MAX_HEADER_BYTES,
        max_headers=_MOST_HEADERS,
    )


def _socks_connector(proxy: SplitResult) -> aiohttp.BaseConnector:
    version_4 = proxy.scheme.startswith("socks4")
    return aiohttp_socks.ProxyConnector(
        host=proxy.hostname or "",
        port=proxy.port or 1080,
        proxy_type=aiohttp_socks.ProxyType.SOCKS4 if version_4 else aiohttp_socks.ProxyType.SOCKS5,
        username=unquote(proxy.username or "") or None,
        password=unquote(proxy.password or "") or None,
        rdns=proxy.scheme != "socks4",
    )


def _tls(options: FetchOptions) -> ssl.SSLContext | bool:
    return _trusting(options.ca_file) if options.verify_tls and options.ca_file else options.verify_tls


@lru_cache(maxsize=16)
def _trusting(ca_file: str) -> ssl.SSLContext:
    context = ssl.create_default_context()
    try:
        context.load_verify_locations(expand_path(ca_file))
    except OSError as error:
        cause = "it holds no PEM certificate" if isinstance(error, ssl.SSLError) else error.strerror
        raise SettingsError(f"Cannot use the ca_file {ca_file}: {cause}.") from error
    return context


async def _body(reply: aiohttp.ClientResponse, host: str, options: FetchOptions) -> bytes:
    is_page = 200 <= reply.status < 300
    limit = options.max_bytes if is_page else min(options.max_bytes, _ERROR_PAGE_BYTES)
    refuse_excess = is_page and not options.truncate
    too_large = refuse_excess and (reply.content_length or 0) > limit
    body = b"" if too_large else await _read(reply.content, limit + 1)
    if too_large or (refuse_excess and len(body) > limit):
        raise fetch_errors.TooLargeError(
            f"The answer from {host} is larger than the limit of {limit:,} bytes."
        )
    return body[:limit]


def _headers(reply: aiohttp.ClientResponse) -> dict[str, str]:
    headers: dict[str, str] = {}
    for name, raw in reply.headers.items():
        key = name.lower()
        value = raw if raw.isascii() or key in _SENT_BACK else _as_text(raw)
        if key != "set-cookie":
            # Some servers send a header twice, and a doubled ETag or Location would be of no use.
            headers[key] = value if headers.get(key, value) == value else f"{headers[key]}, {value}"
    return headers


def _as_text(value: str) -> str:
    """aiohttp leaves bytes that are not UTF-8 as lone surrogates, which nothing can store or print."""
    raw = value.encode(errors="surrogateescape")
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return raw.decode("latin-1")


async def _read(stream: aiohttp.StreamReader, limit: int) -> bytes:
    """At most `limit` bytes. aiohttp decompresses piece by piece, so a bomb is never unpacked whole."""
    body = bytearray()
    while len(body) < limit and (chunk := await stream.readany()):
        body += chunk
    if body.startswith(b"\x1f\x8b\x08"):
        # A feed or sitemap kept as a .gz file, or compressed twice.
        try:
            unpacked = zlib.decompressobj(wbits=31).decompress(body, limit)
        except zlib.error:
            raise aiohttp.ClientPayloadError from None
        # A file that was cut off must still show as too large.
        return unpacked if len(body) < limit or len(unpacked) == limit else bytes(body[:limit])
    return bytes(body[:limit])


def _explain(error: Exception, host: str, proxied: bool) -> fetch_errors.FetchError:
    if isinstance(error.__cause__, ssl.SSLError) and not isinstance(error, aiohttp.ClientPayloadError):
        error = error.__cause__
    if isinstance(error, ssl.SSLCertVerificationError):
        return _certificate_error(error, host)
    if isinstance(error, ssl.SSLError):
        hint = "If the site has no HTTPS, start its address with http://."
        return fetch_errors.TlsError(f"No secure connection to {host} could be made ({error.reason}).", hint)
    if isinstance(error, aiohttp.ClientHttpProxyError):
        message = f"The proxy answered {error.status} when asked for {host}."
        return fetch_errors.ProxyError(message, passing=error.status in fetch_errors.PASSING_STATUSES)
    if isinstance(error, _SOCKS_ERRORS):
        return fetch_errors.ProxyError(f"The proxy did not connect us to {host}: {error}.", passing=True)
    if isinstance(error, aiohttp.ClientConnectorError):
        return _connect_error(error.os_error, host, proxied)
    if isinstance(error, aiohttp.InvalidURL):
        return fetch_errors.DnsError(f"{host} is not a valid host.")
    if "Too many headers" in str(error):
        return fetch_errors.BrokenResponseError(f"{host} sent more than {_MOST_HEADERS:,} headers.")
    broke_off = isinstance(error, aiohttp.ClientConnectionError | OSError | EOFError)
    cause = "closed the connection early" if broke_off else "sent an answer that is cut off or garbled"
    return fetch_errors.BrokenResponseError(f"{host} {cause}.", passing=True)


def _certificate_error(error: ssl.SSLCertVerificationError, host: str) -> fetch_errors.FetchError:
    start = f"The certificate of {host} is not trusted"
    if error.verify_code in _ISSUER_MISSING:
        return fetch_errors.TlsError(
            f"{start}: its chain is incomplete. The server leaves out an intermediate certificate, "
            "which browsers fetch for themselves, or uses an authority that this machine does not know.",
            "If you trust the site, put its issuer's certificate in the ca_file setting, or use --insecure.",
        )
    return fetch_errors.TlsError(f"{start}: {error.verify_message.rstrip('.')}.")


def _connect_error(error: OSError, host: str, proxied: bool) -> fetch_errors.FetchError:
    if _PRIVATE_MARK in str(error):
        return private_address_error(host)
    cause = os.strerror(error.errno) if error.errno else "no address of it answers"
    if proxied:
        return fetch_errors.ProxyError(f"Cannot connect to the proxy: {cause}.", passing=True)
    return fetch_errors.ConnectError(f"Cannot connect to {host}: {cause}.", passing=True)
