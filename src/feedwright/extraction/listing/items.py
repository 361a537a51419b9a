"""From cards to drafts, without what only looks like a story: adverts, more links and repeats."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from urllib.parse import unquote

from feedwright.dates import DateMatch
from feedwright.extraction.addresses import read_address
from feedwright.extraction.listing import details
from feedwright.extraction.listing import vocabulary as v
from feedwright.extraction.listing.cards import Card, Part, cut_parts
from feedwright.extraction.listing.date_spans import DateSpan
from feedwright.extraction.listing.dates import choose_date_spans
from feedwright.extraction.listing.entries import are_linked_by_dates, body_of, title_entries
from feedwright.extraction.listing.index import PageIndex
from feedwright.extraction.listing.links import HEADLINE_WEIGHT, Link
from feedwright.extraction.listing.phrases import is_link_filler, marks_paid_content
from feedwright.extraction.listing.titles import choose_titles
from feedwright.extraction.listing.tree import Node, text_weight
from feedwright.model.feed import Draft
from feedwright.model.links import clean_link, join_link

_PLACE_IN_STORY = re.compile(r"#(?:comments?|respond|disqus_thread|more|notes)(?![a-z]).*|#\?.*")


@dataclass(slots=True, eq=False)
class CardItem:
    draft: Draft
    card: Card
    date_span: DateSpan | None
    teaser: Part | None
    image: Node | None
    authors: list[Part]
    categories: list[Part]

    @property
    def shown_date(self) -> DateMatch | None:
        return self.date_span.match if self.date_span else None


def read_stories(cards: list[Card], page_index: PageIndex) -> list[CardItem]:
    """The stories of one list of like cards."""
    models, are_entries = page_index.models, cards[0].opener is not None
    cut_parts(cards, page_index)
    if are_entries or are_linked_by_dates(cards, page_index):
        title_entries(cards, page_index)
    titles = choose_titles(cards, page_index)
    date_spans = choose_date_spans(cards, page_index)
    days = page_index.dates.settle([date_span and date_span.match for date_span in date_spans])
    teasers = details.teaser_ballot(cards, titles, page_index).winners(models.teaser)
    images = details.picture_ballot(cards, page_index).winners(models.picture)
    names = details.author_ballot(cards, teasers, page_index)
    stories = []
    for card, title, date_span, day, line, image, author, others in zip(
        cards,
        titles,
        date_spans,
        days,
        teasers,
        images,
        names.winners(models.author),
        names.candidates,
        strict=True,
    ):
        teaser = (body_of(card, page_index) if are_entries else None) or line
        authors = details.with_coauthors(author, others) if author else []
        categories = details.find_categories(card, line)
        link = _spelled_link(card.link, page_index)
        draft = Draft(
            title=title or _named_by_address(link),
            link=link,
            description=teaser and details.shortened(teaser.text),
            pubdate=day,
            date_text=_spelling(date_span, page_index) if day and date_span else "",
            image=image and image.text,
            author=", ".join(dict.fromkeys([name.text for name in authors])) or None,
            categories=list(dict.fromkeys(map(details.category_name, categories))) if categories else [],
            raw_html=card.node.element.html,
        )
        bylines = [name.part for name in authors]
        stories.append(CardItem(draft, card, date_span, teaser, image and image.node, bylines, categories))
    return stories


def _spelled_link(link: Link, page_index: PageIndex) -> str | None:
    """Ids are made from the link as the page spells it, which is nearly always the resolved one."""
    if link.href is None or (
        link.url and link.url.endswith(link.href) and "%" not in page_index.page.base_url
    ):
        return link.url
    return join_link(page_index.page.base_url, link.href)


def _spelling(date_span: DateSpan, page_index: PageIndex) -> str:
    if date_span.match.relative:
        return ""
    if date_span.attribute:
        return date_span.node.element.attr(date_span.attribute) or ""
    text = " ".join(page_index.tree.words[date_span.start : date_span.end])
    return text[date_span.match.start : date_span.match.end]


def _named_by_address(link: str | None) -> str:
    name = unquote((link or "").partition("?")[0].rstrip("/").rpartition("/")[2]).rsplit(".", 1)[0]
    return " ".join(name.replace("-", " ").replace("_", " ").split()).capitalize()


def without_strays(stories: list[CardItem], page_index: PageIndex) -> list[CardItem]:
    """The stories of one list, less the few that differ from the rest in more ways than one."""
    stories = [story for story in stories if story.draft.title]
    unpaid = [story for story in stories if not _is_paid(story)]
    if len(unpaid) > len(stories) / 2:
        stories = unpaid
    dated = sum(story.draft.pubdate is not None for story in stories)
    if len(stories) < 4 or dated == len(stories):
        return stories
    addresses = [read_address(story.card.link.url or page_index.page.url) for story in stories]
    most = 0.7 * len(stories)
    shapes = Counter(address.shape for address in addresses)
    [(site, on_site)] = Counter(address.site for address in addresses).most_common(1)
    specific = sum(address.slug_words >= 3 or address.digits >= 4 for address in addresses)
    indexes = sum(address.is_index for address in addresses)
    short = sum(text_weight(story.draft.title) < HEADLINE_WEIGHT for story in stories)
    uses, kept = Counter(story.draft.title for story in stories), []
    for story, address in zip(stories, addresses, strict=True):
        title = story.draft.title
        is_dated = story.draft.pubdate is not None
        oddities = (
            2 * (dated >= most and not is_dated)
            - 3 * (dated >= most and is_dated)
            + (on_site >= most and address.site != site)
            + (shapes[address.shape] <= 0.2 * len(stories) and len(shapes) <= 0.4 * len(stories) + 1)
            + (specific >= most and address.slug_words < 3 and address.digits < 4)
            + (address.is_index and indexes < len(stories) / 3)
            + (text_weight(title) < HEADLINE_WEIGHT and short < len(stories) / 3)
            + (uses[title] > 1)
            + 3 * is_link_filler(title)
        )
        if oddities < 3:
            kept.append(story)
    return kept


def _is_paid(story: CardItem) -> bool:
    card = story.card
    if card.node.marks & v.ADVERT or "sponsored" in (card.link.node.element.attr("rel") or ""):
        return True
    # A story about advertising may be tagged so.
    labels = (part for part in card.parts if part is not card.title and marks_paid_content(part.text))
    return any(not (part.anchor and "/tag" in (part.anchor.element.attr("href") or "")) for part in labels)


def without_repeats(lists: list[list[CardItem]]) -> list[CardItem]:
    """All stories in page order, each where the best list shows it. `lists` come best first."""
    kept: list[CardItem] = []
    firsts: dict[str, CardItem] = {}
    for stories in lists:
        own: dict[str, CardItem] = {}
        for story in stories:
            link = _PLACE_IN_STORY.sub("", clean_link(story.card.link.url or ""))
            if first := firsts.get(link):
                first.draft.fill_gaps(story.draft)
            else:
                # Within one list a repeated link may be two stories, which `finish_items` settles.
                kept.append(story)
                own.setdefault(link, story)
        own.pop("", None)
        firsts |= own
    return sorted(kept, key=lambda story: story.card.link.node.index)
