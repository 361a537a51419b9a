from datetime import UTC, datetime

import pytest

from feedwright import Settings
from feedwright.extraction.spec import NoListingError, dump_spec, parse_spec
from feedwright.extraction.spec.applying import apply_spec
from feedwright.extraction.spec.correcting import Correction
from feedwright.page import Page

OPTIONS = Settings().read_options(datetime(2024, 6, 1, tzinfo=UTC))
NAMED = "{version: 2, items: {selector: li}, fields: {title: a}}"
INFERRED = "{version: 2, items: {selector: li > a}}"
PLACES = ["north quay", "south basin", "outer buoy", "fish dock"]


def page_of(card):
    cards = (
        f'<li><a href="/news/{n}">Works begin at the {place}</a>{card(n)}</li>'
        for n, place in enumerate(PLACES)
    )
    return Page(f"<main><ul>{''.join(cards)}</ul></main>", "https://port.example/")


def corrected(spec, name, page, text):
    correction = Correction(parse_spec(spec), name, page, OPTIONS)
    part = next(part for element, part in correction.parts.items() if element.text == text)
    return dump_spec(correction.spec_with(part))


def read(spec, page):
    return apply_spec(parse_spec(spec), page, OPTIONS).drafts


@pytest.mark.parametrize("spec", [NAMED, INFERRED])
def test_a_new_title_keeps_the_links_and_the_cards_that_lack_it(spec):
    page = page_of(lambda n: f'<span class="name">Notice {n}</span>' * (n != 2))
    drafts = read(corrected(spec, "title", page, "Notice 1"), page)
    assert [draft.title for draft in drafts] == [
        "Notice 0",
        "Notice 1",
        "Works begin at the outer buoy",
        "Notice 3",
    ]
    assert [draft.link for draft in drafts] == [f"https://port.example/news/{n}" for n in range(4)]


def test_parts_with_no_names_are_told_by_their_place():
    page = page_of(lambda n: f"<p>First {n}</p><p>Second {n}</p>")
    drafts = read(corrected(NAMED, "description", page, "Second 3"), page)
    assert [draft.description for draft in drafts] == [f"Second {n}" for n in range(4)]


def test_a_second_click_adds_the_place_where_other_cards_keep_the_field():
    page = page_of(
        lambda n: f'<p class="lead">Long {n}</p>' if n < 2 else f'<div class="brief">Short {n}</div>'
    )
    spec = corrected(corrected(NAMED, "description", page, "Long 0"), "description", page, "Short 2")
    assert [draft.description for draft in read(spec, page)] == ["Long 0", "Long 1", "Short 2", "Short 3"]


def test_a_date_can_head_several_cards():
    days = (
        f'<h2>{day} May 2024</h2><ul><li><a href="/{day}a">One of {day}</a><li><a href="/{day}b">Two of {day}</a></ul>'
        for day in (9, 7)
    )
    page = Page("".join(days), "https://port.example/")
    assert [one.pubdate.day for one in read(corrected(NAMED, "date", page, "7 May 2024"), page)] == [
        9,
        9,
        7,
        7,
    ]


def test_a_click_on_a_page_that_has_changed_since_is_refused():
    before, after = page_of(lambda n: f"<p>Old {n}</p>"), page_of(lambda n: f"<h3>New {n}</h3>")
    part = Correction(parse_spec(NAMED), "title", before, OPTIONS).offers()[-1].part
    with pytest.raises(NoListingError, match="has changed"):
        Correction(parse_spec(NAMED), "title", after, OPTIONS).spec_with(part)
