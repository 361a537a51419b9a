"""Whether a page with no listing is one story, and the listing that it belongs to."""

from __future__ import annotations

from collections.abc import Iterator

from feedwright.extraction.addresses import read_address
from feedwright.extraction.listing.index import PageIndex
from feedwright.extraction.listing.readings import measure_page
from feedwright.model.links import resolve_link
from feedwright.page import Page

_BREADCRUMBS = (
    ":is([class*=breadcrumb i], [id*=breadcrumb i], [aria-label*=breadcrumb i], [itemtype*=Breadcrumb]) a"
)


def is_single_story(page_index: PageIndex) -> bool:
    signs = measure_page(None, page_index)
    is_other = signs["front_page"] or signs["form_page"] or signs["own_index"] or page_index.address.service
    return signs["story_signs"] > 0 and not is_other


def listing_of(page: Page) -> str | None:
    """The nearest page above the story that it links to: by its breadcrumbs, its address or its category."""
    own = read_address(page.url)
    for link in filter(None, _links_upward(page)):
        address = read_address(link)
        if address.host == own.host and _folder(link) != _folder(page.url) and not address.is_front:
            return link
    return resolve_link(page.url, "/")


def _links_upward(page: Page) -> Iterator[str | None]:
    def targets(selector: str) -> list[str | None]:
        return [
            page.resolve((link.attr("href") or "").partition("#")[0])
            for link in page.document.select(selector)
        ]

    yield from targets("[rel~=up i][href]")
    yield from reversed(targets(f"{_BREADCRUMBS}[href]"))
    story = _folder(page.url)
    above = (link for link in targets("a[href]") if link and story.startswith(_folder(link)))
    # The archive of the story's month or year gets no new stories.
    lasting = (link for link in above if not _folder(link)[-3:-1].isdecimal())
    yield from sorted(lasting, key=lambda link: -len(_folder(link)))
    yield from targets("a[rel~=category i][href]")


def _folder(link: str) -> str:
    address = link.partition("#")[0].partition("//")[2].removeprefix("www.")
    return address.removesuffix("index.html").rstrip("/") + "/"
