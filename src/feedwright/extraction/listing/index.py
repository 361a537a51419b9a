"""Everything that is gathered about a page before any list is weighed."""

from __future__ import annotations

from collections import Counter

from feedwright.dates import DateReader
from feedwright.extraction.addresses import read_address
from feedwright.extraction.listing import vocabulary as v
from feedwright.extraction.listing.date_spans import Stamps
from feedwright.extraction.listing.links import HEADLINE_WEIGHT, find_leads
from feedwright.extraction.listing.tree import Box, Outline, Places
from feedwright.model.options import ReadOptions
from feedwright.page import Page
from feedwright.page.language import page_language


class Survey:
    def __init__(self, page: Page, options: ReadOptions) -> None:
        self.page = page
        self.options = options
        self.language = options.language or page_language(page, options.header_language)
        self.dates = DateReader(now=options.now, zone=options.zone, language=self.language)
        self.address = read_address(page.url)
        self.outline = Outline(page)
        self.places = Places(self.outline)
        self.leads = find_leads(self.outline, self.places)
        self.stamps = Stamps(self.outline, self.dates)
        self.lead_indexes = [lead.box.index for lead in self.leads]
        self.headline_indexes = [
            lead.box.index for lead in self.leads if lead.in_heading or lead.weight >= HEADLINE_WEIGHT
        ]
        self.link_counts = Counter(lead.link for lead in self.leads)
        self.pager_starts = [lead.box.text_start for lead in self.leads if _turns_page(lead.box, lead.text)]
        self.main_heading = self._main_heading()

    def _main_heading(self) -> Box | None:
        """The heading that names the page, as opposed to the site."""
        title = self.page.title.casefold()
        best, best_rank = None, 0
        for box in self.outline.headings[:40]:
            if box.tag not in ("h1", "h2"):
                continue
            named = self.outline.text_of(box).casefold() in title
            if box.tag == "h1" or named:
                in_margin = self.places.locate(box).zone & (v.NAVIGATION | v.FOOTER | v.ASIDE)
                linked = box.element.select_one("a[href]") or box.element.closest("a[href]")
                rank = 0 if in_margin else 1 + named + (box.tag == "h1") + 2 * (not linked)
                if rank > best_rank:
                    best, best_rank = box, rank
        return best if best_rank > 2 else None


def _turns_page(box: Box, text: str) -> bool:
    return bool(box.zone & v.PAGER) or text in ("2", "3")
