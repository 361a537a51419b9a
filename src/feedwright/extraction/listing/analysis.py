"""The whole reading of a page: weigh its lists, take the best, and fill in what its cards leave out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta
from typing import TYPE_CHECKING, Protocol

from feedwright.dates import DateMatch, DateReader
from feedwright.extraction.listing.cards import cut_cards
from feedwright.extraction.listing.entries import Entries, find_entries
from feedwright.extraction.listing.features import measure
from feedwright.extraction.listing.groups import Group, find_groups
from feedwright.extraction.listing.index import PageIndex
from feedwright.extraction.listing.items import CardItem, read_stories, without_repeats, without_strays
from feedwright.extraction.listing.ranking import (
    Choice,
    is_box_beside_a_story,
    is_form_page,
    is_front_with_news,
    join,
    measure_doubt,
    measure_page,
    rank,
    shipped_models,
)
from feedwright.model.feed import Draft
from feedwright.model.options import ReadOptions
from feedwright.page import Page
from feedwright.page.folded import with_folded_markup

if TYPE_CHECKING:
    from feedwright.extraction.embedded import DataList

# "3 weeks ago" is rounded too coarsely to name a day; "3 hours ago" is not.
_COARSE_AGE = timedelta(days=6)

# The page is taken for a listing from this probability on.
IS_LISTING = 0.25
# A list of links that scores this is not compared with other ways of reading the page.
_CONVINCING = 0.8
_ENTRIES_CONFIDENCE = 0.7


class Found(Protocol):
    """A story as an analysis or a spec read it."""

    draft: Draft

    @property
    def shown_date(self) -> DateMatch | None: ...


class DatedPage(Protocol):
    page: Page
    options: ReadOptions

    @property
    def dates(self) -> DateReader: ...


def fill_gaps(stories: Sequence[Found], reading: DatedPage) -> None:
    undated = sum(story.draft.pubdate is None for story in stories) > len(stories) / 2
    if reading.options.structured_data and (undated or "ld+json" in reading.page.source):
        # Slow to import, and many pages need none of it.
        from feedwright.extraction.embedded import facts_by_link

        links = [story.draft.link for story in stories if story.draft.link]
        facts = facts_by_link(reading.page, reading.dates, links, deep=undated)
        for story in stories:
            if known := facts.get(story.draft.link or ""):
                _complete(story, known, reading)
    _date_by_address([story for story in stories if story.draft.link and _is_vague(story, reading)], reading)


def _complete(story: Found, known: Draft, reading: DatedPage) -> None:
    draft = story.draft
    stem = draft.title.rstrip(".… ")
    if stem != draft.title and len(known.title) > len(draft.title) and known.title.startswith(stem):
        draft.title = known.title
    if story.shown_date and draft.pubdate and known.pubdate:
        shown = story.shown_date
        same_day = timedelta(hours=-14) <= known.pubdate - draft.pubdate <= timedelta(hours=36)
        adds_time = same_day and not shown.has_time and known.pubdate.time() != time()
        if shown.relative or adds_time or _sharpens(known.pubdate, story, reading):
            draft.pubdate = known.pubdate
    draft.fill_gaps(known)


def _is_vague(story: Found, reading: DatedPage) -> bool:
    if story.shown_date is None or story.draft.pubdate is None:
        return story.draft.pubdate is None
    shown = story.shown_date
    if shown.relative and not shown.weak:
        return reading.options.now - story.draft.pubdate > _COARSE_AGE
    return not (shown.has_day and shown.has_year)


def _date_by_address(stories: list[Found], reading: DatedPage) -> None:
    matches = [reading.dates.from_url(story.draft.link or "") for story in stories]
    days = reading.dates.settle([match if match and match.has_day else None for match in matches])
    for story, day in zip(stories, days, strict=True):
        draft = story.draft
        if day and draft.pubdate is None:
            draft.pubdate = day
        elif day and draft.pubdate and _sharpens(day, story, reading):
            has_time = story.shown_date and story.shown_date.has_time
            clock = draft.pubdate.astimezone(reading.options.zone)
            midnight = clock.replace(hour=0, minute=0, second=0, microsecond=0)
            draft.pubdate = day + (clock - midnight) if has_time else day


def _sharpens(exact: datetime, story: Found, reading: DatedPage) -> bool:
    """Whether `exact` agrees with all that the card's date says, and says more."""
    if story.shown_date is None or story.draft.pubdate is None:
        return False
    match, options = story.shown_date, reading.options
    shown, known = (moment.astimezone(options.zone) for moment in (story.draft.pubdate, exact))
    if match.relative:
        age = options.now - shown
        if match.has_time and match.weak:
            return shown - known > timedelta(days=2)  # a bare clock time on a page that is days old
        return age > _COARSE_AGE and abs(known - shown) < age
    if not match.has_day:
        return (known.year, known.month) == (shown.year, shown.month)
    return not match.has_year and (known.month, known.day) == (shown.month, shown.day)


