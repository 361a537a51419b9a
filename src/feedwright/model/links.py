"""Making links absolute, quoting them as a browser does, and removing what tracks a visitor."""

from __future__ import annotations

import re
from collections.abc import Container
from functools import lru_cache
from urllib.parse import quote, unquote, urlsplit

# Most links need no quoting at all, and matching one of these is the whole cost of resolving them.
_PLAIN = r"[-a-zA-Z0-9_.~!$&()*+,;=:@/%?#\[\]]*+(?<![?#])"
_is_plain = re.compile(_PLAIN, re.ASCII).fullmatch
_is_plain_absolute = re.compile(rf"https?://[-a-z0-9.]++(?::[1-35-9]\d{{3}})?/{_PLAIN}", re.ASCII).fullmatch

_SCHEME = re.compile(r"([a-zA-Z][-+.a-zA-Z0-9]*):")
_PARTS = re.compile(r"(https?)://([^/?#]*)([^?#]*)(?:\?([^#]*))?(?:#(.*))?", re.IGNORECASE | re.DOTALL)
_BEFORE_QUERY = re.compile(r"[^?#]*")
_AUTHORITY = re.compile(r"(?:(.*)@)?(\[[0-9a-fA-F:.]+\]|[^:]+)(?::0*([0-9]{0,5}))?", re.DOTALL)
_is_host = re.compile(r"\[[0-9a-f:.]+\]|[-a-z0-9._~!$&()*+,;=]+").fullmatch
_EDGE_CHARACTERS = "".join(map(chr, range(0x21))) + "\xa0\ufeff"
_IGNORED_CHARACTERS = re.compile("[\t\n\r\ud800-\udfff]")
_DEFAULT_PORTS = {"http": "80", "https": "443"}
_HIGHEST_PORT = 65535

# The punctuation that the URL Standard leaves unquoted in each part.
_USER_SAFE = "!$%&'()*+,:"
_PATH_SAFE = "!$%&'()*+,/:;=@[]"
_QUERY_SAFE = "!$%&()*+,/:;=?@[\\]^`{|}"
_FRAGMENT_SAFE = "!#$%&'()*+,/:;=?@[\\]^{|}"
_NO_URI_CHARACTER = re.compile(r"[\[\]\\^`{|}]|%(?![0-9a-fA-F]{2})")

_TRACKING_KEY = re.compile(
    r"""
    (?:utm|mtm|hsa|_ga|_gac|oly|vero|gad)_.* | wt[._]z?mc(?:_id)? | wtmc | mkt_tok | mc_[ce]id
    | (?:pk|piwik|matomo|itm|ns|sc)_(?:campaign|kwd|keyword|source|medium|content|term|[cv]id)
    | ns_(?:mchannel|linkname|fee)
    | _ga | _gl | _hsenc | _hsmi | __hs[a-z]+ | _openstat | __twitter_impression | __cf_chl.*
    | (?:fb|g|y|ys|d|tw|tt)clid | msclkid | gclsrc | [gw]braid | srsltid | igshid | li_fat_id
    | xtor | xtref | echobox | guccounter | guce_referrer.* | ref_src | ref_url
    | (?:php|j|asp|asp\.net_?)sess(?:ion)?id[a-z]* | cfid | cftoken | oscsid | zenid
    """,
    re.VERBOSE,
).fullmatch
# These mostly track, but some sites name their stories with them.
_DOUBTFUL_KEY = re.compile(
    r"ref_?|referr?er|at_.+|sess(?:ion)?_?id|s_cid|cmpid|[noi]cid|intcid|intcmp|smid|smtyp|mbid|spm"
).fullmatch
_SESSION_PAIR = re.compile(r"(?:s|sid|session)=[0-9a-z]{26,}").fullmatch
_PATH_SESSION = re.compile(
    r";(?:jsessionid|phpsessid|sessionid|sid)=[^/;]*|/\((?:[a-z]\([\w-]+\))*s\([a-z0-5]{24}\)\)(?=/)",
    re.IGNORECASE,
)
_BARE_SCRIPT = re.compile(r"/[a-z_]+\.(?:php\d?|aspx?|jsp|cfm|cgi|do|action)$", re.IGNORECASE)


