"""Everything that is gathered about a page before any list is weighed."""

from __future__ import annotations

from collections import Counter

from feedwright.dates import DateReader
from feedwright.extraction.addresses import read_address
from feedwright.extraction.listing import vocabulary as v
from feedwright.extraction.listing.date_spans import DateSpans
from feedwright.extraction.listing.links import HEADLINE_WEIGHT, find_links
from feedwright.extraction.listing.models import shipped_models
from feedwright.extraction.listing.tree import Node, Places, Tree
from feedwright.model.options import ReadOptions
from feedwright.page import Page
from feedwright.page.language import page_language


class PageIndex:
    def __init__(self, page: Page, options: ReadOptions) -> None:
        self.page = page
        self.options = options
        self.models = shipped_models()
        self.language = options.language or page_language(page, options.header_language)
        self.dates = DateReader(now=options.now, zone=options.zone, language=self.language)
        self.address = read_address(page.url)
        self.tree = Tree(page)
        self.places = Places(self.tree)
        self.links = find_links(self.tree, self.places)
        self.date_spans = DateSpans(self.tree, self.dates)
        self.link_indexes = [link.node.index for link in self.links]
        self.headline_indexes = [
            link.node.index for link in self.links if link.in_heading or link.weight >= HEADLINE_WEIGHT
        ]
        self.link_counts = Counter(link.url for link in self.links)
        self.pager_starts = [link.node.text_start for link in self.links if _turns_page(link.node, link.text)]
        self.main_heading = self._main_heading()

    def _main_heading(self) -> Node | None:
        """The heading that names the page, as opposed to the site."""
        title = self.page.title.casefold()
        best, best_rank = None, 0
        for node in self.tree.headings[:40]:
            if node.tag not in ("h1", "h2"):
                continue
            named = self.tree.text_of(node).casefold() in title
            if node.tag == "h1" or named:
                in_margin = self.places.locate(node).zone & (v.NAVIGATION | v.FOOTER | v.ASIDE)
                linked = node.element.select_one("a[href]") or node.element.closest("a[href]")
                rank = 0 if in_margin else 1 + named + (node.tag == "h1") + 2 * (not linked)
                if rank > best_rank:
                    best, best_rank = node, rank
        return best if best_rank > 2 else None


def _turns_page(node: Node, text: str) -> bool:
    return bool(node.zone & v.PAGER) or text in ("2", "3")
