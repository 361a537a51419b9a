"""The spec of a reading gives that reading again, and is written to last."""

import json
import subprocess
import sys

import pytest

from feedwright.extraction.spec import dump_spec
from tests.extraction.listing.test_layouts import DATED
from tests.support.embedded import POSTS, json_ld, script
from tests.support.listings import STORIES, each, expected, page, rows, sidebar
from tests.support.specs import card, column, guided, warnings, with_spec

PAGES = {name: page(layout, aside=sidebar()) for name, layout in DATED.items()} | {
    "date headings": page(
        "".join(
            f"<h2>{day[0].shown}</h2><ul>{each(lambda s: f'<li>{s.anchor}</li>', day)}</ul>"
            for day in (STORIES[:3], STORIES[3:4], STORIES[4:6])
        )
    ),
    "entries with anchors": page(
        each(lambda s: f"<h2 id=v{s.number}>1.{9 - s.number}.0 - {s.day}</h2><p>{s.teaser}</p>")
    ),
    "entries without links": page(
        each(lambda s: f"<div><h3>{s.title}</h3><i>{s.shown}</i><p>{s.teaser}</p></div>")
    ),
    "markup held as text": page(f"<textarea>{each(card)}</textarea>"),
    "embedded JSON": page(script({"props": {"posts": POSTS}}, 'id="__NEXT_DATA__" type="application/json"')),
    "JSON-LD": page(
        json_ld(
            [
                {"@type": "NewsArticle", "headline": s.title, "url": s.link, "datePublished": str(s.day)}
                for s in STORIES
            ]
        )
    ),
    "JSON response": json.dumps({"posts": POSTS}),
}


@pytest.mark.parametrize("name", PAGES)
def test_round_trip(name):
    first = guided(PAGES[name], explain=True)
    again = with_spec(PAGES[name], dump_spec(first.spec))
    assert first.feed["items"]
    for key in ("unique_id", "title", "link", "pubdate", "description", "image"):
        assert column(again, key) == column(first, key)
    assert (again.feed["provenance"]["strategy"], warnings(again)) == ("spec", "")


def test_spec_is_short():
    assert dump_spec(
        guided(page(each(card)), "https://user:secret@harbour.example/news/", explain=True).spec
    ) == (
        "version: 2\nsource:\n  url: https://harbour.example/news/\nfeed:\n  language: en\n"
        "items:\n  selector: main > article.card\n"
        "fields:\n  title: h2\n  date: span.date\n  description: p\n  image: img\n"
    )


def test_spec_outlasts_a_new_build_new_stories_and_a_sidebar():
    def build(digits, stories, aside=""):
        cards = each(
            lambda s: (
                f"<div class='Card_root__{digits} css-{digits} mt-4 post-{s.number}'>"
                f"<div class='Card_title__{digits}'>{s.anchor}</div>"
                f"<div class='Card_date__{digits}'>{s.shown}</div></div>"
            ),
            stories,
        )
        return page(
            f"<div class='{digits}'>{cards}</div>",
            aside=aside and f"<aside>{cards}</aside>".replace("/news/", "/x/"),
        )

    spec = guided(build("a1B2c", STORIES[:6]), explain=True).spec
    assert rows(guided(build("9xY7z", STORIES[6:], "yes"), spec=spec).feed) == expected(STORIES[6:])


def test_page_without_a_list_has_no_spec():
    assert guided(page("<p>Nothing yet.</p>"), explain=True).spec is None


def test_plain_extraction_imports_no_specs():
    code = (
        "import sys, feedwright; feedwright.extract(b'<p>', 'https://a.example/'); print(sorted(sys.modules))"
    )
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "feedwright.extraction.listing" in modules
    assert "feedwright.extraction.spec" not in modules
