"""What a batch calls each source in its output, which people publish.

Any word of an address may be a paid feed's secret. So an address is shown only where it tells nothing that
the feed's own link does not, and otherwise its site and its hash stand in for it.
"""

from __future__ import annotations

import logging
import re
from collections.abc import Callable
from dataclasses import dataclass
from hashlib import sha1
from pathlib import Path
from urllib.parse import unquote, urlsplit

from feedwright.model.addresses import host_of, normalize_address
from feedwright.model.feed import Feed
from feedwright.model.public import cover_of, public_feed
from feedwright.model.secrets import MASK, mask_address, redact

log = logging.getLogger(__name__)

# File systems allow 255 bytes.
_READABLE_BYTES = 120
_USUAL_WORD = re.compile(
    r"feeds?|rss2?|atom|xml|json|rdf|index|html?|php|aspx?|format|default|all|latest|alt|api|v\d|wp"
    r"|news|blog|posts?|articles?|stories|items|entries|comments|podcasts?|videos"
)
# Such as /politics. The hash in a file's name would not hide one word from a dictionary either.
_SECTION = re.compile(r"/[a-z]{1,12}(?:/|\.html?)?")
# These two take an address as it was written, which may be without a scheme, or mistyped.
_SITE_AND_REST = re.compile(r"(\W*\w+:/+|)(?:[^/?#]*@)?([^/?#]*)(.*)", re.DOTALL)
_ADDRESS_OR_QUOTED = re.compile(r"""https?://[^\s"<>]*[^\s"<>.,:;!?')]|(?<=').*(?=' is not)""", re.IGNORECASE)
_LONG_SUBDOMAIN = re.compile(r"^[\w-]{12,}(?=\..*[\w-]{4}\.)")


def hashed_name(source: str) -> str:
    return sha1(source.encode(errors="replace"), usedforsecurity=False).hexdigest()[:16]


def masked_source(source: str) -> str:
    """As it was written, less its login and what looks like a token."""

    def masked(word: re.Match[str]) -> str:
        return mask_address(f"https://{word[0]}").removeprefix("https://")

    return re.sub(r"\S+", masked, source)


@dataclass(frozen=True, slots=True)
class SourceName:
    source: str
    link: str = ""
    """What the source's feed publishes as its own address."""
    is_page: bool = True
    """False once the source has shown that it is not one."""

    @classmethod
    def of(cls, source: str, feed: Feed) -> SourceName:
        """A feed whose subscription has ended may answer with a page, but one without stories."""
        if "native_format" in feed:
            return cls(source, cover_of(feed, normalize_address(source)).link, is_page=False)
        if feed["provenance"]["strategy"] == "json":
            return cls(source, is_page=False)
        return cls(source, feed["link"] if feed["items"] else "")

    @property
    def shown(self) -> str:
        shown = self._without_secrets(self.source)
        return f"{shown}#{hashed_name(self.source)}" if MASK in shown else shown

    def message(self, text: str) -> str:
        """It may also name a later page or the end of a redirect, which hold the same secret."""
        text = _ADDRESS_OR_QUOTED.sub(lambda found: self._without_secrets(found[0]), text)
        host = _parts(self.source)[1].partition(":")[0].lower()
        return text.replace(host, self._site(host))

    def feed(self, feed: Feed) -> Feed:
        """Every format hides a native feed's address. This hides that of a page or of JSON, where it must."""
        address = feed["provenance"]["effective_url"]
        if "native_format" in feed or (self._is_public(address) and mask_address(address) == redact(address)):
            return feed
        shown = public_feed(feed, is_secret=True)
        # Atom's id is made of it, and must differ between the feeds of one site.
        shown["provenance"]["effective_url"] = f"{self._hidden(address)}#{hashed_name(self.source)}"
        return shown

    def readable_file(self, path_of: Callable[[str], Path]) -> Path:
        """Host and path, or the host alone. The hash at the end parts addresses that are otherwise alike.

        Readers subscribe to a file, so it keeps its name unless that may hold a secret. Then it is renamed.
        """
        address = normalize_address(self.source)
        host, paths = host_of(address), [urlsplit(one).path for one in (address, mask_address(address))]
        plain, full, bare = (
            path_of(f"{_slug(text)}-{hashed_name(self.source)[:8]}")
            for text in (host + paths[0], host + paths[1], _LONG_SUBDOMAIN.sub("", host))
        )
        if self._is_public(f"https://{host}{paths[0]}"):
            path = bare if bare.exists() and not full.exists() else full
        else:
            path = full if self.is_page and (full.exists() or plain.exists()) else bare
        for earlier in (plain, full):
            if earlier != path and earlier.exists():
                earlier.replace(path)
                log.warning("Renamed %s to %s, since the name may hold a secret.", earlier.name, path.name)
        return path

    def _without_secrets(self, address: str) -> str:
        return masked_source(address) if self._is_public(address) else self._hidden(address)

    def _is_public(self, address: str) -> bool:
        _, site, rest = _parts(masked_source(address))
        unknown = _words(rest) - _words(self.link)
        is_plain = (self.is_page and _SECTION.fullmatch(rest)) or all(map(_USUAL_WORD.fullmatch, unknown))
        return bool(is_plain) and self._site(site) == site

    def _hidden(self, address: str) -> str:
        scheme, site, _ = _parts(address)
        return f"{scheme}{self._site(site)}/{MASK}"

    def _site(self, site: str) -> str:
        return site if site.lower() in self.link else _LONG_SUBDOMAIN.sub(MASK, site)


def _parts(address: str) -> tuple[str, ...]:
    """The scheme, the site without a login, and the rest."""
    parts = _SITE_AND_REST.fullmatch(address)
    assert parts is not None
    return parts.groups()


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", unquote(text).lower()))


def _slug(text: str) -> str:
    words = re.sub(r"[^\w.]+", "-", unquote(text).removeprefix("www.").lower())
    return words.encode()[:_READABLE_BYTES].decode(errors="ignore").strip("-.")
