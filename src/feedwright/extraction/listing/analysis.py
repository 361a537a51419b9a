"""The whole reading of a page: weigh its lists, take the best, and fill in what its cards leave out."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from feedwright.extraction.listing.cards import cut_cards
from feedwright.extraction.listing.entries import Entries, link_entries
from feedwright.extraction.listing.features import measure
from feedwright.extraction.listing.gaps import fill_gaps
from feedwright.extraction.listing.groups import Group, find_groups
from feedwright.extraction.listing.index import PageIndex
from feedwright.extraction.listing.items import CardItem, read_stories, without_repeats, without_strays
from feedwright.extraction.listing.ranking import Choice, join, judge_stories, measure_doubt, rank
from feedwright.extraction.listing.readings import find_readings, is_convincing
from feedwright.model.feed import Draft
from feedwright.model.options import ReadOptions
from feedwright.page import Page
from feedwright.page.folded import with_folded_markup

if TYPE_CHECKING:
    from feedwright.extraction.embedded import DataList

# The best reading is taken from this probability on.
IS_LISTING = 0.2
# Too few real pages of entries are labelled to vouch for more.
_SUREST_ENTRIES = 0.75


@dataclass(slots=True)
class Analysis:
    page_index: PageIndex
    choice: Choice | None
    """The groups of links that were weighed, even where none of them won."""
    is_listing: float = 0.0
    """The probability that the chosen links are the page's feed."""
    strategy: str = "none"
    confidence: float = 0.0
    drafts: list[Draft] = field(default_factory=list)
    lists: list[list[CardItem]] = field(default_factory=list)
    """Where in the markup the drafts were found, best list first."""
    data: DataList | None = None
    """Where they were found instead, if the markup has no list."""


def analyse(page: Page, options: ReadOptions) -> Analysis:
    page_index = PageIndex(page, options)
    return analyse_groups(find_groups(page_index), page_index)


def analyse_groups(groups: list[Group], page_index: PageIndex) -> Analysis:
    page, options = page_index.page, page_index.options
    analysis = _analyse(groups, page_index)
    if not (analysis.drafts and is_convincing(analysis.choice)) and (unfolded := with_folded_markup(page)):
        unfolded_index = PageIndex(unfolded, options)
        second = _analyse(find_groups(unfolded_index), unfolded_index)
        if len(second.drafts) > len(analysis.drafts) and second.confidence > max(analysis.confidence, 0.6):
            return second
    return analysis


def _analyse(groups: list[Group], page_index: PageIndex) -> Analysis:
    models = page_index.models
    measure(groups, page_index)
    judge_stories(groups, models.story)
    ranked = rank(groups, models.main)
    choice = join(ranked[0], ranked, models.joins) if ranked else None
    readings = [(models.reading.probability(own), found) for found, own in find_readings(choice, page_index)]
    analysis = Analysis(page_index, choice, is_listing=readings[0][0] if choice else 0.0)
    probability, best = max(readings, key=lambda reading: reading[0], default=(0.0, None))
    if best is None or probability < IS_LISTING:
        return analysis
    if isinstance(best, Choice):
        take_links(analysis, best)
    elif isinstance(best, Entries):
        take_entries(analysis, best, _SUREST_ENTRIES * probability)
    else:
        analysis.data, analysis.drafts = best, best.drafts
        analysis.strategy, analysis.confidence = best.strategy, best.confidence
    return analysis


def take_entries(analysis: Analysis, entries: Entries, confidence: float) -> None:
    page_index = analysis.page_index
    take_lists(analysis, [read_stories(link_entries(entries, page_index), page_index)], "entries", confidence)


def take_links(analysis: Analysis, choice: Choice, confidence: float | None = None) -> None:
    """`confidence` is for groups that were not weighed."""
    page_index = analysis.page_index
    lists = [
        without_strays(read_stories(cards, page_index), page_index)
        for cards in cut_cards(choice.members, page_index)
    ]
    if confidence is None:
        confidence = page_index.models.right.probability(measure_doubt(choice, analysis.is_listing))
    take_lists(analysis, lists, "links", confidence)


def take_lists(analysis: Analysis, lists: list[list[CardItem]], strategy: str, confidence: float) -> None:
    analysis.lists = [stories for stories in lists if stories]
    stories = [story for story in without_repeats(lists) if story.draft.title]
    fill_gaps(stories, analysis.page_index)
    analysis.drafts = [story.draft for story in stories]
    analysis.strategy, analysis.confidence = strategy, confidence
