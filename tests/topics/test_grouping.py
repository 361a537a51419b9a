from datetime import UTC, datetime, timedelta

import pytest

from feedwright import InputError, group_stories
from feedwright.archive import grouping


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
