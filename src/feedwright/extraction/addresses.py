"""What a link's address says about where it leads."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from feedwright.model.links import clean_link

_INDEX_SEGMENT = re.compile(
    r"(?:^|/|[?&])(?:tags?|categor(?:y|ies|ia|ie)|cat|kategori[ae]?|topics?|them(?:a|en)|temas?|labels?|authors?"
    r"|autor(?:es)?|auteur|users?|members?|profiles?|people|staff|search|page|paged|rubri[kc]\w*|sections?)[/=]"
    r"|(?:^|/)(?:19|20)\d\d(?:/\d\d?){0,2}/?$|[?&]m=\d{6}$|_archive\.html$"
)
_SERVICE_WORD = re.compile(
    r"log-?in|sign-?(?:in|up)|register|subscri|privacy|terms|contact|about|cookie|account|share|cart|help|faq"
    r"|comments?[.?]|\bdownload\b|/(?:compare|tree|commit)/"
)
_FRONT_PAGE = re.compile(
    r"(?:[a-z]{2}(?:[-_][a-z]{2})?(?:/|$))?(?:(?:index|default|home)(?:\.\w+)?/?)?", re.I
)
_DOCUMENTS = frozenset({"pdf", "doc", "docx", "xls", "xlsx", "ppt", "pptx", "odt", "rtf", "hwp"})
_ASSET = re.compile(
    r"jpe?g|png|gif|webp|svg|zip|t?gz|xz|bz2|exe|msi|dmg|pkg|deb|rpm|apk|whl|jar|asc|sig|patch"
)
_ESCAPE = re.compile("%..")
_YEAR = re.compile(r"(?<!\d)20[0-3]\d(?:[/_-]?[01]\d|/)")
_NUMBER = re.compile(r"\d+")
_QUERY_VALUE = re.compile(r"=[^&]*")
_SECOND_LEVEL = frozenset({"co", "com", "org", "gov", "ac", "edu", "net", "or", "go", "ne"})


class Address(NamedTuple):
    host: str
    site: str
    path: str
    section: str
    """The first path segment, where more follow."""
    depth: int
    slug_words: int
    digits: int
    """The length of the longest number."""
    dated: bool
    query: bool
    is_index: bool
    """Looks like a page of many stories: a tag, an author, a month."""
    service: bool
    document: bool
    asset: bool
    """A picture or a download, which is no story."""
    shape: tuple[object, ...]
    """Equal for addresses made from one template."""
    number: str
    """Its longest number, such as an id, padded so that it compares as one."""

    @property
    def is_front(self) -> bool:
        return not self.query and _FRONT_PAGE.fullmatch(self.path) is not None

    @property
    def folder(self) -> str:
        return _NUMBER.sub("0", self.path.rstrip("/").rpartition("/")[0])

    @property
    def style(self) -> tuple[object, ...]:
        """Equal for a site's stories even where its sections nest to different depths."""
        return self.site, self.shape[2], self.dated, self.digits >= 5, self.slug_words >= 2


@lru_cache(maxsize=2048)
def read_address(link: str) -> Address:
    host, _, rest = clean_link(link).partition("#")[0].partition("//")[2].partition("/")
    path, _, query = rest.partition("?")
    segments = path.strip("/").split("/") if path else [""]
    slug = max(segments, key=len)
    slug_words = slug.count("-") + slug.count("_") + slug.count("%") // 12
    number = max(_NUMBER.findall(_ESCAPE.sub("", rest) if "%" in rest else rest), key=len, default="")
    digits = len(number)
    dated = digits >= 4 and _YEAR.search(path) is not None
    name = segments[-1]
    extension = name.rpartition(".")[2].lower() if "." in name[-6:] else ""
    is_plain = slug_words < 4
    host, site = _host_and_site(host)
    depth = len(segments) if path else 0
    keys = _QUERY_VALUE.sub("", query) if query and slug_words < 3 else ""
    return Address(
        host,
        site,
        path,
        _NUMBER.sub("0", segments[0]) if depth > 1 else "",
        depth,
        slug_words,
        digits,
        dated,
        bool(query),
        # A numbered file is a story, whichever category its query names.
        is_plain
        and _INDEX_SEGMENT.search(
            (path if name.partition(".")[0].isdecimal() and extension else rest).lower()
        )
        is not None,
        slug_words < 3 and _SERVICE_WORD.search(rest.lower()) is not None,
        extension in _DOCUMENTS or query.lower().endswith(".pdf"),
        bool(extension) and (_ASSET.fullmatch(extension) is not None or "releases/download/" in path),
        (site, depth, extension, dated, keys),
        number.zfill(20),
    )


@lru_cache(maxsize=256)
def _host_and_site(host: str) -> tuple[str, str]:
    host = host.removeprefix("www.")
    labels = host.split(".")
    return host, ".".join(labels[-3:] if len(labels) > 2 and labels[-2] in _SECOND_LEVEL else labels[-2:])
