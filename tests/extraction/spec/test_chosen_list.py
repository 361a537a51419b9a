"""The list that a user picked stays that list, whatever becomes of the page and the clicked headline."""

import pickle

import pytest

from feedwright.extraction.spec import Hint
from tests.support.listings import STORIES, each, page
from tests.support.specs import card, column, guided, warnings

MAIN, BOX, NEW = STORIES[:8], STORIES[8:12], STORIES[12:15]
CLICKED = Hint(examples=(BOX[0].title,))


def front(main=MAIN, box=BOX, markup="<ol class=letters>{}</ol>"):
    entries = markup.format(each(lambda s: f"<li>{s.anchor}</li>", box)) if box else ""
    return page(each(card, main), aside=f"<aside>{entries}</aside>")


def links(stories):
    return [story.link for story in stories]


@pytest.fixture(params=["example", "spec"])
def told(request):
    first = guided(front(), hint=CLICKED, learn=True)
    assert column(first, "link") == links(BOX)
    if request.param == "example":
        return {"hint": CLICKED, "learned": first.learned}
    return {"chosen_list": first.spec, "learned": guided(front(), chosen_list=first.spec, learn=True).learned}


@pytest.mark.parametrize("refresh", [False, True])
def test_clicked_story_moves_to_another_list(told, refresh):
    later = guided(front([BOX[0], *MAIN], BOX[1:] + NEW[:1]), refresh=refresh, **told)
    assert (column(later, "link"), warnings(later)) == (links(BOX[1:] + NEW[:1]), "")


def test_all_its_stories_move_to_the_main_list(told):
    assert column(guided(front(BOX + MAIN[:1], NEW), **told), "link") == links(NEW)


def test_list_is_found_again_after_a_redesign(told):
    markup = "<section><ul class=post>{}</ul></section>"
    healed = guided(front(markup=markup).replace("aside>", "div>"), **told)
    assert column(healed, "link") == links(BOX)
    later = guided(
        front(box=NEW, markup=markup).replace("aside>", "div>"), **told | {"learned": healed.learned}
    )
    assert column(later, "link") == links(NEW)


@pytest.mark.parametrize("main", [MAIN, BOX + MAIN], ids=["stories gone", "stories in the main list"])
def test_list_that_has_left_gives_nothing_and_is_kept(told, main):
    gone = guided(front(main, box=()), **told)
    assert (gone.feed["items"], gone.learned) == ([], None)
    assert "list that you chose" in warnings(gone)


def test_every_offered_list_gives_its_own_links_from_its_spec():
    clusters = guided(front(), explain=True).report.clusters
    specs = [
        guided(front(), hint=Hint(group=cluster.number - 1)).spec for cluster in clusters if cluster.links > 1
    ]
    assert [column(guided(front(), chosen_list=spec), "link") for spec in specs] == [links(MAIN), links(BOX)]


def test_result_can_go_to_another_process():
    extraction = guided(front(), hint=CLICKED, learn=True, explain=True)
    assert pickle.loads(pickle.dumps(extraction)) == extraction
