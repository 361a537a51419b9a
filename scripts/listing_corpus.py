"""The labelled pages that the listing models learn from. Of the listings, only the `tune` split is read."""

from __future__ import annotations

import gzip
import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from feedwright.extraction.addresses import read_address
from feedwright.extraction.listing.features import measure
from feedwright.extraction.listing.groups import Group, find_groups
from feedwright.extraction.listing.index import PageIndex
from feedwright.model.options import ReadOptions
from feedwright.page import Page

SHARED = Path(__file__).resolve().parents[2] / "shared"
sys.dont_write_bytecode = True
sys.path.append(str(SHARED / "listings"))
from score import link_key  # noqa: E402


@dataclass
class Example:
    name: str
    url: str
    now: datetime
    wanted: set[str]
    optional: set[str]
    page_index: PageIndex
    groups: list[Group]
    variant: str = "original"

    @property
    def site(self) -> str:
        return read_address(self.url).site

    def links(self, group: Group) -> set[str]:
        return {link_key(link.url or self.url, False) for link in group.links}

    def cover(self) -> list[Group]:
        """The groups that a perfect choice would take, largest first."""
        links = {group: self.links(group) for group in self.groups}
        taken: list[Group] = []
        found: set[str] = set()
        for group in sorted(self.groups, key=lambda g: (-len(links[g] & self.wanted), -g.features["text"])):
            if len((links[group] & self.wanted) - found) > len(links[group] - self.wanted - self.optional):
                taken.append(group)
                found |= links[group]
        return taken

    def f1(self, groups: list[Group]) -> float:
        found = set().union(*map(self.links, groups)) - self.optional
        return 2 * len(found & self.wanted) / (len(found) + len(self.wanted) or 1)


def listings() -> Iterator[Example]:
    for path in sorted((SHARED / "listings" / "labels").glob("*.json")):
        labels = json.loads(path.read_bytes())
        if labels["split"] != "tune":
            continue
        content = gzip.decompress((SHARED / "listings" / "pages" / f"{path.stem}.html.gz").read_bytes())
        now = datetime.fromisoformat(labels["captured"])
        wanted = {link_key(item["link"], False) for item in labels["items"]}
        optional = {link_key(link, False) for link in labels["optional"]} - wanted
        page = Page(content, labels["url"], labels["content_type"])
        example = Example(path.stem, page.url, now, wanted, optional, *index_page(page, now))
        # Entries that are anchors on the page itself are no links, and are read by other means.
        if not wanted or example.cover():
            yield example


def articles() -> Iterator[Example]:
    now = datetime(2026, 12, 1, tzinfo=UTC)
    for number, path in enumerate(sorted((SHARED / "articles" / "labels").glob("*.json"))):
        content = gzip.decompress((SHARED / "articles" / "pages" / f"{path.stem}.html.gz").read_bytes())
        page = Page(content, json.loads(path.read_bytes())["url"] or "https://example.org/story")
        if number % 2:
            # Many sites declare nothing about their stories.
            page.document.remove('meta, script[type*="ld+json"]')
            page = Page(page.document.html, page.resolve(f"/art/{number}.html"))
        yield Example(path.stem, page.url, now, set(), set(), *index_page(page, now), variant="article")


def index_page(page: Page, now: datetime) -> tuple[PageIndex, list[Group]]:
    page_index = PageIndex(page, ReadOptions(now=now))
    groups = find_groups(page_index)
    measure(groups, page_index)
    return page_index, groups
