import random
from dataclasses import replace
from datetime import timedelta

import pytest

from feedwright.model.story import Habits, KnownStory
from feedwright.watch.novelty import Gap, find_changes, sight
from tests.support.stories import PAGE, START, items, stories, story


class Watcher:
    """Remembers as the store does."""

    def __init__(self, *first_page):
        self.known, self.items, self.habits = {}, {}, Habits()
        self.poll(first_page)

    def poll(self, drafts, wanted=lambda item: True, gap=None):
        found = items(list(drafts))
        page = sight(found, {item["unique_id"] for item in found if wanted(item)}, [PAGE])
        self.changes = find_changes(page, list(self.known.values()), gap, self.habits)
        self.habits = self.changes.habits
        for story_id in self.changes.left:
            self.known[story_id] = replace(self.known[story_id], on_page=False)
        for change in self.changes.on_page:
            story_id = change.known.id if change.known else len(self.known)
            self.known[story_id] = KnownStory(
                id=story_id, memory=change.memory, on_page=True, stored=True, first_seen=START
            )
            self.items[story_id] = change.item
        return [(change.news, change.item["title"]) for change in self.changes.on_page if change.news]

    def upgrade(self):
        for id_, one in self.known.items():
            self.known[id_] = replace(one, memory=replace(one.memory, wordings=()), item=self.items[id_])
        return self


def new(*numbers):
    return [("new", story(number).title) for number in numbers]


def after(hour, **how):
    """From story `hour` to a hundred hours later."""
    return Gap(since=story(hour).pubdate, until=story(hour + 100).pubdate, **how)


LINK = story(1).link
LINKLESS = {"link": None}


def test_new_stories_come_oldest_first_whatever_the_page_order():
    assert Watcher(story(1)).poll(stories(3, 4, 2, 1)) == new(2, 3, 4)
    assert Watcher(story(1)).poll([story(n, pubdate=None) for n in (3, 2, 1)]) == new(2, 3)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({}, {"link": f"{LINK}?utm_source=rss&fbclid=1"}),
        ({}, {"link": LINK.replace("https://", "http://www.")}),
        ({}, {"link": f"{LINK}/"}),
        ({"link": f"{LINK}?a=1&b=2"}, {"link": f"{LINK}?b=2&a=1"}),
        ({"native_id": "1"}, {"native_id": "urn:new:1"}),
        ({"native_id": "1"}, {"native_id": "1", "link": "https://port.example/1"}),
        ({"native_id": "1", **LINKLESS}, {"native_id": "2", **LINKLESS}),
        ({"date_text": "", **LINKLESS}, {"date_text": "", "pubdate": START - timedelta(days=1), **LINKLESS}),
        ({}, {"title": "HARBOUR  story “number” 1"}),
        ({}, {"description": None}),
        ({"description": None}, {}),
        ({"content": '<p class="a">Text</p>'}, {"content": '<div>Text <img src="/pixel?t=2"></div>'}),
    ],
)
def test_these_changes_are_neither_new_nor_edits(before, after):
    assert Watcher(story(1, **before)).poll([story(1, **after)]) == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({}, {}),
        (LINKLESS, LINKLESS),
        ({"native_id": "1"}, {"native_id": "2", "pubdate": START}),
        ({"native_id": "1"}, {"native_id": "1", "link": f"{LINK}-corrected"}),
        ({"link": f"{PAGE}/ferry-late-9100234.html"}, {"link": f"{PAGE}/ferry-sunk-9100234.html"}),
    ],
)
def test_an_edited_title_is_an_edit(before, after):
    watcher = Watcher(story(1, **before))
    assert watcher.poll([story(1, title="Corrected", **after)]) == [("edited", "Corrected")]
    assert watcher.changes.on_page[0].memory.version == 2


def test_headlines_tried_in_turn_are_one_edit():
    watcher = Watcher(story(1))
    edits = [watcher.poll([story(1, title=title)]) for title in ("B", story(1).title, "B")]
    assert edits == [[("edited", "B")], [], []]


def test_a_relative_date_is_pinned_when_first_seen():
    watcher = Watcher(story(1, date_text=""))
    watcher.poll([story(1, date_text="", pubdate=START + timedelta(minutes=40))])
    assert watcher.changes.on_page[0].item["pubdate"] == story(1).pubdate


