import json

import pytest
from click.testing import CliRunner

from feedwright.cli import main
from tests.support.articles import PARAGRAPHS, TEXT, TITLE, paragraphs, read, story_page

OPENING, ENDING = paragraphs(PARAGRAPHS[:2]), paragraphs(PARAGRAPHS[2:])
LONG = paragraphs(f"{text} That was point {n}." for n in range(4) for text in PARAGRAPHS)
NOTICE = '<div class="box"><p><a href="/join">Subscribe</a> now to continue reading.</p></div>'
OFFER = '<div class="paywall"><h3>Vill du läsa mer?</h3><a href="/join">Prova en månad</a></div>'
GATE = '<div class="pmpro_content_message">Join the club first.</div>'
PAID = {"@type": "WebPageElement", "isAccessibleForFree": "False", "cssSelector": ".paid"}


def declaring(**facts):
    story = {"@type": "NewsArticle", "headline": TITLE, "isAccessibleForFree": False} | facts
    return f'<script type="application/ld+json">{json.dumps(story)}</script>'


def tier(name):
    return f'<meta property="article:content_tier" content="{name}">'


TEASERS = {
    "far below its count": story_page(LONG, head=declaring(wordCount="4,000")),
    "far below its declared text": story_page(OPENING, head=declaring(articleBody=TEXT * 3)),
    "paid part missing": story_page(OPENING, head=declaring(hasPart=PAID)),
    "paid part empty": story_page(OPENING + "<div class=paid></div>", head=declaring(hasPart=[PAID])),
    "cut off": story_page(OPENING + "<p>Rebuilding the pier cost four…</p>", head=tier("locked")),
    "notice within": story_page(OPENING + NOTICE),
    "notice of the rest": story_page(OPENING + "<p>Sign in to read the rest of this story.</p>"),
    "notice in two boxes": story_page(
        OPENING, after="<h3>To read the full article</h3><p><a href=/join>Subscribe</a></p>", head=declaring()
    ),
    "notice after": story_page(OPENING, after="<p>Cet article est réservé aux abonnés.</p>"),
    "notice in the paid part": story_page(
        f"{OPENING}<div class=paid>{NOTICE}</div>", head=declaring(hasPart=PAID)
    ),
    "offer in another language": story_page(OPENING + OFFER, head=tier("locked")),
    "microdata": story_page(
        OPENING + OFFER, masthead='<meta itemprop="isAccessibleForFree" content="false">'
    ),
    "a plugin's gate": story_page(OPENING + GATE),
    "a platform's gate": story_page(LONG + '<aside class="gh-post-upgrade-cta"><h2>Join us</h2></aside>'),
}
WHOLE = {
    "only declared": story_page(head=declaring() + tier("locked")),
    "paid part sent": story_page(f"{OPENING}<div class=paid>{ENDING}</div>", head=declaring(hasPart=PAID)),
    "count met": story_page(head=declaring(hasPart=PAID, wordCount=105)),
    "count of characters": story_page(head=declaring(wordCount=len(TEXT))),
    "count of letters": story_page(head=declaring(wordCount=len("".join(TEXT.split())))),
    "a report for members": story_page(paragraphs() + "<p>Members can log in to read the full report.</p>"),
    "minutes on request": story_page(paragraphs() + "<p>To read the rest of the minutes, register.</p>"),
    "two links": story_page(
        after="<p><a href=/in>Log in</a></p><p><a href=/b>Tap to read the full story</a>"
    ),
    "two German links": story_page(after="<p>Newsletter abonnieren</p><p><a href=/b>Weiterlesen</a></p>"),
    "a link and a day": story_page(after="<p><a href=/b>Weiterlesen</a> <time>Mittwoch</time></p>"),
    "another post's gate": story_page(after=f"<div class=related-posts>{GATE}</div>"),
    "closed comments": story_page(after=f"<div id=comments>{GATE}</div>"),
    "a closed widget": story_page(after=f"<aside>{GATE}</aside>"),
    "a hidden gate": story_page(after=f"<div hidden>{GATE}</div>"),
    "free with a wrong count": story_page(head=declaring(isAccessibleForFree=True, wordCount=900)),
    "long with a stale selector": story_page(LONG, head=declaring(hasPart=PAID)),
    "long with a script's notice": story_page(LONG + NOTICE, head=declaring()),
    "metered": story_page(head=declaring(hasPart=PAID) + tier("metered")),
    "hidden notice": story_page(after=f"<div hidden>{NOTICE}{OFFER}</div>", head=declaring()),
    "badge above": story_page(masthead="<p>This article is for subscribers only</p>", head=declaring()),
    "another story's badge": story_page(after="<div class=related>This story is for subscribers</div>"),
    "links in the paid part": story_page(
        f'{OPENING}<div class=paywall>{ENDING}<p>See the <a href="/times">timetable</a>.</p></div>',
        head=declaring(),
    ),
    "newsletter": story_page(after="<p>Subscribe to our newsletter to read more like this.</p>"),
    "odd values": story_page(head=declaring(hasPart=[7, PAID | {"cssSelector": "[["}], wordCount={"a": 1})),
}


@pytest.mark.parametrize("name", [*TEASERS, *WHOLE])
def test_a_teaser_is_told_from_a_whole_story(name):
    assert read((TEASERS | WHOLE)[name])["metadata"].get("paywalled", False) == (name in TEASERS)


def run(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def archived():
    return list(map(json.loads, run("archive", "export", "-f", "jsonl").stdout.splitlines()))


def test_the_command_says_that_it_is_a_teaser(origin):
    result = run("article", origin.serve("/ferry", TEASERS["cut off"]), "-f", "text")
    assert "Only the teaser" in result.stdout
    assert "--cookies" in result.stderr


@pytest.mark.parametrize("last", ["", NOTICE])
def test_a_story_of_several_pages_is_judged_by_its_last(origin, last):
    head = declaring(wordCount=400)
    origin.serve("/ferry/2/", story_page(ENDING + last, head=head))
    url = origin.serve("/ferry/", story_page(f'{OPENING}<a href="/ferry/2/">Next page</a>', head=head))
    assert json.loads(run("article", url).stdout)["metadata"].get("paywalled", False) == bool(last)


def test_neither_a_feed_nor_the_archive_takes_a_teaser_for_the_text(origin, home):
    link = origin.serve("/ferry", story_page(OPENING, head=declaring(hasPart=PAID, author="Ann Holm")))
    entry = f"<title>{TITLE}</title><link>{link}</link><description>It sails again.</description>"
    url = origin.serve("/feed", f"<rss><channel><item>{entry}</item></channel></rss>")

    result = run("extract", url, "--full-text")
    (item,) = json.loads(result.stdout)["items"]
    assert (item.get("content"), item["author"]) == (None, "Ann Holm")
    assert "before a paywall" in result.stderr

    run("sources", "add", url)
    run("crawl")
    (record,) = archived()
    assert record["full_content"] is None
    assert "before a paywall" in record["error"]

    origin.serve("/ferry", WHOLE["paid part sent"])
    run("crawl", "--retry-failed")
    assert [(one["full_content"], one["error"]) for one in archived()] == [(TEXT, None)]
