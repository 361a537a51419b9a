"""A candidate is an address worth trying, with where it was seen and how surely it is a feed."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

FoundBy = Literal[
    "direct",
    "autodiscovery",
    "link-header",
    "link-heuristic",
    "icon",
    "script",
    "index-page",
    "platform",
    "sitemap",
    "common-path",
]

DECLARED = 1.0
KNOWN = 0.8
"""The platform documents this address."""
LIKELY = 0.7
"""Both its address and its label speak of a feed."""
PLAUSIBLE = 0.5
"""The least at which a candidate is listed without having been fetched."""
DOUBTFUL = 0.3
"""More likely a page that names feeds, or nothing at all, than a feed."""

_FEED_TYPES = {
    "atom": re.compile(r"(?<![a-z])atom(?![a-z])"),
    "rss": re.compile(r"(?<![a-z])(?:rss|rdf)"),
    "jsonfeed": re.compile(r"json"),
}


@dataclass(frozen=True, slots=True)
class Candidate:
    url: str
    source: FoundBy
    confidence: float
    title: str = ""
    media_type: str = ""

    @property
    def feedtype(self) -> str:
        return feedtype_of(self.media_type or self.url.split("/", 3)[-1])


def feedtype_of(hint: str) -> str:
    """`rss`, `atom`, `jsonfeed` or `undefined`, from a media type, a path or a version such as `rss20`."""
    return next((name for name, mark in _FEED_TYPES.items() if mark.search(hint.lower())), "undefined")


def strongest_first(candidates: Iterable[Candidate]) -> list[Candidate]:
    """Equals stay in page order."""
    return sorted(candidates, key=lambda candidate: -candidate.confidence)


def pages_to_read(urls: Iterable[str]) -> list[Candidate]:
    return [Candidate(url, "link-heuristic", DOUBTFUL) for url in urls]
