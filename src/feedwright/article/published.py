"""When a story was published, from what its page states. Nothing is guessed."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import islice

from feedwright.article.clutter import name_of
from feedwright.article.metadata import Declared, is_about_another
from feedwright.article.words import ends_sentence
from feedwright.dates import DateMatch, DateReader
from feedwright.page import Element, Page, Text

_PUBLISHED_META = re.compile(r"publi(?:sh|cation).*(?:date|time)|date.?(?:publi|issued)|pub.?date")
_DATE_META = re.compile(r"(?:issued|created|published|(?:^|[.:])date)$")
_UPDATED_META = re.compile(r"modified|updated")
_UPDATED_NAME = re.compile(r"(?!.*publi).*(?:modif|updat)")
_QUOTE = r'(?:\\?"|&quot;)'
_EMBEDDED = re.compile(
    r"[\";](?:datePublished|(?:firstP|p)ublish(?:ed)?_?(?:[Aa]t|[Dd]ate))"
    rf'{_QUOTE}: ?{_QUOTE}(\d{{4}}-[^"\\&]+)'
)
_MARKED_PUBLISHED = "[itemprop~=datePublished], time[pubdate], .published, .dt-published"
_MARKED_DATE = (
    ":is(article, main) time, [class*=published i], [class*=publish i][class*=date i], [class*=byline i], "
    "[class*=date i]:is([class*=post i], [class*=entry i], [class*=article i], [class*=blog i]), "
    "[itemprop~=dateModified]"
)
_LOOSELY_MARKED = "time, [class*=date i], [class*=meta i]"
_MOST_MARKED = 30
# A line with more letters than this around its date is prose about some other day.
_MOST_OTHER_LETTERS = 60


def find_date(
    declared: Declared, lines: list[Text], dates: DateReader, hint: datetime | None
) -> datetime | None:
    """The stated publication date, else `hint`, else the day in the address, else the last update."""
    updates = declared.texts("dateModified") + _meta(declared, _UPDATED_META)
    updated = [dates.machine(value) for value in updates]
    in_address = _settled(dates.from_url(declared.page.url), dates)
    for match in _statements(declared, lines, dates):
        if match is not None and match.label == "updated":
            updated.append(match)
        elif moment := _settled(match, dates):
            return in_address if in_address and _is_swapped(moment, in_address) else moment
    return hint or in_address or next(filter(None, (_settled(match, dates) for match in updated)), None)


def _is_swapped(one: datetime, other: datetime) -> bool:
    """03/10 is read in the usual order of the page's language, which is not every site's."""
    return one.day != one.month and (one.year, one.month, one.day) == (other.year, other.day, other.month)


def _statements(declared: Declared, lines: list[Text], dates: DateReader) -> Iterator[DateMatch | None]:
    """Every date that the page gives for its story, the most trusted first."""
    page = declared.page
    values = declared.texts("datePublished") + declared.meta("article:published_time")
    # Where such tags name different days, the later one is that of a republication.
    values += sorted(_meta(declared, _PUBLISHED_META), key=lambda value: value[:10])
    values += _meta(declared, _DATE_META) + declared.texts("dateCreated")
    yield from map(dates.machine, values)
    yield from _marked(page, _MARKED_PUBLISHED, dates)
    for line in lines:
        holder = line.closest("time") or line.parent
        if isinstance(holder, Element):
            yield _shown(holder, line.data, dates) or _shown(holder, _text_of(holder), dates)
    yield from _if_agreed(_marked(page, _MARKED_DATE, dates), dates)
    yield from _if_agreed(map(dates.machine, _EMBEDDED.findall(page.source)), dates)
    # A date in a page's banner is today's, so one outside the story must say what it is.
    yield from _if_agreed(_marked(page, f"article:has(h1) :is({_LOOSELY_MARKED})", dates), dates)
    yield from _if_agreed((m for m in _marked(page, _LOOSELY_MARKED, dates) if m and m.label), dates)
    yield from _if_agreed(_marked(page, "time[datetime*=T]:not(header *, footer *)", dates), dates)


def _if_agreed(matches: Iterable[DateMatch | None], dates: DateReader) -> list[DateMatch]:
    """Far from the headline, several days of publication are those of other stories."""
    whole = [(match, moment) for match in matches if match and (moment := _settled(match, dates))]
    days = {moment.date() for match, moment in whole if match.label != "updated"}
    return [match for match, _ in whole] if len(days) <= 1 else []


def _meta(declared: Declared, name: re.Pattern[str]) -> list[str]:
    return declared.meta(*filter(name.search, declared.page.meta))


def _marked(page: Page, selector: str, dates: DateReader) -> Iterator[DateMatch | None]:
    placed = (element for element in page.document.select(selector) if element.closest("aside, nav") is None)
    for element in islice(placed, _MOST_MARKED):
        if not is_about_another(element):
            texts = (_text_of(element), *islice(element.stripped_strings, _MOST_MARKED))
            yield next(filter(None, (_shown(element, text, dates) for text in texts)), None)


def _text_of(element: Element) -> str:
    return " ".join(islice(element.stripped_strings, _MOST_MARKED))


def _shown(holder: Element, text: str, dates: DateReader) -> DateMatch | None:
    match = dates.find(" ".join(text.split()))
    value = holder.attr("datetime") or holder.attr("content")
    if value and (exact := dates.machine(value)):
        match = exact._replace(label=match.label) if match else exact
    elif match is None or _is_prose(match, text):
        return None
    is_update = match.label is None and _UPDATED_NAME.match(
        f"{name_of(holder)} {holder.attr('itemprop')}".lower()
    )
    return match._replace(label="updated") if is_update else match


def _is_prose(match: DateMatch, text: str) -> bool:
    is_sentence = match.rest > 0 and match.label is None and ends_sentence(text.strip())
    return is_sentence or match.rest > _MOST_OTHER_LETTERS


def _settled(match: DateMatch | None, dates: DateReader) -> datetime | None:
    """Only a whole date counts. "2 days ago" or "3 May" on a saved page would have to be guessed."""
    if match is None or match.relative or match.weak or match.label == "other":
        return None
    return dates.settle([match])[0] if match.has_day and (match.has_year or match.moment) else None
