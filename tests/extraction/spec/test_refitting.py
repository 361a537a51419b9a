"""A corrected field outlasts a redesign, or the feed says that it has not."""

import json
from dataclasses import replace

import pytest

from feedwright import Settings
from feedwright.extraction.spec.correcting import Correction
from feedwright.page import Page
from tests.support.listings import NOW, STORIES, URL, each, page
from tests.support.specs import column, guided, warnings

FIRST, SECOND, THIRD = STORIES[2:8], STORIES[:6], STORIES[8:14]
LOST = "no longer has the part"
# For each field, the part that the automatic reading passes over, and the item's value if it is read.
PARTS = {
    "title": lambda s: (f"<span class=NAME>File {s.number}</span>", f"File {s.number}"),
    "description": lambda s: (f"<span class=NAME>Ward {s.number}</span>", f"Ward {s.number}"),
    "date": lambda s: (
        f"<span class=NAME>Closes {s.number + 1} March 2020</span>",
        f"2020-03-{s.number + 1:02}",
    ),
    "image": lambda s: (f"<img class=NAME src=/map/{s.number}.png>", f"/map/{s.number}.png"),
}


def listing(field, stories, name="note", *, is_redesigned=False):
    def card(s):
        part = PARTS[field](s)[0].replace("NAME", name) if name else ""
        if is_redesigned:
            inner = f"<h3>{s.anchor}</h3><img src=/img/{s.number}.jpg><time>{s.shown}</time>"
            return f"<section class=tile>{inner}<div class=lede>{s.teaser}</div><div>{part}</div></section>"
        inner = f"<img src=/img/{s.number}.jpg><h2>{s.anchor}</h2><span class=date>{s.shown}</span>"
        return f"<article class=card>{inner}<p>{s.teaser}</p>{part}</article>"

    return page(each(card, stories))


class Watched:
    def __init__(self, field):
        self.field, self.learned = field, None
        html = listing(field, FIRST)
        spec = guided(html, explain=True).spec
        correction = Correction(spec, field, Page(html, URL), Settings().read_options(NOW))
        self.spec = correction.spec_from(next(one for one in correction.parts if one.matches(".note")))
        assert self.poll(FIRST) == "kept"

    def read(self, html):
        read = guided(html, chosen_list=self.spec, learned=self.learned)
        self.learned = read.learned or self.learned
        return read

    def poll(self, stories, name="note", **design):
        read = self.read(listing(self.field, stories, name, **design))
        assert column(read, "link") == [s.link for s in stories]
        values = column(read, "pubdate" if self.field == "date" else self.field)
        is_kept = all(PARTS[self.field](s)[1] in str(v) for s, v in zip(stories, values, strict=True))
        return {(True, False): "kept", (False, True): "told"}[is_kept, LOST in warnings(read)]


@pytest.mark.parametrize("is_redesigned", [True, False], ids=["new cards", "only the part is renamed"])
@pytest.mark.parametrize("field", PARTS)
def test_a_correction_follows_its_values_to_their_new_place(field, is_redesigned):
    watched = Watched(field)
    assert watched.poll(SECOND, "extra", is_redesigned=is_redesigned) == "kept"
    assert watched.poll(THIRD, "extra", is_redesigned=is_redesigned) == "kept"
    assert watched.poll(THIRD, "again", is_redesigned=not is_redesigned) == "kept"


@pytest.mark.parametrize("is_redesigned", [True, False])
@pytest.mark.parametrize("field", PARTS)
def test_a_part_that_is_gone_is_told_of_until_it_returns(field, is_redesigned):
    watched = Watched(field)
    assert watched.poll(SECOND, None, is_redesigned=is_redesigned) == "told"
    assert watched.poll(THIRD, None, is_redesigned=is_redesigned) == "told"
    assert watched.poll(THIRD, is_redesigned=is_redesigned) == "kept"


def test_pictures_that_move_with_the_redesign_are_found_by_their_parts_name():
    read = Watched("image").read(listing("image", SECOND, is_redesigned=True).replace("/map/", "/plan/"))
    assert all("/plan/" in image for image in column(read, "image"))


def test_a_correction_is_recognised_in_a_memory_that_names_none():
    watched = Watched("description")
    stored = json.loads(watched.learned.memory)
    del stored["corrections"]
    watched.learned = replace(watched.learned, memory=json.dumps(stored))
    assert watched.poll(FIRST) == watched.poll(SECOND, "extra", is_redesigned=True) == "kept"


def test_a_field_that_nobody_corrected_may_leave_without_a_word():
    html = listing("title", FIRST)
    told = {"chosen_list": guided(html, explain=True).spec}
    learned = guided(html, learn=True, **told).learned
    read = guided(page(each(lambda s: f"<li>{s.anchor}</li>", SECOND)), learned=learned, **told)
    assert len(read.feed["items"]) == len(SECOND)
    assert LOST not in warnings(read)
