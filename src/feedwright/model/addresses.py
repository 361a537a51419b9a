"""Addresses as people type them."""

from __future__ import annotations

import re
from urllib.parse import urlsplit, urlunsplit

from feedwright.model.errors import InputError
from feedwright.model.secrets import redact

MAX_ADDRESS_LENGTH = 8192
_WRAPPING = " \t\r\n\u00a0\u200b\ufeff\"'`<>“”‘’„«»"
_FEED_SCHEME = re.compile(r"(?:feed|rss|itpc|pcast|podcast):(?!\d)(?://)?", re.IGNORECASE)
_WEB_SCHEME = re.compile(r"(https?):[/\\]*", re.IGNORECASE)
_OTHER_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*://|(?:mailto|javascript|data|file|tel|about):", re.IGNORECASE)
_FILE_PATH = re.compile(
    r"[.~\\]|/(?!/)|[a-z]:[\\/]|[^/?]*\.(?:[mx]?html?|mht|xml|rss|atom|json)$", re.IGNORECASE
)
_LIST_PATH = re.compile(
    r"(?:[.~\\/]|[a-z]:[\\/]|(?=[^/?]*$)).*\.(?:txt|[ct]sv|opml|ya?ml|xlsx?|ods)", re.IGNORECASE
)
_SEVERAL = re.compile(r"[^?#]*\shttps?://", re.IGNORECASE)
_MAILBOX = re.compile(r"@?[^/:@]++@[^/:]++")
_HOST = re.compile(r"[\w-]{1,63}(?:\.[\w-]{1,63})*\.?|[0-9a-f:.]*:[0-9a-f:.]*(?:%\w+)?", re.ASCII)


class AddressError(InputError):
    code = "bad_address"
    plain_hint = "An address looks like example.org/news."


def normalize_address(typed: str) -> str:
    """The http(s) URL that a user meant: a bare host, `feed://`, stray quotes and any script all work.

    A bare host gets https, unless it is plainly a machine on the user's own network.
    """
    text = typed.strip(_WRAPPING)
    if feed := _FEED_SCHEME.match(text):
        text = text[feed.end() :]
    if web := _WEB_SCHEME.match(text):
        scheme, rest = web[1].lower(), text[web.end() :]
    elif _OTHER_SCHEME.match(text):
        raise _refusal(text, "only http and https addresses can be fetched")
    elif not text.startswith("//") and _LIST_PATH.fullmatch(text):
        hint = "Read a list with: feedwright sources import FILE, or feedwright batch --urls-file FILE"
        raise _refusal(text, "it looks like a file's name", hint)
    elif _FILE_PATH.match(text):
        raise _refusal(text, "it looks like a file's name", "Read a saved page with --file and --base-url.")
    elif is_mailbox(text):
        raise _refusal(text, "it looks like an email address")
    else:
        scheme, rest = "", text.removeprefix("//")
    if len(text) > MAX_ADDRESS_LENGTH:
        raise _refusal(text, f"it is longer than {MAX_ADDRESS_LENGTH:,} characters")
    try:
        parts = urlsplit(f"//{rest}")
        host, port = ascii_host(parts.hostname or ""), parts.port
    except ValueError:
        raise _refusal(text, "its host or port is not valid") from None
    if not _HOST.fullmatch(host):
        raise _refusal(text, "it has no valid host name")
    if (parts.netloc.endswith(":") and parts.path.startswith("//")) or _SEVERAL.match(rest):
        raise _refusal(text, "it runs into a second one")
    user_info = parts.netloc[: parts.netloc.rfind("@") + 1]
    authority = user_info + (f"[{host}]" if ":" in host else host) + ("" if port is None else f":{port}")
    scheme = scheme or _likely_scheme(host, port)
    return urlunsplit((scheme, authority, parts.path or "/", parts.query, parts.fragment))


def is_mailbox(text: str) -> bool:
    return bool(_MAILBOX.fullmatch(text))


def ascii_host(host: str) -> str:
    """A host name as DNS knows it: in lower case, and in punycode where need be."""
    if host.isascii():
        return host.lower()
    import idna

    return idna.encode(host, uts46=True).decode()


def host_of(url: str) -> str:
    return ascii_host(urlsplit(url).hostname or "").rstrip(".")


def typed_host(typed: str) -> str:
    """The host of an address as a person wrote it. Empty if it is no address."""
    try:
        return host_of(normalize_address(typed))
    except AddressError:
        return ""


def without_credentials(url: str) -> str:
    return re.sub(r"^([^/]*//)[^/?#]*@", r"\1", url)


def _likely_scheme(host: str, port: int | None) -> str:
    if port is not None:
        return "https" if port in (443, 8443) else "http"
    is_local = "." not in host or host.replace(".", "").isdigit() or host.endswith((".local", ".localhost"))
    return "http" if is_local else "https"


def _refusal(text: str, cause: str, hint: str = "An address looks like example.org/news.") -> AddressError:
    shown = redact(text if "://" in text else f"://{text}").removeprefix("://")
    return AddressError(f"'{shown[:200]}' is not a web address: {cause}.", hint)
