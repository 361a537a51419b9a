"""Pointing at the right list."""

import json

import pytest

from feedwright.extraction.spec import Hint, dump_spec
from feedwright.model.errors import InputError
from tests.support.embedded import POSTS, TITLES, script
from tests.support.listings import POPULAR, STORIES, each, expected, page, rows, sidebar
from tests.support.specs import card, column, guided, warnings, with_spec

HOME = page(each(card), aside=sidebar())


def taught(html=HOME, **hint):
    extraction = guided(html, hint=Hint(**hint))
    again = with_spec(html, dump_spec(extraction.spec))
    assert column(again, "unique_id") == column(extraction, "unique_id")
    assert "no longer" not in warnings(again)
    return extraction


@pytest.mark.parametrize(
    "example",
    [
        "How the tide tables are worked out each year",
        "  “HOW the tide  tables\nare worked out each year” ",
        "How the tide tables are wor…",
        "tide tables",
        "How the tide tabels are worked out each year",
        "How the tide tables are worked out each year | Port of Example",
        "http://www.harbour.example/guides/how-the-tide-tables-are-worked-out-each-year/?utm_source=x",
        "/guides/how-the-tide-tables-are-worked-out-each-year",
        "harbour.example/guides/how-the-tide-tables-are-worked-out-each-year",
    ],
)
def test_example_picks_the_list_that_holds_it(example):
    extraction = taught(examples=(example,))
    assert (column(extraction, "title"), warnings(extraction)) == (POPULAR, "")


def test_example_from_the_main_list_changes_nothing():
    assert rows(taught(examples=(STORIES[3].title,)).feed) == expected()


def test_examples_from_two_lists_take_both():
    titles = column(taught(examples=(POPULAR[0], STORIES[0].title)), "title")
    assert titles == [story.title for story in STORIES[:6]] + POPULAR


def test_example_that_is_missing_beside_one_that_is_found():
    extraction = taught(examples=(POPULAR[0], "Zebra crossing repainted"))
    assert column(extraction, "title") == POPULAR
    assert "'Zebra crossing repainted'" in warnings(extraction)


def test_example_whose_headline_is_outside_the_link():
    table = each(
        lambda s: f"<tr><td>{s.title}</td><td><a href='/f/{s.number}.pdf'>PDF</a></td></tr>", STORIES[6:]
    )
    html = page(each(card), aside=f"<aside><table>{table}</table></aside>")
    assert column(taught(html, examples=(STORIES[7].title,)), "title") == [s.title for s in STORIES[6:]]


def test_example_among_short_links():
    names = ["Buoys", "Cranes", "Ferries", "Tugs"]
    html = page(
        each(card), aside=f"<nav>{''.join(f'<a href=/fleet/{name}>{name}</a> ' for name in names)}</nav>"
    )
    assert column(taught(html, examples=("cranes",)), "title") == names


def test_example_among_entries_without_links():
    notices = each(lambda s: f"<div class=notice><h4>{s.title}</h4><p>{s.teaser}</p></div>", STORIES[6:9])
    extraction = taught(page(each(card), aside=f"<aside>{notices}</aside>"), examples=(STORIES[7].title,))
    assert column(extraction, "title") == [story.title for story in STORIES[6:9]]


@pytest.mark.parametrize(
    "content",
    [
        page(each(card) + script({"posts": POSTS})),
        json.dumps(
            {
                "news": [{"headline": s.title, "link": s.link, "at": str(s.day)} for s in STORIES],
                "posts": POSTS,
            }
        ),
    ],
    ids=["embedded", "response"],
)
def test_example_in_json(content):
    assert column(taught(content, examples=(TITLES[1],)), "title") == TITLES


def test_link_pattern_takes_each_matching_link_once_with_its_text():
    assert column(taught(link_pattern="/guides/"), "title") == POPULAR
    repeated = each(
        lambda s: f"<div><a href={s.href}><img src=/a.jpg></a>{card(s)}<a href={s.href}>Read more</a></div>"
    )
    assert rows(taught(page(repeated), link_pattern=r"/news/\w").feed) == expected()


@pytest.mark.parametrize("selector", ["article", "article h2", "article a", "//article"])
def test_selector_names_the_cards_and_the_fields_are_found(selector):
    extraction = taught(selector=selector)
    assert rows(extraction.feed) == expected()
    assert column(extraction, "description") == [story.teaser for story in STORIES[:6]]


def test_selector_and_pattern_together():
    assert column(taught(selector="li", link_pattern="guides/(how|the)"), "title") == POPULAR[1:3]


def test_selector_within_a_menu_that_the_analysis_skips():
    names = [f"Pier {number}x" for number in "ABCDEFGHIJ"]
    html = page(
        each(card), aside=f"<nav id=piers>{''.join(f'<a href=/p/{n[5]}>{n}</a>' for n in names)}</nav>"
    )
    assert column(taught(html, selector="#piers a"), "title") == names


def test_runner_up():
    clusters = guided(HOME, explain=True).report.clusters
    [rank] = [one.number - 1 for one in clusters if one.samples[0] == POPULAR[0]]
    assert column(taught(group=rank), "title") == POPULAR


@pytest.mark.parametrize(
    ("hint", "message"),
    [
        ({"examples": ("Zebra crossing repainted",)}, "No list .* 'Zebra crossing repainted'.*--render"),
        ({"examples": ("Library shortens the weekday opening hours",)}, "nearest is 'Library extends"),
        ({"examples": (" ",)}, "No list"),
        ({"link_pattern": "/sport/"}, "No link .*such as https://harbour.example/"),
        ({"link_pattern": "("}, "regex .* is not valid"),
        ({"selector": ".nothing"}, "matches nothing"),
        ({"selector": "a["}, "is not valid"),
        ({"selector": "meta"}, "no text"),
        ({"group": 40}, "List 41"),
    ],
)
def test_hint_that_fits_nothing_says_why(hint, message):
    with pytest.raises(InputError, match=message):
        raise guided(HOME, hint=Hint(**hint)).failure
