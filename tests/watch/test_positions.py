"""Lists whose links or ids are only positions, and shift when a story is added."""

import random
from datetime import timedelta

import pytest

from feedwright.store import timeline
from feedwright.store.archive import records
from tests.support.stories import PAGE, START, rss, story
from tests.watch.test_novelty import Watcher, new

POSITIONS = {
    "Sphinx": lambda at: {"link": f"{PAGE}/changes#id{at + 1 + at // 2}"},
    "pandoc": lambda at: {"link": f"{PAGE}/changes#section{-at or ''}"},
    "parameter": lambda at: {"link": f"{PAGE}.php?n={at}"},
    "guid": lambda at: {"native_id": f"item-{at}"},
    "guid, no link": lambda at: {"native_id": f"item-{at}", "link": None},
    "link and guid": lambda at: {"native_id": f"item-{at}", "link": f"{PAGE}.php?n={at}"},
}
LOOKS = [{}, {"pubdate": None}, {"description": None}, {"pubdate": None, "description": None}]


def listed(kind, *numbers, **looks):
    return [story(number, **POSITIONS[kind](at), **looks) for at, number in enumerate(numbers)]


@pytest.mark.parametrize("looks", LOOKS)
@pytest.mark.parametrize("kind", POSITIONS)
def test_exactly_the_added_stories_are_new(kind, looks):
    chance = random.Random(1)
    for length in (2, 5, 12):
        watcher, newest = Watcher(*listed(kind, 1, **looks)), 1
        ids = {watcher.changes.on_page[0].item["unique_id"]}
        # Once a shift has been seen, even a burst that replaces the whole page is news.
        for added in (1, *chance.choices([0, 1, 2, 4, 7], k=4)):
            before, newest = newest, newest + added
            shown = range(newest, 0, -1)[:length]
            expected = new(*(number for number in reversed(shown) if number > before))
            assert watcher.poll(listed(kind, *shown, **looks)) == expected
            ids |= {change.item["unique_id"] for change in watcher.changes.on_page if not change.known}
        assert len(ids) == len(watcher.known)


@pytest.mark.parametrize("looks", LOOKS[:3])
def test_entries_of_one_title_and_lists_that_grow_at_the_foot(looks):
    def page(*numbers, **more):
        return listed("parameter", *(24 * number for number in numbers), **looks, **more)

    watcher = Watcher(*page(3, 2, 1, title="Update"))
    assert watcher.poll(page(4, 3, 2, title="Update")) == [("new", "Update")]
    assert watcher.changes.left == [0]
    assert Watcher(*page(1, 2, 3)).poll(page(2, 3, 4)) == new(96)


def test_a_dated_list_that_has_turned_over_whole_is_new_at_first_sight():
    watcher = Watcher(*listed("parameter", 2, 1, title="Notice"))
    assert watcher.poll(listed("parameter", 4, 3)) == new(3, 4)
    # Other figures at the same links are only edits.
    assert {news for news, _ in Watcher(*listed("parameter", 2, 1)).poll(listed("parameter", 4, 3))} == {
        "edited"
    }


def test_an_edit_of_one_among_namesakes_is_no_shift():
    page = [story(number, title="Download", description=None, pubdate=None) for number in (3, 2, 1)]
    watcher = Watcher(*page)
    page[0].title = "Timetable"
    assert watcher.poll(page) == [("edited", "Timetable")]
    assert watcher.habits.positional is None


def test_edits_and_removals_in_such_a_list_are_no_news():
    watcher = Watcher(*listed("pandoc", 3, 2, 1))
    page = listed("pandoc", 4, 3, 2, 1)
    page[1].description = "One more fix."
    assert watcher.poll(page) == [("edited", story(3).title), *new(4)]
    page[0].title = "Corrected"
    assert watcher.poll(page) == [("edited", "Corrected")]
    assert watcher.poll(listed("pandoc", 2, 1)) == []


def test_ids_that_another_release_makes_from_the_title_change_nothing():
    page = [story(n, native_id=str(n), **POSITIONS["Sphinx"](at)) for at, n in enumerate((3, 2, 1))]
    assert Watcher(*listed("Sphinx", 2, 1)).upgrade().poll(page) == new(3)


