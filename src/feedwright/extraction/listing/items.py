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
from feedwright.extraction.listing.date_spans import Stamp
from feedwright.extraction.listing.dates import choose_stamps
from feedwright.extraction.listing.index import Survey
from feedwright.extraction.listing.links import HEADLINE_WEIGHT, Lead
from feedwright.extraction.listing.phrases import is_link_filler, marks_paid_content
from feedwright.extraction.listing.titles import choose_titles
from feedwright.extraction.listing.tree import Box, text_weight
from feedwright.model.feed import Draft
from feedwright.model.links import clean_link, join_link


@dataclass(slots=True, eq=False)
class Story:
    draft: Draft
    card: Card
    stamp: Stamp | None
    teaser: Part | None
    image: Box | None
    authors: list[Part]
    categories: list[Part]

    @property
    def shown_date(self) -> DateMatch | None:
        return self.stamp.match if self.stamp else None


def read_stories(cards: list[Card], survey: Survey) -> list[Story]:
    """The stories of one list of like cards."""
    cut_parts(cards, survey)
    titles = choose_titles(cards, survey)
    stamps = choose_stamps(cards, survey)
    days = survey.dates.settle([stamp and stamp.match for stamp in stamps])
    teasers = details.find_teasers(cards, titles, survey)
    images = details.find_images(cards, survey)
    stories = []
    for card, title, stamp, day, teaser, image in zip(
        cards, titles, stamps, days, teasers, images, strict=True
    ):
        authors, categories = details.find_authors(card), details.find_categories(card, teaser)
        link = _spelled_link(card.lead, survey)
        draft = Draft(
            title=title or _named_by_address(link),
            link=link,
            description=teaser and details.shortened(teaser.text),
            pubdate=day,
            date_text=_spelling(stamp, survey) if day and stamp else "",
            image=image and image[1],
            author=", ".join(dict.fromkeys(map(details.author_name, authors))) if authors else None,
            categories=list(dict.fromkeys(map(details.category_name, categories))) if categories else [],
            raw_html=card.box.element.html,
        )
        stories.append(Story(draft, card, stamp, teaser, image and image[0], authors, categories))
    return stories


def _spelled_link(lead: Lead, survey: Survey) -> str | None:
    """Ids are made from the link as the page spells it, which is nearly always the resolved one."""
    if lead.href is None or (lead.link and lead.link.endswith(lead.href) and "%" not in survey.page.base_url):
        return lead.link
    return join_link(survey.page.base_url, lead.href)


def _spelling(stamp: Stamp, survey: Survey) -> str:
    if stamp.match.relative:
        return ""
    if stamp.attribute:
        return stamp.box.element.attr(stamp.attribute) or ""
    text = " ".join(survey.outline.words[stamp.start : stamp.end])
    return text[stamp.match.start : stamp.match.end]


def _named_by_address(link: str | None) -> str:
    name = unquote((link or "").partition("?")[0].rstrip("/").rpartition("/")[2]).rsplit(".", 1)[0]
    return " ".join(name.replace("-", " ").replace("_", " ").split()).capitalize()


_PLACE_IN_STORY = re.compile(r"#(?:comments?|respond|disqus_thread|more|notes)(?![a-z]).*|#\?.*")


def without_strays(stories: list[Story], survey: Survey) -> list[Story]:
    """The stories of one list, less the few that differ from the rest in more ways than one."""
    stories = [story for story in stories if story.draft.title]
    unpaid = [story for story in stories if not _is_paid(story)]
    if len(unpaid) > len(stories) / 2:
        stories = unpaid
    dated = sum(story.draft.pubdate is not None for story in stories)
    if len(stories) < 4 or dated == len(stories):
        return stories
    addresses = [read_address(story.card.lead.link or survey.page.url) for story in stories]
    most = 0.7 * len(stories)
    shapes = Counter(address.shape for address in addresses)
    [(site, on_site)] = Counter(address.site for address in addresses).most_common(1)
    specific = sum(address.slug_words >= 3 or address.digits >= 4 for address in addresses)
    indexes = sum(address.is_index for address in addresses)
    short = sum(text_weight(story.draft.title) < HEADLINE_WEIGHT for story in stories)
    kept = []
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
            + 3 * is_link_filler(title)
        )
        if oddities < 3:
            kept.append(story)
    return kept


def _is_paid(story: Story) -> bool:
    card = story.card
    if card.box.marks & v.ADVERT or "sponsored" in (card.lead.box.element.attr("rel") or ""):
        return True
    return any(marks_paid_content(part.text) for part in card.parts if part is not card.title)


def without_repeats(lists: list[list[Story]]) -> list[Story]:
    """All stories in page order, each where the best list shows it. `lists` come best first."""
    kept: list[Story] = []
    firsts: dict[str, Story] = {}
    for stories in lists:
        own: dict[str, Story] = {}
        for story in stories:
            link = _PLACE_IN_STORY.sub("", clean_link(story.card.lead.link or ""))
            if first := firsts.get(link):
                first.draft.fill_gaps(story.draft)
            else:
                # Within one list a repeated link may be two stories, which `finish_items` settles.
                kept.append(story)
                own.setdefault(link, story)
        own.pop("", None)
        firsts |= own
    return sorted(kept, key=lambda story: story.card.lead.box.index)
