"""The one way to the web: redirects, robots.txt, pacing and retries around the transport."""

from __future__ import annotations

import asyncio
import logging
import random
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from time import monotonic
from typing import Self
from urllib.parse import quote

from aiohttp import CookieJar
from yarl import URL

from feedwright.fetch.cookies import cookies_for
from feedwright.fetch.limiter import HostPace, LocalPacer, Pacer
from feedwright.fetch.options import FetchOptions, basic_authorization, check_headers, login_in, origin_of
from feedwright.fetch.robots import MAX_ROBOTS_BYTES, Robots, RobotsCache
from feedwright.fetch.transport import Answer, Transport
from feedwright.model import fetch_errors
from feedwright.model.addresses import AddressError, host_of, without_credentials
from feedwright.model.errors import TooHeavyError
from feedwright.model.fetch_errors import FetchTimeoutError
from feedwright.model.links import quote_link, resolve_link
from feedwright.model.response import Response, Validators
from feedwright.model.secrets import redact
from feedwright.page import Page
from feedwright.page.obstacles import forwarding_address, is_challenge

log = logging.getLogger(__name__)

# Servers of feeds show a page to what asks like a browser, so feeds are named. They weigh less than HTML,
# because a page that also comes as a feed must stay the page that its spec and its item ids belong to.
_ACCEPT = (
    "text/html,application/xhtml+xml,application/rss+xml;q=0.9,application/atom+xml;q=0.9,"
    "application/feed+json;q=0.9,application/xml;q=0.9,*/*;q=0.8"
)
# Any other header of the user's may be a credential.
_HARMLESS_HEADERS = frozenset({"Accept", "Accept-Language", "User-Agent"})

_REDIRECTS = frozenset({301, 302, 303, 307, 308})
_PERMANENT_REDIRECTS = frozenset({301, 308})
_ROBOTS_REDIRECTS = 5
_FORWARDING_PAGE_BYTES = 8192
_FIRST_RETRY_SECONDS = 0.25


class Deadline:
    """One allowance of time. Waiting for a turn behind our own requests does not use it up."""

    def __init__(self, seconds: float) -> None:
        self.total = self.left = seconds

    @asynccontextmanager
    async def running(self, host: str) -> AsyncIterator[None]:
        start = monotonic()
        try:
            async with asyncio.timeout(self.left):
                yield
        except TimeoutError:
            message = f"{host} did not finish answering within {self.total:g} seconds."
            raise FetchTimeoutError(message, passing=True) from None
        finally:
            self.left -= monotonic() - start


class Visit:
    def __init__(self, url: str, options: FetchOptions, deadline: Deadline, validators: Validators) -> None:
        self.options = options
        self.deadline = deadline
        self.retries_left = options.retries
        self.hosts_paced: set[str] = set()
        self.validators = validators
        own_headers = {**options.headers, **basic_authorization(url)}
        self._own_headers = {name.title(): value for name, value in own_headers.items()}
        self._home = options.home_origin or origin_of(url)
        self._jar: CookieJar | None = None

    def branch(self, page_url: str) -> Visit:
        """A visit for something that the page at `page_url` loads. It may send what that page was sent."""
        options = replace(self.options, headers=self.own_headers(page_url), home_origin=self._home)
        return Visit(page_url, options, Deadline(options.timeout), Validators())

    def own_headers(self, url: str) -> dict[str, str]:
        """Those of the user's headers that may go to `url`."""
        if origin_of(url) != self._home:
            # For good: another origin must not choose where on ours the credentials are used.
            self._own_headers = {k: v for k, v in self._own_headers.items() if k in _HARMLESS_HEADERS}
        return self._own_headers

    def headers_for(self, url: str) -> dict[str, str]:
        headers = {"User-Agent": self.options.user_agent, "Accept": _ACCEPT, **self.own_headers(url)}
        for name, value in zip(("If-None-Match", "If-Modified-Since"), self.validators, strict=True):
            if value and value.isprintable():
                headers[name] = value
        cookies = cookies_for(self.options.cookies_file, url) if self.options.cookies_file else {}
        if self._jar is not None:
            cookies |= {k: v.coded_value for k, v in self._jar.filter_cookies(URL(url, encoded=True)).items()}
        if cookies:
            pairs = [headers.get("Cookie"), *(f"{name}={value}" for name, value in cookies.items())]
            headers["Cookie"] = "; ".join(filter(None, pairs))
        return headers

    def over(self, url: str, browser_headers: Mapping[str, str]) -> dict[str, str]:
        """A browser's headers for `url`, with the user's on top."""
        own = self.own_headers(url)
        headers = {**browser_headers, "User-Agent": self.options.user_agent, **own}
        if "Cookie" in own and "Cookie" in browser_headers:
            headers["Cookie"] += f"; {browser_headers['Cookie']}"
        return headers

    def keep_cookies(self, url: str, set_cookies: list[str]) -> None:
        """Many sites set a cookie and redirect to see it come back. It is forgotten after the visit."""
        if usable := [line for line in set_cookies if line.isprintable()]:
            if self._jar is None:
                self._jar = CookieJar(unsafe=True, quote_cookie=False)
            self._jar.update_cookies_from_headers(usable, URL(url, encoded=True))


