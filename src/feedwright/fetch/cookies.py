"""Cookie files in Netscape's format, as browser extensions and curl write them.

`http.cookiejar` refuses a file without its header line and drops session cookies, whose expiry is 0.
"""

from __future__ import annotations

import logging
import re
import time
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import urlsplit

from feedwright.model.addresses import ascii_host, host_of
from feedwright.model.errors import InputError
from feedwright.model.userfiles import read_text
from feedwright.settings.folders import expand_path

log = logging.getLogger(__name__)

_LINE = re.compile(
    r"(?P<domain>[^\s\"]+)\s+(?P<subdomains>true|false)\s+(?P<path>/[^\t]{0,1024}?)(?<!\s)\s++(?P<secure>true|false)\s++"
    r"(?:(?P<expiry>-?\d+(?:\.\d+)?)\s++)?(?P<name>[^\x00-\x20\x7f;=]++)(?:\s++(?P<value>[^\x00-\x1f\x7f]*))?",
    re.IGNORECASE,
)
# Browsers keep cookies that have no name, and sites do not rely on them.
_NAMELESS = re.compile(r"(?:[^\t]++\t){5}\t[^\t]*+")


class Cookie(NamedTuple):
    domain: str
    subdomains: bool
    path: str
    secure: bool
    expiry: float
    """Unix time; 0 for a session cookie."""
    name: str
    value: str
    http_only: bool


def cookies_for(file: str, url: str) -> dict[str, str]:
    """The file's cookies that a browser would send to `url`."""
    parts, host, now = urlsplit(url), host_of(url), time.time()
    path = parts.path or "/"
    fitting = [
        cookie
        for cookie in read_cookies(file)
        if (host == cookie.domain or (cookie.subdomains and host.endswith(f".{cookie.domain}")))
        and (path == cookie.path or path.startswith(cookie.path.rstrip("/") + "/"))
        and (parts.scheme == "https" or not cookie.secure)
        and not 0 < cookie.expiry < now
    ]
    return {cookie.name: cookie.value for cookie in sorted(fitting, key=lambda cookie: len(cookie.path))}


def read_cookies(file: str) -> tuple[Cookie, ...]:
    """All of the file's cookies. It is read again when it changes, so a long watch gets fresh ones."""
    path, version = expand_path(file), None
    with suppress(OSError):
        status = path.stat()
        version = status.st_mtime_ns, status.st_size
    return _read(str(path), version)


@lru_cache(maxsize=256)
def _read(path: str, _version: object) -> tuple[Cookie, ...]:
    cookies = []
    for number, text in enumerate(read_text(path, "cookie file").split("\n"), 1):
        line = text.strip().removeprefix("#HttpOnly_")
        if line and not line.startswith("#") and not _NAMELESS.fullmatch(line):
            try:
                cookies.append(_cookie(line, http_only=line != text.strip()))
            except ValueError:
                raise InputError(
                    f"{path}, line {number}: this is not a cookie in Netscape's format.",
                    "Export a cookies.txt file, whose lines have seven fields between tabs.",
                ) from None
    if not cookies:
        log.warning("The cookie file %s holds no cookie.", path)
    return tuple(cookies)


def _cookie(line: str, *, http_only: bool) -> Cookie:
    found = _LINE.fullmatch(line)
    if not found:
        raise ValueError
    return Cookie(
        domain=ascii_host(found["domain"].strip(".")).partition(":")[0],
        subdomains=found["subdomains"].lower() == "true" or found["domain"].startswith("."),
        path=found["path"],
        secure=found["secure"].lower() == "true",
        expiry=float(found["expiry"] or 0),
        name=found["name"],
        value=found["value"] or "",
        http_only=http_only,
    )
