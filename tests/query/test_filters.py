import pickle
from datetime import UTC, datetime

import pytest

from feedwright.model.feed import Draft
from feedwright.model.identity import finish_items
from feedwright.query.filters import FilterError, ItemFilter

DRAFTS = [
    Draft(
        title="Straße closed", link="https://a.example/sport/1", author="Ann", categories=["Roads", "City"]
    ),
    Draft(title="AI: a primer", link="https://a.example/transport/2", description="The roads ahead"),
    Draft(
        title="МОСКВА said 東京", link="https://a.example/caf%C3%A9", content="<div>Fish &amp; chips</div>"
    ),
]
ITEMS = finish_items(DRAFTS, "https://a.example/")


def kept(**rules):
    wanted = pickle.loads(pickle.dumps(ItemFilter.parse(**rules)))
    return [number for number, item in enumerate(ITEMS) if wanted.accepts(item)]


@pytest.mark.parametrize(
    ("rule", "numbers"),
    [
        ("roads", [0, 1]),
        ("Category: roads", [0]),
        ("author:ann", [0]),
        ("STRASSE", [0]),
        ("москва", [2]),
        ("/^москва/", [2]),
        ("東京", [2]),
        ("title:ai", [1, 2]),
        (r"title:/\bai\b/", [1]),
        ("AI: a", [1]),
        ('link:"/sport/"', [0]),
        ("link:café", [2]),
        ("fish & chips", [2]),
        ("div", []),
        ("category:/^city$/", [0]),
    ],
)
def test_rules(rule, numbers):
    assert kept(include=[rule]) == numbers
    assert kept(exclude=rule) == [number for number in range(3) if number not in numbers]


def test_any_include_admits_and_exclude_wins():
    assert kept(include=["closed", "primer"], exclude=["ann"]) == [1]


def test_a_date_bound_drops_undated_items():
    assert kept(since=datetime(2000, 1, 1, tzinfo=UTC)) == []


@pytest.mark.parametrize("rule", ["", "title:", "/(/", "/(?=a)/", "x" * 1001])
def test_a_wrong_rule(rule):
    with pytest.raises(FilterError):
        ItemFilter.parse([rule])
