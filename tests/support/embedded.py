"""Three stories, and pages that hold them only as data."""

import json
from datetime import UTC, datetime

from feedwright.dates import DateReader
from feedwright.extraction.embedded import data_lists, read_page_recipe
from feedwright.page import Page

URL = "https://example.org/news"
TITLES = [
    "Council approves the new bridge",
    "Library opens on Sundays again",
    "Ferry timetable changes in May",
]
SLUGS = ["new-bridge-approved", "library-opens-sundays", "ferry-timetable-changes"]
DAYS = ["2026-03-20", "2026-03-14", "2026-02-27"]
LINKS = [f"{URL}/{slug}" for slug in SLUGS]
STORIES = list(zip(TITLES, SLUGS, DAYS, strict=True))
EXPECTED = list(zip(TITLES, LINKS, DAYS, strict=True))
POSTS = [{"title": title, "url": f"/news/{slug}", "date": day} for title, slug, day in STORIES]


def date_reader():
    return DateReader(now=datetime(2026, 4, 1, tzinfo=UTC))


def script(value, attributes='type="application/json"'):
    return f"<script {attributes}>{json.dumps(value)}</script>"


def json_ld(value):
    return script(value, 'type="application/ld+json"')


def lists_of(markup, url=URL):
    page = Page(markup, url)
    found = data_lists(page, date_reader())
    for each in found:
        assert not each.recipe or read_page_recipe(each.recipe, page, date_reader()) == each.drafts
    return found


def summary(drafts):
    return [(each.title, each.link, each.pubdate and each.pubdate.date().isoformat()) for each in drafts]