def test_a_pin_and_a_return_are_not_new():
    watcher = Watcher(*stories(3, 2, 1))
    assert watcher.poll(stories(4, 3)) == new(4)
    assert watcher.poll([story(1, link=f"{LINK}/"), *stories(5, 4, 1)]) == new(5)


def test_a_site_that_moves_keeps_its_stories():
    moved = [story(n, link=f"https://port.example/p/{n}", description=None) for n in (4, 3, 2, 1)]
    assert Watcher(*stories(3, 2, 1)).poll(moved) == new(4)


@pytest.mark.parametrize(
    "same",
    [
        {"title": "Road closed"},
        {"title": "Road closed", "pubdate": START},
        {"title": "Road closed", "pubdate": None, "description": "See the map."},
        {"description": "See the map.", "pubdate": START},
    ],
)
def test_stories_that_only_look_alike_are_new(same):
    assert [news for news, _ in Watcher(story(1, **same)).poll([story(2, **same)])] == ["new"]


def test_a_recurring_notice_without_a_link_is_new_each_day():
    notice = {"title": "Road closed", "description": "See the map.", **LINKLESS}
    assert Watcher(story(1, **notice)).poll([story(25, **notice)]) == [("new", "Road closed")]


@pytest.mark.parametrize("link", [None, LINK])
def test_a_rolling_list_of_one_title_loses_nothing(link):
    def updates(*numbers):
        return [
            story(number, title="Update", link=link, native_id=link and str(number)) for number in numbers
        ]

    assert Watcher(*updates(3, 2, 1)).poll(updates(4, 3, 2)) == [("new", "Update")]


def test_a_daily_bulletin_at_one_address_is_new_each_day():
    def forecast(hour):
        return story(hour, title="Forecast", link=LINK, native_id=str(hour))

    assert Watcher(forecast(1)).poll([forecast(25)]) == [("new", "Forecast")]


def test_a_feed_that_makes_up_guids_and_dates_on_every_request_floods_nothing():
    def served(hour):
        return [story(n, native_id=f"{hour}-{n}", pubdate=story(hour).pubdate) for n in (2, 1)]

    assert Watcher(*served(5)).poll(served(50)) == []


def test_a_reused_guid_or_link_does_not_hide_a_story():
    watcher = Watcher(story(1, native_id="top"))
    old_id = watcher.changes.on_page[0].item["unique_id"]
    assert watcher.poll([story(2, native_id="top")]) == new(2)
    assert watcher.changes.on_page[0].item["unique_id"] != old_id

    watcher = Watcher(story(1, native_id="1"))
    assert watcher.poll([story(2, native_id="2", link=LINK)]) == new(2)
    assert watcher.changes.on_page[0].shared_key is None


def test_a_backdated_story_is_new_but_a_back_catalogue_is_not():
    watcher = Watcher(*stories(101, 100))
    assert watcher.poll(stories(101, 100, -9000), gap=after(101)) == new(-9000)
    watcher = Watcher(*stories(101, 100))
    assert watcher.poll(stories(*range(102, 0, -1)), gap=after(101)) == new(102)
    assert watcher.changes.held_back == 99


def undated(*numbers, **changes):
    return [story(number, pubdate=None, **changes) for number in numbers]


def test_an_old_pinned_story_hides_no_back_catalogue():
    watcher = Watcher(*stories(-500, 101, 100, 99))
    assert watcher.poll(stories(-500, *range(102, 0, -1)), gap=after(101)) == new(102)


@pytest.mark.parametrize(
    ("grown", "added", "is_sent"),
    [("", 30, True), ("", 150, False), ("top", 30, False), ("top", 9, True), ("bottom", 150, True)],
)
def test_undated_items_below_the_known_ones_are_old_unless_the_list_grows_there(grown, added, is_sent):
    listed = {"": [1, 2, 3], "top": [0, 1, 2, 3], "bottom": [1, 2, 3, 4]}[grown]
    watcher = Watcher(*undated(1, 2, 3))
    watcher.poll(undated(*listed), gap=after(0))
    assert len(watcher.poll(undated(*listed, *range(10, 10 + added)), gap=after(0))) == added * is_sent


