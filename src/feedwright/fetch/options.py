"""How one request is made. One fetcher serves sources with different options."""

from __future__ import annotations

import re
from base64 import b64decode, b64encode
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from urllib.parse import unquote, urlsplit

from feedwright.fetch.policy import AddressPolicy
from feedwright.model.addresses import host_of
from feedwright.model.errors import InputError
from feedwright.settings import Settings

_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")


@dataclass(frozen=True, slots=True, kw_only=True)
class FetchOptions:
    """Make one with `from_settings`, and vary it with `for_source` and `dataclasses.replace`."""

    policy: AddressPolicy
    user_agent: str
    timeout: float
    retries: int
    max_bytes: int
    redirect_limit: int
    respect_robots: bool
    verify_tls: bool
    ca_file: str
    proxy: str = field(repr=False)
    trust_env_proxy: bool
    trusted_proxy: bool
    cookies_file: str
    per_host_concurrency: int
    per_host_delay: float
    max_host_wait: float
    headers: Mapping[str, str] = field(repr=False)
    home_origin: str | None = None
    """The only origin that gets `headers`. None: that of the address asked for."""
    truncate: bool = False
    """Cut a body at `max_bytes`, in place of failing."""
    may_redirect_to: Callable[[str], bool] | None = None
    """A crawl stays on its site: a redirect to an address that this refuses is not followed."""

    def __post_init__(self) -> None:
        check_headers({"User-Agent": self.user_agent, **self.headers})

    @classmethod
    def from_settings(cls, settings: Settings) -> FetchOptions:
        return cls(
            policy=AddressPolicy.from_settings(settings),
            user_agent=settings.user_agent or Settings().user_agent,
            timeout=settings.request_timeout,
            retries=settings.request_retries,
            max_bytes=settings.max_content_bytes,
            redirect_limit=settings.redirect_limit,
            respect_robots=settings.respect_robots,
            verify_tls=settings.verify_tls,
            ca_file=settings.ca_file,
            proxy=settings.proxy,
            trust_env_proxy=settings.trust_env_proxy,
            trusted_proxy=settings.trusted_proxy,
            cookies_file=settings.cookies_file,
            per_host_concurrency=settings.per_host_concurrency,
            per_host_delay=settings.per_host_delay,
            max_host_wait=settings.max_host_wait,
            headers=settings.extra_headers,
        )

    def for_source(self, url: str, *, typed: bool = False) -> FetchOptions:
        """Options for a source and whatever it links to: its headers and password stay with its origin.

        `typed` says that the user named it, on the command line or in code, so its host may be private.
        """
        return replace(
            self,
            policy=self.policy.trusting(host_of(url)) if typed else self.policy,
            headers={**basic_authorization(url), **self.headers},
            home_origin=origin_of(url),
        )


def origin_of(url: str) -> str:
    parts = urlsplit(url)
    host, usual_port = host_of(url), 443 if parts.scheme == "https" else 80
    port = "" if parts.port in (None, usual_port) else f":{parts.port}"
    return f"{parts.scheme}://{f'[{host}]' if ':' in host else host}{port}"


def basic_authorization(url: str, header: str = "Authorization") -> dict[str, str]:
    """The header for the user and password in `url`, if it has them."""
    parts = urlsplit(url)
    if not (parts.username or parts.password):
        return {}
    pair = f"{unquote(parts.username or '')}:{unquote(parts.password or '')}"
    return {header: f"Basic {b64encode(pair.encode()).decode()}"}


def login_in(headers: Mapping[str, str]) -> tuple[str, str] | None:
    """The user and password of a Basic Authorization header."""
    scheme, _, encoded = headers.get("Authorization", "").partition(" ")
    try:
        user, colon, password = b64decode(encoded).decode().partition(":")
    except ValueError:
        return None
    return (user, password) if scheme.lower() == "basic" and colon else None


def check_headers(headers: Mapping[str, str]) -> None:
    for name, value in headers.items():
        if not _HEADER_NAME.fullmatch(name):
            raise InputError("A header's name may hold only letters, digits and hyphens.")
        if _CONTROL_CHARACTER.search(value):
            raise InputError(f"The value of the {name} header holds a line break or a control character.")
