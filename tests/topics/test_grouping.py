from datetime import UTC, datetime, timedelta

import pytest

from feedwright import InputError, Settings, group_stories
from feedwright.archive import grouping
from feedwright.archive.groups import Groups
from feedwright.model.article import Record
from feedwright.store import Store
from feedwright.store.archive import records


def items(*titles):
    return [{"title": title} for title in titles]


@pytest.mark.parametrize(
    "titles",
    [
        ("Skerry ferry crews strike", "Library opens on Sundays", "Strike by crews halts Skerry ferries"),
        ("Fährstreik legt Hafen lahm", "Bücherei öffnet sonntags", "HAFEN: FAHRSTREIK geht weiter"),
        ("フェリー乗組員がストライキ", "図書館は日曜も開館", "乗組員のストライキでフェリー欠航"),
    ],
)
def test_stories_of_one_event_meet_in_any_script(titles):
    assert group_stories(items(*titles)) == [[0, 2], [1]]


def test_every_index_is_in_one_group_even_without_words():
    assert group_stories([]) == []
    assert group_stories(iter(items("", None, "…", "Ferry sold"))) == [[0], [1], [2], [3]]


def test_the_same_words_a_week_later_are_another_event():
    day = datetime(2026, 3, 2, tzinfo=UTC)
    dates = [day + timedelta(days=7), day, "2026-03-03T08:00:00", day.date()]
    assert group_stories([{"title": "Storm stops the ferry", "pubdate": one} for one in dates]) == [
        [0],
        [1, 2, 3],
    ]


def test_old_stories_are_forgotten(monkeypatch):
    monkeypatch.setattr(grouping, "REMEMBERED", 2)
    titles = items("Ferry sold", "Ferry sold", "Library opens", "Bridge shut", "Ferry sold", "Bridge shut")
    assert group_stories(titles) == [[0, 1], [2], [3, 5], [4]]


@pytest.mark.parametrize("given", [["Ferry sold"], {"items": []}, [{"title": "A", "pubdate": "soon"}]])
def test_what_is_no_list_of_items_is_refused(given):
    with pytest.raises(InputError, match=r"[Ii]tem 0"):
        group_stories(given)


async def test_records_that_were_stored_out_of_order_all_get_their_group():
    unknown = dict.fromkeys(("summary", "full_content", "content_html", "published_at", "crawled_at"))
    shared = unknown | {"title": "Ferry sold", "word_count": 0, "source": "Gazette", "source_id": 1}
    links = [f"https://harbour.example/{number}" for number in range(3)]
    with Store(Settings()) as store:
        for age, link in enumerate(links):
            made = datetime.now(UTC) - timedelta(seconds=age)
            await store.write(records.save, Record(**shared, link=link, created_at=made))
        await Groups(store).catch_up()
        (group,) = {record.group_id for record in await store.read(records.by_links, links)}
    assert group is not None