def test_a_burst_below_a_pinned_story_is_new_although_all_else_has_left():
    assert len(Watcher(*undated(1, 9, 8, 7)).poll(undated(1, *range(300, 100, -1)), gap=after(0))) == 200


LONG = "The council voted on Monday to run night buses on three routes from April, at two million a year."


def test_a_long_text_shows_a_story_under_another_title_and_link_once_the_old_entry_has_left():
    first = story(2, description=LONG)
    second = replace(first, title="Other", link=f"{PAGE}/other")
    assert Watcher(first, story(1)).poll([second, story(1)]) == [("edited", "Other")]
    assert Watcher(first, story(1)).poll([second, first]) == [("new", "Other")]
    # The same text under every story, or under the only one, shows nothing.
    assert Watcher(*undated(2, 1, description=LONG)).poll(undated(3, 2, description=LONG)) == new(3)
    assert Watcher(*undated(1, description=LONG)).poll(undated(2, description=LONG)) == new(2)


@pytest.mark.parametrize(
    ("shape", "news"),
    [
        ("/{n}-{slug}", "edited"),
        ("/{n}/{slug}", "edited"),
        ("/{slug}-{n}.html", "edited"),
        ("/view?id={n}&name={slug}", "edited"),
        ("/route-{n}-{slug}", "new"),
        ("/2026/{n}/{slug}", "new"),
        ("/500/{slug}", "new"),
    ],
)
def test_a_short_number_shows_a_story_where_the_site_numbers_its_links(shape, news):
    def page(*slugs):
        links = (PAGE + shape.format(n=1101 + n, slug=slug) for n, slug in enumerate(slugs))
        return [
            story(1, title=slug, link=link, description=None) for slug, link in zip(slugs, links, strict=True)
        ]

    assert Watcher(*page("late", "fair", "mill")).poll(page("sunk", "fair", "mill")) == [(news, "sunk")]


def test_a_token_that_changed_on_several_links_is_known_on_one_as_well():
    def page(token, *numbers):
        return [story(n, pubdate=None, link=story(n).link + f"?tk={token}" * (n % 3 == 0)) for n in numbers]

    watcher = Watcher(*page("a", 7, 6, 5, 4, 3))
    assert watcher.poll(page("b", 7, 6, 5, 4, 3)) == []
    assert watcher.poll(page("c", 8, 7, 6, 5, 4)) == new(8)


def test_a_counter_in_the_text_hides_no_token():
    def page(visit):
        changes = {"pubdate": None, "description": f"Read {visit} times."}
        return [story(n, link=story(n).link + f"?tk={visit}" * (n < 3), **changes) for n in (5, 4, 3, 2, 1)]

    assert {news for news, _ in Watcher(*page(1)).poll(page(2))} == {"edited"}


def test_one_title_that_returns_under_another_parameter_is_new():
    def menu(number):
        return [story(1, title="Menu", link=f"{PAGE}/file?id={number}", pubdate=None), *undated(3, 2)]

    assert Watcher(*menu(1)).poll(menu(2)) == [("new", "Menu")]


def test_a_counter_is_an_edit_only_a_few_times_and_then_once_a_day():
    def edits(texts, days=0):
        gap = Gap(since=START, until=START + timedelta(days=days))
        return sum(len(watcher.poll([story(1, description=text)], gap=gap)) for text in texts)

    watcher = Watcher(story(1, description="Read 1 times."))
    assert edits(f"Read {n:,} times." for n in range(990, 1020)) == 4
    assert edits((f"Read {n} times." for n in range(2, 30)), days=1) == 1
    assert edits(["Corrected. Read 31 times."]) == 1


@pytest.mark.parametrize(
    ("before", "now"),
    [
        (lambda n: {"title": f"NEW {story(n).title} Read more"}, lambda n: {}),
        (lambda n: {"link": None, "title": f"{story(n).title} (3)"}, lambda n: {}),
        (
            lambda n: {"link": None, "pubdate": story(n - 999).pubdate},
            lambda n: {"link": None, "description": "Yes"},
        ),
        (
            lambda n: {"title": "Fixes", "link": f"https://elsewhere.example/{n}"},
            lambda n: {"description": f"Fixes in {n}"},
        ),
    ],
)
def test_a_release_that_reads_better_repeats_nothing_and_loses_nothing(before, now):
    watcher = Watcher(*(story(n, **before(n)) for n in (3, 2, 1))).upgrade()
    assert watcher.poll([story(n, **now(n)) for n in (14, 3, 2)], gap=after(3, reread=True)) == new(14)
    assert [change.known.id for change in watcher.changes.on_page[:2]] == [1, 2]