def resolve_link(base: str, href: str) -> str | None:
    """The address that a browser would open for `href` on the page `base`, if that is an http(s) one."""
    if "/." not in href and "%2e" not in href and "%2E" not in href and "?#" not in href:
        if _is_plain_absolute(href):
            return href
        if href and _is_plain(href) and (prefix := _prefix(base, href)):
            return prefix + href
    joined = join_link(base, href)
    return quote_link(joined) if joined else None


def join_link(base: str, href: str) -> str | None:
    """`href` made absolute but left as the page spells it, which is the form that item ids are made from."""
    href = _IGNORED_CHARACTERS.sub("", href.strip(_EDGE_CHARACTERS))
    if "\\" in href:
        href = _BEFORE_QUERY.sub(lambda path: path[0].replace("\\", "/"), href, count=1)
    if named := _SCHEME.match(href):
        scheme, rest = named[1].lower(), href[named.end() :]
        if scheme not in _DEFAULT_PORTS:
            return None
        if rest.startswith("//") or not base.lower().startswith(f"{scheme}:"):
            return _without_empty_parts(f"{named[0]}//{rest.lstrip('/')}")
        href = rest if rest.startswith(("/", "?", "#")) else f"./{rest}"
    if not (parts := _PARTS.fullmatch(base)):
        return None
    return _without_empty_parts(_relative_to(parts, href))


def quote_link(url: str) -> str | None:
    """An absolute link in the ASCII form that a browser sends. None if a browser would refuse it."""
    parts = _PARTS.fullmatch(_IGNORED_CHARACTERS.sub("", url))
    if not parts:
        return None
    scheme, authority, path, query, fragment = parts.groups()
    scheme = scheme.lower()
    if not (authority := _quote_authority(scheme, authority)):
        return None
    link = f"{scheme}://{authority}{quote(_without_dot_segments(path), _PATH_SAFE) or '/'}"
    if query:
        link += "?" + quote(query, _QUERY_SAFE)
    if fragment:
        link += "#" + quote(fragment, _FRAGMENT_SAFE)
    return link


def as_uri(link: str) -> str:
    """A quoted link in the stricter form of RFC 3986, which feeds must have."""
    origin_end = link.find("/", len("https://"))
    rest, mark, fragment = link[origin_end:].partition("#")
    tail = _NO_URI_CHARACTER.sub(lambda found: quote(found[0]), rest + mark + fragment.replace("#", "%23"))
    return link[:origin_end] + tail


def clean_link(url: str, keep: Container[str] = ()) -> str:
    """`url` without tracking and session parameters, except those whose lower-case name is in `keep`."""
    if "=" not in url and "/(" not in url:
        return url
    rest, _, fragment = url.partition("#")
    path, _, query = rest.partition("?")
    clean_path = _PATH_SESSION.sub("", path) if ";" in path or "(" in path else path
    clean_query = _without_tracking(query, keep)
    if not clean_query and _BARE_SCRIPT.search(path):
        # A script with no parameter left shows no story, so `view.php?ref=12` is an address in itself.
        numbered = {key for key, value in doubtful_parameters(rest).items() if value[-1:].isdigit()}
        clean_query = _without_tracking(query, numbered & {"ref"})
    clean_fragment = _without_tracking(fragment, keep) if "/" not in fragment.partition("=")[0] else fragment
    if (clean_path, clean_query, clean_fragment) == (path, query, fragment):
        return url
    return clean_path + (clean_query and f"?{clean_query}") + (clean_fragment and f"#{clean_fragment}")


def doubtful_parameters(url: str) -> dict[str, str]:
    """The parameters that `clean_link` removes although they might name a story, by lower-case name."""
    rest, _, fragment = url.lower().partition("#")
    pairs = [*rest.partition("?")[2].split("&"), *fragment.split("&")]
    return {key: value for key, _, value in (p.partition("=") for p in pairs if _is_doubtful(p))}


def _is_doubtful(pair: str) -> bool:
    return "=" in pair and bool(_DOUBTFUL_KEY(pair.partition("=")[0]) or _SESSION_PAIR(pair))


