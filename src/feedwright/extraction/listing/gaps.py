"""What a card leaves out or leaves vague, taken from the page's data and from the story's address."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime, time, timedelta
from typing import Protocol

from feedwright.dates import DateMatch, DateReader
from feedwright.model.feed import Draft
from feedwright.model.options import ReadOptions
from feedwright.page import Page

# "3 weeks ago" is rounded too coarsely to name a day; "3 hours ago" is not.
_COARSE_AGE = timedelta(days=6)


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
    dayless = sum(_names_no_day(story, reading) for story in stories) > len(stories) / 2
    if reading.options.structured_data and (dayless or "ld+json" in reading.page.source):
        # Slow to import, and many pages need none of it.
        from feedwright.extraction.embedded import facts_by_link

        links = [story.draft.link for story in stories if story.draft.link]
        facts = facts_by_link(reading.page, reading.dates, links, deep=dayless)
        dated = [_complete(story, facts.get(story.draft.link or ""), reading) for story in stories]
        stories = [story for story, is_dated in zip(stories, dated, strict=True) if not is_dated]
    _date_by_address([story for story in stories if story.draft.link and _is_vague(story, reading)], reading)


def _complete(story: Found, known: Draft | None, reading: DatedPage) -> bool:
    """Says whether the story's date is now the known one."""
    if known is None:
        return False
    draft, shown = story.draft, story.shown_date
    stem = draft.title.rstrip(".… ")
    if stem != draft.title and len(known.title) > len(draft.title) and known.title.startswith(stem):
        draft.title = known.title
    if shown and draft.pubdate and known.pubdate:
        same_day = timedelta(hours=-14) <= known.pubdate - draft.pubdate <= timedelta(hours=36)
        adds_time = same_day and not shown.has_time and known.pubdate.time() != time()
        if shown.relative or shown.weak or adds_time or _sharpens(known.pubdate, story, reading):
            draft.pubdate = known.pubdate
    draft.fill_gaps(known)
    return known.pubdate is not None and draft.pubdate == known.pubdate


def _names_no_day(story: Found, reading: DatedPage) -> bool:
    shown, pubdate = story.shown_date, story.draft.pubdate
    if shown is None or pubdate is None:
        return pubdate is None
    return reading.options.now - pubdate > _COARSE_AGE if shown.relative else not shown.has_day


def _is_vague(story: Found, reading: DatedPage) -> bool:
    shown = story.shown_date
    is_exact = shown is None or shown.has_year or (shown.relative and not shown.weak)
    return not is_exact or _names_no_day(story, reading)


def _date_by_address(stories: list[Found], reading: DatedPage) -> None:
    matches = [reading.dates.from_url(story.draft.link or "") for story in stories]
    for story, match, day in zip(stories, matches, reading.dates.settle(matches), strict=True):
        draft, shown, zone = story.draft, story.shown_date, reading.options.zone
        if not (match and day):
            continue
        if not (shown and draft.pubdate):
            draft.pubdate = day if match.has_day else None
            continue
        clock, named = draft.pubdate.astimezone(zone), day.astimezone(zone)
        if not match.has_day:
            # An address with a month has no day to give, but settles the year.
            if (
                not (shown.relative or shown.has_year)
                and clock.month == named.month
                and clock.day <= 28 + 3 * (clock.month != 2)
            ):
                draft.pubdate += clock.replace(year=named.year).date() - clock.date()
        elif _sharpens(day, story, reading):
            has_time = shown.has_time and (shown.weak or not shown.relative)
            midnight = clock.replace(hour=0, minute=0, second=0, microsecond=0)
            draft.pubdate = day + (clock - midnight) if has_time else day


def _sharpens(exact: datetime, story: Found, reading: DatedPage) -> bool:
    """Whether `exact` says more than the card's date, and nothing that the card rules out.

    An age may date from when the page was built, and a month may be that of an issue, so neither rules out much.
    """
    if story.shown_date is None or story.draft.pubdate is None:
        return False
    match = story.shown_date
    shown, known = (moment.astimezone(reading.options.zone) for moment in (story.draft.pubdate, exact))
    if match.relative and match.has_time and match.weak:
        return shown - known > timedelta(days=2)  # a bare clock time on a page that is days old
    if _names_no_day(story, reading):
        return True
    return not (match.relative or match.has_year) and (known.month, known.day) == (shown.month, shown.day)
