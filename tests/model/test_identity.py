from datetime import UTC, datetime
from hashlib import md5

import pytest

from feedwright.model.feed import Draft
from feedwright.model.identity import finish_items

PAGE = "https://example.org/news/"


def digest(text):
    return md5(text.encode()).hexdigest()


def story(title, path, **fields):
    return Draft(title=title, link=path and f"https://example.org{path}", **fields)


def ids(*drafts, native=False):
    return [item["unique_id"] for item in finish_items(list(drafts), PAGE, native=native)]


def links(*drafts):
    return [item["link"].removeprefix("https://example.org") for item in finish_items(list(drafts), PAGE)]


def test_id_and_content_hash_are_those_that_newsworker_gave():
    teaser = "Some teaser text that is long 0"
    draft = story("Headline number 0 is here today", "/n/1", description=teaser, date_text="01.03.2024")

    [item] = finish_items([draft], PAGE)

    assert item["unique_id"] == "20b258b95b583a3f633b2f68262ad323"
    assert item["content_hash"] == "a39d2ccb7c7fa33d78756a3c8bc7b4f4"


@pytest.mark.parametrize(("path", "quoted"), [("/é a", "/%C3%A9%20a"), ("/%C3%A9", "/%C3%A9"), ("", "/")])
def test_the_id_is_made_from_the_link_as_spelled_and_the_item_has_it_quoted(path, quoted):
    [item] = finish_items([Draft(title="A", link=f"https://example.org{path}")], PAGE)

    assert item["unique_id"] == digest(f"link:https://example.org{path}")
    assert item["link"] == f"https://example.org{quoted}"


def test_tracking_and_edits_leave_the_id_alone():
    assert ids(story("Old", "/a?ref=top&utm_source=x")) == ids(story("New", "/a", description="More"))


def test_an_item_without_a_link_gets_the_page_and_its_content_hash():
    [item] = finish_items([story("Notice", None, date_text="4 May")], PAGE)

    assert item["link"] == PAGE
    assert item["unique_id"] == item["content_hash"] == digest("4 MayNoticeNotice")


def test_an_ageing_date_leaves_the_id_alone():
    early, late = (story("Notice", None, pubdate=datetime(2026, 1, 5, hour, tzinfo=UTC)) for hour in (8, 9))

    assert ids(early) == ids(late)


def test_stories_that_share_a_link_have_different_ids():
    assert len(set(ids(story("A", "/all"), story("B", "/all")))) == 2


def test_a_story_shown_twice_is_one_item():
    drafts = story("A", "/a?ref=hero"), story("B", "/b"), story("A", "/a?ref=list", description="Teaser")

    assert ids(*drafts) == ids(story("A", "/a"), story("B", "/b"))


def test_a_title_and_link_that_return_on_another_day_are_another_item():
    weeks = [
        story("Report", "/report", pubdate=datetime(2026, 1, day, tzinfo=UTC), date_text=f"{day} Jan")
        for day in (12, 5)
    ]

    assert len(set(ids(*weeks))) == 2


@pytest.mark.parametrize("mark", ["?ref=", "?at_id=", "#", "#ref="])
def test_what_alone_tells_items_apart_stays(mark):
    assert links(story("A", f"/job{mark}x7"), story("B", f"/job{mark}y8")) == [
        f"/job{mark}x7",
        f"/job{mark}y8",
    ]


def test_only_the_telling_parameter_stays():
    drafts = (story(f"Job {n}", f"/job?ref={n}&utm_content={n}&at_medium=web") for n in (1, 2))

    assert links(*drafts) == ["/job?ref=1", "/job?ref=2"]


def test_a_parameter_that_names_a_place_on_the_page_goes():
    drafts = story("Short", "/a?ref=hero"), story("Longer", "/a?ref=list"), story("B", "/b?ref=list")

    assert links(*drafts) == ["/a", "/a", "/b"]


def test_a_feed_entry_is_named_by_its_id_or_link_or_title():
    drafts = story("A", "/a", native_id="abc"), story("B", "/b?utm_source=x"), story("C", None)

    assert ids(*drafts, native=True) == [
        digest(f"native:{name}") for name in ("abc", "https://example.org/b", "C")
    ]


def test_entries_that_share_an_id_are_named_by_their_links():
    same = ids(story("A", "/a", native_id="1"), story("B", "/b", native_id="1"), native=True)

    assert same == ids(story("Edited", "/a"), story("B", "/b"), native=True)


def test_tracking_in_an_entry_id_leaves_the_id_alone():
    tracked, plain = (story("A", "/a", native_id=f"https://example.org/a{q}") for q in ("?utm_id=7", ""))

    assert ids(tracked, native=True) == ids(plain, native=True)
