"""A remembered spec against what the page has become."""

from dataclasses import replace

import pytest

from feedwright.extraction.spec import Hint, Memory
from feedwright.settings import Settings
from tests.support.listings import NOW, POPULAR, STORIES, each, expected, links, page, rows
from tests.support.specs import card, column, guided, memory_of, warnings

HOME = page(each(card))


@pytest.fixture
def memory():
    return guided(HOME, learn=True).learned


def test_new_stories_keep_the_spec_and_bring_no_warning(memory):
    later = guided(page(each(card, STORIES[8:14])), learned=memory)
    assert (rows(later.feed), warnings(later)) == (expected(STORIES[8:14]), "")
    assert memory_of(later.learned).spec == memory_of(memory).spec
    assert [story.link for story in memory_of(later.learned).stories] == [
        story.link for story in STORIES[8:14]
    ]


@pytest.mark.parametrize(
    "html",
    [
        HOME.replace("h2", "h3"),
        HOME.replace("<h2>", "<h2><a href='/category/town'>Town</a> "),
        HOME.replace('"date"', '"when"'),
        page(f"<ul>{each(lambda s: f'<li>{s.anchor} {s.day}</li>')}</ul>"),
    ],
    ids=["heading level", "category link", "renamed date", "redesign"],
)
def test_changed_page_is_learned_again_and_keeps_its_ids(memory, html):
    healed = guided(html, learned=memory)
    assert rows(healed.feed) == expected()
    assert column(healed, "unique_id") == [story.id for story in memory_of(memory).stories]
    assert ("learned again" in warnings(healed)) == ('"when"' not in html)
    assert warnings(guided(html, learned=healed.learned or memory)) == ""


def test_unchanged_layout_is_not_ranked_again_and_gives_the_same_feed(memory, monkeypatch):
    html = page(each(card, STORIES[1:7]))
    items = guided(html).feed["items"]
    monkeypatch.delattr("feedwright.extraction.listing.analysis.rank")
    assert guided(html, learned=memory).feed["items"] == items


def test_a_new_block_of_stories_joins_the_remembered_list(memory):
    more = each(lambda s: f"<li><h3>{s.anchor}</h3> {s.shown}</li>", STORIES[6:12])
    assert rows(guided(page(f"{each(card)}<ul>{more}</ul>"), learned=memory).feed) == expected(STORIES[:12])


@pytest.mark.parametrize(("age", "is_kept"), [(3000, True), (4000, False)])
def test_learned_spec_expires_by_the_time_of_the_response(memory, age, is_kept):
    old = replace(memory, since=NOW.timestamp() - age)
    later = guided(page(each(card, STORIES[1:7])), settings=Settings(spec_ttl=3600), learned=old)
    assert later.learned.since == (old.since if is_kept else NOW.timestamp())


def test_sidebar_that_the_spec_matches_too_stays_out():
    def front(box):
        return page(f"{box}<div class=row>{each(card)}</div>")

    learned = guided(front(""), learn=True).learned
    html = front(f"<aside class=sidebar><div class=row>{each(card, STORIES[10:15])}</div></aside>")
    assert rows(guided(html, learned=learned).feed) == expected()


def test_inserted_sidebar_in_the_lists_markup_stays_out(memory):
    for stories in (STORIES[:6], STORIES[1:7], STORIES[2:8]):
        html = page(f"<aside>{each(card, STORIES[10:15])}</aside>{each(card, stories)}")
        healed = guided(html, learned=memory)
        assert rows(healed.feed) == expected(stories)
        memory = healed.learned or memory


@pytest.mark.parametrize("stories", [STORIES[:6], STORIES[6:12]], ids=["same stories", "all new"])
def test_healthy_list_is_kept_when_a_rival_appears(stories):
    def row(s):
        return f"<li>{s.anchor} {s.shown}</li>"

    memory = guided(page(f"<ul class=notices>{each(row)}</ul>"), learn=True).learned
    rivals = [
        s._replace(href=f"https://shop.example/offer/big-deal-{s.number}", title=f"{s.title} too")
        for s in STORIES
    ]
    html = page(f"{each(card, rivals)}<div class=widget><ul class=notices>{each(row, stories)}</ul></div>")
    assert {story.link for story in stories} <= set(column(guided(html, learned=memory), "link"))


@pytest.mark.parametrize(
    "html",
    [
        "<title>503</title><h1>Down for maintenance</h1>",
        page("<p>Back soon.</p>"),
        page(f"<ul>{links(POPULAR, 'guides')}</ul>", heading="Page not found"),
        page(each(lambda s: f"<h3>{s.anchor}</h3>{s.shown}", STORIES[:2]), heading="Wartungsarbeiten"),
    ],
)
def test_error_page_never_replaces_a_good_spec(memory, html):
    extraction = guided(html, learned=memory)
    assert (extraction.learned, extraction.feed["items"]) == (None, [])
    assert "is kept" in warnings(extraction)


def test_listing_about_errors_is_no_error_page():
    memory = guided(page(each(card), heading="Maintenance notices"), learn=True).learned
    html = page(each(lambda s: f"<p>{s.anchor} {s.day}</p>", STORIES[3:]), heading="Maintenance notices")
    assert rows(guided(html, learned=memory).feed) == expected(STORIES[3:])


def test_ids_outlast_a_change_of_addresses(memory):
    moved = [story._replace(href=story.href.replace("/news/", "/en/stories/") + "/") for story in STORIES[:7]]
    healed = guided(page(each(card, moved)), learned=memory)
    assert column(healed, "unique_id")[:6] == [story.id for story in memory_of(memory).stories]
    assert len(set(column(healed, "unique_id"))) == 7
    assert column(guided(page(each(card, moved)), learned=healed.learned or memory), "unique_id") == column(
        healed, "unique_id"
    )


def test_entries_without_links_keep_their_ids_when_dates_are_respelled():
    def board(spell):
        return page(each(lambda s: f"<div><h3>{s.title}</h3><i>{spell(s)}</i><p>{s.teaser}</p></div>"))

    first = guided(board(lambda s: s.shown), learn=True)
    assert column(guided(board(lambda s: s.day), learned=first.learned), "unique_id") == column(
        first, "unique_id"
    )


def test_taught_list_can_be_remembered_and_outlasts_a_redesign():
    def front(name):
        return page(each(card), aside=f"<aside><ol class={name}>{links(POPULAR, 'guides')}</ol></aside>")

    taught = guided(front("top"), hint=Hint(examples=(POPULAR[0],)), learn=True)
    later = guided(
        front("best").replace("ol>", "ul>").replace("<ol", "<ul"),
        hint=Hint(examples=(POPULAR[0],)),
        learned=taught.learned,
    )
    assert [link.split("/")[3] for link in column(later, "link")] == ["guides"] * 5


@pytest.mark.parametrize("text", ["", "[]", '{"spec": {"version": 9}, "stories": []}', '{"spec": 1}'])
def test_damaged_memory_is_none(text):
    assert Memory.from_json(text) is None