class Fetcher:
    """Share one across a process, so that all requests to a host are paced together. Close it when done."""

    def __init__(self, pacer: Pacer | None = None) -> None:
        self._pacer = LocalPacer() if pacer is None else pacer
        self._transport = Transport()
        self._robots = RobotsCache()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self._transport.close()

    async def fetch(self, url: str, options: FetchOptions, validators: Validators | None = None) -> Response:
        """GET a page. The status is 2xx, or 304 if `validators` still hold; all else raises a FetchError."""
        target = _request_url(url)
        visit = Visit(url, options, Deadline(options.timeout), validators or Validators())
        return await self._follow(target, visit)

    async def send(
        self,
        method: str,
        url: str,
        options: FetchOptions,
        *,
        body: bytes | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Response:
        """One request, as for a delivery. Any status is returned, with the body cut at `max_bytes`, or empty.

        The address policy, proxy and deadline apply. Redirects, robots.txt, pacing, retries, and the
        headers and cookies meant for sources do not. Errors name only the host.
        """
        target = _request_url(url)
        headers = {"User-Agent": options.user_agent, **basic_authorization(url), **(headers or {})}
        check_headers(headers)
        heads: list[Response] = []
        try:
            async with Deadline(options.timeout).running(host_of(target)):
                answer = await self._transport.exchange(
                    method, target, headers, body, replace(options, truncate=True), heads.append
                )
        except fetch_errors.FetchError:
            if not heads:
                raise
            # The status says whether the request was taken, and to try again would repeat it.
            return heads[0]
        return answer.response

    async def fetch_hop(self, url: str, visit: Visit, headers: Mapping[str, str]) -> Answer:
        """One step of `fetch`, for a browser that follows redirects and keeps cookies itself."""
        target = _request_url(url)
        check_headers(headers)
        delay = await self._delay_for(target, visit)
        return await self._get_with_retries(target, visit.over(target, headers), visit, delay)

    async def relay(
        self, method: str, url: str, visit: Visit, headers: Mapping[str, str], body: bytes | None
    ) -> Answer:
        """One request that a page makes in a browser. Any status is returned.

        It is part of the page's visit: it shares the host's slots, but robots.txt and delays do not apply.
        """
        target = _request_url(url)
        check_headers(headers)
        return await self._exchange(method, target, visit.over(target, headers), body, visit, gap=None)

    async def robots(self, url: str, options: FetchOptions) -> Robots:
        """The rules and sitemaps of the origin of `url`, from the same cache that `fetch` uses."""
        target = _request_url(url)
        return await self._robots_for(target, Visit(url, options, Deadline(options.timeout), Validators()))

    async def _follow(self, url: str, visit: Visit) -> Response:
        permanent = True
        for hop in range(visit.options.redirect_limit + 1):
            delay = await self._delay_for(url, visit)
            response, set_cookies = await self._get_with_retries(url, visit.headers_for(url), visit, delay)
            if response.status in _REDIRECTS:
                visit.keep_cookies(url, set_cookies)
            target = _redirect_target(response) if response.status in _REDIRECTS else _forwarded_to(response)
            if target is None:
                return replace(response, moved_permanently=True) if hop and permanent else response
            permanent = permanent and response.status in _PERMANENT_REDIRECTS
            if visit.options.may_redirect_to and not visit.options.may_redirect_to(target):
                raise fetch_errors.RedirectError(
                    f"{url} redirects to {target}, which is outside the crawl.",
                    "Crawl that address, or add its host with --domain.",
                )
            url = _request_url(target)
        raise fetch_errors.RedirectError(
            f"There were more than {visit.options.redirect_limit} redirects, up to {url}."
        )

    async def _delay_for(self, url: str, visit: Visit) -> float:
        """The gap to keep between visits to this host. Raises if its robots.txt forbids `url`."""
        options = visit.options
        options.policy.check_host(host_of(url))
        if not options.respect_robots:
            return options.per_host_delay
        robots = await self._robots_for(url, visit)
        if not robots.allows(url):
            raise fetch_errors.RobotsError(f"The site's robots.txt forbids fetching {url}.")
        return max(options.per_host_delay, robots.crawl_delay)

    async def _get_with_retries(
        self, url: str, headers: Mapping[str, str], visit: Visit, delay: float
    ) -> Answer:
        backoff = _FIRST_RETRY_SECONDS
        while True:
            try:
                return await self._get(url, headers, visit, delay)
            except (fetch_errors.BrokenResponseError, fetch_errors.StatusError) as error:
                pause = max(backoff * random.uniform(0.5, 1.5), error.retry_after or 0, delay)
                has_time = pause < min(visit.deadline.left, visit.options.max_host_wait)
                if not (error.passing and visit.retries_left and has_time):
                    raise
                log.info("%s Trying again in %.1f seconds.", error.message, pause)
            visit.retries_left -= 1
            visit.deadline.left -= pause
            backoff *= 2
            await asyncio.sleep(pause)

    async def _get(self, url: str, headers: Mapping[str, str], visit: Visit, delay: float) -> Answer:
        host = host_of(url)
        # A redirect within a host is part of one visit; else a long Crawl-delay would make it unreachable.
        gap = None if host in visit.hosts_paced else delay
        visit.hosts_paced.add(host)
        answer = await self._exchange("GET", url, headers, None, visit, gap)
        response = answer.response
        is_unchanged = response.not_modified and any(visit.validators)
        if response.status >= 300 and response.status not in _REDIRECTS and not is_unchanged:
            raise _refusal(response, headers)
        return answer

    async def _exchange(
        self,
        method: str,
        url: str,
        headers: Mapping[str, str],
        body: bytes | None,
        visit: Visit,
        gap: float | None,
    ) -> Answer:
        host, options = host_of(url), visit.options
        pace = HostPace(options.per_host_concurrency, gap, max(options.max_host_wait, options.per_host_delay))
        async with self._pacer.turn(host, pace):
            async with visit.deadline.running(host):
                answer = await self._transport.exchange(method, url, headers, body, options)
            response = answer.response
            if response.status in (429, 503) and response.retry_after:
                await self._pacer.pause(host, response.retry_after)
        if log.isEnabledFor(logging.INFO):
            log.info("%s %s: %d, %d bytes", method, redact(url), response.status, len(response.body))
        return answer

    async def _robots_for(self, url: str, cause: Visit) -> Robots:
        origin, host, options = origin_of(url), host_of(url), cause.options

        async def download() -> Robots:
            own = replace(
                options,
                respect_robots=False,
                truncate=True,
                may_redirect_to=None,  # A site's rules hold wherever it keeps them.
                max_bytes=MAX_ROBOTS_BYTES,
                redirect_limit=_ROBOTS_REDIRECTS,
                headers=cause.own_headers(url),
                home_origin=origin,
            )
            visit = Visit(url, own, cause.deadline, Validators())
            # Reading the rules does not count as a visit, or every first fetch would wait out a Crawl-delay.
            visit.hosts_paced.add(host)
            return Robots(await self._robots_file(origin, visit), options.user_agent)

        # A failure by one route must not be shared with a source that takes another.
        proxy = options.proxy, options.trust_env_proxy, options.trusted_proxy
        route = proxy, options.verify_tls, options.ca_file, options.policy.allows_private(host)
        return await self._robots.get((origin, options.user_agent, route), download)

    async def _robots_file(self, origin: str, visit: Visit) -> bytes:
        """Empty where the RFC counts the file as missing. A failed connection is raised as what it is."""
        try:
            return (await self._follow(f"{origin}/robots.txt", visit)).body
        except (fetch_errors.RedirectError, fetch_errors.BlockedAddressError):
            return b""
        except (fetch_errors.BrokenResponseError, fetch_errors.FetchTimeoutError) as error:
            error.hint += " This was the request for robots.txt, which --ignore-robots skips."
            raise
        except (fetch_errors.StatusError, fetch_errors.BotChallengeError) as error:
            status = error.status or 0
            if status < 500 and status != 429:
                return b""
            if isinstance(error, fetch_errors.BotChallengeError):
                raise
            raise fetch_errors.RobotsError(
                f"{error.message} Until it can be read, the site counts as closed to robots.",
                "Try again later, or use --ignore-robots.",
                status=status,
                retry_after=error.retry_after,
                passing=True,
            ) from error


def _request_url(url: str) -> str:
    """`url` as it goes on the wire: quoted, without credentials or fragment."""
    quoted = quote_link(without_credentials(url).partition("#")[0])
    if not quoted or not quoted.startswith(("http://", "https://")):
        # It is left out because it may be a webhook's, which is a secret.
        raise AddressError("The address is not a valid http or https URL.")
    return quoted


def _redirect_target(response: Response) -> str:
    location = response.headers.get("location", "")
    if not location.isprintable():
        # Bytes that are not UTF-8 go back as they came.
        location = quote(location, safe="%/:?#[]@!$&'()*+,;=", errors="surrogateescape")
    target = resolve_link(response.url, location) if location else None
    if not target:
        raise fetch_errors.RedirectError(f"{response.url} redirects to something that is not a web address.")
    return target


def _forwarded_to(response: Response) -> str | None:
    """Static hosts cannot redirect, so a moved page is a small one with a meta refresh."""
    is_small_page = len(response.body) <= _FORWARDING_PAGE_BYTES and "html" in (response.content_type or "")
    if is_small_page and b"refresh" in response.body.lower():
        return forwarding_address(Page(response.body, response.url, response.content_type))
    return None


def _refusal(response: Response, sent: Mapping[str, str]) -> fetch_errors.FetchError:
    if response.status in (401, 403, 405, 429, 503):
        with suppress(TooHeavyError):
            if is_challenge(Page(response.body, response.url, response.content_type), response.headers):
                return fetch_errors.obstacle_error("bot_challenge", response.url, response.status)
    if response.status == 401 and (cause := _why_login_failed(response, sent)):
        hint = "Ask the site's owner for a login or an address that works."
        return fetch_errors.StatusError(
            f"{response.url} answered 401 Unauthorized: {cause}.", hint, status=401
        )
    return fetch_errors.StatusError.of(response.url, response.status, response.retry_after)


def _why_login_failed(response: Response, sent: Mapping[str, str]) -> str | None:
    if not login_in(sent):
        return None
    asked = response.headers.get("www-authenticate", "").lower()
    if "basic" in asked or asked.startswith("digest") or not asked:
        return "it refused the name and password"
    first = asked.split()[0].strip(",")[:20]
    return f"it asks first for a login by '{first}', and a password can be sent only by Basic or Digest"