@pytest.mark.parametrize("looks", LOOKS)
def test_a_title_that_passes_to_a_new_link_is_a_new_story(looks):
    def menus(newest):
        days = enumerate(["Today's menu", "Yesterday's menu", "An older menu"])
        return [story(24 * (newest - back), title=title, **looks) for back, title in days]

    watcher = Watcher(*menus(5))
    assert ("new", "Today's menu") in watcher.poll(menus(6))
    assert watcher.habits.positional is None


def test_the_habit_ends_when_the_site_gives_its_stories_lasting_links():
    watcher = Watcher(*listed("parameter", 2, 1))
    watcher.poll(listed("parameter", 3, 2, 1))
    assert watcher.poll([story(number) for number in (4, 3, 2, 1)]) == new(4)
    assert watcher.habits.positional is None


def test_dates_such_as_two_weeks_ago_may_drift():
    def page(now):
        drafts = listed("parameter", *numbers, date_text="")
        for draft, number in zip(drafts, numbers, strict=True):
            unit = next(hours for hours in (168, 24, 1) if hours <= max(now - number, 1))
            draft.pubdate = START + timedelta(hours=number + (now - number) % unit)
        return drafts

    numbers = [0, -30, -200]
    watcher = Watcher(*page(0))
    for now in range(4, 600, 4):
        added = [] if now % 92 else [now]
        numbers = [*added, *numbers][:5]
        assert watcher.poll(page(now)) == new(*added)


def test_a_notice_that_is_issued_again_as_its_namesake_rolls_off_is_new():
    def page(*numbers):
        drafts = listed("parameter", *numbers, description=None)
        for draft, number in zip(drafts, numbers, strict=True):
            draft.title = draft.title if number % 72 else "Road closed"
        return drafts

    watcher = Watcher(*page(24, 0))
    watcher.poll(page(48, 24, 0))
    assert watcher.poll(page(72, 48, 24)) == [("new", "Road closed")]


def test_a_wrong_link_that_was_mended_does_not_mark_a_source_for_good():
    def page(*numbers):
        return [story(number, description=None) for number in numbers]

    watcher = Watcher(story(3, description=None, link=story(4).link), *page(2, 1))
    shown = page(4, 3, 2, 1)
    assert watcher.poll(shown) == new(4)
    shown[2].title = "Corrected"
    assert watcher.poll(shown) == [("edited", "Corrected")]
    assert watcher.poll([*page(5), *shown]) == new(5)
    assert watcher.habits.positional is None
    assert not any(change.is_positional for change in watcher.changes.on_page)


def publish(rig, *numbers):
    """The same list at two addresses, and each story's page at its position."""
    page = [story(n, link=rig.site.url(f"/news.php?n={at}")) for at, n in enumerate(numbers)]
    for at, number in enumerate(numbers):
        text = "".join(
            f"<p>Ferry {number} crossed the sound on day {n}, as the office says.</p>" for n in range(12)
        )
        rig.site.serve(f"/news.php?n={at}", f"<title>{story(number).title}</title><article>{text}</article>")
    for path in ("/feed", "/copy"):
        rig.site.serve(path, rss(page))


@pytest.mark.parametrize("database_url", ["sqlite", "postgresql"], indirect=True)
async def test_channels_feeds_and_the_archive_keep_each_story_with_its_own_text(rig):
    publish(rig, 2, 1)
    both = [await rig.add(full_text=True), await rig.add("/copy")]
    for page in [(2, 1), (3, 2, 1), (4, 3, 2), (4, 1, 3, 2)]:
        publish(rig, *page)
        for source in both:
            await rig.poll(source)

    assert await rig.queued() == "3 4"
    stored = await rig.store.read(timeline.newest_items, both, 99)
    assert [one.item["title"][-1] for one in stored] == list("4321")
    assert [one.item["link"][-1] for one in stored] == list("0231")
    assert all(f"Ferry {one.item['title'][-1]} " in one.item["content"] for one in stored)
    archived = await rig.store.read(records.by_ids, range(99))
    assert sorted((one.title[-1], one.full_content.split()[1]) for one in archived) == [
        (n, n) for n in "1234"
    ]


async def test_a_story_that_has_left_does_not_get_the_text_now_at_its_position(rig):
    source = await rig.add()
    for page in [(2, 1), (3, 2), (4, 3)]:
        publish(rig, *page)
        await rig.poll(source)
    rig.configure(full_text=True)
    await rig.poll(source)

    stored = await rig.store.read(timeline.newest_items, [source], 99)
    assert [one.item.get("content", "")[3:10] for one in stored] == ["Ferry 4", "Ferry 3", "", ""]
