import pytest

from feedwright import extract
from feedwright.pipeline.full_text import with_article
from tests.support.articles import TITLE, URL, paragraphs, read, story_page

STRIP = '<img src="https://harbour.example/strips/41.png" alt="Two ducks">'
LICENCE = (
    "<p>Two Ducks is licensed under a Creative Commons licence. You are free to copy and share these "
    "drawings, but not to sell them. All rights reserved.</p>"
)
SHOP = (
    "<p>New drawings appear on Mondays and Fridays. Prints and mugs can be ordered from the shop, which "
    "posts them anywhere within a week.</p>"
)


def contents(title, description, body):
    """The item's content before and after it is given the article of a page with this body."""
    entry = f"<title>{title}</title><link>{URL}</link><description><![CDATA[{description}]]></description>"
    [item] = extract(f"<rss><channel><item>{entry}</item></channel></rss>".encode(), URL)["items"]
    return item.get("content"), with_article(item, read(story_page(body, title=title))).get("content")


@pytest.mark.parametrize(
    ("description", "body"),
    [
        (STRIP, LICENCE),
        (STRIP, SHOP),
        (STRIP, SHOP + '<img src="/mug.png">' + LICENCE),
        (STRIP + "<p>They never learn.</p>", SHOP),
        ('<video src="https://harbour.example/41.mp4"></video>', SHOP),
    ],
)
def test_small_print_does_not_replace_a_picture(description, body):
    before, after = contents("Two Ducks 41", description, body)
    assert after == before
    assert "/41." in after


def test_small_print_does_not_replace_a_summary():
    before, after = contents(TITLE, "<p>Boats sail again from March.</p>", LICENCE)
    assert after == before


def test_a_story_joins_the_picture_that_its_page_lacks():
    _, after = contents(TITLE, STRIP, paragraphs())
    assert after == f"<p>{STRIP}</p>{paragraphs()}"


def test_a_small_copy_of_the_storys_picture_is_not_added():
    _, after = contents(TITLE, STRIP.replace("41", "41-150x150"), STRIP + paragraphs())
    assert after.count("<img") == 1
