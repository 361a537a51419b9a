"""The labelled pages that the listing models learn from. The `check` split is never read."""

from __future__ import annotations

import gzip
import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from feedwright.extraction.addresses import read_address
from feedwright.extraction.listing.features import measure
from feedwright.extraction.listing.groups import Group, find_groups
from feedwright.extraction.listing.index import PageIndex
from feedwright.model.options import ReadOptions
from feedwright.page import Page

SHARED = Path(__file__).resolve().parents[2] / "shared"
sys.dont_write_bytecode = True
sys.path.append(str(SHARED / "listings"))
import score as score  # noqa: E402

link_key = lru_cache(maxsize=None)(score.link_key)
# Each name under these is a site of its own.
_HOSTERS = ("github.io", "gitlab.io", "netlify.app", "blogspot.com", "wordpress.com", "apache.org")

Labels = dict[str, Any]
"""As the scorer reads them."""


class Sample(NamedTuple):
    name: str
    """Of the real page that it is, or that it was made from."""
    variant: str
    site: str
    source: str
    labels: Labels

    def altered(self, variant: str, source: str, **labels: Any) -> Sample:
        return self._replace(variant=variant, source=source, labels=self.labels | labels)


@dataclass(eq=False)
class Example:
    """A sample with its groups of links measured."""

    sample: Sample

    def __post_init__(self) -> None:
        labels = self.sample.labels
        links = [item["link"] for item in labels["items"]]
        self._by_anchor = len({link_key(link, False) for link in links}) < len(links)
        self.items = {self.key(item["link"]): item for item in labels["items"]}
        self.wanted = set(self.items)
        self.optional = set(map(self.key, labels["optional"])) - self.wanted
        self.page = Page(self.sample.source, labels["url"])
        self.page_index = PageIndex(self.page, ReadOptions(now=datetime.fromisoformat(labels["captured"])))
        self.groups = find_groups(self.page_index)
        measure(self.groups, self.page_index)
        self.links = {group: {self.key(link.url) for link in group.links} for group in self.groups}

    def key(self, link: str | None) -> str:
        return str(link_key(link or self.sample.labels["url"], self._by_anchor))

    @cached_property
    def cover(self) -> list[Group]:
        """The groups that a perfect choice would take, largest first."""
        taken: list[Group] = []
        found: set[str] = set()
        for group in sorted(
            self.groups,
            key=lambda g: (-len(self.links[g] & self.wanted), -sum(g.card_weights(self.page_index.tree))),
        ):
            links = self.links[group]
            if len((links & self.wanted) - found) > len(links - self.wanted - self.optional):
                taken.append(group)
                found |= links
        return taken

    def f1(self, found: set[str]) -> float:
        found = found - self.optional
        return 2 * len(found & self.wanted) / (len(found) + len(self.wanted) or 1)


def site_of(url: str) -> str:
    address = read_address(url)
    return address.host if address.site in _HOSTERS else address.site


def listings() -> Iterator[Sample]:
    for path in sorted((SHARED / "listings" / "labels").glob("*.json")):
        labels = json.loads(path.read_bytes())
        if labels["split"] in ("tune", "extra"):
            content = gzip.decompress((SHARED / "listings" / "pages" / f"{path.stem}.html.gz").read_bytes())
            page = Page(content, labels["url"], labels["content_type"])
            yield Sample(path.stem, "original", site_of(page.url), page.source, labels | {"content": content})


def articles() -> Iterator[Sample]:
    for number, path in enumerate(sorted((SHARED / "articles" / "labels").glob("*.json"))):
        content = gzip.decompress((SHARED / "articles" / "pages" / f"{path.stem}.html.gz").read_bytes())
        page = Page(content, json.loads(path.read_bytes())["url"] or "https://example.org/story")
        url = page.url
        page.document.remove('style, svg, script:not([type*="ld+json"])')
        if number % 2:
            # Many sites declare nothing about their stories.
            page.document.remove("meta, script")
            url = page.resolve(f"/art/{number}.html") or url
        labels = {"url": url, "captured": "2026-12-01T00:00:00Z", "items": [], "optional": []}
        yield Sample(path.stem, "article", site_of(url), page.document.html, labels)