def _without_tracking(query: str, keep: Container[str]) -> str:
    if "=" not in query:
        return query
    pairs = query.split("&")
    kept = [pair for pair in pairs if not _tracks(pair) or pair.partition("=")[0].lower() in keep]
    return query if len(kept) == len(pairs) else "&".join(filter(None, kept))


@lru_cache(maxsize=1024)
def _tracks(pair: str) -> bool:
    # "amp;" is what is left of an ampersand that was escaped twice.
    pair = pair.lower().removeprefix("amp;")
    return bool(_TRACKING_KEY(pair.partition("=")[0])) or _is_doubtful(pair)


def _prefix(base: str, href: str) -> str | None:
    """What goes before a plain `href` to make it absolute, where joining the two is all that it takes."""
    if not (prefixes := _prefixes(base)):
        return None
    origin, folder, page, page_with_query = prefixes
    first = href[0]
    if first == "/":
        return None if href[1:2] == "/" else origin
    if first == "#":
        return page_with_query
    if first == "?":
        return page
    return None if first == "." or ":" in href else folder


@lru_cache(maxsize=64)
def _prefixes(base: str) -> tuple[str, str, str, str] | None:
    if not (quoted := quote_link(base)):
        return None
    page_with_query = quoted.partition("#")[0]
    page = page_with_query.partition("?")[0]
    return page[: page.index("/", len("https://"))], page[: page.rindex("/") + 1], page, page_with_query


def _relative_to(base: re.Match[str], href: str) -> str:
    scheme, authority, base_path, base_query, _ = base.groups("")
    if href.startswith("//"):
        return f"{scheme}://{href.lstrip('/')}"
    path = href.partition("#")[0].partition("?")[0]
    rest = href[len(path) :]
    if not path:
        path, rest = base_path, rest if rest.startswith("?") else f"?{base_query}{rest}"
    elif not path.startswith("/"):
        path = f"{base_path.rpartition('/')[0]}/{path}"
    return f"{scheme}://{authority}{_without_dot_segments(path)}{rest}"


def _without_empty_parts(url: str) -> str:
    rest, _, fragment = url.partition("#")
    path, _, query = rest.partition("?")
    return path + (query and f"?{query}") + (fragment and f"#{fragment}")


def _without_dot_segments(path: str) -> str:
    if "/." not in path and "/%2" not in path:
        return path
    kept: list[str] = []
    dots = ""
    for segment in path.split("/")[1:]:
        dots = segment.lower().replace("%2e", ".")
        if dots == "..":
            del kept[-1:]
        elif dots != ".":
            kept.append(segment)
    if dots in (".", ".."):
        kept.append("")
    return "/" + "/".join(kept)


@lru_cache(maxsize=256)
def _quote_authority(scheme: str, authority: str) -> str | None:
    if not (parts := _AUTHORITY.fullmatch(authority)):
        return None
    user, host, port = parts.groups()
    host = unquote(host).lower()
    if not host.isascii():
        # Python's own codec follows the older standard, which turns "straße" into another domain.
        import idna

        try:
            host = idna.encode(host, uts46=True).decode()
        except UnicodeError:
            return None
    if (
        not _is_host(host)
        or (host[0] == "[" and not _is_ipv6(host[1:-1]))
        or (port and int(port) > _HIGHEST_PORT)
    ):
        return None
    if port and port != _DEFAULT_PORTS[scheme]:
        host = f"{host}:{port}"
    return f"{quote(user, _USER_SAFE)}@{host}" if user else host


def _is_ipv6(text: str) -> bool:
    from ipaddress import IPv6Address

    try:
        IPv6Address(text)
    except ValueError:
        return False
    return True


def story_address(link: str) -> str:
    """An item's link, which is free of tracking, also without scheme, www and last slash."""
    try:
        parts = urlsplit(link)
    except ValueError:
        return link
    host = parts.netloc.lower().removeprefix("www.").removesuffix(":80").removesuffix(":443")
    query = sorted(unquote(pair) for pair in parts.query.split("&") if pair)
    tail = ("?" + "&".join(query) if query else "") + ("#" + parts.fragment if parts.fragment else "")
    return host + unquote(parts.path).rstrip("/") + tail
