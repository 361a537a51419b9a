"""What a written or served feed tells of its address and of the time."""

import json
import re
from datetime import UTC, datetime

import pytest
from click.testing import CliRunner

from feedwright import extract, format_feed
from feedwright.cli import main
from feedwright.formats import FORMATS
from tests.support.stories import PAGE, rss, stories, story

PRIVATE = "https://harbour.example/members/correct-horse-battery/feed"


@pytest.mark.parametrize("fmt", FORMATS)
@pytest.mark.parametrize("declares_link", [True, False])
def test_a_secret_of_ordinary_words_is_in_no_written_feed(fmt, declares_link):
    document = rss([*stories(1), story(2, link=None)])
    later = '<link xmlns="http://www.w3.org/2005/Atom" rel="next" href="?page=2"/>'
    document = document.replace(f"<link>{PAGE}</link>", f"<link>{PAGE}</link>" * declares_link + later)
    feed = extract(document, PRIVATE)
    assert "horse" in feed["next_url"]
    assert "horse" not in format_feed(feed, fmt)


def test_a_served_feed_keeps_the_link_that_stands_in_for_its_address():
    served = {**extract(rss(stories(1)), PRIVATE), "id": "urn:x"}
    served["provenance"]["effective_url"] = PAGE
    assert json.loads(format_feed(served))["link"] == PAGE


@pytest.mark.parametrize("is_own", [False, True])
def test_an_undated_atom_entry_has_the_time_of_its_first_writing(is_own, monkeypatch):
    start = datetime.now(UTC).replace(microsecond=0)
    read = extract(rss([story(1, pubdate=None)]), PRIVATE)
    feed = {"title": "Mine", "items": [{"title": "A note", "link": PAGE}]} if is_own else read
    first = format_feed(feed, "atom")
    assert all(datetime.fromisoformat(time) >= start for time in re.findall("<updated>([^<]+)", first))

    class Later(datetime):
        @classmethod
        def now(cls, zone):
            return start.replace(year=start.year + 4)

    monkeypatch.setattr("feedwright.pipeline.first_seen.datetime", Later)
    assert format_feed(feed, "atom") == first


def test_a_later_page_of_a_private_feed_does_not_tell_its_address(origin):
    later = '<link xmlns="http://www.w3.org/2005/Atom" rel="next" href="older"/>'
    first, second = (rss([story(n, link=None, native_id=f"n{n}")]) for n in (2, 1))
    origin.serve("/correct-horse/older", second.replace(f"<link>{PAGE}</link>", ""))
    url = origin.serve("/correct-horse/feed", first.replace(f"<link>{PAGE}</link>", later))
    written = CliRunner().invoke(main, ["extract", url, "--max-pages", "2"]).stdout
    assert [item["link"] for item in json.loads(written)["items"]] == [origin.url("/")] * 2
    assert "horse" not in written