@dataclass(slots=True)
class Analysis:
    page_index: PageIndex
    choice: Choice | None
    """The groups of links that were weighed, even where none of them won."""
    is_listing: float = 0.0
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
    main = analysis.choice and analysis.choice.main
    if not (main and analysis.drafts and _is_convincing(main)) and (unfolded := with_folded_markup(page)):
        unfolded_index = PageIndex(unfolded, options)
        second = _analyse(find_groups(unfolded_index), unfolded_index)
        if len(second.drafts) > len(analysis.drafts) and second.confidence > max(analysis.confidence, 0.6):
            return second
    return analysis


def _analyse(groups: list[Group], page_index: PageIndex) -> Analysis:
    options = page_index.options
    analysis = _weigh(groups, page_index)
    if is_form_page(analysis.choice, page_index):
        return Analysis(page_index, analysis.choice)
    links = analysis.choice if analysis.is_listing >= IS_LISTING else None
    if links is None or not _is_convincing(links.main):
        entries = find_entries(page_index)
        if entries and (links is None or _outweighs(entries, links, page_index)):
            take_lists(analysis, [read_stories(entries.cards, page_index)], "entries", _ENTRIES_CONFIDENCE)
        elif options.structured_data and (data := _better_data(page_index, links)):
            analysis.data, analysis.drafts = data, data.drafts
            analysis.strategy, analysis.confidence = data.strategy, data.confidence
    if links and not analysis.drafts:
        take_links(analysis, links)
    return analysis


def _weigh(groups: list[Group], page_index: PageIndex) -> Analysis:
    """Scores the page's groups of links, and takes none yet."""
    if not groups:
        return Analysis(page_index, None)
    models = shipped_models()
    measure(groups, page_index)
    ranked = rank(groups, models.main)
    choice = join(ranked[0], ranked, page_index, models.joins)
    if is_box_beside_a_story(choice, page_index):
        return Analysis(page_index, choice)
    is_listing = models.listing.probability(measure_page(choice, page_index))
    return Analysis(page_index, choice, max(is_listing, IS_LISTING * is_front_with_news(choice)))


def take_links(analysis: Analysis, choice: Choice, confidence: float | None = None) -> None:
    """`confidence` is for groups that were not weighed."""
    page_index = analysis.page_index
    lists = [
        without_strays(read_stories(cards, page_index), page_index)
        for cards in cut_cards(choice.members, page_index)
    ]
    if confidence is None:
        confidence = shipped_models().right.probability(measure_doubt(choice, analysis.is_listing))
    take_lists(analysis, lists, "links", confidence)


def take_lists(analysis: Analysis, lists: list[list[CardItem]], strategy: str, confidence: float) -> None:
    analysis.lists = [stories for stories in lists if stories]
    stories = [story for story in without_repeats(lists) if story.draft.title]
    fill_gaps(stories, analysis.page_index)
    analysis.drafts = [story.draft for story in stories]
    analysis.strategy, analysis.confidence = strategy, confidence


def _is_convincing(main: Group) -> bool:
    features = main.features
    headlined = features["in_heading"] > 0.5 or (features["headlines"] > 0.5 and features["in_prose"] < 0.3)
    return main.score >= _CONVINCING and headlined and features["unnamed"] < 0.5 and len(main.links) > 3


def _outweighs(entries: Entries, links: Choice, page_index: PageIndex) -> bool:
    """Whether the chosen links are only mentions inside the entries, or a small box beside them."""
    main, features = links.main, links.main.features
    inside = sum(entries.holds(link.node) for link in main.links)
    if inside < len(main.links) / 2:
        return main.score < 0.5 or (features["dated"] < 0.5 and features["span"] < 0.1)
    if 0.6 <= inside / len(entries.cards) <= 1.1:
        # One link each: the two readings are of one list, and the entries know whether that link is their own.
        links_agree = {card.link.url for card in entries.cards} & {link.url for link in main.links}
        if (
            features["same_site"] > 0.5
            and features["in_prose"] < 0.5
            and not any(card.link.url for card in entries.cards)
        ):
            return False
        return not links_agree and (main.score < 0.5 or entries.are_releases or features["in_prose"] > 0.5)
    if features["in_heading"] >= 0.5 and features["unnamed"] < 0.5:
        return False
    # Under date headings, a list of the site's own pages is a listing, and lines with a link here and there are not.
    covered = sum(main.card_weights(page_index.tree)) / entries.weight
    if (
        features["in_prose"] < 0.3
        and features["same_site"] > 0.5
        and covered > 0.5
        and not entries.are_releases
    ):
        return False
    linked_share = sum(page_index.tree.weight(link.node) for link in main.links) / entries.weight
    return entries.are_releases or linked_share < (0.2 if features["headlines"] > 0.7 else 0.4)


def _better_data(page_index: PageIndex, links: Choice | None) -> DataList | None:
    """The page's data, where it holds a list that the markup does not show."""
    if links and links.main.score >= _CONVINCING and links.main.features["dated"] > 0.5:
        return None
    from feedwright.extraction.embedded import data_lists

    found = data_lists(page_index.page, page_index.dates)
    if not found or links is None:
        return found[0] if found else None
    data, shown = found[0], {link.url for group in links.members for link in group.links}
    if sum(draft.link in shown for draft in data.drafts) >= min(3, len(data.drafts) / 2):
        return None
    longer = len(data.drafts) > len(shown) and not data.links_guessed
    return data if data.confidence + 0.3 * longer > links.main.score + 0.2 else None
