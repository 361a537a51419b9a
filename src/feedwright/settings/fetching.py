"""Settings of requests, the address policy, pacing and the browser."""

from __future__ import annotations

from dataclasses import dataclass

from feedwright.model.version import __version__
from feedwright.settings.values import Seconds, setting


@dataclass(frozen=True, kw_only=True)
class FetchSettings:
    user_agent: str = setting(
        f"Mozilla/5.0 (compatible; Feedwright/{__version__}; feed reader)", "The User-Agent header."
    )
    request_timeout: Seconds = setting(
        30, "The deadline for one address, with its redirects and retries.", minimum=0.001
    )
    request_retries: int = setting(2, "Further tries after a passing fault.")
    max_content_bytes: int = setting(
        10 * 1024 * 1024, "The largest page or feed, after decompression.", minimum=1
    )
    verify_tls: bool = setting(True, "Check servers' certificates.")
    ca_file: str = setting("", "A PEM file of authorities to trust besides the system's.")
    respect_robots: bool = setting(True, "Obey robots.txt and its Crawl-delay.")
    redirect_limit: int = setting(5, "The most redirects to follow.")
    proxy: str = setting("", "An http, https, socks4, socks5 or socks5h proxy's URL.", secret=True)
    trust_env_proxy: bool = setting(False, "Use HTTP_PROXY, HTTPS_PROXY, ALL_PROXY and NO_PROXY.")
    extra_headers: dict[str, str] = setting({}, "Headers for each source's own origin.", secret=True)
    cookies_file: str = setting("", "A cookie file in Netscape's format.")
    use_async: bool = setting(False, "No effect: fetching is always asynchronous.")

    block_private_hosts: bool = setting(True, "Refuse loopback, private and other non-public addresses.")
    allowed_hosts: list[str] = setting(
        [], "Fetch only from these hosts; `*.example.org` covers a domain. Empty: any public host."
    )
    private_hosts: list[str] = setting(
        [], "Hosts that may have private addresses, such as `intranet.lan` or `*.corp.example`."
    )
    allow_private_hosts: bool = setting(False, "Let the hosts in `allowed_hosts` have private addresses.")
    trusted_proxy: bool = setting(False, "Leave resolving and checking host names to the proxy.")

    per_host_concurrency: int = setting(2, "Requests at once to one host. 0: no cap.")
    per_host_delay: Seconds = setting(0, "The least time between the starts of requests to one host.")
    max_host_wait: Seconds = setting(30, "The longest pause that a host may impose before we give up.")


@dataclass(frozen=True, kw_only=True)
class BrowserSettings:
    render: bool = setting(False, "Run each page's JavaScript in Chromium before reading it.")
    render_fallback: bool = setting(False, "Render only the pages that need JavaScript.")
    render_timeout: Seconds = setting(15, "The longest that a page may take to load and settle.", minimum=0.1)
    render_concurrency: int = setting(1, "Pages open in the browser at once.", minimum=1)
    render_max_bytes: int = setting(
        10 * 1024 * 1024, "The most that a page may load, with its scripts and data.", minimum=1
    )
    render_max_requests: int = setting(300, "The most requests that a page may make.", minimum=1)
    chromium_path: str = setting("", "The browser's program. Empty: Chromium, Chrome or Edge, as installed.")
    chromium_sandbox: bool = setting(True, "Use Chromium's sandbox. It is always off for root.")