def test_more_pages_bring_only_what_is_above_the_known():
    assert Watcher(*stories(5, 4)).poll(stories(6, 5, 4, 3, 2), gap=after(9, read_differently=True)) == new(6)


def test_a_burst_below_announced_dates_is_no_back_catalogue():
    watcher = Watcher(story(9000))
    assert len(watcher.poll(stories(9000, *range(40, 10, -1)), gap=after(10))) == 30
    assert len(Watcher(story(9000)).poll(stories(9000, *range(540, 510, -1)), gap=after(10))) == 30


def test_what_was_published_since_the_last_poll_outlasts_a_change_of_options():
    gap = after(10, read_differently=True)
    assert Watcher(story(1)).poll(stories(9000, 12, 11, 9, 8), gap=gap) == new(11, 12)
    assert Watcher(story(1)).poll(stories(1, 12, 11, 9, 8), gap=gap) == new(11, 12)
    # Where only days are shown, the day of the last poll counts too.
    assert Watcher(story(1)).poll(stories(0, -24, -48), gap=gap) == new(0)


def bare(*numbers, **changes):
    return [story(number, link=None, description=None, **changes) for number in numbers]


def test_an_entry_of_only_title_and_date_is_known_by_its_date():
    edited = [*bare(4), *bare(3, title="Corrected"), *bare(2, 1)]
    assert Watcher(*bare(3, 2, 1)).poll(edited) == [("edited", "Corrected"), *new(4)]


def test_a_bare_entry_that_takes_the_place_of_one_that_rolled_off_is_new():
    assert Watcher(*bare(2, 1)).poll([*bare(2), *bare(1, title="Other")]) == [("new", "Other")]
    assert Watcher(*bare(2, 1)).poll([*bare(2, title="Other"), *bare(2, 1)]) == [("new", "Other")]


def test_a_loosened_filter_floods_nothing_but_an_edit_that_passes_is_new():
    watcher = Watcher()
    assert watcher.poll(stories(2, 1), wanted=lambda item: False) == []
    assert watcher.poll([story(2, title="Ferry"), story(1)]) == [("new", "Ferry")]


@pytest.mark.parametrize("kind", ["page", "feed", "linkless"])
@pytest.mark.parametrize("seed", range(15))
def test_each_story_is_new_once_and_each_edit_is_told_once(seed, kind):
    chance = random.Random(seed)
    revisions, shown, guid_scheme = {}, {}, 0
    watcher = Watcher()

    def draft(number):
        link = f"{chance.choice(['http', 'https'])}://harbour.example/news/story-{number}"
        link += chance.choice(["", "/"]) + chance.choice(["", f"?utm_campaign={chance.random()}"])
        return story(
            number,
            title=f"Story {number}, wording {revisions[number]}",
            link=None if kind == "linkless" else link,
            native_id=f"{guid_scheme}-{number}" if kind == "feed" else None,
            pubdate=story(number).pubdate - timedelta(minutes=chance.randrange(59)),
            date_text="",
        )

    for _ in range(40):
        revisions |= dict.fromkeys(range(len(revisions), len(revisions) + chance.randint(1, 3)), 0)
        guid_scheme += chance.random() < 0.1
        listed = [number for number in sorted(revisions, reverse=True)[:8] if chance.random() < 0.85]
        if chance.random() < 0.3:
            listed.insert(0, chance.choice(list(revisions)))
        on_page = {story.memory.traits.body_key for story in watcher.known.values() if story.on_page}
        for number in set(listed):
            # With no link and no id, an edit can be followed only from one poll to the next.
            traceable = (
                kind != "linkless" or sight(items([story(number)]), (), ())[0].traits.body_key in on_page
            )
            revisions[number] += traceable and chance.random() < 0.15

        expected = {
            ("edited" if number in shown else "new", f"Story {number}, wording {revisions[number]}")
            for number in listed
            if shown.get(number) != revisions[number]
        }
        shown |= {number: revisions[number] for number in listed}
        assert sorted(watcher.poll(map(draft, listed))) == sorted(expected)
